"""The labelled patients of a recipe: their views, labels and folds."""

import hashlib
import logging
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from genomil.core.errors import InputError, listing
from genomil.core.progress import Progress, silent
from genomil.folders import digest
from genomil.mil.bags import Bags
from genomil.mil.features.channels import read_counts
from genomil.mil.features.columns import Columns
from genomil.mil.features.tumors import Rows, Tumors
from genomil.mil.recipe import Sources
from genomil.mil.targets import Target
from genomil.mutations import annotate, read, read_labels, shared_mutations
from genomil.mutations.patients import match, patient_names
from genomil.training.labels import assign_folds, encode_labels, rows_with


@dataclass(frozen=True)
class Study:
    cases: pd.DataFrame
    """The label table's rows in use, with `sample`, `patient`, `fold` and `reported`."""
    targets: list[Target]
    """With their classes filled in."""
    labels: np.ndarray
    """`[cases, targets]`: a class's number or a value; NaN where not known."""
    views: pd.DataFrame
    """`case`, `sample` and `source` of each way in which a case was reported, the preferred one first."""
    tumors: Tumors
    """One for each view."""
    notes: list[str]
    digest: str

    @property
    def first_views(self) -> np.ndarray:
        """Each case's preferred view."""
        return np.unique(self.views["case"], return_index=True)[1]

    def own_flanks(self) -> tuple[np.ndarray, Tumors]:
        """The cases that have a file with flanking bases, and their tumors as an upload would give them."""
        plain = self.tumors.plain
        tumors = replace(self.tumors, flanked=plain.times(plain.columns.flanked))
        views = np.flatnonzero(2 * tumors.flanked.totals() > plain.totals())
        cases, firsts = np.unique(self.views["case"].to_numpy()[views], return_index=True)
        return cases, tumors.select(views[firsts])


def _cases(sources: Sources, base: Path, counts: pd.DataFrame | None, target: str) -> pd.DataFrame:
    if sources.labels:
        cases = read_labels(base / sources.labels)
    elif counts is not None and counts["sample"].cat.categories.str.contains("::").all():
        names = counts["sample"].cat.categories
        cases = pd.DataFrame({"sample": names, target: names.str.split("::").str[0]})
    else:
        raise InputError("The recipe needs `labels`: a table with a `sample` column and the labels.")
    return cases[rows_with(cases, sources.only)].reset_index(drop=True)


def _read_views(
    sources: Sources, base: Path, cases: pd.DataFrame, keep: Iterable[str], progress: Progress
) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """All files' mutations, numbered by view; those views; and the samples with no label."""
    views: list[pd.DataFrame] = []
    tables, strangers = [], []
    reference = base / sources.reference if sources.reference else None
    for done, name in enumerate(sources.mutations):
        progress("Reading", done, len(sources.mutations))
        cohort = annotate(read(base / name, build=sources.build, reference=reference, keep=tuple(keep)))
        table, samples = cohort.table, cohort.table["sample"].cat
        found = pd.DataFrame({"sample": samples.categories, "source": name})
        found["case"] = match(samples.categories, cases)
        strangers += found.loc[found["case"] < 0, "sample"].tolist()
        found.loc[np.bincount(samples.codes, minlength=len(found)) == 0, "case"] = -1
        wanted = (found["case"].to_numpy() >= 0)[samples.codes] & (
            table["coding"] | (not sources.coding_only)
        )
        tables.append(
            table.assign(sample=samples.codes.astype(np.int32) + sum(len(v) for v in views))[wanted]
        )
        views.append(found)
        progress("Reading", done + 1, len(sources.mutations))
    if not tables:
        empty = pd.DataFrame({"sample": [], "source": [], "case": np.zeros(0, int)})
        return pd.DataFrame(columns=["sample", "five", "ref", "alt", "three"], dtype="str"), empty, []
    return pd.concat(tables, ignore_index=True), pd.concat(views, ignore_index=True), strangers


def _twins(table: pd.DataFrame, views: pd.DataFrame, cases: pd.DataFrame) -> list[tuple[int, int]]:
    """Pairs of cases from different patients that share most of their mutations."""
    if table.empty:
        return []
    firsts = views.drop_duplicates("case")
    pairs = shared_mutations(table[table["sample"].isin(firsts["view"].astype(str))])
    case_of = dict(zip(firsts["view"].astype(str), firsts["case"], strict=True))
    found = [(case_of[a], case_of[b]) for a, b in pairs.iloc[:, :2].itertuples(index=False)]
    return [(a, b) for a, b in found if cases["patient"][a] != cases["patient"][b]]


def _counted(counts: pd.DataFrame, samples: list[str]) -> Rows:
    """Each view gets its own copy of its patient's counts, so that they can be matched to its file."""
    shared = Rows.of(counts, samples).bags
    table = counts.iloc[shared.members()[0]]
    return Rows(Columns(table), Bags.of([], shared.stops - shared.starts, table["count"].to_numpy()))


def load_study(
    sources: Sources,
    targets: list[Target],
    *,
    base: Path,
    keep: Iterable[str] = (),
    seed: int = 0,
    known_folds: pd.DataFrame | None = None,
    progress: Progress = silent,
) -> Study:
    """Read and match everything, and warn of what is left out or looks wrong.

    `known_folds` holds the patients of a model to be fine-tuned, who must stay in the folds they had.
    """
    counts = read_counts([base / name for name in sources.counts]) if sources.counts else None
    cases = _cases(sources, base, counts, targets[0].column)
    table, views, strangers = _read_views(sources, base, cases, keep, progress)
    table["sample"] = pd.Categorical.from_codes(table["sample"].astype(int), views.index.astype(str))
    views = views.assign(view=views.index)[views["case"] >= 0]
    counted = pd.Series("", index=cases.index)
    if counts is not None:
        names = counts["sample"].cat.categories
        counted = (
            pd.Series(names, match(names, cases)).groupby(level=0).first().reindex(cases.index, fill_value="")
        )
        alone = counted[(counted != "") & ~cases.index.isin(views["case"])]
        views = pd.concat(
            [views, pd.DataFrame({"sample": alone, "source": "", "case": alone.index, "view": -1})]
        )
    if views.empty:
        raise InputError(
            f"No sample has a label. The mutations name {listing(strangers)}; "
            f"the label table names {listing(cases['sample'].tolist())}."
        )

    present = cases.index.isin(views["case"])
    unmatched = {
        "match no row in use of the label table": strangers,
        "have no mutations": cases["sample"][~present].tolist(),
    }
    notes = [
        f"Left out: {len(names):,} samples {why} ({listing(names, 5)})."
        for why, names in unmatched.items()
        if names
    ]
    targets, labels, label_notes = encode_labels(targets, cases, present, sources.min_class)
    used = np.isfinite(labels).any(axis=1)
    cases, labels, counted = cases[used].reset_index(drop=True), labels[used], counted[used].to_numpy()
    views = views[used[views["case"]]].sort_values("case", kind="stable", ignore_index=True)
    views["case"] = (np.cumsum(used) - 1)[views["case"]]
    cases["patient"] = patient_names(cases)
    twins = _twins(table, views, cases)
    notes += label_notes + [
        f"{cases['sample'][a]} and {cases['sample'][b]} share most of their mutations: are they one patient?"
        for a, b in twins[:20]
    ]
    strata = np.nan_to_num(labels[:, 0], nan=-1) * (targets[0].kind != "number")
    cases["fold"] = assign_folds(cases, strata, sources.folds, seed=seed, twins=twins, known=known_folds)
    cases["reported"] = rows_with(cases, sources.report)

    tumors = Tumors.of(table, views["view"].astype(str).tolist())
    if counts is not None:
        tumors = replace(tumors, flanked=_counted(counts, counted[views["case"]].tolist()))
    tumors = replace(tumors, covariates=cases.iloc[views["case"]].reset_index(drop=True).assign(panel=False))
    for note in notes:
        logging.getLogger("genomil").warning(note)
    files = [*sources.mutations, *sources.counts, *filter(None, [sources.labels])]
    key = hashlib.sha256("".join(digest(base / name) for name in files).encode()).hexdigest()
    return Study(cases, targets, labels, views[["case", "sample", "source"]], tumors, notes, key)
