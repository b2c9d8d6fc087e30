"""What one sample column of a VCF says of each ALT allele, in each caller's dialect."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from genomil.io.strings import decimals, parts, per_value, series, whole_numbers
from genomil.io.variant_rows import fails, read_support


@dataclass(frozen=True)
class Genotypes:
    """`called` is true where GT holds the allele, `denied` where it holds only others; no GT is neither."""

    support: dict[str, np.ndarray]
    called: np.ndarray
    denied: np.ndarray
    homozygous: np.ndarray
    status: pd.Series
    failed: np.ndarray
    """By the sample's own filter, FT."""

    @property
    def look_inherited(self) -> bool:
        """A third of a person's variants are homozygous, and a somatic caller writes next to none so."""
        return bool(self.homozygous.sum() >= max(5, 0.2 * self.called.sum()))

    @property
    def carried(self) -> np.ndarray:
        vaf = self.support["vaf"]
        return np.where(self.called | self.denied, self.called & (vaf != 0), vaf >= 0.02)


def _first_known(size: int, *choices: tuple[bool, Callable[[], np.ndarray]]) -> np.ndarray:
    values = np.full(size, np.nan)
    for offered, compute in choices:
        if offered and np.isnan(values).any():
            values = np.where(np.isnan(values), compute(), values)
    return values


def genotypes(
    formats: pd.Series, cells: pd.Series, ref: pd.Series, alt: pd.Series, allele: np.ndarray
) -> Genotypes:
    """`allele` is each row's place among its record's ALT alleles, from 1."""
    layout, layouts = formats.factorize()
    keys = [text.split(":") for text in layouts.tolist()]
    offered = {name for names in keys for name in names}
    part, size = parts(cells, ":"), len(cells)

    def value(name: str) -> pd.Series:
        return part(np.array([names.index(name) if name in names else -1 for names in keys], int)[layout])

    def count(name: str, index: np.ndarray | int = 0) -> np.ndarray:
        return whole_numbers(parts(value(name), ",")(index))

    def listed(name: str, index: np.ndarray | int) -> np.ndarray:
        """From a list that starts with the reference's count. VarScan's AD is no such list."""
        return np.where(value(name).str.contains(",", regex=False), count(name, index), np.nan)

    def local() -> np.ndarray:
        """Each allele's place in the lists of VCF 4.5, which cover only the sample's own alleles; else -1."""
        pairs = zip(value("LAA").str.split(","), allele.astype(str), strict=True)
        return np.array([own.index(number) + 1 if number in own else -1 for own, number in pairs], int)

    def stranded(index: np.ndarray | int) -> np.ndarray:
        return listed("ADF", index) + listed("ADR", index)

    def base_count(bases: pd.Series) -> np.ndarray:
        return np.select(
            [(bases == base).to_numpy() for base in "ACGT"], [count(f"{b}U") for b in "ACGT"], np.nan
        )

    def fraction(name: str) -> np.ndarray:
        text = parts(value(name), ",")(allele - 1) if name != "FREQ" else value(name)
        return decimals(text.str.rstrip("%")) / np.where(text.str.endswith("%"), 100, 1)

    alt_count = _first_known(
        size,
        ("AD" in offered, lambda: listed("AD", allele)),
        ("ADT" in offered, lambda: listed("ADT", allele)),
        ("LAD" in offered, lambda: listed("LAD", local())),
        ("ADF" in offered, lambda: stranded(allele)),
        ("TIR" in offered, lambda: count("TIR")),
        ("AU" in offered, lambda: base_count(alt)),
        ("AO" in offered, lambda: count("AO", allele - 1)),
        ("NV" in offered, lambda: count("NV", allele - 1)),
        ({"AD", "RD"} <= offered, lambda: count("AD", allele - 1)),
        ("DP4" in offered, lambda: count("DP4", 2) + count("DP4", 3)),
    )
    ref_count = _first_known(
        size,
        ("AD" in offered, lambda: listed("AD", 0)),
        ("ADT" in offered, lambda: listed("ADT", 0)),
        ("LAD" in offered, lambda: listed("LAD", 0)),
        ("ADF" in offered, lambda: stranded(0)),
        ("TAR" in offered, lambda: count("TAR")),
        ("AU" in offered, lambda: base_count(ref)),
        ("RO" in offered, lambda: count("RO")),
        ("NR" in offered, lambda: count("NR", allele - 1) - alt_count),
        ({"AD", "RD"} <= offered, lambda: count("RD")),
        ("DP4" in offered, lambda: count("DP4", 0) + count("DP4", 1)),
    )
    names = ("AF", "VAF", "FA", "VF", "FREQ", "PM")
    vaf = _first_known(size, *((name in offered, lambda name=name: fraction(name)) for name in names))  # type: ignore[misc]

    genotype = value("GT")
    held = per_value(genotype, _allele_bits, np.int64)
    bit = np.int64(1) << allele.clip(max=62)
    called = held & bit > 0
    diploid = per_value(genotype, lambda text: len(text) > 2 and "." not in text, bool)
    status = value("SS") if "SS" in offered else series([""]).take(np.zeros(size, int))
    failed = per_value(value("FT"), fails, bool) if "FT" in offered else np.zeros(size, bool)
    support = read_support(ref_count, alt_count, vaf)
    return Genotypes(support, called, (held > 0) & ~called, (held == bit) & diploid, status, failed)


def _allele_bits(genotype: str) -> int:
    numbers = {part for part in genotype.replace("|", "/").split("/") if part.isascii() and part.isdigit()}
    return sum({1 << min(int(number[:3]), 62) for number in numbers})
