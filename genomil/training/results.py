"""The tables that training stores for the research pages."""

from pathlib import Path

import numpy as np
import pandas as pd

from genomil.evaluation.comparators import OWN, compare
from genomil.explain.atlas import profiles, tumor_map
from genomil.explain.attention_summary import Source, summarize_attention
from genomil.explain.deletion import deletion_curves
from genomil.explain.results import EVERY_TUMOR, Results
from genomil.mil.ensemble import Ensemble
from genomil.mil.features.tumors import needs_flanks
from genomil.mil.targets import OTHER
from genomil.mutations import label_numbers
from genomil.training.out_of_fold import Evaluation
from genomil.training.study import Study
from genomil.training.trials import optional_inputs, without


def _of_training(study: Study, ensemble: Ensemble, evaluation: Evaluation) -> Results:
    recipe, target = ensemble.recipe, ensemble.recipe.targets[0]
    codes, folds = study.labels[:, 0], study.cases["fold"].to_numpy()
    wanted = (
        study.cases["reported"].to_numpy() & np.isfinite(codes) & ((codes != OTHER) | (not target.classes))
    )
    numbers = np.nan_to_num(codes).astype(int) if target.classes else np.zeros(len(codes), int)
    labels, cases = np.array(target.classes or [EVERY_TUMOR])[numbers], np.flatnonzero(wanted)
    usual = study.tumors.select(study.first_views[cases])
    own, with_flanks = study.own_flanks()
    own, with_flanks = own[wanted[own]], with_flanks.select(np.flatnonzero(wanted[own]))

    # Channel counts serve only the classes that lack files with flanks in some fold.
    served = pd.Series(folds[own]).groupby(labels[own]).nunique() == len(ensemble.folds)
    rest = np.flatnonzero(~np.isin(labels[cases], served.index[served]) & bool(recipe.cohort.counts))
    sources = [
        [
            Source(with_flanks.rows(bag), labels[own], folds[own]),
            Source(usual.select(rest).rows(bag), labels[cases][rest], folds[cases][rest], real=False),
        ]
        if needs_flanks(bag)
        else [Source(usual.rows(bag), labels[cases], folds[cases])]
        for bag in recipe.bags
    ]
    results = summarize_attention(ensemble, [[it for it in own if len(it.folds)] for own in sources])

    rows, tumors = (own, with_flanks) if any(map(needs_flanks, recipe.bags)) else (cases, usual)
    calibration = evaluation.calibrations.get(target.column, {}).get("full")
    temperature = calibration.overall.temperature if calibration else 1
    tumors = without(recipe, tumors, optional_inputs(recipe))
    results["deletion"] = deletion_curves(ensemble, tumors, folds[rows], temperature=temperature)

    probabilities = evaluation.predictions[[f"p_{name}" for name in target.classes]].to_numpy()
    if recipe.keep_weights and target.classes:
        # Burdens of panels and exomes do not compare.
        exomes = np.flatnonzero(~usual.assays["panel"])
        alike = exomes if len(exomes) else np.arange(len(usual))
        results |= profiles(usual.select(alike), labels[cases][alike]) | {"map": tumor_map(probabilities)}
    if recipe.cohort.compare and target.kind == "binary":
        tools = {
            name: np.asarray(label_numbers(study.cases[name]))[evaluation.cases]
            for name in recipe.cohort.compare
        }
        results |= compare(codes[evaluation.cases], pd.DataFrame({OWN: probabilities[:, 1]} | tools))
    return results


def store_results(study: Study, ensemble: Ensemble, evaluation: Evaluation, folder: Path) -> None:
    """Write a Parquet file per table, from the patients that each fold left out."""
    folder.mkdir()
    for name, table in _of_training(study, ensemble, evaluation).items():
        if len(table):
            whole = table.select_dtypes("integer").columns.tolist()
            table.to_parquet(
                folder / f"{name}.parquet",
                index=False,
                compression="zstd",
                compression_level=15,
                use_dictionary=[column for column in table if column not in [*whole, "features"]],
                use_byte_stream_split=whole,
                write_statistics=False,
            )
