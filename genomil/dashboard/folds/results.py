"""The parts of the Folds page that need labels."""

from typing import Any

import pandas as pd
import streamlit as st

from genomil.dashboard import pickers, widgets
from genomil.dashboard.cohort import open_sample
from genomil.dashboard.folds.selection import FoldSelection
from genomil.evaluation import folds as tables
from genomil.evaluation.folds import POOLED, Outcomes
from genomil.evaluation.metrics import MEASURES
from genomil.plots import folds as plots
from genomil.scoring.tumor_types import full_name

LISTED = 2000
SAMPLES: dict[str, Any] = {
    **{"sample": "Sample", "fold": "Fold", "label": "Label", "call": "Call", "confident": "Confident"},
    **{"mutations": "Mutations", "majority": "Folds that agree", "calls": "Calls"},
    "probability": st.column_config.NumberColumn("Probability", format="%.2f"),
}


def _outcomes(choice: FoldSelection) -> Outcomes | None:
    if choice.tested is None:
        st.info("Add a label table in the sidebar to measure the model on your files.")
    elif (own := choice.tested.part(choice.fold)).table.empty:
        st.info("No labelled tumor was scored here.")
    else:
        return own
    return None


def _in_words(table: pd.DataFrame, columns: list[str], form: str = ".3f") -> pd.DataFrame:
    """A row for each name and a column for each metric, with its interval."""
    words = [
        f"{value:{form}} ({low:{form}} to {high:{form}})" for value, low, high in table[columns].to_numpy()
    ]
    wide = table.assign(words=words).pivot(index="name", columns="metric", values="words")
    return (
        wide.loc[table["name"].unique(), table["metric"].unique()]
        .rename(columns=MEASURES)
        .rename_axis(columns=None)
    )


def _metric(table: pd.DataFrame) -> str:
    names = table["metric"].unique().tolist()
    default = "average_precision" if "average_precision" in names else None
    return pickers.choice(
        "Metric", names, "metric", default=default, widget=st.radio, horizontal=True, format_func=MEASURES.get
    )


def metrics(choice: FoldSelection) -> None:
    if (own := _outcomes(choice)) is None or choice.tested is None:
        return
    parts = {POOLED: choice.tested.pooled} | {
        f"Fold {fold + 1}": part for fold, part in choice.tested.folds.items()
    }
    table, shown = tables.metrics(parts), POOLED if choice.fold is None else f"Fold {choice.fold + 1}"
    # The class is chosen just above, and these would otherwise be read as its own.
    scope = ", all classes" * (len(own.classes) > 2)
    for column, (name, estimate) in zip(st.columns(4), own.estimates.items(), strict=False):
        column.metric(MEASURES[name] + scope, f"{estimate.value:.3f}")
    if choice.label and (counts := own.confusion).loc[choice.label].any():
        right, labelled, called = (
            counts.at[choice.label, choice.label],
            counts.loc[choice.label],
            counts[choice.label],
        )
        words = f"{right:,} of {labelled.sum():,} found, in {called.sum():,} calls."
        st.markdown(widgets.text(f"{full_name(choice.label)} alone: {words}"))
    metric = _metric(table)
    guide = "Each fold is measured on the patients that it never trained on. Bars are 95% intervals."
    if choice.view.opened:
        guide = "Each fold alone, and all together, on your tumors. Bars are 95% intervals."
    figure = plots.intervals(table[table["metric"] == metric], shown, title=MEASURES[metric])
    widgets.figure(figure, table, "fold-metrics", guide=guide)
    wide = _in_words(table, tables.LIMITS)
    wide.insert(
        0,
        "Sites" if choice.view.model.manifest.kind == "caller" else "Tumors",
        table.groupby("name")["tumors"].first(),
    )
    st.dataframe(wide.reset_index(names="Fold"), hide_index=True, placeholder="")
    if not own.classes:
        guide = "Each dot is a tumor; on the line, the prediction is exact."
        widgets.figure(
            plots.against_truth(own.table), own.table[["sample", "label", "value"]], "predicted", guide=guide
        )


def side_by_side(choice: FoldSelection) -> None:
    if (own := _outcomes(choice)) is None:
        return
    if len(peers := choice.peers()) == 1:
        st.info(
            "No other model was tested on the same tumors and classes, so there is none to "
            "pair this one with."
        )
        return
    title, table = choice.view.model.title, tables.side_by_side(own, peers)
    metric = _metric(table)
    rows = table[table["metric"] == metric].sort_values("value", ascending=metric == "mean_absolute_error")
    leads = rows.assign(value=rows["lead"], low=rows["lead_low"], high=rows["lead_high"])
    left, right = st.columns([3, 2])
    with left:
        guide = f"All on the same {len(own.table):,} tumors, with 95% intervals. Red is the chosen model."
        widgets.figure(plots.intervals(rows, title, title=MEASURES[metric]), table, "models", guide=guide)
    with right:
        figure = plots.intervals(leads, title, title="The chosen model, less each other", zero=True)
        guide = "Paired by tumor: a bar that misses 0 is beyond chance."
        widgets.figure(figure.update_yaxes(showticklabels=False), table, "differences", guide=guide)
    wide = _in_words(table, tables.LIMITS).loc[rows["name"]].reset_index(names="Model")
    st.dataframe(wide, hide_index=True, height="content")


def classes(choice: FoldSelection) -> None:
    if (own := _outcomes(choice)) is None or choice.label is None:
        return
    first, *others = peers = choice.peers()
    names = (
        [first, *st.multiselect("Beside", others, max_selections=4, placeholder="Other models")]
        if others
        else [first]
    )
    table = pd.concat(peers[name].per_class().assign(model=name) for name in names)
    guides = {
        "precision": "Of the calls of each class, the share that were right.",
        "recall": "Of each class, the share that was found.",
    }
    for measure, guide in guides.items():
        widgets.figure(plots.per_class(table, measure), table, measure, guide=guide, title=measure.title())
    if (own.table["label"] == choice.label).any():
        curves = pd.concat(peers[name].curve(choice.label).assign(model=name) for name in names)
        guide = "A lower threshold finds more of the class, and is wrong more often; the top right is best."
        title = f"Precision against recall: {widgets.text(full_name(choice.label))}"
        widgets.figure(
            plots.precision_recall(curves, "model"), curves, "precision-recall", guide=guide, title=title
        )


def sample_list(choice: FoldSelection, table: pd.DataFrame, name: str, guide: str) -> None:
    """Of the open files, a row opens that tumor."""
    if "fold" in table:
        table = table.drop(columns="fold") if choice.view.opened else table.assign(fold=table["fold"] + 1)
    st.caption(guide + " Click a row to open that tumor." * bool(choice.view.opened))
    select: Any = {"on_select": "rerun", "selection_mode": "single-row"} if choice.view.opened else {}
    picked = st.dataframe(
        table[:LISTED], column_config=SAMPLES, hide_index=True, key=f"table.{name}", **select
    )
    widgets.download_table(table, name)
    for row in picked.selection.rows if select else ():
        open_sample(table["sample"].iloc[row], choice.view.model)


def confusion(choice: FoldSelection) -> None:
    if (own := _outcomes(choice)) is None or choice.label is None:
        return
    counts = own.confusion

    def clicked() -> None:
        for point in st.session_state["figure.confusion"].selection.points:
            st.query_params.update({"class": own.classes[point["y"]], "called": own.classes[point["x"]]})

    guide = "Each row is a label, in percent: the diagonal is right. Click a cell to list its samples below."
    table = counts.rename_axis("label").reset_index(allow_duplicates=True)
    widgets.figure(
        plots.confusion(counts), table, "confusion", guide=guide, on_select=clicked, selection_mode="points"
    )
    mistaken = counts.loc[choice.label].drop(choice.label).idxmax()
    with st.container(width=450):
        called = pickers.tumor_class(sorted(own.classes, key=full_name), "Called", "called", default=mistaken)
    table = own.samples((own.table["label"] == choice.label) & (own.table["call"] == called))
    words = f"{len(table):,} labelled “{full_name(choice.label)}” and called “{full_name(called)}”."
    sample_list(choice, table, "samples", widgets.text(words))
