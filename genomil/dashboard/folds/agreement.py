"""Do the folds agree? On the genes that they attend to, and on their calls."""

from functools import partial

import pandas as pd
import streamlit as st

from genomil.dashboard import pickers, widgets
from genomil.dashboard.folds import results
from genomil.dashboard.folds.selection import FoldSelection, predictions
from genomil.evaluation import folds as tables
from genomil.evaluation.outcomes import Outcomes
from genomil.explain import tracks
from genomil.genome.tumor_types import full_name
from genomil.plots import folds as plots

PAIRS = {
    **{"fold": "Fold", "other": "With fold", "shared": None, "top": None},
    "correlation": st.column_config.NumberColumn("Rank correlation", format="%.2f"),
    "overlap": st.column_config.NumberColumn("Shared top", format="percent"),
}


def _rankings(stored: pd.DataFrame, head: str | None) -> tuple[pd.DataFrame, pd.DataFrame]:
    return tracks.agreement(stored, head), tracks.leaders(stored, head)


def _attention(choice: FoldSelection) -> None:
    view = choice.view
    if not (units := [unit for unit in ("genes", "bins") if unit in view.results]):
        return
    own = choice.label if choice.label in tracks.heads(view.results[units[0]]) else None
    words = {"all": "All classes"} | ({"class": widgets.text(full_name(own))} if own else {})
    scope = pickers.choice(
        "Attention for", list(words), "heads", widget=st.radio, horizontal=True, format_func=words.get
    )
    head = own if scope == "class" else None
    for column, unit in zip(st.columns(2), units, strict=False):
        pairs, top = view.remember(f"agreement.{unit}", head, partial(_rankings, view.results[unit], head))
        with column:
            st.subheader(unit.title(), anchor=False)
            if pairs.empty or not pairs["shared"].any():
                st.info(f"No two folds met the same {unit} in these tumors.")
                continue
            first, second = st.columns(2)
            first.metric("Mean rank correlation", f"{pairs['correlation'].mean():.2f}")
            second.metric(f"Shared among the top {pairs['top'].min()}", f"{pairs['overlap'].mean():.0%}")
            guide = f"The {unit} of most attention. Dots that lie together are folds that agree."
            widgets.figure(plots.ranks(top), top, f"top-{unit}", guide=guide)
            with st.expander("Each pair of folds"):
                guide = f"On about {pairs['shared'].mean():,.0f} {unit} that both met."
                widgets.table(pairs, f"agreement-{unit}", guide=guide, column_config=PAIRS)


def _votes(choice: FoldSelection) -> None:
    calls, by_fold = predictions(choice.view)
    votes = choice.view.remember("votes", choice.column, lambda: tables.votes(by_fold))
    st.subheader("Calls", anchor=False)
    if alone := len(calls) - len(votes):
        st.caption(
            f"{alone:,} of your {len(calls):,} tumors have fewer than two folds' calls to compare. A patient "
            "that the model was trained on is scored only by the fold that left them out."
        )
    if len(votes):
        widgets.figure(
            plots.votes(votes), votes, "votes", guide="Tumors, by how many folds give their commonest call."
        )
        disputed = votes[votes["majority"] < votes["folds"]].drop(columns="folds")
        guide = (
            f"The folds differ on {len(disputed):,} of the {len(votes):,} tumors that several folds scored."
        )
        results.sample_list(choice, disputed, "disputed", guide)


def _recalls(choice: FoldSelection, outcomes: Outcomes) -> None:
    table = choice.view.remember("recalls", choice.column, lambda: tables.fold_recalls(outcomes))
    guide = "The share of each class that each fold found. Small classes scatter by chance."
    widgets.figure(plots.fold_recalls(table), table, "fold-recalls", guide=guide, title="Classes")


def _disputed_labels(choice: FoldSelection, own: Outcomes) -> None:
    st.subheader("Disputed labels", anchor=False)
    table = own.samples(own.table["confident"] & (own.table["label"] != own.table["call"]))
    guide = f"The fold that left each training patient out confidently disputes {len(table):,} labels."
    results.sample_list(choice, table, "disputed", guide)


def show(choice: FoldSelection) -> None:
    _attention(choice)
    outcomes = choice.outcomes
    if outcomes and outcomes.classes:
        _recalls(choice, outcomes)
    elif outcomes:
        table = tables.fold_metrics(outcomes).query("metric == 'mean_absolute_error'")
        figure = plots.intervals(table, tables.POOLED, title="Mean absolute error")
        widgets.figure(
            figure, table, "fold-errors", guide="Each fold's error, with its 95% interval.", title="Errors"
        )
    if choice.view.opened and choice.view.model.recipe.targets[0].classes:
        _votes(choice)
    elif choice.own and choice.own.classes:
        _disputed_labels(choice, choice.own)
