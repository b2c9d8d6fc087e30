"""The parts of the Accuracy page on training and explanations."""

import pandas as pd
import streamlit as st

from genomil.dashboard import research, widgets
from genomil.dashboard.folds.selection import FoldSelection
from genomil.evaluation.comparators import OWN
from genomil.explain import deletion
from genomil.plots import folds as plots

TOOLS = {"mantis": "MANTIS", "msisensor": "MSIsensor"}


def _of_fold(table: pd.DataFrame, fold: int | None) -> pd.DataFrame:
    return table if fold is None else table[table["fold"] == fold]


def learning(choice: FoldSelection) -> None:
    table = _of_fold(pd.read_parquet(choice.view.model.folder / "history.parquet"), choice.fold)
    guide = (
        "A line for each fold. Where the held-out loss turns up, the model has begun to memorize. The "
        "training loss includes its penalties and dropout, and adds up the losses of a model's experts, so "
        "it can be much the higher one."
    )
    widgets.figure(plots.learning(table), table.assign(fold=table["fold"] + 1), "learning", guide=guide)


def other_tools(choice: FoldSelection) -> None:
    results = research.stored(choice.view.model)
    table, curves = (results[name].replace({"tool": TOOLS}) for name in ("rivals", "rival_curves"))
    left, right = st.columns(2)
    with left:
        guide = f"The {table['tumors'].iloc[0]:,} patients that every tool has scored."
        widgets.figure(plots.precision_recall(curves, "tool"), curves, "tool-curves", guide=guide)
    with right:
        rows = table.rename(columns={"tool": "name", "average_precision": "value"})
        figure = plots.intervals(rows, OWN, title="Average precision")
        widgets.figure(figure, table, "tools", guide="The area under each curve, with its 95% interval.")
        for row in table[1:].itertuples():
            lead = f"{row.lead:+.3f} ({row.lead_low:+.3f} to {row.lead_high:+.3f})"
            st.markdown(f"This model less {widgets.text(row.tool)}, paired by patient: **{lead}**")


def deletions(choice: FoldSelection) -> None:
    curves = choice.view.results.get("deletion")
    if curves is None or (curves := _of_fold(curves, choice.fold)).empty:
        st.info(
            "There are no single mutations to delete: these tumors came as counts, or the model reads none."
        )
        return
    table = deletion.pooled(curves)
    lost = table[table["deleted"] == 5].set_index("order")["lost"]
    st.markdown(
        f"On {table['tumors'].iloc[0]:,} tumors, deleting the five mutations of most evidence takes "
        f"**{lost['evidence']:.2f}** from the answer's score; the five of most attention, "
        f"**{lost['attention']:.2f}**; five at random, **{lost['chance']:.2f}**."
    )
    guides = {
        "lost": "If the evidence is real, its curve rises far faster than chance. A class's "
        "score is its logit.",
        "changed": "The share of tumors that then get another call.",
    }
    for column, measure in zip(st.columns(2), table.columns.intersection(list(guides)), strict=False):
        with column:
            widgets.figure(
                plots.deletion(table, measure), table, f"deletion-{measure}", guide=guides[measure]
            )
