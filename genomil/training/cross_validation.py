"""`genomil train` for an ATGC recipe."""

import hashlib
import logging
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genomil import executor
from genomil.core.errors import InputError, listing
from genomil.core.notes import Note
from genomil.core.output import atomic_write
from genomil.core.progress import Progress
from genomil.core.recipes import save_recipe
from genomil.folders import building
from genomil.mil.ensemble import Ensemble, Fold
from genomil.mil.features.tumors import needs_flanks
from genomil.mil.model import CALIBRATIONS
from genomil.mil.recipe import Recipe
from genomil.mil.settings import Bag
from genomil.training import presence
from genomil.training.card import write_results
from genomil.training.fine_tuning import starting_point
from genomil.training.fold import TrainingRun, train_fold
from genomil.training.input_gains import input_gains
from genomil.training.labels import column
from genomil.training.out_of_fold import evaluate
from genomil.training.study import Study, load_study
from genomil.training.views import NOTHING, Opened

FEWEST_PANELS = 10


def _lack(bag: Bag) -> str:
    if needs_flanks(bag):
        return "flanking bases"
    return {"mutations": "mutations", "exome": "exomes", "events": "gene calls or fusions"}.get(
        bag.instances, "segments"
    )


def _following_inputs(recipe: Recipe, study: Study) -> tuple[Recipe, Study]:
    """Without the bags that no tumor fills, and ready for panels where some tumors are."""
    tumors, notes = study.tumors, []
    empty = [bag for bag in recipe.bags if not tumors.rows(bag).totals().any()]
    if len(empty) == len(recipe.bags):
        cure = " Give the recipe a `reference`." if any(map(needs_flanks, empty)) else ""
        raise InputError(f"The bag {empty[0].name!r} is empty: no tumor has {_lack(empty[0])}.{cure}")
    if empty:
        words = listing([f"{bag.name} (no {_lack(bag)})" for bag in empty])
        notes.append(Note(f"The design goes without the bags that no tumor fills: {words}.", "empty_bag"))
    bags = [bag for bag in recipe.bags if bag not in empty]
    weights = {
        name: it for name, it in recipe.head.expert_weights.items() if name in {b.expert for b in bags}
    }
    update: dict[str, Any] = {
        "bags": bags,
        "head": recipe.head.model_copy(update={"expert_weights": weights}),
    }
    is_panel = tumors.assays["panel"].to_numpy()
    first = is_panel[study.first_views]
    update["trust"] = recipe.trust.model_copy(update={"panels": bool(first.sum() >= FEWEST_PANELS)})
    strata = presence.strata_of(study.targets[0], study.labels[:, 0])
    mixed = min(first.sum(), (~first).sum()) >= max(FEWEST_PANELS, len(first) / 20)
    if not recipe.habits.panel and mixed and presence.differs(first, strata, np.ones(len(first))):
        update["habits"] = recipe.habits.model_copy(update={"panel": presence.HIDDEN})
        tumors = tumors.as_panels(is_panel, recipe.panel_genes)
        words = "The classes differ in their share of gene panels, so exomes also train cut down to one."
        notes.append(Note(words, "mixed_assays"))
    for note in notes:
        logging.getLogger("genomil").warning(note)
    return recipe.model_copy(update=update), replace(study, tumors=tumors, notes=study.notes + notes)


def _resolved(recipe: Recipe, study: Study) -> Recipe:
    """The recipe with the classes and categories that the label table has."""
    covariates = []
    for covariate in recipe.covariates:
        if covariate.kind == "category" and not covariate.values:
            values = {*study.tumors.covariates[covariate.column].dropna(), *covariate.usual.values()}
            covariate = covariate.model_copy(update={"values": sorted(values)})
        covariates.append(covariate)
    for name in filter(None, [recipe.cohort.groups, *recipe.cohort.compare]):
        column(study.cases, name)
    return recipe.model_copy(update={"targets": study.targets, "covariates": covariates})


def prepare(
    settings: Mapping[str, Any], base: Path, progress: Progress, opened: Opened = NOTHING
) -> TrainingRun:
    recipe, start = starting_point(Recipe.model_validate(settings), base)
    study = load_study(
        recipe, base=base, opened=opened, known_folds=start and start.patients, progress=progress
    )
    recipe, study = _following_inputs(_resolved(recipe, study), study)
    if start and study.cases["fold"].max() >= len(start.folds):
        raise InputError(
            f"The label table has more folds than the {len(start.folds)} of {recipe.start_from}."
        )
    words: Any = {"title": True, "card": True, "keep_weights": True, "cohort": {"groups", "compare"}}
    shaping = recipe.model_dump_json(
        exclude=words | {"trust": set(type(recipe.trust).model_fields) - {"indel_flanks"}}
    )
    key = hashlib.sha256(f"{shaping}{study.digest}{start and start.manifest.version}".encode()).hexdigest()[
        :16
    ]
    return TrainingRun(recipe, study, start and Ensemble(start.recipe, start.folds), key)


def _train_folds(
    run: TrainingRun, scratch: Path, progress: Progress, workers: int, scheduler: str | None
) -> list[Path]:
    folders = [scratch / f"fold{fold}" for fold in range(run.study.cases["fold"].max() + 1)]
    left = [fold for fold, folder in enumerate(folders) if not (folder / "weights.npz").exists()]

    def here(fold: int) -> tuple[Fold, pd.DataFrame]:
        stage, steps = f"Fold {fold + 1}", run.recipe.fit.steps
        trained = train_fold(run, fold, lambda step: progress(stage, step, steps))
        progress(stage, steps, steps)
        return trained

    # Only this process can draw a bar for the steps.
    work = here if workers == 1 and scheduler is None else partial(train_fold, run)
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


def train(
    settings: Mapping[str, Any],
    *,
    base: Path,
    out: Path,
    progress: Progress,
    workers: int | None,
    scheduler: str | None,
    opened: Opened = NOTHING,
) -> None:
    from genomil.training.outside import outside_metrics
    from genomil.training.results import store_results

    run = prepare(settings, base, progress, opened)
    recipe, study = run.recipe, run.study
    with building(out, kind="mil", title=recipe.title, key=run.key) as (draft, scratch):
        folders = _train_folds(run, scratch, progress, workers or 1, scheduler)
        ensemble = Ensemble(recipe, [Fold.load(recipe, folder) for folder in folders])
        progress("Evaluating", 0, 2)
        evaluation = evaluate(study, ensemble)
        progress("Evaluating", 1, 2)
        store_results(study, ensemble, evaluation, draft / "results")
        if len(gains := input_gains(study, ensemble, evaluation.calibrations)):
            gains.to_parquet(draft / "results" / "inputs.parquet", index=False)
        save_recipe(recipe, draft / "recipe.toml")
        pd.concat(pd.read_parquet(folder / "history.parquet") for folder in folders).to_parquet(
            draft / "history.parquet", index=False
        )
        if recipe.keep_weights:
            study.cases[["sample", "patient", "fold"]].to_parquet(
                draft / "patients.parquet", index=False, compression="zstd"
            )
            (draft / "calibration.json").write_bytes(CALIBRATIONS.dump_json(evaluation.calibrations))
            for fold, folder in zip(ensemble.folds, folders, strict=True):
                fold.save(draft / folder.name)
        if recipe.card.outside:
            outside = outside_metrics(draft, recipe.card.outside, base)
            evaluation.metrics[recipe.targets[0].column]["outside"] = outside
        write_results(draft, recipe.title, recipe.card, study, evaluation.predictions, evaluation.metrics)
        progress("Evaluating", 2, 2)
