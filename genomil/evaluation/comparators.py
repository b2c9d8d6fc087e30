"""A yes-or-no model beside other tools' scores, on the patients that all of them cover."""

import numpy as np
import pandas as pd

from genomil.evaluation.metrics import average_precision, precision_curve

OWN = "This model"


def compare(truth: np.ndarray, scores: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Curves and figures for each column of `scores`, of which the first is the model's. NaN is not known."""
    shared = np.isfinite(truth) & scores.notna().all(axis=1).to_numpy()
    truth, scores = truth[shared] > 0, scores[shared]
    if truth.all() or not truth.any():
        return {}
    found = {name: average_precision(truth, scores[name].to_numpy()) for name in scores}
    own = found[scores.columns[0]]
    rows = [(name, len(truth), *other.interval(), *(own - other).interval()) for name, other in found.items()]
    columns = ["tool", "tumors", "average_precision", "low", "high", "lead", "lead_low", "lead_high"]
    curves = [precision_curve(truth, scores[name].to_numpy()).assign(tool=name) for name in scores]
    return {
        "rivals": pd.DataFrame(rows, columns=columns),
        "rival_curves": pd.concat(curves, ignore_index=True),
    }
