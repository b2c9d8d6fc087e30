"""Sequence motifs, and the letter heights of their logos."""

from functools import partial

import numpy as np
import pandas as pd

from genomil.genome import reverse_complement
from genomil.mil.features.indels import centered
from genomil.mil.features.letters import PARTS, letters, per_distinct

REACH = 6
"""Bases kept of each flank and allele: enough for a motif, and too few to find the place in the genome."""
KINDS = ["substitution", "doublet", "indel"]
BASES = list("ACGT")
# COSMIC's 78 doublets start from these. Where both strands read the same, they end in the ones listed.
_DOUBLETS = dict.fromkeys(["AC", "CC", "CT", "TC", "TG", "TT"], "") | {
    "AT": "CA CC CG GA GC TA",
    "CG": "AT GC GT TA TC TT",
    "GC": "AA AG AT CA CG TA",
    "TA": "AT CG CT GC GG GT",
}


def cosmic_doublet(ref: str, alt: str) -> str:
    """Such as TG>CA, from either strand."""
    if ref not in _DOUBLETS or alt not in (_DOUBLETS[ref] or alt):
        ref, alt = reverse_complement(ref), reverse_complement(alt)
    return f"{ref}>{alt}"


def _oriented(five: str, ref: str, alt: str, three: str, *, real: bool) -> tuple[str, str, str, str]:
    """On COSMIC's strand, that of the changed pyrimidines, and with an indel amid its repeat."""
    indel, allele = "-" in (ref, alt), alt if ref == "-" else ref
    if not real and (indel or len(ref) > 1):
        # A channel's count does not tell these flanks, nor the bases of a longer indel.
        five, three, allele = "", "", "N" * len(allele) if indel and len(allele) > 1 else allele
    elif indel and five and three:
        five, allele, three = centered(five, allele, three)
    ref, alt = (("", allele) if ref == "-" else (allele, "")) if indel else (ref, alt)
    doublet, purines = len(ref) == len(alt) == 2, sum(map(allele.count, "AG"))
    if cosmic_doublet(ref, alt) != f"{ref}>{alt}" if doublet else 2 * purines > len(allele):
        three, ref, alt, five = map(reverse_complement, (five, ref, alt, three))
    return five[-REACH:], ref[:REACH], alt[:REACH], three[:REACH]


def motifs(table: pd.DataFrame, *, real: bool = True) -> pd.DataFrame:
    """Each mutation's `five`, `ref`, `alt` and `three`. Rows that are not `real` stand in for counts."""
    places, distinct = per_distinct(table[PARTS], partial(_oriented, real=real))
    return pd.DataFrame(distinct, columns=PARTS, dtype="str").iloc[places].reset_index(drop=True)


def one_hot(table: pd.DataFrame) -> np.ndarray:
    """`[motifs, parts × REACH × bases]`. The 5′ flank is counted outwards from the mutation."""
    codes = np.hstack([letters(table[part], REACH, backwards=part == "five") for part in PARTS])
    return (codes[:, :, None] == np.arange(1, 5)).reshape(len(table), 4 * codes.shape[1]).astype(np.float32)


def as_table(counts: np.ndarray) -> pd.DataFrame:
    """A sum of `one_hot` rows as `part`, `position` and a count per base, from 5′ to 3′."""
    rows = counts.reshape(-1, 4).round().astype(np.int32)
    order = np.r_[REACH - 1 : -1 : -1, REACH : len(rows)]
    order = order[rows[order].any(axis=1)]
    part, place = np.divmod(order, REACH)
    columns = {"part": np.array(PARTS)[part], "position": (place + 1) * np.where(part, 1, -1)}
    return pd.DataFrame(columns | dict(zip(BASES, rows[order].T, strict=True)))


def base_counts(table: pd.DataFrame) -> pd.DataFrame:
    return as_table(one_hot(table).sum(axis=0))


def heights(counts: pd.DataFrame, *, bits: bool = False) -> pd.DataFrame:
    """Each base's probability, or its part of the position's information.

    A position that only some motifs reach, such as a long indel's tail, is lowered to their share.
    """
    values = counts[BASES].to_numpy()
    totals = values.sum(axis=1, keepdims=True)
    shares = values / totals
    scale = totals / totals.max(initial=1)
    if bits:
        from scipy.special import entr

        # The last term is what chance alone gives a small sample.
        scale = scale * (2 - (entr(shares).sum(axis=1, keepdims=True) + 1.5 / totals) / np.log(2)).clip(0)
    return counts.assign(**dict(zip(BASES, (shares * scale).T, strict=True)))
