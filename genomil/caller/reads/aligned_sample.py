"""What the reads of a BAM or CRAM show at each position of a window."""

import numpy as np

from genomil.caller.reads.jit import jit
from genomil.caller.reads.mates import merge_mates
from genomil.caller.reads.memory import byte, trailing_zeros
from genomil.caller.reads.observations import (
    BASES,
    DELETION,
    INDELS,
    INSERTION,
    MAX_QUALITY,
    MIN_BASE_QUALITY,
    OBSERVATION,
    READ_END,
    REVERSE,
    SECOND_MATE,
    UNKNOWN,
    PileupColumns,
    as_index,
    as_int,
    extend_digest,
    indel_allele,
)
from genomil.caller.reads.records import (
    ALIGNED,
    AT_ONCE,
    CIGAR,
    END,
    FLAG,
    MAPPING,
    ON_READ,
    ON_REFERENCE,
    QUALITIES,
    RECORD,
    REVERSED,
    SECOND,
    SEQUENCE,
    START,
    nibble_at,
    nibbles_at,
    operation_at,
)

_INSERT, _DELETE, _PAD = 1, 2, 6
_NIBBLE_CODES = np.array([4, 0, 1, 4, 2, 4, 4, 4, 3, 4, 4, 4, 4, 4, 4, 4], np.uint8)


@jit()
def _following_indel(data: np.ndarray, step: int, stop: int, source: int) -> int:
    """The allele of the indel that the operations from `step` on begin with, or -1."""
    kind, length = -1, 0
    for at in range(step, stop, 4):
        operation, span = operation_at(data, at)
        if operation == _PAD:
            continue
        if operation not in (_INSERT, _DELETE) or kind not in (-1, operation):
            break
        kind, length = operation, length + span
    if length == 0:
        return -1
    if kind == _DELETE:
        return indel_allele(DELETION, length, 0)
    digest = 0
    for at in range(source, source + length):
        digest = extend_digest(digest, as_int(_NIBBLE_CODES[nibble_at(data, at)]))
    return indel_allele(INSERTION, length, digest)


@jit(nogil=True)
def _count(
    data: np.ndarray, reads: np.ndarray, bases: np.ndarray, origin: int
) -> tuple[np.ndarray, np.ndarray]:
    size = len(bases)
    differences, steps = np.zeros((size, 5), np.int32), np.zeros(size + 1, np.int64)
    # The reference packed as reads are, so that one comparison clears many bases.
    packed = np.zeros(size // 2 + AT_ONCE, np.uint8)
    for position in range(size):
        packed[position >> 1] |= (1 << bases[position] & 15) << 4 - 4 * (position & 1)
    for number in range(len(reads)):
        position, index = reads[number, START] - origin, 0
        steps[min(max(position, 0), size)] += 1
        steps[min(max(reads[number, END] - origin, 0), size)] -= 1
        sequence, qualities = reads[number, SEQUENCE], reads[number, QUALITIES]
        for step in range(reads[number, CIGAR], sequence, 4):
            operation, span = operation_at(data, step)
            if ALIGNED >> operation & 1 and span:
                shift, stop = position - index, index + min(span, size - position)
                for first in range(index + max(0, -position), stop, AT_ONCE):
                    seen = nibbles_at(data, 2 * sequence + first)
                    unlike = seen ^ nibbles_at(packed, first + shift)
                    unlike &= (1 << 4 * min(stop - first, AT_ONCE)) - 1
                    while unlike:
                        bit = trailing_zeros(unlike) & ~3
                        at, base = first + (bit >> 2), _NIBBLE_CODES[seen >> bit & 15]
                        if max(as_int(base), byte(bases, at + shift)) < UNKNOWN:
                            good = byte(data, qualities + at) >= MIN_BASE_QUALITY
                            differences[as_index(at + shift), base] += good
                        unlike &= ~(15 << bit)
                last = index + span - 1
                if (
                    step + 4 < sequence
                    and 0 <= last + shift < size
                    and byte(data, qualities + last) >= MIN_BASE_QUALITY
                ):
                    indel = _following_indel(data, step + 4, sequence, 2 * sequence + last + 1)
                    differences[last + shift, INDELS] += indel >= 0
            position += span * (ON_REFERENCE >> operation & 1)
            index += span * (ON_READ >> operation & 1)
    return differences, np.cumsum(steps[:size])


@jit(nogil=True)
def _gather(
    data: np.ndarray,
    reads: np.ndarray,
    bases: np.ndarray,
    origin: int,
    positions: np.ndarray,
    into: PileupColumns,
) -> None:
    observations, _, ends = into
    size = len(bases)
    before = np.zeros(size + 1, np.int32)  # for each base, how many of `positions` lie before it
    for position in positions:
        before[position + 1] = 1
    for position in range(size):
        before[position + 1] += before[position]
    for number in range(len(reads)):
        start, end = reads[number, START] - origin, reads[number, END] - origin
        if before[min(max(start, 0), size)] == before[min(max(end, 0), size)]:
            continue
        record, sequence, qualities = reads[number, RECORD], reads[number, SEQUENCE], reads[number, QUALITIES]
        flag, mapping = byte(data, record + FLAG), min(byte(data, record + MAPPING), MAX_QUALITY)
        kind = (REVERSE if flag & REVERSED else 0) | (SECOND_MATE if flag & SECOND else 0)
        position, index = start, 0
        for step in range(reads[number, CIGAR], sequence, 4):
            operation, span = operation_at(data, step)
            stop = position + span * (ON_REFERENCE >> operation & 1)
            if ALIGNED >> operation & 1:
                first, past = before[min(max(position, 0), size)], before[min(max(stop, 0), size)]
                for column in range(as_index(first), as_index(past)):
                    here = positions[column]
                    at = index + here - position
                    nibble, quality = nibble_at(data, 2 * sequence + at), byte(data, qualities + at)
                    # A faint base is written too, and then written over: that is quicker than asking.
                    seen = observations[as_index(ends[column])]
                    ends[column] += quality >= MIN_BASE_QUALITY
                    seen.allele, seen.read = _NIBBLE_CODES[nibble], number
                    seen.quality, seen.mapping, seen.flags = min(quality, MAX_QUALITY), mapping, kind
                    if nibble and position < here < stop - 1:
                        continue
                    if not nibble:  # "=", the reference's base
                        seen.allele = bases[here]
                    if here in (start, end - 1):
                        seen.flags |= READ_END
                    if here == stop - 1:
                        seen.source = 2 * sequence + at + 1
                        seen.allele = max(
                            seen.allele, _following_indel(data, step + 4, sequence, seen.source)
                        )
            position = stop
            index += span * (ON_READ >> operation & 1)


class AlignedSample:
    """Usable reads over a window that starts at `origin`. It changes `data`, and makes no copy."""

    def __init__(self, data: np.ndarray, reads: np.ndarray, bases: np.ndarray, origin: int) -> None:
        merge_mates(data, reads)
        self._data, self._inputs = data, (data, reads, bases, origin)
        self.differences, self.coverage = _count(*self._inputs)

    def columns(self, positions: np.ndarray) -> PileupColumns:
        room = self.coverage[positions]
        starts = np.cumsum(room) - room
        columns = PileupColumns(np.empty(room.sum(), OBSERVATION), starts, starts.copy())
        _gather(*self._inputs, positions, columns)
        return columns

    def inserted(self, source: int, length: int) -> str:
        at = np.arange(source, source + length)
        return "".join(BASES[code] for code in _NIBBLE_CODES[self._data[at >> 1] >> 4 * (1 - at % 2) & 15])
