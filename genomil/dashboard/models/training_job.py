"""Training on the session's files. This runs in the worker or a job, and imports no Streamlit."""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from genomil.core.errors import InputError
from genomil.core.progress import Progress, silent
from genomil.mil.recipe import Recipe
from genomil.mutations import Cohort, label_numbers
from genomil.mutations.covariates import read_covariates
from genomil.training.run import train

MUTATIONS, LABELS = "mutations.parquet", "labels.parquet"
_DERIVED = ["coding", "strand", "codon", "frame", "bin"]


@dataclass(frozen=True)
class TrainingPlan:
    cohort: Cohort
    labels: pd.DataFrame
    settings: dict[str, Any]
    """A recipe that names `MUTATIONS` and `LABELS`."""

    def write(self, folder: Path) -> None:
        table = self.cohort.table.drop(columns=_DERIVED)
        table["build"] = table["sample"].map(self.cohort.origins["build"])
        table.to_parquet(folder / MUTATIONS, index=False)
        self.labels.to_parquet(folder / LABELS, index=False)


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
    like: Recipe, start_from: str | None, *, target: dict[str, Any], inputs: list[str], steps: int
) -> dict[str, Any]:
    """The settings of a model designed like another, for a new target."""
    design = like.model_dump(mode="json", include={"bags", "head", "fit", "habits"})
    design["fit"]["steps"] = steps
    if start_from:
        del design["bags"]
        design["start_from"] = start_from
    return design | {
        "cohort": {"mutations": [MUTATIONS], "labels": LABELS, "coding_only": like.cohort.coding_only},
        "targets": [target],
        "covariates": [
            {"column": name, "kind": "category" if name == "sex" else "number", "optional": True}
            for name in inputs
        ],
        "card": {"data": "Trained in the dashboard, on uploaded files."},
    }


def check(plan: TrainingPlan) -> tuple[list[str], pd.DataFrame, list[str]]:
    """What training would leave out or finds odd, each class's samples in each fold, and the classes."""
    from genomil.training.cross_validation import prepare

    with tempfile.TemporaryDirectory(prefix="genomil-job-") as folder:
        plan.write(Path(folder))
        study = prepare(plan.settings, Path(folder), silent).study
    target = study.targets[0]
    names = [target.classes[int(code)] if target.classes else target.column for code in study.labels[:, 0]]
    sizes = pd.crosstab(pd.Series(names, name="Label"), study.cases["fold"] + 1).add_prefix("Fold ")
    return study.notes, sizes.assign(All=sizes.sum(axis=1)).reset_index(), target.classes


def run(plan: TrainingPlan, out: Path, scratch: Path, progress: Progress) -> Path:
    def one_bar(stage: str, done: int, total: int) -> None:
        progress("Steps of this fold" if stage.startswith("Fold ") else stage, done, total)

    plan.write(scratch)
    return train(plan.settings, out, data=scratch, progress=one_bar)
