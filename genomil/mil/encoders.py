"""Encoders: each turns one input of `[instances, ...]` into `[instances, width]`, before activation."""

import numpy as np

from genomil.core.backend import keras, ops
from genomil.core.seeding import Seeder
from genomil.mil.activations import ARU, Tensor
from genomil.mil.settings import Feature
from genomil.mil.windows import COMPONENTS, TRIPLETS, groups


def _l2(strength: float) -> keras.regularizers.Regularizer | None:
    return keras.regularizers.L2(strength) if strength else None


class CategoryEncoder(keras.layers.Layer):
    """An embedding of `[instances]` codes. Code 0 stands for all that is not in the vocabulary."""

    def __init__(self, feature: Feature, width: int, size: int) -> None:
        super().__init__()
        # Zeros, so that a category which training never saw adds nothing.
        # A penalty, even of 0, makes the gradient dense: Adam would square a sparse one use by use.
        penalty = keras.regularizers.L2(feature.l2)
        self.table = self.add_weight((size, width), "zeros", regularizer=penalty, name="table")

    def call(self, codes: Tensor) -> Tensor:
        return ops.take(self.table, codes, axis=0)


class NumberEncoder(keras.layers.Layer):
    """A small smooth network on `[instances, 2]`: a standardized value, and 1 where it is known."""

    def __init__(self, feature: Feature, width: int, seeder: Seeder) -> None:
        super().__init__()
        self.slopes = self.add_weight((feature.kernels,), seeder.normal(1), name="slopes")
        self.shifts = self.add_weight((feature.kernels,), seeder.uniform(-1, 1), name="shifts")
        self.activation = ARU(feature.kernels)
        self.fusion = self.add_weight(
            (feature.kernels, width), seeder.glorot(), regularizer=_l2(feature.l2), name="fusion"
        )

    def call(self, numbers: Tensor) -> Tensor:
        value, known = numbers[:, :1], numbers[:, 1:]
        return ops.matmul(known * self.activation(value * self.slopes + self.shifts), self.fusion)


class SequenceEncoder(keras.layers.Layer):
    """Kernels over each component's bases, shared by both strands, of which the stronger is kept.

    The input comes from `pack_windows`.
    """

    def __init__(self, feature: Feature, width: int, seeder: Seeder) -> None:
        super().__init__()
        self.groups, self.frame = groups(feature.window), feature.frame
        self.letters = 4 + feature.gaps
        self.units = COMPONENTS * feature.kernels
        start = seeder.normal(feature.window**-0.5)
        self.kernels = self.add_weight(
            (COMPONENTS, self.groups, 3 * self.letters, feature.kernels), start, name="kernels"
        )
        self.activation = ARU(self.units)
        self.fusion = self.add_weight(
            (self.units, width), seeder.glorot(), regularizer=_l2(feature.l2), name="fusion"
        )
        self.roles = self.add_weight((3,), "zeros", name="roles")
        if feature.frame:
            self.frames = self.add_weight((4, width), seeder.glorot(), name="frames")

    def call(self, codes: Tensor) -> Tensor:
        one_hot = np.eye(5, dtype="float32")[TRIPLETS, -self.letters :].reshape(len(TRIPLETS), -1)
        # In the product's own order: XLA would fuse a transpose into every lookup.
        table = ops.einsum("tb,cgbk->tcgk", one_hot, self.kernels)
        table = ops.reshape(table, (-1, self.kernels.shape[-1]))
        codes = ops.cast(codes, "int32")
        return ops.maximum(self._strand(codes[:, 0], table), self._strand(codes[:, 1], table))

    def _strand(self, codes: Tensor, table: Tensor) -> Tensor:
        slots = COMPONENTS * self.groups
        rows = codes[:, :-2] * slots + np.arange(slots, dtype="int32")
        rows = ops.transpose(ops.reshape(rows, (-1, COMPONENTS, self.groups)), (2, 0, 1))
        # Summed over an axis, the lookups are copied row by row. XLA would fuse an addition number by number.
        responses = ops.sum(ops.take(table, rows, axis=0), axis=0)
        responses = self.activation(ops.reshape(responses, (-1, self.units)))
        fused = ops.matmul(responses * ops.take(ops.exp(self.roles), codes[:, -2:-1]), self.fusion)
        if self.frame:
            fused += ops.take(self.frames, codes[:, -1], axis=0)
        return fused


def encoder(feature: Feature, width: int, size: int, seeder: Seeder) -> keras.layers.Layer:
    """The encoder of a feature. `size` counts its categories, code 0 among them."""
    if feature.kind == "category":
        return CategoryEncoder(feature, width, size)
    return {"number": NumberEncoder, "sequence": SequenceEncoder}[feature.kind](feature, width, seeder)
