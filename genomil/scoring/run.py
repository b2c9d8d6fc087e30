"""`genomil.predict` and `genomil.score`: files in, calls out."""

import shutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd

from genomil import executor
from genomil.core.errors import InputError
from genomil.core.output import atomic_write
from genomil.io.tsv import write_tsv
from genomil.mil.features.columns import extra_columns
from genomil.mil.model import load_model
from genomil.mutations import Cohort, Source, annotate, read, read_in_parts
from genomil.mutations.cohort import summarize
from genomil.scoring.options import ScoringOptions, with_options
from genomil.scoring.predictions import DEFAULT_MODEL, MSI_MODEL, Predictions

MUTATIONS_AT_ONCE = 400_000

Inputs = Source | Iterable[Source] | Cohort
Tables = dict[str, pd.DataFrame]


def _reading(options: ScoringOptions) -> dict[str, Any]:
    """The keywords of `read`."""
    bags = load_model(options.model or DEFAULT_MODEL).recipe.bags
    given = {name: getattr(options, name) for name in ("reference", "build", "columns", "join", "tumor")}
    return given | {"keep": extra_columns(bags)}


def read_cohort(sources: Inputs, options: ScoringOptions) -> Cohort:
    return sources if isinstance(sources, Cohort) else read(sources, **_reading(options))


@with_options
def score(sources: Inputs, *, options: ScoringOptions) -> Predictions:
    """Read files, or take what `genomil.read` gave, ready for `.table`, `.evidence()` and `.explain()`."""
    return Predictions(read_cohort(sources, options), options)


def _parts(sources: Inputs, options: ScoringOptions, say: Callable[[str], None]) -> Iterator[Cohort]:
    """Whole tumors, some at a time, so that memory does not grow with their number."""
    accounts, notes = [], []
    for cohort in map(
        annotate, [sources] if isinstance(sources, Cohort) else read_in_parts(sources, **_reading(options))
    ):
        accounts.append(cohort.account)
        notes += cohort.notes
        sizes = cohort.table["sample"].value_counts().reindex(cohort.samples).to_numpy()
        # A tumor costs about as much as 20 mutations do.
        part = (np.cumsum(sizes + 20) - sizes) // MUTATIONS_AT_ONCE
        for names in np.split(np.array(cohort.samples, object), np.flatnonzero(np.diff(part)) + 1):
            yield cohort if len(names) == len(sizes) else cohort.select(names)
    for line in *summarize(pd.concat(accounts)), *dict.fromkeys(notes):
        say(line)


def _score_part(options: ScoringOptions, evidence: bool, cohort: Cohort) -> Tables:
    scores = Predictions(cohort, options)
    return {"predictions": scores.table} | ({"evidence": scores.evidence()} if evidence else {})


def _write(
    parts: Iterator[Cohort],
    run: Callable[[Iterator[Cohort]], Iterator[Tables]],
    out: Path,
    settings: Any,
    names: list[str],
) -> pd.DataFrame:
    """Finished parts wait in a scratch folder, where the next run finds them if this one is stopped."""
    scratch = out / ".finished-parts"
    folders: list[Path] = []
    waiting: list[Path] = []

    def unfinished() -> Iterator[Cohort]:
        for part in parts:
            rows = pd.util.hash_pandas_object(part.table, index=False).to_numpy()
            folders.append(scratch / joblib.hash((settings, names, rows, part.origins.to_csv())))
            if not folders[-1].exists():
                waiting.append(folders[-1])
                yield part

    for tables in run(unfinished()):
        with atomic_write(waiting.pop(0)) as draft:
            draft.mkdir()
            for name, table in tables.items():
                table.to_parquet(draft / name)
    # Left beside new calls, an earlier run's evidence would seem to explain them.
    (out / "evidence.tsv").unlink(missing_ok=True)
    for name in names:
        with atomic_write(out / f"{name}.tsv") as draft, draft.open("wb") as file:
            for place, folder in enumerate(folders):
                write_tsv(pd.read_parquet(folder / name), file, header=place == 0)
    table = pd.concat((pd.read_parquet(folder / "predictions") for folder in folders), ignore_index=True)
    shutil.rmtree(scratch)
    return table


@with_options
def predict(
    sources: Inputs,
    *,
    out: str | Path | None = None,
    evidence: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    say: Callable[[str], None] = lambda line: None,
    options: ScoringOptions,
) -> pd.DataFrame:
    """A row per tumor. `say` gets the account of the files' rows.

    With `out`, it writes `predictions.tsv` there, and `evidence.tsv` if asked; a stopped run then resumes.
    """
    if evidence and out is None:
        raise InputError("`evidence` needs `out`. For the table itself, use genomil.score(...).evidence().")
    # A shipped model goes by its name, since a cluster's workers may have genomil installed elsewhere.
    model = Path(options.model).resolve() if options.model and Path(options.model).is_dir() else options.model
    portable = replace(options, model=model, samples=options.sample_table, reference=None, tumor=None)
    # One process already uses every core, and each further one would have to load TensorFlow.
    workers = workers or (None if scheduler else 1)
    work = partial(_score_part, portable, evidence)
    run, parts = (
        partial(executor.run, work, workers=workers, scheduler=scheduler),
        _parts(sources, options, say),
    )
    if out is None:
        return pd.concat((tables["predictions"] for tables in run(parts)), ignore_index=True)
    versions = [load_model(name).manifest.version for name in (model or DEFAULT_MODEL, MSI_MODEL)]
    names = ["predictions", "evidence"] if evidence else ["predictions"]
    return _write(parts, run, Path(out), (versions, portable), names)
