"""One bag's part of the network: encode instances, weigh them by attention, and pool them."""

from collections.abc import Callable
from typing import NamedTuple

from genomil.core.backend import keras, ops
from genomil.core.seeding import Seeder
from genomil.mil.activations import ASU, Tensor
from genomil.mil.bags import BLOCK
from genomil.mil.encoders import encoder
from genomil.mil.settings import Bag

LINEAR_SCALE = 50.0
"""Past about this many instances, linear terms are damped: a hypermutated tumor hits any gene by chance."""


class Instances(NamedTuple):
    """What the network makes of each instance. Leading axes are `[blocks, BLOCK]` or `[instances]`."""

    features: Tensor
    attention: Tensor
    linear: Tensor


class Sums(NamedTuple):
    """Sums over instances, for blocks or for whole bags. Those of a bag's blocks simply add up."""

    features: Tensor
    """`[n, heads, width]`, weighted by attention."""
    attention: Tensor
    """`[n, heads]`"""
    linear: Tensor
    """`[n, outputs]`"""
    count: Tensor
    """`[n, 1]`"""


def damping(count: Tensor) -> Tensor:
    """The weight of each linear term in a bag of `count` instances."""
    return (1 + count / LINEAR_SCALE) ** -0.5


def weighted_mean(sums: Sums) -> Tensor:
    return sums.features / (sums.attention[:, :, None] + 1e-6)


class Pooling(keras.layers.Layer):
    """Multi-head attention over the instances of one kind of bag."""

    def __init__(self, bag: Bag, sizes: list[int], seeder: Seeder, *, heads: int, outputs: int) -> None:
        super().__init__()
        self.bag, self.heads, self.outputs = bag, heads, outputs
        self.encoders = [
            encoder(feature, outputs if feature.linear else bag.width, size, seeder)
            for feature, size in zip(bag.features, sizes, strict=True)
        ]
        self.bias = self.add_weight((bag.width,), seeder.uniform(0.02, 0.1), name="bias")
        # One mask serves every block: it still differs within a block, and costs next to nothing.
        self.dropout = seeder.dropout(bag.dropout, (1, BLOCK, bag.width))
        self.gate = self.add_weight((bag.width, heads), seeder.glorot(), name="gate")
        self.gate_bias = self.add_weight((heads,), "zeros", name="gate_bias")
        self.activation = ASU(heads)
        if bag.pooling == "dynamic":
            self.query = self.add_weight((heads, bag.width, bag.width), seeder.glorot(), name="query")
            self.second_bias = self.add_weight((heads, bag.width), "zeros", name="second_bias")
        self.built = True

    def instances(self, inputs: list[Tensor], summary: Tensor = None, training: bool = False) -> Instances:
        """From `[blocks, BLOCK, ...]` inputs. Dynamic attention also sees its bag's `summary`, per block."""
        features, linear = self.bias, ops.zeros((ops.shape(inputs[0])[0] * BLOCK, self.outputs))
        for feature, layer, values in zip(self.bag.features, self.encoders, inputs, strict=True):
            encoded = layer(ops.reshape(values, (-1, *values.shape[2:])))
            if feature.linear:
                linear += encoded
            else:
                features = features + encoded
        features = self.dropout(
            ops.reshape(ops.relu(features), (-1, BLOCK, self.bag.width)), training=training
        )
        if summary is None:
            scores = ops.matmul(features, self.gate)
        else:
            scores = ops.einsum("nif,nhf->nih", features, summary)
        attention = self.activation(scores + self.gate_bias)
        return Instances(features, attention, ops.reshape(linear, (-1, BLOCK, self.outputs)))

    def look(
        self, inputs: list[Tensor], counts: Tensor, summary: Tensor = None, training: bool = False
    ) -> tuple[Sums, Instances]:
        """Each block's sums, and what went into them."""
        features, attention, linear = seen = self.instances(inputs, summary, training)
        counts = counts[:, :, None]
        attention = attention * counts
        # One product per block, so that no instances × heads × features tensor is ever built.
        pooled = ops.einsum("nih,nif->nhf", attention, features)
        rest = (ops.sum(part, axis=1) for part in (attention, linear * counts, counts))
        return Sums(pooled, *rest), seen

    def block_sums(self, *arguments: Tensor) -> tuple[Sums, tuple[()]]:
        """`look`, for when the instances need not leave the device."""
        return self.look(*arguments)[0], ()

    def summarize(self, add_up: Callable[[Tensor], Sums]) -> Tensor:
        """What dynamic attention learns of each bag from a first round; None for the other poolings.

        `add_up(summary)` gives whole bags' sums: within one graph in training, chunk by chunk in scoring.
        """
        if self.bag.pooling != "dynamic":
            return None
        return ops.einsum("bhf,hfg->bhg", weighted_mean(add_up(None)), self.query) + self.second_bias

    def finish(self, sums: Sums) -> Tensor:
        """The pooled vectors, `[bags, heads, width]`."""
        return weighted_mean(sums) if self.bag.pooling == "mean" else ops.log1p(sums.features)
