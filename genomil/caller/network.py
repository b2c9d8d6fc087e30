"""The TransSSVs Transformer, as a function of named weights, on NumPy or on Keras."""

from collections.abc import Callable, Mapping
from functools import cache

import numpy as np

from genomil.caller.recipe import Architecture
from genomil.core.arrays import Tensor, namespace


@cache
def positions(length: int, width: int) -> np.ndarray:
    """Sinusoidal position embeddings, (length, width)."""
    angles = np.arange(length)[:, None] / 10000 ** (np.arange(width) // 2 * 2 / width)
    return np.where(np.arange(width) % 2, np.cos(angles), np.sin(angles)).astype(np.float32)


def forward(
    weights: Mapping[str, Tensor],
    matrix: Tensor,
    facts: Tensor,
    *,
    network: Architecture,
    dropout: Callable[[Tensor], Tensor] = lambda values: values,
    all_rows: bool = False,
) -> tuple[Tensor, list[Tensor]]:
    """Logits (candidates,) from `weights.inputs`, and each layer's attention (candidates, heads, rows, L).

    Only the center leaves the last layer, so its other rows are worked out only for `all_rows`.
    """
    ops = namespace(weights["calibration"])

    def dense(name: str, values: Tensor) -> Tensor:
        kernel = weights[f"{name}.kernel"]
        flat = ops.matmul(ops.reshape(values, (-1, kernel.shape[0])), kernel) + weights[f"{name}.bias"]
        return ops.reshape(flat, (-1, *values.shape[1:-1], kernel.shape[1]))

    def norm(name: str, values: Tensor) -> Tensor:
        values = values - ops.mean(values, axis=-1, keepdims=True)
        spread = ops.rsqrt(ops.mean(values * values, axis=-1, keepdims=True) + 1e-6)
        return values * spread * weights[f"{name}.gain"] + weights[f"{name}.bias"]

    def standard(name: str, values: Tensor) -> Tensor:
        # Beyond what training showed, such as at extreme depth, the network is not left to extrapolate.
        low, high, mean, scale = ops.unstack(weights[f"{name}.range"])
        return (ops.clip(ops.cast(values, "float32"), low, high) - mean) / scale

    def by_head(values: Tensor) -> Tensor:
        return ops.transpose(ops.reshape(values, (-1, values.shape[1], heads, width // heads)), (0, 2, 1, 3))

    flank, heads, width = network.flank, network.heads, network.preparation[-1]
    extended = network.features == "extended"
    sites = standard("matrix", matrix)
    for layer in range(len(network.preparation)):
        sites = ops.relu(dense(f"preparation{layer}", sites))
    sites = sites + positions(2 * flank + 1, width)
    if extended:
        facts = standard("facts", facts)
        center = (np.arange(2 * flank + 1) == flank).astype(np.float32)[:, None]
        sites = sites + center * dense("facts", facts)[:, None]
    sites, attention = dropout(sites), []
    for layer in range(network.layers):
        name = f"encoder{layer}"
        asking = sites if all_rows or layer < network.layers - 1 else sites[:, flank : flank + 1]
        queries, keys = by_head(dense(f"{name}.query", asking)), by_head(dense(f"{name}.key", sites))
        scores = ops.matmul(queries, ops.swapaxes(keys, 2, 3))
        attention.append(ops.softmax(scores * (width // heads) ** -0.5))
        signal = ops.matmul(attention[-1], by_head(dense(f"{name}.value", sites)))
        signal = ops.reshape(ops.transpose(signal, (0, 2, 1, 3)), (-1, asking.shape[1], width))
        sites = norm(f"{name}.first_norm", asking + dropout(dense(f"{name}.mix", signal)))
        widened = ops.relu(dense(f"{name}.widen", sites))
        sites = norm(f"{name}.second_norm", sites + dropout(dense(f"{name}.narrow", widened)))
    hidden = sites[:, sites.shape[1] // 2]
    if extended:
        hidden = ops.concatenate([hidden, facts], axis=-1)
    for layer in range(len(network.head)):
        hidden = ops.relu(dense(f"head{layer}", hidden))
    return dense("logit", hidden)[:, 0], attention
