"""Columns of bases as arrays of numbers: 1 to 4 for A, C, G and T, and 0 for anything else."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from genomil.mil.features.indels import centered
from genomil.mil.windows import pack_windows

CODES = np.zeros(256, np.uint8)
CODES[list(b"ACGT")] = 1, 2, 3, 4
COMPLEMENT = np.array([0, 4, 3, 2, 1], np.uint8)
PARTS = ["five", "ref", "alt", "three"]


def letters(column: pd.Series, width: int, *, backwards: bool = False) -> np.ndarray:
    """`[rows, width]`: the first bases of each text, or its last ones from the end."""
    codes, texts = column.array.factorize()
    cut = [text[: -width - 1 : -1] if backwards else text[:width] for text in texts.tolist()]
    return CODES[np.array(cut, f"S{width}").view(np.uint8).reshape(len(cut), width)][codes]


def per_distinct(table: pd.DataFrame, function: Callable[..., Any]) -> tuple[np.ndarray, list[Any]]:
    """Call `function` on each distinct row. Gives each row's place among the results, and the results."""
    places: dict[tuple, int] = {}
    rows = zip(*(column.tolist() for _, column in table.items()), strict=True)
    codes = np.array([places.setdefault(row, len(places)) for row in rows], np.intp)
    return codes, [function(*row) for row in places]


def _strands(table: pd.DataFrame, window: int, flank: int) -> np.ndarray:
    """`[rows, 2, 4, window]`. Flanks run outwards from the variant, and alleles from 5′ to 3′."""
    bases = np.zeros((len(table), 2, 4, window), np.uint8)
    reach = min(window, flank)
    bases[:, 0, 0, :reach] = letters(table["five"], reach, backwards=True)
    bases[:, 0, 3, :reach] = letters(table["three"], reach)
    bases[:, 1, 0], bases[:, 1, 3] = COMPLEMENT[bases[:, 0, 3]], COMPLEMENT[bases[:, 0, 0]]
    for place, allele in (1, "ref"), (2, "alt"):
        bases[:, 0, place] = letters(table[allele], window)
        bases[:, 1, place] = COMPLEMENT[letters(table[allele], window, backwards=True)]
    return bases


def windows(table: pd.DataFrame, *, window: int, flank: int) -> np.ndarray:
    """The sequence encoder's input for each mutation."""

    def center(five: str, ref: str, alt: str, three: str) -> tuple[str, str, str, str]:
        five, allele, three = centered(five[-flank:], ref if alt == "-" else alt, three[:flank])
        return (five, allele, alt, three) if alt == "-" else (five, ref, allele, three)

    bases = _strands(table, window, flank)
    indels = ((table["ref"] == "-") | (table["alt"] == "-")).to_numpy()
    if indels.any():
        places, moved = per_distinct(table.loc[indels, PARTS], center)
        bases[indels] = _strands(pd.DataFrame(moved, columns=PARTS), window, flank)[places]
    return pack_windows(bases, table["strand"].to_numpy(), table["frame"].to_numpy())
