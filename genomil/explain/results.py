"""The tables behind the research pages: stored by training, or made on the spot for an uploaded cohort.

They are aggregates and sampled instances, with no sample name or position. docs/research.md lists them.
"""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from genomil.explain.attention_summary import Source, summarize_attention
from genomil.explain.deletion import deletion_curves

if TYPE_CHECKING:
    from genomil.scoring.calls import Calls

Results = dict[str, pd.DataFrame]
"""By name. A table that does not apply to a model is absent."""
EVERY_TUMOR = "All tumors"
"""The one class of a numeric target."""


def load_results(model: Path) -> Results:
    """What training stored in a model's folder."""
    return {path.stem: pd.read_parquet(path) for path in sorted((model / "results").glob("*.parquet"))}


def cohort_results(calls: "Calls") -> Results:
    """The tables of Clusters, Genome and the deletion curves for any cohort, with the calls as classes."""
    model, tumors = calls.model, calls.tumors
    labels = np.array(calls.target.classes or [EVERY_TUMOR])[calls.best]
    results = summarize_attention(
        model, [[Source(tumors.rows(bag), labels, calls.folds)] for bag in model.recipe.bags]
    )
    temperature = calls.situation("full").overall.temperature if calls.target.classes else 1
    results["deletion"] = deletion_curves(model, tumors, calls.folds, temperature=temperature)
    return {name: table for name, table in results.items() if len(table)}
