"""Keras, set up quietly. Model code imports it from here; nothing else imports it at all."""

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

__all__ = ["compiled", "device", "keras", "ops", "out_of_memory"]

if keras.backend.backend() not in ("tensorflow", "jax") or keras.config.dtype_policy().name != "float32":
    raise InputError(
        "The models need Keras on TensorFlow or JAX, in float32. Check KERAS_BACKEND and floatx."
    )

if keras.backend.backend() == "tensorflow":
    import tensorflow as tf

    tf.config.experimental.enable_tensor_float_32_execution(False)
    # It takes the runners of different models for one function that is traced too often.
    tf.get_logger().setLevel("ERROR")


def device() -> str:
    """What models run on, such as "CPU (tensorflow)"."""
    names = keras.distribution.list_devices()
    kind = "GPU" if any(name.lower().startswith(("gpu", "cuda")) for name in names) else "CPU"
    return f"{kind} ({keras.backend.backend()})"


def compiled(function: Callable[..., Any], *, xla: bool = True) -> Callable[..., Any]:
    """`function` as one graph on the active backend, with read-only NumPy arrays for results.

    Each new input shape compiles again. Without `xla`, TensorFlow starts sooner and runs slower.
    """
    if keras.backend.backend() == "jax":
        import jax

        jitted = jax.jit(function)
        return lambda *arguments: jax.device_get(jitted(*arguments))
    traced, graphs = tf.function(function, jit_compile=xla, autograph=False), {}

    def run(*arguments: Any) -> Any:
        """Matching the arguments to a signature takes TensorFlow longer than a small graph takes to run."""
        leaves = (leaf for leaf in tf.nest.flatten(arguments) if leaf is not None)
        tensors = [tf.constant(leaf) if isinstance(leaf, np.ndarray) else leaf for leaf in leaves]
        shapes = tuple((tuple(tensor.shape), tensor.dtype) for tensor in tensors)
        if shapes not in graphs:
            graphs[shapes] = traced.get_concrete_function(*arguments)
        graph = graphs[shapes]
        results = graph.inference_fn.call_flat(*tensors, *graph.captured_inputs)
        return tf.nest.pack_sequence_as(graph.structured_outputs, list(map(np.asarray, results)))

    return run


def out_of_memory(error: Exception) -> bool:
    """Whether a device had no room for a batch, as either backend says it."""
    return type(error).__name__ == "ResourceExhaustedError" or "RESOURCE_EXHAUSTED" in str(error)
