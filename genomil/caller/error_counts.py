"""What a scan counts so that a pair's errors can be learned from it. The counts add up over windows."""

from typing import Any, NamedTuple, Self

import numpy as np

from genomil.caller.reads.jit import jit
from genomil.caller.reads.observations import REVERSE, SECOND_MATE, UNKNOWN, PileupColumns

STRIDE = 16
"""Errors are counted at one position in this many."""
READ_KINDS = "forward first mates", "reverse first mates", "forward second mates", "reverse second mates"
QUALITY_EDGES = 20, 30, 40
QUALITY_BINS = len(QUALITY_EDGES) + 1
CLASSES = len(READ_KINDS) * QUALITY_BINS
GROUP = 16


class ErrorCounts(NamedTuple):
    bases: np.ndarray
    """(tumor and normal, reference base, base read, `base_class`)."""
    groups: np.ndarray
    """(reference base, base read, times): the groups of GROUP reads of the normal that show it so often."""

    @classmethod
    def empty(cls) -> Self:
        return cls(np.zeros((2, 4, 4, CLASSES), np.int64), np.zeros((4, 4, GROUP + 1), np.int64))


@jit(inline="always")
def base_class(read: Any) -> int:
    """An observation's kind of read and bin of quality, as one number below CLASSES."""
    kind = (read.flags & REVERSE > 0) + 2 * (read.flags & SECOND_MATE > 0)
    low, middle, high = QUALITY_EDGES
    return kind * QUALITY_BINS + (read.quality >= low) + (read.quality >= middle) + (read.quality >= high)


@jit(inline="always")
def _has_variant(differences: np.ndarray, depth: int) -> bool:
    return max(differences[0], differences[1], differences[2], differences[3]) >= max(3, 0.2 * depth)


@jit(nogil=True)
def count_errors(
    samples: tuple[PileupColumns, PileupColumns],
    differences: tuple[np.ndarray, np.ndarray],
    positions: np.ndarray,
    bases: np.ndarray,
    sampled: np.ndarray,
    into: ErrorCounts,
) -> None:
    """Add the `sampled` ones among `positions`, but for those where either sample has a variant."""
    tumor, normal = samples
    seen = np.zeros(4, np.int64)
    for index, position in enumerate(positions):
        if (
            not sampled[index]
            or _has_variant(differences[0][position], tumor.ends[index] - tumor.starts[index])
            or _has_variant(differences[1][position], normal.ends[index] - normal.starts[index])
        ):
            continue
        base, grouped = bases[position], 0
        for at in range(tumor.starts[index], tumor.ends[index]):
            read = tumor.observations[at]
            if read.allele < UNKNOWN:
                into.bases[0, base, read.allele, base_class(read)] += 1
        seen[:] = 0
        for at in range(normal.starts[index], normal.ends[index]):
            read = normal.observations[at]
            if read.allele < UNKNOWN:
                into.bases[1, base, read.allele, base_class(read)] += 1
                seen[read.allele] += 1
                grouped += 1
                if grouped % GROUP == 0:
                    for allele in range(4):
                        into.groups[base, allele, seen[allele]] += 1
                        seen[allele] = 0
