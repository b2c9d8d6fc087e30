"""Somatic VCFs. Only what is used is checked, so a file that strict parsers refuse still reads."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from urllib.parse import unquote

import numpy as np
import pandas as pd

from genomil.io import limits
from genomil.io.strings import frame, parts, per_value, rewritten
from genomil.io.table import RawTable
from genomil.io.variant_rows import VariantRows
from genomil.io.vcf import oncomine, verdicts
from genomil.io.vcf.annotations import annotations
from genomil.io.vcf.copy_number import read_copy_number
from genomil.io.vcf.genotypes import Genotypes, genotypes
from genomil.io.vcf.header import COLUMNS, ION_TORRENT, Header
from genomil.io.vcf.samples import assign_roles, samples_to_load
from genomil.io.vcf.support import info_support
from genomil.io.vcf.values import Alleles, Values, info_values, sample_values
from genomil.io.verdicts import fails

Columns = dict[str, pd.Series]


def _one_allele_a_row(
    file: str, records: Columns, tumors: int
) -> tuple[np.ndarray | None, Alleles, np.ndarray]:
    """Each row's record, if any was split; its allele; and whether it failed, and stays whole."""
    failed = per_value(records["FILTER"], fails, bool)
    alleles = per_value(records["ALT"], lambda text: text.count(",") + 1, np.int64)
    counts = np.where(failed, 1, alleles)
    rows = counts * max(tumors, 1)
    limits.check(file, rows.sum(), limits.ROWS, "rows")
    if (rows > 1).any():
        limits.check_used(file, sum(rows @ text.str.len().to_numpy() for text in records.values()))
    number = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts) + 1
    record = np.repeat(np.arange(len(counts)), counts) if len(number) > len(counts) else None
    ref, alt = _taken({name: records[name] for name in ("REF", "ALT")}, record).values()
    if record is not None:
        alt, failed, alleles = parts(alt, ",")(number - 1), failed[record], alleles[record]
    # `-` is a MAF's word. In a VCF it has no anchor base, so its position is unknown.
    ref, alt = (rewritten(it, lambda bases: "?" if bases == "-" else bases.upper()) for it in (ref, alt))
    return record, Alleles(ref, alt, number, alleles), failed


def _taken(columns: Columns, rows: np.ndarray | None) -> Columns:
    if rows is None:
        return columns
    return {name: column.take(rows).reset_index(drop=True) for name, column in columns.items()}


def _support(header: Header, info: Values, tumor: Genotypes | None, *, only: bool) -> dict[str, np.ndarray]:
    """INFO may hold the reads of a file's `only` tumor, where its own column does not."""
    if tumor and not (only and np.isnan(tumor.support["vaf"]).any()):
        return tumor.support
    found = info_support(info, alone=len(header.samples) < 2, lofreq=header.by("lofreq"))
    if not tumor:
        return found
    wanting = np.isnan(tumor.support["vaf"]) & ~np.isnan(found["vaf"])
    return {name: np.where(wanting, found[name], values) for name, values in tumor.support.items()}


def _unfiltered(header: Header, info: Values, filters: pd.Series) -> bool:
    """Mutect2 leaves FILTER blank, for FilterMutectCalls to fill."""
    if (filtered := header.filtered()) is not None:
        return not filtered
    return "TLOD" in info.keys and len(filters) > 0 and bool((filters == ".").all())


def read_records(
    file: str,
    header: Header,
    records: Columns,
    samples: Columns,
    *,
    tumors: Collection[str],
    keep: Sequence[str] = (),
    carried: Mapping[str, pd.Series] = {},
    described: Mapping[str, pd.Series | np.ndarray] = {},
) -> VariantRows:
    """`records` has a VCF's own columns, and `samples` those that `samples_to_load` names.

    `carried` and `described` are further columns of the records, to carry along and for `VariantRows.rows`.
    """
    most = len(set(tumors) & set(samples)) or len(samples) - 1
    record, alleles, failed = _one_allele_a_row(file, records | samples, most)
    records, samples, extra = (_taken(it, record) for it in (records, samples, dict(carried)))
    info = info_values(records["INFO"], header.declared("INFO"), alleles)
    marks = verdicts.record_marks(records["INFO"], info, failed)
    several, passing = (alleles.count > 1) & ~failed, ~marks.failed & ~marks.inherited

    @cache
    def column(name: str) -> Genotypes:
        return genotypes(sample_values(records["FORMAT"], samples[name], header.declared("FORMAT"), alleles))

    def share(name: str) -> float:
        # Where there is nothing to tell by, it does not matter, and callers put the tumor last.
        return column(name).carried[passing].mean() if passing.any() else float(name == header.samples[-1])

    in_records = info.text("SAMPLE").unique().tolist() if "SAMPLE" in info.keys else []
    roles = assign_roles(file, header, tumors, in_records, share)
    only, normals = len(roles.tumors) < 2, list(map(column, roles.normals))
    found: Mapping[str, Genotypes | None]
    found = {header.real_name(name) if only else name: column(name) for name in roles.tumors} or {"": None}
    common = {"chrom": records["CHROM"], "position": records["POS"], "ref": alleles.ref, "alt": alleles.alt}
    common |= annotations(header, info) | _taken(
        {name: pd.Series(it) for name, it in described.items()}, record
    )
    frames = [
        frame({"sample": name} | common | _support(header, info, tumor, only=only))
        for name, tumor in found.items()
    ]
    drops = [verdicts.drops(marks, several, tumor, normals, crowd=roles.crowd) for tumor in found.values()]
    extra |= {name: rewritten(info.text(name), unquote) for name in keep if name in info.keys}
    tumor_only = not normals and header.tumor_only()
    somatic = bool(normals or tumor_only or header.somatic() or marks.somatic.any())
    variants = VariantRows(
        file,
        frames[0] if only else pd.concat(frames, ignore_index=True),
        {name: pd.concat([values] * len(found)) for name, values in extra.items()},
        Counter(),
        {reason: np.concatenate([it[reason] for it in drops]) for reason in drops[0]},
        samples=list(found),
        stated_build=header.genome(),
        germline={name for name, tumor in found.items() if not somatic and _of_a_person(header, tumor)},
        tumor_only=set(found) if tumor_only else set(),
        notes=roles.notes,
    )
    if several.any():
        variants.note("several_alleles", f"Each ALT allele of a record in {file} counts as a row.")
    if _unfiltered(header, info, records["FILTER"]):
        variants.facts["unfiltered"] = True
        variants.note("unfiltered", f"{file} holds Mutect2's unfiltered calls. Run FilterMutectCalls on it.")
    return variants


def _of_a_person(header: Header, sample: Genotypes | None) -> bool:
    if not sample:
        return header.germline()
    return sample.look_inherited or (header.germline() and not sample.look_somatic)


def read_vcf(table: RawTable, *, tumors: Collection[str], keep: Sequence[str]) -> VariantRows:
    file, header = table.file, Header.of(table)
    unused = ["QUAL"] if header.samples else ["QUAL", "FORMAT"]
    places = [
        {name: place for place, name in enumerate(COLUMNS) if name not in unused},
        {name: table.columns.index(name, len(COLUMNS)) for name in samples_to_load(file, header, tumors)},
        {name: table.columns.index(name) for name in keep if name in table.columns},
    ]
    cells = table.load(place for group in places for place in group.values())
    records, samples, carried = ({name: cells[place] for name, place in it.items()} for it in places)
    events = None
    if found := (
        oncomine.read_events(file, records, samples)
        if header.by(ION_TORRENT)
        else read_copy_number(file, header, records, samples, tumors)
    ):
        events, others = found[0], np.flatnonzero(~found[1])
        records, samples, carried = (_taken(columns, others) for columns in (records, samples, carried))
    variants = read_records(file, header, records, samples, tumors=tumors, keep=keep, carried=carried)
    variants.skipped += table.skipped
    variants.events = events
    variants.facts |= oncomine.facts(header) if header.by(ION_TORRENT) else {}
    return variants
