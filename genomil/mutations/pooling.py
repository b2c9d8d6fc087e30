"""Short files of one kind, read as one long table: most of a short one's time goes to starting each step.

Nearly every rule looks at one row alone. Where one that weighs a file's rows together has something to
weigh, the pool is parted, and in the end such a file is read on its own.
"""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from genomil.core.errors import InputError
from genomil.io import fields
from genomil.io.event_rows import NO_POSITION, unmarked
from genomil.io.maf import read_maf
from genomil.io.pooled import FileRows, Uneven
from genomil.io.sources import Content
from genomil.io.strings import arrow, series, whole_numbers
from genomil.io.variant_rows import VariantRows
from genomil.io.vcf.records import load_records, read_records
from genomil.mutations.alleles import MALFORMED, SYMBOLIC, lengths
from genomil.mutations.formats import ReadOptions
from genomil.mutations.normalizing import Normalized, normalize
from genomil.mutations.parsed_file import ParsedFile, is_minus, origins_of, parse_normalized
from genomil.mutations.pool_members import Member, Members, joined

Pool = dict[str, Member]
Parsed = tuple[ParsedFile, list[str]]
"""What reading a file alone would give, and its columns."""
_LABELS = -1
_FEW = 8


class _Unknown(Exception):
    """Some file must be read alone, and nothing shows which."""


def _rows_of(pool: Pool, rows: int) -> FileRows:
    files = FileRows(member.lines for member in pool.values())
    if rows != files.spans[-1].stop:
        raise _Unknown
    return files


def _parsed(variants: VariantRows, files: FileRows) -> tuple[ParsedFile, Normalized]:
    notes, found = len(variants.notes), normalize(variants)
    odd = ~pc.ascii_is_decimal(arrow(variants.rows.position)).to_numpy(False)
    files.set_apart(np.any([odd, *(found.marks[it] for it in (NO_POSITION, MALFORMED, SYMBOLIC))], axis=0))
    if len(variants.notes) > notes:
        raise _Unknown
    return parse_normalized(variants, found, None), found


def _each_file(
    found: Normalized, files: FileRows, table: pd.DataFrame, names: Iterable[str], origins: list[dict]
) -> list[ParsedFile]:
    marks = {reason: marked for reason, marked in found.marks.items() if marked.any()}
    return [
        ParsedFile(
            name,
            table,
            kept,
            own,
            unmarked(read.stop - read.start, {reason: marked[read] for reason, marked in marks.items()})[1],
            [],
        )
        for name, own, read, kept in zip(
            names, origins, files.spans, files.repeated(found.kept).spans, strict=True
        )
    ]


def _of_vcfs(pool: Pool, options: ReadOptions) -> Iterator[Parsed]:
    headers = {file: member.layout.header for file, member in pool.items() if member.layout.header}
    first, tumors, keep = next(iter(headers.values())), options.tumors, options.keep
    records, samples, carried = load_records(joined(list(pool.values())), first, tumors, keep)
    files = _rows_of(pool, len(records["ALT"]))
    each = read_records(headers, records, samples, tumors=tumors, files=files, keep=keep, carried=carried)
    assert each[0].files
    whole, found = _parsed(each[0], each[0].files)
    origins = [origins_of(it, it.samples, [it.stated_build]) for it in each]
    for parsed, variants in zip(
        _each_file(found, each[0].files, whole.table, pool, origins), each, strict=True
    ):
        parsed.notes = variants.notes
        yield parsed, [*pool[parsed.file].layout.columns, *variants.extra]


def _odd_rows(cells: pd.DataFrame, places: fields.Places, rows: pd.DataFrame) -> np.ndarray:
    """Those by which a file may name no tumor, or have another strand, first base or way to write indels."""
    named = (arrow(cells[places[field][0]]) for field in ("sample", "ref", "alt") if field in places)
    odd = np.any([pc.equal(column, "").to_numpy(False) for column in named], axis=0)
    if "strand" in rows:
        odd |= is_minus(rows.strand)
    if "end" in places:
        longer = np.flatnonzero(whole_numbers(cells[places["end"][0]]) - whole_numbers(rows.position) == 1)
        odd[longer] |= (lengths(rows.ref.take(longer)) == 1) & (lengths(rows.alt.take(longer)) == 1)
    return odd


def _of_tables(pool: Pool, options: ReadOptions) -> Iterator[Parsed]:
    table, layout = joined(list(pool.values())), next(iter(pool.values())).layout
    places, cells = layout.places, table.load(range(1, len(layout.used)))
    files = _rows_of(pool, len(cells))
    file = np.repeat(np.arange(len(pool)), [member.lines for member in pool.values()])
    # Two files may use one name for two tumors.
    sample = arrow(cells[places["sample"][0]]) if "sample" in places else pa.scalar("", pa.large_string())
    number, space = pa.array(file).cast(pa.large_string()), pa.scalar(" ", pa.large_string())
    cells[_LABELS] = series(pc.binary_join_element_wise(number, sample, space))
    variants = read_maf(table, cells, places | {"sample": [_LABELS]}, layout.carried, files=files)
    files.set_apart(_odd_rows(cells, places, variants.rows))
    whole, found = _parsed(variants, files)

    labels = [label.partition(" ") for label in whole.origins["sample"]]
    firsts = np.searchsorted([int(label[0]) for label in labels], np.arange(len(pool) + 1))
    facts = whole.origins | {"sample": [label[2] for label in labels]}
    origins = [
        {fact: it[first:past] for fact, it in facts.items()} for first, past in pairwise(firsts.tolist())
    ]
    mutations = whole.table.assign(sample=whole.table["sample"] - firsts[file[found.kept]])
    for parsed in _each_file(found, files, mutations, pool, origins):
        yield parsed, [*pool[parsed.file].layout.columns, *layout.carried]


def _by_kind(members: Pool, kinds: Sequence[Hashable], options: ReadOptions) -> Iterator[Parsed]:
    pools: dict[Hashable, Pool] = {}
    for (file, member), kind in zip(members.items(), kinds, strict=True):
        pools.setdefault(kind, {})[file] = member
    for pool in (pool for pool in pools.values() if len(pool) > 1):
        parse = _of_vcfs if next(iter(pool.values())).layout.header else _of_tables
        try:
            yield from list(parse(pool, options))
            continue
        except Uneven as uneven:
            kinds = uneven.kinds
        except (_Unknown, InputError):
            kinds = [number // _FEW for number in range(len(pool))] if len(pool) > _FEW else range(len(pool))
        yield from _by_kind(pool, kinds, options)


def parse_pools(files: Mapping[str, Content], options: ReadOptions, rows: int | None) -> dict[str, Parsed]:
    """Those of the files that can be read along with others, and have at most so many `rows`."""
    members = Members(options)
    found = {
        file: it for file in files if (it := members.of(file, files[file])) and it.lines <= (rows or it.lines)
    }
    pooled = _by_kind(found, [member.layout.kind for member in found.values()], options)
    return {parsed.file: (parsed, columns) for parsed, columns in pooled}
