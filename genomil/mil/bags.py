"""Bags of instances as flat arrays, and their packing into blocks of one length."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

BLOCK = 32
"""Instances per block. A block belongs to one bag, so that it pools as one matrix product."""
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Bags:
    """One bag per sample: bag `i` holds the instances `starts[i]:stops[i]`. Bags may share instances."""

    inputs: list[np.ndarray]
    """One array per feature, each `[instances, ...]`."""
    counts: np.ndarray
    """`[instances]`: how many equal instances each stands for. 0 leaves it out."""
    starts: np.ndarray
    stops: np.ndarray

    @classmethod
    def of(cls, inputs: list[np.ndarray], sizes: np.ndarray, counts: np.ndarray | None = None) -> Self:
        """Bags of the given sizes, laid end to end."""
        stops = np.cumsum(sizes)
        counts = np.ones(len(inputs[0])) if counts is None else counts
        return cls(inputs, counts.astype(np.float32), stops - sizes, stops)

    def __len__(self) -> int:
        return len(self.starts)

    def select(self, samples: np.ndarray | slice) -> Self:
        return replace(self, starts=self.starts[samples], stops=self.stops[samples])

    def members(self) -> tuple[np.ndarray, np.ndarray]:
        """Every instance that is not left out, and the bag that it is in, bag by bag."""
        sizes = self.stops - self.starts
        owners = np.repeat(np.arange(len(sizes)), sizes)
        rows = np.arange(len(owners)) + (self.stops - np.cumsum(sizes))[owners]
        present = self.counts[rows] > 0
        return rows[present], owners[present]

    def distinct(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray | slice]:
        """`members` with a bag's equal instances as one, their counts, and each member's place among them."""
        rows, owners = self.members()
        # Only category codes repeat enough to pay for the search.
        if any(values.ndim > 1 for values in self.inputs):
            return rows, owners, self.counts[rows], slice(None)
        keys = owners.astype(np.uint64)
        for values in self.inputs:
            keys *= _MIXER
            keys += values.take(rows).astype(np.uint64)
        places, found = pd.factorize(keys)
        kept = np.empty(len(found), np.intp)
        kept[places] = np.arange(len(places))
        return rows[kept], owners[kept], np.bincount(places, self.counts[rows], len(found)), places


@dataclass(frozen=True)
class Samples:
    """All that a network reads about some samples."""

    bags: list[Bags]
    covariates: np.ndarray
    """`[samples, inputs]`: sample-level inputs, 0 where not known."""

    def __len__(self) -> int:
        return len(self.covariates)

    def select(self, samples: np.ndarray | slice) -> "Samples":
        return Samples([bags.select(samples) for bags in self.bags], self.covariates[samples])


@dataclass(frozen=True)
class Blocks:
    """Where each instance sits among blocks of `BLOCK` slots. Empty slots have a count of 0."""

    rows: np.ndarray
    """`[blocks, BLOCK]`: the instance in each slot."""
    counts: np.ndarray
    """`[blocks, BLOCK]`"""
    owners: np.ndarray
    """`[blocks]`: the bag of each block, in rising order."""

    @classmethod
    def pack(cls, rows: np.ndarray, owners: np.ndarray, counts: np.ndarray, *, multiple: int) -> Self:
        """Pack instances, listed bag by bag, into a `multiple` of blocks. Spare blocks go to the last bag."""
        sizes = np.bincount(owners, minlength=1)
        blocks = -(-sizes // BLOCK)
        padding = blocks * BLOCK - sizes
        slots = np.arange(len(rows)) + (np.cumsum(padding) - padding)[owners]
        total = max(1, -(-blocks.sum() // multiple)) * multiple
        blocks[-1] += total - blocks.sum()
        packed = cls(
            np.zeros((total, BLOCK), np.intp),
            np.zeros((total, BLOCK), np.float32),
            np.repeat(np.arange(len(blocks), dtype=np.int32), blocks),
        )
        packed.rows.reshape(-1)[slots] = rows
        packed.counts.reshape(-1)[slots] = counts
        return packed


def gather(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """`values[rows]`, also where there are no instances at all and every slot is empty."""
    if not len(values):
        return np.zeros(rows.shape + values.shape[1:], values.dtype)
    return values.take(rows, axis=0)
