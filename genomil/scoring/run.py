"""`genomil.predict` and `genomil.score`: files in, calls out."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genomil import executor, mutations
from genomil.core.errors import InputError, listing
from genomil.core.notes import Note
from genomil.genome.panels import Panel, panel_genes
from genomil.io.sources import digest, resolve
from genomil.mil.features.columns import extra_columns
from genomil.mil.model import load_model
from genomil.mutations import Cohort, Source, Upload, annotate, read, read_in_parts
from genomil.mutations.cohort import summarize
from genomil.mutations.covariates import Covariates
from genomil.mutations.unreadable import without_unreadable
from genomil.scoring import edits
from genomil.scoring.options import DEFAULT_MODEL, MSI_MODEL, ScoringOptions, with_options
from genomil.scoring.output import RunRecord, Tables, write_results
from genomil.scoring.parts import in_parts
from genomil.scoring.predictions import Predictions, covariates_for, option_notes

MUTATIONS_AT_ONCE = 400_000

Inputs = Source | Iterable[Source] | Cohort


def _read(sources: Inputs, options: ScoringOptions, whole: bool) -> Iterator[Cohort]:
    genome: dict[str, Any] = {"reference": options.reference, "build": options.build}
    layout = {name: getattr(options, name) for name in ("columns", "join", "tumor")}
    if isinstance(sources, Cohort):
        if late := [name for name, value in layout.items() if value]:
            raise InputError("The cohort is already read: give this option to `read`.", option=late[0])
        yield mutations.with_options(sources, **genome)
        return
    reading: dict[str, Any] = (
        genome | layout | {"keep": extra_columns(load_model(options.model or DEFAULT_MODEL).recipe.bags)}
    )
    files, skipped = without_unreadable(sources, **reading) if options.skip_unreadable else (sources, [])
    # An index means one row only in a cohort that is read whole.
    whole |= any(not isinstance(one, str) for one in (*options.leave_out, *options.keep))
    for cohort in [read(files, **reading)] if whole else read_in_parts(files, **reading):
        yield replace(cohort, notes=cohort.notes + skipped) if skipped else cohort


def _cohorts(sources: Inputs, options: ScoringOptions, *, whole: bool) -> Iterator[Cohort]:
    """The annotated cohort, whole or as it comes. Options that name what it lacks are refused at the end."""
    absent = {option: set(getattr(options, option)) for option in ("leave_out", "keep")}
    for cohort in map(annotate, _read(sources, options, whole)):
        for names in filter(None, absent.values()):
            names -= {name for name, found in edits.named(cohort.alterations, names).items() if len(found)}
        yield cohort
    for option, names in absent.items():
        if names:
            raise InputError(f"There is no alteration {listing(sorted(map(str, names)))}.", option=option)


def read_cohort(sources: Inputs, options: ScoringOptions) -> Cohort:
    (cohort,) = _cohorts(sources, options, whole=True)
    return cohort


def _settled(options: ScoringOptions) -> ScoringOptions:
    """With the gene list read and a folder's path absolute, for workers that cannot see the user's files.

    A shipped model keeps its name, since a cluster's workers may have genomil installed elsewhere.
    """
    model = Path(options.model).resolve() if options.model and Path(options.model).is_dir() else options.model
    genes = None if options.genes is None else panel_genes(options.genes)
    name, content = ("", None) if options.samples is None else resolve(options.samples)
    # A pipe can be read only once.
    samples = Upload(name, content) if isinstance(content, bytes) else options.samples
    return replace(options, model=model, genes=genes, samples=samples)


def read_and_score(
    sources: Inputs, options: ScoringOptions, say: Callable[[str], None] = lambda line: None
) -> Predictions:
    """`say` gets the account of the files' rows, and the notes on the files and the sample table."""
    options = _settled(options)
    covariates = covariates_for(options)
    (cohort,) = _cohorts(sources, options, whole=True)
    predictions = Predictions(cohort, options, covariates=covariates)
    for line in *cohort.summary(), *cohort.notes, *predictions.notes:
        say(line)
    return predictions


@with_options
def score(sources: Inputs, *, options: ScoringOptions) -> Predictions:
    """Read files, or take what `genomil.read` gave, ready for `.table`, `.evidence()` and `.explain()`."""
    return read_and_score(sources, options)


def _as_json(value: Any) -> Any:
    if isinstance(value, Panel):
        return {"name": value.name, "genes": sorted(value.genes)}
    if isinstance(value, Path | Upload):
        return str(value) if isinstance(value, Path) else value.name
    if isinstance(value, tuple):
        return list(map(_as_json, value))
    if isinstance(value, np.generic):
        return value.item()
    return value if value is None or isinstance(value, bool | int | float | str | dict) else str(value)


def _record(options: ScoringOptions, evidence: bool) -> RunRecord:
    models = {"model": options.model or DEFAULT_MODEL, "msi": MSI_MODEL}
    manifests = {role: load_model(name).manifest for role, name in models.items()}
    given = {one.name: _as_json(getattr(options, one.name)) for one in fields(options) if one.repr}
    if options.samples is not None:
        name, content = resolve(options.samples)
        given["samples"] = {"file": name, "sha256": digest(content)}
    versions = {role: {"title": it.title, "version": it.version} for role, it in manifests.items()}
    return RunRecord(versions, given | {"evidence": evidence})


def _parts(
    sources: Inputs,
    options: ScoringOptions,
    covariates: Covariates,
    record: RunRecord,
    say: Callable[[str], None],
) -> Iterator[Cohort]:
    """Whole tumors, some at a time, so that memory does not grow with their number."""
    accounts, samples = [], []
    held: list[Cohort] = []
    notes: dict[Note, None] = {}
    for cohort in _cohorts(sources, options, whole=False):
        accounts.append(cohort.account)
        samples += cohort.samples
        notes |= dict.fromkeys(cohort.notes)
        record.inputs |= cohort.digests
        # The last part waits, so that what is refused only at the end is refused before a short run scores.
        for part in in_parts(cohort, MUTATIONS_AT_ONCE):
            yield from held
            held = [part]
    # A note on one sample's row of the table is among that tumor's warnings.
    record.notes = [*notes, *(note for note in option_notes(options, covariates, samples) if not note.sample)]
    for line in *summarize(pd.concat(accounts)), *record.notes:
        say(line)
    yield from held


def _one_ahead(parts: Iterator[Predictions]) -> Iterator[Predictions]:
    """The next part is read and screened while one is scored."""
    part = next(parts, None)
    with ThreadPoolExecutor(1) as reader:
        while part is not None:
            coming = reader.submit(next, parts, None)
            yield part
            part = coming.result()


def _tables(evidence: bool, predictions: Predictions) -> Tables:
    tables = {"evidence": predictions.evidence()} if evidence else {}
    return tables | {"predictions": predictions.table}


def _score_part(options: ScoringOptions, covariates: Covariates, evidence: bool, cohort: Cohort) -> Tables:
    return _tables(evidence, Predictions(cohort, options, covariates=covariates))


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
    """A row per tumor. `say` gets the account of the files' rows and the notes, which are in `.attrs` too.

    With `out`, it writes `predictions.tsv` and `run.json` there, and `evidence.tsv` if asked. A stopped run
    then resumes. `workers` are local processes, and `scheduler` is a Dask scheduler's address.
    """
    if evidence and out is None:
        raise InputError("`evidence` needs `out`. For the table itself, use genomil.score(...).evidence().")
    options = _settled(options)
    covariates, record = covariates_for(options), _record(options, evidence)
    parts = _parts(sources, options, covariates, record, say)
    portable = replace(options, samples=None, reference=None)

    def run(parts: Iterator[Cohort]) -> Iterator[Tables]:
        if scheduler or (workers or 1) > 1:
            work = partial(_score_part, portable, covariates, evidence)
            return executor.run(work, parts, workers=workers, scheduler=scheduler)
        ready = (Predictions(part, portable, covariates=covariates).prepared() for part in parts)
        return map(partial(_tables, evidence), _one_ahead(ready))

    if out is None:
        table = pd.concat((tables["predictions"] for tables in run(parts)), ignore_index=True)
    else:
        table = write_results(Path(out), parts, run, record)
    table.attrs["notes"] = record.notes
    return table
