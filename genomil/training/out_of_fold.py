"""Out-of-fold predictions, calibration and metrics, for each kind of file that a model may meet."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from genomil.evaluation.metrics import class_metrics, number_metrics, trust_metrics
from genomil.mil.calibration import InputProfile, differential
from genomil.mil.ensemble import Ensemble
from genomil.mil.features.tumors import needs_flanks
from genomil.mil.model import Calibrations
from genomil.mil.profiles import nearest, profile_names, shortcomings
from genomil.mil.recipe import Recipe
from genomil.mil.targets import OTHER, Target, spans
from genomil.training.study import Study
from genomil.training.trials import MAIN, Trial, main_trial, trials, with_own_flanks

MIN_PROFILE = 50
"""A profile with fewer tumors borrows its calibration. Its track record is still its own."""
MIN_GROUP = 10


@dataclass(frozen=True)
class Evaluation:
    cases: np.ndarray
    """Those of `predictions`."""
    predictions: pd.DataFrame
    calibrations: Calibrations
    metrics: dict[str, Any]


def _described(recipe: Recipe, trial: Trial) -> pd.DataFrame:
    """A row per tumor: its `trial`, `case` and `profile`, and whether it is `enough` and `calibrates`."""
    names = pd.Series(profile_names(recipe, trial.tumors), dtype="str")
    if not any(map(needs_flanks, recipe.bags)):
        alike = "^no_flanks" if recipe.habits.no_annotation else "^no_(flanks|annotation)"
        names = names.str.replace(alike, "full", regex=True)
    lacks = shortcomings(recipe, trial.tumors)
    mutations = trial.tumors.plain if recipe.cohort.mutations else trial.tumors.flanked
    return pd.DataFrame(
        {
            "trial": trial.name,
            "case": trial.cases,
            "profile": names,
            "mutations": mutations.totals(),
            "enough": ~lacks[["few", "no_flanks"]].any(axis=1),
            "calibrates": ~lacks["empty"] & trial.calibrates,
        }
    )


def _measure(target: Target, table: pd.DataFrame) -> dict[str, float]:
    if target.kind == "number":
        table = table[table["code"].notna()]
        return number_metrics(table["code"].to_numpy(), table["value"].to_numpy())
    other, table = table.loc[table["code"] == OTHER, "confident"], table[table["code"] >= 0]
    labels, probabilities = table["code"].to_numpy(int), table[[f"p_{c}" for c in target.classes]].to_numpy()
    listed = differential(probabilities, table["cutoff"].to_numpy())
    right, confident = probabilities.argmax(axis=1) == labels, table["confident"].to_numpy()
    found = class_metrics(labels, probabilities) | trust_metrics(right, confident, listed, labels)
    return found | ({"other_types_confident": float(other.mean())} if len(other) >= MIN_GROUP else {})


def _labelled(target: Target, table: pd.DataFrame) -> int:
    return int((table["code"].notna() if target.kind == "number" else table["code"] >= 0).sum())


def _calibrate(
    recipe: Recipe, target: Target, rows: pd.DataFrame, logits: np.ndarray
) -> dict[str, InputProfile]:
    codes, folds, count = (
        rows["code"].fillna(0).to_numpy(int),
        rows["fold"].to_numpy(),
        rows["fold"].max() + 1,
    )
    known = rows["code"].notna()

    def fit(chosen: pd.Series) -> InputProfile:
        return InputProfile.fit(target, logits[chosen], codes[chosen], folds[chosen], count, recipe.trust)

    own = {
        name: known & rows["calibrates"] & (rows["profile"] == name)
        for name in ["full", *rows["profile"].unique()]
    }
    fitted = {name: fit(chosen) for name, chosen in own.items() if chosen.sum() >= MIN_PROFILE}
    lenders = fitted if "full" in fitted else fitted | {"full": fit(known & (rows["trial"] == MAIN))}
    return fitted | {
        name: lenders[nearest(name, lenders)].recorded(target, logits[chosen], codes[chosen], folds[chosen])
        for name, chosen in own.items()
        if name not in fitted and (chosen.any() or name == "full")
    }


def _calls(
    target: Target, rows: pd.DataFrame, logits: np.ndarray, profiles: dict[str, InputProfile]
) -> pd.DataFrame:
    codes = rows["code"].to_numpy()
    if target.kind == "number":
        return pd.DataFrame({"label": codes, "value": logits[:, 0], "code": codes})
    probabilities, sure, cutoff = (
        np.zeros((len(rows), len(target.classes))),
        np.zeros(len(rows), bool),
        np.zeros(len(rows)),
    )
    for name, own in rows.groupby("profile").indices.items():
        profile = profiles[nearest(str(name), profiles)]
        probabilities[own], sure[own], cutoff[own] = profile.judge(
            target, logits[own], rows["fold"].to_numpy()[own]
        )
    names = np.array([*target.classes, None], object)
    calls = {
        "label": names[np.nan_to_num(codes, nan=-1).astype(int)],
        "call": names[probabilities.argmax(axis=1)],
        "probability": probabilities.max(axis=1),
        "confident": sure & rows["enough"].to_numpy(),
        "code": codes,
        "cutoff": cutoff,
    }
    return pd.DataFrame(calls | {f"p_{name}": probabilities[:, i] for i, name in enumerate(target.classes)})


def _broken_down(
    target: Target, table: pd.DataFrame, by: np.ndarray, least: int = 1
) -> dict[str, dict[str, float]]:
    return {
        str(name): _measure(target, part)
        for name, part in table.groupby(by)
        if _labelled(target, part) >= least
    }


def _evaluation(recipe: Recipe, study: Study, rows: pd.DataFrame, outputs: np.ndarray) -> Evaluation:
    order = np.argsort(rows["case"].to_numpy(), kind="stable")
    rows, outputs = rows.iloc[order].reset_index(drop=True), outputs[order]
    rows["fold"] = study.cases["fold"].to_numpy()[rows["case"]]
    main = (rows["trial"] == MAIN).to_numpy()
    stored = main & ((study.labels[rows["case"], 0] != OTHER) | (recipe.targets[0].kind == "number"))
    cases = rows["case"].to_numpy()[stored]
    columns = [rows.loc[stored, ["fold", "mutations"]]]
    columns[0].insert(0, "sample", study.cases["sample"].to_numpy()[cases])
    calibrations: Calibrations = {}
    metrics = {}
    for index, (target, span) in enumerate(zip(recipe.targets, spans(recipe.targets), strict=True)):
        rows["code"] = study.labels[rows["case"], index]
        if target.kind != "number":
            calibrations[target.column] = _calibrate(recipe, target, rows, outputs[:, span])
        table = _calls(target, rows, outputs[:, span], calibrations.get(target.column, {}))
        situations = _broken_down(target, table, rows["trial"].where(rows["trial"] != "").to_numpy())
        profiles = rows["profile"].where(rows["calibrates"] & (rows["profile"] != MAIN))
        if rows.loc[rows["calibrates"], "profile"].nunique() > 1:
            situations |= _broken_down(target, table, profiles.to_numpy(), MIN_GROUP)
        own = {
            "situations": situations,
            "folds": _broken_down(target, table[main], rows["fold"].to_numpy()[main]),
        }
        if recipe.cohort.groups:
            groups = study.cases[recipe.cohort.groups].to_numpy()[rows["case"][main]]
            own["groups"] = _broken_down(target, table[main], groups, min(MIN_GROUP, 1 + len(cases) // 100))
        metrics[target.column] = own
        kept = table[stored].drop(columns=["code", "cutoff"], errors="ignore")
        columns.append(kept.add_prefix(f"{target.column}_" if index else ""))
    return Evaluation(cases, pd.concat(columns, axis=1).reset_index(drop=True), calibrations, metrics)


def evaluate_logits(recipe: Recipe, study: Study, logits: np.ndarray) -> Evaluation:
    """Of any model's out-of-fold `[cases, outputs]`."""
    trial = main_trial(recipe, study, np.flatnonzero(study.cases["reported"]))
    return _evaluation(recipe, study, _described(recipe, trial), logits[trial.cases])


def evaluate(study: Study, ensemble: Ensemble) -> Evaluation:
    recipe, tables, outputs = ensemble.recipe, [], []
    own_flanks = with_own_flanks(recipe, study)
    counted: dict[str, np.ndarray] = {}
    for fold in range(len(ensemble.folds)):
        cases = np.flatnonzero(study.cases["reported"] & (study.cases["fold"] == fold))
        for trial in trials(recipe, study, cases, own_flanks) if len(cases) else ():
            rows = _described(recipe, trial)
            for name, own in rows[rows["calibrates"]].groupby("profile")["case"]:
                before = counted.setdefault(str(name), np.zeros(len(study.cases), bool))
                rows.loc[own.index, "calibrates"] = ~before[own]
                before[own] = True
            if (wanted := rows["calibrates"].to_numpy() | bool(trial.name)).any():
                tables.append(rows[wanted])
                outputs.append(ensemble.out_of_fold(trial.where(wanted).tumors, np.full(wanted.sum(), fold)))
    return _evaluation(recipe, study, pd.concat(tables, ignore_index=True), np.concatenate(outputs))
