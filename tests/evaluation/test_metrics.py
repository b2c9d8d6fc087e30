import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as reference

from genomil.evaluation import folds, metrics
from genomil.evaluation.comparators import OWN, compare
from genomil.evaluation.outcomes import Outcomes

RNG = np.random.default_rng(0)
TRUTH = RNG.random(80) < 0.3
SCORE = (TRUTH + RNG.normal(size=80)).round(1)
LABELS, CALLS, NUMBERS = RNG.integers(3, size=80), RNG.integers(3, size=80), RNG.normal(size=80)
OF_CLASSES = metrics.of_classes(LABELS, CALLS, np.eye(3)[CALLS])
OF_NUMBERS = metrics.of_numbers(NUMBERS, SCORE)


@pytest.mark.parametrize(
    ("estimate", "measure", "arguments"),
    [
        (metrics.auc(TRUTH, SCORE), reference.roc_auc_score, (TRUTH, SCORE)),
        (metrics.average_precision(TRUTH, SCORE), reference.average_precision_score, (TRUTH, SCORE)),
        (OF_CLASSES["accuracy"], reference.accuracy_score, (LABELS, CALLS)),
        (OF_CLASSES["balanced_accuracy"], reference.balanced_accuracy_score, (LABELS, CALLS)),
        (OF_NUMBERS["mean_absolute_error"], reference.mean_absolute_error, (NUMBERS, SCORE)),
        (OF_NUMBERS["r2"], reference.r2_score, (NUMBERS, SCORE)),
    ],
)
def test_a_metric_and_each_patients_influence_match_scikit_learn(estimate, measure, arguments):
    value = measure(*arguments)
    slopes = [(measure(*arguments, sample_weight=1 + 1e-6 * one) - value) / 1e-6 for one in np.eye(80)[:12]]
    assert estimate.value == pytest.approx(value)
    np.testing.assert_allclose(estimate.influence[:12], slopes, atol=1e-6)


def outcomes(labels, calls, samples="abcd"):
    table = pd.DataFrame({"sample": list(samples), "fold": [0, 0, 1, 1], "label": list(labels)})
    return Outcomes.of(
        table.assign(**{f"p_{c}": [0.9 if call == c else 0.1 for call in calls] for c in "xy"})
    )


def test_confusion_precision_and_recall():
    found = outcomes("xxxy", "xxyy")
    assert found.confusion.to_numpy().tolist() == [[2, 1], [0, 1]]
    figures = found.per_class[["label", "tumors", "precision", "recall"]]
    assert figures.to_numpy().tolist() == [["x", 3, 1, 2 / 3], ["y", 1, 0.5, 1]]
    assert found.samples(found.table["label"] != found.table["call"])["sample"].tolist() == ["c"]
    assert found.fold(0).estimates["accuracy"].value == 1


def test_a_few_right_calls_still_leave_doubt():
    assert outcomes("xxyy", "xxyy").estimates["accuracy"].interval() == (1, 0.25, 1)


def test_models_are_paired_by_sample_whatever_the_order_of_rows():
    own, same = outcomes("xxyy", "xyyy"), outcomes("yyxx", "yyyx", "dcba")
    table = folds.side_by_side(own, {"same": same})
    assert not table[["lead", "lead_low", "lead_high"]].to_numpy().any()


@pytest.mark.parametrize("other", [outcomes("xxyy", "xxyy", "abce"), outcomes("xyxy", "xxyy")])
def test_models_of_other_patients_or_labels_are_never_paired(other):
    with pytest.raises(ValueError, match="same tumors"):
        folds.side_by_side(outcomes("xxyy", "xxyy"), {"other": other})


def test_votes_are_counted_only_where_several_folds_called():
    calls = pd.DataFrame({"sample": list("aaabbbcccd"), "call": list("xxxxyyxyzx")})
    expected = [["c", 1, 3, "x ×1, y ×1, z ×1"], ["b", 2, 3, "y ×2, x ×1"], ["a", 3, 3, "x ×3"]]
    assert folds.votes(calls).to_numpy().tolist() == expected
    assert folds.votes(calls[-1:]).empty
    assert folds.votes(calls.assign(call=pd.Series(dtype="str"))).empty


def test_other_tools_are_compared_on_the_shared_patients():
    scores = pd.DataFrame({OWN: [0.9, 0.8, 0.1, 0.95], "tool": [3, 1, 2, np.nan]})
    found = compare(np.array([1.0, 1, 0, 0]), scores)
    assert found["rivals"]["tumors"].tolist() == [3, 3]
    assert found["rivals"]["average_precision"].tolist() == pytest.approx([1, 5 / 6])
    assert found["rival_curves"]["precision"].iloc[-1] == pytest.approx(2 / 3)
