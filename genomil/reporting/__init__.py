"""`genomil.report`: one self-contained HTML file for each tumor."""

from collections.abc import Callable, Iterable
from pathlib import Path

from genomil.core.output import atomic_write
from genomil.core.progress import Progress, silent
from genomil.io.tsv import file_names
from genomil.mutations import Cohort, Source
from genomil.reporting.html import document
from genomil.scoring.options import ScoringOptions, with_options
from genomil.scoring.run import read_and_score

__all__ = ["report"]


@with_options
def report(
    sources: Source | Iterable[Source] | Cohort,
    out: str | Path,
    *,
    progress: Progress = silent,
    say: Callable[[str], None] = lambda line: None,
    options: ScoringOptions,
) -> dict[str, Path]:
    """Write each sample's report into the folder `out`, and give the paths. `say` gets the notes."""
    predictions = read_and_score(sources, options, say)
    stems = file_names(predictions.cohort.samples)
    paths = {sample: Path(out, f"{stem}.html") for sample, stem in stems.items()}
    for done, explanation in enumerate(predictions.explanations(), 1):
        with atomic_write(paths[explanation.sample]) as draft:
            draft.write_bytes(document(explanation))
        progress("Reports", done, len(paths))
    return paths
