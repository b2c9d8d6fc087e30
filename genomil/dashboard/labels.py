"""The session's label table. It goes with the open mutation files, and is closed with them."""

import uuid
from typing import NamedTuple

import pandas as pd
import streamlit as st

from genomil.core.errors import InputError
from genomil.dashboard.uploads import taken
from genomil.dashboard.widgets import text
from genomil.mutations import read_labels


class Labels(NamedTuple):
    file: str
    table: pd.DataFrame
    key: str

    @property
    def columns(self) -> list[str]:
        """Those that can hold a label, the likeliest first."""
        names = [name for name in self.table if name not in ("sample", "patient", "fold")]
        return sorted(names, key=lambda name: name.casefold() in ("sex", "age"))


def held() -> Labels | None:
    labels = st.session_state.get("labels")
    return labels if isinstance(labels, Labels) else None


def _take(key: str) -> None:
    for file in taken(key):
        st.session_state["labels.key"] = uuid.uuid4().hex
        try:
            st.session_state["labels"] = Labels(file.name, read_labels(file), key)
        except InputError as error:
            st.session_state["labels"] = str(error)


def uploader() -> Labels | None:
    key = f"labels.{st.session_state.get('labels.key')}"
    st.file_uploader(
        "Label table",
        key=key,
        on_change=_take,
        args=[key],
        help="A `sample` column, the labels, and optionally `patient`, `fold`, `sex` and `age`.",
    )
    if isinstance(problem := st.session_state.get("labels"), str):
        st.error(text(problem))
    return shown()


def shown() -> Labels | None:
    """`held`, with a line that names it and a button that closes it."""
    if labels := held():
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.caption(f"Open: {text(labels.file)}, {len(labels.table):,} rows", width="content")
            st.button(
                "Close the table",
                type="tertiary",
                icon=":material/close:",
                on_click=st.session_state.pop,
                args=["labels"],
            )
    return labels
