"""What each optional input adds to the calls that the mutations alone leave open, out of fold."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from genomil.mil.ensemble import Ensemble
from genomil.mil.features.tumors import Tumors, needs_flanks
from genomil.mil.model import Calibrations
from genomil.mil.profiles import nearest, profile_names
from genomil.mil.recipe import Recipe
from genomil.training import augmentation, presence
from genomil.training.study import Study
from genomil.training.trials import optional_inputs, without

COLUMNS = ["input", "panel", "call", "tumors", "right_without", "right_with"]


def _pairs(
    recipe: Recipe, study: Study, cases: np.ndarray
) -> Iterator[tuple[str, np.ndarray, Tumors, Tumors]]:
    """Each input, which cases have it, and their tumors without and with it, and with no other."""
    views, extras = study.first_views[cases], optional_inputs(recipe)
    whole = study.tumors.select(views).compact()
    bare = without(recipe, whole, extras)
    for column in (one.column for one in recipe.covariates if one.optional):
        given = whole.covariates[column]
        yield (
            column,
            given.notna().to_numpy(),
            bare,
            replace(bare, covariates=bare.covariates.assign(**{column: given})),
        )
    if "events" in extras:
        tested = np.any(list(presence.tested(recipe, study).values()), axis=0)[views]
        yield "events", tested, bare, replace(bare, events=whole.events)
    if "segments" in extras:
        segmented = whole.assays["has_segments"]
        # Most users' segments come from sequencing, and are worse than an array's.
        segments = (
            study.degraded.select(views).compact() if recipe.habits.degraded_segments else whole.segments
        )
        yield (
            "segments",
            segmented.to_numpy(),
            bare,
            replace(bare, segments=segments).with_assays(has_segments=segmented),
        )
    if recipe.habits.no_flanks and any(map(needs_flanks, recipe.bags)):
        flanked = augmentation.matched_counts(recipe, bare) if recipe.cohort.counts else bare
        yield "flanks", bare.flanked.totals() > 0, augmentation.no_flanks(recipe, bare), flanked


def input_gains(study: Study, ensemble: Ensemble, calibrations: Calibrations) -> pd.DataFrame:
    """For the first target: by `input`, assay and the `call` that led without it, though not confidently."""
    recipe, tables = ensemble.recipe, []
    target = recipe.targets[0]
    profiles = calibrations.get(target.column, {})

    def calls(tumors: Tumors, fold: int) -> tuple[np.ndarray, np.ndarray]:
        folds, names = np.full(len(tumors), fold), profile_names(recipe, tumors)
        logits, sure = ensemble.out_of_fold(tumors, folds)[:, : target.width], np.zeros(len(tumors), bool)
        for name in set(names):
            own = names == name
            sure[own] = profiles[nearest(name, profiles)].judge(target, logits[own], folds[own]).sure
        return target.probabilities(logits).argmax(axis=1), sure

    known = study.cases["reported"].to_numpy() & (study.labels[:, 0] >= 0)
    for fold in range(len(ensemble.folds) if profiles else 0):
        cases = np.flatnonzero(known & (study.cases["fold"] == fold))
        for name, has, bare, richer in _pairs(recipe, study, cases) if len(cases) else ():
            if not len(rows := np.flatnonzero(has & (bare.plain.totals() > 0))):
                continue
            led, sure = calls(bare.select(rows).compact(), fold)
            if len(rows := rows[~sure]):
                led, labels = led[~sure], study.labels[cases[rows], 0]
                right = led == labels, calls(richer.select(rows).compact(), fold)[0] == labels
                values = name, bare.assays["panel"].to_numpy()[rows], np.array(target.classes)[led], 1, *right
                tables.append(pd.DataFrame(dict(zip(COLUMNS, values, strict=True))))
    if not tables:
        return pd.DataFrame(columns=COLUMNS)
    return pd.concat(tables).groupby(COLUMNS[:3], as_index=False).sum()
