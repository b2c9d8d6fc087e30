"""BAM records, as laid out in section 4.2 of the SAM specification, and the table of the usable ones.

The rules for which reads count are those of `samtools mpileup -B -q 10`. `filter_reads` checks
every length in a record, so the passes that follow it need no bounds checks.
"""

import numpy as np

from genomil.caller.reads.jit import jit
from genomil.caller.reads.memory import byte, integer, move, short, word
from genomil.caller.reads.observations import MIN_MAPPING_QUALITY

PAST_CONTIG = 2**40
DAMAGED = -2
FIXED_BYTES, MAX_RECORD_BYTES = 36, 2**26

PAIRED, PROPER, MATE_UNMAPPED, REVERSED, SECOND = 1, 2, 8, 16, 128
_UNUSABLE = 4 | 256 | 512 | 1024  # unmapped, secondary, failed, duplicate
# Sets of CIGAR operations, one bit each.
ALIGNED, ON_READ, ON_REFERENCE = 0b110000001, 0b110010011, 0b110001101
# Columns of the table of reads: positions on the contig, then offsets into the bytes.
START, END, RECORD, CIGAR, SEQUENCE, QUALITIES, PAST = range(7)
# Where a record's fixed fields lie.
CONTIG, POSITION, NAME_BYTES, MAPPING, OPERATIONS, FLAG, LENGTH = 4, 8, 12, 13, 16, 18, 20
MATE_CONTIG, MATE_POSITION = 24, 28
AT_ONCE = 15  # bases in a word, wherever in a byte the first of them lies
_LOW_NIBBLES = 0x0F0F0F0F0F0F0F0F


@jit()
def operation_at(data: np.ndarray, at: int) -> tuple[int, int]:
    both = integer(data, at) & 0xFFFFFFFF
    return both & 15, both >> 4


@jit()
def nibble_at(data: np.ndarray, at: int) -> int:
    """The 4-bit base at `at`, counted in half bytes."""
    return byte(data, at >> 1) >> (4 - 4 * (at & 1)) & 15


@jit()
def nibbles_at(data: np.ndarray, at: int) -> int:
    """The AT_ONCE bases from `at` on, the first in the lowest bits."""
    both = word(data, at >> 1)
    return ((both & _LOW_NIBBLES) << 4 | both >> 4 & _LOW_NIBBLES) >> 4 * (at & 1)


@jit(nogil=True)
def filter_reads(
    data: np.ndarray, contig: int, start: int, last: int, kept: np.ndarray, reads: np.ndarray, count: int
) -> tuple[int, int, int]:
    """Add the usable records that end after `start`, less their tags, to the `count` that are `kept`.

    Returns the new count, the bytes used up, and the position of the last record. That is PAST_CONTIG
    after the contig's last record, and DAMAGED at one that cannot be.
    """
    at, to = 0, reads[count - 1, PAST] if count else 0
    while at + FIXED_BYTES <= len(data):
        size, position, length = integer(data, at), integer(data, at + POSITION), integer(data, at + LENGTH)
        cigar = FIXED_BYTES + byte(data, at + NAME_BYTES)
        sequence = cigar + 4 * short(data, at + OPERATIONS)
        qualities = sequence + (length + 1) // 2
        if length < 0 or size > MAX_RECORD_BYTES or qualities + length > 4 + size:
            return count, at, DAMAGED
        if at + 4 + size > len(data):
            break
        if integer(data, at + CONTIG) != contig:
            return count, at, PAST_CONTIG
        if position < last:
            return count, at, DAMAGED
        last, flag = position, short(data, at + FLAG)
        anomalous = flag & PAIRED and not flag & PROPER
        if length and not (flag & _UNUSABLE or anomalous) and byte(data, at + MAPPING) >= MIN_MAPPING_QUALITY:
            end, bases, past = position, 0, qualities + length
            for step in range(at + cigar, at + sequence, 4):
                operation, span = operation_at(data, step)
                end += span * (ON_REFERENCE >> operation & 1)
                bases += span * (ON_READ >> operation & 1)
            if bases != length and sequence > cigar:
                return count, at, DAMAGED
            if end > max(start, position):
                move(kept, to, data, at, past)
                for column, value in enumerate(
                    (position, end, to, to + cigar, to + sequence, to + qualities)
                ):
                    reads[count, column] = value
                to = reads[count, PAST] = to + past
                count += 1
        at += 4 + size
    return count, at, last


@jit(nogil=True)
def keep_past(kept: np.ndarray, reads: np.ndarray, start: int) -> int:
    """Move the reads that end after `start` to the front. Returns how many they are."""
    count = to = 0
    for number in range(len(reads)):
        if reads[number, END] > start:
            record = reads[number, RECORD]
            move(kept, to, kept, record, reads[number, PAST] - record)
            for column in range(PAST + 1):
                reads[count, column] = reads[number, column] + (to - record if column >= RECORD else 0)
            count, to = count + 1, reads[count, PAST]
    return count


@jit(nogil=True)
def first_crowded(reads: np.ndarray, start: int, depth: int) -> int:
    """The first start of a read where `depth` of those that end after `start` may lie, or PAST_CONTIG."""
    starts, count, longest = np.empty(len(reads), np.int64), 0, 0
    for number in range(len(reads)):
        if reads[number, END] > start:
            starts[count], longest = (
                reads[number, START],
                max(longest, reads[number, END] - reads[number, START]),
            )
            count += 1
            # Reads that share a base start within the longest one's length of each other.
            if count >= depth and starts[count - 1] - starts[count - depth] < longest:
                return starts[count - 1]
    return PAST_CONTIG
