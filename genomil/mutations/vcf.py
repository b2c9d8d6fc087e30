"""Somatic VCFs. Only what is used is checked, so a file that strict parsers refuse still reads."""

import re
from collections.abc import Callable, Collection, Sequence
from functools import cache

import numpy as np
import pandas as pd

from genomil.mutations import limits
from genomil.mutations.calls import FAILED, GERMLINE, Calls, fails, read_support
from genomil.mutations.cells import captured, decimals, key, parts, per_value, rewritten, whole_numbers
from genomil.mutations.consequences import worst_effects
from genomil.mutations.genotypes import Genotypes, genotypes
from genomil.mutations.questions import TumorNeeded, listing
from genomil.mutations.sheet import Sheet
from genomil.mutations.vcf_header import Header

_FIXED = ["chrom", "pos", "id", "ref", "alt", "qual", "filter", "info"]
_CHROM, _POS, _ID, _REF, _ALT, _QUAL, _FILTER, _INFO, _FORMAT = range(9)
_MOST_TO_COMPARE = 8


def is_vcf(sheet: Sheet) -> bool:
    names = [key(name) for name in sheet.columns[:9]]
    return names in (_FIXED, [*_FIXED, "format"], [*_FIXED, ""])


def _info(info: pd.Series, name: str) -> pd.Series:
    return captured(info, rf"(?:^|;){name}=(?P<it>[^;]*)")


def _which_tumor(file: str, samples: list[str]) -> TumorNeeded:
    message = f"{file} does not show which sample is the tumor: {listing(samples)}."
    return TumorNeeded(f"{message} Name it (--tumor NAME on the command line).", file, samples)


def _carrier(file: str, samples: list[str], column: Callable[[str], Genotypes], passing: np.ndarray) -> str:
    """The one column that carries the variants while the others do not."""
    shares = {name: column(name).carried[passing].sum() / max(passing.sum(), 1) for name in samples}
    best, second = sorted(samples, key=shares.__getitem__, reverse=True)[:2]
    if shares[best] < 0.5 or shares[second] > shares[best] / 3:
        raise _which_tumor(file, samples)
    return best


def _not_somatic(info: pd.Series, tumor: Genotypes | None, normal: Genotypes | None) -> np.ndarray:
    """VarScan, SomaticSniper and VarDict let germline rows pass with a mark; a joint caller, with none."""
    marked = captured(
        info, r"(?:^|;)(?P<it>SS=(?:[0135]|Germline|LOH)|STATUS=(?:Germline|\w*LOH|AFDiff))(?:;|$)"
    )
    inherited = (marked != "").to_numpy()
    if tumor:
        inherited = inherited | tumor.status.isin(["0", "1", "3"]).to_numpy()
    if normal:
        inherited = inherited | (normal.called & ~(normal.support["vaf"] < 0.25))
    return inherited


def read_vcf(sheet: Sheet, *, tumors: Collection[str], keep: Sequence[str]) -> Calls:
    places = {name: index for index, name in enumerate(sheet.columns) if index > _FORMAT and name}
    samples = list(places)
    header = Header(sheet.preamble, samples)
    if len(samples) < sum(map(bool, sheet.columns[_FORMAT + 1 :])):
        raise TumorNeeded(f"{sheet.file} has two sample columns of one name. Rename one.", sheet.file)
    chosen = [name for name in samples if name in tumors] or header.tumors()
    if not chosen and len(samples) > _MOST_TO_COMPARE:
        raise _which_tumor(sheet.file, samples)
    compared = samples if len(samples) <= _MOST_TO_COMPARE else chosen
    columns = [_CHROM, _POS, _REF, _ALT, _FILTER, _INFO, *([_FORMAT] if samples else [])]
    fixed = {name: sheet.columns.index(name) for name in keep if name in sheet.columns}
    cells = sheet.load([*columns, *fixed.values(), *(places[name] for name in compared)])

    notes = []
    failed = per_value(cells[_FILTER], fails, bool)
    alleles = np.where(failed, 1, cells[_ALT].str.count(",").to_numpy(np.int64) + 1)
    limits.check(sheet.file, int(alleles.sum()) * max(len(chosen), 1), limits.ROWS, "rows")
    allele = np.arange(alleles.sum()) - np.repeat(alleles.cumsum() - alleles, alleles) + 1
    alt = cells[_ALT]
    if several := int((alleles > 1).sum()):
        cells = cells.take(np.repeat(np.arange(len(cells)), alleles)).reset_index(drop=True)
        alt = parts(cells[_ALT], ",")(allele - 1)
        notes.append(
            f"{sheet.file} has {several:,} records with several ALT alleles; each allele counts as a row."
        )
    info, failed = cells[_INFO], failed.repeat(alleles)
    # `-` is a MAF's word. In a VCF it has no anchor base, so its position is unknown.
    ref, alt = (
        rewritten(text, lambda bases: "?" if bases == "-" else bases.upper()) for text in (cells[_REF], alt)
    )

    @cache
    def column(name: str) -> Genotypes:
        return genotypes(cells[_FORMAT], cells[places[name]], ref, alt, allele)

    if samples and not chosen:
        chosen = [_carrier(sheet.file, samples, column, ~failed) if len(cells) else samples[-1]]
        notes.append(f"{chosen[0]} is taken as the tumor in {sheet.file}, since it carries the variants.")
    others = [name for name in compared if name not in chosen]
    normal = others[0] if len(samples) == 2 and others and others[0] not in header.tumors() else None
    common = {"chrom": cells[_CHROM], "position": cells[_POS], "ref": ref, "alt": alt}
    if re.search(r"##INFO=<ID=(CSQ|ANN),", header.text):
        common |= worst_effects(_info(info, "(?:CSQ|ANN)"), alt, alleles.repeat(alleles) > 1)
    extra = {name: cells[index] for name, index in fixed.items()}
    extra |= {name: _info(info, re.escape(name)) for name in keep if f"##INFO=<ID={name}," in header.text}

    somatic = header.somatic() or bool(info.head(1000).str.contains(r"(?:^|;)SOMATIC(?:;|$)").any())
    frames, drops, germline = [], [], set()
    for name in chosen or [""]:
        tumor = column(name) if name else None
        absent = np.zeros(len(cells), bool)
        if tumor:
            unseen = ~(tumor.support["alt_count"] > 0)
            # Among several samples or alleles a record need not be this tumor's; in a plain pair it is.
            shared = (alleles.repeat(alleles) > 1) | (len(samples) > 2 or len(chosen) > 1)
            no_reads = np.where(
                np.isnan(tumor.support["alt_count"]), ~tumor.called & (len(samples) > 2), unseen
            )
            absent = np.where(shared, tumor.denied | no_reads, tumor.denied & unseen)
            homozygous = tumor.homozygous.sum() >= max(5, 0.2 * tumor.called.sum())
        if not somatic and not normal and (header.germline() or (tumor and homozygous)):
            germline.add(header.real_name(name))
        support = (
            tumor.support
            if tumor and not np.isnan(tumor.support["vaf"]).all()
            else _info_support(info, tumor)
        )
        frames.append(pd.DataFrame({"sample": header.real_name(name)} | common | support, copy=False))
        drops.append((_not_somatic(info, tumor, column(normal) if normal else None), failed, absent))

    names = [header.real_name(name) for name in chosen or [""]]
    reasons = GERMLINE, FAILED, "not in the tumor"
    if len(chosen) > 1:
        notes.append(f"{sheet.file} has {len(chosen)} tumors; each record counts as a row for each.")
    return Calls(
        sheet.file,
        pd.concat(frames, ignore_index=True),
        {name: pd.concat([values] * len(frames)) for name, values in extra.items()},
        sheet.skipped,
        {
            reason: np.concatenate(marks)
            for reason, marks in zip(reasons, zip(*drops, strict=True), strict=True)
        },
        samples=names,
        stated_build=header.genome(),
        somatic=somatic,
        germline=germline,
        tumor_only=set(names) if header.tumor_only() else set(),
        notes=notes,
    )


def _info_support(info: pd.Series, tumor: Genotypes | None) -> dict[str, np.ndarray]:
    """For files that keep the tumor's reads in INFO. A plain AF there is the samples' or a population's."""
    ref, alt = (whole_numbers(_info(info, name)) for name in ("t_ref_count", "t_alt_count"))
    support = read_support(ref, alt, decimals(_info(info, "(?:TVAF|VAF|TUMOR_AF)")))
    return (
        {name: np.fmax(values, tumor.support[name]) for name, values in support.items()} if tumor else support
    )
