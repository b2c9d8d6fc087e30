"""Metrics with 95% intervals, and differences between two models on the same patients.

Each metric comes with every patient's influence on it: its slope in that patient's weight. The sum of their
squares is what a bootstrap would give as the variance (for the AUC, it is DeLong's), at no cost.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

MEASURES = {
    "tumors": "Tumors",
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "auc": "AUC",
    "average_precision": "Average precision",
    "calibration_error": "Calibration error",
    "confident": "Confident",
    "confident_accuracy": "Right when confident",
    "other_types_confident": "Confident on other types",
    "differential_coverage": "In the differential",
    "differential_size": "Length of the differential",
    "mean_absolute_error": "Mean absolute error",
    "r2": "R²",
}
RECALLS = np.linspace(0.01, 1, 100)


@dataclass(frozen=True)
class Estimate:
    value: float
    influence: np.ndarray
    share: bool = True
    """Whether it lies between 0 and 1."""

    def __sub__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.value - other.value, self.influence - other.influence, share=False)

    def interval(self) -> tuple[float, float, float]:
        """The value, and its lower and upper limit."""
        margin = 1.96 * float(np.linalg.norm(self.influence))
        if not self.share:
            return self.value, self.value - margin, self.value + margin
        # The rule of three: a few patients who were all called right still leave doubt.
        margin = max(margin, 3 / len(self.influence))
        return self.value, max(0, self.value - margin), min(1, self.value + margin)


def mean(numbers: np.ndarray, *, share: bool = True) -> Estimate:
    return Estimate(float(numbers.mean()), (numbers - numbers.mean()) / len(numbers), share)


def _balanced(right: np.ndarray, labels: np.ndarray) -> Estimate:
    _, codes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    recalls = np.bincount(codes, right) / sizes
    return Estimate(float(recalls.mean()), (right - recalls[codes]) / sizes[codes] / len(sizes))


def _levels(truth: np.ndarray, score: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each patient's place among the distinct scores, highest first, and the hits and misses there."""
    places = np.unique(-score, return_inverse=True)[1]
    return places, np.bincount(places, truth), np.bincount(places, ~truth)


def auc(truth: np.ndarray, score: np.ndarray) -> Estimate:
    places, hits, misses = _levels(truth, score)
    beaten = 1 - (np.cumsum(misses) - misses / 2) / misses.sum()
    beating = (np.cumsum(hits) - hits / 2) / hits.sum()
    value = float(beaten @ hits / hits.sum())
    parts = (beaten[places] - value) / hits.sum(), (beating[places] - value) / misses.sum()
    return Estimate(value, np.where(truth, *parts))


def average_precision(truth: np.ndarray, score: np.ndarray) -> Estimate:
    places, hits, misses = _levels(truth, score)
    called = np.cumsum(hits + misses)
    precision = np.cumsum(hits) / called
    value = float(precision @ hits / hits.sum())
    # A patient also moves the precision of every positive from their own score down.
    up, down = (np.cumsum((part * hits / called)[::-1])[::-1][places] for part in (1, precision))
    return Estimate(value, (truth * (precision[places] - value + up) - down) / hits.sum())


def precision_curve(truth: np.ndarray, score: np.ndarray) -> pd.DataFrame:
    """The precision at the highest threshold that reaches each of `RECALLS`."""
    _, hits, misses = _levels(truth, score)
    found = np.cumsum(hits)
    places = np.searchsorted(found, RECALLS * found[-1] - 1e-9)
    return pd.DataFrame({"recall": RECALLS, "precision": (found / np.cumsum(hits + misses))[places]})


def of_classes(labels: np.ndarray, calls: np.ndarray, probabilities: np.ndarray) -> dict[str, Estimate]:
    """From class numbers and `[tumors, classes]`. Means over classes leave out those with no tumors."""
    right, present = (labels == calls).astype(float), np.unique(labels)
    found = {"accuracy": mean(right), "balanced_accuracy": _balanced(right, labels)}
    if len(present) > 1:
        # Of two classes, the second's curve is the first's too, and its small probabilities are the finer.
        areas = [
            auc(labels == code, probabilities[:, code]) for code in present[probabilities.shape[1] == 2 :]
        ]
        found["auc"] = Estimate(
            float(np.mean([area.value for area in areas])),
            np.mean([area.influence for area in areas], axis=0),
        )
        if probabilities.shape[1] == 2:
            found["average_precision"] = average_precision(labels == 1, probabilities[:, 1])
    return found


def of_numbers(labels: np.ndarray, predicted: np.ndarray) -> dict[str, Estimate]:
    found = {"mean_absolute_error": mean(np.abs(predicted - labels), share=False)}
    if labels.var():
        errors, spread = (predicted - labels) ** 2, (labels - labels.mean()) ** 2
        left = errors.sum() / spread.sum()
        found["r2"] = Estimate(float(1 - left), (left * spread - errors) / spread.sum(), share=False)
    return found


def reliability(probability: np.ndarray, right: np.ndarray) -> pd.DataFrame:
    """Calls in 10 bins of equal width, less the empty ones: their mean `probability`, and share `right`."""
    bins = np.minimum(9, (probability * 10).astype(int))
    rows = [
        (place / 10, (place + 1) / 10, own.sum(), probability[own].mean(), *mean(right[own]).interval())
        for place in range(10)
        if (own := bins == place).any()
    ]
    return pd.DataFrame(rows, columns=["from", "to", "tumors", "probability", "right", "low", "high"])


def miscalibration(bins: pd.DataFrame) -> float:
    """The expected calibration error of a table of `reliability`."""
    return float((bins["probability"] - bins["right"]).abs() @ bins["tumors"] / max(1, bins["tumors"].sum()))


def calibration_error(probability: np.ndarray, right: np.ndarray) -> float:
    return miscalibration(reliability(probability, right))


def values(estimates: dict[str, Estimate]) -> dict[str, float]:
    return {name: estimate.value for name, estimate in estimates.items()}


def class_metrics(labels: np.ndarray, probabilities: np.ndarray) -> dict[str, float]:
    """The plain values that a model's `metrics.json` holds, from class numbers and `[tumors, classes]`."""
    calls = probabilities.argmax(axis=1)
    return {
        "tumors": len(labels),
        **values(of_classes(labels, calls, probabilities)),
        "log_loss": float(-np.log(probabilities[np.arange(len(labels)), labels] + 1e-12).mean()),
        "calibration_error": calibration_error(probabilities.max(axis=1), calls == labels),
    }


def trust_metrics(
    right: np.ndarray, confident: np.ndarray, listed: np.ndarray, labels: np.ndarray
) -> dict[str, float]:
    """How often calls are confident and then right, and how the differential, `listed`, does."""
    metrics = {"confident": float(confident.mean())}
    if confident.any():
        metrics["confident_accuracy"] = float(right[confident].mean())
    return metrics | {
        "differential_coverage": float(listed[np.arange(len(labels)), labels].mean()),
        "differential_size": float(listed.sum(axis=1).mean()),
    }


def number_metrics(labels: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    return {"tumors": len(labels)} | values(of_numbers(labels, predicted))
