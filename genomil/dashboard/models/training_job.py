"""Training on the session's files. This runs in the worker or a job, and imports no Streamlit."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from genomil.core.errors import InputError
from genomil.core.notes import Note
from genomil.core.progress import Progress, silent
from genomil.mil.recipe import SMALL_DESIGN, Recipe
from genomil.mutations import Cohort, label_numbers
from genomil.mutations.covariates import read_covariates

MUTATIONS, LABELS = "the uploaded files", "the uploaded label table"
_SMALL_COHORT = {"head": {"hidden": [32]}, "fit": {"batch": 64, "learning_rate": 0.01}}


@dataclass(frozen=True)
class TrainingPlan:
    cohort: Cohort
    labels: pd.DataFrame
    settings: dict[str, Any]
    """A recipe that names `MUTATIONS` and `LABELS`."""

    @property
    def opened(self) -> dict[str, Cohort | pd.DataFrame]:
        return {MUTATIONS: self.cohort, LABELS: self.labels}


class Check(NamedTuple):
    notes: list[Note]
    """What training would leave out, or finds odd."""
    sizes: pd.DataFrame
    """Each class's samples in each fold."""
    classes: list[str]
    bags: list[str]
    """Those of the design that the cohort fills."""


def distinct_numbers(column: pd.Series) -> int:
    """How many values a column of numbers has; 0 for any other column."""
    try:
        return pd.Series(label_numbers(column)).nunique()
    except InputError:
        return 0


def clinical_inputs(labels: pd.DataFrame, target: str) -> pd.DataFrame:
    """The sex and age that the table gives apart from its column `target`, as scoring will spell them."""
    others = labels.drop(columns=target).assign(listed="yes")
    known = read_covariates(others).clinical(labels["sample"].tolist())[["sex", "age"]]
    return known.drop(columns=target.casefold(), errors="ignore").dropna(axis=1, how="all")


def recipe(
    like: Recipe | None, start_from: str | None, *, target: dict[str, Any], inputs: list[str], steps: int
) -> dict[str, Any]:
    """The settings of a model for a new target: designed `like` another, or to read every kind of input."""
    design: dict[str, Any] = _SMALL_COHORT | {"bags": [bag.model_dump() for bag in SMALL_DESIGN]}
    if like:
        design = like.model_dump(mode="json", include={"bags", "head", "fit", "habits", "unread_genes"})
    if start_from:
        del design["bags"]
        design["start_from"] = start_from
    return design | {
        "fit": design["fit"] | {"steps": steps},
        "cohort": {
            "mutations": [MUTATIONS],
            "labels": LABELS,
            "coding_only": not like or like.cohort.coding_only,
        },
        "targets": [target],
        "covariates": [
            {"column": name, "kind": "category" if name == "sex" else "number", "optional": True}
            for name in inputs
        ],
        "card": {"data": "Trained in the dashboard, on uploaded files."},
    }


@contextmanager
def _unlogged() -> Iterator[None]:
    """The notes name samples: they are for the page, not for the server's log."""
    logger = logging.getLogger("genomil")
    logger.disabled = True
    try:
        yield
    finally:
        logger.disabled = False


@_unlogged()
def check(plan: TrainingPlan) -> Check:
    from genomil.training.cross_validation import prepare

    prepared = prepare(plan.settings, Path(), silent, plan.opened)
    study, target = prepared.study, prepared.study.targets[0]
    names = [target.classes[int(code)] if target.classes else target.column for code in study.labels[:, 0]]
    sizes = pd.crosstab(pd.Series(names, name="Label"), study.cases["fold"] + 1).add_prefix("Fold ")
    sizes = sizes.assign(All=sizes.sum(axis=1)).reset_index()
    return Check(study.notes, sizes, target.classes, [bag.name for bag in prepared.recipe.bags])


@_unlogged()
def run(plan: TrainingPlan, out: Path, scratch: Path, progress: Progress) -> None:
    from genomil.training.cross_validation import train

    def one_bar(stage: str, done: int, total: int) -> None:
        if stage != "Reading":
            progress("Steps of this fold" if stage.startswith("Fold ") else stage, done, total)

    train(
        plan.settings, base=scratch, out=out, progress=one_bar, workers=1, scheduler=None, opened=plan.opened
    )
