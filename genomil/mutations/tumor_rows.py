"""A cohort's mutations as plain arrays, for rules that count within each tumor."""

from collections.abc import Collection
from functools import cached_property

import numpy as np
import pandas as pd

from genomil.genome.drivers import is_driver
from genomil.genome.panels import cancer_genes
from genomil.mutations.cohort import Cohort
from genomil.mutations.naming import hotspots

_CHANGES = ["C>A", "C>G", "C>T", "T>A", "T>C", "T>G"]
_BASES = pd.Index(list("ACGT"), dtype="str")
_CHANGE_OF_BASES = np.array(
    [[-1, 5, 4, 3, -1], [0, -1, 1, 2, -1], [2, 1, -1, 0, -1], [3, 4, 5, -1, -1], [-1] * 5]
)


class TumorRows:
    """Arrays have a value per row of the annotated `cohort.table`, or per tumor of `cohort.samples`."""

    def __init__(self, cohort: Cohort) -> None:
        self.table, self.tumors = cohort.table, len(cohort.samples)
        sample = self.table["sample"].array
        self.tumor = pd.Index(cohort.samples).get_indexer(sample.categories)[sample.codes]
        self.vaf, self.coding = self.table["vaf"].to_numpy(), self.table["coding"].to_numpy()
        self._origins = cohort.origins.loc[cohort.samples]
        self.gene_code, genes = self.table["gene"].array.factorize()
        self.genes: list[str] = list(genes)

    def stated(self, column: str) -> np.ndarray:
        """What each tumor's files say."""
        return self._origins[column].to_numpy()

    def count(self, where: np.ndarray) -> np.ndarray:
        return np.bincount(self.tumor[where], minlength=self.tumors)

    def share(self, where: np.ndarray, among: np.ndarray) -> np.ndarray:
        return self.count(where & among) / np.maximum(self.count(among), 1)

    def quantile(self, values: np.ndarray, where: np.ndarray, level: float) -> np.ndarray:
        """Each tumor's quantile of the known values in these rows; NaN where it has none."""
        where = where & np.isfinite(values)
        ordered = values[where][np.lexsort((values[where], self.tumor[where]))]
        sizes = self.count(where)
        places = np.cumsum(sizes) - sizes + np.round(level * (sizes - 1)).astype(int)
        return np.append(ordered, np.nan)[np.where(sizes > 0, places, -1)]

    def in_genes(self, genes: Collection[str]) -> np.ndarray:
        return np.array([gene in genes for gene in self.genes], bool)[self.gene_code]

    def of_consequence(self, *words: str) -> np.ndarray:
        column = self.table["consequence"].array
        return np.array([word in words for word in column.categories], bool)[column.codes]

    def changes(self, *names: str) -> np.ndarray:
        """Whether each is one of these substitutions, as written on the pyrimidine's strand."""
        return np.isin(self._change, [_CHANGES.index(name) for name in names])

    @cached_property
    def _change(self) -> np.ndarray:
        ref, alt = (self.table[name].array.factorize() for name in ("ref", "alt"))
        return _CHANGE_OF_BASES[_BASES.get_indexer(ref[1])[ref[0]], _BASES.get_indexer(alt[1])[alt[0]]]

    @cached_property
    def single(self) -> np.ndarray:
        return self._change >= 0

    @cached_property
    def indel(self) -> np.ndarray:
        return np.asarray((self.table["ref"].array == "-") | (self.table["alt"].array == "-"), bool)

    @cached_property
    def nonsilent(self) -> np.ndarray:
        return self.coding & ~self.of_consequence("silent")

    @cached_property
    def hotspot(self) -> np.ndarray:
        found = self.of_consequence("promoter")
        rows = np.flatnonzero(self.nonsilent & self.in_genes(cancer_genes()))
        found[rows] = hotspots(self.table.take(rows))
        return found

    @cached_property
    def driver(self) -> np.ndarray:
        """A hotspot, or a change of the kind that its gene is selected for."""
        return self.hotspot | is_driver(self.table["gene"], self.table["consequence"])
