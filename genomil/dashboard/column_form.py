"""The form where the user says which of a table's columns holds what."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import streamlit as st

from genomil.core.errors import InputError
from genomil.dashboard.widgets import text
from genomil.io import fields
from genomil.io.containers import open_table
from genomil.io.sources import Upload, resolve
from genomil.io.vcf.header import is_vcf

_USUAL = [*fields.REQUIRED, "sample", "vaf"]
_ROWS_SHOWN, _VALUES_SHOWN, _FILES_TRIED = 5, 3, 20
_NONE = {"sample": "None: it is all one tumor"}


class Preview(NamedTuple):
    file: str
    rows: pd.DataFrame
    found: dict[str, str]
    """The column of each field, without the user's word."""


def preview(files: Sequence[Upload | Path], wanted: str = "") -> Preview | None:
    """Of the `wanted` file, or else the first one whose columns can be chosen."""
    for source in sorted(files, key=lambda source: source.name != wanted)[:_FILES_TRIED]:
        with suppress(InputError), open_table(*resolve(source), fields.known_fields) as table:
            if table.head and len(table.columns) > 1 and not is_vcf(table):
                rows = pd.DataFrame(table.head, columns=table.columns)
                found = {field: table.columns[places[0]] for field, places in fields.find(table, {}).items()}
                return Preview(
                    table.file, rows.loc[:, ~rows.columns.duplicated() & (rows.columns != "")], found
                )
    return None


def choose_columns(
    table: Preview, earlier: Mapping[str, str], asked: Sequence[str] = ()
) -> dict[str, str] | None:
    """Once the form is sent: the choices that differ from what the file shows, and those `asked` for."""
    names = list(table.rows.columns)
    values = {
        name: [cell[:18] for cell in table.rows[name].unique() if cell][:_VALUES_SHOWN] for name in names
    }

    def boxes(shown: Sequence[str]) -> dict[str, str]:
        chosen = {}
        for number, field in enumerate(shown):
            if number % 3 == 0:
                places = st.columns(3)
            current = earlier.get(field, table.found.get(field))
            chosen[field] = places[number % 3].selectbox(
                f"{fields.FIELDS[field]} \\*" if field in fields.REQUIRED else fields.FIELDS[field],
                names,
                index=None,
                key=_preset(f"column.{field}.{table.file}.{earlier}", current if current in names else None),
                format_func=lambda name: f"{name}: {', '.join(values[name])}",
                placeholder=_NONE.get(field, "None"),
            )
        return {field: name or "" for field, name in chosen.items()}

    with st.form("columns"):
        st.markdown(
            "**Which column holds what?** Those with a star are needed. One column may give both chromosome "
            "and position (7:140453136), or both alleles (A>T)."
        )
        st.caption(f"The first rows of {text(table.file)}")
        st.dataframe(table.rows.head(_ROWS_SHOWN), hide_index=True)
        chosen = boxes(_USUAL)
        with st.expander("Other columns"):
            chosen |= boxes([field for field in fields.FIELDS if field not in _USUAL])
        if not st.form_submit_button("Read with these columns", type="primary"):
            return None
    return {
        field: name for field, name in chosen.items() if name != table.found.get(field, "") or field in asked
    }


def _preset(key: str, value: str | None) -> str:
    """A box that starts with a value can be emptied only if that is not its default."""
    st.session_state.setdefault(key, value)
    return key
