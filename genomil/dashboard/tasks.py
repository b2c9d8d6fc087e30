"""What the pages ask of the worker. Nothing here imports Streamlit."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import pandas as pd

from genomil import examples
from genomil.folders import locate
from genomil.mutations import Cohort
from genomil.scoring.options import ScoringOptions
from genomil.scoring.predictions import DEFAULT_MODEL, Explanation, Predictions


def explain(tumor: Cohort, model: Path, request: ScoringOptions, unticked: frozenset[int]) -> Explanation:
    edited = replace(tumor, table=tumor.table.drop(index=list(unticked)))
    return Predictions(edited, model=model, request=request).explain()


def calls(cohort: Cohort, model: Path, request: ScoringOptions) -> pd.DataFrame:
    return Predictions(cohort, model=model, request=request).table


def evidence(cohort: Cohort, model: Path, request: ScoringOptions) -> pd.DataFrame:
    return Predictions(cohort, model=model, request=request).evidence()


def warm_up() -> None:
    """Load and compile the shipped models."""
    # An ordinary and a hypermutated tumor have different shapes.
    for name in "lung", "msi":
        Predictions(examples.tumor(examples.NAMES[name])).explain()


def rehearse(task: Callable[[Cohort, Path, ScoringOptions], object]) -> None:
    """Compile the shapes that a task has for a cohort."""
    task(examples.cohort(), locate(DEFAULT_MODEL), ScoringOptions())
