"""Bases and codons."""

from itertools import product

_COMPLEMENT = str.maketrans("ACGTacgt", "TGCAtgca")
_AMINO_ACIDS = "KNKNTTTTRSRSIIMIQHQHPPPPRRRRLLLLEDEDAAAAGGGGVVVV*Y*YSSSS*CWCLFLF"
_CODE = dict(zip(map("".join, product("ACGT", repeat=3)), _AMINO_ACIDS, strict=True))


def reverse_complement(bases: str) -> str:
    """The other strand, read from its own 5′ end. `N` and `-` stay as they are."""
    return bases.translate(_COMPLEMENT)[::-1]


def translate(bases: str) -> str:
    """One letter per codon: `*` for a stop, `X` for a codon that is short or holds an unknown base."""
    return "".join(_CODE.get(bases[start : start + 3], "X") for start in range(0, len(bases), 3))
