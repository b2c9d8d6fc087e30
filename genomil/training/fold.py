"""Train one fold."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from genomil.core.arrays import out_of_memory
from genomil.mil.bags import Samples
from genomil.mil.ensemble import UNITS, Ensemble, Fold, design
from genomil.mil.features.encoding import Encoding, key, scale_of
from genomil.mil.features.tumors import Tumors
from genomil.mil.recipe import Recipe
from genomil.mil.targets import spans
from genomil.training import augmentation, presence
from genomil.training.fine_tuning import inherited_weights
from genomil.training.labels import shuffled_patients
from genomil.training.study import Study

if TYPE_CHECKING:
    from genomil.mil.fitting import Labelled

WATCHED = 500
"""With no validation split, the learning curve follows this many held-out patients. They decide nothing."""
USUAL = 0.3
"""The share of the tumors with a blank covariate that train with its `usual` value."""


@dataclass(frozen=True)
class TrainingRun:
    """What all folds of a run share."""

    recipe: Recipe
    study: Study
    start: Ensemble | None = None
    key: str = ""
    """Changes with whatever shapes the weights."""
    trainers: dict[str, Any] = field(default_factory=dict)
    """By their vocabulary sizes, for the folds that run in one process."""

    @cached_property
    def tumors(self) -> Tumors:
        """The views as training shows them."""
        study, rng = self.study, np.random.default_rng(self.recipe.seed)
        covariates, case = study.tumors.covariates.copy(), study.views["case"].to_numpy()
        for one in self.recipe.covariates:
            if one.usual:
                usual = study.cases[study.targets[0].column].replace(study.targets[0].merge).map(one.usual)
                usual = usual.fillna(one.usual.get("*", np.nan)).where(rng.random(len(usual)) < USUAL)
                covariates[one.column] = covariates[one.column].fillna(usual[case].reset_index(drop=True))
        return replace(study.tumors, covariates=covariates)

    @cached_property
    def inputs(self) -> list[presence.Input]:
        return presence.inputs_of(self.recipe, self.tumors, self.study)

    @cached_property
    def variants(self) -> dict[str, tuple[Tumors, float]]:
        """The tumors under each habit and without each input, each with its share of the draws."""
        recipe, habits, found = self.recipe, self.recipe.habits, {}
        if habits.degraded_segments:
            found["degraded"] = replace(self.tumors, segments=self.study.degraded), habits.degraded_segments
        hidden = {
            one.name: (one.without, presence.HIDDEN_OPTIONAL if one.optional else presence.HIDDEN)
            for one in self.inputs
            if one.without and (one.optional or one.varies) and len(one.bags) < len(recipe.bags)
        }
        for name, change in augmentation.HABITS.items():
            if share := getattr(habits, name):
                found[name] = hidden[name][0] if name in hidden else change(recipe, self.tumors), share
        return found | {name: variant for name, variant in hidden.items() if name not in found}

    @cached_property
    def likeness(self) -> np.ndarray:
        return presence.spectra(self.recipe, self.tumors)


def _split(run: TrainingRun, fold: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Which cases to train on, which to validate on, and each training case's stratum."""
    cases, recipe = run.study.cases, run.recipe
    strata = 1 + presence.strata_of(
        recipe.targets[0], np.where(cases["fold"] != fold, run.study.labels[:, 0], np.nan)
    )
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


def _encoding(run: TrainingRun, fold: int, views: np.ndarray, strata: np.ndarray) -> Encoding:
    study = run.study
    views = views[~study.views["simulated"].to_numpy()[views]]
    case = study.views["case"].to_numpy()[views]
    patients = pd.factorize(study.cases["patient"])[0]
    encoding = Encoding.fit(run.recipe, run.tumors.select(views), patients[case], strata[case])
    if run.start is None:
        return encoding
    old = run.start.folds[fold].encoding
    known = {key(bag, feature) for bag in run.recipe.bags for feature in bag.features}
    vocabularies = {name: table for name, table in old.vocabularies.items() if name in known}
    return replace(encoding, vocabularies=vocabularies, scales=encoding.scales | old.scales)


def _labelled(
    run: TrainingRun, encoding: Encoding, samples: Samples, labels: np.ndarray, views: np.ndarray, seed: int
) -> "Labelled":
    """The training views, with all that changes them from draw to draw."""
    from genomil.mil.fitting import Labelled

    recipe, study = run.recipe, run.study
    case, simulated = (study.views[name].to_numpy() for name in ("case", "simulated"))
    tumor_only = recipe.habits.tumor_only * np.bincount(case, simulated)[case]
    shares = np.where(simulated, tumor_only, (1 - tumor_only) / np.bincount(case, ~simulated)[case])
    exome = np.bincount(case, run.tumors.assays["has_mutations"] & ~run.tumors.assays["panel"])[case] > 0
    shares *= np.isin(np.arange(len(case)), views) * np.where(exome, recipe.fit.exome_draws, 1)
    rng, own = np.random.default_rng(seed), labels[case[views]]
    uneven, loans = presence.lend(recipe, run.inputs, labels[case], shares, run.likeness, rng)

    eventful = (run.tumors.events.totals() > 0) | run.tumors.assays["has_segments"].to_numpy()
    suited = {"no_mutations": eventful, "typed": ~simulated}
    habits = [
        augmentation.as_augmentation(
            encoding, run.tumors, samples, variant, share * suited.get(name, np.ones(len(case)))
        ).select(views)
        for name, (variant, share) in run.variants.items()
    ] + augmentation.growth(recipe, run.tumors)
    names = [*run.variants, *[""] * (len(habits) - len(run.variants))]
    has = np.reshape([one.has[views] for one in uneven], (len(uneven), len(views))).T.astype(bool)
    hides = np.reshape(
        [np.isin(names, [one.name, *one.also_hidden_by]) for one in uneven], (len(uneven), len(names))
    ).T.astype(bool)
    offsets = presence.offsets(recipe, has, hides, habits, own, shares[views], case[views], rng)
    loans = [loan.select(views) for loan in loans]
    return Labelled(samples.select(views), own, case[views], habits, shares[views], loans, offsets)


def train_fold(
    run: TrainingRun, fold: int, report: Callable[[int], None] = lambda step: None
) -> tuple[Fold, pd.DataFrame]:
    """The fold's encoding and weights, and its learning curve."""
    from genomil.mil.fitting import Labelled, Trainer

    recipe, study = run.recipe, run.study
    training, validation, strata = _split(run, fold)
    views = np.flatnonzero(study.views["case"].isin(training))
    encoding = _encoding(run, fold, views, strata)
    samples = encoding.encode(run.tumors)
    (shift, scale), units = _units(recipe, study.labels[training])
    labels = (study.labels - shift) / scale
    labelled = _labelled(run, encoding, samples, labels, views, recipe.seed + fold)
    as_filed = replace(samples, covariates=encoding.covariates(study.tumors))

    sizes, parts = [[_rounded(size) for size in bag] for bag in encoding.sizes], 1
    while True:
        if (shape := str((sizes, parts))) not in run.trainers:
            run.trainers[shape] = Trainer(design(recipe, sizes), recipe.targets, recipe.fit, parts=parts)
        try:
            weights, curve = run.trainers[shape].fit(
                labelled,
                validation=Labelled(as_filed.select(study.first_views[validation]), labels[validation]),
                start=run.start and inherited_weights(run.start, recipe, fold),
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
