"""`genomil.report`: one self-contained HTML file for each tumor."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from genomil.core.output import atomic_write
from genomil.core.progress import Progress, silent
from genomil.io.tsv import file_names
from genomil.mutations import Cohort, Source
from genomil.reporting.case import Case
from genomil.reporting.document import document
from genomil.scoring.predictions import Predictions
from genomil.scoring.run import score

__all__ = ["report"]

# Picking out a tumor takes a pass over its cohort, so pick it from a small one.
_TUMORS_AT_ONCE = 100


def report(
    sources: Source | Iterable[Source] | Cohort,
    out: str | Path,
    *,
    progress: Progress = silent,
    **options: Any,
) -> dict[str, Path]:
    """Write each sample's report into the folder `out`, and give the paths. The options are `score`'s."""
    scores = score(sources, **options)
    samples = scores.cohort.samples
    paths = {sample: Path(out, f"{stem}.html") for sample, stem in file_names(samples).items()}
    for first in range(0, len(samples), _TUMORS_AT_ONCE):
        part = scores.cohort.select(samples[first : first + _TUMORS_AT_ONCE])
        for done, sample in enumerate(part.samples, first + 1):
            tumor = part.select([sample])
            explanation = Predictions(tumor, model=scores.model.folder, request=scores.request).explain()
            with atomic_write(paths[sample]) as draft:
                draft.write_bytes(document(Case(tumor, scores.request, explanation)))
            progress("Reports", done, len(samples))
    return paths
