"""Is an explanation real? Delete the mutations that it ranks first, and see what the answer loses."""

from dataclasses import replace
from itertools import compress

import numpy as np
import pandas as pd

from genomil.explain.attention_summary import own_heads, within
from genomil.mil.attribution import evidence, is_additive
from genomil.mil.ensemble import UNITS, Ensemble
from genomil.mil.features.tumors import Tumors

DELETED = [0, 1, 3, 5, 10, 20]
ORDERS = ["evidence", "attention", "chance"]
BUDGET = 100_000
"""Mutations in all the tumors tested; a fifth of it where evidence is the costlier leave-one-out."""


def _one_fold(
    ensemble: Ensemble, fold: int, tumors: Tumors, temperature: float, rng: np.random.Generator
) -> pd.DataFrame:
    runner, weights, recipe = ensemble.runner, ensemble.weights[fold], ensemble.recipe
    target, samples = recipe.targets[0], ensemble.folds[fold].encoding.encode(tumors)
    found = evidence(runner, weights, samples)
    before = found.logits
    own, width = before[:, : target.width], target.width
    # The call's logit less the mean; with one output, how far it leans to the side that it is on.
    toward = np.eye(width)[own.argmax(axis=1)] - 1 / width if width > 1 else np.where(own < 0, -1.0, 1.0)
    scale = ensemble.folds[fold].arrays[UNITS][1, 0] / temperature
    directions = np.pad(toward * scale, ((0, 0), (0, recipe.outputs - width)))
    heads = own_heads(recipe, np.array(target.names)[own.argmax(axis=1)])

    owners = tumors.plain.bags.members()[1]
    signed, attention = np.zeros((2, len(owners)))
    of_mutations = [bag.of_mutations for bag in recipe.bags]
    for bag in compress(found.bags, of_mutations):
        signed[bag.rows] += np.einsum("io,io->i", bag.evidence, directions[bag.owners])
        attention[bag.rows] += np.einsum("ih,ih->i", bag.attention, heads[bag.owners])

    parts = []
    for order, strength in zip(ORDERS, (signed, attention, np.zeros(len(owners))), strict=True):
        rank = np.empty(len(owners), int)
        rank[np.lexsort((rng.random(len(owners)), -strength, owners))] = np.arange(len(owners))
        rank -= tumors.plain.bags.starts[owners]
        for deleted in DELETED:
            bags = [
                replace(bag, counts=bag.counts * (rank >= deleted)) if ranked else bag
                for bag, ranked in zip(samples.bags, of_mutations, strict=True)
            ]
            after = runner.logits(weights, replace(samples, bags=bags)) if deleted else before
            part = {"order": order, "deleted": deleted, "lost": ((before - after) * directions).sum(axis=1)}
            if target.kind != "number":
                calls = [target.probabilities(logits[:, :width]).argmax(axis=1) for logits in (before, after)]
                part["changed"] = calls[0] != calls[1]
            parts.append(pd.DataFrame(part))
    return pd.concat(parts)


def deletion_curves(
    ensemble: Ensemble, tumors: Tumors, folds: np.ndarray, *, temperature: float = 1
) -> pd.DataFrame:
    """By `fold`, `order` and number `deleted`: the mean logit `lost`, and the share of calls that `changed`.

    Each tumor is scored by its own fold; one that has none (-1) by any one.
    """
    rng = np.random.default_rng(0)
    budget = BUDGET if is_additive(ensemble.runner) else BUDGET // 5
    chosen = within(budget, tumors.plain, np.flatnonzero(tumors.plain.totals()), rng)
    folds = np.where(folds < 0, np.arange(len(folds)) % len(ensemble.folds), folds)
    curves = []
    for fold in np.unique(folds[chosen]):
        own = chosen[folds[chosen] == fold]
        part = tumors.select(own).compact()
        means = (
            _one_fold(ensemble, fold, part, temperature, rng).groupby(["order", "deleted"], sort=False).mean()
        )
        curves.append(means.reset_index().assign(fold=fold, tumors=len(own)))
    return pd.concat(curves, ignore_index=True) if curves else pd.DataFrame()


def pooled(curves: pd.DataFrame) -> pd.DataFrame:
    """The curves of these folds as one."""
    measures = curves.columns.intersection(["lost", "changed"])
    sums = curves[measures].mul(curves["tumors"], axis=0).assign(tumors=curves["tumors"])
    sums = sums.groupby([curves["order"], curves["deleted"]], sort=False).sum()
    return sums[measures].div(sums["tumors"], axis=0).assign(tumors=sums["tumors"]).reset_index()
