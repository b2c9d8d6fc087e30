"""A network's learned weights, under the names that they have in a model folder."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from genomil.core.arrays import Tensor

Weights = Mapping[str, Tensor]
Shape = tuple[int, ...]
Start = Callable[[np.random.Generator, Shape], np.ndarray]
Value = TypeVar("Value")


def constant(value: float) -> Start:
    return lambda rng, shape: np.full(shape, value)


def normal(spread: float) -> Start:
    return lambda rng, shape: rng.normal(0, spread, shape)


def uniform(low: float, high: float) -> Start:
    return lambda rng, shape: rng.uniform(low, high, shape)


def glorot(rng: np.random.Generator, shape: Shape) -> np.ndarray:
    limit = (6 / (sum(shape[-2:]) * np.prod(shape[:-2]))) ** 0.5
    return rng.uniform(-limit, limit, shape)


ZEROS = constant(0)


@dataclass(frozen=True)
class Parameter:
    shape: Shape
    start: Start = ZEROS
    l2: float | None = None


def starting_weights(parameters: Mapping[str, Parameter], seed: int) -> dict[str, np.ndarray]:
    rng = np.random.default_rng(seed)
    return {name: it.start(rng, it.shape).astype(np.float32) for name, it in parameters.items()}


def prefixed(prefix: str, named: Mapping[str, Value]) -> dict[str, Value]:
    return {f"{prefix}.{name}": value for name, value in named.items()}


def within(prefix: str, named: Mapping[str, Value]) -> dict[str, Value]:
    """The reverse of `prefixed`."""
    return {name[len(prefix) + 1 :]: value for name, value in named.items() if name.startswith(f"{prefix}.")}


def fitted(array: np.ndarray, name: str, shape: Shape) -> np.ndarray | None:
    """A stored weight in the shape that a network has for it, or None. An embedding may have spare rows."""
    if array.dtype.kind != "f":
        return None
    array = array.astype(np.float32)
    if name.endswith(".table") and array.ndim == 2 and len(array) < shape[0]:
        array = np.pad(array, ((0, shape[0] - len(array)), (0, 0)))
    return array if array.shape == shape and np.isfinite(array).all() else None
