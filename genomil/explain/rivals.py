"""A yes-or-no model beside other tools' scores, on the patients that all of them cover."""

import numpy as np
import pandas as pd

RECALLS = np.linspace(0.01, 1, 100)
RESAMPLES = 300
OWN = "This model"


def _ranked(truth: np.ndarray, score: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Precision and recall at each distinct score, for each row of `[resamples, patients]` weights."""
    order = np.argsort(-score, kind="stable")
    lasts = np.flatnonzero(np.diff(score[order], append=-np.inf))
    called, found = (np.cumsum(w[:, order], axis=1)[:, lasts] for w in (weights, weights * truth))
    return found / np.maximum(called, 1), found / np.maximum(found[:, -1:], 1)


def average_precision(truth: np.ndarray, score: np.ndarray, weights: np.ndarray) -> np.ndarray:
    precision, recall = _ranked(truth, score, weights)
    return (precision * np.diff(recall, prepend=0)).sum(axis=1)


def precision_curve(truth: np.ndarray, score: np.ndarray) -> pd.DataFrame:
    """The precision at the highest threshold that reaches each of `RECALLS`."""
    precision, recall = (row[0] for row in _ranked(truth, score, np.ones((1, len(truth)))))
    places = np.searchsorted(recall, RECALLS - 1e-9).clip(max=len(recall) - 1)
    return pd.DataFrame({"recall": RECALLS, "precision": precision[places]})


def resamples(size: int, count: int = RESAMPLES) -> np.ndarray:
    """`[1 + count, size]`: how often each patient is drawn. The first row is the cohort as it is."""
    drawn = np.random.default_rng(0).integers(size, size=(count, size))
    return np.array([np.ones(size), *(np.bincount(row, minlength=size) for row in drawn)], np.float32)


def interval(values: np.ndarray) -> tuple[float, float, float]:
    """A figure and its 95% interval, from its value under each row of `resamples`."""
    low, high = np.nanquantile(values[1:], [0.025, 0.975])
    return float(values[0]), float(low), float(high)


def compare(truth: np.ndarray, scores: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Curves and figures for each column of `scores`, of which the first is the model's. NaN is not known."""
    shared = np.isfinite(truth) & scores.notna().all(axis=1).to_numpy()
    truth, scores = truth[shared] > 0, scores[shared]
    if truth.all() or not truth.any():
        return {}
    weights = resamples(len(truth))
    found = {name: average_precision(truth, scores[name].to_numpy(), weights) for name in scores}
    own = found[scores.columns[0]]
    rows = [(name, len(truth), *interval(values), *interval(own - values)) for name, values in found.items()]
    columns = ["tool", "tumors", "average_precision", "low", "high", "lead", "lead_low", "lead_high"]
    curves = [precision_curve(truth, scores[name].to_numpy()).assign(tool=name) for name in scores]
    return {
        "rivals": pd.DataFrame(rows, columns=columns),
        "rival_curves": pd.concat(curves, ignore_index=True),
    }
