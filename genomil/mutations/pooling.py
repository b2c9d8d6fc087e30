"""Short tables of one layout, read as one long table: most of a short one's time goes to starting each step.

Nearly every rule looks at one row alone. The few that weigh a file's rows together are those of `_is_even`
and of the notes. Where any has something to weigh there is no pool, and each file is read on its own.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from genomil.core.errors import InputError
from genomil.io import fields, sample_column, tumor_columns
from genomil.io.annovar import OTHER_INFO
from genomil.io.containers import open_table
from genomil.io.event_rows import NO_POSITION, unmarked
from genomil.io.maf import read_maf
from genomil.io.sources import Content, unpacked
from genomil.io.strings import arrow, decimals, series, whole_numbers, within
from genomil.io.table import RawTable
from genomil.io.variant_rows import VariantRows
from genomil.io.vcf.header import is_vcf
from genomil.mutations.alleles import MALFORMED, SYMBOLIC, lengths
from genomil.mutations.formats import ReadOptions
from genomil.mutations.normalizing import Normalized, normalize
from genomil.mutations.parsed_file import ParsedFile, is_minus, parse_normalized

_MOST_BYTES = 2**21
_TOP = re.compile(rb"(?:#(?!#)[^\r\n]*\r?\n){0,100}([^#\r\n][^\r\n]*\r?\n)")
_LABELS = -1


class Member(NamedTuple):
    """A file that may join a pool."""

    header: bytes
    body: memoryview
    lines: int


def as_member(file: str, content: Content) -> Member | None:
    """For short ASCII text that ends in a line break, with nothing but comments above its header."""
    if isinstance(content, pd.DataFrame):
        return None
    # A file's faults are told when it is read alone.
    with suppress(InputError), unpacked(file, content) as (stream, _):
        if not _TOP.match(data := stream.read(2**14)):
            return None
        data += stream.read(_MOST_BYTES)
        top, whole = _TOP.match(data), not stream.read(1) and data.endswith(b"\n")
        # With no lone carriage return, no line holds two rows.
        if top and whole and data.isascii() and (b"\r" not in data or not re.search(rb"\r(?!\n)", data)):
            body = memoryview(data)[top.end() :]
            lines = int(np.count_nonzero(np.frombuffer(body, np.uint8) == ord("\n")))
            return Member(top[1], body, lines) if lines else None
    return None


def _is_even(
    cells: pd.DataFrame, places: fields.Places, variants: VariantRows, found: Normalized, file: np.ndarray
) -> bool:
    """Whether each file alone has the same units, strand and first base, and no row to be refused for."""
    rows = variants.rows
    if any(found.marks[reason].any() for reason in (NO_POSITION, MALFORMED, SYMBOLIC)):
        return False
    if not within(arrow(rows.position), "0", "9") or ("strand" in rows and is_minus(rows.strand).any()):
        return False
    if any((cells[places[field][0]] == "").any() for field in ("ref", "alt")):
        return False
    if "end" in places:
        longer = whole_numbers(cells[places["end"][0]]) - whole_numbers(rows.position) == 1
        if ((lengths(rows.ref[longer]) == 1) & (lengths(rows.alt[longer]) == 1)).any():
            return False
    for place in (*places.get("vaf", ()), *places.get("population_af", ())):
        values = decimals(cells[place])
        percentages = np.bincount(file, (values > 1.5) & (values <= 100)) > 0
        if percentages.any() != percentages.all():
            return False
    return True


def _each_file(
    whole: ParsedFile, found: Normalized, names: Sequence[str], file: np.ndarray
) -> list[ParsedFile]:
    labels = [label.partition(" ") for label in whole.origins["sample"]]
    numbers = np.arange(len(names) + 1)
    tumors = np.searchsorted([int(label[0]) for label in labels], numbers)
    origins = whole.origins | {"sample": [label[2] for label in labels]}
    table = whole.table.assign(sample=whole.table["sample"] - tumors[file[found.kept]])
    marks = {reason: marked for reason, marked in found.marks.items() if marked.any()}
    bounds = (tumors, np.searchsorted(file, numbers), np.searchsorted(file[found.kept], numbers))
    spans = ([slice(*pair) for pair in pairwise(it.tolist())] for it in bounds)
    return [
        ParsedFile(
            name,
            table,
            kept,
            {fact: values[own] for fact, values in origins.items()},
            unmarked(read.stop - read.start, {reason: marked[read] for reason, marked in marks.items()})[1],
            [],
        )
        for name, own, read, kept in zip(names, *spans, strict=True)
    ]


def _header_settles(table: RawTable, places: fields.Places, used: list[int], options: ReadOptions) -> bool:
    """Whether the names alone show each field's column, and whose each row is."""
    if table.preamble or is_vcf(table) or not places.keys() >= set(fields.REQUIRED):
        return False
    if "patient" in places or fields.goes_by_values(table, places, options.columns):
        return False
    if "sample" in places:
        return len(places["sample"]) == 1
    unknown = sample_column.by_name(table, used) or tumor_columns.by_name(table, used)
    return not unknown and not any(map(OTHER_INFO.fullmatch, table.columns))


def _parse(table: RawTable, names: Sequence[str], file: np.ndarray, options: ReadOptions) -> list[ParsedFile]:
    places, carried = fields.find(table, options.columns), fields.carried(table, options.keep)
    used = [place for found in (*places.values(), *carried.values()) for place in found]
    if not _header_settles(table, places, used, options) or len(cells := table.load(used)) != len(file):
        return []
    sample = pa.scalar("", pa.large_string())
    if "sample" in places and pc.any(pc.equal(sample := arrow(cells[places["sample"][0]]), "")).as_py():
        return []
    # Two files may use one name for two tumors.
    number, space = pa.array(file).cast(pa.large_string()), pa.scalar(" ", pa.large_string())
    cells[_LABELS] = series(pc.binary_join_element_wise(number, sample, space))
    variants = read_maf(table, cells, places | {"sample": [_LABELS]}, carried)
    found = normalize(variants)
    if variants.notes or not _is_even(cells, places, variants, found, file):
        return []
    return _each_file(parse_normalized(variants, found, None), found, names, file)


def parse_pool(members: dict[str, Member], options: ReadOptions) -> tuple[list[ParsedFile], list[str]]:
    """What reading each file alone would give, and their columns; or else nothing. All have one header."""
    headers, bodies, lines = zip(*members.values(), strict=True)
    text, file = b"".join([headers[0], *bodies]), np.repeat(np.arange(len(members)), lines)
    with suppress(InputError), open_table("", text, fields.known_fields) as table:
        return _parse(table, list(members), file, options), [
            *table.columns,
            *fields.carried(table, options.keep),
        ]
    return [], []
