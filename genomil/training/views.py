"""A recipe's files, read as views: the ways in which each labelled tumor was reported."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from types import MappingProxyType
from typing import Self

import numpy as np
import pandas as pd

from genomil.core.progress import Progress
from genomil.mil.features.columns import extra_columns
from genomil.mil.preparation import Readable, readable
from genomil.mil.recipe import Recipe
from genomil.mutations import Cohort, annotate, read
from genomil.mutations.patients import match
from genomil.mutations.screening import screen
from genomil.mutations.simulated_germline import with_simulated_germline

Opened = Mapping[str, Cohort | pd.DataFrame]
"""Cohorts and label tables that are in memory, by the names that a recipe has for them."""
NOTHING: Opened = MappingProxyType({})

# The share of a person's common variants, the number of private ones, and whether fractions are given.
# With no common ones, as after a lab's own filter, screening often misses that there was no normal.
_PEOPLE = [(0.1, 12, True), (0.1, 12, True), (0.1, 30, True), (0.1, 12, False), (0, 8, True)]


@dataclass(frozen=True)
class Views:
    table: pd.DataFrame
    """A row per view: `case`, `sample`, `source`, `simulated`, and the assay's columns."""
    mutations: pd.DataFrame
    """Their `sample` is a row of `table`."""
    events: pd.DataFrame
    """Their `sample` is a case: all its views share them."""

    @classmethod
    def of(cls, found: Readable, samples: list[str], cases: np.ndarray, **columns: object) -> Self:
        """Of one file. A case's events are those of its first sample that has any."""
        table = found.assays.assign(case=cases, sample=samples, **columns)
        views, of_events = (
            pd.Index(samples).get_indexer(rows["sample"].cat.categories)[rows["sample"].array.codes]
            for rows in (found.mutations, found.events)
        )
        eventful = table.iloc[np.unique(of_events)].drop_duplicates("case").index
        mutations = found.mutations.assign(sample=views)[cases[views] >= 0]
        events = found.events.assign(sample=cases[of_events])[
            np.isin(of_events, eventful) & (cases[of_events] >= 0)
        ]
        return cls(table, mutations, events)

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        firsts = np.cumsum([0, *(len(part.table) for part in parts)])
        mutations = [
            it.mutations.assign(sample=it.mutations["sample"] + at)
            for it, at in zip(parts, firsts, strict=False)
        ]
        events = pd.concat(
            [it.events.assign(file=number) for number, it in enumerate(parts)], ignore_index=True
        )
        # Of two files with a case's copy number, the first is followed.
        first = events.groupby(["sample", "kind"], observed=True)["file"].transform("min")
        table = pd.concat([part.table for part in parts], ignore_index=True)
        return cls(
            table,
            pd.concat(mutations, ignore_index=True),
            events[events["file"] == first].drop(columns="file"),
        )


def _without_normals(recipe: Recipe, cohort: Cohort, views: pd.DataFrame) -> Iterator[Views]:
    """These views again, as panels with a simulated person's variants mixed in."""
    on_panel = replace(cohort, table=cohort.table[cohort.table["gene"].isin(recipe.panel_genes)])
    people = np.random.default_rng(recipe.seed).integers(len(_PEOPLE), size=len(views))
    for number, (common, private, fractions) in enumerate(_PEOPLE):
        if len(own := views[people == number]):
            mixed = with_simulated_germline(
                on_panel.select(own["sample"]),
                seed=recipe.seed + number,
                common=common,
                private=private,
                fractions=fractions,
                covered=recipe.panel_genes,
            )
            found = readable(recipe, mixed, screen(mixed, panel=True))
            found = found._replace(
                mutations=found.mutations.drop(columns="simulated"), events=found.events.iloc[:0]
            )
            kept = {name: own[name].to_numpy() for name in ("source", "no_promoter")}
            yield Views.of(found, mixed.samples, own["case"].to_numpy(), simulated=True, **kept)


def read_views(
    recipe: Recipe, cases: pd.DataFrame, *, base: Path, opened: Opened, progress: Progress
) -> tuple[Views, list[str]]:
    """The views in all files, with a `case` of -1 for one that is not used; and the samples with no label."""
    sources, parts, strangers = recipe.cohort, [], []
    names, seen = [*sources.mutations, *sources.events], np.zeros(len(cases), bool)
    options = {"build": sources.build, "reference": sources.reference and base / sources.reference}
    for done, name in enumerate(names):
        progress("Reading", done, len(names))
        given = opened.get(name)
        keep = extra_columns(recipe.bags) if name in sources.mutations else []
        cohort = annotate(given if isinstance(given, Cohort) else read(base / name, keep=keep, **options))  # type: ignore[arg-type]
        rows = match(cohort.samples, cases)
        strangers += np.array(cohort.samples, object)[rows < 0].tolist()
        sizes = sum(
            it["sample"].value_counts().reindex(cohort.samples).to_numpy()
            for it in (cohort.table, cohort.events)
        )
        rows[sizes == 0] = -1
        found = readable(recipe, cohort, screen(cohort))
        parts.append(Views.of(found, cohort.samples, rows, source=name, simulated=False))
        new = parts[-1].table.query("case >= 0 and has_mutations").drop_duplicates("case")
        if recipe.habits.tumor_only:
            parts += _without_normals(recipe, cohort, new[~seen[new["case"]] & ~new["tumor_only"]])
        seen[new["case"]] = True
        progress("Reading", done + 1, len(names))
    return Views.joined(parts or [_no_views()]), strangers


def _no_views() -> Views:
    texts = ["five", "ref", "alt", "three", "gene", "partner", "consequence", "kind"]
    rows = pd.DataFrame(columns=texts, dtype="str").assign(sample=0, coding=True, chrom=pd.Categorical([]))
    return Views(pd.DataFrame({"case": np.zeros(0, int)}), rows, rows)
