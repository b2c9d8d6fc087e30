"""Somatic VCFs. Only what is used is checked, so a file that strict parsers refuse still reads."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from urllib.parse import unquote

import numpy as np
import pandas as pd

from genomil.io import limits
from genomil.io.pooled import FileRows, agreed
from genomil.io.strings import frame, parts, per_value, rewritten
from genomil.io.table import RawTable
from genomil.io.variant_rows import VariantRows
from genomil.io.vcf import oncomine, verdicts
from genomil.io.vcf.annotations import annotations
from genomil.io.vcf.copy_number import read_copy_number
from genomil.io.vcf.genotypes import Genotypes, genotypes
from genomil.io.vcf.header import COLUMNS, ION_TORRENT, Header
from genomil.io.vcf.samples import Roles, assign_roles, samples_to_load
from genomil.io.vcf.support import info_support
from genomil.io.vcf.values import Alleles, Values, info_values, sample_values
from genomil.io.verdicts import fails

Columns = dict[str, pd.Series]


def _one_allele_a_row(
    file: str, records: Columns, tumors: int, files: FileRows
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
    return record, Alleles(ref, alt, number, alleles, files.repeated(counts)), failed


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


class _Records:
    """The records of one file, or of several of one dialect. `samples` go by the names in `header`."""

    def __init__(
        self, file: str, header: Header, records: Columns, samples: Columns, files: FileRows, most: int
    ) -> None:
        self.record, self.alleles, failed = _one_allele_a_row(file, records | samples, most, files)
        self._header, self._genotypes = header, dict[str, Genotypes]()
        self.cells, self._samples = _taken(records, self.record), _taken(samples, self.record)
        self.info = info_values(self.cells["INFO"], header.declared("INFO"), self.alleles)
        self.marks = verdicts.record_marks(self.cells["INFO"], self.info, failed)
        self.several = (self.alleles.count > 1) & ~failed
        self._named = self.info.text("SAMPLE") if "SAMPLE" in self.info.keys else None
        self._unjudged = (
            per_value(self.cells["FILTER"], ".".__eq__, bool) if "TLOD" in self.info.keys else None
        )

    def column(self, header: Header, name: str) -> Genotypes:
        """Of the sample that has this name in the file of `header`."""
        name = self._header.samples[header.samples.index(name)]
        if name not in self._genotypes:
            cells, declared = self._samples[name], self._header.declared("FORMAT")
            self._genotypes[name] = genotypes(
                sample_values(self.cells["FORMAT"], cells, declared, self.alleles)
            )
        return self._genotypes[name]

    def roles(self, file: str, header: Header, rows: slice, tumors: Collection[str]) -> Roles:
        passing = ~self.marks.failed[rows] & ~self.marks.inherited[rows]

        def share(name: str) -> float:
            if not passing.any():
                # With nothing to tell by, it does not matter, and callers put the tumor last.
                return float(name == header.samples[-1])
            return self.column(header, name).carried[rows][passing].mean()

        named = [] if self._named is None else self._named[rows].unique().tolist()
        return assign_roles(file, header, tumors, named, share)

    def tumors(self, header: Header, roles: Roles) -> Mapping[str, Genotypes | None]:
        only = len(roles.tumors) < 2
        found = {header.real_name(name) if only else name: self.column(header, name) for name in roles.tumors}
        return found or {"": None}

    def _unfiltered(self, header: Header, rows: slice) -> bool:
        """Mutect2 leaves FILTER blank, for FilterMutectCalls to fill."""
        if (filtered := header.filtered()) is not None:
            return not filtered
        return self._unjudged is not None and rows.stop > rows.start and bool(self._unjudged[rows].all())

    def of_file(
        self, whole: VariantRows, file: str, header: Header, rows: slice, roles: Roles
    ) -> VariantRows:
        """`whole`, with what this file says of its tumors."""
        found, tumor_only = self.tumors(header, roles), not roles.normals and header.tumor_only()
        somatic = bool(roles.normals or tumor_only or header.somatic() or self.marks.somatic[rows].any())
        variants = replace(
            whole,
            file=file,
            samples=list(found),
            stated_build=header.genome(),
            germline={name for name, it in found.items() if not somatic and _of_a_person(header, it, rows)},
            tumor_only=set(found) if tumor_only else set(),
            facts={},
            notes=roles.notes,
        )
        if self.several[rows].any():
            variants.note("several_alleles", f"Each ALT allele of a record in {file} counts as a row.")
        if self._unfiltered(header, rows):
            variants.facts["unfiltered"] = True
            variants.note(
                "unfiltered", f"{file} holds Mutect2's unfiltered calls. Run FilterMutectCalls on it."
            )
        return variants


def _of_a_person(header: Header, sample: Genotypes | None, rows: slice) -> bool:
    if not sample:
        return header.germline()
    return sample.look_inherited(rows) or (header.germline() and not sample.look_somatic(rows))


def _places(header: Header, roles: Roles) -> tuple:
    return *(tuple(map(header.samples.index, names)) for names in (roles.tumors, roles.normals)), roles.crowd


def read_records(
    headers: Mapping[str, Header],
    records: Columns,
    samples: Columns,
    *,
    tumors: Collection[str],
    files: FileRows | None = None,
    keep: Sequence[str] = (),
    carried: Mapping[str, pd.Series] = {},
    described: Mapping[str, pd.Series | np.ndarray] = {},
) -> list[VariantRows]:
    """`records` has a VCF's own columns, and `samples` those that `samples_to_load` names in the first file.

    `carried` and `described` are further columns of the records, to carry along and for `VariantRows.rows`.
    Where `headers` has several `files`, each result holds the rows of all, under the first tumor's name.
    """
    file, header = next(iter(headers.items()))
    most = len(set(tumors) & set(samples)) or len(samples) - 1
    read = _Records(file, header, records, samples, files or FileRows([len(records["ALT"])]), most)
    alleles, info = read.alleles, read.info
    each = list(zip(headers, headers.values(), alleles.files.spans, strict=True))
    roles = [read.roles(*own, tumors) for own in each]
    agreed(list(map(_places, headers.values(), roles)))
    found, normals = read.tumors(header, roles[0]), [read.column(header, name) for name in roles[0].normals]
    only = len(found) < 2
    if not only:
        alleles.files.set_apart(np.ones(len(alleles.alt), bool))
    common = {
        "chrom": read.cells["CHROM"],
        "position": read.cells["POS"],
        "ref": alleles.ref,
        "alt": alleles.alt,
    }
    common |= annotations(header, info)
    common |= _taken({name: pd.Series(it) for name, it in described.items()}, read.record)
    frames = [
        frame({"sample": name} | common | _support(header, info, tumor, only=only))
        for name, tumor in found.items()
    ]
    drops = [
        verdicts.drops(read.marks, read.several, it, normals, crowd=roles[0].crowd) for it in found.values()
    ]
    extra = _taken(dict(carried), read.record)
    extra |= {name: rewritten(info.text(name), unquote) for name in keep if name in info.keys}
    whole = VariantRows(
        file,
        frames[0] if only else pd.concat(frames, ignore_index=True),
        {name: pd.concat([values] * len(found)) for name, values in extra.items()},
        Counter(),
        {reason: np.concatenate([it[reason] for it in drops]) for reason in drops[0]},
        files=alleles.files,
    )
    return [read.of_file(whole, *own, its) for own, its in zip(each, roles, strict=True)]


def load_records(
    table: RawTable, header: Header, tumors: Collection[str], keep: Sequence[str]
) -> list[Columns]:
    """The VCF's own columns, the samples', and those to carry along."""
    unused = ["QUAL"] if header.samples else ["QUAL", "FORMAT"]
    places = [
        {name: place for place, name in enumerate(COLUMNS) if name not in unused},
        {
            name: table.columns.index(name, len(COLUMNS))
            for name in samples_to_load(table.file, header, tumors)
        },
        {name: table.columns.index(name) for name in keep if name in table.columns},
    ]
    cells = table.load(place for group in places for place in group.values())
    return [{name: cells[place] for name, place in it.items()} for it in places]


def read_vcf(table: RawTable, *, tumors: Collection[str], keep: Sequence[str]) -> VariantRows:
    file, header = table.file, Header.of(table)
    records, samples, carried = load_records(table, header, tumors, keep)
    events = None
    if found := (
        oncomine.read_events(file, records, samples)
        if header.by(ION_TORRENT)
        else read_copy_number(file, header, records, samples, tumors)
    ):
        events, others = found[0], np.flatnonzero(~found[1])
        records, samples, carried = (_taken(columns, others) for columns in (records, samples, carried))
    (variants,) = read_records({file: header}, records, samples, tumors=tumors, keep=keep, carried=carried)
    variants.skipped += table.skipped
    variants.events = events
    variants.facts |= oncomine.facts(header) if header.by(ION_TORRENT) else {}
    return variants
