"""A reference genome on disk, as FASTA or 2bit."""

import hashlib
import os
import re
import tempfile
from pathlib import Path
from typing import Any, Self

from genomil.core.errors import InputError
from genomil.genome.names import chromosome_name


def _fits(index: Path, fasta: Path) -> bool:
    """Whether the index's last contig ends where the file does. Dates say little: copying changes them."""
    with fasta.open("rb") as file:
        if file.read(2) == b"\x1f\x8b":
            return True
    last = re.search(rb"\t(\d+)\t(\d+)\t([1-9]\d*)\t(\d+)\s*\Z", index.read_bytes()[-200:])
    if not last:
        return False
    length, offset, line_bases, line_bytes = map(int, last.groups())
    end = offset + length + (length - 1) // line_bases * (line_bytes - line_bases)
    return 0 <= fasta.stat().st_size - end <= 2


class Reference:
    """Upper-case bases from a FASTA (plain or bgzip) or 2bit file, under any naming of its chromosomes.

    `contigs` maps the file's own names to their lengths. A FASTA's index is written beside it, or to a
    temporary folder where that is read-only or the index there is stale. Until `close`, opening
    `indexed` instead of `path` reuses that index.
    """

    def __init__(self, path: str | Path) -> None:
        self.path = self.indexed = Path(path)
        if not self.path.is_file():
            raise InputError(f"The reference {self.path} is not a file.")
        self._scratch: tempfile.TemporaryDirectory[str] | None = None
        with self.path.open("rb") as file:
            two_bit = file.read(4) == b"\x43\x27\x41\x1a"
        try:
            self._file, self.contigs = self._open_2bit() if two_bit else self._open_fasta()
        except (OSError, RuntimeError, ValueError) as error:
            self._forget_index()
            raise InputError(
                f"The reference {self.path.name} cannot be read. It must be a whole FASTA or 2bit file; "
                "unpack a gzipped FASTA, or pack it with bgzip."
            ) from error
        self._bases = self._file.sequence if two_bit else self._file.fetch
        self._aliases = {alias: name for name in reversed(self.contigs) if (alias := chromosome_name(name))}
        self._digests: dict[str, str] = {}

    def _open_2bit(self) -> tuple[Any, dict[str, int]]:
        import py2bit

        file = py2bit.open(str(self.path))
        return file, dict(file.chroms())

    def _open_fasta(self) -> tuple[Any, dict[str, int]]:
        import pysam

        path, index = self.path, Path(f"{self.path}.fai")
        usable = _fits(index, path) if index.exists() else os.access(path.parent, os.W_OK)
        if not usable:
            self._scratch = tempfile.TemporaryDirectory(prefix="genomil-index-")
            path = self.indexed = Path(self._scratch.name, path.name)
            path.symlink_to(self.path.resolve())
        file = pysam.FastaFile(str(path))
        return file, dict(zip(file.references, file.lengths, strict=True))

    def name(self, contig: str) -> str | None:
        """The file's own name for a contig (`chr7` for `7`), or None if it has no such contig."""
        return contig if contig in self.contigs else self._aliases.get(chromosome_name(contig))

    def fetch(self, contig: str, start: int, end: int) -> str:
        """The bases of the 0-based, half-open span, cut short where it leaves the contig."""
        name = self.name(contig)
        if name is None:
            raise InputError(f"The reference {self.path.name} has no contig {contig}.")
        start, end = max(int(start), 0), min(int(end), self.contigs[name])
        try:
            return self._bases(name, start, end).upper() if start < end else ""
        except (OSError, RuntimeError, ValueError) as error:
            raise InputError(
                f"The reference {self.path.name} is cut off, or its index is another file's."
            ) from error

    def md5(self, contig: str) -> str:
        """Of a contig's bases, as in a CRAM's header."""
        if contig not in self._digests:
            digest = hashlib.md5(usedforsecurity=False)
            for start in range(0, self.contigs[contig], 2**20):
                digest.update(self.fetch(contig, start, start + 2**20).encode())
            self._digests[contig] = digest.hexdigest()
        return self._digests[contig]

    def _forget_index(self) -> None:
        if self._scratch:
            self._scratch.cleanup()

    def close(self) -> None:
        self._file.close()
        self._forget_index()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[type[Self], tuple[Path]]:
        return type(self), (self.path,)
