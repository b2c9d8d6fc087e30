"""From logits to probabilities that mean what they say, and to when a call counts as confident."""

from typing import NamedTuple, Self

import numpy as np
from pydantic import BaseModel, Field

from genomil.genome.tumor_types import FAMILIES
from genomil.mil.recipe import Trust
from genomil.mil.targets import OTHER, Target

BANDS = [0, 0.3, 0.5, 0.7, 0.8, 0.9, 0.97, 1]
MIN_CONFIDENT = 10
"""A threshold that fewer tumors than this have passed says nothing."""
MIN_RECORD = 20
"""A type's track record takes in the neighboring probabilities until it has this many tumors."""
RELIABLE = 0.7
"""No call is confident where its class's own calls of about that probability were right less often."""
NEVER = 2


def _log_odds(probability: np.ndarray | float) -> np.ndarray:
    probability = np.clip(probability, 1e-9, 1 - 1e-9)
    return np.log(probability / (1 - probability))


def _probability(log_odds: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-log_odds))


def _temperature(target: Target, logits: np.ndarray, labels: np.ndarray) -> float:
    from scipy.optimize import minimize_scalar

    logits = np.hstack([np.zeros_like(logits), logits]) if target.kind == "binary" else logits
    below = (logits - logits.max(axis=1, keepdims=True)).astype(np.float32)
    # Half a made-up mistake keeps a small, perfectly separated cohort from being called with certainty.
    outcome = ((logits.argmax(axis=1) == labels) * len(labels) + 0.5) / (len(labels) + 1)

    def loss(log_temperature: float) -> float:
        """The Brier score of the call: its probability is the one that users read."""
        return np.mean((1 / np.exp(below / np.exp(log_temperature, dtype="f")).sum(axis=1) - outcome) ** 2)

    return float(np.exp(minimize_scalar(loss, bounds=(-2, 4), method="bounded", options={"xatol": 3e-3}).x))


def _handicaps(top: np.ndarray, calls: np.ndarray, right: np.ndarray, classes: int) -> np.ndarray:
    """The log odds by which each class's likelier calls were less often right than they claimed."""
    claimed, calls, right = _log_odds(top[top > 0.5]), calls[top > 0.5], right[top > 0.5]
    shifts = np.zeros(classes)
    for _ in range(12):
        expected = _probability(claimed - shifts[calls])
        # The 2 is a prior, which leaves a class with few calls as it is.
        slope = np.bincount(calls, expected - right, classes) - 2 * shifts
        shifts += (slope / (np.bincount(calls, expected * (1 - expected), classes) + 2)).clip(-1, 1)
    return shifts.clip(0)


def _floors(top: np.ndarray, calls: np.ndarray, right: np.ndarray, classes: int) -> np.ndarray:
    """For each class, the probability up to which its own track record is poor beyond chance."""
    edges = [np.arange(classes + 1), np.array(BANDS)]
    tumors, hits = (np.histogram2d(calls[it], top[it].clip(0, 1), edges)[0] for it in (calls >= 0, right))
    poor = hits + 1 + np.sqrt(tumors) / 4 < RELIABLE * tumors
    for band in range(1, poor.shape[1]):
        # Too few calls cannot clear a class of what the band below has shown.
        poor[:, band] |= poor[:, band - 1] & (tumors[:, band] < MIN_CONFIDENT)
    return np.where(poor, [*BANDS[1:-1], NEVER], 0).max(axis=1)


def _threshold(scores: np.ndarray, right: np.ndarray, other: np.ndarray, trust: Trust) -> float:
    """The lowest score from which calls were right often enough, and few tumors of other types passed."""
    order, count = np.argsort(-scores), np.arange(1, len(scores) + 1)
    passing = (np.cumsum(right[order]) / count >= trust.precision) & (count >= MIN_CONFIDENT)
    passing &= np.cumsum(other[order]) <= trust.other_types * max(other.sum(), 2 * MIN_CONFIDENT)
    return max(trust.probability, scores[order][passing][-1], 1e-4) if passing.any() else NEVER


def _related(classes: list[str]) -> np.ndarray:
    """`[classes, classes]`: whether two are of one family, of which there are several among these."""
    members = np.array([np.isin(classes, codes) for codes in FAMILIES.values()])
    members = members[members.sum(axis=1) > 1]
    return members.T @ members


class Calibration(BaseModel):
    temperature: float = Field(default=1, gt=0)
    threshold: float = NEVER
    """The probability from which a call is confident. Above 1, none is."""
    cutoff: float = 0
    """The probability from which a class is in the differential."""
    by_class: list[float] = []
    """Each class's own threshold, which is higher where its calls were right less often."""
    family_threshold: float = NEVER
    """The summed probability from which a family is confident, where its type is not."""

    @classmethod
    def fit(cls, target: Target, logits: np.ndarray, labels: np.ndarray, trust: Trust) -> Self:
        """A call on a tumor labelled `OTHER` counts as wrong."""
        known, rows = labels != OTHER, np.arange(len(labels))
        if not known.any():
            return cls()
        temperature = _temperature(target, logits[known], labels[known])
        probabilities = target.probabilities(logits / temperature)
        calls = probabilities.argmax(axis=1)
        top, right, related = probabilities[rows, calls], calls == labels, _related(target.classes)[calls]
        handicaps, floors = (
            rule(top, calls, right, len(target.classes)) * (target.kind == "classes")
            for rule in (_handicaps, _floors)
        )
        scores = _probability(_log_odds(top) - handicaps[calls]) * (top >= floors[calls])
        threshold = _threshold(scores, right, ~known, trust)
        by_class = np.maximum(floors, np.floor(1e4 * _probability(_log_odds(threshold) + handicaps)) / 1e4)
        left = related.any(axis=1) & (scores < threshold)
        family = (probabilities * related).sum(axis=1)[left], (related[rows, labels] & known)[left]
        own = np.where(right, 1, probabilities[rows, labels])[known]
        return cls(
            temperature=temperature,
            threshold=threshold,
            cutoff=np.quantile(own, 1 - trust.coverage, method="lower"),
            by_class=by_class.tolist() if threshold <= 1 else [],
            family_threshold=_threshold(*family, ~known[left], trust),
        )

    def thresholds(self, calls: np.ndarray) -> np.ndarray:
        return np.array(self.by_class)[calls] if self.by_class else np.full(len(calls), self.threshold)


class Band(BaseModel):
    """How the calls with a probability from `low` to `high` fared, out of fold."""

    low: float
    high: float
    tumors: int
    right: int


class Judged(NamedTuple):
    """Calibrated calls, with a row per tumor."""

    probabilities: np.ndarray
    sure: np.ndarray
    """Whether the probability makes the call confident."""
    cutoff: np.ndarray


class InputProfile(BaseModel):
    """The calibration for one kind of file."""

    name: str = Field(default="", exclude=True)
    overall: Calibration
    """For new tumors."""
    folds: list[Calibration]
    """For each fold's own patients: fitted on the others'."""
    record: list[Band] = []
    by_call: dict[str, tuple[list[int], list[int]]] = {}
    """For each class, the tumors called so and those rightly, in each of `BANDS`."""
    family_record: Band | None = None
    """Of the confident families."""

    @classmethod
    def fit(
        cls,
        target: Target,
        logits: np.ndarray,
        labels: np.ndarray,
        folds: np.ndarray,
        count: int,
        trust: Trust,
    ) -> Self:
        def on(rows: np.ndarray) -> Calibration:
            return Calibration.fit(target, logits[rows], labels[rows], trust)

        profile = cls(overall=on(folds >= 0), folds=[on(folds != fold) for fold in range(count)])
        return profile.recorded(target, logits, labels, folds)

    def recorded(self, target: Target, logits: np.ndarray, labels: np.ndarray, folds: np.ndarray) -> Self:
        """The same calibration, with the track record of these tumors."""
        probabilities, sure, _ = self.judge(target, logits, folds)
        calls, top = probabilities.argmax(axis=1), probabilities.max(axis=1)

        def tally(rows: np.ndarray) -> tuple[list[int], list[int]]:
            tumors, right = (
                np.histogram(top[it].clip(0, 1), BANDS)[0] for it in (rows, rows & (calls == labels))
            )
            return tumors.tolist(), right.tolist()

        record = [
            Band(low=low, high=high, tumors=tumors, right=right)
            for low, high, tumors, right in zip(BANDS, BANDS[1:], *tally(calls >= 0), strict=False)
        ]
        by_call = {target.classes[call]: tally(calls == call) for call in np.unique(calls)}
        related = _related(target.classes)[calls]
        named = ~sure & ((probabilities * related).sum(axis=1) >= self.family_thresholds(folds))
        right = named & related[np.arange(len(calls)), labels] & (labels != OTHER)
        family = Band(
            low=min(self.overall.family_threshold, 1), high=1, tumors=named.sum(), right=right.sum()
        )
        records = {"record": record, "by_call": by_call, "family_record": family if named.any() else None}
        return self.model_copy(update=records)

    def settings(self, folds: np.ndarray) -> np.ndarray:
        """`[3, tumors]`: the temperature, threshold and cutoff for tumors of these folds; -1 for new ones."""
        table = [(one.temperature, one.threshold, one.cutoff) for one in [*self.folds, self.overall]]
        return np.array(table)[folds].T

    def thresholds(self, folds: np.ndarray, calls: np.ndarray) -> np.ndarray:
        """The probability from which each tumor's call, a class's number, is confident."""
        table = np.array([one.thresholds(calls) for one in [*self.folds, self.overall]])
        return table[folds, np.arange(len(calls))]

    def family_thresholds(self, folds: np.ndarray) -> np.ndarray:
        return np.array([one.family_threshold for one in [*self.folds, self.overall]])[folds]

    def judge(self, target: Target, logits: np.ndarray, folds: np.ndarray) -> Judged:
        temperature, _, cutoff = self.settings(folds)
        probabilities = target.probabilities(logits / temperature[:, None])
        sure = probabilities.max(axis=1) >= self.thresholds(folds, probabilities.argmax(axis=1))
        return Judged(probabilities, sure, cutoff)

    def band(self, probability: float) -> Band | None:
        """The record of all calls of about this probability."""
        return next(
            (band for band in self.record if band.low <= probability <= band.high and band.tumors), None
        )

    def track_record(self, call: str, probability: float) -> Band | None:
        """The record of this class's own calls of about this probability."""
        if call not in self.by_call:
            return None
        tumors, right = self.by_call[call]
        first = min(int(np.searchsorted(BANDS, probability, "right")), len(tumors)) - 1
        stop = first + 1
        # Downwards first: surer calls must not flatter this one.
        while sum(tumors[first:stop]) < MIN_RECORD and stop - first < len(tumors):
            first, stop = (first - 1, stop) if first else (first, stop + 1)
        return Band(
            low=BANDS[first], high=BANDS[stop], tumors=sum(tumors[first:stop]), right=sum(right[first:stop])
        )


def differential(probabilities: np.ndarray, cutoff: np.ndarray) -> np.ndarray:
    """`[tumors, classes]`: which classes stay on the list. The likeliest always does."""
    return probabilities >= np.minimum(cutoff, probabilities.max(axis=1))[:, None]
