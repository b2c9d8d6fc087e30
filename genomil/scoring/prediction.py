"""`genomil.predict` and `genomil.score`: files in, calls out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genomil import executor
from genomil.mil.features.columns import extra_columns
from genomil.mil.saved import load_model
from genomil.mutations import Cohort, Source, read, read_labels
from genomil.scoring.request import Request
from genomil.scoring.scores import DEFAULT_MODEL, Scores

MUTATIONS_AT_ONCE = 400_000


def score(
    sources: Source | Iterable[Source] | Cohort,
    *,
    model: str | Path | None = None,
    reference: str | Path | None = None,
    build: str | None = None,
    columns: Mapping[str, str] | None = None,
    join: bool = False,
    tumor: str | Iterable[str] | None = None,
    sex: str | None = None,
    age: float | None = None,
    samples: Source | None = None,
    rule_out: Sequence[str] = (),
    panel: bool | None = None,
    min_vaf: float = 0,
) -> Scores:
    """Read files, or take what `genomil.read` gave, and get them ready for `.table`, `.evidence()` and `.explain()`.

    `samples` is a table of each sample's sex, age or other inputs; `sex` and `age` hold for all samples.
    """
    table = None if samples is None else read_labels(samples)
    request = Request(sex=sex, age=age, samples=table, rule_out=rule_out, panel=panel, min_vaf=min_vaf)
    if not isinstance(sources, Cohort):
        keep = extra_columns(load_model(model or DEFAULT_MODEL).recipe.bags)
        sources = read(
            sources, build=build, reference=reference, columns=columns, join=join, tumor=tumor, keep=keep
        )
    return Scores(sources, model=model, request=request)


def _parts(cohort: Cohort) -> Iterator[Cohort]:
    sizes = cohort.table["sample"].value_counts().reindex(cohort.samples).to_numpy()
    part = (np.cumsum(sizes + 20) - sizes) // MUTATIONS_AT_ONCE
    for names in np.split(np.array(cohort.samples, object), np.flatnonzero(np.diff(part)) + 1):
        yield cohort if len(names) == len(sizes) else cohort.select(names)


def _score_part(
    model: Path, request: Request, evidence: bool, cohort: Cohort
) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    scores = Scores(cohort, model=model, request=request)
    return scores.table, scores.evidence() if evidence else None


def in_parts(
    scores: Scores, *, evidence: bool = False, workers: int | None = None, scheduler: str | None = None
) -> Iterator[tuple[pd.DataFrame, pd.DataFrame | None]]:
    """The table, and the evidence if asked for, some tumors at a time, so that memory does not grow with them."""
    work = partial(_score_part, scores.model.folder, scores.request, evidence)
    # One process already uses every core, and each further one would have to load TensorFlow.
    return executor.run(
        work, _parts(scores.cohort), workers=workers or (None if scheduler else 1), scheduler=scheduler
    )


def predict(
    sources: Source | Iterable[Source] | Cohort,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> pd.DataFrame:
    """A row per tumor, as in `predictions.tsv`. The options are those of `score`."""
    parts = in_parts(score(sources, **options), workers=workers, scheduler=scheduler)
    return pd.concat([table for table, _ in parts], ignore_index=True)
