"""What reads show at each position. Alignments and pileup text both come to this one form.

An indel is seen once, at the base before it. A read is not seen at the bases that it deletes or skips.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, cast

import numpy as np
from numba.extending import register_jitable

from genomil.caller.reads.jit import jit

# The defaults of `samtools mpileup -B -q 10`, which the paper uses.
MIN_MAPPING_QUALITY = 10
MIN_BASE_QUALITY = 13
MAX_QUALITY = 93
MAX_DEPTH = 1_000_000
MARGIN = 128
"""Bases of context kept on each side of the positions being called."""

BASES = "ACGTN"
UNKNOWN, DELETION, INSERTION = 4, 5, 6
INDELS = 4
"""The last column of `SampleReads.differences`, after the four bases."""
REVERSE, READ_END, SECOND_MATE = 1, 2, 4
"""An observation's flags. A pileup does not say which mate a read is."""

OBSERVATION = np.dtype(
    [
        ("allele", "i4"),  # a base, or an indel after this base: see `indel_allele`
        ("source", "u4"),  # of an insertion alone: where the sample keeps its bases
        ("read", "i4"),
        ("quality", "u1"),
        ("mapping", "u1"),
        ("flags", "u1"),
    ],
    align=True,
)

as_int = cast(Callable[[Any], int], np.int64)
"""For compiled code, which keeps a byte unsigned where Python would make it an int."""
as_index = cast(Callable[[Any], int], np.uint64)
"""For its innermost loops, where an index with a sign is tested for counting from the end."""

CODES = np.full(256, UNKNOWN, np.uint8)
CODES[list(b"ACGTacgt")] = [0, 1, 2, 3] * 2


class PileupColumns(NamedTuple):
    """Column `i` is `observations[starts[i]:ends[i]]`, in the order of the reads."""

    observations: np.ndarray
    starts: np.ndarray
    ends: np.ndarray


class SampleReads(Protocol):
    """One sample's reads over a window. Positions count from the window's first base."""

    differences: np.ndarray
    """(positions, 5): reads with A, C, G or T where the reference has another base, and with an indel."""
    coverage: np.ndarray
    """(positions,): no column is longer than this."""

    def columns(self, positions: np.ndarray) -> PileupColumns:
        """The observations at sorted, distinct positions."""

    def inserted(self, source: int, length: int) -> str:
        """The bases of an insertion."""


@dataclass(frozen=True)
class Window:
    """Both samples over a stretch of a contig, which reaches MARGIN bases past all that is `wanted`."""

    contig: str
    start: int
    bases: np.ndarray
    wanted: np.ndarray
    tumor: SampleReads
    normal: SampleReads
    sequence: Callable[[int, int], str]
    """Reference bases by contig position, which may reach further than the window."""


def encode(sequence: str, start: int, end: int) -> np.ndarray:
    """Base codes for `start` to `end`, given the part of that which lies on the contig."""
    padded = ("N" * max(0, -start) + sequence).ljust(end - start, "N")
    return CODES[np.frombuffer(padded.encode("ascii", "replace"), np.uint8)]


@jit()
def indel_allele(kind: int, length: int, digest: int) -> int:
    """One number for an indel. `digest` tells apart insertions of one length."""
    return kind | min(length, 4095) << 3 | digest << 15


@jit()
def extend_digest(digest: int, base: int) -> int:
    return (digest * 5 + base) % 65521


@register_jitable
def indel_length(allele: Any) -> Any:
    """Of an allele, or an array of them. Python calls this too, and needs no compiler for it."""
    return allele >> 3 & 4095
