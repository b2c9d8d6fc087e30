"""The tables behind the research pages: stored by training, or made on the spot for an uploaded cohort.

They are aggregates and sampled instances, with no sample name or position. docs/figures.md lists them.
"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from genomil.core.recipes import load_recipe
from genomil.evaluation.outcomes import Outcomes
from genomil.explain.attention_summary import Source, summarize_attention
from genomil.explain.deletion import deletion_curves
from genomil.folders import locate

if TYPE_CHECKING:
    from genomil.scoring.calls import Calls

Results = dict[str, pd.DataFrame]
"""By name. A table that does not apply to a model is absent."""
EVERY_TUMOR = "All tumors"
"""The one class of a numeric target."""
_OF_CALLERS: dict[str, Any] = {"column": "site", "classes": ["not somatic", "somatic"]}


def load_results(model: str | Path) -> Results:
    """What training stored for a model, given by its folder or shipped name."""
    return {
        path.stem: pd.read_parquet(path) for path in sorted((locate(model) / "results").glob("*.parquet"))
    }


def load_targets(model: str | Path) -> dict[str, list[str]]:
    """The classes of each target, for any kind of model."""
    targets = load_recipe(locate(model) / "recipe.toml").get("targets", [_OF_CALLERS])
    return {target["column"]: target.get("classes", []) for target in targets}


def load_outcomes(model: str | Path, target: str | None = None) -> Outcomes:
    """Its out-of-fold predictions for a target; by default the first."""
    first, *_ = targets = load_targets(model)
    prefix = "" if target in (None, first) else f"{target}_"
    return Outcomes.of(
        pd.read_parquet(locate(model) / "predictions.parquet"), prefix, targets[target or first]
    )


def cohort_results(calls: "Calls") -> Results:
    """The tables of Clusters, Genome and the deletion curves for any cohort, with the calls as classes."""
    if not len(assessed := np.flatnonzero(calls.assessed)):
        return {}
    model, tumors, folds = calls.model, calls.tumors.select(assessed), calls.folds[assessed]
    labels = np.array(calls.target.classes or [EVERY_TUMOR])[calls.best[assessed]]
    results = summarize_attention(
        model, [[Source(tumors.rows(bag), labels, folds)] for bag in model.recipe.bags]
    )
    temperature = calls.situation("full").overall.temperature if calls.target.classes else 1
    results["deletion"] = deletion_curves(model, tumors, folds, temperature=temperature)
    return {name: table for name, table in results.items() if len(table)}
