"""What a folder says of an ATGC model or a baseline: out-of-fold predictions, metrics and the card."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genomil.evaluation.card import Block, measures_table, write_card
from genomil.genome.tumor_types import full_name
from genomil.mil.profiles import describe
from genomil.mil.recipe import Card
from genomil.training.study import Study

TRIALS = {
    "full": "As in training",
    "own_flanks": "Files with their own flanking bases",
    "matched_counts": "Channel counts matched to each file",
    "no_silent": "No silent mutations",
    "no_indels": "No indels",
}
"""The rows of results that are no kind of input, which `describe` words."""
OTHER_INPUTS = (
    "The rows after the first are of the same patients, with inputs added, hidden or cut down. Where a "
    "patient's files were not of that kind, it is simulated."
)
ALWAYS_ANSWERS = "It always answers within its own targets, also for a tumor unlike any that it has seen."
BITS = 11
"""Of each stored probability, whatever its size: about three digits, in a fraction of the space.

Those of two classes keep all 23: ties would lower their average precision, and they take little room.
"""


def _save_predictions(predictions: pd.DataFrame, path: Path, bits: int) -> None:
    unit = np.uint32(1 << 23 - bits)
    names = [name for name in predictions if name.startswith("p_") or name == "probability"]
    rounded = ((predictions[names].to_numpy("float32").view("uint32") + unit // 2) // unit * unit).view(
        "float32"
    )
    predictions.assign(**dict(zip(names, rounded.T, strict=True))).to_parquet(
        path,
        index=False,
        compression="zstd",
        use_dictionary=["fold", "label", "call"],
        use_byte_stream_split=names,
    )


def _outside(sets: Mapping[str, Mapping[str, Any]]) -> list[Block]:
    if not sets:
        return ["None were measured. Other labs' tumors are usually harder than the held-out ones below."]
    table, first = (
        measures_table("Set", sets),
        [next(iter(own["intervals"].values())) for own in sets.values()],
    )
    table.insert(3, "Its 95% interval", [f"{low:.3f} to {high:.3f}" for low, high in first])
    return [
        "Patients that no fold trained on, scored as your files are. A tumor with no call counts as wrong.",
        table,
    ]


def _named(code: str) -> str:
    return code if full_name(code) == code else f"{code}, {full_name(code)}"


def _sections(card: Card, study: Study, metrics: Mapping[str, Any]) -> dict[str, list[Block]]:
    cases = study.cases
    sections: dict[str, list[Block]] = {
        "Results outside its training data": _outside(metrics[study.targets[0].column].get("outside", {})),
        "Data": [
            f"{len(cases):,} samples of {cases['patient'].nunique():,} patients, "
            f"in {cases['fold'].nunique()} folds that never split a patient. {card.data}"
        ],
    }
    for target, labels in zip(study.targets, study.labels.T, strict=True):
        own = metrics[target.column]
        sizes = [f"{_named(name)} ({(labels == code).sum():,})" for code, name in enumerate(target.classes)]
        situations = sorted(own["situations"].items(), key=lambda row: (row[0] != "full", row[0] in TRIALS))
        inputs = {TRIALS.get(name) or describe(name).capitalize(): row for name, row in situations}
        sections[f"Results for {target.column}, out of fold"] = [
            f"Classes: {'; '.join(sizes)}." if sizes else "",
            f"Average precision is for the positive class, “{target.classes[1]}”." if len(sizes) == 2 else "",
            measures_table("Input", inputs),
            OTHER_INPUTS if inputs.keys() - TRIALS.values() else "",
            measures_table("Group", own.get("groups", {})),
        ]
    return sections | {"Limits": [[*card.limits, ALWAYS_ANSWERS]]}


def write_results(
    folder: Path, title: str, card: Card, study: Study, predictions: pd.DataFrame, metrics: Mapping[str, Any]
) -> None:
    """Write `predictions.parquet`, `metrics.json` and `card.md`."""
    bits = BITS if len(study.targets[0].classes) > 2 else 23
    _save_predictions(predictions, folder / "predictions.parquet", bits)
    write_card(folder, title, card.about, _sections(card, study, metrics), metrics)
