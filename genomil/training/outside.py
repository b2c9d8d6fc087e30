"""A finished model on labelled tumors from outside its training data, for its card."""

from pathlib import Path
from typing import Any

from genomil.core.errors import InputError
from genomil.evaluation.card import OutsideSet
from genomil.folders import seal
from genomil.mil.model import load_model
from genomil.mutations import read_labels
from genomil.mutations.patients import match
from genomil.scoring.measuring import measure
from genomil.scoring.options import ScoringOptions
from genomil.scoring.run import read_cohort
from genomil.training.labels import rows_with


def _measured(folder: Path, one: OutsideSet, base: Path) -> dict[str, Any]:
    labels = read_labels(base / one.labels)
    labels = labels[rows_with(labels, one.only)].reset_index(drop=True)
    options = ScoringOptions(
        model=folder, build=one.build, samples=base / one.samples if one.samples else None
    )
    cohort = read_cohort([base / name for name in one.mutations], options)
    new = (match(cohort.samples, labels, any_of_patient=True) >= 0) & (
        load_model(folder).folds_of(cohort.samples) < 0
    )
    if not new.any():
        raise InputError(
            f"The outside set {one.name!r} has no labelled patient who is not in the training data."
        )
    cohort = cohort.select([name for name, kept in zip(cohort.samples, new, strict=True) if kept])
    summary = measure(cohort, labels, options, label_column=one.column).summary()
    return {name: value for name, value in summary.items() if name not in ("folds", "notes", "calibration")}


def outside_metrics(draft: Path, sets: list[OutsideSet], base: Path) -> dict[str, dict[str, Any]]:
    """By each set's name. `draft` has all that scoring needs, and is sealed again when it is whole."""
    seal(draft, kind="mil", title="")
    return {one.name: _measured(draft, one, base) for one in sets}
