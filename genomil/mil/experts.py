"""An expert: the hidden layers that turn some bags' sums and some sample-level inputs into logits."""

from itertools import pairwise

from genomil.core.arrays import Tensor, namespace
from genomil.mil.parameters import Parameter, Weights, normal
from genomil.mil.pooling import BRANCH, HEAD, Dropout, Pooling, Sums, damping, no_dropout
from genomil.mil.settings import Head


def layer_name(expert: str, depth: int) -> str:
    return f"{expert}.dense{depth}".removeprefix(".")


def _product(x: Tensor, kernels: Tensor) -> Tensor:
    """`[groups, ..., inputs]` times each group's own kernel, or times the one that all share."""
    ops, (count, inputs, units) = namespace(x), kernels.shape
    return ops.reshape(ops.reshape(x, (count, -1, inputs)) @ kernels, (*x.shape[:-1], units))


class Expert:
    """Its methods take the whole network's weights, sums and sample-level inputs."""

    def __init__(
        self, name: str, poolings: dict[int, Pooling], columns: list[int], head: Head, outputs: int
    ) -> None:
        """`poolings` are by their bag's number, and `columns` are the numbers of its sample-level inputs."""
        self.name, self.poolings, self.columns, self.outputs = name, poolings, columns, outputs
        self.depth, self.centering = len(head.hidden), head.centering
        # Separate stacks of hidden layers: one per output, or one for all.
        self.groups = 1 if head.attention_heads else outputs
        self.widths = [pooling.bag.width * (head.attention_heads or 1) for pooling in poolings.values()]
        self.parameters: dict[str, Parameter] = {}
        sizes = [sum(self.widths) + len(columns), *head.hidden, outputs // self.groups]
        for depth, shape in enumerate(pairwise(sizes)):
            copies, layer = (
                1 if head.shared_hidden and depth < self.depth else self.groups,
                layer_name(name, depth),
            )
            self.parameters[f"{layer}.kernel"] = Parameter((copies, *shape), normal(sum(shape) ** -0.5))
            self.parameters[f"{layer}.bias"] = Parameter((self.groups, 1, shape[1]))

    def _kernel(self, weights: Weights, depth: int) -> Tensor:
        """As it acts: centering the first is the same as centering the inputs."""
        kernel = weights[f"{layer_name(self.name, depth)}.kernel"]
        if depth or not self.centering:
            return kernel
        return kernel - self.centering * namespace(kernel).mean(kernel, axis=1, keepdims=True)

    def _dense(self, weights: Weights, depth: int, x: Tensor) -> Tensor:
        """Independent dense layers side by side, on `[groups, samples, inputs]`."""
        return _product(x, self._kernel(weights, depth)) + weights[f"{layer_name(self.name, depth)}.bias"]

    def _join(self, sums: list[Sums], covariates: Tensor) -> Tensor:
        """The hidden layers' input, `[groups, samples, inputs]`."""
        ops, size = namespace(covariates), covariates.shape[0]
        parts = [
            ops.reshape(pooling.finish(sums[which]), (size, self.groups, -1))
            for which, pooling in self.poolings.items()
        ]
        if self.columns:
            parts.append(
                ops.tile(ops.take(covariates, self.columns, axis=1)[:, None, :], (1, self.groups, 1))
            )
        return ops.transpose(ops.concatenate(parts, axis=2), (1, 0, 2))

    def _last(self, weights: Weights, hidden: Tensor) -> Tensor:
        ops, by_group = namespace(hidden), self._dense(weights, self.depth, hidden)
        return ops.reshape(ops.transpose(by_group, (1, 0, 2)), (-1, self.outputs))

    def _linear(self, sums: list[Sums]) -> Tensor:
        return sum(sums[which].linear * damping(sums[which].count) for which in self.poolings)

    def logits(
        self, weights: Weights, sums: list[Sums], covariates: Tensor, dropout: Dropout = no_dropout
    ) -> Tensor:
        """`[samples, outputs]`"""
        x = self._join(sums, covariates)
        for depth in range(self.depth):
            x = dropout(namespace(x).relu(self._dense(weights, depth, x)), HEAD)
        return dropout(self._last(weights, x), BRANCH) + dropout(self._linear(sums), BRANCH)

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
        logits, shares = self._last(weights, x) + self._linear(sums), gradient * joined[:, :, None]
        baseline = self._last(weights, empty) + ops.zeros_like(logits)
        return logits, baseline, ops.transpose(shares, (1, 0, 2, 3))
