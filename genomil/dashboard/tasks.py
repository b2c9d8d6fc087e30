"""What the pages ask of the worker. Nothing here imports Streamlit."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from genomil.mutations import Cohort
from genomil.scoring.options import ScoringOptions
from genomil.scoring.predictions import Explanation, Predictions


def explain(tumor: Cohort, model: Path, request: ScoringOptions, unticked: frozenset[int]) -> Explanation:
    edited = replace(tumor, table=tumor.table.drop(index=list(unticked)))
    return Predictions(edited, model=model, request=request).explain()


def calls(cohort: Cohort, model: Path, request: ScoringOptions) -> pd.DataFrame:
    return Predictions(cohort, model=model, request=request).table


def evidence(cohort: Cohort, model: Path, request: ScoringOptions) -> pd.DataFrame:
    return Predictions(cohort, model=model, request=request).evidence()
