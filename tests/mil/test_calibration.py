import numpy as np
import pytest
from scipy.special import softmax

from genomil.evaluation.metrics import calibration_error
from genomil.mil.calibration import Calibration, InputProfile, differential
from genomil.mil.recipe import Trust
from genomil.mil.targets import OTHER, Target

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


def test_a_class_whose_calls_are_mostly_wrong_is_never_confident_and_its_record_says_so():
    logits, labels = overconfident(0)
    calls, folds = logits.argmax(axis=1), np.arange(len(labels)) % 2
    labels = np.where((calls == 0) & (np.arange(len(labels)) % 3 > 0), 1, labels)
    profile = InputProfile.fit(TARGET, logits, labels, folds, 2, Trust())
    sure = profile.judge(TARGET, logits, folds).sure
    assert sure[calls == 2].any() and not sure[calls == 0].any()
    poor, good = (profile.track_record(call, 0.85) for call in "ac")
    assert poor.tumors >= 20 and poor.right / poor.tumors < 0.45 < 0.8 < good.right / good.tumors


def test_few_tumors_of_other_types_get_a_confident_call():
    logits, labels = overconfident(0)
    other, folds = np.arange(len(labels)) < 200, np.arange(len(labels)) % 2
    trust = Trust(precision=0.7, other_types=0.1)
    profile = InputProfile.fit(TARGET, logits, np.where(other, OTHER, labels), folds, 2, trust)
    assert 0 < profile.judge(TARGET, logits, np.full(len(labels), -1)).sure[other].mean() <= 0.1


def test_a_family_is_confident_where_its_types_cannot_be_told_apart():
    target, rng = Target(column="y", classes=["BRCA", "LUAD", "LUSC"]), np.random.default_rng(0)
    labels, folds = rng.integers(3, size=600), np.arange(600) % 2
    logits = np.where((labels == 0)[:, None], [5, 0, 0], [0, 5, 5]) + rng.normal(0, 0.3, (600, 3))
    profile = InputProfile.fit(target, logits, labels, folds, 2, Trust())
    assert profile.judge(target, logits, folds).sure.tolist() == (labels == 0).tolist()
    assert profile.family_record.right == profile.family_record.tumors > 0.95 * (labels > 0).sum()
