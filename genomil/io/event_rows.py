"""One file's copy number and fusions on their way to the cohort, whichever format they came from."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from genomil.core.notes import Note

MUTATION, AMPLIFICATION, DELETION, FUSION, SEGMENT = KINDS = (
    "mutation",
    "amplification",
    "deletion",
    "fusion",
    "segment",
)
COPY_NUMBER, SEGMENTS, FUSIONS = ASSAYED = ("has_copy_number", "has_segments", "has_fusions")
NO_POSITION = "no chromosome or position"


@dataclass
class EventRows:
    """`rows` has `kind`, and whichever of these the kinds need: `sample`, `gene`, `partner` and `chrom` as
    the file spells them; `start`, `end` (from 1, inclusive) and `log2` as numbers.

    assayed: what the file looked for, of `ASSAYED`, whether or not it found any.
    samples: the file's tumors, also those with no row. Without them, and without a column, it names none.
    skipped: the rows left out, by reason.
    """

    file: str
    rows: pd.DataFrame
    assayed: tuple[str, ...]
    samples: list[str] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    stated_build: str = ""
    notes: list[Note] = field(default_factory=list)


def unmarked(rows: int, marks: dict[str, np.ndarray]) -> tuple[np.ndarray, Counter[str]]:
    """Which rows have no mark, and how many have each as their first."""
    kept, dropped = np.ones(rows, bool), Counter[str]()
    for reason, marked in marks.items():
        dropped[reason] = int((kept & marked).sum())
        kept &= ~marked
    return kept, +dropped
