"""`genomil.predict` and `genomil.score`: files in, calls out."""

import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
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
from genomil.mutations import Cohort, Source, annotate, read, read_in_parts, read_labels
from genomil.mutations.cohort import summarize
from genomil.scoring.options import ScoringOptions
from genomil.scoring.predictions import DEFAULT_MODEL, MSI_MODEL, Predictions

MUTATIONS_AT_ONCE = 400_000

Inputs = Source | Iterable[Source] | Cohort
Tables = dict[str, pd.DataFrame]


@dataclass(frozen=True)
class _Plan:
    model: str | Path
    request: ScoringOptions
    reading: dict[str, Any]


def _plan(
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
) -> _Plan:
    table = None if samples is None else read_labels(samples)
    request = ScoringOptions(sex=sex, age=age, samples=table, rule_out=rule_out, panel=panel, min_vaf=min_vaf)
    opened = load_model(model or DEFAULT_MODEL)
    reading = {"build": build, "reference": reference, "columns": columns, "join": join, "tumor": tumor}
    # A shipped model goes by its name, since a cluster's workers may have genomil installed elsewhere.
    where = opened.folder if model and Path(model).is_dir() else model or DEFAULT_MODEL
    return _Plan(where, request, reading | {"keep": extra_columns(opened.recipe.bags)})


def score(sources: Inputs, **options: Any) -> Predictions:
    """Read files, or take what `genomil.read` gave, ready for `.table`, `.evidence()` and `.explain()`.

    The options are the command's: `model`; for reading, `reference`, `build`, `columns`, `join` and `tumor`;
    `sex` and `age` of all samples, or a `samples` table with each one's; `rule_out`, `panel` and `min_vaf`.
    """
    plan = _plan(**options)
    cohort = sources if isinstance(sources, Cohort) else read(sources, **plan.reading)
    return Predictions(cohort, model=plan.model, request=plan.request)


def _parts(sources: Inputs, plan: _Plan, say: Callable[[str], None]) -> Iterator[Cohort]:
    """Whole tumors, some at a time, so that memory does not grow with their number."""
    accounts, notes = [], []
    for cohort in map(
        annotate, [sources] if isinstance(sources, Cohort) else read_in_parts(sources, **plan.reading)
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


def _score_part(plan: _Plan, evidence: bool, cohort: Cohort) -> Tables:
    scores = Predictions(cohort, model=plan.model, request=plan.request)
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


def predict(
    sources: Inputs,
    *,
    out: str | Path | None = None,
    evidence: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    say: Callable[[str], None] = lambda line: None,
    **options: Any,
) -> pd.DataFrame:
    """A row per tumor. The `options` are those of `score`, and `say` gets the account of the files' rows.

    With `out`, it writes `predictions.tsv` there, and `evidence.tsv` if asked; a stopped run then resumes.
    """
    if evidence and out is None:
        raise InputError("`evidence` needs `out`. For the table itself, use genomil.score(...).evidence().")
    plan = _plan(**options)
    # One process already uses every core, and each further one would have to load TensorFlow.
    workers = workers or (None if scheduler else 1)
    work = partial(_score_part, replace(plan, reading={}), evidence)
    run, parts = partial(executor.run, work, workers=workers, scheduler=scheduler), _parts(sources, plan, say)
    if out is None:
        return pd.concat((tables["predictions"] for tables in run(parts)), ignore_index=True)
    versions = [load_model(model).manifest.version for model in (plan.model, MSI_MODEL)]
    return _write(parts, run, Path(out), (versions, plan.request), ["predictions"] + ["evidence"] * evidence)
