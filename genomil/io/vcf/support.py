"""An allele's reads and fraction, under each caller's own keys."""

import re
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from genomil.io.strings import fractions, per_value
from genomil.io.variant_rows import read_support
from genomil.io.vcf.values import NumberLists, Values

Reads = tuple[np.ndarray, np.ndarray, np.ndarray]
"""Those of the reference, of the allele, and of all alleles."""
Dialects = dict[str, Callable[[Values], Reads]]
"""By the keys that each needs. The first to give an allele's count is followed."""

_BASES = {base: index for index, base in enumerate("ACGT")}
_OF_PEOPLE = re.compile(r"population|gnomad|exac|1000 ?g|cohort")
_OF_READS = re.compile(r"tumou?r|\breads?\b|observation|fraction")


def _listed(name: str, values: Values) -> Reads:
    """The reference's count, and then each ALT allele's."""
    counts = values.counts(name)
    number = np.where(counts.size == values.alleles.count + 1, values.alleles.number, -1)
    return counts.at(0), counts.at(number), counts.sum()


def _local(values: Values) -> Reads:
    """The lists of VCF 4.5 cover only the sample's own alleles."""
    pairs = zip(values.text("LAA").str.split(","), values.alleles.number.astype(str), strict=True)
    place = np.array([own.index(number) + 1 if number in own else -1 for own, number in pairs], int)
    return values.counts("LAD").at(0), values.counts("LAD").at(place), values.counts("LAD").sum()


def _stranded(values: Values) -> Reads:
    ref, alt, total = np.add(_listed("ADF", values), _listed("ADR", values))
    return ref, alt, total


def _apart(alt: str, ref: str, values: Values) -> Reads:
    reference = values.counts(ref).sum()
    return reference, values.own(alt), reference + values.counts(alt).sum()


def _of_depth(alt: str, depth: str, values: Values) -> Reads:
    total = values.counts(depth).at(0)
    return total - values.counts(alt).sum(), values.own(alt), total


def _alone(values: Values) -> Reads:
    """An AD without the reference's count is told only by its header."""
    ref, alt, total = _of_depth("AD", "DP", values)
    return ref, alt if values.number("AD") in ("1", "A") else np.full(len(alt), np.nan), total


def _by_base(counts: Iterable[np.ndarray], values: Values) -> tuple[np.ndarray, np.ndarray]:
    choices = np.array([*counts, np.full(len(values.alleles.alt), np.nan)])
    ref, alt = (
        np.choose(per_value(bases, lambda base: _BASES.get(base, 4), int), choices)
        for bases in (values.alleles.ref, values.alleles.alt)
    )
    return ref, np.where(values.alleles.ref.str.len() == 1, alt, np.nan)


def _strelka_snv(values: Values) -> Reads:
    ref, alt = _by_base((values.counts(f"{base}U").at(0) for base in _BASES), values)
    return ref, alt, ref + alt


def _strelka_indel(values: Values) -> Reads:
    ref, alt = values.counts("TAR").at(0), values.counts("TIR").at(0)
    return ref, alt, ref + alt


def _caveman(values: Values) -> Reads:
    counts = [values.counts(f"F{base}Z").at(0) + values.counts(f"R{base}Z").at(0) for base in _BASES]
    return *_by_base(counts, values), np.sum(counts, axis=0)


def _somatic_sniper(values: Values) -> Reads:
    return *_by_base(map(values.counts("BCOUNT").at, range(4)), values), values.counts("BCOUNT").sum()


def _pindel(values: Values) -> Reads:
    alt, total = (values.own(f"P{kind}") + values.own(f"N{kind}") for kind in "UR")
    return total - alt, alt, total


def _by_strand(values: Values) -> Reads:
    """DP4 counts all ALT alleles together."""
    counts = values.counts("DP4")
    alt = np.where((values.alleles.count == 1) | values.sole, counts.at(2) + counts.at(3), np.nan)
    return counts.at(0) + counts.at(1), alt, counts.sum()


_OF_SAMPLE: Dialects = {
    "FAO FRO": partial(_apart, "FAO", "FRO"),  # Ion Torrent, whose AO misses indels
    "FAO FDP": partial(_of_depth, "FAO", "FDP"),
    "AD": partial(_listed, "AD"),
    "ADT": partial(_listed, "ADT"),
    "LAD": _local,
    "ADF ADR": _stranded,
    "TIR": _strelka_indel,
    "AU": _strelka_snv,
    "FAZ": _caveman,
    "FC FD": partial(_of_depth, "FC", "FD"),  # cgpPindel
    "PU NU PR NR": _pindel,
    "MTR WTR": partial(_apart, "MTR", "WTR"),  # cgpVAF
    "AO RO": partial(_apart, "AO", "RO"),  # FreeBayes
    "AO DP": partial(_of_depth, "AO", "DP"),
    "NV NR": partial(_of_depth, "NV", "NR"),  # Platypus
    "VD DP": partial(_of_depth, "VD", "DP"),  # VarDict
    "AD RD": partial(_apart, "AD", "RD"),  # VarScan
    "BCOUNT": _somatic_sniper,
    "DP4": _by_strand,
    "AD DP": _alone,
}
_OF_TUMOR: Dialects = {
    "t_alt_count t_ref_count": partial(_apart, "t_alt_count", "t_ref_count"),
    "t_alt_count": partial(_of_depth, "t_alt_count", "t_depth"),
}
_SAMPLE_FRACTIONS = "AF", "VAF", "FA", "VF", "FREQ", "PM", "MAP_VAF"
_TUMOR_FRACTIONS = "TVAF", "TAF", "VAF_TUMOR", "TUMOR_VAF", "TUMOR_AF", "VAF"


def _support(values: Values, dialects: Dialects, fraction_keys: Iterable[str]) -> dict[str, np.ndarray]:
    reads = np.full((3, len(values.alleles.number)), np.nan)
    for keys, dialect in dialects.items():
        if all(name in values.keys for name in keys.split()) and np.isnan(reads[1]).any():
            found = np.array(dialect(values))
            reads = np.where(np.isnan(reads[1]) & ~np.isnan(found[1]), found, reads)
    ref, alt, total = reads
    stated = np.full(len(alt), np.nan)
    for name in fraction_keys:
        if name in values.keys and not _OF_PEOPLE.search(values.description(name)):
            stated = np.where(np.isnan(stated), values.own(name, fractions), stated)
    if "DP" in values.keys and not np.isnan(stated).all():
        # A record that was split has lost its other alleles' reads, which its depth and fraction still count.
        depth = values.counts("DP").at(0)
        total = np.where((depth > 1.25 * total) & (abs(stated * depth - alt) < 0.02 * depth), depth, total)
    return read_support(ref, alt, stated, total)


def sample_support(values: Values) -> dict[str, np.ndarray]:
    support = _support(values, _OF_SAMPLE, _SAMPLE_FRACTIONS)
    if "MAP_HF" in values.keys and np.isnan(support["vaf"]).any():
        support["vaf"] = np.where(np.isnan(support["vaf"]), _of_haplotypes(values), support["vaf"])
    return support


def _of_haplotypes(values: Values) -> np.ndarray:
    """Octopus gives the share of each haplotype in GT."""
    haplotypes = values.text("GT").str.replace("[|/]", ",", regex=True)
    files = values.alleles.files
    alleles, shares = NumberLists(haplotypes, files), NumberLists(values.text("MAP_HF"), files, fractions)
    own = [
        np.where(alleles.at(place) == values.alleles.number, shares.at(place), 0)
        for place in range(min(alleles.size.max(), 16))
    ]
    return np.where(alleles.size == shares.size, np.sum(own, axis=0), np.nan).astype(np.float32)


def info_support(values: Values, *, alone: bool, lofreq: bool) -> dict[str, np.ndarray]:
    """Unless the tumor is `alone` in its file, INFO sums all samples, but for the keys that name the tumor.

    A plain AF is as often a population's, or that of the genotypes, so it needs the header's word.
    """
    if not alone:
        return _support(values, _OF_TUMOR, _TUMOR_FRACTIONS)
    plain = [name for name in ("AF", "af") if lofreq or _OF_READS.search(values.description(name))]
    pooled = {keys: _OF_SAMPLE[keys] for keys in ("FAO FRO", "AO RO", "VD DP", "DP4")}
    return _support(values, _OF_TUMOR | pooled, [*_TUMOR_FRACTIONS, *plain])
