"""The whole network: any number of bags and sample-level inputs in, logits out."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from genomil.core.backend import keras, ops
from genomil.core.seeding import Seeder
from genomil.mil.activations import Tensor
from genomil.mil.pooling import Instances, Pooling, Sums, damping
from genomil.mil.settings import Bag, Head


@dataclass(frozen=True)
class Design:
    """All that fixes a network's shapes."""

    bags: list[Bag]
    sizes: list[list[int]]
    """For each bag and feature, its number of categories with code 0."""
    head: Head
    outputs: int
    covariates: int = 0

    @property
    def heads(self) -> int:
        return self.head.attention_heads or self.outputs

    @property
    def groups(self) -> int:
        """Separate stacks of hidden layers: one per output, or one for all."""
        return 1 if self.head.attention_heads else self.outputs


def fitted(array: np.ndarray, name: str, shape: tuple[int, ...]) -> np.ndarray | None:
    """A stored weight in the shape that a network has for it, or None. An embedding may have spare rows."""
    if name.endswith(".table") and array.ndim == 2 and len(array) < shape[0]:
        array = np.pad(array, ((0, shape[0] - len(array)), (0, 0)))
    usable = array.shape == shape and array.dtype.kind == "f" and np.isfinite(array).all()
    return array.astype(np.float32) if usable else None


class GroupedDense(keras.layers.Layer):
    """Independent dense layers side by side, on `[groups, samples, inputs]`."""

    def __init__(self, groups: int, inputs: int, units: int, seeder: Seeder, centering: float = 0) -> None:
        super().__init__()
        self.centering = centering
        start = seeder.normal((inputs + units) ** -0.5)
        self.kernel = self.add_weight((groups, inputs, units), start, name="kernel")
        self.bias = self.add_weight((groups, 1, units), "zeros", name="bias")

    @property
    def matrix(self) -> Tensor:
        """The kernel as it acts: centering it is the same as centering the inputs."""
        if not self.centering:
            return self.kernel
        return self.kernel - self.centering * ops.mean(self.kernel, axis=1, keepdims=True)

    def call(self, x: Tensor) -> Tensor:
        return ops.matmul(x, self.matrix) + self.bias


class Network(keras.Model):
    """ATGC. It is called on `{"bags": [{"inputs", "counts", "owners"}, ...], "covariates"}`.

    `attention_focus` acts where it also has `"classes"`: each sample's weight in the loss, under its class.
    """

    def __init__(self, design: Design, *, seed: int = 0) -> None:
        super().__init__()
        self.design, seeder = design, Seeder(seed)
        self.poolings = [
            Pooling(bag, sizes, seeder, heads=design.heads, outputs=design.outputs)
            for bag, sizes in zip(design.bags, design.sizes, strict=True)
        ]
        pooled = sum(bag.width for bag in design.bags) * design.heads // design.groups
        widths = [pooled + design.covariates, *design.head.hidden, design.outputs // design.groups]
        first, *later = pairwise(widths)
        self.stack = [GroupedDense(design.groups, *first, seeder, design.head.centering)] + [
            GroupedDense(design.groups, *shape, seeder) for shape in later
        ]
        # The groups share no weights, so they may share a mask. Drawing one each took a third of a step.
        self.dropout = seeder.dropout(design.head.dropout, (1, None, None))
        self.built = True

    def call(self, batch: dict[str, Any], training: bool = False) -> Tensor:
        pairs = zip(self.poolings, batch["bags"], strict=True)
        sums = [self._add_up(pooling, blocks, batch, training) for pooling, blocks in pairs]
        return self.logits(sums, batch["covariates"], training)

    def _add_up(
        self, pooling: Pooling, blocks: dict[str, Any], batch: dict[str, Any], training: bool
    ) -> Sums:
        bag, owners, size = pooling.bag, blocks["owners"], batch["covariates"].shape[0]

        def look(summary: Tensor) -> tuple[Sums, Instances]:
            summary = None if summary is None else ops.take(summary, owners, axis=0)
            parts, seen = pooling.look(blocks["inputs"], blocks["counts"], summary, training)
            return Sums(*(ops.segment_sum(part, owners, num_segments=size) for part in parts)), seen

        sums, seen = look(pooling.summarize(lambda summary: look(summary)[0]))
        if bag.attention_l1:
            self.add_loss(bag.attention_l1 * ops.mean(sums.attention / (sums.count + 1e-6)))
        if bag.attention_focus and "classes" in batch:
            own = ops.take(batch["classes"], owners, axis=0)[:, None]
            attention = seen.attention[:, :, : own.shape[2]]
            misses = -ops.sum(ops.log(ops.where(own > 0, attention, 1 - attention) + 1e-4), axis=2)
            weights = blocks["counts"] * ops.sum(own, axis=2)
            self.add_loss(bag.attention_focus * ops.sum(misses * weights) / (ops.sum(weights) + 1e-6))
        return sums

    def _join(self, sums: list[Sums], covariates: Tensor) -> Tensor:
        """The hidden layers' input, `[groups, samples, inputs]`."""
        size, groups = covariates.shape[0], self.design.groups
        parts = [
            ops.reshape(p.finish(s), (size, groups, -1)) for p, s in zip(self.poolings, sums, strict=True)
        ]
        if self.design.covariates:
            parts.append(ops.tile(covariates[:, None, :], (1, groups, 1)))
        return ops.transpose(ops.concatenate(parts, axis=2), (1, 0, 2))

    def logits(self, sums: list[Sums], covariates: Tensor, training: bool = False) -> Tensor:
        """`[samples, outputs]`, from each kind of bag's sums."""
        x = self._join(sums, covariates)
        for layer in self.stack[:-1]:
            x = self.dropout(ops.relu(layer(x)), training=training)
        return self._last(x) + sum(total.linear * damping(total.count) for total in sums)

    def _last(self, hidden: Tensor) -> Tensor:
        return ops.reshape(ops.transpose(self.stack[-1](hidden), (1, 0, 2)), (-1, self.design.outputs))

    def shares(self, sums: list[Sums], covariates: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The logits; those of an empty tumor; and each hidden-layer input's share of the difference.

        The shares are `[samples, groups, outputs per group, inputs]`. Each ReLU counts with its mean slope
        between the two tumors, which for one hidden layer is exactly the integrated gradient.
        """
        joined = self._join(sums, covariates)
        x, empty, slopes = joined, ops.zeros_like(joined[:, :1]), []
        for layer in self.stack[:-1]:
            before, after = layer(empty), layer(x)
            empty, x = ops.relu(before), ops.relu(after)
            moved = ops.abs(after - before) > 1e-6
            slopes.append(ops.where(moved, (x - empty) / ops.where(moved, after - before, 1), 0.5))
        weights = ops.transpose(self.stack[-1].matrix, (0, 2, 1))[:, None]
        for layer, slope in zip(self.stack[-2::-1], slopes[::-1], strict=True):
            weights = ops.einsum("gbok,gik->gboi", weights * slope[:, :, None], layer.matrix)
        logits, shares = self.logits(sums, covariates), weights * joined[:, :, None]
        return logits, self._last(empty) + ops.zeros_like(logits), ops.transpose(shares, (1, 0, 2, 3))

    def named_weights(self) -> dict[str, keras.Variable]:
        """Every learned weight, under the name that it has in a model folder."""
        owners = {f"dense{depth}": layer for depth, layer in enumerate(self.stack)}
        for pooling in self.poolings:
            for feature, layer in zip(pooling.bag.features, pooling.encoders, strict=True):
                owners[f"{pooling.bag.name}.{feature.name}"] = layer
            owners[pooling.bag.name] = pooling
        names: dict[int, str] = {}
        for prefix, layer in owners.items():
            for weight in layer.trainable_weights:
                names.setdefault(id(weight), f"{prefix}.{weight.name}")
        return {names[id(weight)]: weight for weight in self.trainable_weights}
