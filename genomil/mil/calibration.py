"""From logits to probabilities that mean what they say, and to when a call counts as confident."""

from typing import Self

import numpy as np
from pydantic import BaseModel, Field

from genomil.mil.recipe import Trust
from genomil.mil.targets import Target

COVERAGE = 0.905
"""The differential is fitted to hold the true class this often: 90%, and a margin for chance."""
BANDS = [0, 0.3, 0.5, 0.7, 0.8, 0.9, 0.97, 1]
MIN_CONFIDENT = 10
"""A threshold that fewer tumors than this have passed says nothing."""


class Calibration(BaseModel):
    temperature: float = Field(default=1, gt=0)
    threshold: float = 2
    """The probability from which a call is confident. Above 1, none is."""
    cutoff: float = 0
    """The probability from which a class is in the differential."""

    @classmethod
    def fit(cls, target: Target, logits: np.ndarray, labels: np.ndarray, trust: Trust) -> Self:
        from scipy.optimize import minimize_scalar

        rows, right = np.arange(len(labels)), target.probabilities(logits).argmax(axis=1) == labels
        # Half a made-up mistake keeps a small, perfectly separated cohort from being called with certainty.
        outcome = (right * len(rows) + 0.5) / (len(rows) + 1)

        def loss(log_temperature: float) -> float:
            """The Brier score of the call: its probability is the one that users read."""
            return np.mean(
                (target.probabilities(logits / np.exp(log_temperature)).max(axis=1) - outcome) ** 2
            )

        temperature = float(np.exp(minimize_scalar(loss, bounds=(-2, 4), method="bounded").x))
        probabilities = target.probabilities(logits / temperature)
        top = probabilities.max(axis=1)
        order = np.argsort(-top)
        passing = np.flatnonzero(
            (np.cumsum(right[order]) / (rows + 1) >= trust.precision) & (rows + 1 >= MIN_CONFIDENT)
        )
        threshold = max(trust.probability, top[order[passing[-1]]]) if len(passing) else 2
        own = np.where(right, 1, probabilities[rows, labels])
        return cls(
            temperature=temperature,
            threshold=threshold,
            cutoff=np.quantile(own, 1 - COVERAGE, method="lower"),
        )


class Band(BaseModel):
    """How the calls with a probability from `low` to `high` fared, out of fold."""

    low: float
    high: float
    tumors: int
    right: int


class InputProfile(BaseModel):
    """The calibration for one kind of file."""

    overall: Calibration
    """For new tumors."""
    folds: list[Calibration]
    """For each fold's own patients: fitted on the others'."""
    record: list[Band] = []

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
            return Calibration.fit(target, logits[rows], labels[rows], trust) if rows.any() else Calibration()

        return cls(overall=on(folds >= 0), folds=[on(folds != fold) for fold in range(count)])

    def settings(self, folds: np.ndarray) -> np.ndarray:
        """`[3, tumors]`: the temperature, threshold and cutoff for tumors of these folds; -1 for new ones."""
        table = [(one.temperature, one.threshold, one.cutoff) for one in [*self.folds, self.overall]]
        return np.array(table)[folds].T

    def band(self, probability: float) -> Band | None:
        return next(
            (band for band in self.record if band.low <= probability <= band.high and band.tumors), None
        )


def track_record(probability: np.ndarray, right: np.ndarray) -> list[Band]:
    tumors, hits = (np.histogram(values.clip(0, 1), BANDS)[0] for values in (probability, probability[right]))
    return [
        Band(low=BANDS[i], high=BANDS[i + 1], tumors=tumors[i], right=hits[i]) for i in range(len(tumors))
    ]


def differential(probabilities: np.ndarray, cutoff: np.ndarray) -> np.ndarray:
    """`[tumors, classes]`: which classes stay on the list. The likeliest always does."""
    return probabilities >= np.minimum(cutoff, probabilities.max(axis=1))[:, None]
