"""One fold's held-out tumors, in each form that a model is measured or calibrated on."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from genomil.mil.features.tumors import Tumors, needs_flanks
from genomil.mil.recipe import Recipe
from genomil.training import augmentation
from genomil.training.study import Study

MAIN = "full"
REAL_PANELS = 200
"""With this many real panels, exomes that are cut down to one no longer stand in for them."""


class Trial(NamedTuple):
    """With a `name`, it is measured as it stands. A case calibrates each profile once, by its first trial."""

    name: str
    cases: np.ndarray
    tumors: Tumors
    calibrates: bool = True

    def where(self, chosen: np.ndarray) -> "Trial":
        return self._replace(cases=self.cases[chosen], tumors=self.tumors.select(np.flatnonzero(chosen)))


def optional_inputs(recipe: Recipe) -> list[str]:
    """Of `profiles.EXTRAS`, those that the main figures go without."""
    found = {bag.instances for bag in recipe.bags if bag.optional}
    return sorted(found) + ["covariates"] * any(one.optional for one in recipe.covariates)


def without(recipe: Recipe, tumors: Tumors, extras: list[str] | tuple[str, ...]) -> Tumors:
    if "covariates" in extras:
        tumors = augmentation.no_covariates(tumors, [one.column for one in recipe.covariates if one.optional])
    if "events" in extras:
        tumors = augmentation.no_events(recipe, tumors)
    return augmentation.no_segments(recipe, tumors) if "segments" in extras else tumors


def main_trial(recipe: Recipe, study: Study, cases: np.ndarray) -> Trial:
    """Each case's preferred view, without the optional inputs. One that has nothing else is left out."""
    tumors = without(recipe, study.tumors.select(study.first_views[cases]), optional_inputs(recipe))
    left = tumors.assays["has_mutations"] | tumors.assays["has_segments"] | (tumors.events.totals() > 0)
    return Trial(MAIN, cases, tumors).where(left.to_numpy())


def _forms(recipe: Recipe, study: Study, cases: np.ndarray, own_flanks: Trial | None) -> Iterator[Trial]:
    """With all their optional inputs, and the most real first."""
    habits, views = recipe.habits, study.first_views[cases]
    tumors = study.tumors.select(views)
    if habits.degraded_segments:
        # Most users' segments come from sequencing, so half of those that calibrate are degraded.
        worse, clean = study.degraded.select(views).bags, tumors.segments.bags
        spans = {
            name: np.where(cases % 2, getattr(worse, name), getattr(clean, name))
            for name in ("starts", "stops")
        }
        tumors = replace(tumors, segments=replace(tumors.segments, bags=replace(clean, **spans)))
    usual = Trial("", cases, tumors.compact())
    filed = usual.where(
        (study.views["source"].to_numpy()[views] != "") & tumors.assays["has_mutations"].to_numpy()
    )
    is_panel = filed.tumors.assays["panel"].to_numpy()
    exomes = filed.where(~(is_panel & bool(habits.panel)))
    enough = study.tumors.assays["panel"].to_numpy()[study.first_views].sum() >= REAL_PANELS
    panels = filed.where(is_panel) if enough else filed

    def changed(trial: Trial, habit: str, **settings: object) -> Iterator[Trial]:
        if getattr(habits, habit) and len(trial.cases):
            yield trial._replace(tumors=augmentation.HABITS[habit](recipe, trial.tumors), **settings)  # type: ignore[arg-type]

    if own_flanks is not None:
        own = own_flanks.where(np.isin(own_flanks.cases, cases))
        segments = usual.tumors.segments.select(np.searchsorted(cases, own.cases))
        yield own._replace(tumors=replace(own.tumors.compact(), segments=segments))
    yield from changed(exomes, "matched_counts", name="matched_counts")
    yield usual
    yield from changed(exomes, "no_flanks")
    yield from changed(exomes, "no_annotation")
    yield from changed(filed, "no_silent", name="no_silent", calibrates=False)
    yield from changed(filed, "no_indels", name="no_indels", calibrates=False)
    yield from changed(panels, "panel")
    yield from changed(panels, "small_panel")
    yield from changed(panels.where(panels.tumors.assays["annotated"].to_numpy()), "typed")
    yield from changed(usual, "no_mutations")
    mixed = np.flatnonzero(study.views["simulated"] & study.views["case"].isin(panels.cases))
    yield Trial("", study.views["case"].to_numpy()[mixed], study.tumors.select(mixed).compact())


def with_own_flanks(recipe: Recipe, study: Study) -> Trial | None:
    """Where channel counts stand in for flanks in training: the files that have flanks of their own."""
    if not recipe.cohort.counts or not any(map(needs_flanks, recipe.bags)):
        return None
    cases, tumors = study.own_flanks()
    return Trial("own_flanks", cases, tumors if recipe.trust.indel_flanks else tumors.without_indel_flanks())


def trials(recipe: Recipe, study: Study, cases: np.ndarray, own_flanks: Trial | None) -> Iterator[Trial]:
    """Each form, with every choice of the optional inputs; then the main trial."""
    extras = optional_inputs(recipe)
    choices = [hidden for size in range(len(extras), -1, -1) for hidden in combinations(extras, size)]
    for form in _forms(recipe, study, cases, own_flanks):
        for hidden in choices if form.calibrates else choices[:1]:
            if len(form.cases):
                name = form.name if hidden == choices[0] else ""
                yield form._replace(name=name, tumors=without(recipe, form.tumors, hidden))
    main = main_trial(recipe, study, cases)
    yield main._replace(tumors=main.tumors.compact())
