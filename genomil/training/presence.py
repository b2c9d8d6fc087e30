"""Keeps a model from learning a class by which inputs its tumors happen to have.

Where only the melanomas came with flanks, flanks would mean melanoma. Three things prevent that:
- Each input that only some tumors have is hidden from a share of the draws.
- A class that lacks an input borrows it from similar tumors, so that the network learns to be neutral there.
- What the inputs in a draw say of the class is added to the logits in training alone, so that
  the network has nothing to gain by learning it.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from genomil.mil.batches import Augmentation, Loan, Offsets, habits_on
from genomil.mil.ensemble import design
from genomil.mil.features.columns import SOURCES, SUBSTITUTIONS, extra_columns
from genomil.mil.features.tumors import Tumors, needs_flanks
from genomil.mil.recipe import Recipe
from genomil.mil.settings import Bag
from genomil.mil.targets import Target, loss_weights
from genomil.training import augmentation
from genomil.training.labels import rows_with
from genomil.training.study import Study

HIDDEN, HIDDEN_OPTIONAL = 0.3, 0.4
DONORS, DRAWS = 30, 50_000
NEVER = -30.0
"""The offset of a class that no tumor with these inputs has."""
_CUTS = ("panel", "small_panel", "typed")
_COMES_WITH = dict.fromkeys(["no_promoter", "no_flanks", "no_silent"], "panel")
_COMES_WITH |= dict.fromkeys(["fusions", "copy_number"], "events")
"""The inputs that are borrowed along with another."""


@dataclass(frozen=True)
class Input:
    """Something that a tumor may come with or without."""

    name: str
    """That of the habit that hides it, where there is one."""
    has: np.ndarray
    without: Tumors | None
    """The tumors with it hidden."""
    also_hidden_by: tuple[str, ...] = ()
    bags: list[int] = field(default_factory=list)
    columns: list[int] = field(default_factory=list)
    """With `bags`: where the network reads it. An input that has neither cannot be lent."""
    possible: np.ndarray | bool = True
    """The tumors that could have it."""
    optional: bool = False

    @property
    def varies(self) -> bool:
        return bool(self.has.any() and (~self.has & self.possible).any())


def _of_mutations(recipe: Recipe, tumors: Tumors, files: np.ndarray, exome: np.ndarray) -> list[Input]:
    """The kinds of mutation that a file may leave out, and the columns that it may leave blank."""
    plain = tumors.plain
    if not (mutated := plain.totals() > 0).any():
        return []

    def filed(rows: np.ndarray | pd.Series) -> np.ndarray:
        return np.isin(files, files[plain.totals(np.asarray(rows)) > 0])

    def part(name: str, has: np.ndarray, *hidden_by: str, possible: np.ndarray = mutated) -> Input:
        without = augmentation.HABITS[name](recipe, tumors)
        return Input(name, has & possible, without, ("no_mutations", *hidden_by), possible=possible)

    silent = filed(plain.columns["consequence"] == "silent")
    found = [part("no_indels", filed(plain.columns.indel)), part("no_silent", silent, *_CUTS, possible=exome)]
    used = {name for bag in recipe.bags if bag.of_mutations for it in bag.features for name in it.columns}
    if used & {"consequence", "protein_change", "impact", "effect", "site", "domain"}:
        found.append(part("no_annotation", tumors.assays["annotated"].to_numpy()))
    blankable = {SOURCES.get(name, name) for name in used} & {
        "vaf",
        "ref_count",
        "alt_count",
        "population_af",
    }
    for name in sorted(blankable | set(extra_columns(recipe.bags))):
        values = plain.columns[name]
        has = plain.totals((values.notna() & ~values.isin(["", ".", "NA"])).to_numpy()) > 0
        if name == "vaf":
            found.append(part("no_fractions", has, "typed"))
        else:
            without = augmentation.with_columns(tumors, **{name: values.where(np.zeros(len(values), bool))})
            found.append(Input(name, has, without, ("no_mutations",), possible=mutated))
    return found


def tested(recipe: Recipe, study: Study) -> dict[str, np.ndarray]:
    """For copy number and for fusions, whether each view's tumor was tested."""
    events, case = study.tumors.events, study.views["case"].to_numpy()
    fusion = (events.columns["kind"] == "fusion").to_numpy()
    found = {"copy_number": events.totals(~fusion) > 0, "fusions": events.totals(fusion) > 0}
    for kind, values in recipe.cohort.tested.items():
        found[kind] |= rows_with(study.cases, values)[case]
    return found


def inputs_of(recipe: Recipe, tumors: Tumors, study: Study) -> list[Input]:
    """Of the study's views, which training shows as `tumors`."""
    assays, real = tumors.assays, ~study.views["simulated"].to_numpy()
    names = [one.column for one in recipe.covariates for _ in range(one.width)] + list(recipe.assay_inputs)

    def columns(*wanted: str) -> list[int]:
        return [place for place, name in enumerate(names) if name in wanted]

    def bags(wanted: Callable[[Bag], bool]) -> list[int]:
        return [which for which, bag in enumerate(recipe.bags) if wanted(bag)]

    mutated, of_mutations = assays["has_mutations"].to_numpy(), bags(lambda bag: bag.of_mutations)
    exome = mutated & ~(assays["panel"].to_numpy() & bool(recipe.habits.panel))
    without = augmentation.no_mutations(recipe, tumors)
    found = [Input("no_mutations", mutated, without, (), of_mutations, columns("no_mutations"))]
    cuts = "no_mutations", *_CUTS
    if recipe.habits.panel:
        wide, flags = bags(lambda bag: bag.of_mutations and not bag.panel), columns("panel", "no_promoter")
        found.append(
            Input("panel", exome, augmentation.panel(recipe, tumors), cuts, wide, flags, mutated & real)
        )
    if "no_promoter" in recipe.assay_inputs:
        found.append(
            Input("no_promoter", mutated & ~assays["no_promoter"].to_numpy(), None, ("no_mutations",))
        )
    if flanked := bags(needs_flanks):
        has, without = tumors.flanked.totals() > 0, augmentation.no_flanks(recipe, tumors)
        found.append(Input("no_flanks", has, without, (*cuts, "no_annotation"), flanked, possible=exome))
    if own := bags(lambda bag: bag.instances == "segments"):
        has, without = assays["has_segments"].to_numpy(), augmentation.no_segments(recipe, tumors)
        optional = all(recipe.bags[which].optional for which in own)
        found.append(Input("segments", has, without, (), own, columns("has_segments"), optional=optional))
    if own := bags(lambda bag: bag.instances == "events"):
        kinds, without = tested(recipe, study), augmentation.no_events(recipe, tumors)
        has = kinds["copy_number"] | kinds["fusions"]
        found.append(
            Input("events", has, without, (), own, optional=all(recipe.bags[it].optional for it in own))
        )
        found += [Input(name, own, None, ("events",), possible=has) for name, own in kinds.items()]
    for one in recipe.covariates:
        has = tumors.covariates[one.column].notna().to_numpy()
        without = augmentation.no_covariates(tumors, [one.column])
        found.append(Input(one.column, has, without, columns=columns(one.column), optional=one.optional))
    return found + _of_mutations(recipe, tumors, pd.factorize(study.views["source"])[0], exome)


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


def _loan(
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


def _trend(labels: np.ndarray, shown: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`[inputs + 1, 1]`: what the draws' inputs say of a number, beyond its mean."""
    from sklearn.linear_model import LinearRegression

    known = np.isfinite(labels)
    labels, shown, weights = labels[known], shown[known], weights[known]
    if not shown.size:
        return np.zeros((shown.shape[1] + 1, 1))
    line = LinearRegression().fit(shown, labels, weights)
    return np.array([*line.coef_, line.intercept_ - np.average(labels, weights=weights)])[:, None]


def _log_shares(labels: np.ndarray, weights: np.ndarray, classes: int, even: float = 0) -> np.ndarray:
    totals = np.bincount(labels[labels >= 0].astype(int), weights[labels >= 0], classes)
    return np.log(np.maximum((1 - even) * totals / totals.sum() + even / classes, 1e-4))


def _log_odds(labels: np.ndarray, shown: np.ndarray, weights: np.ndarray, classes: int) -> np.ndarray:
    """`[inputs + 1, classes]`: how likely each class is in a draw, by its inputs alone."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    found, known = np.zeros((shown.shape[1] + 1, classes)), labels >= 0
    found[-1] = _log_shares(labels, weights, classes)
    labels, shown, weights = labels[known], shown[known], weights[known]
    cells = pd.DataFrame(shown).assign(code=labels.astype(int), weight=weights / weights.sum())
    cells = cells.groupby(list(cells.columns[:-1]), as_index=False).sum()
    patterns, codes = cells.iloc[:, :-2].to_numpy(bool), cells["code"].to_numpy()
    members = np.eye(classes, dtype=bool)[codes]
    seen = members.any(axis=0)
    if patterns.size and seen.sum() > 1:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model = LogisticRegression(C=1e5, max_iter=200).fit(patterns, codes, cells["weight"])
        fitted = np.vstack([model.coef_.T, model.intercept_])
        found[:, seen] = fitted if seen.sum() > 2 else fitted * [0, 1]
        # However faint, a push toward the classes that have an input would add up over the steps.
        found[:-1] += NEVER * (~(patterns.T @ members) & seen & patterns.any(axis=0)[:, None])
    return found


def lend(
    recipe: Recipe,
    inputs: list[Input],
    labels: np.ndarray,
    shares: np.ndarray,
    likeness: np.ndarray,
    rng: np.random.Generator,
) -> tuple[list[Input], list[Loan]]:
    """The inputs whose presence differs by class, as the loans leave them; and the loans.

    Arrays have a row per view. `shares` are those of its patient's draws, and 0 outside training.
    """
    labels = np.where(shares[:, None] > 0, labels, np.nan)
    strata = [strata_of(target, own) for target, own in zip(recipe.targets, labels.T, strict=True)]
    uneven, loans = [], []
    sources: dict[str, np.ndarray] = {}
    for one in inputs:
        own, source = np.arange(len(shares)), sources.get(_COMES_WITH.get(one.name, ""))
        source = own if source is None else source
        one = replace(one, has=one.has[source], possible=np.broadcast_to(one.possible, len(own))[source])
        weights = shares * one.possible
        donors = np.flatnonzero(one.has & (weights > 0) & (source == own))
        if not any(differs(one.has, classes, weights) for classes in strata):
            continue
        short = np.any([lacking(one.has, classes, weights) for classes in strata], axis=0) & ~one.has
        short &= rng.random(len(short)) < np.clip(np.average(one.has, weights=weights), 0.3, 0.6)
        if short.any() and (one.bags or one.columns):
            loans.append(_loan(one, short.astype(float), donors, likeness, rng))
            sources[one.name] = np.where(short, loans[-1].donors[:, 0], own)
            one = replace(one, has=one.has | short)
        uneven.append(one)
    return uneven, loans


def offsets(
    recipe: Recipe,
    has: np.ndarray,
    hides: np.ndarray,
    habits: list[Augmentation],
    labels: np.ndarray,
    shares: np.ndarray,
    cases: np.ndarray,
    rng: np.random.Generator,
) -> Offsets:
    """Fitted on simulated draws of the training views. `has` and `hides` are as in `Offsets`.

    What they leave for the experts to learn is the prior of the answers, of which each takes its part.
    """
    found, even = Offsets(has, hides, np.zeros(0)), recipe.fit.even_prior
    views = np.tile(np.arange(len(has)), -(-DRAWS // len(has)))
    shown = found.shown(views, habits_on(habits, views, rng))
    weights = loss_weights(recipe.targets, labels, recipe.fit.balance, shares) * shares[:, None]
    experts, parts = sum(design(recipe, []).expert_weights), []
    for target, own, weight in zip(recipe.targets, labels.T, weights.T, strict=True):
        if target.kind == "number":
            parts.append(_trend(own[views], shown, weight[views]) / experts)
            continue
        part = _log_odds(own[views], shown, weight[views], len(target.classes))
        counted = weight if even is None else 1 / np.bincount(cases)[cases]
        part[-1] -= _log_shares(own, counted, len(target.classes), even or 0) / experts
        parts.append(np.diff(part) if target.kind == "binary" else part)
    return replace(found, weights=np.hstack(parts))
