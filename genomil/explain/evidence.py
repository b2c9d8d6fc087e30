"""Signed evidence: how much each mutation moves each logit.

With sum pooling, a pooled feature is a sum over instances, so its share of the logit splits among
them exactly. Mean and dynamic pooling are not additive, and get leave-one-out differences instead.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from genomil.mil.bags import Samples

if TYPE_CHECKING:
    from genomil.mil.pooling import Instances, Sums
    from genomil.mil.runner import Runner, Weights

_AT_ONCE = 2048


@dataclass(frozen=True)
class BagEvidence:
    rows: np.ndarray
    """`[instances]`: the table row of each."""
    owners: np.ndarray
    evidence: np.ndarray
    """`[instances, directions]`"""
    attention: np.ndarray
    """`[instances, heads]`"""


@dataclass(frozen=True)
class Evidence:
    """For each sample and direction: the instances, the covariates and the baseline add up to the logit."""

    bags: list[BagEvidence]
    covariates: np.ndarray
    """`[samples, inputs, directions]`"""
    baseline: np.ndarray
    """`[samples, directions]`: the logit of a tumor with no mutations; with leave-one-out, the remainder."""


def is_additive(runner: "Runner") -> bool:
    return all(bag.pooling == "sum" for bag in runner.network.design.bags)


def _split(
    shares: np.ndarray, sums: "Sums", instances: "Instances", owners: np.ndarray, directions: np.ndarray
) -> np.ndarray:
    """Each instance's linear term and part of `[samples, directions, heads, width]` shares, per count."""
    from genomil.mil.pooling import damping

    per_unit = shares / np.maximum(sums.features, 1e-12)[:, None]
    damped = directions * damping(sums.count)[:, :, None].astype(np.float32)
    parts = np.zeros((len(owners), directions.shape[2]), np.float32)
    for sample, (start, stop) in enumerate(pairwise(np.searchsorted(owners, np.arange(len(shares) + 1)))):
        weights = per_unit[sample].reshape(-1, per_unit.shape[3]).T
        for first in range(start, stop, _AT_ONCE):
            rows = slice(first, min(stop, first + _AT_ONCE))
            by_head = (instances.features[rows] @ weights).reshape(-1, *per_unit.shape[1:3])
            parts[rows] = np.einsum("idh,ih->id", by_head, instances.attention[rows])
            parts[rows] += instances.linear[rows] @ damped[sample]
    return parts


def _left_out(
    runner: "Runner",
    weights: "Weights",
    sums: "list[Sums]",
    covariates: np.ndarray,
    which: int,
    instances: "Instances",
    owners: np.ndarray,
    counts: np.ndarray,
) -> np.ndarray:
    """`[instances, outputs]`: the logits without each. The others keep the attention that they had."""
    logits = [np.zeros((0, runner.network.design.outputs), np.float32)]
    for first in range(0, len(owners), _AT_ONCE):
        rows = slice(first, first + _AT_ONCE)
        count, rest = counts[rows, None], [type(s)(*(part[owners[rows]] for part in s)) for s in sums]
        attention = instances.attention[rows] * count
        own = (
            attention[:, :, None] * instances.features[rows, None],
            attention,
            instances.linear[rows] * count,
            count,
        )
        remains = rest[which].count > count
        for total, part in zip(rest[which], own, strict=True):
            total -= part
            total[~remains[:, 0]] = 0
        logits.append(runner.head(weights, rest, covariates[owners[rows]]))
    return np.concatenate(logits)


def evidence(runner: "Runner", weights: "Weights", samples: Samples, directions: np.ndarray) -> Evidence:
    """Explain `logits @ directions`, where `directions` is `[samples, outputs, directions]`."""
    design, size = runner.network.design, len(samples)
    directions = directions.astype(np.float32)
    sums = runner.sums(weights, samples)
    logits = np.empty(0) if is_additive(runner) else runner.head(weights, sums, samples.covariates)
    by_group = directions.reshape(size, design.groups, -1, directions.shape[2])
    shares = np.einsum("sgoi,sgod->sdgi", runner.shares(weights, sums, samples.covariates), by_group)
    edges = np.cumsum([bag.width * design.heads // design.groups for bag in design.bags])
    *of_bags, of_covariates = np.split(shares, edges, axis=3)

    found = []
    covariates = of_covariates.sum(axis=2).transpose(0, 2, 1)
    for which, bags in enumerate(samples.bags):
        rows, owners = bags.members()
        instances, counts = runner.instances(weights, which, bags), bags.counts[rows]
        if is_additive(runner):
            own = of_bags[which].reshape(*shares.shape[:2], design.heads, -1)
            parts = _split(own, sums[which], instances, owners, directions) * counts[:, None]
        else:
            without = _left_out(runner, weights, sums, samples.covariates, which, instances, owners, counts)
            parts = np.einsum("io,iod->id", logits[owners] - without, directions[owners])
        found.append(BagEvidence(rows, owners, parts, instances.attention))

    if is_additive(runner):
        empty = [type(total)(*(np.zeros_like(part[:1]) for part in total)) for total in sums]
        baseline = runner.head(weights, empty, np.zeros_like(samples.covariates[:1]))[0] @ directions
    else:
        baseline = np.einsum("so,sod->sd", logits, directions) - covariates.sum(axis=1)
        for bag in found:
            np.subtract.at(baseline, bag.owners, bag.evidence)
    return Evidence(found, covariates, baseline)
