"""Encoders: each turns one input of `[instances, ...]` into `[instances, width]`, before activation."""

import numpy as np

from genomil.core.arrays import Tensor, namespace
from genomil.mil.activations import ARU_ALPHA, aru
from genomil.mil.parameters import Parameter, Weights, constant, glorot, normal, uniform
from genomil.mil.settings import Bag, Feature
from genomil.mil.windows import COMPONENTS, TRIPLETS, groups


class CategoryEncoder:
    """An embedding of `[instances]` codes. Code 0 stands for all that is not in the vocabulary."""

    def __init__(self, feature: Feature, width: int, size: int) -> None:
        # Zeros, so that a category which training never saw adds nothing.
        # A penalty, even of 0, makes the gradient dense: Adam would square a sparse one use by use.
        self.parameters = {"table": Parameter((size, width), l2=feature.l2)}

    def __call__(self, weights: Weights, codes: Tensor) -> Tensor:
        return namespace(codes).take(weights["table"], codes, axis=0)


class NumberEncoder:
    """A small smooth network on `[instances, 2]`: a standardized value, and 1 where it is known."""

    def __init__(self, feature: Feature, width: int) -> None:
        self.parameters = {
            "slopes": Parameter((feature.kernels,), normal(1)),
            "shifts": Parameter((feature.kernels,), uniform(-1, 1)),
            "alpha": Parameter((feature.kernels,), constant(ARU_ALPHA)),
            # Faint, so that a column which teaches nothing adds next to nothing.
            "fusion": Parameter((feature.kernels, width), normal(0.03), feature.l2),
        }

    def __call__(self, weights: Weights, numbers: Tensor) -> Tensor:
        value, known = numbers[:, :1], numbers[:, 1:]
        responses = aru(value * weights["slopes"] + weights["shifts"], weights["alpha"])
        return (known * responses) @ weights["fusion"]


class SequenceEncoder:
    """Kernels over each component's bases, shared by both strands, of which the stronger is kept.

    The input comes from `pack_windows`.
    """

    def __init__(self, feature: Feature, width: int) -> None:
        self.groups, self.units = groups(feature.window), COMPONENTS * feature.kernels
        letters = 4 + feature.gaps
        self.one_hot = np.eye(5, dtype="float32")[TRIPLETS, -letters:].reshape(len(TRIPLETS), -1)
        kernels = COMPONENTS, self.groups, 3 * letters, feature.kernels
        self.parameters = {
            "kernels": Parameter(kernels, normal(feature.window**-0.5)),
            "alpha": Parameter((self.units,), constant(ARU_ALPHA)),
            "fusion": Parameter((self.units, width), glorot, feature.l2),
            "roles": Parameter((3,)),
        }
        if feature.frame:
            self.parameters["frames"] = Parameter((4, width), glorot)

    def __call__(self, weights: Weights, codes: Tensor) -> Tensor:
        ops = namespace(codes)
        # In the product's own order: XLA would fuse a transpose into every lookup.
        table = ops.einsum("tb,cgbk->tcgk", self.one_hot, weights["kernels"])
        table, codes = ops.reshape(table, (-1, self.units // COMPONENTS)), ops.cast(codes, "int32")
        return ops.maximum(*(self._strand(weights, codes[:, side], table) for side in (0, 1)))

    def _strand(self, weights: Weights, codes: Tensor, table: Tensor) -> Tensor:
        ops, slots = namespace(codes), COMPONENTS * self.groups
        rows = codes[:, :-2] * slots + np.arange(slots, dtype="int32")
        rows = ops.transpose(ops.reshape(rows, (-1, COMPONENTS, self.groups)), (2, 0, 1))
        # Summed over an axis, the lookups are copied row by row. XLA would fuse an addition number by number.
        responses = ops.sum(ops.take(table, rows, axis=0), axis=0)
        responses = aru(ops.reshape(responses, (-1, self.units)), weights["alpha"])
        fused = (responses * ops.take(ops.exp(weights["roles"]), codes[:, -2:-1])) @ weights["fusion"]
        if "frames" in weights:
            fused += ops.take(weights["frames"], codes[:, -1], axis=0)
        return fused


def encoder(feature: Feature, width: int, size: int) -> CategoryEncoder | NumberEncoder | SequenceEncoder:
    """The encoder of a feature. `size` counts its categories, code 0 among them."""
    if feature.kind == "category":
        return CategoryEncoder(feature, width, size)
    return NumberEncoder(feature, width) if feature.kind == "number" else SequenceEncoder(feature, width)


def has_sequence(bag: Bag) -> bool:
    return any(feature.kind == "sequence" for feature in bag.features)
