"""Training tumors as other labs report theirs: without flanks, silent mutations and so on."""

from dataclasses import replace

import numpy as np
import pandas as pd

from genomil.mil.bags import Samples
from genomil.mil.batches import Augmentation
from genomil.mil.features.columns import Columns, combined
from genomil.mil.features.encoding import Encoding
from genomil.mil.features.tumors import Rows, Tumors
from genomil.mil.recipe import Recipe

HIDDEN_COVARIATES = 0.7
# The range of the factor on the burden, and its power for indels. Hypermutation takes an ordinary exome to
# the burden of a POLE mutant: less would blur it with mismatch repair loss.
GROWTH = {"higher_burden": ((1.2, 2.5), 1), "hypermutation": ((30, 120), 0.5)}


def _silent(rows: Rows) -> np.ndarray | np.bool_:
    table = rows.columns.table
    return (table["consequence"] == "silent").to_numpy() if "consequence" in table else np.False_


def _unannotated(rows: Rows) -> Rows:
    """The gene models still tell indels and splice sites, but not what a substitution does to a codon."""
    table = rows.columns.table
    lost = table["consequence"].isin(["missense", "nonsense", "silent", "start_stop"]) & ~rows.columns.indel
    table = table.assign(consequence=table["consequence"].mask(lost, "unknown"), protein_change="")
    return replace(rows, columns=Columns(table))


def _matching(tumors: Tumors) -> np.ndarray:
    """The factor on each channel count that gives it the share of its change that the tumor's file has."""

    def tally(source: Rows) -> tuple[np.ndarray, np.ndarray, pd.Series]:
        rows, owners = source.bags.members()
        keys = combined([owners.astype(np.uint64) + 1, source.columns.keys(["change"], rows)])
        return rows, keys, pd.Series(source.bags.counts[rows]).groupby(keys).sum()

    (rows, keys, counted), (_, _, filed) = tally(tumors.flanked), tally(tumors.plain)
    factors = np.ones(len(tumors.flanked.bags.counts), np.float32)
    factors[rows] = (filed / counted).reindex(keys).fillna(0)
    return factors


def variants(recipe: Recipe, tumors: Tumors) -> dict[str, Tumors]:
    """The same tumors, row for row, under each habit that the recipe trains with."""
    plain, flanked, habits = tumors.plain, tumors.flanked, recipe.habits
    bare = replace(tumors, flanked=flanked.times(0))
    found = {"no_flanks": bare} if habits.no_flanks else {}
    if habits.matched_counts:
        found["matched_counts"] = replace(tumors, flanked=flanked.times(_matching(tumors)))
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


def as_habits(
    encoding: Encoding, tumors: Tumors, usual: Samples, variants: dict[str, Tumors]
) -> list[Augmentation]:
    """What each variant changes in `usual`, the encoded `tumors`."""
    recipe, habits = encoding.recipe, []
    for name, variant in variants.items():
        habit = Augmentation(getattr(recipe.habits, name), covariates={-1: 1} if name == "panel" else {})
        for which, bag in enumerate(recipe.bags):
            before, after = tumors.rows(bag), variant.rows(bag)
            if after.bags.counts is not before.bags.counts:
                habit.factors[which] = after.bags.counts / np.maximum(before.bags.counts, 1)
            if after.columns is not before.columns:
                for number, values in enumerate(encoding.bags(bag, after).inputs):
                    if not np.array_equal(values, usual.bags[which].inputs[number]):
                        habit.inputs[which, number] = values
        habits.append(habit)
    for name, (growth, of_indels) in GROWTH.items():
        if share := getattr(recipe.habits, name):
            powers = [
                np.where(tumors.rows(bag).columns.indel, of_indels, 1).astype(np.float32)
                for bag in recipe.bags
            ]
            habits.append(Augmentation(share, growth=growth, powers=dict(enumerate(powers))))
    for covariate in recipe.covariates:
        if covariate.optional:
            columns = [place for place, name in enumerate(recipe.covariate_names) if name == covariate.column]
            habits.append(Augmentation(HIDDEN_COVARIATES, covariates=dict.fromkeys(columns, 0)))
    return habits
