import numpy as np
import pandas as pd
import pytest

from genomil.mil.targets import Target
from genomil.training.labels import encode_labels


def encoded(labels, **target):
    cases = pd.DataFrame({"sample": range(len(labels)), "y": pd.Series(labels, dtype="str")})
    (found,), codes, notes = encode_labels(
        [Target(column="y", **target)], cases, np.ones(len(cases), bool), 2
    )
    return found.classes, codes[:, 0], notes


@pytest.mark.parametrize(
    ("common", "rare", "expected"),
    [("stable", "MSI", ["stable", "MSI"]), ("1.0", "0.0", ["0", "1"]), ("Yes", "No", ["No", "Yes"])],
)
def test_the_positive_class_is_the_one_that_says_yes_or_else_the_rarer(common, rare, expected):
    assert encoded([common] * 3 + [rare] * 2)[0] == expected


def test_a_recipes_own_order_stands_and_merges_find_either_spelling():
    merge = {"0": "none", "1.0": "some", "2": "some"}
    classes, codes, _ = encoded(["0.0", "1.0", "2.0", "0"], classes=["some", "none"], merge=merge)
    assert (classes, codes.tolist()) == (["some", "none"], [1, 0, 0, 1])


@pytest.mark.parametrize("kind", ["classes", "number"])
def test_blank_labels_are_counted(kind):
    (note,) = encoded(["0", "1", None, "0", "1", None], kind=kind)[2]
    assert note == "Left out of y: 2 of 6 samples have no label (2, 5)."
