"""How good predictions are."""

import numpy as np


def calibration_error(probability: np.ndarray, right: np.ndarray) -> float:
    """Expected calibration error of the likeliest class, in 10 bins of equal width."""
    bins = np.minimum(9, (probability * 10).astype(int))
    return float(np.abs(np.bincount(bins, weights=probability - right)).sum() / len(bins))


def class_metrics(labels: np.ndarray, probabilities: np.ndarray) -> dict[str, float]:
    """From class numbers and `[tumors, classes]`. Means over classes leave out those with no tumors."""
    from sklearn.metrics import average_precision_score, roc_auc_score

    right, present = probabilities.argmax(axis=1) == labels, np.unique(labels)
    metrics = {
        "accuracy": right.mean(),
        "balanced_accuracy": np.mean([right[labels == code].mean() for code in present]),
        "log_loss": -np.log(probabilities[np.arange(len(labels)), labels] + 1e-12).mean(),
        "calibration_error": calibration_error(probabilities.max(axis=1), right),
    }
    if len(present) > 1:
        metrics["auc"] = np.mean([roc_auc_score(labels == code, probabilities[:, code]) for code in present])
        if probabilities.shape[1] == 2:
            metrics["average_precision"] = average_precision_score(labels, probabilities[:, 1])
    return {"tumors": len(labels)} | {name: float(value) for name, value in metrics.items()}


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


def number_metrics(labels: np.ndarray, values: np.ndarray) -> dict[str, float]:
    errors = values - labels
    metrics = {"tumors": len(labels), "mean_absolute_error": float(np.abs(errors).mean())}
    return metrics | ({"r2": float(1 - np.mean(errors**2) / labels.var())} if labels.var() else {})
