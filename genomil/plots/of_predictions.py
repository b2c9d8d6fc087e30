"""The figures of the Sample and Cohort pages, from what `genomil.score` returns.

Those of one tumor show the first, unless a `sample` is named.
"""

from typing import Literal

import plotly.graph_objects as go

from genomil.core.errors import InputError, listing
from genomil.explain import cohort as tables
from genomil.explain.contrast import Contrast, extremes
from genomil.explain.typical import Atlas, burdens, load_atlas
from genomil.genome.tumor_types import full_name
from genomil.plots import cohort, typical
from genomil.plots import sample as one
from genomil.scoring.predictions import Predictions
from genomil.scoring.verdict import Verdict

_LIKELIEST = 12


def _class(verdict: Verdict, name: str | None) -> str:
    """The class that was asked for, or else the call."""
    if verdict.call is None:
        raise InputError(f"There is no answer to draw. {verdict.withheld[0]}")
    if name is not None and name not in verdict.logits.index:
        raise InputError(f"There is no class {name}. The classes: {listing(list(verdict.logits.index), 50)}.")
    return name or verdict.call


def _contrast(
    scores: Predictions, sample: str | None, of: str | None, against: str | None, msi: bool = False
) -> Contrast:
    explanation = scores.explain(sample)
    verdict = explanation.msi if msi else explanation.verdict
    return Contrast(explanation.mutations, verdict, _class(verdict, of), against and _class(verdict, against))


def _atlas(scores: Predictions) -> Atlas:
    if (atlas := load_atlas(scores.model.folder)) is None:
        raise InputError("This model has no classes to compare with.")
    return atlas


def evidence(
    scores: Predictions,
    sample: str | None = None,
    *,
    by: Literal["alteration", "gene", "process"] = "alteration",
    of: str | None = None,
    against: str | None = None,
    msi: bool = False,
) -> go.Figure:
    """The strongest evidence for the call, or `of` another class; `against` a rival, or else the average."""
    contrast = _contrast(scores, sample, of, against, msi)
    table = getattr(contrast, {"alteration": "by_mutation", "gene": "by_gene", "process": "by_process"}[by])
    return one.evidence(
        extremes(table), f"← {full_name(against or 'against')} · {full_name(contrast.name)} →"
    )


def attention(scores: Predictions, sample: str | None = None, *, of: str | None = None) -> go.Figure:
    """Each alteration's attention against its evidence."""
    return one.attention(_contrast(scores, sample, of, None).by_mutation)


def spectrum(scores: Predictions, sample: str | None = None, *, of: str | None = None) -> go.Figure:
    """The mutations of each kind, over their evidence."""
    return one.spectrum(_contrast(scores, sample, of, None).by_channel)


def usual_spectrum(scores: Predictions, sample: str | None = None, *, of: str | None = None) -> go.Figure:
    """The tumor's spectrum beside a class's mean."""
    explanation = scores.explain(sample)
    name, table = _class(explanation.verdict, of), _atlas(scores).spectrum(explanation.mutations)
    if f"type:{name}" not in table:
        raise InputError(f"The model holds no spectrum of {full_name(name)} to compare this tumor's with.")
    return typical.spectrum(table, name)


def burden(scores: Predictions, sample: str | None = None, *, of: str | None = None) -> go.Figure:
    """The tumor's burden across the ranges of the likeliest classes."""
    explanation = scores.explain(sample)
    name = _class(explanation.verdict, of)
    classes = [*dict.fromkeys([name, *explanation.verdict.ranking.index[:_LIKELIEST]])]
    table, unit = burdens(explanation, load_atlas(scores.model.folder), classes)
    if table.empty:
        raise InputError("This tumor has no count of mutations that could be compared.")
    return typical.burden(table, name, unit)


def tumor_map(scores: Predictions) -> go.Figure:
    """The tumors among the model's reference tumors."""
    atlas, calls = _atlas(scores), scores.table.dropna(subset="call")
    if atlas.points.empty:
        raise InputError("A map needs a model with three classes or more.")
    placed = atlas.place(calls[[f"p_{code}" for code in atlas.classes]].to_numpy())
    return typical.tumor_map(atlas.points, placed, calls["sample"].tolist())


def call_counts(scores: Predictions) -> go.Figure:
    """The tumors of each call, confident and not."""
    if not scores.calls.target.classes:
        raise InputError("This model gives a number, so it has no calls to count.")
    return cohort.call_counts(tables.call_counts(scores.table))


def oncoplot(scores: Predictions, *, genes: int = 25) -> go.Figure:
    """Altered genes by tumors, colored by their evidence for each tumor's call."""
    calls = scores.table
    table = tables.oncoplot(tables.by_gene(scores.evidence(), scores.cohort.table), calls, genes)
    return cohort.oncoplot(table, calls.set_index("sample").get("call"))
