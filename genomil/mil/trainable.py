"""The network as a Keras model: its weights as variables, with dropout and the penalties of training."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from genomil.core.arrays import Tensor
from genomil.core.backend import keras, ops
from genomil.mil.bags import BLOCK
from genomil.mil.network import Network
from genomil.mil.parameters import Parameter, Weights, starting_weights
from genomil.mil.pooling import BRANCH, HEAD, Dropout, Instances, Pooling, Sums


class KerasModel(keras.Model):
    """Holds a variable for each parameter."""

    def __init__(self, parameters: Mapping[str, Parameter]) -> None:
        super().__init__()
        self._names = tuple(parameters)
        self._learned = [
            self.add_weight(
                it.shape, "zeros", regularizer=None if it.l2 is None else keras.regularizers.L2(it.l2)
            )
            for it in parameters.values()
        ]
        self.built = True

    def assign(self, weights: Mapping[str, np.ndarray]) -> None:
        for name, variable in zip(self._names, self._learned, strict=True):
            variable.assign(weights[name])

    def tensors(self) -> Weights:
        return dict(zip(self._names, map(ops.convert_to_tensor, self._learned), strict=True))

    def arrays(self) -> dict[str, np.ndarray]:
        return {
            name: np.array(variable.numpy())
            for name, variable in zip(self._names, self._learned, strict=True)
        }


class Trainable(KerasModel):
    """Called on `{"bags": [{"inputs", "counts", "owners"}, ...], "covariates"}`, and any `"offsets"`.

    It gives `[samples, experts, outputs]`.
    `attention_focus` acts where it also has `"classes"`: each sample's weight in the loss, under its class.
    """

    def __init__(self, network: Network) -> None:
        super().__init__(network.parameters)
        self.network, design = network, network.design
        # One mask serves all blocks, and one all groups, which share no weights. More took a third of a step.
        masks: dict[str, tuple] = {bag.name: (bag.dropout, (1, BLOCK, bag.width)) for bag in design.bags}
        masks[HEAD] = design.head.dropout, (1, None, None)
        masks[BRANCH] = design.head.branch_dropout, (None, 1)
        self._masks, self._seeds = masks, keras.random.SeedGenerator(0)
        self.reset(0)

    def reset(self, seed: int, start: Mapping[str, np.ndarray] | None = None) -> None:
        """Fresh weights, but for those in `start`. Nothing but the seed decides them, or the dropout."""
        self.assign(starting_weights(self.network.parameters, seed) | dict(start or {}))
        self._seeds.state.assign(np.array([seed, 0], self._seeds.state.dtype))

    def _dropout(self, x: Tensor, layer: str, *, training: bool) -> Tensor:
        rate, mask = self._masks[layer]
        return keras.random.dropout(x, rate, tuple(mask), self._seeds) if training and rate else x

    def call(self, batch: dict[str, Any], training: bool = False) -> Tensor:
        weights, dropout = self.tensors(), partial(self._dropout, training=training)
        pairs = zip(self.network.poolings, batch["bags"], strict=True)
        sums = [self._add_up(pooling, weights, blocks, batch, dropout) for pooling, blocks in pairs]
        logits = [
            expert.logits(weights, sums, batch["covariates"], dropout) + weight * batch.get("offsets", 0)
            for expert, weight in zip(self.network.experts, self.network.design.expert_weights, strict=True)
        ]
        return ops.stack(logits, axis=1)

    def _add_up(
        self,
        pooling: Pooling,
        weights: Weights,
        blocks: dict[str, Any],
        batch: dict[str, Any],
        dropout: Dropout,
    ) -> Sums:
        bag, owners, size = pooling.bag, blocks["owners"], batch["covariates"].shape[0]

        def look(summary: Tensor) -> tuple[Sums, Instances]:
            summary = None if summary is None else ops.take(summary, owners, axis=0)
            parts, seen = pooling.look(weights, blocks["inputs"], blocks["counts"], summary, dropout)
            return Sums(*(ops.segment_sum(part, owners, num_segments=size) for part in parts)), seen

        sums, seen = look(pooling.summarize(weights, lambda summary: look(summary)[0]))
        if bag.attention_l1:
            self.add_loss(bag.attention_l1 * ops.mean(sums.attention / (sums.count + 1e-6)))
        if bag.attention_focus and "classes" in batch:
            own = ops.take(batch["classes"], owners, axis=0)[:, None]
            attention = seen.attention[:, :, : own.shape[2]]
            misses = -ops.sum(ops.log(ops.where(own > 0, attention, 1 - attention) + 1e-4), axis=2)
            shares = blocks["counts"] * ops.sum(own, axis=2)
            self.add_loss(bag.attention_focus * ops.sum(misses * shares) / (ops.sum(shares) + 1e-6))
        return sums
