import numpy as np
import pytest
from scipy.special import softmax

from genomil.evaluation.metrics import calibration_error
from genomil.mil.calibration import Calibration, InputProfile, differential
from genomil.mil.recipe import Trust
from genomil.mil.targets import Target

TARGET = Target(column="y", classes=list("abcde"))


def overconfident(seed, size=6000):
    rng = np.random.default_rng(seed)
    logits = rng.normal(0, 2, (size, 5))
    return 3 * logits, (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)


def test_what_is_fitted_holds_on_fresh_tumors():
    fitted = Calibration.fit(TARGET, *overconfident(0), Trust(precision=0.9))
    logits, labels = overconfident(1)
    probabilities = softmax(logits / fitted.temperature, axis=1)
    top, right = probabilities.max(axis=1), probabilities.argmax(axis=1) == labels
    assert fitted.temperature == pytest.approx(3, rel=0.06)
    assert calibration_error(top, right) < 0.03
    assert right[top >= fitted.threshold].mean() == pytest.approx(0.9, abs=0.02)
    listed = differential(probabilities, np.full(len(labels), fitted.cutoff))
    assert listed[np.arange(len(labels)), labels].mean() == pytest.approx(0.905, abs=0.015)


def test_a_folds_calibration_never_sees_its_own_labels():
    (logits, labels), folds = overconfident(0, 600), np.arange(600) % 3
    changed = np.where(folds == 0, 0, labels)
    before, after = (InputProfile.fit(TARGET, logits, y, folds, 3, Trust()) for y in (labels, changed))
    assert before.folds[0] == after.folds[0]
    assert before.folds[1] != after.folds[1]


def test_a_model_that_guesses_is_never_confident():
    logits, labels = overconfident(0, 500)
    assert Calibration.fit(TARGET, logits, np.roll(labels, 1), Trust()).threshold > 1
