"""Indels that a table writes neither with a dash nor padded: VarScan's `+A` and `-T`, and a blank allele."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from genomil.core.spelling import key
from genomil.io.strings import BLANKS, captured, per_value, rewritten

INDEL = re.compile(r"del|frame|^ins")
"""In a variant's type or consequence, as `key` writes it."""
_SIGNED = r"^(?:\*/|[+-][ACGTN]+/)?(?P<it>[+-][ACGTN]+)$"


def from_signs(ref: pd.Series, alt: pd.Series) -> tuple[pd.Series, pd.Series]:
    """VarScan gives the base before an indel as its reference allele."""
    if not per_value(alt, lambda allele: len(allele) > 1 and allele[0] in "+-*", bool).any():
        return ref, alt
    change = captured(alt, _SIGNED).set_axis(alt.index).where(ref.str.len() == 1, "")
    padded, lost = ref + change.str[1:], change.str.startswith("-")
    return ref.mask(lost, padded), alt.mask(lost, ref).mask(change.str.startswith("+"), padded)


def _bases(allele: str) -> int:
    return 0 if allele.upper().strip("ACGT") else len(allele)


def from_blanks(ref: pd.Series, alt: pd.Series, words: Sequence[pd.Series]) -> tuple[pd.Series, pd.Series]:
    """`words` are the rows' types and consequences.

    Beside one base, a blank may as well be a missing allele. It is none only where the row says that it is
    an indel, or the table writes its other indels so.
    """
    no_ref, no_alt = (ref == "").to_numpy(bool), (alt == "").to_numpy(bool)
    if not (no_ref != no_alt).any():
        return ref, alt
    bases = np.where(no_ref, per_value(alt, _bases, int), no_alt * per_value(ref, _bases, int))
    indel, described, contrary = np.zeros((3, len(ref)), bool)
    for column in words:
        indel |= per_value(column, lambda word: bool(INDEL.search(key(word))), bool)
        described |= per_value(column, lambda word: word.casefold() not in BLANKS, bool)
        # An insertion with no tumor allele has lost its bases, and is no deletion.
        said = rewritten(column, key).str
        gained, lost = (said.contains(it).to_numpy(bool) for it in ("(?<!del)ins", "(?<!in)del(?!ins)"))
        contrary |= np.where(no_ref, lost, gained)
    sure = ((bases > 0) & indel & ~contrary) | ((bases > 1) & ~described)
    if sure.any() and (~no_ref & ~no_alt).any() and not ((ref == "-") | (alt == "-")).any():
        sure |= (bases > 0) & ~described
    return ref.mask(sure & no_ref, "-"), alt.mask(sure & no_alt, "-")
