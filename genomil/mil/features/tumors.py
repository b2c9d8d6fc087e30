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
def panel_genes() -> list[str]:
    lines = (ASSETS / "panel_genes.txt").read_text().splitlines()
    return [gene for line in lines if not line.startswith("#") for gene in line.split()]


def on_panel(columns: Columns) -> np.ndarray:
    """Whether each mutation is in a gene that clinical panels commonly cover."""
    return columns["gene"].isin(panel_genes()).to_numpy()


@dataclass(frozen=True)
class Rows:
    """Rows of a table, and the tumors that they belong to."""

    columns: Columns
    bags: Bags
    """Counts and spans, with no inputs yet."""

    @classmethod
    def of(cls, table: pd.DataFrame, samples: list[str]) -> Self:
        """From a table in the order of its `sample` categories. A sample that it lacks is empty."""
        sample = table["sample"].cat
        # The extra, empty span is where the samples that are not found (-1) end up.
        sizes = np.bincount(sample.codes, minlength=len(sample.categories) + 1)
        stops, places = np.cumsum(sizes), sample.categories.get_indexer(samples)
        counts = np.ones(len(table), np.float32)
        return cls(Columns(table), Bags([], counts, (stops - sizes)[places], stops[places]))

    def times(self, factor: np.ndarray | np.bool_ | float) -> Self:
        """With each row's count multiplied. False or 0 leaves a row out."""
        return replace(self, bags=replace(self.bags, counts=(self.bags.counts * factor).astype(np.float32)))

    def totals(self, where: np.ndarray | bool = True) -> np.ndarray:
        """How many mutations each tumor has."""
        running = np.concatenate([[0], np.cumsum(self.bags.counts * where, dtype=np.float64)])
        return (running[self.bags.stops] - running[self.bags.starts]).round().astype(int)


@dataclass(frozen=True)
class Tumors:
    plain: Rows
    flanked: Rows
    """For the bags that need flanking bases: the rows of `plain` that have them, or channel counts."""
    covariates: pd.DataFrame
    """One row per tumor, with a `panel` column and any sample-level inputs."""

    @classmethod
    def of(cls, table: pd.DataFrame, samples: list[str]) -> Self:
        rows = Rows.of(table, samples)
        return cls(rows, rows.times(rows.columns.flanked), pd.DataFrame({"panel": [False] * len(samples)}))

    def __len__(self) -> int:
        return len(self.covariates)

    def rows(self, bag: Bag) -> Rows:
        return self.flanked if needs_flanks(bag) else self.plain

    def select(self, tumors: np.ndarray) -> Self:
        plain, flanked = (replace(rows, bags=rows.bags.select(tumors)) for rows in (self.plain, self.flanked))
        return type(self)(plain, flanked, self.covariates.iloc[tumors].reset_index(drop=True))

    def without_indel_flanks(self) -> Self:
        return replace(self, flanked=self.flanked.times(~self.flanked.columns.indel))

    def as_panels(self, panel: np.ndarray) -> Self:
        """With some tumors cut down to gene panels: no other genes, no silent changes, no flanks."""
        if not panel.any():
            return self
        columns = self.plain.columns
        rows, owners = self.plain.bags.members()
        exome = np.ones(len(columns.table), bool)
        exome[rows] = ~panel[owners]
        reported = on_panel(columns) & (columns["consequence"] != "silent").to_numpy()
        flanked = self.flanked.times(exome if self.flanked.columns is columns else 0)
        return type(self)(self.plain.times(exome | reported), flanked, self.covariates.assign(panel=panel))
