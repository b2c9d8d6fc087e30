"""Compiled passes over BAM records, as laid out in section 4.2 of the SAM specification.

The rules for which reads and bases count are those of `samtools mpileup -B -q 10`. `filter_reads` checks
every length in a record, so the passes that follow it need no bounds checks.
"""

import numpy as np

from genomil.caller.reads.jit import jit
from genomil.caller.reads.observations import (
    BASES,
    DELETION,
    INDELS,
    INSERTION,
    MAX_QUALITY,
    MIN_BASE_QUALITY,
    MIN_MAPPING_QUALITY,
    OBSERVATION,
    READ_END,
    REVERSE,
    SECOND_MATE,
    UNKNOWN,
    PileupColumns,
    as_int,
    extend_digest,
    indel_allele,
)

PAST_CONTIG = 2**40
DAMAGED = -2
MAX_RECORD_BYTES = 2**26

_PAIRED, _PROPER, _MATE_UNMAPPED, _REVERSED, _SECOND = 1, 2, 8, 16, 128
_UNUSABLE = 4 | 256 | 512 | 1024  # unmapped, secondary, failed, duplicate
_INSERT, _DELETE, _PAD = 1, 2, 6
# Sets of CIGAR operations, one bit each.
_ALIGNED, _ON_READ, _ON_REFERENCE = 0b110000001, 0b110010011, 0b110001101
_NIBBLE_CODES = np.array([4, 0, 1, 4, 2, 4, 4, 4, 3, 4, 4, 4, 4, 4, 4, 4], np.uint8)
# Columns of the table of reads: positions on the contig, then offsets into the bytes.
START, END, RECORD, CIGAR, SEQUENCE, QUALITIES = range(6)


@jit(inline="always")
def _short(data: np.ndarray, at: int) -> int:
    return as_int(data[at]) | as_int(data[at + 1]) << 8


@jit(inline="always")
def _int(data: np.ndarray, at: int) -> int:
    return as_int(np.int32(_short(data, at) | _short(data, at + 2) << 16))


@jit(inline="always")
def _operation(data: np.ndarray, at: int) -> tuple[int, int]:
    word = _short(data, at) | _short(data, at + 2) << 16
    return word & 15, word >> 4


@jit(inline="always")
def _nibble(data: np.ndarray, at: int) -> int:
    """The 4-bit base at `at`, counted in half bytes."""
    return as_int(data[at >> 1]) >> (4 - 4 * (at & 1)) & 15


@jit(nogil=True)
def filter_reads(data: np.ndarray, contig: int, start: int, last: int) -> tuple[np.ndarray, int, int]:
    """The usable reads that end after `start`, the bytes used up, and the position of the last record.

    That position is PAST_CONTIG after the contig's last record, and DAMAGED at one that cannot be.
    """
    reads = np.empty((len(data) // 36 + 1, 6), np.int64)
    count = at = 0
    while at + 36 <= len(data):
        size, position, length = _int(data, at), _int(data, at + 8), _int(data, at + 20)
        cigar = at + 36 + data[at + 12]
        sequence = cigar + 4 * _short(data, at + 16)
        qualities = sequence + (length + 1) // 2
        if length < 0 or size > MAX_RECORD_BYTES or qualities + length > at + 4 + size:
            return reads[:0], at, DAMAGED
        if at + 4 + size > len(data):
            break
        if _int(data, at + 4) != contig:
            last = PAST_CONTIG
            break
        if position < last:
            return reads[:0], at, DAMAGED
        last, flag = position, _short(data, at + 18)
        anomalous = flag & _PAIRED and not flag & _PROPER
        if length and not flag & _UNUSABLE and not anomalous and data[at + 13] >= MIN_MAPPING_QUALITY:
            end, bases = position, 0
            for word in range(cigar, sequence, 4):
                operation, span = _operation(data, word)
                end += span * (_ON_REFERENCE >> operation & 1)
                bases += span * (_ON_READ >> operation & 1)
            if bases != length and sequence > cigar:
                return reads[:0], at, DAMAGED
            if end > max(start, position):
                reads[count] = position, end, at, cigar, sequence, qualities
                count += 1
        at += 4 + size
    return reads[:count].copy(), at, last


@jit(inline="always")
def _name_hash(data: np.ndarray, record: int) -> int:
    value = 0
    for at in range(record + 36, record + 35 + data[record + 12]):
        value = (value * 31 + data[at]) & 0xFFFFFFFFFFFF
    return value


@jit()
def _first_mate_wins(name_hash: int) -> bool:
    """The coin that htslib tosses for a pair, so that both keep the same mate: Wang's hash of the name's."""
    key = name_hash & 0xFFFFFFFF
    key = (key + ~(key << 15)) & 0xFFFFFFFF
    key ^= key >> 10
    key = (key * 9) & 0xFFFFFFFF
    key ^= key >> 6
    key = (key + ~(key << 11)) & 0xFFFFFFFF
    return bool((key ^ key >> 16) & 1)


@jit()
def _merge_pair(data: np.ndarray, first: np.ndarray, second: np.ndarray, first_wins: bool) -> None:
    position_a, index_a = first[START], 0
    for word_a in range(first[CIGAR], first[SEQUENCE], 4):
        operation_a, span_a = _operation(data, word_a)
        position_b, index_b = second[START], 0
        for word_b in range(second[CIGAR], second[SEQUENCE], 4):
            operation_b, span_b = _operation(data, word_b)
            if _ALIGNED >> operation_a & _ALIGNED >> operation_b & 1:
                for position in range(
                    max(position_a, position_b), min(position_a + span_a, position_b + span_b)
                ):
                    a, b = index_a + position - position_a, index_b + position - position_b
                    agree = _nibble(data, 2 * first[SEQUENCE] + a) == _nibble(data, 2 * second[SEQUENCE] + b)
                    a, b = first[QUALITIES] + a, second[QUALITIES] + b
                    keep_first = first_wins if agree or data[a] == data[b] else data[a] > data[b]
                    kept, lost = (a, b) if keep_first else (b, a)
                    data[kept] = min(as_int(data[a]) + data[b], 200) if agree else int(0.8 * data[kept])
                    data[lost] = 0
            position_b += span_b * (_ON_REFERENCE >> operation_b & 1)
            index_b += span_b * (_ON_READ >> operation_b & 1)
        position_a += span_a * (_ON_REFERENCE >> operation_a & 1)
        index_a += span_a * (_ON_READ >> operation_a & 1)


@jit(nogil=True)
def _merge_mates(data: np.ndarray, reads: np.ndarray) -> None:
    """Where mates overlap, one speaks for both: with their summed quality, or less if they disagree."""
    waiting = {-1: -1}
    reach = -1  # no waiting read ends later than this
    for index in range(len(reads)):
        read = reads[index]
        record = read[RECORD]
        flag, mate = _short(data, record + 18), _int(data, record + 28)
        if not flag & _PROPER or flag & _MATE_UNMAPPED or _int(data, record + 24) != _int(data, record + 4):
            continue
        if mate >= read[END] or (mate < read[START] and reach <= read[START]):
            continue
        name = _name_hash(data, record)
        if name in waiting:
            _merge_pair(data, reads[waiting[name]], read, _first_mate_wins(name))
            waiting.pop(name)
        elif mate >= read[START]:
            waiting[name] = index
            reach = max(reach, read[END])


@jit()
def _following_indel(data: np.ndarray, word: int, stop: int, source: int) -> int:
    """The allele of the indel that the operations from `word` on begin with, or -1."""
    kind, length = -1, 0
    for at in range(word, stop, 4):
        operation, span = _operation(data, at)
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
        digest = extend_digest(digest, as_int(_NIBBLE_CODES[_nibble(data, at)]))
    return indel_allele(INSERTION, length, digest)


@jit(nogil=True)
def _count(
    data: np.ndarray, reads: np.ndarray, bases: np.ndarray, origin: int
) -> tuple[np.ndarray, np.ndarray]:
    size = len(bases)
    differences, steps = np.zeros((size, 5), np.int32), np.zeros(size + 1, np.int64)
    # The reference packed as reads are, so that one comparison clears two bases.
    packed = np.zeros(size, np.uint8)
    for position in range(size - 1):
        packed[position] = (1 << bases[position] & 15) << 4 | 1 << bases[position + 1] & 15
    for read in reads:
        position, index = read[START] - origin, 0
        steps[min(max(position, 0), size)] += 1
        steps[min(max(read[END] - origin, 0), size)] -= 1
        sequence, qualities = read[SEQUENCE], read[QUALITIES]
        for word in range(read[CIGAR], sequence, 4):
            operation, span = _operation(data, word)
            if _ALIGNED >> operation & 1 and span:
                shift, stop = position - index, index + min(span, size - position)
                at = index + max(0, -position)
                while at < stop:
                    while at & 1 == 0 and at + 2 < stop:
                        if data[np.uint64(sequence + (at >> 1))] != packed[np.uint64(at + shift)]:
                            break
                        at += 2
                    base, expected = _NIBBLE_CODES[_nibble(data, 2 * sequence + at)], bases[at + shift]
                    if base != expected and max(base, expected) < UNKNOWN:
                        differences[at + shift, base] += data[qualities + at] >= MIN_BASE_QUALITY
                    at += 1
                last = index + span - 1
                if (
                    word + 4 < sequence
                    and 0 <= last + shift < size
                    and data[qualities + last] >= MIN_BASE_QUALITY
                ):
                    indel = _following_indel(data, word + 4, sequence, 2 * sequence + last + 1)
                    differences[last + shift, INDELS] += indel >= 0
            position += span * (_ON_REFERENCE >> operation & 1)
            index += span * (_ON_READ >> operation & 1)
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
    first = 0
    for number in range(len(reads)):
        read = reads[number]
        position, index, sequence = read[START] - origin, 0, read[SEQUENCE]
        while first < len(positions) and positions[first] < position:
            first += 1
        if first == len(positions):
            break
        if positions[first] >= read[END] - origin:
            continue
        column, record = first, read[RECORD]
        flag = data[record + 18]
        kind = (REVERSE if flag & _REVERSED else 0) | (SECOND_MATE if flag & _SECOND else 0)
        for word in range(read[CIGAR], sequence, 4):
            operation, span = _operation(data, word)
            stop = position + span * (_ON_REFERENCE >> operation & 1)
            while column < len(positions) and positions[column] < stop:
                here = positions[column]
                at = index + here - position
                if _ALIGNED >> operation & 1 and data[read[QUALITIES] + at] >= MIN_BASE_QUALITY:
                    nibble = _nibble(data, 2 * sequence + at)
                    allele = as_int(_NIBBLE_CODES[nibble] if nibble else bases[here])
                    if here == stop - 1:
                        allele = max(
                            allele, _following_indel(data, word + 4, sequence, 2 * sequence + at + 1)
                        )
                    seen = into.observations[into.ends[column]]
                    into.ends[column] += 1
                    seen.allele, seen.source, seen.read = allele, 2 * sequence + at + 1, number
                    seen.quality = min(data[read[QUALITIES] + at], MAX_QUALITY)
                    seen.mapping = min(data[record + 13], MAX_QUALITY)
                    seen.flags = kind | READ_END * (here + origin in (read[START], read[END] - 1))
                column += 1
            position = stop
            index += span * (_ON_READ >> operation & 1)


class AlignedSample:
    """Usable reads over a window that starts at `origin`. It takes over `data`, and changes it."""

    def __init__(self, data: np.ndarray, reads: np.ndarray, bases: np.ndarray, origin: int) -> None:
        _merge_mates(data, reads)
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
