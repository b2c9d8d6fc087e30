"""The Sample page's figures and tables, whose downloads say what the user entered and edited."""

from collections.abc import Callable
from typing import Any, TypeVar

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from genomil.dashboard import session, widgets
from genomil.explain.similar import Similar, similar_tumors
from genomil.reporting import provenance
from genomil.scoring.explanation import Explanation

Result = TypeVar("Result")
_number = st.column_config.NumberColumn
COLUMNS: dict[str, Any] = {
    "name": "Alteration",
    "consequence": "Consequence",
    "vaf": _number("Fraction", format="%.2f", help="The share of reads that show it."),
    "hotspot": st.column_config.CheckboxColumn("Hotspot"),
    "evidence": _number("Evidence", format="%+.2f"),
    "attention": _number("Attention", format="%.2f", help="How closely the model looks at it, from 0 to 1."),
    "reason": "Not used, since",
    "chrom": "Chr",
    "start": _number("Position", format="%d"),
    "ref": "Ref",
    "alt": "Alt",
}
_SENT_WHOLE = 5_000


def once(name: str, explanation: Explanation, compute: Callable[[], Result]) -> Result:
    """`compute()`, reused for this explanation. That is kept along, so that no other gets its id."""
    return session.remember(name, id(explanation), lambda: (explanation, compute()), keep=2)[1]


def similar(explanation: Explanation) -> list[Similar]:
    return once("similar", explanation, lambda: similar_tumors(explanation.mutations))


def with_edits(table: pd.DataFrame, explanation: Explanation) -> pd.DataFrame:
    said = " ".join([*provenance.given(explanation), *provenance.edits(explanation)])
    return table.assign(edits=said) if said else table


def download(explanation: Explanation, table: pd.DataFrame, name: str, label: str) -> None:
    widgets.download_table(lambda: with_edits(table, explanation), name, label)


def figure(
    explanation: Explanation, drawing: go.Figure, table: pd.DataFrame, name: str, **words: Any
) -> None:
    widgets.figure(drawing, lambda: with_edits(table, explanation), name, **words)


def grid(table: pd.DataFrame) -> None:
    st.dataframe(
        table[[column for column in COLUMNS if column in table]],
        column_config=COLUMNS,
        hide_index=True,
        placeholder="",
        lazy=len(table) > _SENT_WHOLE,
    )
