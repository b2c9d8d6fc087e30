"""One BAM or CRAM file: the checks made before work starts, and its reads as a forward stream."""

import gzip
import os
import struct
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Self

import deflate
import numpy as np
import pysam

from genomil.caller.reads import records
from genomil.caller.reads.aligned_sample import AlignedSample
from genomil.caller.reads.memory import WORD_BYTES
from genomil.caller.reads.observations import MARGIN, MAX_DEPTH
from genomil.core.errors import InputError
from genomil.genome.reference import Reference

BUFFER_BYTES = 48 * 2**20
"""A window ends early once this much of one sample is in memory."""
MAX_STACK_BYTES = 2**29
_READ_BYTES = 2**17
_BLOCK_HEAD = struct.Struct("<3s7xH2s2xH")
# An index finds reads only to within this many bases, so nearer than that nothing is skipped.
_READ_ON = 2**14
_TO_HEX = str.maketrans("=ACMGRSVTWYHKDBN", "0123456789abcdef")
_CRAM_END = bytes.fromhex("05bdd94f0001000606010001000100ee63014b")


def alignment_format(path: Path) -> str:
    """BAM or CRAM. Nothing else reaches htslib, which follows the addresses in some kinds of file."""
    if not path.is_file():
        raise InputError(f"{path} is not a file.")
    with path.open("rb") as file, suppress(EOFError, zlib.error, gzip.BadGzipFile):
        if file.peek(4).startswith(b"CRAM"):
            return "CRAM"
        if gzip.GzipFile(fileobj=file).read(4) == b"BAM\1":
            return "BAM"
    raise InputError(f"{path.name} is not a BAM or CRAM file.")


class Alignments:
    """An indexed BAM or CRAM. Contigs go by the reference's names, with or without `chr` in the file."""

    def __init__(self, path: Path, reference: Reference) -> None:
        alignment_format(path)
        self.path, self._reference = path, reference
        # htslib would otherwise print its own errors, and may ask a public server for a CRAM's reference.
        pysam.set_verbosity(0)
        pysam.set_encoding_error_handler("replace")  # a header's comments may be in any encoding
        os.environ.setdefault("REF_PATH", os.devnull)
        try:
            self._file = pysam.AlignmentFile(str(path.absolute()), reference_filename=str(reference.path))
        except (OSError, ValueError) as error:
            if "truncated" in str(error):
                raise self._cut_off() from error
            raise InputError(f"{path.name} is not a BAM or CRAM file of aligned reads.") from error
        if not self._file.has_index():
            self._file.close()
            raise InputError(
                f"{path.name} has no index. It must be a BAM or CRAM sorted by position: "
                f"run samtools sort if it is not, then samtools index {path.name}"
            )
        self._names = {reference.name(name) or name: name for name in self._file.references}
        self._names |= {name: name for name in self._file.references if name in reference.contigs}
        self._place: tuple[str, int] = "", 0
        self._chunks: Iterator[bytes | bytearray] = iter(())
        # The loaded reads. Their room is used again, since new memory costs more than filling it.
        self._kept, self._reads = np.empty(0, np.uint8), np.empty((0, records.PAST + 1), np.int64)
        self._count = 0
        self._rest, self._last = bytearray(), -1

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._chunks = iter(())
        with suppress(OSError):  # closing repeats a read error that was already reported
            self._file.close()

    @property
    def sample(self) -> str | None:
        """The sample that the read groups name, if they name just one."""
        names = {line["SM"] for line in self._header_lines("@RG") if "SM" in line}
        return names.pop() if len(names) == 1 else None

    def _header_lines(self, kind: str) -> list[dict[str, str]]:
        lines = (line.split("\t") for line in str(self._file.header).splitlines() if line.startswith(kind))
        return [{field[:2]: field[3:] for field in fields[1:]} for fields in lines]

    def contigs(self) -> list[str]:
        """The contigs that hold reads, once the index is seen to belong to the file."""
        try:
            filled = self._cram_contigs() if self._file.is_cram else self._bam_contigs()
        except InputError:
            raise
        except (OSError, ValueError, EOFError, IndexError) as error:
            raise self._stale() from error
        return [name for name, own in self._names.items() if own in filled]

    def _bam_contigs(self) -> set[str]:
        first = next(self._file, None)
        filled = {row.contig for row in self._file.get_index_statistics() if row.total}
        if first and first.reference_name:
            # An index need not hold the counts.
            filled = filled or {name for name in self._file.references if next(self._file.fetch(name), None)}
            found = next(self._file.fetch(first.reference_name), None)
            if found is None or found.compare(first):
                raise self._stale()
        # Only unplaced reads may follow the last one that the index knows.
        beyond = next(self._file.fetch("*"), None)
        if beyond and beyond.reference_id >= 0:
            raise self._stale()
        return filled

    def _cram_contigs(self) -> set[str]:
        size = self.path.stat().st_size
        with self.path.open("rb") as file:
            major = file.read(5)[4]
            file.seek(size - len(_CRAM_END))
            if major >= 3 and file.read() != _CRAM_END:
                raise self._cut_off()
        # A slice's offset leaves out its container's header, which takes up to 5 bytes for each slice in it.
        containers, ends = self._slices[:, 3], self._slices[:, 3:].sum(axis=1)
        if len(ends) and not 0 <= size - ends.max() < 256 + 5 * (containers == containers.max()).sum():
            raise self._stale()
        return {self._file.references[number] for number in np.unique(self._slices[:, 0]) if number >= 0}

    @cached_property
    def _slices(self) -> np.ndarray:
        """A CRAM's index: each slice's contig, start, span, container's offset, own offset, and size."""
        index = next(filter(Path.exists, (Path(f"{self.path}.crai"), self.path.with_suffix(".crai"))))
        return np.array(gzip.decompress(index.read_bytes()).split(), np.int64).reshape(-1, 6)

    def offset(self, contig: str, start: int, end: int) -> int:
        """About where in the file the reads over a span begin, or 0 if there are none."""
        if self._file.is_cram:
            number, first, span, offset = self._slices[:, :4].T
            over = (
                (number == self._file.get_tid(self._names[contig])) & (first <= end) & (first + span > start)
            )
            return int(offset[over][0]) if over.any() else 0
        try:
            found = next(self._file.fetch(self._names[contig], start, end), None)
        except OSError as error:
            raise self._damaged(contig) from error
        return self._file.tell() >> 16 if found else 0

    def check_reference(self, contigs: Iterable[str]) -> None:
        """Refuse a reference that the reads on these contigs were not aligned to."""
        reference, header = self._reference, self._file.header
        digests = (
            {row["SN"]: row.get("M5") for row in self._header_lines("@SQ")} if self._file.is_cram else {}
        )
        if self._file.is_cram and reference.path.suffix.lower() == ".2bit":
            raise InputError(f"{self.path.name} is a CRAM, which needs its reference as FASTA, not 2bit.")
        advice = "Give the reference that the reads were aligned to"
        for contig in filter(self._names.__contains__, contigs):
            own = self._names[contig]
            if contig not in reference.contigs or (self._file.is_cram and own != contig):
                raise InputError(
                    f"{self.path.name} has reads on contig {own}, but {reference.path.name} has no such name "
                    f"(it has {', '.join(islice(reference.contigs, 3))}). "
                    f"{advice}, or regions that leave it out."
                )
            if (length := header.get_reference_length(own)) != reference.contigs[contig]:
                raise InputError(
                    f"Contig {own} has {length:,} bases in {self.path.name} but "
                    f"{reference.contigs[contig]:,} "
                    f"in {reference.path.name}, which suggests another build. {advice}."
                )
            if (expected := digests.get(own)) and reference.md5(contig) != expected.lower():
                raise InputError(
                    f"{self.path.name} was packed against other bases for contig {own} than those in "
                    f"{reference.path.name}. {advice}."
                )

    def load(self, contig: str, start: int, end: int) -> int:
        """Read in the reads over a span. Returns its end, or an earlier one where reads lie very deep."""
        if contig != self._place[0] or not self._place[1] <= start <= self._last + _READ_ON:
            self._count, self._rest, self._last = 0, bytearray(), -1
            self._chunks = (
                self._raw(self._names[contig], max(0, start)) if contig in self._names else iter(())
            )
        self._place, number = (contig, start), self._file.get_tid(self._names.get(contig, contig))
        self._count = records.keep_past(self._kept, self._reads[: self._count], start)
        size = self._size()
        while self._last < end and (size < BUFFER_BYTES or self._last <= start + 3 * MARGIN):
            self._read_chunk(number, size)
            if (size := self._size()) > MAX_STACK_BYTES:
                raise too_deep(contig, self._last, self.path.name)
        return min(end, self._last)

    def _size(self) -> int:
        return self._reads.item(self._count - 1, records.PAST) if self._count else 0

    def _read_chunk(self, number: int, size: int) -> None:
        contig, start = self._place
        try:
            chunk = next(self._chunks, None)
        except (OSError, ValueError, struct.error, deflate.DeflateError) as error:
            raise self._damaged(contig) from error
        if chunk is None:
            if self._rest:
                raise self._cut_off()
            self._last = records.PAST_CONTIG
            return
        # A new buffer: a compiler or a profiler may still hold a view of the last, which forbids resizing it.
        data = self._rest + chunk
        self._kept = _with_room(self._kept, size, len(data) + WORD_BYTES)
        self._reads = _with_room(self._reads, self._count, len(data) // records.FIXED_BYTES)
        self._count, used, self._last = records.filter_reads(
            np.frombuffer(data, np.uint8), number, start, self._last, self._kept, self._reads, self._count
        )
        if self._last == records.DAMAGED:
            raise self._damaged(contig)
        self._rest = data[used:]

    def deep_from(self, start: int, depth: int) -> int:
        """Among the loaded reads, a position from `start` on before which fewer than `depth` lie anywhere."""
        return max(start, min(records.first_crowded(self._reads[: self._count], start, depth), self._last))

    def sample_over(self, bases: np.ndarray, start: int) -> AlignedSample:
        """The loaded reads, over the reference `bases` that begin at `start`, until others are loaded."""
        sample = AlignedSample(self._kept, self._reads[: self._count], bases, start)
        if sample.coverage.max() > MAX_DEPTH:
            raise too_deep(self._place[0], start + int(sample.coverage.argmax()), self.path.name)
        return sample

    def _raw(self, contig: str, start: int) -> Iterator[bytes | bytearray]:
        """BAM records from the first that reaches `start`, cut into chunks at any byte."""
        reads = self._file.fetch(contig, start)
        if self._file.is_cram:
            while chunk := b"".join(map(_record, islice(reads, 1000))):
                yield chunk
        elif first := next(reads, None):
            # pysam finds the place. From there libdeflate unpacks far faster than pysam builds its objects.
            offset = self._file.tell()
            yield _record(first)
            yield from _inflate(self.path, offset >> 16, offset & 0xFFFF)

    def _cut_off(self) -> InputError:
        return InputError(f"{self.path.name} is cut off before its end. Copy or download it again.")

    def _stale(self) -> InputError:
        return InputError(
            f"The index of {self.path.name} was made for another version of the file. "
            f"Run samtools index {self.path.name}"
        )

    def _damaged(self, contig: str) -> InputError:
        return InputError(
            f"{self.path.name} cannot be read on contig {contig}: it is damaged, or its index is stale. "
            f"Run samtools index {self.path.name}, and copy the file again if that fails."
        )


def too_deep(contig: str, position: int, name: str) -> InputError:
    return InputError(
        f"{name} is too deep near {contig}:{position + 1}. The limit is {MAX_DEPTH:,} reads, or "
        f"{MAX_STACK_BYTES >> 20} MB of them, at one place. Downsample it, or give regions that leave it out."
    )


def _with_room(array: np.ndarray, used: int, more: int) -> np.ndarray:
    if used + more <= len(array):
        return array
    larger = np.empty((2 * (used + more), *array.shape[1:]), array.dtype)
    larger[:used] = array[:used]
    return larger


def _inflate(path: Path, offset: int, skip: int) -> Iterator[bytes | bytearray]:
    """The contents of BGZF blocks from a file offset on, less the first `skip` bytes."""
    with path.open("rb", buffering=_READ_BYTES) as file:
        file.seek(offset)
        while head := file.read(_BLOCK_HEAD.size):
            magic, size, field, last = _BLOCK_HEAD.unpack(head)
            if (magic, field) != (b"\x1f\x8b\x08", b"BC") or size < 6 or last < len(head):
                raise ValueError("not a BGZF block")
            block = head + file.read(last + 1 - len(head))
            (unpacked,) = struct.unpack_from("<I", block, last - 3)
            if unpacked > 2**16:
                raise ValueError("too large for a BGZF block")
            if unpacked:
                content = deflate.gzip_decompress(block, unpacked)
                yield content[skip:] if skip else content
            skip = 0


def _record(read: pysam.AlignedSegment) -> bytes:
    """A read as a BAM record without tags."""
    name, sequence = f"{read.query_name}\0".encode(), read.query_sequence or ""
    cigar = [span << 4 | operation for operation, span in read.cigartuples or ()]
    packed = bytes.fromhex(sequence.translate(_TO_HEX) + "0" * (len(sequence) % 2))
    body = struct.pack(
        f"<iiBBHHHiiii{len(name)}s{len(cigar)}I",
        *(read.reference_id, read.reference_start, len(name), read.mapping_quality, 0, len(cigar), read.flag),
        *(
            len(sequence),
            read.next_reference_id,
            read.next_reference_start,
            read.template_length,
            name,
            *cigar,
        ),
    )
    body += packed + bytes(read.query_qualities or b"\xff" * len(sequence))
    return struct.pack("<i", len(body)) + body
