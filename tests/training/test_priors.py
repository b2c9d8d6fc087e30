"""What a model answers where its inputs say little: the stated prior, and what being tested says."""

import numpy as np
import pandas as pd
import pytest

from genomil.mil.recipe import Recipe
from genomil.training import presence
from genomil.training.study import load_study


@pytest.mark.parametrize(("even", "expected"), [(None, [0.5, 0.5]), (0, [0.9, 0.1]), (0.5, [0.7, 0.3])])
def test_the_experts_are_left_the_stated_prior_to_learn_between_them(even, expected):
    bags = [{"name": name, "expert": name, "features": [{"columns": ["gene"]}]} for name in "ab"]
    recipe = Recipe(
        cohort={"mutations": ["a"]},
        targets=[{"column": "c", "classes": ["x", "y"]}],
        bags=bags,
        head={"expert_weights": {"b": 2}},
        fit={"even_prior": even},
    )
    # Each patient of the rare class has two views, and is drawn three times as often.
    labels, cases = np.repeat([0.0, 1.0], [90, 20])[:, None], np.r_[np.arange(90), np.arange(180, 200) // 2]
    shares, none = np.repeat([1, 1.5], [90, 20]), np.zeros((110, 0), bool)
    [offset] = presence.offsets(
        recipe, none, none[:0], [], labels, shares, cases, np.random.default_rng(0)
    ).weights
    # Balanced draws are half of each class, which an expert's logits and the offset together must give.
    answer = np.exp((1 + 2) * (np.log(0.5) - offset))
    np.testing.assert_allclose(answer / answer.sum(), expected, atol=1e-3)


def test_a_tumor_in_which_no_fusion_was_found_counts_as_tested_where_the_recipe_says_so(tmp_path):
    labels = pd.DataFrame(
        {"sample": [f"S{n}" for n in range(12)], "c": [*"xy" * 6], "lab": [*"A" * 8, *"B" * 4]}
    )
    labels.to_csv(tmp_path / "labels.csv", index=False)
    labels[["sample"]].assign(gene="KRAS", protein_change="G12D").to_csv(tmp_path / "list.csv", index=False)
    labels[["sample"]][:2].assign(gene_a="ALK", gene_b="EML4").to_csv(tmp_path / "fusions.csv", index=False)
    cohort = {"mutations": ["list.csv"], "events": ["fusions.csv"], "labels": "labels.csv", "folds": 2}
    for tested, count in ({}, 2), ({"fusions": {"lab": ["A"]}}, 8):
        recipe = Recipe(cohort=cohort | {"tested": tested}, targets=[{"column": "c"}])
        found = presence.tested(recipe, load_study(recipe, base=tmp_path))
        assert found["fusions"].tolist() == [True] * count + [False] * (12 - count)
        assert not found["copy_number"].any()
