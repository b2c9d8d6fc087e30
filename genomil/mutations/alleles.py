"""One form for each mutation, however its alleles were padded."""

import re
from itertools import repeat
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from genomil.io.strings import arrow, series, shared_start

MALFORMED = "malformed allele"
SYMBOLIC = "symbolic allele or breakend"
UNCHANGED = "no change from the reference"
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


def trim_all(ref: pd.Series, alt: pd.Series, bases: str = "ACGT") -> tuple[pd.DataFrame, np.ndarray]:
    """The distinct trimmed forms, and which of them each row has."""
    (ref_codes, refs), (alt_codes, alts) = ref.array.factorize(), alt.array.factorize()
    codes, pairs = pd.factorize(ref_codes * len(alts) + alt_codes)
    first, second = np.divmod(pairs, max(len(alts), 1))
    forms = list(map(trim, refs.take(first).tolist(), alts.take(second).tolist(), repeat(bases)))
    columns = {name: [form[place] for form in forms] for place, name in enumerate(Trimmed._fields)}
    typed = {name: np.array(it, int) if name == "shift" else series(it) for name, it in columns.items()}
    return pd.DataFrame(typed, copy=False), codes


def lengths(alleles: pd.Series) -> np.ndarray:
    text = arrow(alleles)
    return pc.binary_length(text).to_numpy().astype(np.int32) - pc.equal(text, "-").to_numpy(False)
