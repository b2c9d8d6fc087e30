"""One file's rows on their way to the table, whichever format they came from."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from genomil.core.notes import Note
from genomil.io.strings import BLANKS

GERMLINE = "germline"
FAILED = "failed FILTER"
_PASSING = BLANKS | {"pass", "passed", "ok", "keep", "wga", "native_wga_mix"}


@dataclass
class VariantRows:
    """`rows` has sample, chrom, position, ref and alt as text; ref_count, alt_count and vaf as numbers; and
    any of population_af, consequence, protein_change, gene, build, context, five and three. `extra` has the
    columns to carry along. `drops` marks the rows to leave out, by reason; the first that applies is counted.
    """

    file: str
    rows: pd.DataFrame
    extra: dict[str, pd.Series]
    skipped: Counter[str]
    drops: dict[str, np.ndarray]
    samples: list[str] = field(default_factory=list)
    stated_build: str = ""
    zero_based: bool = False
    somatic: bool = False
    unfiltered: bool = False
    germline: set[str] = field(default_factory=set)
    tumor_only: set[str] = field(default_factory=set)
    notes: list[Note] = field(default_factory=list)

    def note(self, code: str, text: str, option: str = "") -> None:
        self.notes.append(Note(text, code, self.file, option=option))


def fails(filters: str) -> bool:
    return not {word.strip() for word in filters.casefold().replace(";", ",").split(",")} <= _PASSING


def read_support(ref: np.ndarray, alt: np.ndarray, fraction: np.ndarray) -> dict[str, np.ndarray]:
    """Counts, and the allele fraction: from the counts where there are both, or else as the file gives it."""
    ref = np.where(ref >= 0, ref, np.nan)
    fraction = np.where((fraction >= 0) & (fraction <= 1), fraction, np.nan)
    vaf = np.divide(alt, ref + alt, out=fraction, where=ref + alt > 0)
    columns = {"ref_count": ref, "alt_count": alt, "vaf": vaf}
    return {name: values.astype(np.float32) for name, values in columns.items()}
