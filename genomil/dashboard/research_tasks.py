"""What the research pages ask of the worker. Nothing here imports Streamlit."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from genomil.explain.results import Results, cohort_results
from genomil.mutations import Cohort
from genomil.scoring.options import ScoringOptions
from genomil.scoring.predictions import Predictions


def results(cohort: Cohort, model: Path, request: ScoringOptions) -> Results:
    return cohort_results(Predictions(cohort, model=model, request=request).calls)


def predictions(cohort: Cohort, model: Path, request: ScoringOptions) -> pd.DataFrame:
    """The model's own answer for each tumor as `fold` -1, and that of each fold that may score it."""
    calls = Predictions(cohort, model=model, request=request).calls
    tables = [calls.table().assign(sample=cohort.samples, fold=-1)]
    for fold, outputs in enumerate(calls.outputs):
        scored = np.isfinite(outputs[:, 0])
        alone = replace(calls, outputs=np.nan_to_num(outputs)[None]).table()
        tables.append(alone.assign(sample=cohort.samples, fold=fold)[scored])
    return pd.concat(tables, ignore_index=True)
