"""Whether a tumor and a normal are what they are said to be, judged by their inherited variants."""

from collections import Counter

import numpy as np

from genomil.caller.reads.observations import UNKNOWN, Window
from genomil.core.errors import InputError
from genomil.core.notes import Note

MIN_READS = 4
"""A variant is looked at once this many reads of either sample show it."""
ENOUGH_SITES = 5000
"""A pair is judged as soon as this many variants are seen, and again at the end."""
MIN_DEPTH = 12
_FEW_SITES, _FEW_DIFFERENCES = 20, 7
_BLOCK = 15  # sites within 2**15 bases may share a lost haplotype, so they count as one witness


def tally(
    window: Window, positions: np.ndarray, tumor_depth: np.ndarray, normal_depth: np.ndarray
) -> Counter[str]:
    """Counts of the kinds of site among `positions`, which add up over windows."""
    tumor, normal = (sample.differences.take(positions, axis=0) for sample in (window.tumor, window.normal))
    unlike = np.count_nonzero(tumor != normal) + np.count_nonzero(tumor_depth != normal_depth)
    pick = np.arange(len(positions)), (tumor + normal)[:, :UNKNOWN].argmax(axis=1)
    tumor, normal = tumor[pick], normal[pick]
    deep = np.minimum(tumor_depth, normal_depth) >= MIN_DEPTH
    in_tumor = deep & (tumor >= np.maximum(MIN_READS, 0.25 * tumor_depth))
    in_normal = deep & (normal >= np.maximum(MIN_READS, 0.25 * normal_depth))
    pure_tumor, pure_normal = deep & (tumor >= 0.95 * tumor_depth), deep & (normal >= 0.95 * normal_depth)
    sites = {
        "either": in_tumor | in_normal,
        "tumor": in_tumor,
        "normal": in_normal,
        "tumor only": in_tumor & (normal <= 0.02 * normal_depth),
        "normal only": in_normal & (tumor <= 0.02 * tumor_depth),
        "pure normal": pure_normal,
        "pure normal only": pure_normal & (tumor <= 0.7 * tumor_depth),
        "pure tumor only": pure_tumor & in_normal & (normal <= 0.7 * normal_depth),
    }
    counts = Counter({name: int(np.count_nonzero(mask)) for name, mask in sites.items()})
    counts["unlike"] = int(unlike)
    # A tumor that loses one haplotype loses some variants and keeps others pure. A swap shows only the first.
    blocks = (window.start + positions) >> _BLOCK
    lost, gained = (
        set(blocks[sites["normal only"]]),
        set(blocks[sites["tumor only"] | sites["pure tumor only"]]),
    )
    counts["blocks lost"], counts["blocks gained"] = len(lost - gained), len(gained - lost)
    return counts


def check(counts: Counter[str], *, force: bool) -> list[Note]:
    """Refuse a pair that cannot be right, unless forced. Returns what the user should know."""
    if counts["off reference"] >= max(10, 0.2 * counts["covered"]):
        raise InputError(
            f"The reads differ from the reference at {counts['off reference'] / counts['covered']:.0%} of "
            "the positions looked at. Give the reference that they were aligned to."
        )
    if fault := _fault(counts):
        if not force:
            raise InputError(fault, option="force")
        return [Note(fault, "pair_mismatch")]
    if counts["pure normal only"] >= max(10, 0.1 * counts["pure normal"], 5 * counts["pure tumor only"]):
        doubt = (
            f"At {counts['pure normal only']:,} sites the normal has one allele and the tumor two. Either "
            "the tumor holds another person's DNA, or tumor and normal are swapped."
        )
        return [Note(doubt, "contaminated_or_swapped")]
    lost, gained = counts["normal only"], counts["tumor only"] + counts["pure tumor only"]
    if lost - gained >= max(gained, 2.5 * (lost + gained) ** 0.5, 1):
        doubt = (
            f"The tumor and the normal may be swapped: {_differences(counts)}. Otherwise the tumor has lost "
            "one copy of these regions."
        )
        return [Note(doubt, "possibly_swapped")]
    if not counts["covered"]:
        return [Note("Hardly any position has enough reads in both the tumor and the normal.", "no_coverage")]
    if counts["either"] < _FEW_SITES:
        doubt = (
            f"With {counts['either']} variants, the pair is too small to check for a swap or for two people."
        )
        return [Note(doubt, "pair_unchecked")]
    if lost + gained < _FEW_DIFFERENCES:
        doubt = f"The samples differ too little to check that they are not swapped: {_differences(counts)}."
        return [Note(doubt, "pair_unchecked")]
    return []


def _differences(counts: Counter[str]) -> str:
    lost, gained = counts["normal only"], counts["tumor only"]
    return f"the normal has {lost:,} of the variants to itself, and the tumor {gained:,}"


def _fault(counts: Counter[str]) -> str | None:
    if counts["either"] >= 5 and not counts["unlike"]:
        return "The tumor and the normal hold the same reads."
    if (
        counts["tumor only"] >= max(5, 0.1 * counts["tumor"])
        and counts["normal only"] >= max(5, 0.1 * counts["normal"])
        and counts["pure normal only"] >= max(3, 0.05 * counts["pure normal"])
    ):
        return (
            f"The tumor and the normal seem to come from two people: {counts['normal only']:,} of the "
            f"normal's {counts['normal']:,} variants are not in the tumor, and {counts['tumor only']:,} of "
            f"the tumor's {counts['tumor']:,} are not in the normal."
        )
    if counts["blocks lost"] >= 8 + 4 * counts["blocks gained"]:
        return f"The tumor and the normal seem to be swapped: {_differences(counts)}."
    return None
