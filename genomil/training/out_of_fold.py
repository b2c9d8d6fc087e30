"""Out-of-fold predictions, calibration and metrics, for each kind of file that a model may meet."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from genomil.evaluation.metrics import class_metrics, number_metrics, trust_metrics
from genomil.mil.calibration import InputProfile, differential, track_record
from genomil.mil.ensemble import Ensemble
from genomil.mil.features.tumors import Tumors, needs_flanks
from genomil.mil.model import Calibrations
from genomil.mil.recipe import Recipe
from genomil.mil.targets import Target, spans
from genomil.training.fold import Job

# These borrow the calibration of "full": they lack some classes, or no file can be told to be one.
_BORROWERS = {"own_flanks", "matched_counts", "covariates", "no_silent", "no_indels"}


@dataclass(frozen=True)
class Evaluation:
    predictions: pd.DataFrame
    calibrations: Calibrations
    metrics: dict[str, Any]


def without_optional(recipe: Recipe, tumors: Tumors) -> Tumors:
    optional = [covariate.column for covariate in recipe.covariates if covariate.optional]
    return replace(tumors, covariates=tumors.covariates.drop(columns=optional))


def _situations(job: Job) -> dict[str, tuple[np.ndarray, Tumors]]:
    """For each, its cases and their tumors."""
    study, recipe = job.study, job.recipe
    reported = study.cases["reported"].to_numpy()
    cases, views = np.flatnonzero(reported), study.first_views[reported]
    filed = study.views["source"].to_numpy()[views] != ""
    found = {"full": (cases, study.tumors.select(views))}
    found |= {name: (cases[filed], tumors.select(views[filed])) for name, tumors in job.variants.items()}
    if recipe.cohort.counts and any(map(needs_flanks, recipe.bags)):
        own, tumors = study.own_flanks()
        if not recipe.trust.indel_flanks:
            tumors = tumors.without_indel_flanks()
        found["own_flanks"] = own[reported[own]], tumors.select(np.flatnonzero(reported[own]))
    situations = {name: (rows, without_optional(recipe, tumors)) for name, (rows, tumors) in found.items()}
    if any(covariate.optional for covariate in recipe.covariates):
        situations["covariates"] = found["full"]
    return {name: situation for name, situation in situations.items() if len(situation[0])}


def _enough(recipe: Recipe, name: str, tumors: Tumors) -> np.ndarray:
    least = recipe.trust.min_panel_mutations if name == "panel" else recipe.trust.min_mutations
    return np.maximum(tumors.plain.totals(), tumors.flanked.totals()) >= least


def _measure(target: Target, table: pd.DataFrame) -> dict[str, float]:
    table = table[table["code"].notna()]
    if target.kind == "number":
        return number_metrics(table["code"].to_numpy(), table["value"].to_numpy())
    labels, probabilities = table["code"].to_numpy(int), table[[f"p_{c}" for c in target.classes]].to_numpy()
    listed = differential(probabilities, table["cutoff"].to_numpy())
    right, confident = probabilities.argmax(axis=1) == labels, table["confident"].to_numpy()
    return class_metrics(labels, probabilities) | trust_metrics(right, confident, listed, labels)


def _calls(
    target: Target, logits: np.ndarray, codes: np.ndarray, settings: np.ndarray, enough: np.ndarray
) -> pd.DataFrame:
    temperature, threshold, cutoff = settings
    probabilities = target.probabilities(logits / temperature[:, None])
    names, top = np.array([*target.classes, None], object), probabilities.max(axis=1)
    calls = {
        "label": names[np.nan_to_num(codes, nan=-1).astype(int)],
        "call": names[probabilities.argmax(axis=1)],
    }
    calls |= {"probability": top, "confident": (top >= threshold) & enough, "code": codes, "cutoff": cutoff}
    return pd.DataFrame(calls | {f"p_{name}": probabilities[:, i] for i, name in enumerate(target.classes)})


def _broken_down(target: Target, table: pd.DataFrame, by: np.ndarray) -> dict[str, dict[str, float]]:
    return {
        str(name): _measure(target, part) for name, part in table.groupby(by) if part["code"].notna().any()
    }


def evaluate(job: Job, ensemble: Ensemble) -> Evaluation:
    recipe, study = job.recipe, job.study
    calibrations: Calibrations = {t.column: {} for t in recipe.targets if t.kind != "number"}
    metrics: dict[str, Any] = {target.column: {"situations": {}} for target in recipe.targets}
    columns = []
    for name, (cases, tumors) in _situations(job).items():
        folds = study.cases["fold"].to_numpy()[cases]
        outputs = ensemble.out_of_fold(tumors, folds)
        if name == "full":
            mutations = tumors.plain.totals() if recipe.cohort.mutations else tumors.flanked.totals()
            columns.append(
                study.cases.loc[cases, ["sample", "fold"]].reset_index(drop=True).assign(mutations=mutations)
            )
        for index, (target, span) in enumerate(zip(recipe.targets, spans(recipe.targets), strict=True)):
            codes, logits, own = study.labels[cases, index], outputs[:, span], metrics[target.column]
            known = np.isfinite(codes)
            if not known.any():
                continue
            if target.kind == "number":
                table = pd.DataFrame({"label": codes, "value": logits[:, 0], "code": codes})
            else:
                fitted = calibrations[target.column]
                if name not in _BORROWERS:
                    arguments = logits[known], codes[known].astype(int), folds[known], len(ensemble.folds)
                    fitted[name] = InputProfile.fit(target, *arguments, recipe.trust)
                situation = fitted.get(name, fitted["full"])
                table = _calls(
                    target, logits, codes, situation.settings(folds), _enough(recipe, name, tumors)
                )
                # A file with flanks is told how such files fared, rather than channel counts.
                if name in fitted or name == "own_flanks":
                    right = (table["label"] == table["call"]).to_numpy()
                    situation.record = track_record(table["probability"].to_numpy()[known], right[known])
            own["situations"][name] = _measure(target, table)
            if name == "full":
                own["folds"] = _broken_down(target, table, folds)
                if recipe.cohort.groups:
                    own["groups"] = _broken_down(
                        target, table, study.cases[recipe.cohort.groups].to_numpy()[cases]
                    )
                kept = table.drop(columns=["code", "cutoff"], errors="ignore")
                columns.append(kept.add_prefix(f"{target.column}_" if index else ""))
    return Evaluation(pd.concat(columns, axis=1), calibrations, metrics)
