"""Mates that overlap read one molecule twice, so they count once, as in `samtools mpileup`."""

import numpy as np

from genomil.caller.reads.jit import jit
from genomil.caller.reads.memory import byte, integer, short
from genomil.caller.reads.observations import (
    as_index,
    as_int,
)
from genomil.caller.reads.records import (
    ALIGNED,
    AT_ONCE,
    CIGAR,
    CONTIG,
    END,
    FIXED_BYTES,
    FLAG,
    MATE_CONTIG,
    MATE_POSITION,
    MATE_UNMAPPED,
    NAME_BYTES,
    ON_READ,
    ON_REFERENCE,
    PROPER,
    QUALITIES,
    RECORD,
    SEQUENCE,
    START,
    nibbles_at,
    operation_at,
)

_CHAINS = 2**16


@jit()
def _name_hash(data: np.ndarray, record: int) -> int:
    value = 0
    for at in range(byte(data, record + NAME_BYTES) - 1):
        value = value * 31 + byte(data, record + FIXED_BYTES + at)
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
def _merge_pair(data: np.ndarray, reads: np.ndarray, first: int, second: int) -> None:
    """Where the two agree, or are equally sure, the `first` speaks."""
    bases_a, bases_b = reads[first, SEQUENCE], reads[second, SEQUENCE]
    qualities_a, qualities_b = reads[first, QUALITIES], reads[second, QUALITIES]
    position_a, index_a = reads[first, START], 0
    for step_a in range(reads[first, CIGAR], bases_a, 4):
        operation_a, span_a = operation_at(data, step_a)
        position_b, index_b = reads[second, START], 0
        for step_b in range(reads[second, CIGAR], bases_b, 4):
            operation_b, span_b = operation_at(data, step_b)
            if ALIGNED >> operation_a & ALIGNED >> operation_b & 1:
                stop = min(position_a + span_a, position_b + span_b)
                for position in range(max(position_a, position_b), stop, AT_ONCE):
                    a, b = index_a + position - position_a, index_b + position - position_b
                    unlike = nibbles_at(data, 2 * bases_a + a) ^ nibbles_at(data, 2 * bases_b + b)
                    for at in range(min(stop - position, AT_ONCE)):
                        kept, lost = as_index(qualities_a + a + at), as_index(qualities_b + b + at)
                        if not unlike >> 4 * at & 15:
                            data[kept], data[lost] = min(as_int(data[kept]) + data[lost], 200), 0
                        elif data[kept] >= data[lost]:
                            data[kept], data[lost] = int(0.8 * data[kept]), 0
                        else:
                            data[kept], data[lost] = 0, int(0.8 * data[lost])
            position_b += span_b * (ON_REFERENCE >> operation_b & 1)
            index_b += span_b * (ON_READ >> operation_b & 1)
        position_a += span_a * (ON_REFERENCE >> operation_a & 1)
        index_a += span_a * (ON_READ >> operation_a & 1)


@jit(nogil=True)
def merge_mates(data: np.ndarray, reads: np.ndarray) -> None:
    """Where mates overlap, one speaks for both: with their summed quality, or less if they disagree.

    Merged mates lose their flag of a proper pair, so that the next window leaves them as they are.
    """
    # The reads that wait for a mate, chained by their name's hash. A dict takes several times as long.
    latest = np.full(_CHAINS, -1, np.int32)
    earlier, names = np.empty(len(reads), np.int32), np.empty(len(reads), np.int64)
    reach = -1  # no waiting read ends later than this
    for number in range(len(reads)):
        start, end, record = reads[number, START], reads[number, END], reads[number, RECORD]
        flag, mate = short(data, record + FLAG), integer(data, record + MATE_POSITION)
        if mate >= end or (mate < start and reach <= start) or not flag & PROPER or flag & MATE_UNMAPPED:
            continue
        if integer(data, record + MATE_CONTIG) != integer(data, record + CONTIG):
            continue
        name = names[number] = _name_hash(data, record)
        chain = name % _CHAINS
        other = latest[chain]
        while other >= 0 and not (names[other] == name and data[reads[other, RECORD] + FLAG] & PROPER):
            other = earlier[other]
        if other >= 0:
            first, second = (as_int(other), number) if _first_mate_wins(name) else (number, as_int(other))
            _merge_pair(data, reads, first, second)
            data[reads[other, RECORD] + FLAG] ^= PROPER
            data[record + FLAG] ^= PROPER
        elif mate >= start:
            earlier[number], latest[chain], reach = latest[chain], number, max(reach, end)
