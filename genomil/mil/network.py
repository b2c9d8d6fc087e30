"""The whole network: any number of bags and sample-level inputs in, logits out."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

import numpy as np

from genomil.core.arrays import Tensor, namespace
from genomil.mil.experts import Expert
from genomil.mil.parameters import Weights
from genomil.mil.pooling import Pooling, Sums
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
    readers: Mapping[int, str] = field(default_factory=dict)
    """By a sample-level input's number: the expert that reads it, where that is not the first bag's."""

    @property
    def heads(self) -> int:
        return self.head.attention_heads or self.outputs

    @property
    def experts(self) -> dict[str, tuple[list[int], list[int]]]:
        """The numbers of each expert's bags, and of its sample-level inputs."""
        readers = [self.readers.get(column, self.bags[0].expert) for column in range(self.covariates)]
        return {
            name: (
                [which for which, bag in enumerate(self.bags) if bag.expert == name],
                [column for column, reader in enumerate(readers) if reader == name],
            )
            for name in dict.fromkeys(bag.expert for bag in self.bags)
        }

    @property
    def expert_weights(self) -> list[float]:
        """Each learns logits that are this many times what it would answer alone."""
        return [self.head.expert_weights.get(name, 1) for name in self.experts]


class Network:
    """ATGC, as functions of its weights. They run on NumPy's arrays and on Keras's tensors alike."""

    def __init__(self, design: Design) -> None:
        self.design = design
        self.poolings = [
            Pooling(bag, sizes, heads=design.heads, outputs=design.outputs)
            for bag, sizes in zip(design.bags, design.sizes, strict=True)
        ]
        self.experts = [
            Expert(
                name, {which: self.poolings[which] for which in bags}, columns, design.head, design.outputs
            )
            for name, (bags, columns) in design.experts.items()
        ]
        self.head = {name: it for expert in self.experts for name, it in expert.parameters.items()}
        self.parameters = {name: it for p in self.poolings for name, it in p.parameters.items()} | self.head

    def logits(self, weights: Weights, sums: list[Sums], covariates: Tensor) -> Tensor:
        """`[samples, outputs]`, from each kind of bag's sums."""
        return sum(expert.logits(weights, sums, covariates) for expert in self.experts)

    def shares(self, weights: Weights, sums: list[Sums], covariates: Tensor) -> tuple[Tensor, ...]:
        """As an expert's: the logits, the baseline, the sample-level inputs' shares, and each bag's."""
        found = [expert.shares(weights, sums, covariates) for expert in self.experts]
        ops, of_bags, of_columns = namespace(covariates), dict[int, Tensor](), []
        for expert, (_, _, shares) in zip(self.experts, found, strict=True):
            edges = [0, *accumulate(expert.widths)]
            of_bags |= zip(expert.poolings, (shares[..., a:b] for a, b in pairwise(edges)), strict=True)
            of_columns.append(shares[..., edges[-1] :])
        order = np.argsort([column for expert in self.experts for column in expert.columns])
        return (
            sum(logits for logits, _, _ in found),
            sum(baseline for _, baseline, _ in found),
            ops.take(ops.concatenate(of_columns, axis=3), order, axis=3),
            *(of_bags[which] for which in sorted(of_bags)),
        )
