"""The tumor against reference tumors: its place on a map, its burden and its spectrum."""

import streamlit as st

from genomil.dashboard import pickers
from genomil.dashboard.catalog import Entry
from genomil.dashboard.sample import tables, tabs
from genomil.dashboard.widgets import text
from genomil.explain.typical import NEIGHBORS, Atlas, burdens, load_atlas
from genomil.plots import typical as plots
from genomil.reporting.wording import in_sentence
from genomil.scoring.explanation import Explanation

_LIKELIEST, _FOR_A_SPECTRUM = 12, 10


def _map(explanation: Explanation, atlas: Atlas) -> None:
    shares = explanation.verdict.ranking["before"][atlas.classes].to_numpy()
    placed, near = atlas.place(shares[None]), atlas.neighbors(shares)
    listed = ", ".join(f"{row.tumors} {in_sentence(row.label)}" for row in near.itertuples())
    tables.figure(
        explanation,
        plots.tumor_map(atlas.points, placed, [explanation.sample]),
        near,
        "neighbors",
        title="Among reference tumors",
        guide="Tumors lie close when the model gives them like probabilities, and the star is this one. "
        "Point at a code for its name. "
        + text(f"Its {NEIGHBORS} nearest neighbors were in truth: {listed}."),
    )


def _burden(explanation: Explanation, atlas: Atlas | None, name: str) -> None:
    classes = [*dict.fromkeys([name, *explanation.verdict.ranking.index[:_LIKELIEST]])]
    table, unit = burdens(explanation, atlas, classes)
    if table.empty:
        st.caption("This case has no count of mutations that could be compared.")
        return
    guide = (
        "The likeliest types, on this kind of assay. A box holds the middle half of a type, and whiskers 90%."
    )
    for share in table["percentile"][table["label"] == name]:
        guide += f" This tumor has more than about {min(share, 95):.0f}% of {in_sentence(name)}."
    tables.figure(
        explanation, plots.burden(table, name, unit), table, "burden", title="Burden", guide=text(guide)
    )


def _spectrum(explanation: Explanation, atlas: Atlas, name: str) -> None:
    table = atlas.spectrum(explanation.mutations)
    if f"type:{name}" not in table:
        return
    likeness = atlas.likeness(table)
    own, best = likeness.set_index("label").loc[name], likeness.iloc[0]
    guide = (
        f"Bars are this tumor and dashes the mean of {in_sentence(name)}. They are {own['cosine']:.2f} alike "
        f"(1 is the same), where {own['usual']:.2f} is usual. "
        f"It is most like {in_sentence(best['label'])} ({best['cosine']:.2f})."
    )
    drawing = plots.spectrum(table, name)
    tables.figure(explanation, drawing, table, "usual-spectrum", title="Spectrum", guide=text(guide))


def show(model: Entry, explanation: Explanation) -> None:
    if not tabs.answered(explanation):
        return
    atlas, verdict = load_atlas(model.folder), explanation.verdict
    if verdict.kind == "number":
        st.caption("This model has no classes to compare with.")
        return
    right = st.container()
    if atlas and len(atlas.points):
        left, right = right.columns(2, gap="medium")
        with left:
            _map(explanation, atlas)
    with right:
        name = pickers.tumor_class(list(verdict.ranking.index), "Compare with", default=verdict.call)
        _burden(explanation, atlas, name)
    if atlas and explanation.screening["assay"] != "panel" and len(explanation.mutations) >= _FOR_A_SPECTRUM:
        _spectrum(explanation, atlas, name)
