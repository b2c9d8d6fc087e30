"""`genomil.evaluate`: a model's metrics, tables and figures on labelled tumors."""

import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import pandas as pd

from genomil.core.errors import InputError
from genomil.core.notes import Note
from genomil.core.output import atomic_write
from genomil.evaluation.folds import fold_predictions
from genomil.evaluation.outcomes import Outcomes
from genomil.folders import MANIFEST, Manifest
from genomil.io.tsv import write_tsv
from genomil.mil.model import load_model
from genomil.mutations import Source
from genomil.scoring.measuring import measure
from genomil.scoring.options import DEFAULT_MODEL, ScoringOptions, with_options
from genomil.scoring.run import Inputs

FIGURE_KINDS = ["svg", "pdf"]


def _tables(outcomes: Outcomes) -> dict[str, pd.DataFrame | None]:
    classes = bool(outcomes.classes)
    confusion = (
        outcomes.confusion.rename_axis("label").reset_index(allow_duplicates=True) if classes else None
    )
    return {
        "labelled_predictions": outcomes.table,
        "fold_predictions": fold_predictions(outcomes),
        "confusion": confusion,
        "per_class": outcomes.per_class if classes else None,
    }


def _write(outcomes: Outcomes, model: Manifest, out: Path) -> None:
    """An earlier run's files go, so that none seems to be this one's. `metrics.json` comes last."""
    from genomil.plots import export, folds

    (out / "metrics.json").unlink(missing_ok=True)
    for name, table in _tables(outcomes).items():
        if table is None:
            (out / f"{name}.tsv").unlink(missing_ok=True)
        else:
            write_tsv(table, out / f"{name}.tsv")
    caption = f"{model.title}, on {len(outcomes.table):,} labelled tumors. For research, not diagnosis."
    for name, figure in folds.overview(outcomes).items():
        for path in (out / "figures" / f"{name}.{kind}" for kind in FIGURE_KINDS):
            if figure is None:
                path.unlink(missing_ok=True)
            else:
                export.save(figure, path, caption=caption)
    summary = {"model": {"title": model.title, "version": model.version}} | outcomes.summary()
    with atomic_write(out / "metrics.json") as draft:
        draft.write_text(json.dumps(summary, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


@with_options
def evaluate(
    sources: Inputs,
    labels: Source,
    *,
    out: str | Path | None = None,
    label_column: str | None = None,
    target: str | None = None,
    positive: str | None = None,
    say: Callable[[str], None] = lambda line: None,
    options: ScoringOptions,
) -> Outcomes:
    """Score tumors, and measure the model against a table of `labels`.

    With `out`, it writes `metrics.json`, tables and figures there. `say` gets the notes.

    label_column: by default the one named like the model's target, else the only one that fits it.
    target: of a model with several; by default the first.
    positive: of two classes, the one whose average precision is reported; by default the model's own.
    """
    if out is not None and (Path(out) / MANIFEST).exists():
        raise InputError(f"{out} is a model's folder, with metrics of its own. Choose another.", option="out")
    read: list[str] = []
    outcomes = measure(sources, labels, options, target=target, label_column=label_column, say=read.append)
    outcomes = outcomes if positive is None else outcomes.with_positive(positive)
    for line in *read, *outcomes.notes:
        say(line)
    outcomes = replace(outcomes, notes=[line for line in (*read, *outcomes.notes) if isinstance(line, Note)])
    if out is not None:
        _write(outcomes, load_model(options.model or DEFAULT_MODEL).manifest, Path(out))
    return outcomes
