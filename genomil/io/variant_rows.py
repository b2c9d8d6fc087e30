"""One file's rows on their way to the table, whichever format they came from."""

import re
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from genomil.core.notes import Note
from genomil.io.event_rows import EventRows
from genomil.io.pooled import FileRows


@dataclass
class VariantRows:
    """`rows` has sample, chrom, position, ref and alt as text; ref_count, alt_count and vaf as numbers; and
    any of population_af, consequence, protein_change, gene, build, strand, context, five and three.

    extra: the columns to carry along.
    drops: the rows to leave out, by reason; the first that applies is counted.
    facts: columns of `Cohort.origins` that the file states for all its tumors, such as `sex` or `lab_tmb`.
    unterminated: no line break follows the file's last row.
    unknown_bases: an indel's allele may be a run of N, where the file gives only its length.
    files: whose the rows are, if they may be those of several files.
    """

    file: str
    rows: pd.DataFrame
    extra: dict[str, pd.Series]
    skipped: Counter[str]
    drops: dict[str, np.ndarray]
    samples: list[str] = field(default_factory=list)
    stated_build: str = ""
    zero_based: bool = False
    unterminated: bool = False
    unknown_bases: bool = False
    germline: set[str] = field(default_factory=set)
    tumor_only: set[str] = field(default_factory=set)
    facts: dict[str, str | float] = field(default_factory=dict)
    events: EventRows | None = None
    files: FileRows | None = None
    notes: list[Note] = field(default_factory=list)

    def note(self, code: str, text: str, option: str = "") -> None:
        self.notes.append(Note(text, code, self.file, option=option))


def stated_number(text: str) -> float:
    match = re.fullmatch(r"\s*(\d+([.,]\d+)?)\s*%?", text)
    return float(match[1].replace(",", ".")) if match else np.nan


def stated_sex(text: str) -> str:
    return {"f": "female", "female": "female", "m": "male", "male": "male"}.get(text.casefold(), "")


def read_support(
    ref: np.ndarray, alt: np.ndarray, fraction: np.ndarray, total: np.ndarray | None = None
) -> dict[str, np.ndarray]:
    """Counts, and the allele fraction: from the counts where there are both, or else as the file gives it.

    `total` also counts the reads of any further alleles.
    """
    ref = np.where(ref >= 0, ref, np.nan)
    total = ref + alt if total is None else np.maximum(total, ref + alt)
    fraction = np.where((fraction >= 0) & (fraction <= 1), fraction, np.nan)
    vaf = np.divide(alt, total, out=fraction, where=total > 0)
    columns = {"ref_count": ref, "alt_count": alt, "vaf": vaf}
    return {name: values.astype(np.float32) for name, values in columns.items()}
