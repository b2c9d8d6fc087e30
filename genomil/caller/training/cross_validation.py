"""`genomil train` for a caller: examples, folds by region, the sweeps, and the model folder."""

import hashlib
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genomil import executor, folders
from genomil.caller import model, truth
from genomil.caller import weights as arrays
from genomil.caller.recipe import Architecture, CallerRecipe, Training
from genomil.caller.training import card, dataset
from genomil.caller.training.dataset import DatasetPart
from genomil.caller.weights import Weights
from genomil.core.errors import InputError
from genomil.core.output import atomic_write
from genomil.core.progress import Progress
from genomil.core.recipes import save_recipe

_HELD_OUT = 6  # of the regions that a fold may learn from, one in this many stops and calibrates it instead
_ATTENDED = 256


@dataclass(frozen=True)
class _Job:
    """One network to train. It leaves its results in `out`."""

    examples: list[Path]
    fold: int
    network: Architecture
    training: Training
    start: Weights | None
    out: Path


def train(
    settings: dict[str, Any],
    *,
    base: Path,
    out: Path,
    progress: Progress,
    workers: int | None,
    scheduler: str | None,
) -> None:
    recipe, start = _with_start(CallerRecipe.model_validate(settings), base)
    variants = _sweep(recipe)
    parts = list(dataset.parts(recipe, base, max(network.flank for network in (recipe.network, *variants))))
    if not parts:
        raise InputError("The recipe's regions hold no reads.")

    def run_all(stage: str, function: Any, tasks: list[Any], outputs: list[Path]) -> None:
        waiting = [task for task, output in zip(tasks, outputs, strict=True) if not output.exists()]
        progress(stage, len(tasks) - len(waiting), len(tasks))
        results = executor.run(function, waiting, workers=workers, scheduler=scheduler)
        for done, _ in enumerate(results, len(tasks) - len(waiting) + 1):
            progress(stage, done, len(tasks))

    with folders.building(out, kind="caller", title=recipe.title, key=_key(recipe, base, start)) as (
        draft,
        scratch,
    ):
        paths = [scratch / f"examples{number}.npz" for number in range(len(parts))]
        room = max(1, recipe.training.max_negatives // len(parts))
        run_all("Finding examples", _collect, [(*it, room) for it in zip(parts, paths, strict=True)], paths)
        found = dataset.combine(paths)
        fold, _ = assign_folds(found.table, recipe.training)
        jobs = [
            _Job(
                paths,
                k,
                recipe.network,
                recipe.training,
                start.folds[k % len(start.folds)] if start else None,
                scratch / f"fold{k}",
            )
            for k in range(recipe.training.folds)
        ]
        brief = recipe.training.model_copy(update={"epochs": recipe.sweep.epochs})
        sweeps = [
            _Job(paths, 0, it, brief, None, scratch / f"sweep{number}") for number, it in enumerate(variants)
        ]
        run_all("Training", _fit, jobs + sweeps, [job.out / "logits.npz" for job in jobs + sweeps])

        logits = np.zeros(len(fold))
        for job in jobs:
            if recipe.keep_weights:
                (draft / job.out.name).mkdir()
                shutil.copyfile(job.out / "weights.npz", draft / job.out.name / "weights.npz")
            logits[fold == job.fold] = folders.load_arrays(job.out / "logits.npz")["logits"]
        swept = {job.network: folders.load_arrays(job.out / "logits.npz")["logits"] for job in sweeps}
        (draft / "results").mkdir()
        save_recipe(recipe, draft / "recipe.toml")
        card.write(draft, recipe, found, found.table.assign(fold=fold, logit=logits), swept)
        history = [pd.read_parquet(job.out / "history.parquet").assign(fold=job.fold) for job in jobs]
        pd.concat(history).to_parquet(draft / "history.parquet", index=False)
        attention = [
            pd.read_parquet(job.out / "attention.parquet").assign(sweep=job is not jobs[0])
            for job in (jobs[0], *sweeps)
        ]
        pd.concat(attention).to_parquet(draft / "results" / "attention.parquet", index=False)


def _with_start(recipe: CallerRecipe, base: Path) -> tuple[CallerRecipe, model.Caller | None]:
    if not (name := recipe.training.start_from):
        return recipe, None
    start = model.load(base / name if (base / name).is_dir() else name)
    if "network" in recipe.model_fields_set and recipe.network != start.network:
        raise InputError(f"Fine-tuning keeps the network of {name}: remove [network] from the recipe.")
    rules = recipe.rules if "rules" in recipe.model_fields_set else start.recipe.rules
    return recipe.model_copy(update={"network": start.network, "rules": rules}), start


def _sweep(recipe: CallerRecipe) -> list[Architecture]:
    changes = [{"flank": flank} for flank in recipe.sweep.flanks] + [
        {"heads": heads} for heads in recipe.sweep.heads
    ]
    return list(
        dict.fromkeys(Architecture.model_validate(recipe.network.model_dump() | change) for change in changes)
    )


def _key(recipe: CallerRecipe, base: Path, start: model.Caller | None) -> str:
    named = [
        value
        for source in (*recipe.pairs, *recipe.simulations)
        for _, value in source
        if isinstance(value, str)
    ]
    named += [donor for simulation in recipe.simulations for donor in simulation.donors]
    stamps = [(stat.st_size, stat.st_mtime_ns) for stat in ((base / name).stat() for name in named)]
    return hashlib.sha256(
        repr((recipe.model_dump_json(), stamps, start and start.version)).encode()
    ).hexdigest()[:16]


def _collect(task: tuple[DatasetPart, Path, int]) -> None:
    part, path, room = task
    dataset.collect(part).thinned(room).save(path)


def assign_folds(sites: pd.DataFrame, training: Training) -> tuple[np.ndarray, np.ndarray]:
    """Each site's fold, and whether it is held out of the other folds' learning.

    A stretch of the genome has one fold in every pair, since the same errors recur at the same places.
    """
    stretch = (
        sites.groupby([truth.common_names(sites), sites["position"] // training.region]).ngroup().to_numpy()
    )
    turn = np.random.default_rng(training.seed).permutation(stretch.max(initial=0) + 1)[stretch]
    fold, held_out = turn % training.folds, turn // training.folds % _HELD_OUT == 0
    for k in range(training.folds):
        for rows in fold == k, (fold != k) & held_out, (fold != k) & ~held_out:
            if sites["somatic"][rows].nunique() < 2:
                raise InputError(
                    f"{sites['somatic'].sum():,} true and {(~sites['somatic']).sum():,} false candidates in "
                    f"{len(set(stretch)):,} regions are too few for {training.folds} folds, each of which "
                    "needs both kinds. Give more reads, fewer folds or a smaller training.region."
                )
    return fold, held_out


def _fit(job: _Job) -> None:
    from sklearn.linear_model import LogisticRegression

    from genomil.caller.training.fitting import fit

    found = dataset.combine(job.examples)
    inputs, somatic = arrays.inputs(found.features, job.network), found.table["somatic"].to_numpy()
    fold, held_out = assign_folds(found.table, job.training)
    tested, learning, stopping = map(
        np.flatnonzero, (fold == job.fold, (fold != job.fold) & ~held_out, (fold != job.fold) & held_out)
    )
    rng = np.random.default_rng([job.training.seed, job.fold])
    start = job.start or arrays.initial(job.network, inputs.take(rng.permutation(learning)[:20_000]), rng)
    weights, history = fit(
        start, inputs, somatic, (learning, stopping), network=job.network, training=job.training
    )
    if not all(np.isfinite(values).all() for values in weights.values()):
        raise InputError("Training diverged. Lower training.learning_rate.")

    # Focal loss ranks well but is timid, so its logits are rescaled into true log odds.
    weights["calibration"] = np.array([1, 0], np.float32)
    raw = model.logits(weights, inputs.take(stopping), job.network)[:, None]
    platt = LogisticRegression(C=10).fit(raw, somatic[stopping], found.table["weight"].to_numpy()[stopping])
    weights["calibration"] = np.array([platt.coef_.item(), platt.intercept_.item()], np.float32)
    logits = model.logits(weights, inputs.take(tested), job.network)

    right = rng.permutation(tested[(logits > 0) == somatic[tested]])
    attention = [
        card.mean_attention(model.attention(weights, inputs.take(rows[:_ATTENDED]), job.network), label)
        for label, rows in zip(card.LABELS, (right[~somatic[right]], right[somatic[right]]), strict=True)
        if len(rows)
    ]
    for name, table in ("history", history), ("attention", pd.concat(attention)):
        with atomic_write(job.out / f"{name}.parquet") as draft:
            table.to_parquet(draft)
    folders.save_arrays(job.out / "weights.npz", weights)
    folders.save_arrays(job.out / "logits.npz", {"logits": logits})  # last, since it marks the job as done
