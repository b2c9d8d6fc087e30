"""`genomil train` for an ATGC recipe."""

import hashlib
import json
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genomil import executor
from genomil.core.errors import InputError
from genomil.core.output import atomic_write
from genomil.core.progress import Progress
from genomil.core.recipes import save_recipe
from genomil.folders import MANIFEST, building
from genomil.mil.ensemble import Ensemble, Fold
from genomil.mil.features.columns import extra_columns
from genomil.mil.model import CALIBRATIONS, Model, load_model
from genomil.mil.recipe import Recipe
from genomil.training.augmentation import variants
from genomil.training.card import write_card
from genomil.training.fold import Job, train_fold
from genomil.training.labels import column
from genomil.training.out_of_fold import evaluate
from genomil.training.study import Study, load_study


def _starting_point(recipe: Recipe, base: Path) -> tuple[Recipe, Model | None]:
    if recipe.start_from is None:
        return recipe, None
    beside = base / recipe.start_from
    start = load_model(beside if (beside / MANIFEST).is_file() else recipe.start_from)
    if "bags" in recipe.model_fields_set and recipe.bags != start.recipe.bags:
        raise InputError("A recipe with `start_from` takes its bags from that model: leave them out.")
    taken: dict[str, Any] = {"head": start.recipe.head, "habits": start.recipe.habits}
    update = {name: value for name, value in taken.items() if name not in recipe.model_fields_set}
    update |= {
        "bags": start.recipe.bags,
        "cohort": recipe.cohort.model_copy(update={"folds": len(start.folds)}),
    }
    return recipe.model_copy(update=update), start


def _resolved(recipe: Recipe, study: Study) -> Recipe:
    """The recipe with the classes and categories that the label table has."""
    covariates = []
    for covariate in recipe.covariates:
        values = column(study.cases, covariate.column).dropna()
        if covariate.kind == "category" and not covariate.values:
            covariate = covariate.model_copy(update={"values": sorted(set(values.str.casefold()))})
        covariates.append(covariate)
    for name in filter(None, [recipe.cohort.groups, *recipe.cohort.compare]):
        column(study.cases, name)
    return recipe.model_copy(update={"targets": study.targets, "covariates": covariates})


def prepare(settings: Mapping[str, Any], base: Path, progress: Progress) -> Job:
    recipe, start = _starting_point(Recipe.model_validate(settings), base)
    study = load_study(
        recipe.cohort,
        recipe.targets,
        base=base,
        keep=extra_columns(recipe.bags),
        seed=recipe.seed,
        known_folds=start.patients if start else None,
        progress=progress,
    )
    recipe = _resolved(recipe, study)
    if start and study.cases["fold"].max() >= len(start.folds):
        raise InputError(
            f"The label table has more folds than the {len(start.folds)} of {recipe.start_from}."
        )
    return Job(recipe, study, variants(recipe, study.tumors), start and Ensemble(start.recipe, start.folds))


def _key(job: Job) -> str:
    """Changes with whatever shapes the weights, but not with the words of the card."""
    words: Any = {
        "title": True,
        "card": True,
        "trust": True,
        "keep_weights": True,
        "cohort": {"groups", "compare"},
    }
    return hashlib.sha256(
        (job.recipe.model_dump_json(exclude=words) + job.study.digest).encode()
    ).hexdigest()[:16]


def _train_folds(
    job: Job, scratch: Path, progress: Progress, workers: int, scheduler: str | None
) -> list[Path]:
    folders = [scratch / f"fold{fold}" for fold in range(job.study.cases["fold"].max() + 1)]
    left = [fold for fold, folder in enumerate(folders) if not (folder / "weights.npz").exists()]

    def here(fold: int) -> tuple[Fold, pd.DataFrame]:
        stage, steps = f"Fold {fold + 1}", job.recipe.fit.steps
        trained = train_fold(job, fold, lambda step: progress(stage, step, steps))
        progress(stage, steps, steps)
        return trained

    # Only this process can draw a bar for the steps.
    work = here if workers == 1 and scheduler is None else partial(train_fold, job)
    progress("Folds", len(folders) - len(left), len(folders))
    results = executor.run(work, left, workers=workers if scheduler is None else None, scheduler=scheduler)
    for done, (fold, (trained, curve)) in enumerate(
        zip(left, results, strict=True), len(folders) - len(left) + 1
    ):
        with atomic_write(folders[fold] / "history.parquet") as draft:
            curve.to_parquet(draft)
        trained.save(folders[fold])
        progress("Folds", done, len(folders))
    return folders


def save_predictions(predictions: pd.DataFrame, path: Path, *, bits: int = 11) -> None:
    """Probabilities keep `bits` bits, about three digits, whatever their size: a fraction of the space."""
    unit = np.uint32(1 << 23 - bits)
    rounded = {
        name: ((predictions[name].to_numpy("float32").view("uint32") + unit // 2) // unit * unit).view(
            "float32"
        )
        for name in predictions
        if name.startswith("p_") or name == "probability"
    }
    predictions.assign(**rounded).to_parquet(
        path,
        index=False,
        compression="zstd",
        use_dictionary=["fold", "label", "call"],
        use_byte_stream_split=list(rounded),
    )


def train(
    settings: Mapping[str, Any],
    *,
    base: Path,
    out: Path,
    progress: Progress,
    workers: int | None,
    scheduler: str | None,
) -> None:
    from genomil.training.results import store_results

    job = prepare(settings, base, progress)
    recipe, study = job.recipe, job.study
    with building(out, kind="mil", title=recipe.title, key=_key(job)) as (draft, scratch):
        folders = _train_folds(job, scratch, progress, workers or 1, scheduler)
        ensemble = Ensemble(recipe, [Fold.load(recipe, folder) for folder in folders])
        progress("Evaluating", 0, 2)
        evaluation = evaluate(job, ensemble)
        progress("Evaluating", 1, 2)
        store_results(job, ensemble, evaluation, draft / "results")
        save_recipe(recipe, draft / "recipe.toml")
        save_predictions(
            evaluation.predictions, draft / "predictions.parquet", bits=11 if recipe.keep_weights else 4
        )
        pd.concat(pd.read_parquet(folder / "history.parquet") for folder in folders).to_parquet(
            draft / "history.parquet", index=False
        )
        (draft / "metrics.json").write_text(json.dumps(evaluation.metrics, indent=1))
        (draft / "card.md").write_text(
            write_card(recipe.title, recipe.card, study, evaluation.metrics), "utf-8"
        )
        if recipe.keep_weights:
            study.cases[["sample", "patient", "fold"]].to_parquet(
                draft / "patients.parquet", index=False, compression="zstd"
            )
            (draft / "calibration.json").write_bytes(CALIBRATIONS.dump_json(evaluation.calibrations))
            for fold, folder in zip(ensemble.folds, folders, strict=True):
                fold.save(draft / folder.name)
        progress("Evaluating", 2, 2)
