"""Keras, set up quietly. Nothing else imports it, and only training and large jobs import this."""

import os
from collections.abc import Callable
from typing import Any

import numpy as np

from genomil.core.errors import InputError

# Keras would otherwise take the backend that another project left in ~/.keras.
os.environ.setdefault("KERAS_BACKEND", "tensorflow")
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# oneDNN's kernels announce themselves on stderr and round differently from batch to batch.
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
# Reuse buffers between steps. Asking the system for fresh pages took half of each training step.
os.environ.setdefault("TF_CPU_ALLOCATOR_USE_BFC", "true")
# Several workers may share one GPU, so none reserves all of its memory.
os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
# A GPU would otherwise multiply with 10-bit mantissas, and disagree with the CPU in the third digit.
os.environ.setdefault("JAX_DEFAULT_MATMUL_PRECISION", "highest")

import keras
from keras import ops

__all__ = ["ON_GPU", "compiled", "keras", "ops"]

if keras.backend.backend() not in ("tensorflow", "jax") or keras.config.dtype_policy().name != "float32":
    raise InputError(
        "The models need Keras on TensorFlow or JAX, in float32. Check KERAS_BACKEND and floatx."
    )

if keras.backend.backend() == "tensorflow":
    import tensorflow as tf

    tf.config.experimental.enable_tensor_float_32_execution(False)
    # It takes the runners of different models for one function that is traced too often.
    tf.get_logger().setLevel("ERROR")


ON_GPU = any(name.lower().startswith(("gpu", "cuda")) for name in keras.distribution.list_devices())


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    """`function` as one graph, with read-only NumPy arrays for results. Each input shape compiles anew."""
    if keras.backend.backend() == "jax":
        import jax

        graph = jax.jit(function)
    else:
        graph = tf.function(function, jit_compile=True, autograph=False)
    return lambda *arguments: keras.tree.map_structure(np.asarray, graph(*arguments))
