"""Where a model's arithmetic runs: on NumPy, or on Keras, which takes seconds and a gigabyte to load.

Networks are functions of their weights, and take their operations from `namespace`, so one text serves both.
"""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

import numpy as np

from genomil.core import numpy_ops
from genomil.core.errors import InputError

Tensor = Any
DEVICES = ("auto", "cpu", "gpu")
# Seconds. Both are less than they take, since a job is mostly one part of a longer run.
_LOADING, _COMPILING = 1.0, 0.1
_chosen = ContextVar("device", default="auto")


def namespace(array: Tensor) -> Any:
    """The operations that suit an array, under the names of `keras.ops`."""
    if isinstance(array, np.ndarray | np.generic):
        return numpy_ops
    from genomil.core.backend import ops

    return ops


@cache
def may_have_gpu() -> bool:
    """A guess that needs no framework."""
    return shutil.which("nvidia-smi") is not None


@contextmanager
def on_device(name: str) -> Iterator[None]:
    """Within the block, models run on NumPy (`cpu`), on a `gpu`, or wherever each job is soonest done."""
    if name not in DEVICES:
        raise InputError(f"The device is {name!r}; it must be one of {', '.join(DEVICES)}.", option="device")
    if name == "gpu":
        from genomil.core.backend import ON_GPU

        if not ON_GPU:
            raise InputError("No GPU was found.", option="device")
    token = _chosen.set(name)
    try:
        yield
    finally:
        _chosen.reset(token)


def uses_keras(saving: float = 0) -> bool:
    """Whether a job runs on Keras: where a GPU is ready, or where it is likely `saving` enough seconds."""
    # Another thread may still be importing it.
    on_gpu = getattr(sys.modules.get("genomil.core.backend"), "ON_GPU", None)
    return _chosen.get() != "cpu" and (on_gpu or saving >= (_COMPILING if on_gpu is False else _LOADING))


def device() -> str:
    """What models run on now: "CPU" or "GPU"."""
    return "GPU" if uses_keras() else "CPU"


def out_of_memory(error: Exception) -> bool:
    """Whether a device had no room for a batch, as either backend says it."""
    return type(error).__name__ == "ResourceExhaustedError" or "RESOURCE_EXHAUSTED" in str(error)
