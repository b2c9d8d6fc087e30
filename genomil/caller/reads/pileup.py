"""The text of `samtools mpileup -s TUMOR NORMAL`, with or without `-O`, read token by token."""

import gzip
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from genomil.caller.reads.jit import jit
from genomil.caller.reads.observations import (
    BASES,
    CODES,
    DELETION,
    INDELS,
    INSERTION,
    MARGIN,
    MAX_DEPTH,
    MAX_QUALITY,
    MIN_BASE_QUALITY,
    MIN_MAPPING_QUALITY,
    OBSERVATION,
    READ_END,
    REVERSE,
    UNKNOWN,
    PileupColumns,
    as_int,
    extend_digest,
    indel_allele,
)
from genomil.core.errors import InputError

COMMAND = "samtools mpileup -B -q 10 -d 0 -s -f REFERENCE TUMOR NORMAL"
BLOCK_BYTES = 2**24
MAX_LINE_BYTES = 2**25
MAX_BLOCK_BYTES = 2**28

_PROBLEMS = (
    "",
    "does not have the 11 or 13 tab-separated columns of a tumor and a normal with mapping qualities",
    "has a position or a depth that is not a whole number",
    "does not have as many bases, base qualities and mapping qualities as its depth says",
    "has a character that is no part of a pileup's bases or qualities",
    "is out of order",
    f"is deeper than the limit of {MAX_DEPTH:,} reads",
)
_COLUMNS, _NUMBER, _COUNT, _CHARACTER, _ORDER, _DEPTH = range(1, 7)
_TAB, _NEWLINE, _RETURN, _ZERO, _NINE, _LOWEST = b"\t\n\r09!"
_BEGINS, _ENDS, _PLUS, _MINUS, _SAME, _SAME_REVERSE = b"^$+-.,"
_NO_BASE = tuple(b"*#><")
_LETTERS = np.array([chr(code).isalpha() and code < 128 for code in range(256)])
_LOWER = ord("a")
# Columns of the table of lines. The fields follow, as offsets to their first byte.
POSITION, BASE, NEW_CONTIG, WIDTH, FIELDS = range(5)


@dataclass(frozen=True)
class PileupBlock:
    """Whole lines of a pileup. The first `lead` and the last `trail` are only context for the others."""

    name: str
    text: bytes
    first_line: int
    lead: int
    trail: int


def blocks(path: Path, *, size: int = BLOCK_BYTES) -> Iterator[tuple[PileupBlock, int]]:
    """A plain or gzipped pileup in overlapping blocks, each with how far into the file it reaches."""
    with path.open("rb") as raw:
        file = gzip.GzipFile(fileobj=raw) if raw.peek(2)[:2] == b"\x1f\x8b" else raw
        lines: list[bytes] = []
        first_line, lead, held, fresh = 1, 0, 0, 0
        try:
            if file.peek(4).startswith((b"BAM\1", b"CRAM")):
                raise InputError(
                    f"{path.name} holds alignments, not a pileup. Give it as the tumor or the normal."
                )
            while line := file.readline(MAX_LINE_BYTES):
                if not line.endswith(b"\n"):
                    cause = (
                        f"longer than {MAX_LINE_BYTES >> 20} MB" if len(line) == MAX_LINE_BYTES else "cut off"
                    )
                    if cause != "cut off" or line.count(b"\t") not in (10, 12):
                        raise InputError(
                            f"Line {first_line + len(lines)} of {path.name} is {cause}. {_advice()}"
                        )
                    line += b"\n"
                lines.append(line)
                fresh += len(line)
                if held + fresh > MAX_BLOCK_BYTES:
                    raise InputError(
                        f"{path.name} is too deep near line {first_line + lead}: give the BAM files."
                    )
                if fresh >= size and len(lines) > 2 * MARGIN:
                    yield PileupBlock(path.name, b"".join(lines), first_line, lead, MARGIN), raw.tell()
                    first_line += len(lines) - 2 * MARGIN
                    lines, lead = lines[-2 * MARGIN :], MARGIN
                    held, fresh = sum(map(len, lines)), 0
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InputError(f"{path.name} is cut off or damaged. Copy or download it again.") from error
        if not lines:
            raise InputError(f"{path.name} is empty. {_advice()}")
        yield PileupBlock(path.name, b"".join(lines), first_line, lead, 0), raw.tell()


def _advice() -> str:
    return f"A pileup comes from: {COMMAND}"


@jit()
def _number(text: np.ndarray, start: int, stop: int) -> int:
    value = 0 if 0 < stop - start < 12 else -1
    for at in range(start, stop):
        if value < 0 or not _ZERO <= text[at] <= _NINE:
            return -1
        value = value * 10 + text[at] - _ZERO
    return value


@jit(nogil=True)
def _split(text: np.ndarray, count: int) -> tuple[np.ndarray, int, int]:
    """The table of lines, and a problem with the number of its line. A blank line has no fields."""
    lines = np.zeros((count, FIELDS + 14), np.int64)
    at, previous = 0, -1
    for number in range(count):
        line, width = lines[number], 1
        line[FIELDS] = at
        while text[at] != _NEWLINE:
            if text[at] == _TAB:
                if width == 13:
                    return lines, _COLUMNS, number
                line[FIELDS + width] = at + 1
                width += 1
            at += 1
        line[FIELDS + width] = at + (at == line[FIELDS] or text[at - 1] != _RETURN)
        at += 1
        if width == 1 and line[FIELDS + 1] == line[FIELDS] + 1:
            continue
        if width != 11 and width != 13:
            return lines, _COLUMNS, number
        line[WIDTH], line[BASE] = width, CODES[text[line[FIELDS + 2]]]
        line[POSITION] = _number(text, line[FIELDS + 1], line[FIELDS + 2] - 1) - 1
        if line[POSITION] < 0:
            return lines, _NUMBER, number
        before = lines[previous]
        name = text[line[FIELDS] : line[FIELDS + 1]]
        line[NEW_CONTIG] = previous < 0 or not np.array_equal(name, text[before[FIELDS] : before[FIELDS + 1]])
        if not line[NEW_CONTIG] and line[POSITION] <= before[POSITION]:
            return lines, _ORDER, number
        previous = number
    return lines, 0, 0


@jit()
def _indel(text: np.ndarray, at: int, stop: int) -> tuple[int, int, int]:
    """For the sign at `at`: the allele, where its bases start, and where they end (-1 if malformed)."""
    source = at + 1
    while source < stop and _ZERO <= text[source] <= _NINE:
        source += 1
    length = _number(text, at + 1, source)
    if length < 1 or source + length > stop:
        return 0, 0, -1
    digest = bases = 0
    for letter in text[source : source + length]:
        if _LETTERS[letter]:  # not the padding of a CIGAR's P
            digest, bases = extend_digest(digest, as_int(CODES[letter])), bases + 1
    allele = (
        indel_allele(INSERTION, bases, digest) if text[at] == _PLUS else indel_allele(DELETION, length, 0)
    )
    return allele if bases else -1, source, source + length


@jit()
def _tokenize(
    text: np.ndarray, fields: np.ndarray, expected: int, differences: np.ndarray, into: np.ndarray
) -> tuple[int, int]:
    """Fill `into` from one sample's depth, bases and qualities. Returns the number kept, and a problem."""
    depth = _number(text, fields[0], fields[1] - 1)
    if depth <= 0 or depth > MAX_DEPTH:
        return 0, _NUMBER if depth < 0 else _DEPTH if depth else 0
    if fields[3] - fields[2] != depth + 1 or fields[4] - fields[3] != depth + 1:
        return 0, _COUNT
    at, stop, kept = fields[1], fields[2] - 1, 0
    for read in range(depth):
        flags = 0
        if at < stop and text[at] == _BEGINS:
            at, flags = at + 2, READ_END
        if at >= stop:
            return 0, _COUNT
        symbol, base = text[at], -1
        if symbol in (_SAME, _SAME_REVERSE):
            base = expected
        elif _LETTERS[symbol]:
            base = as_int(CODES[symbol])
        elif symbol not in _NO_BASE:
            return 0, _CHARACTER
        if symbol == _SAME_REVERSE or symbol >= _LOWER:
            flags |= REVERSE
        at, allele, source = at + 1, base, 0
        while at < stop and text[at] in (_PLUS, _MINUS):
            indel, bases, at = _indel(text, at, stop)
            if at < 0:
                return 0, _CHARACTER
            if 0 <= allele <= UNKNOWN < indel:
                allele, source = indel, bases
        if at < stop and text[at] == _ENDS:
            at, flags = at + 1, flags | READ_END
        quality, mapping = (
            as_int(text[fields[2] + read]) - _LOWEST,
            as_int(text[fields[3] + read]) - _LOWEST,
        )
        if min(quality, mapping) < 0 or max(quality, mapping) > MAX_QUALITY:
            return 0, _CHARACTER
        if quality >= MIN_BASE_QUALITY and mapping >= MIN_MAPPING_QUALITY and base >= 0:
            seen = into[kept]
            seen.allele, seen.source, seen.read = allele, source, kept
            seen.quality, seen.mapping, seen.flags = quality, mapping, flags
            kept += 1
            if base != expected and max(base, expected) < UNKNOWN:
                differences[base] += 1
            differences[INDELS] += allele > UNKNOWN
    return kept, _COUNT if at != stop else 0


@jit(nogil=True)
def _observe(
    text: np.ndarray,
    lines: np.ndarray,
    sample: int,
    origin: int,
    differences: np.ndarray,
    into: PileupColumns,
) -> tuple[int, int]:
    filled = 0
    for number, line in enumerate(lines):
        fields, position = line[FIELDS + 3 + sample * (line[WIDTH] - 3) // 2 :], line[POSITION] - origin
        kept, problem = _tokenize(text, fields, line[BASE], differences[position], into.observations[filled:])
        if problem:
            return problem, number
        into.starts[position], into.ends[position] = filled, filled + kept
        filled += kept
    return 0, 0


class PileupRun:
    """Lines of one contig that lie close together. `own` marks those that are not just context."""

    def __init__(self, block: PileupBlock, lines: np.ndarray, numbers: np.ndarray, own: np.ndarray) -> None:
        self._block, self._lines, self._numbers = block, lines, numbers
        self.contig = block.text[lines[0, FIELDS] : lines[0, FIELDS + 1] - 1].decode("utf-8-sig", "replace")
        self.positions, self.bases, self.own = lines[:, POSITION], lines[:, BASE], own
        self.start, self.end = int(self.positions[0]) - MARGIN, int(self.positions[-1]) + 1 + MARGIN

    def sample(self, index: int) -> "TextSample":
        """The tumor (0) or the normal (1), from `start` to `end`."""
        text, lines, size = np.frombuffer(self._block.text, np.uint8), self._lines, self.end - self.start
        # A column is kept only if it has a quality for each read, so half its line's bytes is room enough.
        room = int((lines[:, FIELDS:].max(axis=1) - lines[:, FIELDS]).sum()) // 2
        columns = PileupColumns(
            np.empty(room, OBSERVATION), np.zeros(size, np.int64), np.zeros(size, np.int64)
        )
        differences = np.zeros((size, 5), np.int32)
        problem, line = _observe(text, lines, index, self.start, differences, columns)
        if problem:
            raise _refusal(self._block, problem, self._numbers[line])
        return TextSample(text, columns, differences)


class TextSample:
    """One sample of a run of lines. Text does not say which read is which, so `read` is a mere rank."""

    def __init__(self, text: np.ndarray, columns: PileupColumns, differences: np.ndarray) -> None:
        self._text, self._all = text, columns
        self.differences, self.coverage = differences, columns.ends - columns.starts

    def columns(self, positions: np.ndarray) -> PileupColumns:
        return PileupColumns(self._all.observations, self._all.starts[positions], self._all.ends[positions])

    def inserted(self, source: int, length: int) -> str:
        letters = islice((letter for letter in self._text[source:] if _LETTERS[letter]), length)
        return "".join(BASES[CODES[letter]] for letter in letters)


def runs(block: PileupBlock) -> Iterator[PileupRun]:
    """A block's lines, parted where the contig changes or a gap leaves them no context in common."""
    lines, problem, line = _split(np.frombuffer(block.text, np.uint8), block.text.count(b"\n"))
    if problem:
        raise _refusal(block, problem, line)
    numbers = np.flatnonzero(lines[:, WIDTH])
    own = (numbers >= block.lead) & (numbers < len(lines) - block.trail)
    lines = lines[numbers]
    tumor_depths = np.frombuffer(block.text, np.uint8)[lines[:, FIELDS + 3]]
    if (lines[:, BASE] == UNKNOWN).all() and 2 * (tumor_depths != _ZERO).sum() > len(lines):
        raise InputError(
            f"{block.name} has N for every reference base: it was made without -f, or with a reference that "
            f"lacks its contigs. {_advice()}"
        )
    apart = (lines[1:, NEW_CONTIG] > 0) | (np.diff(lines[:, POSITION]) > MARGIN)
    for part in np.split(np.arange(len(lines)), np.flatnonzero(apart) + 1):
        if own[part].any():
            yield PileupRun(block, lines[part], numbers[part], own[part])


def _refusal(block: PileupBlock, problem: int, line: int) -> InputError:
    return InputError(f"Line {block.first_line + line} of {block.name} {_PROBLEMS[problem]}. {_advice()}")
