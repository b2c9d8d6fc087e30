"""The open tumors against the open label table, alike on Cohort and on Accuracy."""

import pandas as pd
import streamlit as st

from genomil.dashboard import widgets
from genomil.dashboard.catalog import Entry
from genomil.dashboard.labels import Labels, measured
from genomil.evaluation.labelled import against_labels
from genomil.evaluation.metrics import MEASURES
from genomil.evaluation.outcomes import Outcomes

ADD_TABLE = "Add a label table in the sidebar to measure the model on your files."
CHOOSE_COLUMN = "Choose the column of the label table that holds this model's labels."


def column(known: Labels, model: Entry) -> str | None:
    """Draw the picker of the labels' column. The choice lasts from page to page."""
    chosen = measured(known, model)
    st.session_state["label column"] = chosen["name"]
    return st.selectbox(
        "Column of labels",
        known.columns,
        index=None,
        key="label column",
        on_change=lambda: chosen.update(name=st.session_state["label column"]),
        placeholder="Choose one",
        width=400,
    )


def notes(outcomes: Outcomes) -> None:
    for note in outcomes.notes:
        if note.code in ("in_training", "no_mutations"):
            st.caption(widgets.text(note))
        elif note.code != "label_column":
            st.warning(widgets.text(note))


def headline(outcomes: Outcomes) -> None:
    table = outcomes.headline().drop(MEASURES["confident"], errors="ignore")
    whole = "All classes together" if len(outcomes.classes) > 2 else "The main figures"
    st.caption(f"{whole}, each over its 95% interval and the number that it rests on.")
    for place, row in zip(st.columns(max(4, len(table))), table.itertuples(), strict=False):
        place.metric(widgets.text(row.Index), f"{row.value:.3f}")
        place.caption(f"{row.low:.3f} to {row.high:.3f}, on {row.tumors:,}")


def show(calls: pd.DataFrame, known: Labels | None, model: Entry) -> Outcomes | None:
    """Draw the picker, the notes and the main figures for a table of `predict`."""
    if known is None:
        st.info(ADD_TABLE)
    elif not (name := column(known, model)):
        st.info(CHOOSE_COLUMN)
    else:
        outcomes = against_labels(calls, known.table, model.recipe.targets[0], name)
        notes(outcomes)
        headline(outcomes)
        return outcomes
    return None
