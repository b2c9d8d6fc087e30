"""A cohort in parts of whole tumors, whose alterations keep their index."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from genomil.mutations import Cohort

PER_TUMOR = 20
"""A tumor costs about as much as so many mutations do."""


def part(cohort: Cohort, samples: Sequence[str]) -> Cohort:
    return cohort if list(samples) == cohort.samples else cohort.select(samples, renumber=False)


def in_parts(cohort: Cohort, rows: int, *, per_tumor: int = PER_TUMOR) -> Iterator[Cohort]:
    """Each has at most so many alterations, or else one tumor. A tumor itself counts as `per_tumor`."""
    if len(cohort.samples) == 1:
        yield cohort
        return
    counts = cohort.table["sample"].value_counts().add(cohort.events["sample"].value_counts(), fill_value=0)
    ends = np.cumsum(counts.reindex(cohort.samples, fill_value=0).to_numpy() + per_tumor)
    start = 0
    while start < len(ends):
        stop = max(start + 1, int(np.searchsorted(ends, rows + (ends[start - 1] if start else 0), "right")))
        yield part(cohort, cohort.samples[start:stop])
        start = stop


def own(cohort: Cohort, sample: str) -> Cohort:
    """One tumor, with nothing of the other patients' files."""
    tumor, files = part(cohort, [sample]), cohort.origins.at[sample, "files"]
    return replace(
        tumor,
        account=cohort.account[cohort.account["file"].isin(files)],
        digests={file: cohort.digests[file] for file in files},
        notes=cohort.notes_for(sample),
    )
