"""Tumors as a model meets them, before any fold's vocabulary applies."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import numpy as np
import pandas as pd

from genomil.core.paths import ASSETS
from genomil.mil.bags import Bags
from genomil.mil.features.columns import NEED_FLANKS, Columns
from genomil.mil.settings import Bag


def needs_flanks(bag: Bag) -> bool:
    return any(feature.kind == "sequence" or NEED_FLANKS & set(feature.columns) for feature in bag.features)


@cache
def common_panel_genes() -> frozenset[str]:
    """What a panel is cut to for a model whose bags name no panel."""
    lines = (ASSETS / "panel_genes.txt").read_text(encoding="utf-8").splitlines()
    return frozenset(gene for line in lines if not line.startswith("#") for gene in line.split())


@dataclass(frozen=True)
class Rows:
    """Rows of a table, and the tumors that they belong to."""

    columns: Columns
    bags: Bags
    """Counts and spans, with no inputs yet."""

    @classmethod
    def of(cls, table: pd.DataFrame, samples: list[str], counts: pd.Series | None = None) -> Self:
        """From a table in the order of its `sample` categories. A sample that it lacks is empty."""
        sample = table["sample"].cat
        # The extra, empty span is where the samples that are not found (-1) end up.
        sizes = np.bincount(sample.codes, minlength=len(sample.categories) + 1)
        stops, places = np.cumsum(sizes), sample.categories.get_indexer(samples)
        weights = np.ones(len(table), np.float32) if counts is None else counts.to_numpy(np.float32)
        return cls(Columns(table), Bags([], weights, (stops - sizes)[places], stops[places]))

    def times(self, factor: np.ndarray | np.bool_ | float) -> Self:
        """With each row's count multiplied. False or 0 leaves a row out."""
        return replace(self, bags=replace(self.bags, counts=(self.bags.counts * factor).astype(np.float32)))

    def emptied(self, tumors: np.ndarray | bool = True) -> Self:
        """With no rows for these tumors."""
        stops = np.where(tumors, self.bags.starts, self.bags.stops)
        return replace(self, bags=replace(self.bags, stops=stops))

    def select(self, tumors: np.ndarray) -> Self:
        return replace(self, bags=self.bags.select(tumors))

    def compact(self) -> Self:
        """In a table of their own, which is quick to encode."""
        members, owners = self.bags.members()
        bags = Bags.of([], np.bincount(owners, minlength=len(self.bags)), self.bags.counts[members])
        table = self.columns.table.iloc[members].set_axis(self.columns.index[members])
        return type(self)(Columns(table), bags)

    def of_tumors(self, values: np.ndarray) -> np.ndarray:
        """For each row, its tumor's value; 0 for a row of none."""
        rows, owners = self.bags.members()
        spread = np.zeros(len(self.bags.counts), values.dtype)
        spread[rows] = values[owners]
        return spread

    def totals(self, where: np.ndarray | bool = True) -> np.ndarray:
        """How many instances each tumor has."""
        running = np.concatenate([[0], np.cumsum(np.ceil(self.bags.counts) * where, dtype=np.float64)])
        return (running[self.bags.stops] - running[self.bags.starts]).round().astype(int)


@dataclass(frozen=True)
class Tumors:
    plain: Rows
    """The mutations."""
    flanked: Rows
    """For the bags that need flanking bases: the rows of `plain` that have them, or channel counts."""
    events: Rows
    segments: Rows
    covariates: pd.DataFrame
    """One row per tumor, with any sample-level inputs."""
    assays: pd.DataFrame
    """One row per tumor, with the columns of `preparation.ASSAY`."""

    def __len__(self) -> int:
        return len(self.assays)

    def rows(self, bag: Bag) -> Rows:
        mutations = self.flanked if needs_flanks(bag) else self.plain
        rows = {"events": self.events, "segments": self.segments}.get(bag.instances, mutations)
        if bag.instances == "exome":
            rows = rows.emptied(self.assays["panel"].to_numpy())
        return rows.times(rows.columns.reported(bag.genes)) if bag.genes else rows

    def used(self, bags: list[Bag]) -> pd.Index:
        """The index of the alterations that these bags read."""
        found = [rows.columns.index.take(rows.bags.members()[0]) for rows in map(self.rows, bags)]
        # NumPy's own union is many times slower.
        labels = np.sort(np.concatenate(found).astype(np.int64))
        return pd.Index(labels[np.diff(labels, prepend=-1) > 0])

    def select(self, tumors: np.ndarray) -> Self:
        rows = (it.select(tumors) for it in (self.plain, self.flanked, self.events, self.segments))
        frames = (it.iloc[tumors].reset_index(drop=True) for it in (self.covariates, self.assays))
        return type(self)(*rows, *frames)  # type: ignore[call-arg, arg-type]

    def compact(self) -> Self:
        """With no rows but their own."""
        plain, events, segments = (it.compact() for it in (self.plain, self.events, self.segments))
        if self.flanked.columns is self.plain.columns:
            rows, owners = self.plain.bags.members()
            own = self.flanked.bags
            flanked = plain.times((own.counts[rows] > 0) & (own.stops > own.starts)[owners])
        else:
            flanked = self.flanked.compact()
        return replace(self, plain=plain, flanked=flanked, events=events, segments=segments)

    def with_assays(self, **columns: object) -> Self:
        return replace(self, assays=self.assays.assign(**columns))

    def without_indel_flanks(self) -> Self:
        return replace(self, flanked=self.flanked.times(~self.flanked.columns.indel))

    def as_panels(self, panel: np.ndarray, genes: frozenset[str]) -> Self:
        """With some tumors cut down to gene panels: no other genes, no silent changes, no flanks."""
        if not panel.any():
            return self
        plain = self.plain.times(self.plain.of_tumors(~panel) | self.plain.columns.reported(genes))
        cut = replace(self, plain=plain, flanked=self.flanked.emptied(panel))
        return cut.with_assays(panel=panel, flanks=self.assays["flanks"] & ~panel)
