"""`genomil train` for a baseline recipe. Its folder holds results, and no weights."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from genomil import executor
from genomil.core.progress import Progress
from genomil.core.recipes import save_recipe
from genomil.folders import building
from genomil.mil.targets import loss_weights
from genomil.training.baselines.matrix import feature_matrix
from genomil.training.baselines.methods import fit, logits
from genomil.training.baselines.recipe import Baseline, Candidate
from genomil.training.card import write_results
from genomil.training.labels import shuffled_patients
from genomil.training.out_of_fold import evaluate_logits
from genomil.training.study import Study, load_study

VALIDATION = 0.15


def scorer(recipe: Baseline, study: Study, training: np.ndarray, tested: np.ndarray) -> Any:
    """A function that fits a candidate to the `training` cases, and gives the logits of the `tested` ones."""
    case = study.views["case"].to_numpy()
    views = np.flatnonzero(np.isin(case, training))
    matrix, labels = feature_matrix(recipe, study, views), study.labels[:, 0].astype(int)
    weights = np.zeros(len(labels))
    weights[training] = loss_weights(study.targets, study.labels[training], recipe.balance)[:, 0]

    def score(candidate: Candidate) -> np.ndarray:
        cases = case[views]
        model = fit(
            candidate, matrix[views], labels[cases], cases=cases, weights=weights[cases], seed=recipe.seed
        )
        return logits(model, matrix[study.first_views[tested]], len(study.targets[0].classes))

    return score


def _choose(recipe: Baseline, study: Study, training: np.ndarray) -> Candidate:
    if len(recipe.candidates) == 1:
        return recipe.candidates[0]
    labels = study.labels[training]
    aside = (
        shuffled_patients(study.cases["patient"].to_numpy()[training], labels[:, 0], recipe.seed) < VALIDATION
    )
    score = scorer(recipe, study, training[~aside], training[aside])
    weights = loss_weights(study.targets, labels[aside], recipe.balance)[:, 0]
    return max(recipe.candidates, key=lambda one: weights @ (score(one).argmax(axis=1) == labels[aside, 0]))


def _train_fold(recipe: Baseline, study: Study, fold: int) -> tuple[Candidate, np.ndarray]:
    training, tested = (
        np.flatnonzero(rows) for rows in (study.cases["fold"] != fold, study.cases["fold"] == fold)
    )
    chosen = _choose(recipe, study, training)
    return chosen, scorer(recipe, study, training, tested)(chosen)


def train(
    settings: Mapping[str, Any],
    *,
    base: Path,
    out: Path,
    progress: Progress,
    workers: int | None,
    scheduler: str | None,
) -> None:
    recipe = Baseline.model_validate(settings)
    study = load_study(recipe.study, base=base, progress=progress)
    recipe, folds = recipe.model_copy(update={"targets": study.targets}), study.cases["fold"].to_numpy()
    target, count = study.targets[0], folds.max() + 1
    with building(out, kind="baseline", title=recipe.title, key="folds") as (draft, _):
        outputs, chosen = np.zeros((len(folds), len(target.classes))), []
        progress("Folds", 0, count)
        work, workers = partial(_train_fold, recipe, study), workers or (None if scheduler else 1)
        for fold, (candidate, own) in enumerate(
            executor.run(work, range(count), workers=workers, scheduler=scheduler)
        ):
            outputs[folds == fold] = own
            chosen.append({"method": type(candidate).__name__.lower()} | candidate.model_dump())
            progress("Folds", fold + 1, count)
        outputs = np.diff(outputs) if target.kind == "binary" else outputs
        evaluation = evaluate_logits(recipe.study, study, outputs)
        evaluation.metrics[target.column]["chosen"] = chosen
        save_recipe(recipe, draft / "recipe.toml")
        write_results(draft, recipe.title, recipe.card, study, evaluation.predictions, evaluation.metrics)
