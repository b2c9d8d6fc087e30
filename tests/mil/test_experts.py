"""Experts answer alone, and their logits and evidence add."""

import numpy as np
import pytest
from scipy.special import softmax

from genomil.core.backend import ops
from genomil.mil.attribution import evidence
from genomil.mil.bags import Bags, Samples
from genomil.mil.batches import Sampler
from genomil.mil.fitting import Labelled, Trainer
from genomil.mil.inference import Runner
from genomil.mil.network import Design, Network
from genomil.mil.recipe import Recipe
from genomil.mil.settings import Bag, Feature, Fit, Head
from genomil.mil.targets import Target
from genomil.mil.trainable import Trainable

pytestmark = pytest.mark.backend
FEATURES = [Feature(columns=["code"]), Feature(columns=["code"], linear=True)]


def bag(name, expert, width=4):
    return Bag(name=name, expert=expert, features=FEATURES, width=width, dropout=0, instance_dropout=0)


def bags_of(codes):
    return Bags.of([codes.ravel().astype("int32")] * 2, np.full(len(codes), codes.shape[1]))


@pytest.mark.parametrize("heads", [None, 2])
def test_each_input_moves_its_own_expert_alone_and_gets_its_own_evidence(heads):
    rng, bags = np.random.default_rng(0), [bag("a", "x", 3), bag("b", "y", 4), bag("c", "x", 5)]
    network = Network(Design(bags, [[9, 9]] * 3, Head(attention_heads=heads, hidden=[6]), 3, 3, {0: "y"}))
    weights = {name: rng.normal(0, 0.5, it.shape).astype("f") for name, it in network.parameters.items()}
    covariates = rng.normal(size=(4, 3)).astype("f") * [1, 0, 1]
    samples = Samples([bags_of(rng.integers(9, size=(4, 5))) for _ in bags], covariates.astype("f"))
    runner = Runner(network)
    sums = [runner.sums(weights, which, own) for which, own in enumerate(samples.bags)]
    x, y = (expert.logits(weights, sums, samples.covariates) for expert in network.experts)
    np.testing.assert_allclose(runner.logits(weights, samples), x + y, atol=1e-4)

    model = Trainable(network)
    model.assign(weights)
    batch = Sampler(samples, bags, Fit(), [], rng).draw(np.arange(4))
    np.testing.assert_allclose(ops.convert_to_numpy(model(batch)), np.stack([x, y], axis=1), atol=1e-3)

    found = evidence(runner, weights, samples)
    a, b, c = (it.evidence.reshape(4, 5, 3).sum(axis=1) for it in found.bags)
    assert not found.covariates[:, 1].any()
    of_x, of_y = x - a - c - found.covariates[:, 2], y - b - found.covariates[:, 0]
    # What is left of each expert is its baseline, which is the same for every tumor.
    np.testing.assert_allclose(np.ptp([of_x, of_y], axis=1), 0, atol=1e-3)
    np.testing.assert_allclose(of_x + of_y, found.baseline, atol=1e-3)


def test_an_expert_learns_its_own_probabilities_beside_a_perfect_one_and_numbers_are_not_counted_twice():
    rng, labels = np.random.default_rng(0), np.arange(600) % 2
    noisy = np.where(rng.random(600) < 0.8, labels, 1 - labels)
    samples = Samples([bags_of(1 + labels[:, None]), bags_of(1 + noisy[:, None])], np.zeros((600, 0), "f"))
    head = Head(hidden=[], expert_weights={"y": 2})
    targets = [Target(column="c", classes=["a", "b"]), Target(column="n", kind="number")]
    design = Design([bag("a", "x"), bag("b", "y")], [[3, 3]] * 2, head, 3)
    trainer = Trainer(design, targets, Fit(steps=200, batch=100, learning_rate=0.05))
    weights, _ = trainer.fit(Labelled(samples, np.column_stack([labels, 2.0 * labels - 1])))
    sums = [trainer.runner.sums(weights, which, own) for which, own in enumerate(samples.bags)]
    x, y = (expert.logits(weights, sums, samples.covariates) for expert in trainer.network.experts)
    assert softmax(x[:, :2], axis=1)[np.arange(600), labels].min() > 0.95
    alone = softmax(y[:, :2] / 2, axis=1)[np.arange(600), noisy]
    np.testing.assert_allclose(alone, (noisy == labels).mean(), atol=0.04)
    np.testing.assert_allclose((x + y)[:, 2], 2 * labels - 1, atol=0.05)


def test_a_weight_for_an_unknown_expert_is_refused():
    with pytest.raises(ValueError, match="'segmnets', which is no bag's expert"):
        Recipe(
            cohort={"mutations": ["a"]}, targets=[{"column": "c"}], head={"expert_weights": {"segmnets": 2}}
        )
