"""Positions and alleles that a table writes in one cell, or under names of its own."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from genomil.core.spelling import key
from genomil.io.strings import BLANKS, captured

_CHROM = r"(?:(?:chr)?(?:\d{1,2}|[XY]|MT?)|NC_\d+(?:\.\d+)?)"
_LOCUS = rf"{_CHROM}\s*[:_ -]\s*(?:g\.)?\d[\d,]*(?:[-_]\d[\d,]*)?"
_BASES = "(?:[ACGTN]+|-)"
_ARROW = r"\s*(?:->|[>→/:_ -])\s*"
_GAP = r"[\s:_-]*"
# What the values of a column look like, by the fields that it then gives. `c.35G>A` is on the gene's strand.
_SHAPES = {
    ("chrom", "start", "ref", "alt"): rf"{_LOCUS}{_GAP}(?:{_BASES}{_ARROW}{_BASES}|(?:del|ins|dup)\w*)",
    ("chrom", "start"): rf"{_CHROM}\s*:\s*(?:g\.)?\d[\d,]*(?:[-_]\d[\d,]*)?",
    ("ref", "alt"): rf"{_BASES}\s*(?:->|[>→/])\s*{_BASES}|(?:del|ins)[ACGT]+",
    ("chrom",): r"chr(?:\d{1,2}|[XY]|MT?)",
    ("start",): r"\d{5,9}",
    ("alt",): _BASES,
}
_OTHER_MEANING = re.compile(r"geno(type)?$|^gt|codon|amino|^aa|cd(na|s)|normal|germline|^(end|stop)|id$")


def infer_columns(
    columns: Sequence[str], rows: Sequence[Sequence[str]], found: Mapping[str, list[int]]
) -> dict[str, list[int]]:
    """The missing ones of position and alleles, where one column alone has values of their shape."""
    inferred: dict[str, list[int]] = {}
    for fields, shape in _SHAPES.items():
        known = {**found, **inferred}
        missing = [field for field in fields if field not in known]
        # Of two columns of bases, neither shows that it is the reference.
        if (
            not missing
            or (fields == ("alt",) and "ref" not in known)
            or (len(fields) == 4 and len(missing) < 2)
        ):
            continue
        taken = {place for field, places in known.items() if field not in fields for place in places}
        fits = re.compile(shape, re.IGNORECASE).fullmatch
        alike = []
        for place, name in enumerate(columns):
            cells = [row[place] for row in rows if row[place] == "-" or row[place].casefold() not in BLANKS]
            # A name of that shape is the first row of a table with no header.
            if place in taken or fits(name) or _OTHER_MEANING.search(key(name)) or set(cells) <= {"-"}:
                continue
            if len(cells) > len(rows) / 2 and sum(bool(fits(cell)) for cell in cells) >= 0.8 * len(cells):
                alike.append(place)
        if len(alike) == 1:
            inferred |= dict.fromkeys(fields, alike)
    return inferred


def split_locus(cells: pd.Series) -> dict[str, pd.Series]:
    """`chr7:140,453,136` and `7-140453136-A-T`."""
    return {
        "chrom": captured(cells, r"^(?P<it>NC_[\d.]+|[^:]+?)(?:\s*:|[_ -]\d+(?:[_ -]|$))"),
        "start": captured(cells, r"^(?:NC_[\d.]+|[^:]+?)\s*[:_ -]\s*(?:g\.)?(?P<it>\d[\d,]*)"),
    }


def split_change(cells: pd.Series) -> dict[str, pd.Series]:
    """`A>T`, `A/-`, `delAG`, `delAGinsT` and their like, alone or after a position."""
    change = cells.str.upper().str.replace(rf"(?i)^{_LOCUS}(?:[\s:_]+|-\b)?", "", regex=True)
    ref = captured(change, rf"^(?P<it>{_BASES}){_ARROW}{_BASES}$")
    alt = captured(change, rf"^{_BASES}{_ARROW}(?P<it>{_BASES})$")
    deleted = captured(change, r"^DEL(?P<it>[ACGT]+)(?:INS[ACGT]+)?$")
    inserted = captured(change, r"^(?:DEL[ACGT]+)?INS(?P<it>[ACGT]+)$")
    worded = np.asarray((deleted != "") | (inserted != ""))
    return {
        "ref": ref.mask(worded, deleted.replace("", "-")).mask((ref == "") & ~worded, change),
        "alt": alt.mask(worded, inserted.replace("", "-")),
    }
