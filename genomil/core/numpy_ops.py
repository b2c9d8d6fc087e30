"""NumPy under the names of `keras.ops`, which are mostly NumPy's own."""

from functools import partial
from typing import Any

import numpy as np

einsum = partial(np.einsum, optimize=True)


def __getattr__(name: str) -> Any:
    return getattr(np, name)


def cast(x: np.ndarray, dtype: str) -> np.ndarray:
    return x.astype(dtype, copy=False)


def relu(x: np.ndarray) -> np.ndarray:
    return np.maximum(x, 0)


def rsqrt(x: np.ndarray) -> np.ndarray:
    return 1 / np.sqrt(x)


def softmax(x: np.ndarray, axis: int = -1) -> np.ndarray:
    # NumPy reduces a short last axis slowly.
    x = np.ascontiguousarray(np.moveaxis(x, axis, 0))
    odds = np.exp(x - x.max(axis=0))
    return np.moveaxis(odds / odds.sum(axis=0), 0, axis)


def unstack(x: np.ndarray) -> list[np.ndarray]:
    return list(x)
