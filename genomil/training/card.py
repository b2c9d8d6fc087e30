"""The model card: what a model was trained on, how it did, and where it should not be trusted."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from genomil.mil.recipe import Card
from genomil.training.study import Study

SITUATIONS = {
    "full": "As in training",
    "own_flanks": "Files with their own flanking bases",
    "matched_counts": "Channel counts matched to each file",
    "covariates": "With the optional sample-level inputs",
    "no_flanks": "No flanking bases",
    "no_annotation": "No flanks or annotation",
    "no_silent": "No silent mutations",
    "no_indels": "No indels",
    "panel": "Cut down to a gene panel (simulated)",
}
MEASURES = {
    "tumors": "Tumors",
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "auc": "AUC",
    "average_precision": "Average precision",
    "calibration_error": "Calibration error",
    "confident": "Confident",
    "confident_accuracy": "Right when confident",
    "differential_coverage": "In the differential",
    "differential_size": "Its length",
    "mean_absolute_error": "Mean absolute error",
    "r2": "R²",
}


def _text(words: object) -> str:
    """Users' words, inert in Markdown."""
    return re.sub(r"([\\`*_\[\]<>|$:~#])", r"\\\1", " ".join(str(words).split()))


def _table(heading: str, rows: Mapping[str, Mapping[str, float]]) -> list[str]:
    shown = [name for name in MEASURES if any(name in row for row in rows.values())]
    lines = [[heading, *map(MEASURES.__getitem__, shown)], ["---"] * (len(shown) + 1)]
    for title, row in rows.items():
        cells = [f"{row[m]:,.{0 if m == 'tumors' else 3}f}" if m in row else "" for m in shown]
        lines.append([_text(title), *cells])
    return ["| " + " | ".join(line) + " |" for line in lines] + [""]


def write_card(title: str, card: Card, study: Study, metrics: Mapping[str, Any]) -> str:
    cases = study.cases
    lines = [
        f"# {_text(title)}",
        "",
        _text(card.about),
        "",
        "For research, not diagnosis.",
        "",
        "## Data",
        "",
    ]
    lines += [
        f"{len(cases):,} samples of {cases['patient'].nunique():,} patients, "
        f"in {cases['fold'].nunique()} folds that never split a patient. {_text(card.data)}",
        "",
    ]
    for target, labels in zip(study.targets, study.labels.T, strict=True):
        lines += [f"## Results for {_text(target.column)}, out of fold", ""]
        if target.classes:
            sizes = np.bincount(labels[np.isfinite(labels)].astype(int))
            lines += [
                "Classes: "
                + ", ".join(f"{_text(c)} ({n:,})" for c, n in zip(target.classes, sizes, strict=True))
                + ".",
                "",
            ]
        own = metrics[target.column]
        lines += _table(
            "Input",
            {words: own["situations"][s] for s, words in SITUATIONS.items() if s in own["situations"]},
        )
        if "groups" in own:
            lines += _table("Group", own["groups"])
    limits = [
        *card.limits,
        "It always answers within its own targets, also for a tumor unlike any that it has seen.",
    ]
    return "\n".join([*lines, "## Limits", "", *(f"- {_text(limit)}" for limit in limits)]) + "\n"
