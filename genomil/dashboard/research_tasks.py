"""What the research pages ask of the worker. Nothing here imports Streamlit."""

from genomil.explain.results import Results, cohort_results
from genomil.mutations import Cohort
from genomil.scoring.options import ScoringOptions
from genomil.scoring.predictions import Predictions


def results(cohort: Cohort, options: ScoringOptions) -> Results:
    return cohort_results(Predictions(cohort, options).calls)
