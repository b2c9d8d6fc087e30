"""The blocked, chunked network against a plain loop over bags, and the evidence against the logits."""

from dataclasses import replace

import numpy as np
import pytest

from genomil.core.backend import ops
from genomil.mil import inference
from genomil.mil.attribution import evidence
from genomil.mil.bags import Bags, Samples
from genomil.mil.batches import Sampler
from genomil.mil.fitting import Labelled, Trainer
from genomil.mil.inference import Runner
from genomil.mil.network import Design, Network
from genomil.mil.parameters import starting_weights
from genomil.mil.settings import Bag, Feature, Fit, Head
from genomil.mil.targets import Target
from genomil.mil.trainable import Trainable
from genomil.mil.windows import pack_windows

pytestmark = pytest.mark.backend
# Empty, one block exactly, one instance more, and larger than a chunk.
SIZES = np.array([3, 0, 32, 33, 1, 5000, 70])
CLASSES = 3


class Toy:
    def __init__(self, pooling, heads):
        rng = np.random.default_rng(0)
        features = [Feature(columns=["gene"]), Feature(columns=["site"], linear=True)]
        self.bag = Bag(name="a", features=features, width=6, pooling=pooling, instance_dropout=0)
        head = Head(attention_heads=heads, hidden=[8, 5], centering=0.5)
        design = Design([self.bag], [[20, 90]], head, CLASSES, covariates=2)
        self.network = Network(design)
        shapes = {name: parameter.shape for name, parameter in self.network.parameters.items()}
        self.weights = {name: rng.normal(0, 0.5, shape).astype("float32") for name, shape in shapes.items()}
        self.runner = Runner(self.network)
        inputs = [rng.integers(0, size, SIZES.sum(), dtype="int32") for size in (20, 90)]
        bags = Bags.of(inputs, SIZES, rng.integers(1, 4, SIZES.sum()))
        self.samples = Samples([bags], rng.normal(size=(len(SIZES), 2)).astype("float32"))

    def logits(self, samples):
        return self.runner.logits(self.weights, samples)

    def by_hand(self, sample):
        w, bags = {name: array.astype(float) for name, array in self.weights.items()}, self.samples.bags[0]
        span = slice(bags.starts[sample], bags.stops[sample])
        genes, sites = (np.repeat(values[span], bags.counts[span].astype(int)) for values in bags.inputs)
        features = np.maximum(0, w["a.gene.table"][genes] + w["a.bias"])

        def attend(scores):
            x = scores + w["a.gate_bias"]
            lower, upper = (np.sqrt(np.exp(w[f"a.{end}"]) + x**2) for end in ("lower", "upper"))
            return (x + lower) / (lower + upper)

        attention = attend(features @ w["a.gate"])
        pooled = attention.T @ features / (attention.sum(axis=0)[:, None] + 1e-6)
        if self.bag.pooling == "dynamic":
            summaries = [mean @ query for mean, query in zip(pooled, w["a.query"], strict=True)]
            attention = attend(features @ (summaries + w["a.second_bias"]).T)
        if self.bag.pooling != "mean":
            pooled = np.log1p(attention.T @ features)
        logits = []
        for group, vector in enumerate(pooled.reshape(self.network.experts[0].groups, -1)):
            x = np.concatenate([vector, self.samples.covariates[sample]])
            x -= 0.5 * x.mean()
            for depth in range(3):
                x = (np.maximum(0, x) if depth else x) @ w[f"dense{depth}.kernel"][group] + w[
                    f"dense{depth}.bias"
                ][group, 0]
            logits.extend(x)
        return logits + w["a.site (linear).table"][sites].sum(axis=0) / np.sqrt(1 + len(sites) / 50)


@pytest.fixture(scope="module", params=[("sum", None), ("sum", 2), ("mean", None), ("dynamic", 2)], ids=str)
def toy(request):
    return Toy(*request.param)


def test_scoring_matches_a_plain_loop(toy):
    expected = [toy.by_hand(sample) for sample in range(len(SIZES))]
    np.testing.assert_allclose(toy.logits(toy.samples), expected, rtol=1e-3, atol=1e-3)


def test_the_training_graph_matches_scoring(toy):
    sampler = Sampler(toy.samples, [toy.bag], Fit(max_instances=10_000), [], np.random.default_rng(0))
    model = Trainable(toy.network)
    model.assign(toy.weights)
    in_training = ops.convert_to_numpy(model(sampler.draw(np.arange(len(SIZES))))).sum(axis=1)
    np.testing.assert_allclose(in_training, toy.logits(toy.samples), rtol=1e-3, atol=1e-3)


def test_neither_row_order_nor_the_other_bags_matter(toy):
    together, bags = toy.logits(toy.samples), toy.samples.bags[0]
    alone = np.vstack([toy.logits(toy.samples.select(np.array([sample]))) for sample in range(len(SIZES))])
    np.testing.assert_allclose(alone, together, rtol=1e-4, atol=1e-4)
    backwards = Bags.of([values[::-1] for values in bags.inputs], SIZES[::-1], bags.counts[::-1])
    reversed_logits = toy.logits(Samples([backwards], toy.samples.covariates[::-1]))
    np.testing.assert_allclose(reversed_logits[::-1], together, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("pooling", ["sum", "dynamic"])
def test_sequences_scored_piece_by_piece_in_a_graph_equal_those_on_numpy(pooling, monkeypatch):
    rng, sizes = np.random.default_rng(0), np.array([400, 0, 500, 33, 450])
    strand = rng.integers(-1, 2, sizes.sum(), dtype="int8")
    codes = pack_windows(rng.integers(0, 5, (sizes.sum(), 2, 4, 6), dtype="uint8"), strand, 0 * strand)
    bag = Bag(name="a", features=[Feature(kind="sequence", kernels=2)], width=4, pooling=pooling)
    runner, bags = Runner(Network(Design([bag], [[0]], Head(), 2))), Bags.of([codes], sizes)
    weights = starting_weights(runner.network.parameters, 0)
    alone = [runner.look(weights, 0, bags.select(slice(n, n + 1))) for n in range(len(sizes))]
    monkeypatch.setattr(inference, "uses_keras", lambda *_: True)
    sums, seen = runner.look(weights, 0, bags)
    np.testing.assert_allclose(sums.features, np.vstack([s.features for s, _ in alone]), rtol=1e-4, atol=1e-5)
    np.testing.assert_allclose(seen.attention, np.vstack([i.attention for _, i in alone]), atol=1e-5)


def test_a_chunk_that_does_not_fit_is_split(monkeypatch):
    toy = Toy("sum", None)
    [pooling] = toy.network.poolings

    def small_device(weights, inputs, counts, summary):
        if counts.shape[0] > 40:
            raise RuntimeError("RESOURCE_EXHAUSTED: out of memory")
        return pooling.look(weights, inputs, counts, summary)[0], ()

    pooling.block_sums = small_device
    monkeypatch.setattr(inference, "uses_keras", lambda *_: True)
    np.testing.assert_allclose(toy.logits(toy.samples)[5], toy.by_hand(5), rtol=1e-3, atol=1e-3)
    assert toy.runner.graphs.blocks == 32


def test_evidence_adds_up_or_is_the_change_on_leaving_out(toy):
    found = evidence(toy.runner, toy.weights, toy.samples)
    logits, [bag] = toy.logits(toy.samples), found.bags
    np.testing.assert_allclose(found.logits, logits, rtol=1e-4, atol=1e-4)
    total = found.baseline + found.covariates.sum(axis=1)
    np.add.at(total, bag.owners, bag.evidence)
    np.testing.assert_allclose(total, logits, rtol=1e-3, atol=1e-3)
    if toy.bag.pooling == "sum":
        empty = replace(toy.samples.select(np.array([1])), covariates=np.zeros((1, 2), "float32"))
        np.testing.assert_allclose(found.baseline[0], toy.logits(empty)[0], atol=1e-5)
    if toy.bag.pooling == "mean":
        [bags] = toy.samples.bags
        edited = replace(
            toy.samples, bags=[replace(bags, counts=bags.counts * (np.arange(SIZES.sum()) != 1))]
        )
        np.testing.assert_allclose(bag.evidence[1], (logits - toy.logits(edited))[0], atol=1e-4)


def test_focus_draws_each_head_toward_its_class_probability_for_the_instance():
    rng, classes = np.random.default_rng(0), np.arange(200) % 2
    # Code 1 is found in the first class alone, code 2 in the second, and code 3 in both alike.
    codes = np.where(rng.random((200, 20)) < 0.3, 1 + classes[:, None], 3).astype("int32")
    samples = Samples([Bags.of([codes.ravel()], np.full(200, 20))], np.zeros((200, 0), "float32"))
    bag = Bag(name="a", features=[Feature(columns=["code"])], width=8, dropout=0, attention_focus=3)
    fit = Fit(steps=150, batch=32, learning_rate=0.05)
    trainer = Trainer(Design([bag], [[4]], Head(hidden=[]), 2), [Target(column="c", classes=["a", "b"])], fit)
    weights, _ = trainer.fit(Labelled(samples, classes[:, None].astype(float)))
    _, seen = trainer.runner.look(weights, 0, Bags.of([np.array([1, 2, 3], "int32")], np.array([3])))
    np.testing.assert_allclose(seen.attention, [[1, 0], [0, 1], [0.5, 0.5]], atol=0.1)


def test_the_seed_alone_decides_the_start():
    features = [Feature(kind="number", columns=["vaf"]), Feature(kind="sequence", frame=True)]
    design = Design([Bag(name="a", features=features, width=4, pooling="dynamic")], [[0, 0]], Head(), 2)
    first, again, other = (
        np.concatenate([np.ravel(v) for v in starting_weights(Network(design).parameters, seed).values()])
        for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again) and not np.array_equal(first, other)
