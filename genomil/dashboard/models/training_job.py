"""Training on the session's files. This runs in the worker or a job, and imports no Streamlit."""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from genomil.core.progress import Progress, silent
from genomil.mil.recipe import Recipe
from genomil.mutations import Cohort
from genomil.scoring.options import ScoringOptions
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
        labels = self.labels
        if inputs := [covariate["column"] for covariate in self.settings["covariates"]]:
            # Named and spelled as they will be when a tumor is scored: `Sex` M becomes `sex` male.
            plain = ScoringOptions(samples=labels).covariates(labels["sample"].tolist())[inputs]
            labels = labels.drop(columns=[name for name in labels if name.lower() in inputs]).join(plain)
        labels.to_parquet(folder / LABELS, index=False)


def recipe(
    like: Recipe,
    start_from: str | None,
    *,
    title: str,
    column: str,
    number: bool,
    inputs: list[str],
    steps: int,
) -> dict[str, Any]:
    """The settings of a model designed like another, for a new target."""
    design = like.model_dump(mode="json", include={"bags", "head", "fit", "habits"})
    design["fit"]["steps"] = steps
    if start_from:
        del design["bags"]
        design["start_from"] = start_from
    return design | {
        "title": title,
        "cohort": {"mutations": [MUTATIONS], "labels": LABELS, "coding_only": like.cohort.coding_only},
        "targets": [{"column": column, "kind": "number" if number else "classes"}],
        "covariates": [
            {
                "column": name.lower(),
                "kind": "category" if name.lower() == "sex" else "number",
                "optional": True,
            }
            for name in inputs
        ],
        "card": {"data": "Trained in the dashboard, on uploaded files."},
    }


def check(plan: TrainingPlan) -> tuple[list[str], pd.DataFrame]:
    """What training would leave out or finds odd, and the samples of each class in each fold."""
    from genomil.training.cross_validation import prepare

    with tempfile.TemporaryDirectory(prefix="genomil-job-") as folder:
        plan.write(Path(folder))
        study = prepare(plan.settings, Path(folder), silent).study
    target = study.targets[0]
    names = [target.classes[int(code)] if target.classes else target.column for code in study.labels[:, 0]]
    sizes = pd.crosstab(pd.Series(names, name="Label"), study.cases["fold"] + 1).add_prefix("Fold ")
    return study.notes, sizes.assign(All=sizes.sum(axis=1)).reset_index()


def run(plan: TrainingPlan, out: Path, scratch: Path, progress: Progress) -> Path:
    plan.write(scratch)
    return train(plan.settings, out, data=scratch, progress=progress)
