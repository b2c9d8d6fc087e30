"""A pair's own errors, and how much doubt they cast on each candidate SNV.

Base qualities often overstate, and fixation damages the tumor alone, so both are learned from the reads.
A doubt is the log of how many mutations per megabase would give a candidate's reads as often as errors do.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import permutations
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import gammaln

from genomil.caller import prior
from genomil.caller.candidates import ALT_CLASSES, DEPTH_CLASSES
from genomil.caller.error_counts import CLASSES, GROUP, QUALITY_BINS, ErrorCounts
from genomil.caller.prior import log_choose
from genomil.caller.reads.observations import BASES
from genomil.core.notes import Note

CHANGES = list(permutations(range(4), 2))
ORIENTATIONS = "F1R2", "F2R1"
_ORIENTATION = np.repeat([0, 1, 1, 0], QUALITY_BINS)  # of each class: which strand of the DNA was copied
_STATED = 10 ** (-np.array([16, 25, 35, 41]) / 10) / 3  # what the bins of quality promise for one change
_PRIOR_ERRORS = 2  # a rate leaves the coarser estimate once about so many errors are expected or seen
_PRIOR_PAIRS = 10
_READ_EDGES = np.array([2, 3, 4, 5, 7, 10, 15, 25, 50, 1000])  # damage is counted by its number of reads
_DAMAGE_Z = 4
_CAUSES = {(1, 3): "formalin", (1, 0): "oxidation"}  # C>T and C>A
_HIGH_RATE = 0.003


def _name(base: int, variant: int) -> str:
    return f"{BASES[base]}>{BASES[variant]}"


def _rounded(values: np.ndarray) -> np.ndarray:
    """As the VCF states them, so that a call can be explained from there."""
    return np.array([float(f"{value:.3g}") for value in values.ravel()]).reshape(values.shape)


def _snvs(sites: pd.DataFrame) -> tuple[np.ndarray, tuple[np.ndarray, np.ndarray], np.ndarray, np.ndarray]:
    """Which sites are SNVs; and their changes, and the tumor's variant reads and depth in each class."""
    base, variant = (pd.Index(list(BASES[:4])).get_indexer(sites[name]) for name in ("ref", "alt"))
    rows = np.minimum(base, variant) >= 0
    alt, depth = (sites[names].to_numpy(float)[rows] for names in (ALT_CLASSES, DEPTH_CLASSES))
    return rows, (base[rows], variant[rows]), alt, depth


def _read_bin(count: np.ndarray) -> np.ndarray:
    return np.digitize(count, _READ_EDGES[1:-1])


def no_orientation_counts() -> np.ndarray:
    return np.zeros((3, 4, 4, 2, len(_READ_EDGES) - 1))


def orientation_counts(sites: pd.DataFrame) -> np.ndarray:
    """The SNVs seen on one orientation alone, how many chance would give, and that number's variance.

    The axes after that are the reference base, the variant, the orientation and the number of reads.
    """
    counts = no_orientation_counts()
    _, change, alt, depth = _snvs(sites)
    count, total = alt.sum(axis=1), depth.sum(axis=1)
    for orientation in range(2):
        own, room = (reads[:, orientation == _ORIENTATION].sum(axis=1) for reads in (alt, depth))
        ways = log_choose(np.maximum(room, count), count) - log_choose(total, count)
        chance = np.where(room >= count, np.exp(ways), 0)
        places = np.ravel_multi_index((*change, orientation, _read_bin(count)), counts.shape[1:])
        for into, values in zip(counts, (own == count, chance, chance * (1 - chance)), strict=True):
            np.add.at(into.reshape(-1), places, np.where(count > 1, values, 0))
    return counts


@dataclass(frozen=True)
class ErrorModel:
    overall: np.ndarray
    """The share of the tumor's and of the normal's bases of quality 30 and up that are wrong."""
    by_change: np.ndarray
    """(reference base, base read, tumor and normal): the same for each change."""
    rates: np.ndarray
    """(reference base, base read, class): the chance of each error in the tumor."""
    spread: float
    """The variance between sites of a factor on those rates, as the normal shows it."""
    damage: np.ndarray
    """Damaged sites per megabase of the tumor, on the last axes of `orientation_counts`."""

    @classmethod
    def fit(cls, counts: ErrorCounts, oriented: np.ndarray, megabases: float) -> Self:
        wrong = ~np.eye(4, dtype=bool)
        by_quality = counts.bases.reshape(2, 4, 4, -1, QUALITY_BINS)
        good = by_quality[..., 2:].sum(axis=(3, 4))
        overall = good[:, wrong].sum(axis=1) / np.maximum(good.sum(axis=(1, 2)), 1)
        by_change = np.moveaxis(wrong * good / np.maximum(good.sum(axis=2, keepdims=True), 100), 0, -1)

        # Each estimate starts from the one before: by quality, then by change, by kind of read, and by all.
        errors = by_quality[0] * wrong[..., None, None]
        tries = by_quality[0].sum(axis=1, keepdims=True) * wrong[..., None, None]
        rates = np.broadcast_to(_STATED, errors.shape)
        for axes in (0, 1, 2, 3), (0, 1, 2), (2, 3), (3,), ():
            seen, expected = (it.sum(axis=axes, keepdims=True) for it in (errors, tries * rates))
            rates = rates * (seen + _PRIOR_ERRORS) / (expected + _PRIOR_ERRORS)
        rates = (rates * wrong[..., None, None]).clip(max=0.5).reshape(4, 4, CLASSES)

        # Errors that favor some sites come in pairs more often. Higher counts are the network's to judge.
        none, one, two = counts.groups[wrong][:, :3].T
        pairs = (one**2.0 / np.maximum(2 * none, 1)).sum() * (GROUP - 1) / GROUP
        spread = max(0.01, (two.sum() + _PRIOR_PAIRS) / (pairs + _PRIOR_PAIRS) - 1)

        # Damage to the other strand shows as the complementary change on the other orientation.
        seen, expected, variance = (it + it[::-1, ::-1, ::-1] for it in oriented.sum(axis=-1))
        damaged = seen - expected > np.maximum(_DAMAGE_Z * np.sqrt(variance + 1), 0.25 * expected)
        sites = 2 * (oriented[0] - oriented[1]).clip(min=0) + 0.5
        damage = damaged[..., None] * sites / max(megabases, 0.001)
        return cls(
            _rounded(overall), _rounded(by_change), _rounded(rates), round(float(spread), 2), _rounded(damage)
        )

    def doubts(self, sites: pd.DataFrame) -> np.ndarray:
        """(2, sites): the doubt from sequencing errors and from damage. An indel has neither."""
        rows, change, alt, depth = _snvs(sites)
        rates, count, total = self.rates[change], alt.sum(axis=1), depth.sum(axis=1)
        # Each is the log of the sites per megabase with this change in just these reads.
        each, shape, others = alt * np.log(rates), 1 / self.spread, ((depth - alt) * rates).sum(axis=1)
        factor = gammaln(shape + count) - gammaln(shape) - count * np.log(shape)
        factor -= (shape + count) * np.log1p(others / shape)
        errors, damage = np.log(1e6 / 4) + each.sum(axis=1) + factor, np.full(len(count), -np.inf)
        for orientation in range(2):
            mine = orientation == _ORIENTATION
            own, room = alt[:, mine].sum(axis=1), depth[:, mine].sum(axis=1)
            level = _read_bin(own)
            density = self.damage[*change, orientation, level] / np.diff(_READ_EDGES)[level] * (own > 1)
            with np.errstate(divide="ignore"):
                found = np.log(density) - log_choose(room, own) + each[:, ~mine].sum(axis=1)
            damage = np.logaddexp(damage, found)
        counts_in_stratum = np.maximum(1, total * prior.FRACTION_WIDTHS[prior.strata(sites)[rows]])
        mutation = -np.log(len(CHANGES) * counts_in_stratum) - log_choose(total, count)
        doubts = np.full((2, len(sites)), -np.inf)
        doubts[:, rows] = errors - mutation, damage - mutation
        return doubts

    def notes(self) -> Iterator[Note]:
        tumor, normal = self.overall
        if tumor >= _HIGH_RATE:
            yield Note(
                f"Bases of quality 30 and up are wrong {tumor:.2%} of the time in the tumor, and "
                f"{normal:.2%} in the normal. A mutation needs more reads than usual, so some at low "
                "fractions are missed.",
                "high_error_rate",
            )
        for change, cause in _CAUSES.items():
            name, (tumor, normal) = _name(*change), self.by_change[change]
            if self.damage[change].any():
                yield Note(
                    f"The tumor has an excess of {name} on one read orientation, as {cause} leaves it. "
                    "Such changes are called only where both orientations show them.",
                    f"{cause}_damage",
                )
            elif tumor >= _HIGH_RATE + 3 * normal:
                yield Note(
                    f"{name} errors are far commoner in the tumor ({tumor:.2%}) than in the normal "
                    f"({normal:.2%}), as after {cause}. The reads' orientation, which a pileup lacks, does "
                    f"not single them out, so doubt {name} calls at low fractions.",
                    "unoriented_damage",
                )

    def stated(self) -> Iterator[tuple[str, str]]:
        """The keys and values of a VCF's header lines."""

        def listed(values: np.ndarray) -> str:
            return ",".join(f"{value:g}" for value in values)

        yield "genomil_errors", listed(self.overall)
        yield "genomil_error_spread", f"{self.spread:g}"
        for key, table in ("genomil_errors_by_change", self.by_change), ("genomil_error_rates", self.rates):
            yield from ((key, f"{_name(*change)} {listed(table[change])}") for change in CHANGES)
        for change in CHANGES:
            for orientation, sites in zip(ORIENTATIONS, self.damage[change], strict=True):
                if sites.any():
                    yield "genomil_damage", f"{_name(*change)} {orientation} {listed(sites)}"

    @classmethod
    def from_stated(cls, values: Callable[[str], list[str]]) -> Self | None:
        """From a VCF's header lines by key, if it has them."""
        if not values("genomil_errors"):
            return None
        by_change, rates, damage = np.zeros((4, 4, 2)), np.zeros((4, 4, CLASSES)), no_orientation_counts()[0]
        for key, into in ("errors_by_change", by_change), ("error_rates", rates), ("damage", damage):
            for change, *orientation, numbers in map(str.split, values(f"genomil_{key}")):
                place = *map(BASES.index, change.split(">")), *map(ORIENTATIONS.index, orientation)
                into[place] = np.array(numbers.split(","), float)
        overall = np.array(values("genomil_errors")[0].split(","), float).reshape(2)
        return cls(overall, by_change, rates, float(values("genomil_error_spread")[0]), damage)
