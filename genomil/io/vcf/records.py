"""Somatic VCFs. Only what is used is checked, so a file that strict parsers refuse still reads."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from urllib.parse import unquote

import numpy as np
import pandas as pd

from genomil.core.errors import InputError, TumorNeeded, listing
from genomil.core.notes import Note
from genomil.io import limits
from genomil.io.consequences import worst_effects
from genomil.io.population import highest_frequency, is_population_frequency
from genomil.io.strings import captured, decimals, parts, per_value, rewritten, whole_numbers
from genomil.io.table import RawTable
from genomil.io.variant_rows import FAILED, GERMLINE, VariantRows, fails, read_support
from genomil.io.vcf.genotypes import Genotypes, genotypes
from genomil.io.vcf.header import Header, is_vcf  # noqa: F401

_CHROM, _POS, _ID, _REF, _ALT, _QUAL, _FILTER, _INFO, _FORMAT = range(9)
_MOST_TO_COMPARE = 8


def _info(info: pd.Series, name: str) -> pd.Series:
    return captured(info, rf"(?:^|;){name}=(?P<it>[^;]*)")


def _which_tumor(file: str, samples: list[str]) -> TumorNeeded:
    return TumorNeeded(f"{file} does not show which sample is the tumor: {listing(samples)}.", file, samples)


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


def _one_allele_a_row(file: str, cells: pd.DataFrame, tumors: int) -> pd.DataFrame:
    """Adds `allele`, the ALT's place in its record from 1; `several`; and `failed`, which stays whole."""
    failed = per_value(cells[_FILTER], fails, bool)
    counts = np.where(failed, 1, cells[_ALT].str.count(",").to_numpy(np.int64) + 1)
    rows = counts * max(tumors, 1)
    limits.check(file, rows.sum(), limits.ROWS, "rows")
    if (rows > 1).any():
        limits.check_used(file, sum(rows @ text.str.len().to_numpy() for _, text in cells.items()))
    cells = cells.assign(failed=failed, several=counts > 1)
    allele = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts) + 1
    if len(allele) > len(cells):
        cells = cells.take(np.repeat(np.arange(len(cells)), counts)).reset_index(drop=True)
        cells[_ALT] = parts(cells[_ALT], ",")(allele - 1)
    # `-` is a MAF's word. In a VCF it has no anchor base, so its position is unknown.
    for place in _REF, _ALT:
        cells[place] = rewritten(cells[place], lambda bases: "?" if bases == "-" else bases.upper())
    return cells.assign(allele=allele)


def _absent(tumor: Genotypes, several: np.ndarray, *, crowd: bool) -> np.ndarray:
    """In a `crowd` of samples, or among several alleles, a row need not be this tumor's. In a pair it is."""
    reads = tumor.support["alt_count"]
    unseen = np.where(np.isnan(reads), crowd & ~tumor.called & ~tumor.carried, reads == 0)
    return np.where(several | crowd, tumor.denied | unseen, tumor.denied & ~(reads > 0))


def _columns_to_load(table: RawTable, header: Header, chosen: list[str]) -> dict[str, int]:
    if len(set(header.samples)) < len(header.samples):
        raise InputError(f"{table.file} has two sample columns of one name. Rename one.")
    few = len(header.samples) <= _MOST_TO_COMPARE
    if not chosen and not few:
        raise _which_tumor(table.file, header.samples)
    return {name: table.columns.index(name, _FORMAT + 1) for name in (header.samples if few else chosen)}


def read_vcf(table: RawTable, *, tumors: Collection[str], keep: Sequence[str]) -> VariantRows:
    header = Header.of(table)
    file, samples = table.file, header.samples
    chosen = [name for name in samples if name in tumors] or header.tumors()
    places = _columns_to_load(table, header, chosen)
    carried = {name: table.columns.index(name) for name in keep if name in table.columns}
    fixed = _CHROM, _POS, _REF, _ALT, _FILTER, _INFO, *([_FORMAT] if samples else [])
    cells = _one_allele_a_row(file, table.load([*fixed, *carried.values(), *places.values()]), len(chosen))
    info, failed, several = cells[_INFO], cells.failed.to_numpy(), cells.several.to_numpy()

    @cache
    def column(name: str) -> Genotypes:
        return genotypes(
            cells[_FORMAT], cells[places[name]], cells[_REF], cells[_ALT], cells.allele.to_numpy()
        )

    notes = (
        [Note(f"Each ALT allele of a record in {file} counts as a row.", "several_alleles", file)]
        if several.any()
        else []
    )
    if samples and not chosen:
        chosen = [_carrier(file, samples, column, ~failed) if len(cells) else samples[-1]]
        text = f"{chosen[0]} is taken as the tumor in {file}, since it carries the variants."
        notes.append(Note(text, "tumor_inferred", file, option="tumor"))
    if len(chosen) > 1:
        text = f"{file} has {len(chosen)} tumors; each record counts as a row for each."
        notes.append(Note(text, "several_tumors", file))
    others = set(samples) - {*chosen, *header.tumors()}
    normal = column(others.pop()) if len(samples) == 2 and others else None
    common = {"chrom": cells[_CHROM], "position": cells[_POS], "ref": cells[_REF], "alt": cells[_ALT]}
    annotated, layout = header.effects()
    if annotated:
        common |= worst_effects(_info(info, annotated), cells[_ALT], several, layout)
    known = [name for name in header.declared("INFO") if is_population_frequency(name)]
    if known:
        listed = (parts(_info(info, re.escape(name)), ",")(cells.allele.to_numpy() - 1) for name in known)
        common["population_af"] = highest_frequency(
            (
                (10 ** -pd.Series(decimals(text))).astype("str").fillna("") if name == "POPAF" else text
                for name, text in zip(known, listed, strict=True)
            ),
            len(cells),
        )
    extra = {name: cells[index] for name, index in carried.items()}
    extra |= {
        name: rewritten(_info(info, re.escape(name)), unquote) for name in keep if header.declares(name)
    }

    somatic = header.somatic() or bool(info.head(1000).str.contains(r"(?:^|;)SOMATIC(?:;|$)").any())
    crowd = len(samples) > 2 or len(chosen) > 1
    found: Mapping[str, Genotypes | None]
    found = {header.real_name(name): column(name) for name in chosen} or {"": None}
    frames, inherited, filtered, absent, germline = [], [], [], [], set()
    for name, tumor in found.items():
        frames.append(pd.DataFrame({"sample": name} | common | _support(cells, tumor), copy=False))
        filtered.append(failed | tumor.failed if tumor else failed)
        inherited.append(_not_somatic(info, tumor, normal))
        absent.append(_absent(tumor, several, crowd=crowd) if tumor else np.zeros(len(cells), bool))
        if not somatic and not normal and (header.germline() or (tumor and tumor.look_inherited)):
            germline.add(name)
    drops = {GERMLINE: inherited, FAILED: filtered, "not in the tumor": absent}
    return VariantRows(
        file,
        pd.concat(frames, ignore_index=True),
        {name: pd.concat([values] * len(found)) for name, values in extra.items()},
        table.skipped,
        {reason: np.concatenate(marks) for reason, marks in drops.items()},
        samples=list(found),
        stated_build=header.genome(),
        somatic=somatic,
        germline=germline,
        tumor_only=set(found) if header.tumor_only() else set(),
        unfiltered=header.unfiltered(),
        notes=notes,
    )


def _support(cells: pd.DataFrame, tumor: Genotypes | None) -> dict[str, np.ndarray]:
    if tumor and not np.isnan(tumor.support["vaf"]).all():
        return tumor.support

    def own(name: str) -> pd.Series:
        text = _info(cells[_INFO], name)
        if cells.several.any():
            return text.mask(cells.several, parts(text, ",")(cells.allele.to_numpy() - 1))
        return text

    # Some files keep the tumor's reads in INFO. A plain AF there is the samples' or a population's.
    ref, alt = whole_numbers(_info(cells[_INFO], "t_ref_count")), whole_numbers(own("t_alt_count"))
    support = read_support(ref, alt, decimals(own("(?:TVAF|VAF|TUMOR_AF)")))
    return (
        {name: np.fmax(values, tumor.support[name]) for name, values in support.items()} if tumor else support
    )
