"""Files scored by a model and by each of its folds, beside a label table."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from genomil.core.errors import InputError, listing
from genomil.core.notes import Note
from genomil.evaluation.labelled import against_labels, chosen_column
from genomil.evaluation.outcomes import Outcomes
from genomil.mil.model import load_model
from genomil.mutations import Cohort, Source, read_labels
from genomil.mutations.covariates import Covariates, read_covariates
from genomil.scoring.options import DEFAULT_MODEL, ScoringOptions
from genomil.scoring.parts import in_parts
from genomil.scoring.predictions import Predictions
from genomil.scoring.run import MUTATIONS_AT_ONCE, Inputs, read_and_score

ALL_FOLDS = -1


def calls_by_fold(
    cohort: Cohort, options: ScoringOptions, target: int = 0, covariates: Covariates | None = None
) -> pd.DataFrame:
    """A row for each tumor and `fold` that may score it, and one for their joint answer, `ALL_FOLDS`."""
    calls, samples = (
        Predictions(cohort, options, covariates=covariates).calls,
        np.array(cohort.samples, object),
    )
    calls = calls.of_target(target) if target else calls
    each = calls.fold_table()
    joint = calls.table().assign(tumor=np.arange(len(samples)), fold=ALL_FOLDS)
    table = pd.concat([joint, each], ignore_index=True)
    tumors = table.pop("tumor").to_numpy()
    return table.assign(
        sample=pd.array(samples[tumors], "str"),
        scored_by=np.where(calls.folds[tumors] < 0, "all folds", "one fold"),
    )


def split(table: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A table of `calls_by_fold` as the model's answers, and each fold's."""
    joint = table["fold"] == ALL_FOLDS
    return table[joint].drop(columns="fold").reset_index(drop=True), table[~joint]


def _unused_inputs(labels: pd.DataFrame) -> list[Note]:
    given = read_covariates(labels).clinical(labels["sample"].tolist()).dropna(axis=1, how="all").columns
    words = (
        f"Not used in scoring: the label table's {listing(given.tolist())}. Give it as the sample table too."
    )
    return [Note(words, "inputs_not_used", option="samples")] if len(given) else []


def measure(
    sources: Inputs,
    labels: Source,
    options: ScoringOptions,
    *,
    target: str | None = None,
    label_column: str | None = None,
    say: Callable[[str], None] = lambda line: None,
) -> Outcomes:
    """The label table is also the sample table only for a model that cannot do without one."""
    recipe, table = load_model(options.model or DEFAULT_MODEL).recipe, read_labels(labels)
    names = [one.column for one in recipe.targets]
    if target is not None and target not in names:
        raise InputError(f"The model has no target {target}. It has: {listing(names)}.", option="target")
    index = names.index(target or (label_column if label_column in names else names[0]))
    column = chosen_column(table, recipe.targets[index], label_column)
    notes = []
    if options.samples is not None or not all(covariate.optional for covariate in recipe.covariates):
        # Left in, the labels could be read as an input, such as the histology.
        inputs = table if options.samples is None else read_labels(options.samples)
        options = replace(options, samples=inputs.drop(columns=column, errors="ignore"))
    elif recipe.covariates:
        notes = _unused_inputs(table.assign(**{column: "unknown"}))
    whole = read_and_score(sources, options, say)
    parts = in_parts(whole.cohort, MUTATIONS_AT_ONCE)
    calls, by_fold = split(
        pd.concat(calls_by_fold(part, whole.options, index, whole.covariates) for part in parts)
    )
    outcomes = against_labels(calls, table, recipe.targets[index], column, by_fold=by_fold)
    return replace(outcomes, notes=[*outcomes.notes, *notes])
