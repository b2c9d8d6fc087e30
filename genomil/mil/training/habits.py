"""Training tumors as other labs report theirs: without flanks, silent mutations and so on."""

from dataclasses import replace

import numpy as np

from genomil.mil.bags import Samples
from genomil.mil.batches import Habit
from genomil.mil.features.columns import Columns
from genomil.mil.features.encoding import Encoding
from genomil.mil.features.tumors import Rows, Tumors
from genomil.mil.recipe import Recipe

HIDDEN_COVARIATES = 0.7


def _silent(rows: Rows) -> np.ndarray | np.bool_:
    table = rows.columns.table
    return (table["consequence"] == "silent").to_numpy() if "consequence" in table else np.False_


def _unannotated(rows: Rows) -> Rows:
    """The gene models still tell indels and splice sites, but not what a substitution does to a codon."""
    table = rows.columns.table
    lost = table["consequence"].isin(["missense", "nonsense", "silent", "start_stop"]) & ~rows.columns.indel
    table = table.assign(consequence=table["consequence"].mask(lost, "unknown"), protein_change="")
    return replace(rows, columns=Columns(table))


def variants(recipe: Recipe, tumors: Tumors) -> dict[str, Tumors]:
    """The same tumors, row for row, under each habit that the recipe trains with."""
    plain, flanked, habits = tumors.plain, tumors.flanked, recipe.habits
    bare = replace(tumors, flanked=flanked.times(0))
    found = {"no_flanks": bare} if habits.no_flanks else {}
    if habits.no_silent:
        found["no_silent"] = Tumors(
            plain.times(~_silent(plain)), flanked.times(~_silent(flanked)), tumors.covariates
        )
    if habits.no_indels:
        without = (rows.times(~rows.columns.indel) for rows in (plain, flanked))
        found["no_indels"] = Tumors(next(without), next(without), tumors.covariates)
    if habits.no_annotation:
        found["no_annotation"] = replace(bare, plain=_unannotated(plain))
    if habits.panel:
        found["panel"] = tumors.as_panels(np.ones(len(tumors), bool))
    return found


def as_habits(encoding: Encoding, tumors: Tumors, usual: Samples, variants: dict[str, Tumors]) -> list[Habit]:
    """What each variant changes in `usual`, the encoded `tumors`."""
    recipe, habits = encoding.recipe, []
    for name, variant in variants.items():
        habit = Habit(getattr(recipe.habits, name), covariates={-1: 1} if name == "panel" else {})
        for which, bag in enumerate(recipe.bags):
            before, after = tumors.rows(bag), variant.rows(bag)
            if after.bags.counts is not before.bags.counts:
                habit.absent[which] = after.bags.counts == 0
            if after.columns is not before.columns:
                for number, values in enumerate(encoding.bags(bag, after).inputs):
                    if not np.array_equal(values, usual.bags[which].inputs[number]):
                        habit.inputs[which, number] = values
        habits.append(habit)
    if recipe.habits.hypermutation:
        powers = [np.where(tumors.rows(bag).columns.indel, 0.5, 1) for bag in recipe.bags]
        habits.append(Habit(recipe.habits.hypermutation, growth=dict(enumerate(powers))))
    for covariate in recipe.covariates:
        if covariate.optional:
            columns = [place for place, name in enumerate(recipe.covariate_names) if name == covariate.column]
            habits.append(Habit(HIDDEN_COVARIATES, covariates=dict.fromkeys(columns, 0)))
    return habits
