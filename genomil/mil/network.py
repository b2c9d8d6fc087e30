"""The whole network: any number of bags and sample-level inputs in, logits out."""

from dataclasses import dataclass
from itertools import pairwise

from genomil.core.arrays import Tensor, namespace
from genomil.mil.parameters import Parameter, Weights, normal
from genomil.mil.pooling import HEAD, Dropout, Pooling, Sums, damping, no_dropout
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


def _product(x: Tensor, kernels: Tensor) -> Tensor:
    """`[groups, ..., inputs]` times each group's own kernel, or times the one that all share."""
    ops, (count, inputs, units) = namespace(x), kernels.shape
    return ops.reshape(ops.reshape(x, (count, -1, inputs)) @ kernels, (*x.shape[:-1], units))


class Network:
    """ATGC, as functions of its weights. They run on NumPy's arrays and on Keras's tensors alike."""

    def __init__(self, design: Design) -> None:
        self.design = design
        self.poolings = [
            Pooling(bag, sizes, heads=design.heads, outputs=design.outputs)
            for bag, sizes in zip(design.bags, design.sizes, strict=True)
        ]
        groups, self.depth = design.groups, len(design.head.hidden)
        pooled = sum(bag.width for bag in design.bags) * design.heads // groups
        widths = [pooled + design.covariates, *design.head.hidden, design.outputs // groups]
        self.head: dict[str, Parameter] = {}
        for depth, shape in enumerate(pairwise(widths)):
            copies = 1 if design.head.shared_hidden and depth < self.depth else groups
            self.head[f"dense{depth}.kernel"] = Parameter((copies, *shape), normal(sum(shape) ** -0.5))
            self.head[f"dense{depth}.bias"] = Parameter((groups, 1, shape[1]))
        self.parameters = {name: it for p in self.poolings for name, it in p.parameters.items()} | self.head

    def _kernel(self, weights: Weights, depth: int) -> Tensor:
        """As it acts: centering the first is the same as centering the inputs."""
        kernel, centering = weights[f"dense{depth}.kernel"], self.design.head.centering
        if depth or not centering:
            return kernel
        return kernel - centering * namespace(kernel).mean(kernel, axis=1, keepdims=True)

    def _dense(self, weights: Weights, depth: int, x: Tensor) -> Tensor:
        """Independent dense layers side by side, on `[groups, samples, inputs]`."""
        return _product(x, self._kernel(weights, depth)) + weights[f"dense{depth}.bias"]

    def _join(self, sums: list[Sums], covariates: Tensor) -> Tensor:
        """The hidden layers' input, `[groups, samples, inputs]`."""
        ops, size, groups = namespace(covariates), covariates.shape[0], self.design.groups
        parts = [
            ops.reshape(p.finish(s), (size, groups, -1)) for p, s in zip(self.poolings, sums, strict=True)
        ]
        if self.design.covariates:
            parts.append(ops.tile(covariates[:, None, :], (1, groups, 1)))
        return ops.transpose(ops.concatenate(parts, axis=2), (1, 0, 2))

    def _last(self, weights: Weights, hidden: Tensor, sums: list[Sums]) -> Tensor:
        ops, by_group = namespace(hidden), self._dense(weights, self.depth, hidden)
        logits = ops.reshape(ops.transpose(by_group, (1, 0, 2)), (-1, self.design.outputs))
        return logits + sum(total.linear * damping(total.count) for total in sums)

    def logits(
        self, weights: Weights, sums: list[Sums], covariates: Tensor, dropout: Dropout = no_dropout
    ) -> Tensor:
        """`[samples, outputs]`, from each kind of bag's sums."""
        x = self._join(sums, covariates)
        for depth in range(self.depth):
            x = dropout(namespace(x).relu(self._dense(weights, depth, x)), HEAD)
        return self._last(weights, x, sums)

    def shares(self, weights: Weights, sums: list[Sums], covariates: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The logits; those of an empty tumor; and each hidden-layer input's share of the difference.

        The shares are `[samples, groups, outputs per group, inputs]`. Each ReLU counts with its mean slope
        between the two tumors, which for one hidden layer is exactly the integrated gradient.
        """
        ops, joined = namespace(covariates), self._join(sums, covariates)
        x, empty, slopes = joined, ops.zeros_like(joined[:, :1]), []
        for depth in range(self.depth):
            before, after = self._dense(weights, depth, empty), self._dense(weights, depth, x)
            empty, x = ops.relu(before), ops.relu(after)
            moved = ops.abs(after - before) > 1e-6
            slopes.append(ops.where(moved, (x - empty) / ops.where(moved, after - before, 1), 0.5))
        gradient = ops.transpose(self._kernel(weights, self.depth), (0, 2, 1))[:, None]
        for depth in reversed(range(self.depth)):
            gradient = _product(
                gradient * slopes[depth][:, :, None], ops.swapaxes(self._kernel(weights, depth), 1, 2)
            )
        logits, shares = self._last(weights, x, sums), gradient * joined[:, :, None]
        baseline = self._last(weights, empty, []) + ops.zeros_like(logits)
        return logits, baseline, ops.transpose(shares, (1, 0, 2, 3))
