"""Signed evidence: how much each mutation moves each logit.

With sum pooling, a pooled feature is a sum over instances, so its share of the logit splits among
them exactly. Mean and dynamic pooling are not additive, and get leave-one-out differences instead.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from genomil.mil.bags import Samples
from genomil.mil.inference import Look, Runner
from genomil.mil.parameters import Weights
from genomil.mil.pooling import Instances, Sums, damping

_AT_ONCE = 2048


@dataclass(frozen=True)
class BagEvidence:
    rows: np.ndarray
    """`[instances]`: the table row of each."""
    owners: np.ndarray
    counts: np.ndarray
    places: np.ndarray
    """`[instances]`: the row of each in the next two, which a bag's equal instances may share."""
    per_count: np.ndarray
    attended: np.ndarray

    def evidence_of(self, some: slice) -> np.ndarray:
        return self.per_count.take(self.places[some], axis=0) * self.counts[some, None]

    def attention_of(self, some: slice) -> np.ndarray:
        return self.attended.take(self.places[some], axis=0)

    @property
    def evidence(self) -> np.ndarray:
        """`[instances, outputs]`"""
        return self.evidence_of(slice(None))

    @property
    def attention(self) -> np.ndarray:
        """`[instances, heads]`"""
        return self.attention_of(slice(None))


@dataclass(frozen=True)
class Evidence:
    """For each sample and output: the instances, the covariates and the baseline add up to the logit."""

    logits: np.ndarray
    """`[samples, outputs]`"""
    bags: list[BagEvidence]
    covariates: np.ndarray
    """`[samples, inputs, outputs]`"""
    baseline: np.ndarray
    """`[samples, outputs]`: the logit of a tumor with no mutations; with leave-one-out, the remainder."""


def is_additive(runner: Runner) -> bool:
    return all(bag.pooling == "sum" for bag in runner.network.design.bags)


def _split(shares: np.ndarray, look: Look) -> np.ndarray:
    """Each instance's linear term and part of `[samples, groups, outputs per group, inputs]`, per count."""
    (size, groups, outputs, _), (sums, instances, owners, _) = shares.shape, look
    if not len(owners):
        return instances.linear
    width = sums.features.shape[2]
    per_unit = shares / np.maximum(sums.features, 1e-12).reshape(size, groups, 1, -1)
    parts = instances.linear * damping(sums.count)[owners]
    for sample, (start, stop) in enumerate(pairwise(np.searchsorted(owners, np.arange(size + 1)))):
        for first in range(start, stop, _AT_ONCE):
            rows = slice(first, min(stop, first + _AT_ONCE))
            by_head = instances.features[rows] @ per_unit[sample].reshape(-1, width).T
            attention = instances.attention[rows].reshape(len(by_head), groups, -1)
            weighed = np.einsum(
                "igoh,igh->igo", by_head.reshape(len(by_head), groups, outputs, -1), attention
            )
            parts[rows] += weighed.reshape(len(by_head), -1)
    return parts


def _left_out(
    runner: Runner,
    weights: Weights,
    sums: list[Sums],
    covariates: np.ndarray,
    which: int,
    instances: Instances,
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


def evidence(runner: Runner, weights: Weights, samples: Samples) -> Evidence:
    """One fold's logits, and their parts."""
    design, additive = runner.network.design, is_additive(runner)
    looks = [runner.look_once(weights, which, bags) for which, bags in enumerate(samples.bags)]
    sums = [look.sums for look in looks]
    logits, baseline, of_covariates, *of_bags = runner.shares(weights, sums, samples.covariates)
    covariates = of_covariates.reshape(*logits.shape, design.covariates).transpose(0, 2, 1)

    found = []
    for which, (bags, look) in enumerate(zip(samples.bags, looks, strict=True)):
        rows, owners = bags.members()
        counts = bags.counts[rows]
        if additive:
            parts = _split(of_bags[which], look)
            found.append(BagEvidence(rows, owners, counts, look.places, parts, look.instances.attention))
        else:
            instances = look.members()
            without = _left_out(runner, weights, sums, samples.covariates, which, instances, owners, counts)
            parts = (logits[owners] - without) / counts[:, None]
            found.append(BagEvidence(rows, owners, counts, np.arange(len(rows)), parts, instances.attention))
    if not additive:
        baseline = logits - covariates.sum(axis=1)
        for bag in found:
            np.subtract.at(baseline, bag.owners, bag.evidence)
    return Evidence(logits, found, covariates, baseline)
