"""One bag's part of the network: encode instances, weigh them by attention, and pool them."""

from collections.abc import Callable
from typing import NamedTuple

from genomil.core.arrays import Tensor, namespace
from genomil.mil.activations import ASU_ALPHA, asu
from genomil.mil.bags import BLOCK
from genomil.mil.encoders import encoder
from genomil.mil.parameters import Parameter, Weights, constant, glorot, prefixed, uniform, within
from genomil.mil.settings import Bag

LINEAR_SCALE = 50.0
"""Past about this many instances, linear terms are damped: a hypermutated tumor hits any gene by chance."""
Dropout = Callable[[Tensor, str], Tensor]
"""Takes the values and whose they are: a bag's name, `HEAD` or `BRANCH`."""
HEAD, BRANCH = "", "+"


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


def no_dropout(x: Tensor, layer: str) -> Tensor:
    return x


class Pooling:
    """Multi-head attention over the instances of one kind of bag. It takes the whole network's weights."""

    def __init__(self, bag: Bag, sizes: list[int], *, heads: int, outputs: int) -> None:
        self.bag, self.outputs = bag, outputs
        self.encoders = [
            encoder(feature, outputs if feature.linear else bag.width, size)
            for feature, size in zip(bag.features, sizes, strict=True)
        ]
        own = {
            "bias": Parameter((bag.width,), uniform(0.02, 0.1)),
            "gate": Parameter((bag.width, heads), glorot),
            "gate_bias": Parameter((heads,)),
            "lower": Parameter((heads,), constant(ASU_ALPHA)),
            "upper": Parameter((heads,), constant(ASU_ALPHA)),
        }
        if bag.pooling == "dynamic":
            own["query"] = Parameter((heads, bag.width, bag.width), glorot)
            own["second_bias"] = Parameter((heads, bag.width))
        for feature, layer in zip(bag.features, self.encoders, strict=True):
            own |= prefixed(feature.name, layer.parameters)
        self.parameters = prefixed(bag.name, own)

    def instances(
        self, weights: Weights, inputs: list[Tensor], summary: Tensor, dropout: Dropout
    ) -> Instances:
        """From `[blocks, BLOCK, ...]` inputs. Dynamic attention also sees its bag's `summary`, per block."""
        ops, own = namespace(inputs[0]), within(self.bag.name, weights)
        features, linear = own["bias"], ops.zeros((ops.shape(inputs[0])[0] * BLOCK, self.outputs), "float32")
        for feature, layer, values in zip(self.bag.features, self.encoders, inputs, strict=True):
            encoded = layer(within(feature.name, own), ops.reshape(values, (-1, *values.shape[2:])))
            if feature.linear:
                linear += encoded
            else:
                features = features + encoded
        features = dropout(ops.reshape(ops.relu(features), (-1, BLOCK, self.bag.width)), self.bag.name)
        scores = ops.matmul(features, own["gate"] if summary is None else ops.swapaxes(summary, 1, 2))
        attention = asu(scores + own["gate_bias"], own["lower"], own["upper"])
        return Instances(features, attention, ops.reshape(linear, (-1, BLOCK, self.outputs)))

    def look(
        self,
        weights: Weights,
        inputs: list[Tensor],
        counts: Tensor,
        summary: Tensor = None,
        dropout: Dropout = no_dropout,
    ) -> tuple[Sums, Instances]:
        """Each block's sums, and what went into them."""
        features, attention, linear = seen = self.instances(weights, inputs, summary, dropout)
        ops, counts = namespace(features), counts[:, :, None]
        attention = attention * counts
        # One product per block, so that no instances × heads × features tensor is ever built.
        pooled = ops.einsum("nih,nif->nhf", attention, features)
        rest = (ops.sum(part, axis=1) for part in (attention, linear * counts, counts))
        return Sums(pooled, *rest), seen

    def block_sums(self, *arguments: Tensor) -> tuple[Sums, tuple[()]]:
        """`look`, for when the instances need not leave the device."""
        return self.look(*arguments)[0], ()

    def summarize(self, weights: Weights, add_up: Callable[[Tensor], Sums]) -> Tensor:
        """What dynamic attention learns of each bag from a first round; None for the other poolings.

        `add_up(summary)` gives whole bags' sums: within one graph in training, chunk by chunk in scoring.
        """
        if self.bag.pooling != "dynamic":
            return None
        own, mean = within(self.bag.name, weights), weighted_mean(add_up(None))
        return namespace(mean).einsum("bhf,hfg->bhg", mean, own["query"]) + own["second_bias"]

    def finish(self, sums: Sums) -> Tensor:
        """The pooled vectors, `[bags, heads, width]`."""
        return (
            weighted_mean(sums) if self.bag.pooling == "mean" else namespace(sums.count).log1p(sums.features)
        )
