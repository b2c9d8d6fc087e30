"""Keras, set up quietly. Model code imports it from here; nothing else imports it at all."""

import os
from collections.abc import Callable
from typing import Any

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# oneDNN's kernels announce themselves on stderr and round differently from batch to batch.
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
# Reuse buffers between steps. Asking the system for fresh pages took half of each training step.
os.environ.setdefault("TF_CPU_ALLOCATOR_USE_BFC", "true")
# Several workers may share one GPU, so none reserves all of its memory.
os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

import keras
from keras import ops

__all__ = ["compiled", "device", "keras", "ops"]


def device() -> str:
    """What models run on, such as "CPU (tensorflow)"."""
    names = keras.distribution.list_devices()
    kind = "GPU" if any(name.lower().startswith(("gpu", "cuda")) for name in names) else "CPU"
    return f"{kind} ({keras.backend.backend()})"


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    """`function` as one graph on the active backend. Each new input shape compiles again."""
    if keras.backend.backend() == "jax":
        import jax

        return jax.jit(function)
    import tensorflow as tf

    return tf.function(function, jit_compile=True, autograph=False)
