"""Text files: where the header is, and what parts the cells."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO

from genomil.core.errors import InputError
from genomil.io import delimited, limits
from genomil.io.sources import peek
from genomil.io.table import (
    HEAD_ROWS,
    PADDING,
    ROWS_ABOVE_HEADER,
    SURE_NAMES,
    Ending,
    RawTable,
    Recognizer,
    header_row,
    is_comment,
    trimmed,
)

_HEAD_BYTES = 2**16
_LINE = re.compile(rb"[^\r\n]+")
_READS = "holds aligned reads. `genomil call` finds the mutations in them"
# GATK's tables of segments start as a SAM file does.
_SAM_HEADER = re.compile(r"@(HD|SQ|RG|PG|CO)\t")
_OTHER_KINDS = {
    rb"BAM\x01|CRAM[\x01-\x04]": _READS,
    rb"BCF[\x02\x04]": "is a BCF. Turn it into a VCF with `bcftools view`",
    rb"TBI\x01|CSI\x01|BAI\x01": "is an index. Give the file that it belongs to",
    rb"%PDF": "is a PDF. Ask the lab for the mutations as a MAF, a VCF or a spreadsheet",
    rb"(track [^\n]*\n)?##maf": "is a multiple-alignment MAF, not a Mutation Annotation Format file",
    rb"(?s).{257}ustar": "is a tar archive. Unpack it and give the tables in it",
    rb"[>@][^\n]*\n[ACGTNacgtn]{20}": "holds sequences (FASTA or FASTQ), not mutations",
    rb"(?i)\s*<(!doctype|html|\?xml)": "is a web page or XML, not a table. A download may have failed",
    rb"version https://git-lfs": "is a Git LFS pointer, not the file itself. Run `git lfs pull`",
    rb"\x89PNG|\xff\xd8\xff": "is a picture, not a table",
    rb"(?!\xff\xfe|\xfe\xff)[^\n]{0,500}\x00": "is a binary file of an unknown kind. Save it as text or xlsx",
}


def _may_be_header(line: str, recognize: Recognizer) -> bool:
    if not line.strip(PADDING + ',;"') or line.lstrip('"').startswith("##") or _SAM_HEADER.match(line):
        return False
    if not is_comment(line):
        return True
    known = max(recognize(trimmed(line[:_HEAD_BYTES].split(delimiter))) for delimiter in "\t,;")
    return known > line.startswith("# ")


def _top(
    file: str, blocks: Iterator[bytes], recognize: Recognizer
) -> tuple[bytes, list[str], dict[int, int]]:
    """The first blocks, their first lines, and the end of each line that could be the header."""
    top, lines, candidates = b"", [], {}
    for block in blocks:
        searched, top = len(top), top + block
        limits.check(file, searched, limits.HEADER_BYTES, "bytes above the header")
        for match in _LINE.finditer(top, searched):
            lines.append(
                unicodedata.normalize("NFC", match[0].decode(errors="replace").removeprefix("\ufeff"))
            )
            limits.check(file, len(lines), limits.HEADER_LINES, "lines above the header")
            if _may_be_header(lines[-1], recognize):
                candidates[len(lines) - 1] = match.end()
            if len(candidates) == ROWS_ABOVE_HEADER:
                return top, lines, candidates
        if len(candidates) > 1 and len(top) > searched + _HEAD_BYTES:
            break
    if not candidates:
        if lines and _SAM_HEADER.match(lines[0]):
            raise InputError(f"{file} {_READS}.")
        comments = any(line.strip(PADDING + ',;"') for line in lines)
        raise InputError(f"{file} holds only comments, and no table." if comments else f"{file} is empty.")
    return top, lines, candidates


def _has_row_names(header: list[str], rows: list[list[str]], line: str) -> bool:
    """R's write.table quotes the names, and gives its first column none."""
    wider = all(len(row) == len(header) + 1 and row[-1] for row in rows)
    return line.startswith('"') and wider and len({row[0] for row in rows}) == len(rows) > 0


def text_table(file: str, stream: IO[bytes], most: int, recognize: Recognizer) -> RawTable:
    head = peek(stream, _HEAD_BYTES)
    for pattern, kind in _OTHER_KINDS.items():
        if re.match(pattern, head):
            raise InputError(f"{file} {kind}.")
    blocks = delimited.blocks(file, delimited.as_utf8(stream, head), most)
    top, lines, candidates = _top(file, blocks, recognize)

    readings = []
    for delimiter in "\t,;| ":
        cells = (delimited.split(lines[line], delimiter)[: limits.COLUMNS + 1] for line in candidates)
        rows, index, known = header_row(map(trimmed, cells), recognize)
        alike = sum(len(row) == len(rows[index]) > 1 for row in rows[index:])
        # Spaces part words as well as cells, so they need more to speak for them.
        merit = known >= SURE_NAMES, delimiter != " " and alike > 0, known, alike
        if rows[index][-1:] == ["Otherinfo"]:  # ANNOVAR's one name for all the columns that follow.
            rows[index] += [""] * (max(map(len, rows)) - len(rows[index]))
        elif _has_row_names(rows[index], rows[index + 1 :], lines[list(candidates)[index]]):
            rows[index] = ["", *rows[index]]
            merit = merit[0], delimiter != " ", known, len(rows) - index
        readings.append((merit, delimiter, list(candidates)[index], rows[index]))
        if known >= SURE_NAMES:
            break
    (_, _, known, _), delimiter, line, columns = max(readings, key=lambda reading: reading[0])
    if _SAM_HEADER.match(lines[0]) and not known:
        raise InputError(f"{file} {_READS}.")
    first, ending = top[candidates[line] :].lstrip(b"\r\n"), Ending()
    body = delimited.uncut(file, chain([first], blocks), delimiter, columns, ending)

    def preview() -> Iterator[list[str]]:
        head = [match[0].decode(errors="replace") for match in islice(_LINE.finditer(first), HEAD_ROWS)]
        return delimited.records(head, delimiter, len(columns))

    return RawTable(
        file,
        columns,
        lambda wanted: delimited.tables(file, body, delimiter, len(columns), wanted),
        preview,
        preamble=[text.strip('"') for text in lines[:line]],
        typed=False,
        ending=ending,
        delimiter=delimiter,
    )
