"""Regions from a BED file, and their division into tasks."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from genomil.core.errors import InputError

Regions = dict[str, np.ndarray]
"""For each contig, its sorted and separate (start, end) rows, 0-based and half-open."""

MAX_BED_BYTES = 2**28
_ASIDE = re.compile(r"""[\s"',;]*($|#|(track|browser)\b)""")
_MAX_TITLE_LINES = 10


def read_bed(path: Path, *, name: Callable[[str], str | None] = str) -> Regions:
    """The merged regions of a BED file, under the contig names that `name` gives (None if unknown)."""
    from genomil.io.strings import whole_numbers

    rows = pd.DataFrame(_rows(path), columns=["line", "contig", "start", "end"], dtype=str)
    start, end = whole_numbers(rows["start"]), whole_numbers(rows["end"])
    contigs = rows["contig"].map({contig: name(contig) for contig in rows["contig"].unique()})
    good = ~np.isnan(start + end)
    if not good.any():
        raise InputError(
            f"{path.name} holds no regions. Each line of a BED file has a contig, a start and an end."
        )
    # Titles and a header may stand above the first region, and the header again where files were joined.
    numeric = (rows["start"] + rows["end"]).str.fullmatch(r"[\d.,\s-]+") | rows["contig"].str.contains(r":\d")
    worded = ~numeric & np.isnan(start) & (np.isnan(end) | contigs.isna())
    # A spreadsheet shows a long number as 1.23E+08, and saves it so.
    rounded = (rows["start"] + " " + rows["end"]).str.contains(r"\.\d{1,5}[eE]\+?0*(?:[6-9]|[1-9]\d)")
    above = (np.arange(len(rows)) < min(good.argmax(), _MAX_TITLE_LINES)) & worded
    header = worded & rows["start"].isin(rows["start"][above & (rows["start"] != "")])
    for wrong, problem in (
        (~good & ~above & ~header, "does not have a contig, a start and an end in whole numbers"),
        (good & rounded, "has a position that a spreadsheet has rounded. Format the column as whole numbers"),
        (good & (start > end), "ends before it starts"),
        (
            good & (start == end),
            "holds no base. BED counts from 0 and leaves out the end: base 100 is 99 to 100",
        ),
        (good & contigs.isna().to_numpy(), "names a contig that the reference does not have"),
    ):
        if wrong.any():
            line, *cells = rows[np.asarray(wrong)].iloc[0]
            raise InputError(f"Line {line} of {path.name} ({' '.join(cells)[:80].strip()}) {problem}.")
    spans = pd.DataFrame({"contig": contigs, "start": start, "end": end})[good]
    return {
        str(contig): _merge(part[["start", "end"]].to_numpy(np.int64))
        for contig, part in spans.groupby("contig")
    }


def _rows(path: Path) -> Iterator[list[str]]:
    from genomil.io.delimited import as_utf8
    from genomil.io.sources import peek, resolve, unpacked

    _, content = resolve(path)
    assert not isinstance(content, pd.DataFrame)
    with unpacked(path.name, content) as (stream, _):
        data = as_utf8(stream, peek(stream, 2**16)).read(MAX_BED_BYTES)
    if len(data) >= MAX_BED_BYTES or b"\0" in data:
        raise InputError(
            f"{path.name} is not a BED file: that is plain text, of at most {MAX_BED_BYTES >> 20} MB."
        )
    if data.startswith((b"@HD", b"@SQ")):
        raise InputError(
            f"{path.name} is an interval list, which counts from 1. Convert it to BED, which counts from 0."
        )
    for number, line in enumerate(data.decode(errors="replace").replace("\ufeff", "").splitlines(), 1):
        if not _ASIDE.match(line):
            line = line.strip()[:10_000]
            # What follows the contig's name parts the columns, since later ones may hold any of these signs.
            delimiter = re.search(r"[\t,;|]|\s+(?=[^\s,;|])|$", line)[0][-1:] or " "  # type: ignore[index]
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            cells = [word for cell in cells for word in _words(cell, delimiter)]
            yield [str(number), *[*cells, "", ""][:3]]


def _words(cell: str, delimiter: str) -> list[str]:
    """A cell, or several where a typed line mixes tabs and spaces. Spaces within 1 000 000 part nothing."""
    typed = delimiter.isspace() and not re.fullmatch(r"\s*\d{1,3}(\s\d{3})+\s*", cell)
    return (typed and cell.split()) or [cell.strip()]


def _merge(spans: np.ndarray) -> np.ndarray:
    spans = spans[np.argsort(spans[:, 0])]
    ends = np.maximum.accumulate(spans[:, 1])
    first = np.flatnonzero(np.r_[True, spans[1:, 0] > ends[:-1]])
    return np.column_stack([spans[first, 0], ends[np.r_[first[1:], len(spans)] - 1]])


def within(spans: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Which 0-based positions lie in one contig's regions."""
    return np.searchsorted(spans.ravel(), positions, side="right") % 2 == 1


def inside(sites: pd.DataFrame, regions: Regions) -> np.ndarray:
    """Which rows of a table with `contig` and a 1-based `position` lie in the regions."""
    mask, positions = np.zeros(len(sites), bool), sites["position"].to_numpy() - 1
    for contig, rows in sites.groupby("contig").indices.items():
        if contig in regions:
            mask[rows] = within(regions[str(contig)], positions[rows])
    return mask


def clip(regions: Regions, lengths: Mapping[str, int]) -> Regions:
    """The regions in the order of `lengths`, cut at each contig's end."""
    clipped = {}
    for contig in filter(regions.__contains__, lengths):
        if regions[contig][-1, 0] >= lengths[contig]:
            raise InputError(
                f"A region starts at {contig}:{regions[contig][-1, 0]:,}, past the contig's end at "
                f"{lengths[contig]:,}. The regions may be for another build than the reference."
            )
        clipped[contig] = regions[contig].clip(max=lengths[contig])
    return clipped


def divide(regions: Regions, size: int) -> list[Regions]:
    """The regions in order, in parts of `size` bases."""
    parts: list[dict[str, list[tuple[int, int]]]] = []
    room = 0
    for contig, spans in regions.items():
        for start, end in spans.tolist():
            while start < end:
                if not room:
                    parts.append({})
                    room = size
                stop = min(end, start + room)
                parts[-1].setdefault(contig, []).append((start, stop))
                room, start = room - (stop - start), stop
    return [{contig: np.array(spans) for contig, spans in part.items()} for part in parts]


def join(parts: Iterable[Regions]) -> Regions:
    spans: dict[str, list[np.ndarray]] = {}
    for part in parts:
        for contig, own in part.items():
            spans.setdefault(contig, []).append(own)
    return {contig: _merge(np.concatenate(own)) for contig, own in spans.items()}


def total(regions: Regions) -> int:
    return sum(int(np.diff(spans).sum()) for spans in regions.values())
