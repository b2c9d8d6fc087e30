"""The arrays that go into the network: their names and shapes. Nothing here needs Keras."""

from itertools import pairwise

import numpy as np

from genomil.caller.candidates import MAX_USEFUL_QUALITY
from genomil.caller.features import FACT_COUNT, PAPER_ROWS, ROWS, Features, paper_matrix
from genomil.caller.recipe import Architecture

Weights = dict[str, np.ndarray]
FIXED = "matrix.range", "facts.range", "calibration"
"""Set from the data rather than by gradient descent."""
_CEILINGS = np.array(
    [
        60 if "mapping quality" in row else MAX_USEFUL_QUALITY if "base quality" in row else np.inf
        for row in ROWS
    ]
)


def inputs(features: Features, network: Architecture) -> Features:
    """The features in the form that this network reads."""
    matrix, facts = features.narrow(network.flank)
    return Features(paper_matrix(matrix) if network.features == "paper" else matrix, facts)


def shapes(network: Architecture) -> dict[str, tuple[int, ...]]:
    extended, width = network.features == "extended", network.preparation[-1]
    rows = len(ROWS) if extended else PAPER_ROWS
    widths = width + (FACT_COUNT if extended else 0), *network.head
    dense = {
        f"preparation{layer}": sizes for layer, sizes in enumerate(pairwise((rows, *network.preparation)))
    }
    dense |= {f"head{layer}": sizes for layer, sizes in enumerate(pairwise(widths))} | {
        "logit": (widths[-1], 1)
    }
    found: dict[str, tuple[int, ...]] = {
        "matrix.range": (4, rows),
        "facts.range": (4, FACT_COUNT),
        "calibration": (2,),
    }
    if extended:
        dense["facts"] = FACT_COUNT, width
    for name in (f"encoder{layer}" for layer in range(network.layers)):
        dense |= {f"{name}.{part}": (width, width) for part in ("query", "key", "value", "mix")}
        dense |= {
            f"{name}.widen": (width, network.feed_forward),
            f"{name}.narrow": (network.feed_forward, width),
        }
        found |= {
            f"{name}.{which}_norm.{part}": (width,)
            for which in ("first", "second")
            for part in ("gain", "bias")
        }
    for name, sizes in dense.items():
        found |= {f"{name}.kernel": sizes, f"{name}.bias": sizes[1:]}
    return found


def initial(network: Architecture, sample: Features, rng: np.random.Generator) -> Weights:
    """Glorot's random weights, and the ranges of the features in a sample of `inputs`."""
    weights = {
        name: rng.uniform(-1, 1, shape) * np.sqrt(6 / sum(shape))
        if name.endswith("kernel")
        else np.full(shape, name.endswith("gain"))
        for name, shape in shapes(network).items()
    }
    matrix = sample.matrix.reshape(-1, sample.matrix.shape[-1]).astype(np.float32)
    if network.features == "paper":
        weights["matrix.range"] = np.repeat([[0], [1], [0], [1]], PAPER_ROWS, axis=1)
    else:
        weights["matrix.range"] = _range(np.minimum(matrix, _CEILINGS))
    weights["facts.range"] = _range(sample.facts.astype(np.float64))
    return {name: values.astype(np.float32) for name, values in weights.items()}


def _range(values: np.ndarray) -> np.ndarray:
    """Lowest, highest, mean and scale of each column."""
    return np.stack(
        [values.min(axis=0), values.max(axis=0), values.mean(axis=0), values.std(axis=0).clip(min=0.1)]
    )
