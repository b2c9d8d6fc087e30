"""Train one fold."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from genomil.core.errors import InputError
from genomil.mil.ensemble import UNITS, Ensemble, Fold, design
from genomil.mil.features.encoding import Encoding, scale_of
from genomil.mil.features.tumors import Tumors, needs_flanks
from genomil.mil.recipe import Recipe
from genomil.mil.targets import spans
from genomil.training.augmentation import as_habits
from genomil.training.labels import shuffled_patients
from genomil.training.study import Study

WATCHED = 500
"""With no validation split, the learning curve follows this many held-out patients. They decide nothing."""


@dataclass(frozen=True)
class Job:
    """What all folds of a run share."""

    recipe: Recipe
    study: Study
    variants: dict[str, Tumors]
    start: Ensemble | None = None
    trainers: dict[str, Any] = field(default_factory=dict)
    """By their vocabulary sizes, for the folds that run in one process."""


def _split(job: Job, fold: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Which cases to train on, which to validate on, and each case's stratum."""
    cases, recipe, first = job.study.cases, job.recipe, job.study.labels[:, 0]
    if recipe.targets[0].kind == "number":
        strata = np.digitize(first, np.nanquantile(first[cases["fold"] != fold], [0.25, 0.5, 0.75]))
    else:
        strata = np.nan_to_num(first, nan=np.nanmax(first) + 1).astype(int)
    training = np.flatnonzero(cases["fold"] != fold)
    if not recipe.fit.validation:
        watched = np.flatnonzero(cases["fold"] == fold)
        return training, watched[:: -(-len(watched) // WATCHED)], strata
    aside = (
        shuffled_patients(cases["patient"].to_numpy()[training], strata[training], recipe.seed)
        < recipe.fit.validation
    )
    return training[~aside], training[aside], strata


def _units(recipe: Recipe, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The shift and scale of each target, and of each output."""
    kinds = [target.kind for target in recipe.targets]
    units = np.array(
        [scale_of(own) if kind == "number" else (0, 1) for kind, own in zip(kinds, labels.T, strict=True)]
    ).T
    return units, np.repeat(units, [span.stop - span.start for span in spans(recipe.targets)], axis=1)


def _inherited(job: Job, fold: int) -> dict[str, np.ndarray]:
    """The weights to start from. Those that speak of the old classes carry over only to the same ones."""
    if job.start is None:
        return {}
    arrays, old, new = job.start.folds[fold].arrays, job.start.recipe, job.recipe
    if [target.names for target in old.targets] == [target.names for target in new.targets]:
        return arrays
    shared = tuple(
        f"{bag.name}.{part}"
        for bag in new.bags
        for part in ["bias", *(f"{f.name}." for f in bag.features if not f.linear)]
    )
    return {name: array for name, array in arrays.items() if name.startswith(shared)}


def train_fold(
    job: Job, fold: int, report: Callable[[int], None] = lambda step: None
) -> tuple[Fold, pd.DataFrame]:
    """The fold's encoding and weights, and its learning curve."""
    from genomil.core.arrays import out_of_memory
    from genomil.mil.fitting import Labelled, Trainer

    recipe, study = job.recipe, job.study
    training, validation, strata = _split(job, fold)
    case = study.views["case"].to_numpy()
    views = np.flatnonzero(np.isin(case, training))
    seen = study.tumors.select(views)
    for bag in recipe.bags:
        if not seen.rows(bag).totals().any():
            cure = (
                "flanking bases: give the recipe a `reference`" if needs_flanks(bag) else "coding mutations"
            )
            raise InputError(f"The bag {bag.name!r} is empty for all training patients. It needs {cure}.")
    encoding = Encoding.fit(
        recipe, seen, pd.factorize(study.cases["patient"])[0][case[views]], strata[case[views]]
    )
    if job.start is not None:
        old = job.start.folds[fold].encoding
        encoding = replace(encoding, vocabularies=old.vocabularies, scales=encoding.scales | old.scales)
    samples = encoding.encode(study.tumors)
    (shift, scale), units = _units(recipe, study.labels[training])
    labels = (study.labels - shift) / scale

    sizes = [[_rounded(size) for size in bag] for bag in encoding.sizes]
    habits, parts = as_habits(encoding, study.tumors, samples, job.variants), 1
    while True:
        if (shape := str((sizes, parts))) not in job.trainers:
            job.trainers[shape] = Trainer(design(recipe, sizes), recipe.targets, recipe.fit, parts=parts)
        trainer = job.trainers[shape]
        try:
            weights, curve = trainer.fit(
                Labelled(samples.select(views), labels[case[views]], case[views], habits),
                validation=Labelled(samples.select(study.first_views[validation]), labels[validation]),
                start=_inherited(job, fold),
                # Measured on all patients, so that every fold has the same shapes.
                room=trainer.room(Labelled(samples, labels[case], case, habits)),
                seed=recipe.seed + fold,
                report=report,
            )
            break
        except Exception as error:
            if not out_of_memory(error) or parts >= recipe.fit.batch:
                raise
            parts *= 2
    arrays = {name: _stored(weight) for name, weight in weights.items()}
    for name, vocabulary in encoding.vocabularies.items():
        arrays[f"{name}.table"] = arrays[f"{name}.table"][: len(vocabulary) + 1]
    return Fold(encoding, arrays | {UNITS: units.astype(np.float64)}), curve.assign(fold=fold)


def _rounded(size: int) -> int:
    """Folds' vocabularies differ a little. With spare rows, they mostly share a shape."""
    return max(256, 1 << (size - 1).bit_length()) if size < 4096 else -(-size // 4096) * 4096


def _stored(weight: Any) -> np.ndarray:
    """Half precision, on a grid of a thousandth: what shrank to nothing becomes 0, and compresses away."""
    return (np.round(np.asarray(weight) * 1024) / 1024 + 0.0).astype(np.float16)
