"""The labelled patients of a recipe: their views, labels and folds."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path

import joblib
import numpy as np
import pandas as pd

from genomil.core.errors import InputError, listing
from genomil.core.notes import Note
from genomil.core.progress import Progress, silent
from genomil.mil.bags import Bags
from genomil.mil.features.channels import read_counts
from genomil.mil.features.columns import Columns
from genomil.mil.features.tumors import Rows, Tumors
from genomil.mil.preparation import ASSAY, Readable, assemble
from genomil.mil.recipe import Recipe
from genomil.mil.targets import OTHER, Target
from genomil.mutations import read_labels, shared_mutations
from genomil.mutations.covariates import read_covariates
from genomil.mutations.patients import match, patient_names
from genomil.training.degrading import degraded_segments
from genomil.training.labels import assign_folds, column, encode_labels, rows_with
from genomil.training.views import NOTHING, Opened, Views, read_views


@dataclass(frozen=True)
class Study:
    cases: pd.DataFrame
    """The label table's rows in use, with `sample`, `patient`, `fold` and `reported`."""
    targets: list[Target]
    """With their classes filled in."""
    labels: np.ndarray
    """`[cases, targets]`: a class's number or a value; NaN where not known, and `OTHER` for no class."""
    views: pd.DataFrame
    """`case`, `sample`, `source` and `simulated`, for each report of a case, the preferred one first."""
    tumors: Tumors
    """One for each view."""
    degraded: Rows
    """Each view's segments, as sequencing might have given them."""
    notes: list[Note]
    digest: str
    """Of all that was read."""

    @property
    def first_views(self) -> np.ndarray:
        """Each case's preferred view."""
        return np.unique(self.views["case"], return_index=True)[1]

    def own_flanks(self) -> tuple[np.ndarray, Tumors]:
        """The cases that have a file with flanking bases, and their tumors as an upload would give them."""
        plain = self.tumors.plain
        tumors = replace(self.tumors, flanked=plain.times(plain.columns.flanked))
        cut = tumors.assays["panel"].to_numpy() & (self.tumors.flanked.totals() == 0)
        views = np.flatnonzero((2 * tumors.flanked.totals() > plain.totals()) & ~cut)
        cases, firsts = np.unique(self.views["case"].to_numpy()[views], return_index=True)
        return cases, tumors.select(views[firsts]).with_assays(flanks=True)


def _cases(recipe: Recipe, base: Path, opened: Opened, counts: pd.DataFrame | None) -> pd.DataFrame:
    if names := recipe.cohort.label_tables:
        tables = [read_labels(opened.get(name, base / name)) for name in names]  # type: ignore[arg-type]
        cases = pd.concat(tables, ignore_index=True)
        if len(twice := cases["sample"][cases["sample"].duplicated()]):
            raise InputError(f"More than one label table has {listing(twice.tolist(), 5)}.")
    elif counts is not None and counts["sample"].cat.categories.str.contains("::").all():
        samples = counts["sample"].cat.categories
        cases = pd.DataFrame({"sample": samples, recipe.targets[0].column: samples.str.split("::").str[0]})
    else:
        raise InputError("The recipe needs `labels`: a table with a `sample` column and the labels.")
    for target in recipe.targets:
        for name in target.fallback:
            cases[target.column] = column(cases, target.column).fillna(column(cases, name))
    return cases[rows_with(cases, recipe.cohort.only)].reset_index(drop=True)


def _usable(recipe: Recipe, found: Views, counted: pd.Series) -> pd.DataFrame:
    """The views that have mutations, and one for each other case that has counts or events that are read."""
    views = found.table.reindex(columns=["case", "sample", "source", "simulated", *ASSAY])
    views = views.assign(view=views.index)[views["case"] >= 0]
    segmented = views.loc[views["has_segments"].astype(bool), "case"]
    eventful = views[views["has_mutations"].eq(False) & any(not bag.of_mutations for bag in recipe.bags)]
    alone = counted[counted != ""]
    counts = {"sample": alone, "case": alone.index, "source": "", "simulated": False, "view": -1}
    filed = views[views["has_mutations"].eq(True)].sort_values("simulated", kind="stable")
    rest = pd.concat([pd.DataFrame(counts | ASSAY), eventful]).drop_duplicates("case")
    views = pd.concat([filed, rest[~rest["case"].isin(filed["case"])]])
    flags = dict.fromkeys({"simulated", *ASSAY} - {"genes"}, bool)
    return views.assign(has_segments=views["case"].isin(segmented)).astype(flags | {"case": int})


def _labels(
    recipe: Recipe, cases: pd.DataFrame, present: np.ndarray
) -> tuple[list[Target], np.ndarray, list[Note]]:
    other = [column(cases, target.column).isin(target.others).to_numpy() for target in recipe.targets]
    aside = np.any(other, axis=0)
    targets, labels, notes = encode_labels(recipe.targets, cases, present & ~aside, recipe.cohort.min_class)
    return targets, np.where(np.transpose(other) & present[:, None], OTHER, labels), notes


def _covariates(recipe: Recipe, cases: pd.DataFrame) -> tuple[pd.DataFrame, list[Note]]:
    if not recipe.covariates:
        return pd.DataFrame(index=cases.index), []
    found, samples = read_covariates(cases, recipe.covariates), cases["sample"].tolist()
    inputs = found.inputs(samples)
    for covariate in recipe.covariates:
        if covariate.column not in inputs:
            column(cases, covariate.column)
    unclear = found.unclear(samples)
    words = (
        f"{len(unclear):,} unclear values are left blank. Of {unclear[0].sample}: {unclear[0]}"
        if unclear
        else ""
    )
    return inputs, [Note(words, "unclear_covariate")] if unclear else []


def _twins(table: pd.DataFrame, views: pd.DataFrame, cases: pd.DataFrame) -> list[tuple[int, int]]:
    """Pairs of cases from different patients that share most of their mutations."""
    if table.empty:
        return []
    firsts = views.drop_duplicates("case")
    pairs = shared_mutations(table[table["sample"].isin(firsts["view"].astype(str))])
    case_of = dict(zip(firsts["view"].astype(str), firsts["case"], strict=True))
    found = [(case_of[a], case_of[b]) for a, b in pairs.iloc[:, :2].itertuples(index=False)]
    patients = cases["patient"].to_numpy()
    return [(a, b) for a, b in found if patients[a] != patients[b]]


def _by_sample(rows: pd.DataFrame, count: int) -> pd.DataFrame:
    """With its numbered samples as categories, and in their order."""
    rows = rows.sort_values("sample", kind="stable", ignore_index=True)
    return rows.assign(sample=pd.Categorical.from_codes(rows["sample"], pd.RangeIndex(count).astype(str)))


def with_counts(tumors: Tumors, counts: pd.DataFrame, samples: np.ndarray) -> Tumors:
    """Each view gets its own copy of its patient's counts, so that they can be matched to its file."""
    shared = Rows.of(counts, samples.tolist()).bags
    table = counts.iloc[shared.members()[0]]
    rows = Rows(Columns(table), Bags.of([], shared.stops - shared.starts, table["count"].to_numpy()))
    return replace(tumors, flanked=rows).with_assays(flanks=rows.totals() > 0)


def _digest(*tables: pd.DataFrame | None) -> str:
    return str(joblib.hash([pd.util.hash_pandas_object(it).to_numpy() for it in tables if it is not None]))


def load_study(
    recipe: Recipe,
    *,
    base: Path,
    opened: Opened = NOTHING,
    known_folds: pd.DataFrame | None = None,
    progress: Progress = silent,
) -> Study:
    """Read and match everything, and warn of what is left out or looks wrong.

    `known_folds` holds the patients of a model to be fine-tuned, who must stay in the folds they had.
    """
    sources = recipe.cohort
    counts = read_counts([base / name for name in sources.counts]) if sources.counts else None
    cases = _cases(recipe, base, opened, counts)
    found, strangers = read_views(recipe, cases, base=base, opened=opened, progress=progress)
    names = pd.Index([], dtype="str") if counts is None else counts["sample"].cat.categories
    counted = (
        pd.Series(names, match(names, cases)).groupby(level=0).first().reindex(cases.index, fill_value="")
    )
    views = _usable(recipe, found, counted)
    if views.empty:
        raise InputError(
            f"No sample has a label. The mutations name {listing(strangers)}; "
            f"the label table names {listing(cases['sample'].tolist())}."
        )

    present = cases.index.isin(views["case"])
    unmatched = {
        ("unlabelled", "match no row in use of the label table"): list(dict.fromkeys(strangers)),
        ("no_mutations", "have no mutations"): cases["sample"][~present].tolist(),
    }
    notes = [
        Note(f"Left out: {len(samples):,} samples {why} ({listing(samples, 5)}).", code)
        for (code, why), samples in unmatched.items()
        if samples
    ]
    targets, labels, label_notes = _labels(recipe, cases, present)
    mutations, events = _by_sample(found.mutations, len(found.table)), _by_sample(found.events, len(cases))
    used = np.isfinite(labels).any(axis=1)
    views = views[used[views["case"]]].sort_values("case", kind="stable", ignore_index=True)
    of_events, of_counts = views["case"].astype(str).tolist(), counted.to_numpy()[views["case"]]
    views["case"] = (np.cumsum(used) - 1)[views["case"]]
    cases, labels = cases[used].reset_index(drop=True), labels[used]
    covariates, covariate_notes = _covariates(recipe, cases)
    cases["patient"] = patient_names(cases)
    twins, name = _twins(mutations, views, cases), cases["sample"]
    notes += [*label_notes, *covariate_notes] + [
        Note(
            f"{name[a]} and {name[b]} share most of their mutations: are they one patient?",
            "twins",
        )
        for a, b in twins[:20]
    ]
    strata = np.nan_to_num(labels[:, 0], nan=-1) * (targets[0].kind != "number")
    cases["fold"] = assign_folds(
        cases, strata, sources.folds, seed=recipe.seed, twins=twins, known=known_folds
    )
    cases["reported"] = rows_with(cases, sources.report)

    # The degraded copies follow the real segments in one table, under other names.
    worse = degraded_segments(events if recipe.habits.degraded_segments else events.iloc[:0], recipe.seed)
    both = [
        events.assign(sample=events["sample"].array.codes),
        worse.assign(sample=worse["sample"].array.codes + len(used)),
    ]
    events = _by_sample(pd.concat(both).astype({"sample": int}), 2 * len(used))
    readable = Readable(mutations, events, views[list(ASSAY)])
    samples = views["view"].astype(str).tolist()
    tumors = assemble(recipe, readable, samples, covariates.iloc[views["case"]], of_events=of_events)
    pieces = tumors.segments.columns.table
    degraded = Rows.of(pieces, [str(int(name) + len(used)) for name in of_events], pieces["count"])
    if counts is not None:
        cut = tumors.assays["panel"].to_numpy() & bool(recipe.habits.panel)
        tumors = with_counts(tumors, counts, np.where(cut, "", of_counts))
    for note in notes:
        logging.getLogger("genomil").warning(note)
    return Study(
        cases,
        targets,
        labels,
        views[["case", "sample", "source", "simulated"]],
        tumors,
        replace(degraded, columns=tumors.segments.columns),
        notes,
        _digest(cases, views.drop(columns="genes"), mutations, events, counts),
    )
