"""The tables that training stores for the research pages."""

from pathlib import Path

import numpy as np
import pandas as pd

from genomil.evaluation.comparators import OWN, compare
from genomil.explain.atlas import profiles, tumor_map
from genomil.explain.attention_summary import Source, survey
from genomil.explain.deletion import deletion_curves
from genomil.explain.results import EVERY_TUMOR, Results
from genomil.mil.ensemble import Ensemble
from genomil.mil.features.tumors import needs_flanks
from genomil.mutations import label_numbers
from genomil.training.fold import Job
from genomil.training.out_of_fold import Evaluation, without_optional


def _of_training(job: Job, ensemble: Ensemble, evaluation: Evaluation) -> Results:
    recipe, study, target = job.recipe, job.study, job.recipe.targets[0]
    codes, reported = study.labels[:, 0], study.cases["reported"].to_numpy()
    wanted = reported & np.isfinite(codes)
    labels = np.array(target.classes or [EVERY_TUMOR])[
        np.nan_to_num(codes).astype(int) * bool(target.classes)
    ]
    folds, cases = study.cases["fold"].to_numpy(), np.flatnonzero(wanted)
    usual = study.tumors.select(study.first_views[cases])
    own, with_flanks = study.own_flanks()
    own, with_flanks = own[wanted[own]], with_flanks.select(np.flatnonzero(wanted[own]))

    flanked = [Source(with_flanks.flanked, labels[own], folds[own])]
    if recipe.cohort.counts:
        # Channel counts serve only the classes that lack files with flanks in some fold.
        served = pd.Series(folds[own]).groupby(labels[own]).nunique() == len(ensemble.folds)
        rest = np.flatnonzero(~np.isin(labels[cases], served.index[served]))
        flanked.append(
            Source(usual.select(rest).flanked, labels[cases][rest], folds[cases][rest], real=False)
        )
    plain = [Source(usual.plain, labels[cases], folds[cases])]
    results = survey(ensemble, [flanked if needs_flanks(bag) else plain for bag in recipe.bags])

    rows, tumors = (own, with_flanks) if any(map(needs_flanks, recipe.bags)) else (cases, usual)
    calibration = evaluation.calibrations.get(target.column, {}).get("full")
    temperature = calibration.overall.temperature if calibration else 1
    results["deletion"] = deletion_curves(
        ensemble, without_optional(recipe, tumors), folds[rows], temperature=temperature
    )

    probabilities = evaluation.predictions[[f"p_{name}" for name in target.classes]].to_numpy()
    if recipe.keep_weights and target.classes:
        results |= profiles(usual, labels[cases]) | {"map": tumor_map(probabilities)}
    if recipe.cohort.compare and target.kind == "binary":
        tools = {
            name: np.asarray(label_numbers(study.cases[name]))[reported] for name in recipe.cohort.compare
        }
        results |= compare(codes[reported], pd.DataFrame({OWN: probabilities[:, 1]} | tools))
    return results


def store_results(job: Job, ensemble: Ensemble, evaluation: Evaluation, folder: Path) -> None:
    """Write a Parquet file per table, from the patients that each fold left out."""
    folder.mkdir()
    for name, table in _of_training(job, ensemble, evaluation).items():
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
