"""What the Sample and Cohort pages ask of the worker. Nothing here imports Streamlit."""

import pandas as pd

from genomil.explain.cohort import by_gene
from genomil.mutations import Cohort
from genomil.scoring.explanation import Explanation
from genomil.scoring.options import ScoringOptions
from genomil.scoring.predictions import Predictions


def explain(tumor: Cohort, options: ScoringOptions) -> Explanation:
    return Predictions(tumor, options).explain()


def calls(cohort: Cohort, options: ScoringOptions) -> pd.DataFrame:
    return Predictions(cohort, options).table


def evidence_by_gene(cohort: Cohort, options: ScoringOptions) -> pd.DataFrame:
    return by_gene(Predictions(cohort, options).evidence(), cohort.table)
