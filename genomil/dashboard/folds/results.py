"""The parts of the Accuracy page that need labels."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from genomil.dashboard import labels, page, pickers, uploads, widgets
from genomil.dashboard.folds import labelled, unpaired
from genomil.dashboard.folds.selection import FoldSelection
from genomil.evaluation import folds as tables
from genomil.evaluation.folds import POOLED
from genomil.evaluation.metrics import MEASURES, miscalibration
from genomil.evaluation.outcomes import NO_CALL, Outcomes
from genomil.genome.tumor_types import full_name
from genomil.plots import folds as plots

LISTED = 2000
SAMPLES: dict[str, Any] = {
    **{"sample": "Sample", "fold": "Fold", "label": "Label", "call": "Call", "confident": "Confident"},
    **{"mutations": "Mutations", "majority": "Folds that agree", "calls": "Calls"},
    "probability": st.column_config.NumberColumn("Probability", format="%.2f"),
}


def _with_labels(draw: Callable[[FoldSelection, Outcomes], None]) -> Callable[[FoldSelection], None]:
    """A view that gets the chosen fold's outcomes, or says why there are none."""

    def view(choice: FoldSelection) -> None:
        if choice.own is None:
            st.info(labelled.CHOOSE_COLUMN if labels.held() else labelled.ADD_TABLE)
        elif choice.own.table.empty:
            st.info("This fold scored no labelled tumor.")
        else:
            draw(choice, choice.own)

    return view


def _in_words(table: pd.DataFrame, own: Outcomes) -> pd.DataFrame:
    """A row for each name and a column for each metric, with its interval."""
    words = [f"{value:.3f} ({low:.3f} to {high:.3f})" for value, low, high in table[tables.LIMITS].to_numpy()]
    wide = table.assign(words=words).pivot(index="name", columns="metric", values="words")
    wide = wide.loc[table["name"].unique(), table["metric"].unique()].rename_axis(columns=None)
    return wide.rename(columns=own.metric_name)


def _metric(table: pd.DataFrame) -> str:
    names = table["metric"].unique().tolist()
    default = "average_precision" if "average_precision" in names else None
    return pickers.choice(
        "Metric", names, "metric", default=default, widget=st.radio, horizontal=True, format_func=MEASURES.get
    )


@_with_labels
def metrics(choice: FoldSelection, own: Outcomes) -> None:
    assert choice.outcomes is not None
    labelled.headline(own)
    if choice.label and (counts := own.confusion).loc[choice.label].any():
        row, called = counts.loc[choice.label], counts[choice.label].sum()
        words = (
            f"{row[choice.label]:,} of {row.sum():,} found. It was the call {called:,} times, right or wrong."
        )
        st.markdown(widgets.text(f"The class “{full_name(choice.label)}” alone: {words}"))
    table = tables.fold_metrics(choice.outcomes)
    metric, shown = _metric(table), POOLED if choice.fold is None else f"Fold {choice.fold + 1}"
    figure = plots.intervals(table[table["metric"] == metric], shown, title=own.metric_name(metric))
    guide = f"Each fold is measured on {choice.unit} that it never trained on. Bars are 95% intervals."
    widgets.figure(figure, table, "fold-metrics", guide=guide)
    wide = _in_words(table, own)
    wide.insert(0, choice.unit.title(), table.groupby("name")["tumors"].first())
    st.dataframe(wide.reset_index(names="Fold"), hide_index=True, placeholder="")
    outcomes = choice.outcomes
    widgets.download_table(
        lambda: tables.fold_predictions(outcomes), "fold_predictions", "Each fold's predictions"
    )
    if not choice.view.opened and choice.view.model.manifest.kind == "mil":
        unpaired.outside(choice.view.model)
    if not own.classes:
        guide = "Each dot is a tumor; on the line, the prediction is exact."
        widgets.figure(plots.against_truth(own.table), own.by_doubt(), "predicted", guide=guide)


@_with_labels
def side_by_side(choice: FoldSelection, own: Outcomes) -> None:
    if len(peers := choice.peers()) == 1 and choice.view.model.manifest.kind == "caller":
        unpaired.callers(choice)
        return
    if len(peers) == 1:
        st.info(
            f"No other model was tested on the same {choice.unit} and classes, so none can be paired with it."
        )
        return
    title, table = choice.view.model.title, tables.side_by_side(own, peers)
    metric = _metric(table)
    rows = table[table["metric"] == metric].sort_values("value", ascending=metric == "mean_absolute_error")
    leads = rows.assign(value=rows["lead"], low=rows["lead_low"], high=rows["lead_high"])
    left, right = st.columns([3, 2])
    with left:
        guide = f"The same {len(own.table):,} for all, with 95% intervals. Red is the chosen model."
        widgets.figure(
            plots.intervals(rows, title, title=own.metric_name(metric)),
            table,
            "models",
            guide=guide,
        )
    with right:
        figure = plots.intervals(leads, title, title="The chosen model, less each other", zero=True)
        guide = "A paired difference whose bar misses 0 is beyond chance."
        widgets.figure(figure.update_yaxes(showticklabels=False), table, "differences", guide=guide)
    st.dataframe(
        _in_words(table, own).loc[rows["name"]].reset_index(names="Model"), hide_index=True, height="content"
    )


@_with_labels
def classes(choice: FoldSelection, own: Outcomes) -> None:
    assert choice.label is not None
    first, *others = peers = choice.peers()
    names = [
        first,
        *(st.multiselect("Beside", others, max_selections=4, placeholder="Other models") if others else ()),
    ]
    table = pd.concat(peers[name].per_class.assign(model=name) for name in names)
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


@_with_labels
def calibration(choice: FoldSelection, own: Outcomes) -> None:
    guide = (
        "Calls are grouped by their probability. On the line, they are right as often as they say; below it, "
        f"they are too sure. The mean gap is {miscalibration(own.calibration):.3f}."
    )
    with st.container(width=640):
        widgets.figure(plots.calibration(own.calibration), own.calibration, "calibration", guide=guide)


def sample_list(choice: FoldSelection, table: pd.DataFrame, name: str, guide: str) -> None:
    """Of the open files, a row opens that tumor."""
    opened = choice.view.opened
    if "fold" in table:
        table = table.drop(columns="fold") if opened else table.assign(fold=table["fold"] + 1)
    st.caption(f"{guide} Click a row to open that tumor." if opened and len(table) else guide)
    if table.empty:
        return
    select: Any = {"on_select": "rerun", "selection_mode": "single-row"} if opened else {}
    picked = st.dataframe(
        table[:LISTED], column_config=SAMPLES, hide_index=True, key=f"table.{name}", **select
    )
    widgets.download_table(table, name)
    for row in picked.selection.rows if select else ():
        uploads.choose(table["sample"].iloc[row])
        st.switch_page(page.script("sample"), query_params={"model": choice.view.model.name})


@_with_labels
def confusion(choice: FoldSelection, own: Outcomes) -> None:
    assert choice.label is not None
    counts = tables.met(own.confusion)

    def clicked() -> None:
        for point in st.session_state["figure.confusion"].selection.points:
            st.query_params.update({"class": counts.index[point["y"]], "called": counts.columns[point["x"]]})

    guide = "Each row is a label, in percent: the diagonal is right. Click a cell to list its samples below."
    table = counts.rename_axis("label").reset_index(allow_duplicates=True)
    widgets.figure(
        plots.confusion(counts), table, "confusion", guide=guide, on_select=clicked, selection_mode="points"
    )
    calls = own.confusion.loc[choice.label]
    with st.container(width=450):
        mistaken = calls.drop(choice.label).idxmax()
        called = pickers.tumor_class(sorted(calls.index, key=full_name), "Called", "called", default=mistaken)
    table = own.samples((own.table["label"] == choice.label) & (own.table["call"].fillna(NO_CALL) == called))
    words = f"{len(table):,} labelled “{full_name(choice.label)}” and called “{full_name(called)}”."
    sample_list(choice, table, "samples", widgets.text(words))
