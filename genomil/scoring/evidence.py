"""A model's outputs for some tumors, split among their alterations, in one pass over the folds."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from genomil.mil.attribution import Evidence, evidence
from genomil.mil.bags import Samples
from genomil.mil.ensemble import UNITS, Ensemble
from genomil.mil.features.tumors import Tumors
from genomil.mil.inference import overlapped

TUMORS_AT_ONCE, _ROWS_AT_ONCE = 64, 2048
BY_FOLD_UP_TO = 50_000
"""With more alterations than this, only the folds' mean is kept: each fold's would take gigabytes."""


@dataclass(frozen=True)
class Attribution:
    """In the targets' units, before calibration. The alterations are those that the model read."""

    outputs: np.ndarray
    """`[folds, tumors, outputs]`, NaN where a fold may not score."""
    evidence: np.ndarray
    """`[folds, alterations, outputs]`: each fold's share of the mean. Or `[1, ...]`, the mean itself."""
    attention: np.ndarray
    """`[alterations, heads]`: the mean over folds and bags."""
    others: np.ndarray
    """`[tumors, 1 + sample-level inputs, outputs]`: the baseline, then each input."""


def _add(total: np.ndarray, places: np.ndarray, values: np.ndarray, repeats: bool) -> None:
    """`np.add.at`, which is many times slower. Places repeat where a segment is read in pieces."""
    if repeats:
        order = np.argsort(places, kind="stable")
        places, starts = np.unique(places[order], return_index=True)
        values = np.add.reduceat(values[order], starts)
    values += total.take(places, axis=0)
    total[places] = values


def attribute(model: Ensemble, tumors: Tumors, folds: np.ndarray, index: pd.Index) -> Attribution:
    """`folds` gives the one fold that may score each tumor, or -1 where all may. `index` is `tumors.used`."""
    recipe, count = model.recipe, len(model.folds)
    by_fold = len(index) <= BY_FOLD_UP_TO
    labels = [tumors.rows(bag).columns.index for bag in recipe.bags]
    places = [(index.get_indexer(rows), not rows.is_unique) for rows in labels]
    outputs = np.full((count, len(tumors), recipe.outputs), np.nan)
    parts = np.zeros((count if by_fold else 1, len(index), recipe.outputs), np.float32)
    attention = np.zeros((len(index), model.runner.network.design.heads), np.float32)
    others = np.zeros((len(tumors), 1 + len(recipe.covariate_names), recipe.outputs))
    seen, share = np.zeros(len(index), np.float32), np.where(folds < 0, 1 / count, 1).astype(np.float32)

    def add(number: int, scored: np.ndarray, found: Evidence) -> None:
        fold = model.folds[number]
        scale = fold.arrays[UNITS][1].astype(np.float32)
        outputs[number, scored] = fold.in_units(found.logits)
        rest = np.hstack([fold.in_units(found.baseline)[:, None], found.covariates * scale])
        others[scored] += rest * share[scored, None, None]
        for (of_bag, repeats), bag in zip(places, found.bags, strict=True):
            rows, weight = of_bag[bag.rows], share[scored][bag.owners, None]
            for first in range(0, len(rows), _ROWS_AT_ONCE):
                some = slice(first, first + _ROWS_AT_ONCE)
                values = bag.evidence_of(some) * (scale * weight[some])
                _add(parts[number if by_fold else 0], rows[some], values, repeats)
                _add(attention, rows[some], bag.attention_of(some), repeats)
            np.add.at(seen, rows, np.float32(1))

    def split(job: tuple[int, np.ndarray, Samples]) -> tuple[int, np.ndarray, Evidence]:
        number, scored, samples = job
        return number, scored, evidence(model.runner, model.weights[number], samples)

    jobs = (
        (number, asked[some], samples.select(some))
        for number, asked, samples in model.encoded(tumors, folds)
        for some in (slice(first, first + TUMORS_AT_ONCE) for first in range(0, len(asked), TUMORS_AT_ONCE))
    )
    for done in overlapped(split, jobs, instances=len(index)):
        add(*done)
    attention /= np.maximum(seen, 1)[:, None]
    return Attribution(outputs, parts, attention, others)
