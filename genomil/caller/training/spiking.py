"""Mutations added to real alignments, placed as an aligner would have placed them."""

from array import array
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pysam

from genomil.caller.candidates import slide

_MATCH, _INSERT, _DELETE, _SOFT_CLIP, _HARD_CLIP = 0, 1, 2, 4, 5
_ALIGNED, _ON_READ, _ON_REFERENCE = (0, 7, 8), (0, 1, 4, 7, 8), (0, 2, 3, 7, 8)
_TRANSITIONS = dict(zip("ACGT", "GTAC", strict=True))
INDEL_SHARE, RUN_SHARE = 0.3, 0.08
REACH = 120
"""No mutation, with the repeat that it may slide in, is longer than this."""


class Mutation(NamedTuple):
    """Left-aligned VCF alleles at a 0-based position. An indel could lie up to `slide` bases further on."""

    position: int
    ref: str
    alt: str
    slide: int = 0

    @property
    def end(self) -> int:
        return self.position + len(self.ref) + self.slide

    def records(self) -> list[tuple[int, str, str]]:
        """1-based VCF records: a run of substitutions has one for each base."""
        if len(self.ref) != len(self.alt):
            return [(self.position + 1, self.ref, self.alt)]
        return [
            (self.position + 1 + at, *pair) for at, pair in enumerate(zip(self.ref, self.alt, strict=True))
        ]


def draw(sequence: str, at: int, room: int, rng: np.random.Generator) -> Mutation | None:
    """A random mutation within `room` bases from `at`, or None where the reference is unknown."""
    kind = rng.random()
    if kind >= INDEL_SHARE:
        at += int(rng.integers(room))
        ref = sequence[at : at + (int(rng.choice([2, 2, 2, 3])) if kind > 1 - RUN_SHARE else 1)]
        if not ref or set(ref) - set("ACGT"):
            return None
        others = [[_TRANSITIONS[base], *(other for other in "ACGT" if other != base)] for base in ref]
        return Mutation(at, ref, "".join(rng.choice(bases) for bases in others))
    if kind < 0.4 * INDEL_SHARE:
        # Slippage: a unit of the longest repeat at a few places tried, gained or lost.
        tried = [
            (at + int(offset), int(period))
            for offset in rng.integers(room, size=25)
            for period in (1, 2, 3, 4)
        ]
        at, length = max(
            tried, key=lambda it: _slide(sequence, it[0], sequence[it[0] + 1 : it[0] + 1 + it[1]], True)
        )
        length *= int(rng.choice([1, 1, 1, 1, 2, 3]))
        copied = True
    else:
        at += int(rng.integers(room))
        length = int(rng.integers(6, 51) if rng.random() < 0.15 else rng.geometric(0.45))
        copied = rng.random() < 0.5
    deleted = rng.random() < 0.55
    moved = (
        sequence[at + 1 : at + 1 + length] if deleted or copied else "".join(rng.choice(list("ACGT"), length))
    )
    if len(moved) < length or at >= len(sequence):
        return None
    while at > 0 and sequence[at] == moved[-1]:
        at, moved = at - 1, sequence[at] + moved[:-1]
    alleles = sequence[at] + moved, sequence[at]
    change = Mutation(at, *(alleles if deleted else alleles[::-1]), _slide(sequence, at, moved, deleted))
    return None if set(alleles[0]) - set("ACGT") or change.end - at > REACH else change


def _slide(sequence: str, anchor: int, moved: str, deleted: bool) -> int:
    start = anchor + 1 + (len(moved) if deleted else 0)
    return slide(moved, sequence[start : start + REACH])


def apply(read: pysam.AlignedSegment, change: Mutation) -> None:
    """Make a read carry a mutation, as far as it covers it."""
    cigar, bases, qualities = read.cigartuples, read.query_sequence, read.query_qualities
    if not cigar or not bases or not qualities:
        return
    position, index = read.reference_start, 0
    for number, (operation, span) in enumerate(cigar):
        offset = change.position - position
        if operation in _ALIGNED and len(change.ref) == len(change.alt):
            for step, base in enumerate(change.alt):
                at = index + offset + step
                # A sequencing error stays an error.
                if 0 <= offset + step < span and bases[at] == change.ref[step]:
                    bases = bases[:at] + base + bases[at + 1 :]
        elif operation in _ALIGNED and offset >= 0 and change.end < position + span:
            return _apply_indel(read, change, number, offset + 1, index + offset + 1)
        position += span * (operation in _ON_REFERENCE)
        index += span * (operation in _ON_READ)
    read.query_sequence, read.query_qualities = bases, qualities


def _apply_indel(read: pysam.AlignedSegment, change: Mutation, number: int, left: int, at: int) -> None:
    """Split operation `number` after `left` bases, which is after base `at` of the read."""
    cigar, bases, qualities = (
        read.cigartuples or [],
        read.query_sequence or "",
        read.query_qualities or array("B"),
    )
    lost, gained = len(change.ref) - 1, change.alt[1:]
    before, after, right = cigar[:number], cigar[number + 1 :], cigar[number][1] - left - lost
    read.query_sequence = bases[:at] + gained + bases[at + lost :]
    read.query_qualities = qualities[:at] + (qualities[at:] * 50)[: len(gained)] + qualities[at + lost :]
    # A gap costs an aligner more than a few matching bases earn, so it clips a short end instead.
    least = lost + len(gained) + 2
    if right - change.slide < least and _only_clips(after):
        kept = left + min(change.slide, right + len(gained))
        read.cigartuples = [*before, (_MATCH, kept), *_clip(left + len(gained) + right - kept, after)]
    elif left < least and _only_clips(before):
        read.reference_start += left + lost
        read.cigartuples = [*_clip(left + len(gained), before[::-1])[::-1], (_MATCH, right), *after]
    else:
        gap = (_DELETE, lost) if lost else (_INSERT, len(gained))
        read.cigartuples = [*before, (_MATCH, left), gap, (_MATCH, right), *after]


def _only_clips(operations: list[tuple[int, int]]) -> bool:
    return all(operation in (_SOFT_CLIP, _HARD_CLIP) for operation, _ in operations)


def _clip(length: int, outer: list[tuple[int, int]]) -> list[tuple[int, int]]:
    length += sum(span for operation, span in outer if operation == _SOFT_CLIP)
    hard = [part for part in outer if part[0] == _HARD_CLIP]
    return [(_SOFT_CLIP, length), *hard] if length else hard


def _table(rule: Callable[[int], int]) -> bytes:
    return bytes(rule(quality) for quality in range(256))


def _binned(levels: dict[int, int]) -> bytes:
    """Each quality becomes the value under the highest key that it reaches."""
    return _table(lambda quality: levels[max(low for low in levels if low <= quality)])


QUALITY_SCALES = {
    "as sequenced": _table(int),
    "four levels to 37": _binned({0: 2, 3: 12, 15: 23, 31: 37}),
    "four levels to 40": _binned({0: 2, 3: 12, 18: 24, 30: 40}),
    "eight levels": _binned({0: 2, 3: 6, 10: 15, 20: 22, 25: 27, 30: 33, 35: 37, 40: 40}),
    "recalibrated": _table(lambda quality: round(0.8 * quality)),
    "recalibrated to 10, 20 or 30": _binned({0: 2, 7: 10, 18: 20, 30: 30}),
}
