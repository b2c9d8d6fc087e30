from itertools import islice

import numpy as np
import pytest

from genomil.mil.bags import BLOCK, Bags, Blocks, Samples
from genomil.mil.batches import Augmentation, Sampler, stratified
from genomil.mil.settings import Bag, Feature, Fit
from genomil.mil.targets import Target, loss_weights


def sampler(sizes, *, fit=None, habits=(), room=None, **settings):
    sizes = np.array(sizes)
    samples = Samples([Bags.of([np.arange(sizes.sum())], sizes)], np.zeros((len(sizes), 1), "float32"))
    bag = Bag(name="a", features=[Feature(columns=["gene"])], **settings)
    return Sampler(samples, [bag], fit or Fit(), list(habits), np.random.default_rng(0), room)


def test_a_block_holds_one_bag():
    owners = np.repeat([0, 2], [BLOCK + 1, 2])
    blocks = Blocks.pack(np.arange(len(owners)), owners, np.ones(len(owners)), multiple=4)
    assert blocks.owners.tolist() == [0, 0, 2, 2]
    assert blocks.counts.sum(axis=1).tolist() == [BLOCK, 1, 2, 0]
    assert blocks.rows[2, :2].tolist() == [BLOCK + 1, BLOCK + 2]


def test_every_batch_mirrors_the_classes_and_a_pass_shows_everyone():
    strata = np.repeat([0, 1, 2], [70, 20, 10])
    batches = list(islice(stratified(strata, 10, np.random.default_rng(0)), 10))
    assert all(np.bincount(strata[batch]).tolist() == [7, 2, 1] for batch in batches)
    assert sorted(np.concatenate(batches)) == list(range(100))


def test_classes_weigh_the_same_and_missing_labels_nothing():
    labels = np.array([[0], [0], [0], [1], [np.nan]])
    weights = loss_weights([Target(column="y", classes=["a", "b"])], labels, balance=1)
    np.testing.assert_allclose(weights[:, 0], [2 / 3, 2 / 3, 2 / 3, 2, 0], rtol=1e-6)


@pytest.mark.parametrize("room", [None, [5]])
def test_dropout_the_cap_and_overflow_keep_each_bags_expected_size(room):
    drawing = sampler([50, 2000], fit=Fit(max_instances=200), instance_dropout=0.4, room=room)
    bags = [drawing.draw(np.arange(2))["bags"][0] for _ in range(300)]
    totals = [np.bincount(bag["owners"], bag["counts"].sum(axis=1)) for bag in bags]
    np.testing.assert_allclose(np.mean(totals, axis=0), [50, 2000], rtol=0.03)
    assert max(np.count_nonzero(bag["counts"]) for bag in bags) < 320
    assert room is None or {len(bag["owners"]) for bag in bags} == {5}


def test_a_habit_hides_instances_and_replaces_inputs():
    habit = Augmentation(
        1, factors={0: np.arange(4) != 1}, inputs={(0, 0): np.arange(4) + 10}, covariates={0: np.ones(1)}
    )
    drawing = sampler([4], habits=[habit], instance_dropout=0)
    batch = drawing.draw(np.arange(1))
    [bag] = batch["bags"]
    assert bag["inputs"][0][bag["counts"] > 0].tolist() == [10, 12, 13]
    assert batch["covariates"].tolist() == [[1]]
    assert not drawing.samples.covariates.any()


def test_hypermutation_grows_each_instance_by_its_own_power():
    drawing = sampler(
        [2], habits=[Augmentation(1, growth=(30, 120), powers={0: np.array([1, 0.5])})], instance_dropout=0
    )
    full, half = drawing.draw(np.arange(1))["bags"][0]["counts"][0, :2]
    assert 30 <= full <= 120
    assert half == pytest.approx(full**0.5)
