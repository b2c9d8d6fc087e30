"""The paper's controls, small and seeded. benchmarks/controls.py runs them at full size."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.controls import POOLINGS, encoder_accuracy, pooling_results, without_frame
from genomil.genome import reverse_complement, translate
from genomil.mil.features.columns import Columns


@pytest.fixture(scope="module")
def substitutions():
    """Random coding substitutions, half of them in genes on the minus strand."""
    rng, rows = np.random.default_rng(0), []
    for bases, frame, strand in zip(
        map("".join, rng.choice(list("ACGT"), (30_000, 6))),
        rng.integers(3, size=30_000),
        [1, -1] * 15_000,
        strict=True,
    ):
        five, ref, three, alt = bases[:2], bases[2], bases[3:5], bases[5]
        old, new = (translate((five + base + three)[2 - frame : 5 - frame]) for base in (ref, alt))
        if ref != alt and old != "*":
            if strand < 0:
                three, ref, alt, five = map(reverse_complement, (five, ref, alt, three))
            effect = "silent" if old == new else "nonsense" if new == "*" else "missense"
            rows.append((five, ref, alt, three, strand, frame, effect))
    return pd.DataFrame(rows, columns=["five", "ref", "alt", "three", "strand", "frame", "consequence"])


def test_the_sequence_encoder_learns_the_96_contexts(substitutions):
    contexts = Columns(substitutions)["sbs96"]
    assert contexts.nunique() == 96
    assert encoder_accuracy(without_frame(substitutions), contexts, window=2, steps=250) > 0.99


def test_it_tells_consequences_apart_only_with_the_reading_frame(substitutions):
    labels = substitutions["consequence"]
    assert encoder_accuracy(substitutions, labels, window=2, steps=600) > 0.97
    assert encoder_accuracy(without_frame(substitutions), labels, window=2, steps=600) < 0.75


@pytest.mark.parametrize("pooling", POOLINGS)
def test_simulated_tasks_are_learned_with_attention_on_the_key_instances(pooling):
    for task, score, attention in pooling_results(pooling, bags=400, largest=120, steps=200):
        # Where keys must be counted, a network may as well mark them by low attention as by high.
        if task in ("present", "both", "share"):
            assert attention > 0.95, task
        if pooling != "mean" or task in ("present", "share"):
            assert score > 0.92, task
        elif task != "both":
            assert score < 0.92, f"{task}: a mean forgets the size of its bag, so it cannot count"
