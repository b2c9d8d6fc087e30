import json

import numpy as np
import pandas as pd
import pytest

from genomil import InputError
from genomil.evaluation.labelled import against_labels, label_column
from genomil.mil.targets import Target
from genomil.mutations import read_labels

RESPONSE, BURDEN = Target(column="response", classes=["0", "1"]), Target(column="burden", kind="number")
TYPE = Target(column="tumor_type", classes=["COAD", "LUAD", "SKCM"], merge={"READ": "COAD"})


def labels(**columns):
    size = len(next(iter(columns.values())))
    return read_labels(pd.DataFrame({"sample": list("abcdef")[:size], **columns}))


def calls(positive):
    p = np.array(positive, float)
    table = pd.DataFrame({"sample": list("abcdef")[: len(p)], "p_0": 1 - p, "p_1": p})
    call = pd.Series(np.where(p > 0.5, "1", "0")).where(np.isfinite(p))
    return table.assign(call=call, probability=np.maximum(p, 1 - p), confident=abs(p - 0.5) > 0.3)


@pytest.mark.parametrize(
    ("target", "columns", "expected"),
    [
        (RESPONSE, {"smoker": [*"0101"], "Response": ["1", "", "", "0"]}, "Response"),
        (RESPONSE, {"site": [*"wxyz"], "benefit": [*"0101"]}, "benefit"),
        (RESPONSE, {"smoker": [*"0101"], "benefit": [*"0011"]}, None),
        (RESPONSE, {"site": [*"wxyz"]}, None),
        (BURDEN, {"site": [*"wxyz"], "purity": [*"1234"], "burden": [*"5678"]}, "burden"),
        (BURDEN, {"age": [*"1234"], "site": [*"wxyz"], "tmb": [*"5678"]}, "tmb"),
        (RESPONSE, {"smoker": [*"01"], "response": ["good", "poor"]}, "response"),
        (TYPE, {"diagnosis": ["odd", "odder"], "code": ["READ", "luad"]}, "code"),
    ],
)
def test_the_models_own_column_comes_first_and_a_toss_up_is_never_settled(target, columns, expected):
    assert label_column(labels(**columns), target) == expected


def test_an_unsettled_column_is_asked_for():
    with pytest.raises(InputError, match="Its columns: smoker, benefit") as error:
        against_labels(calls([0.9, 0.1]), labels(smoker=[*"01"], benefit=[*"10"]), RESPONSE)
    assert error.value.option == "label_column"


def test_every_tumor_is_measured_or_accounted_for():
    table = labels(response=["1.0", "0.0", "1.0", "", "maybe", "1"], other=[*"uvwxyz"])
    found = against_labels(calls([0.9, 0.4, 0.1, 0.9, 0.9, np.nan]), table, RESPONSE)
    assert [note.code for note in found.notes] == ["no_label", "unknown_label", "no_call"]
    assert found.confusion.to_dict("index") == {
        "0": {"0": 1, "1": 0, "no call": 0},
        "1": {"0": 1, "1": 1, "no call": 1},
    }
    summary = json.loads(json.dumps(found.summary(), allow_nan=False))
    assert (summary["tumors"], summary["accuracy"], summary["confident_accuracy"]) == (4, 0.5, 0.5)
    assert summary["per_class"]["1"]["recall"] == pytest.approx(1 / 3)
    assert summary["calibration_error"] == pytest.approx((0.4 + 2 * 0.4) / 3)
    assert found.by_doubt()[["sample", "disputed"]].iloc[0].tolist() == ["c", True]


def test_average_precision_is_the_positive_classs():
    found = against_labels(calls([0.4, 0.3, 0.2, 0.1]), labels(response=[*"0100"]), RESPONSE)
    assert found.summary()["average_precision"] == 0.5
    assert found.with_positive("0").summary()["average_precision"] == pytest.approx((1 + 1 + 3 / 4) / 3)
    with pytest.raises(InputError, match="cannot be the positive class"):
        found.with_positive("2")


def test_a_label_may_be_a_code_a_full_name_or_a_merged_one():
    table = pd.DataFrame({"sample": [*"abc"], "call": TYPE.classes, "probability": 1.0, "confident": True})
    table = table.join(pd.DataFrame(np.eye(3), columns=TYPE.classes).add_prefix("p_"))
    found = against_labels(table, labels(tumor_type=["READ", "lung adenocarcinoma", "skcm "]), TYPE)
    assert found.table["label"].tolist() == TYPE.classes


def test_numbers_are_measured_for_the_model_and_for_each_fold():
    table = pd.DataFrame({"sample": [*"abc"], "value": [1.0, 2, 9]})
    by_fold = pd.concat([table.assign(fold=0), table[:1].assign(fold=1, value=5.0)])
    found = against_labels(table, labels(burden=["1,5", "2", "5"]), BURDEN, by_fold=by_fold).summary()
    assert found["mean_absolute_error"] == 1.5
    assert found["folds"]["2"] == {"tumors": 1, "mean_absolute_error": 3.5}


@pytest.mark.parametrize(
    ("positive", "given", "message"),
    [([0.9, 0.1], ["good", "poor"], "It has: good, poor"), ([np.nan] * 2, [*"01"], "no answer for any")],
)
def test_with_nothing_to_measure_the_cause_is_named(positive, given, message):
    with pytest.raises(InputError, match=message):
        against_labels(calls(positive), labels(smoker=[*"01"], response=given), RESPONSE)


def test_a_table_of_other_samples_is_refused_with_both_kinds_of_name():
    with pytest.raises(InputError, match="It has a, b; the mutations have x, y"):
        against_labels(calls([0.9, 0.1]).assign(sample=[*"xy"]), labels(response=[*"01"]), RESPONSE)
