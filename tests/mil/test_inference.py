"""NumPy and Keras give the same answers, and a small job loads no framework."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import genomil
from genomil.core import arrays
from genomil.core.paths import MODELS
from genomil.mil import inference
from genomil.mil.bags import Bags, Samples
from genomil.mil.model import load_model
from genomil.mil.windows import pack_windows
from tests import tumors

FOLDERS = [*MODELS.glob("*/patients.parquet"), *Path(__file__).parent.glob("formats/*/*/patients.parquet")]


@pytest.mark.backend
@pytest.mark.parametrize("folder", sorted(path.parent for path in FOLDERS), ids=lambda path: path.name)
def test_numpy_and_keras_agree_on_every_shipped_and_stored_model(folder, monkeypatch):
    def scored():
        model = load_model(folder)
        rng, design = np.random.default_rng(0), model.runner.network.design
        bags = [_random_bags(rng, bag, sizes) for bag, sizes in zip(design.bags, design.sizes, strict=True)]
        samples = Samples(bags, rng.random((3, design.covariates), "float32"))
        return model.runner.logits(model.weights[0], samples)

    on_numpy = scored()
    monkeypatch.setattr(inference, "uses_keras", lambda *_: True)
    np.testing.assert_allclose(scored(), on_numpy, atol=1e-3)
    assert on_numpy.std(axis=0).min() > 1e-3


def _random_bags(rng, bag, sizes, lengths=(5, 40, 300)):
    total, inputs = sum(lengths), []
    for feature, size in zip(bag.features, sizes, strict=True):
        if feature.kind == "sequence":
            strand = rng.integers(-1, 2, total, "int8")
            inputs.append(
                pack_windows(rng.integers(1, 5, (total, 2, 4, feature.window), "uint8"), strand, 0 * strand)
            )
        elif feature.kind == "number":
            inputs.append(np.stack([rng.normal(size=total), np.ones(total)], axis=1).astype("float32"))
        else:
            inputs.append(rng.integers(0, size, total, "int32"))
    return Bags.of(inputs, np.array(lengths))


def test_one_tumor_is_explained_without_a_framework():
    script = f"import genomil, sys; genomil.score({str(tumors.maf('lung'))!r}).explain(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.split()
    assert b"numpy" in loaded and not {b"keras", b"tensorflow", b"jax"} & set(loaded)


def test_the_device_can_be_chosen():
    assert arrays.uses_keras(saving=100)
    with arrays.on_device("cpu"):
        assert not arrays.uses_keras(saving=100)
    with pytest.raises(genomil.InputError, match="auto, cpu, gpu"), arrays.on_device("tpu"):
        pass
