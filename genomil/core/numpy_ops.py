"""NumPy under the names of `keras.ops`, which are mostly NumPy's own."""

from functools import cache, partial
from typing import Any

import numpy as np

einsum = partial(np.einsum, optimize=True)


def __getattr__(name: str) -> Any:
    return getattr(np, name)


def cast(x: np.ndarray, dtype: str) -> np.ndarray:
    if x.dtype == np.float16 and dtype == "float32":
        return _halves().take(x.view(np.uint16))
    return x.astype(dtype, copy=False)


@cache
def _halves() -> np.ndarray:
    """Every float16, which NumPy looks up twice as fast as it converts one."""
    return np.arange(2**16, dtype=np.uint16).view(np.float16).astype(np.float32)


def clip(x: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    # NumPy's own takes twice as long where the bounds are arrays.
    return np.minimum(np.maximum(x, low), high)


def mean(x: np.ndarray, axis: int, keepdims: bool = False) -> np.ndarray:
    if axis != -1:
        return x.mean(axis, keepdims=keepdims)
    # NumPy reduces a short last axis ten times as slowly as it multiplies.
    means = x.reshape(-1, x.shape[-1]) @ np.full(x.shape[-1], 1 / x.shape[-1], x.dtype)
    return means.reshape((*x.shape[:-1], 1) if keepdims else x.shape[:-1])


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
