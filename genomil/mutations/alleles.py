"""One form for each mutation, however its alleles were padded."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from genomil.io.strings import arrow, distinct, shared_start

MALFORMED = "malformed allele"
SYMBOLIC = "symbolic allele or breakend"
UNCHANGED = "no change from the reference"
_SINGLE = frozenset("ACGT")
# R and spreadsheets read a lone T as a truth value, and word processors lengthen dashes.
_SPELLINGS = {"TRUE": "T", "-": "", "--": "", "–": "", "—": "", "−": ""}


class Trimmed(NamedTuple):
    """The file's reference allele is `before + ref + after`. `shift` takes its position to the MAF's."""

    ref: str = ""
    alt: str = ""
    before: str = ""
    after: str = ""
    shift: int = 0
    fault: str = ""


def trim(ref: str, alt: str, bases: str = "ACGT") -> Trimmed:
    """An insertion's position is that of the base before it; any other's is its first changed base."""
    if ref != alt and ref in _SINGLE and alt in _SINGLE:
        return Trimmed(ref, alt)
    if re.search(r"[<\[\]]|^\*$|^\.\w|\w\.$", alt):
        return Trimmed(fault=SYMBOLIC)
    if not ref or not alt:
        return Trimmed(fault=MALFORMED)
    ref, alt = (_SPELLINGS.get(it, it) for it in (ref.upper().lstrip("'"), alt.upper().lstrip("'")))
    if ref == alt or alt == ".":
        return Trimmed(fault=UNCHANGED if not ref.strip("ACGT") else MALFORMED)
    # A VCF's anchor goes first, so that an indel stays where its caller put it. The anchor alone may be N.
    anchor = int(len(ref) != len(alt) and ref[:1] == alt[:1])
    tail = len(shared_start(ref[anchor:][::-1], alt[anchor:][::-1]))
    head = len(shared_start(ref[: len(ref) - tail], alt[: len(alt) - tail]))
    old, new = ref[head : len(ref) - tail], alt[head : len(alt) - tail]
    if (old + new).strip(bases) or ref.strip("ACGTN"):
        return Trimmed(fault=MALFORMED)
    shift = head - 1 if ref and not old else head
    return Trimmed(old or "-", new or "-", ref[:head], ref[len(ref) - tail :], shift)


class Forms(NamedTuple):
    """A file's distinct trimmed forms, and which of them each row has."""

    distinct: list[Trimmed]
    codes: np.ndarray

    def each(self, function: Callable[[Trimmed], object], dtype: type) -> np.ndarray:
        return np.array(list(map(function, self.distinct)), dtype)[self.codes]

    def text(self, function: Callable[[Trimmed], str]) -> pa.Array:
        return pa.array(list(map(function, self.distinct)), pa.large_string()).take(self.codes)


def trim_all(ref: pd.Series, alt: pd.Series, bases: str = "ACGT") -> Forms:
    (ref_codes, refs), (alt_codes, alts) = distinct(ref), distinct(alt)
    codes, pairs = pd.factorize(ref_codes * len(alts) + alt_codes)
    return Forms(
        [trim(refs[pair // len(alts)], alts[pair % len(alts)], bases) for pair in pairs.tolist()], codes
    )


def lengths(alleles: pd.Series) -> np.ndarray:
    text = arrow(alleles)
    return pc.binary_length(text).to_numpy().astype(np.int32) - pc.equal(text, "-").to_numpy(False)
