"""The parts of the Folds page on training and explanations."""

import pandas as pd
import streamlit as st

from genomil.dashboard import pickers, research, widgets
from genomil.dashboard.folds import results
from genomil.dashboard.folds.selection import FoldSelection, predictions
from genomil.evaluation.comparators import OWN
from genomil.evaluation.folds import disputed
from genomil.explain import deletion, tracks
from genomil.plots import folds as plots
from genomil.scoring.tumor_types import full_name

TOOLS = {"mantis": "MANTIS", "msisensor": "MSIsensor"}
_Number = st.column_config.NumberColumn
PAIRS = {
    **{"fold": "Fold", "other": "With fold", "shared": None, "top": None},
    "correlation": _Number("Rank correlation", format="%.2f"),
    "overlap": _Number("Shared top", format="percent"),
}


def _of_fold(table: pd.DataFrame, fold: int | None) -> pd.DataFrame:
    return table if fold is None else table[table["fold"] == fold]


def learning(choice: FoldSelection) -> None:
    table = _of_fold(pd.read_parquet(choice.view.model.folder / "history.parquet"), choice.fold)
    guide = (
        "A line for each fold. Where the held-out loss turns up, the model has begun to memorize. The "
        "training loss includes its penalties and dropout, so it can be the higher one."
    )
    widgets.figure(plots.learning(table), table.assign(fold=table["fold"] + 1), "learning", guide=guide)


def other_tools(choice: FoldSelection) -> None:
    results = research.stored(choice.view.model)
    table, curves = (results[name].replace({"tool": TOOLS}) for name in ("rivals", "rival_curves"))
    left, right = st.columns(2)
    with left:
        guide = f"All folds, on the {table['tumors'].iloc[0]:,} patients that every tool has scored."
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


def _attention(choice: FoldSelection) -> None:
    view = choice.view
    if not (units := [unit for unit in ("genes", "bins") if unit in view.results]):
        st.info("This model's attention does not see genes or bins, so there is no ranking to compare.")
        return
    own = choice.label if choice.label in tracks.heads(view.results[units[0]]) else None
    options = ["all", "class"] if own else ["all"]
    words = {"all": "All heads", "class": widgets.text(f"The head of {full_name(own or '')}")}
    scope = pickers.choice(
        "Attention of", options, "heads", widget=st.radio, horizontal=True, format_func=words.get
    )
    head = own if scope == "class" else None
    for column, unit in zip(st.columns(2), units, strict=False):
        stored = view.results[unit]
        pairs, top = view.remember(
            f"agreement.{unit}",
            head,
            lambda t=stored: (tracks.agreement(t, head), tracks.leaders(t, head)),  # type: ignore[misc]
        )
        with column:
            st.subheader(unit.title(), anchor=False)
            if pairs.empty:
                st.info("Only one fold may score these tumors.")
                continue
            first, second = st.columns(2)
            first.metric("Mean rank correlation", f"{pairs['correlation'].mean():.2f}")
            second.metric(f"Shared among the top {pairs['top'].min()}", f"{pairs['overlap'].mean():.0%}")
            guide = f"The {unit} of most attention, with their rank in each fold."
            widgets.table(
                top, f"top-{unit}", guide=guide, column_config={"name": unit[:-1].title()}, height=280
            )
            guide = f"Each pair of folds, on about {pairs['shared'].mean():,.0f} {unit} that both met."
            widgets.table(pairs, f"agreement-{unit}", guide=guide, column_config=PAIRS, height=210)


def agreement(choice: FoldSelection) -> None:
    _attention(choice)
    if not choice.view.model.recipe.targets[0].classes:
        return
    st.subheader("Disputed samples", anchor=False)
    if choice.view.opened:
        table = choice.view.remember(
            "disputed", None, lambda: disputed(predictions(choice.view).query("fold >= 0"))
        )
        guide = f"The folds differ on {len(table):,} of your {len(choice.view.opened.samples):,} tumors."
    elif choice.tested and (own := choice.tested.part(choice.fold)).classes:
        table = own.samples(own.table["confident"] & (own.table["label"] != own.table["call"]))
        guide = (
            "Only one fold may judge a training patient. It confidently disputes the label of these "
            f"{len(table):,}. For your own files, this lists the tumors on which the folds differ."
        )
    else:
        return
    results.sample_list(choice, table, "disputed", guide)
