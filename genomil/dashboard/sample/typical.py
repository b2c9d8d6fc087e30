"""The tumor against the model's training tumors."""

import numpy as np
import streamlit as st

from genomil.dashboard import pickers, widgets
from genomil.dashboard.catalog import Entry
from genomil.dashboard.widgets import text
from genomil.explain.typical import NEIGHBORS, Atlas, load_atlas
from genomil.plots import typical as plots
from genomil.reporting.case import Case
from genomil.scoring.predictions import SITUATIONS
from genomil.scoring.tumor_types import full_name


def _map(case: Case, atlas: Atlas) -> None:
    odds = np.exp(case.explanation.verdict.logits[atlas.classes].to_numpy())
    placed, near = atlas.place(odds[None] / odds.sum()), atlas.neighbors(odds / odds.sum())
    listed = ", ".join(f"{row.tumors} {full_name(row.label)}" for row in near.itertuples())
    widgets.figure(
        plots.tumor_map(atlas.points, placed, [case.explanation.sample]),
        near,
        "neighbors",
        title="Among the training tumors",
        guide="Tumors lie close when the model gives them like probabilities, and the star is this one. "
        + text(f"Its {NEIGHBORS} nearest neighbors were in truth: {listed}."),
    )


def _burden(case: Case, atlas: Atlas, name: str) -> None:
    table = atlas.burden(case.explanation.mutations)
    own = table.set_index("label").loc[name]
    guide = (
        "Boxes hold the middle half of each class, and whiskers 90%. "
        f"This tumor has more mutations than {own['percentile']:.0f}% of {full_name(name)}."
    )
    widgets.figure(plots.burden(table, name), table, "burden", title="Burden", guide=text(guide))


def _spectrum(case: Case, atlas: Atlas, name: str) -> None:
    table = atlas.spectrum(case.explanation.mutations)
    if table.empty:
        return
    likeness = atlas.likeness(table)
    own, best = likeness.set_index("label").loc[name], likeness.iloc[0]
    guide = (
        f"Bars are this tumor and dashes the mean of {full_name(name)}: their cosine similarity is "
        f"{own['cosine']:.2f}, where {own['usual']:.2f} is usual. "
        f"It is most like {full_name(best['label'])} ({best['cosine']:.2f})."
    )
    widgets.figure(plots.spectrum(table, name), table, "usual-spectrum", title="Spectrum", guide=text(guide))


def show(model: Entry, case: Case) -> None:
    atlas, verdict = load_atlas(model.folder), case.explanation.verdict
    if atlas is None:
        st.info("This model stores no classes of training tumors to compare with.")
        return
    left, right = st.columns(2, gap="medium")
    if len(atlas.points):
        with left:
            _map(case, atlas)
    if case.explanation.situation == SITUATIONS["panel"]:
        right.info("A panel's burden and spectrum cannot be compared with those of exomes.")
        return
    with right if len(atlas.points) else st.container():
        name = pickers.tumor_class(list(verdict.ranking.index), "Compare with", default=verdict.call)
        _burden(case, atlas, name)
    _spectrum(case, atlas, name)
