"""Counts per COSMIC channel, as a table of stand-in mutations that derive the same columns as real ones."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from genomil.core.errors import InputError
from genomil.mil.features.letters import PARTS

_SUBSTITUTION = re.compile(r"([ACGT]*)\[?([ACGT])>([ACGT])\]?([ACGT]*)")
_DOUBLET = re.compile(r"([ACGT]{2})>([ACGT]{2})")
_INDEL = re.compile(r"([1-5]):(Del|Ins):([CTRM]):([0-5])")


def stand_in(channel: str) -> tuple[str, str, str, str]:
    """A mutation of this channel: its 5′ flank, reference allele, variant allele and 3′ flank."""
    if doublet := _DOUBLET.fullmatch(channel):
        return "A", doublet[1], doublet[2], "A"
    if single := _SUBSTITUTION.fullmatch(channel):
        return single[1], single[2], single[3], single[4]
    if not (indel := _INDEL.fullmatch(channel)):
        raise InputError(f"{channel!r} is not a channel such as A[C>T]G, CC>TT or 1:Del:T:5.")
    length, kind, unit, number = int(indel[1]), indel[2], indel[3], int(indel[4])
    allele = unit if length == 1 else "CAAAT"[: length - 1] + "T"
    beside = allele[:number] if unit == "M" else allele * number
    five, three = "G" * 5, (beside + "G" * 5)[:5]
    return (five, allele, "-", three) if kind == "Del" else (five, "-", allele, three)


def _matrix(path: Path) -> pd.DataFrame:
    """Samples by channels. A file may also have a row per channel, named in one column or PCAWG's two."""
    table = (
        pd.read_parquet(path) if path.suffix == ".parquet" else pd.read_csv(path, sep=None, engine="python")
    )
    if "Trinucleotide" in table:
        changes, triplets = table.pop(table.columns[0]), table.pop("Trinucleotide")
        return table.set_axis(triplets.str[0] + "[" + changes + "]" + triplets.str[2]).T
    table = table.set_index(table.columns[0])
    return (
        table.T
        if re.search("[>:]", str(table.index[0])) and not re.search("[>:]", table.columns[0])
        else table
    )


def read_counts(paths: list[Path]) -> pd.DataFrame:
    """One row for each sample and channel with a count, in the order of `sample`."""
    matrix = pd.concat([_matrix(path) for path in paths], axis=1).sort_index().fillna(0)
    mutations = pd.DataFrame([stand_in(name) for name in matrix.columns], columns=PARTS, dtype="category")
    counts = matrix.to_numpy(np.float32)
    samples, channels = np.nonzero(counts)
    table = mutations.iloc[channels].reset_index(drop=True)
    names = pd.Categorical.from_codes(samples, matrix.index.astype(str))
    return table.assign(sample=names, count=counts[samples, channels], strand=np.int8(0), frame=np.int8(-1))
