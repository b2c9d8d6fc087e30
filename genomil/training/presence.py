"""Keeps a model from learning a class by which inputs its tumors happen to have.

Where only the melanomas came with flanks, flanks would mean melanoma. Three things prevent that:
- Each input that only some tumors have is hidden from a share of the draws.
- A class that lacks an input borrows it from similar tumors, so that the network learns to be neutral there.
- What the present inputs and the batch say of the class is added to the logits in training alone, so that
  the network has nothing to gain by learning it.
"""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from genomil.mil.batches import Loan
from genomil.mil.features.columns import SOURCES, SUBSTITUTIONS, extra_columns
from genomil.mil.features.tumors import Tumors, needs_flanks
from genomil.mil.recipe import Recipe
from genomil.mil.targets import Target, loss_weights
from genomil.training import augmentation

HIDDEN, HIDDEN_OPTIONAL = 0.3, 0.4
DONORS = 30
NEVER = -30.0
"""The offset of a class that no tumor with these inputs has."""


@dataclass(frozen=True)
class Input:
    """Something that a tumor may come with or without."""

    name: str
    """That of the habit that hides it, where there is one."""
    has: np.ndarray
    without: Tumors
    bags: list[int] = field(default_factory=list)
    columns: list[int] = field(default_factory=list)
    """With `bags`: where the network reads it. An input that has neither cannot be lent."""
    possible: np.ndarray | bool = True
    """The tumors that could have it."""
    optional: bool = False
    telling: bool = False
    """Whether having it is a finding."""

    @property
    def varies(self) -> bool:
        return bool(self.has.any() and (~self.has & self.possible).any())


def _of_mutations(recipe: Recipe, tumors: Tumors, files: np.ndarray) -> list[Input]:
    """The kinds of mutation that a file may leave out, and the columns that it may leave blank."""
    plain, found = tumors.plain, []
    if not (mutated := plain.totals() > 0).any():
        return []
    used = {name for bag in recipe.bags if bag.of_mutations for it in bag.features for name in it.columns}
    exome = mutated & ~tumors.assays["panel"].to_numpy()
    kinds = {
        "no_indels": (plain.columns.indel, mutated),
        "no_silent": (plain.columns["consequence"] == "silent", exome),
    }
    for name, (rows, possible) in kinds.items():
        has = np.isin(files, files[plain.totals(np.asarray(rows)) > 0]) & possible
        found.append(Input(name, has, augmentation.HABITS[name](recipe, tumors), possible=possible))
    if used & {"consequence", "protein_change", "impact", "effect", "site", "domain"}:
        has = tumors.assays["annotated"].to_numpy() & mutated
        found.append(
            Input("no_annotation", has, augmentation.no_annotation(recipe, tumors), possible=mutated)
        )
    blankable = {SOURCES.get(name, name) for name in used} & {
        "vaf",
        "ref_count",
        "alt_count",
        "population_af",
    }
    for name in sorted(blankable | set(extra_columns(recipe.bags))):
        values = plain.columns[name]
        known = values.notna() & ~values.isin(["", ".", "NA"])
        without = augmentation.with_columns(tumors, **{name: values.where(np.zeros(len(values), bool))})
        has = plain.totals(known.to_numpy()) > 0
        found.append(Input("no_fractions" if name == "vaf" else name, has, without, possible=mutated))
    return found


def inputs_of(recipe: Recipe, tumors: Tumors, files: np.ndarray) -> list[Input]:
    """`files` numbers each tumor's file."""
    assays, names = (
        tumors.assays,
        [*recipe.covariate_names[: -len(recipe.assay_inputs) or None], *recipe.assay_inputs],
    )

    def columns(*wanted: str) -> list[int]:
        return [place for place, name in enumerate(names) if name in wanted]

    def bags(*kinds: str) -> list[int]:
        return [which for which, bag in enumerate(recipe.bags) if bag.instances in kinds]

    mutated, of_mutations = assays["has_mutations"].to_numpy(), bags("mutations", "exome")
    exome = mutated & ~(assays["panel"].to_numpy() & bool(recipe.habits.panel))
    without = augmentation.no_mutations(recipe, tumors)
    found = [Input("no_mutations", mutated, without, of_mutations, columns("no_mutations"))]
    if recipe.habits.panel:
        wide = [which for which in of_mutations if not recipe.bags[which].panel]
        cut = augmentation.panel(recipe, tumors)
        found.append(Input("panel", exome, cut, wide, columns("panel", "no_promoter"), possible=mutated))
    if flanked := [which for which, bag in enumerate(recipe.bags) if needs_flanks(bag)]:
        has = tumors.flanked.totals() > 0
        found.append(Input("no_flanks", has, augmentation.no_flanks(recipe, tumors), flanked, possible=exome))
    for kind, has in ("events", tumors.events.totals() > 0), ("segments", assays["has_segments"].to_numpy()):
        if own := bags(kind):
            without = getattr(augmentation, f"no_{kind}")(recipe, tumors)
            optional, telling = (
                all(getattr(recipe.bags[at], it) for at in own) for it in ("optional", "absence_counts")
            )
            found.append(
                Input(kind, has, without, own, columns(f"has_{kind}"), optional=optional, telling=telling)
            )
            if kind == "events" and not telling:
                fusion = (tumors.events.columns["kind"] == "fusion").to_numpy()
                for name, rows in ("fusions", fusion), ("copy number", ~fusion):
                    without = replace(tumors, events=tumors.events.times(~rows))
                    found.append(Input(name, tumors.events.totals(rows) > 0, without, possible=has))
    for one in recipe.covariates:
        has, without = (
            tumors.covariates[one.column].notna().to_numpy(),
            augmentation.no_covariates(tumors, [one.column]),
        )
        found.append(Input(one.column, has, without, columns=columns(one.column), optional=one.optional))
    return found + _of_mutations(recipe, tumors, files)


def strata_of(target: Target, labels: np.ndarray) -> np.ndarray:
    """Each label's class, or a number's quartile; -1 where there is none."""
    if target.kind == "number":
        return np.where(np.isnan(labels), -1, np.digitize(labels, np.nanquantile(labels, [0.25, 0.5, 0.75])))
    return np.nan_to_num(labels, nan=-1).astype(int)


def lacking(has: np.ndarray, strata: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Whether each tumor is of a class in which hardly any has the input."""
    weights, codes = weights * (strata >= 0), strata.clip(0)
    carriers, sizes = np.bincount(codes, weights * has), np.bincount(codes, weights)
    usual = carriers.sum() / max(sizes.sum(), 1)
    return ((carriers < 0.25 * usual * sizes) & (carriers < 30))[codes] & (weights > 0)


def differs(has: np.ndarray, strata: np.ndarray, weights: np.ndarray) -> bool:
    """Whether having an input goes with the class by more than chance."""
    from scipy.stats import chi2

    weights, codes = weights * (strata >= 0), strata.clip(0)
    carriers, sizes = np.bincount(codes, weights * has), np.bincount(codes, weights)
    carriers, sizes, usual = carriers[sizes > 0], sizes[sizes > 0], carriers.sum() / max(sizes.sum(), 1e-9)
    spread = ((carriers - usual * sizes) ** 2 / sizes).sum() / max(usual * (1 - usual), 1e-9)
    return bool(chi2.sf(spread, len(sizes) - 1) < 0.1)


def spectra(recipe: Recipe, tumors: Tumors) -> np.ndarray:
    """What makes tumors similar: the roots of their counts of each substitution, as far as all were read."""
    rows = tumors.plain
    if recipe.habits.panel:
        rows = rows.times(rows.columns.reported(recipe.panel_genes))
    change = rows.columns.substitution
    counts = [rows.totals((change == name).to_numpy()) for name in SUBSTITUTIONS]
    return np.sqrt(np.column_stack([*counts, rows.totals(rows.columns.indel), 2 * rows.totals()]))


def loan(
    one: Input, share: np.ndarray, donors: np.ndarray, likeness: np.ndarray, rng: np.random.Generator
) -> Loan:
    """Tumors with a `share` borrow from the `donors` that are most like them."""
    from sklearn.neighbors import NearestNeighbors

    # Without noise, all tumors with no mutation would get the same donors.
    likeness, borrowers = likeness + rng.normal(0, 0.2, likeness.shape), np.flatnonzero(share)
    count = min(DONORS, len(donors))
    chosen = np.zeros((len(share), count), np.int32)
    nearest = NearestNeighbors(n_neighbors=count).fit(likeness[donors])
    chosen[borrowers] = donors[nearest.kneighbors(likeness[borrowers], return_distance=False)]
    return Loan(share, chosen, one.bags, one.columns)


def _offsets(
    target: Target, labels: np.ndarray, marks: np.ndarray, weights: np.ndarray, power: float
) -> np.ndarray:
    """`[tumors, width]`: what the marks say of this target, beyond the prior that answers assume."""
    from sklearn.linear_model import LinearRegression, LogisticRegression

    known = np.isfinite(labels) if target.kind == "number" else labels >= 0
    if target.kind == "number":
        if not marks.size:
            return np.zeros((len(labels), 1))
        fitted = LinearRegression().fit(marks[known], labels[known], weights[known]).predict(marks)
        return (fitted - np.average(labels[known], weights=weights[known]))[:, None]
    codes, width = labels[known].astype(int), len(target.classes)
    patterns, places = np.unique(marks, axis=0, return_inverse=True)
    counts = np.zeros((len(patterns), width))
    np.add.at(counts, (places[known], codes), weights[known])
    seen = counts.sum(axis=0) > 0
    prior = np.log(np.where(seen, counts.sum(axis=0), 1))
    found = np.tile(prior, (len(patterns), 1))
    if len(patterns) > 1 and seen.sum() > 1:
        rows, classes = np.nonzero(counts)
        model = LogisticRegression(C=1e4 / counts.sum(), max_iter=1000).fit(
            patterns[rows], classes, counts[rows, classes]
        )
        found[:, seen] = model.predict_log_proba(patterns)
        for side in patterns, ~patterns:
            found[side.astype(float) @ (side.T @ counts == 0) * seen > 0] = NEVER
    found -= power * prior
    found = (found - found.max(axis=1, keepdims=True))[places] * known[:, None]
    return np.diff(found) if target.kind == "binary" else found


@dataclass(frozen=True)
class Precautions:
    """For one fold's training tumors."""

    hidden: dict[str, np.ndarray]
    """By input: the tumors from which it is always hidden."""
    loans: list[Loan]
    offsets: np.ndarray
    """`[tumors, outputs]`"""


def precautions(
    recipe: Recipe,
    inputs: list[Input],
    labels: np.ndarray,
    weights: np.ndarray,
    batches: pd.DataFrame,
    likeness: np.ndarray,
    rng: np.random.Generator,
) -> Precautions:
    """Arrays have a row per view. `weights` are its share of its patient, and 0 outside training."""
    training = weights > 0
    labels = np.where(training[:, None], labels, np.nan)
    strata = [strata_of(target, own) for target, own in zip(recipe.targets, labels.T, strict=True)]
    hidden, loans, marks, passengers = {}, [], [], []
    lent = {name: np.zeros(len(weights), bool) for name in ("panel", "no_flanks")}
    for one in inputs:
        has, shares = one.has, weights * one.possible
        if one.name == "no_flanks":
            # A borrowed exome brings its flanks.
            has, shares = has | lent["panel"], weights * (one.possible | lent["panel"])
        donors = np.flatnonzero(one.has & training)
        if one.name == "panel" and recipe.habits.other_passengers and len(donors):
            passengers = [
                loan(one, recipe.habits.other_passengers * one.has * training, donors, likeness, rng)
            ]
        if one.telling or not any(differs(has, own, shares) for own in strata):
            continue
        short = np.any([lacking(has, own, shares) for own in strata], axis=0)
        if short.any() and (one.bags or one.columns):
            rate = np.clip(np.average(has, weights=shares), 0.3, 0.6)
            lent[one.name] = short & ~has & (rng.random(len(has)) < rate)
            if lent[one.name].any():
                loans.append(loan(one, lent[one.name].astype(float), donors, likeness, rng))
            has = has | lent[one.name]
        elif short.any():
            hidden[one.name] = has & (rng.random(len(has)) < 0.5) & _alone(has, strata, shares)
            has = has & ~hidden[one.name]
        marks.append(has)
    marked = np.column_stack(
        [np.zeros((len(weights), 0), bool), *marks, *(pd.get_dummies(it) for _, it in batches.items())]
    )
    weighed = loss_weights(recipe.targets, labels, recipe.fit.balance, weights) * weights[:, None]
    offsets = [
        _offsets(target, labels[:, at], marked.astype(bool), weighed[:, at], recipe.fit.prior_power)
        for at, target in enumerate(recipe.targets)
    ]
    return Precautions(hidden, loans + passengers, np.hstack(offsets).astype(np.float32))


def _alone(has: np.ndarray, strata: list[np.ndarray], weights: np.ndarray) -> np.ndarray:
    """The tumors of classes that hardly ever come without the input, and so would never meet the others."""
    return np.any([lacking(~has, own, weights) for own in strata], axis=0)
