"""Paths, uploads and frames: their names, digests and unpacked bytes."""

import bz2
import errno
import gzip
import hashlib
import io
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event
from typing import IO, Any, TypeAlias

import pandas as pd

from genomil.core.errors import InputError
from genomil.io import limits


@dataclass(frozen=True)
class Upload:
    """A file held in memory. Reading never writes it to disk."""

    name: str
    data: bytes = field(repr=False)


Source: TypeAlias = str | os.PathLike[str] | Upload | pd.DataFrame
Content: TypeAlias = Path | bytes | pd.DataFrame
_PACKERS: dict[bytes, Any] = {rb"\x1f\x8b": gzip.open, rb"BZh\d": bz2.open, rb"\xfd7zXZ": lzma.open}
_DAMAGE = EOFError, OSError, NotImplementedError, UnicodeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile
_TRIAL_BYTES, _HASHED_AT_ONCE = 2**11, 2**20
_ENDINGS = re.compile(r"(\.(maf|vcf|tsv|csv|txt|tab|xls[xm]?|ods|parquet|b?gz|bz2|xz|zip))+$", re.IGNORECASE)


def stem(file: str) -> str:
    return _ENDINGS.sub("", file) or file


def listed(sources: Source | Iterable[Source]) -> list[Source]:
    return [sources] if isinstance(sources, str | os.PathLike | Upload | pd.DataFrame) else list(sources)


def resolve(source: Source) -> tuple[str, Content]:
    """A source's name, and its content in a form that can be read more than once."""
    if isinstance(source, pd.DataFrame):
        return "table", source
    if isinstance(source, Upload):
        name, data = source.name, source.data
    else:
        name, path = Path(source).name, Path(source)
        if path.is_dir() or not path.exists():
            raise InputError(
                f"{source} is a folder: name the files in it."
                if path.is_dir()
                else f"There is no file {source}."
            )
        if not path.is_fifo():
            return _printable(name), path
        with path.open("rb") as pipe:
            data = pipe.read(limits.UPLOAD_BYTES + 1)
    limits.check(name, len(data), limits.UPLOAD_BYTES, "bytes for an upload or a pipe")
    return _printable(name), bytes(data)


def _printable(name: str) -> str:
    return name.encode(errors="replace").decode() or "upload"


def _open(content: Path | bytes) -> IO[bytes]:
    return content.open("rb") if isinstance(content, Path) else io.BytesIO(content)


def digest(content: Content, abandoned: Event | None = None) -> str:
    """Its SHA-256; or "" once that is `abandoned`."""
    if isinstance(content, pd.DataFrame):
        texts = content.apply(lambda column: column.map(ascii) if column.dtype == object else column)
        cells = pd.util.hash_pandas_object(texts.astype(str), index=False).to_numpy()
        content = repr(list(content.columns)).encode() + cells.tobytes()
    hashed = hashlib.sha256()
    with _open(content) as file:
        while block := file.read(_HASHED_AT_ONCE):
            if abandoned and abandoned.is_set():
                return ""
            hashed.update(block)
    return hashed.hexdigest()


def peek(stream: IO[bytes], size: int) -> bytes:
    head = stream.read(size)
    stream.seek(0)
    return head


def _unpacked_size(start: bytes, most: int) -> int:
    """Of a gzip's start, up to `most`; 0 if it ends before that."""
    with suppress(EOFError, gzip.BadGzipFile), gzip.open(io.BytesIO(start)) as stream:
        return len(stream.read(most))
    return 0


def _check_gzip(name: str, stream: IO[bytes]) -> None:
    """Finds at once what reading would find late, or never."""
    head = peek(stream, limits.ALWAYS_UNPACKED_BYTES // limits.EXPANSION)
    if _unpacked_size(head[:_TRIAL_BYTES], _TRIAL_BYTES * limits.EXPANSION // 10):
        size = _unpacked_size(head, limits.ALWAYS_UNPACKED_BYTES + 1)
        limits.check(name, size, limits.ALWAYS_UNPACKED_BYTES, "unpacked bytes for a file of its size")
    # A bgzip that is cut between two blocks unpacks without an error, but a whole one ends in an empty block.
    if head[12:14] == b"BC":
        stream.seek(-8, os.SEEK_END)
        if any(peek(stream, 8)):
            raise EOFError


def _only_member(name: str, archive: zipfile.ZipFile) -> zipfile.ZipInfo | None:
    """The one file in a zip, or None where the zip is itself a workbook."""
    if {"xl/workbook.xml", "xl/workbook.bin", "content.xml"} & set(archive.namelist()):
        size = sum(member.file_size for member in archive.infolist())
        limits.check(name, size, limits.WORKBOOK_BYTES, "unpacked bytes for a workbook; save it as text")
        return None
    members = [m for m in archive.infolist() if not m.is_dir() and not m.filename.startswith("__MACOSX")]
    if len(members) != 1 or members[0].flag_bits & 1:
        raise InputError(
            f"{name} is an archive or a document, not one table. Unpack it and give the tables in it."
        )
    return members[0]


@contextmanager
def unpacked(name: str, content: Path | bytes) -> Iterator[tuple[IO[bytes], int]]:
    """The bytes within any compression, and how many of them may be read."""
    size = content.stat().st_size if isinstance(content, Path) else len(content)
    limits.check(name, size, limits.UNPACKED_BYTES, "bytes")
    with ExitStack() as stack:
        stream = stack.enter_context(_open(content))
        try:
            # A browser or a mail program may pack a packed file again.
            for _ in range(2):
                magic = peek(stream, 8)
                if magic.startswith(b"PK\x03\x04"):
                    archive = stack.enter_context(zipfile.ZipFile(stream))
                    if member := _only_member(name, archive):
                        stream = stack.enter_context(archive.open(member))
                    stream.seek(0)
                elif opener := next((it for start, it in _PACKERS.items() if re.match(start, magic)), None):
                    if opener is gzip.open:
                        _check_gzip(name, stream)
                    stream = stack.enter_context(opener(stream))
            most = max(limits.ALWAYS_UNPACKED_BYTES, size * limits.EXPANSION)
            yield stream, min(most, limits.UNPACKED_BYTES)
        except _DAMAGE as error:
            # The system's own errors, such as a full disk, carry a number and say what they are.
            if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
                raise
            raise InputError(f"{name} is cut off or damaged. Copy or download it again.") from error
