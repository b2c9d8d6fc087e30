"""Why this class, and why not that one: a tumor's evidence by alteration, by gene and by process."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from genomil.explain.processes import DRIVERS, processes, spectrum
from genomil.scoring.verdict import Verdict

NEGLIGIBLE = 0.01
"""Evidence this small has no direction worth naming."""
_SHOWN = [
    "name",
    "kind",
    "gene",
    "protein_change",
    "consequence",
    "vaf",
    "hotspot",
    "chrom",
    "start",
    "ref",
    "alt",
]
_EVENTS = {
    "amplification": "Amplifications",
    "deletion": "Deleted genes",
    "fusion": "Fusions",
    "segment": "Chromosome gains and losses",
}
_NO_BASES = "Given without bases"


def extremes(table: pd.DataFrame, most_for: int = 8, most_against: int = 4) -> pd.DataFrame:
    """The rows with the most evidence each way, from the most for to the most against."""
    ordered = table.sort_values("evidence", ascending=False, kind="stable")
    pro, con = ordered[ordered["evidence"] > 0], ordered[ordered["evidence"] < 0]
    return pd.concat([pro.head(most_for), con.tail(most_against)])


@dataclass(frozen=True)
class Contrast:
    """The evidence for the class `name`: against the class `rival`, or else against the average class."""

    mutations: pd.DataFrame
    verdict: Verdict
    name: str
    rival: str | None = None

    @cached_property
    def _contrast(self) -> np.ndarray:
        classes = self.verdict.logits.index
        return (classes == self.name).astype(np.float32) - (classes == self.rival)

    @cached_property
    def _by_fold(self) -> pd.DataFrame:
        return pd.DataFrame((self.verdict.fold_evidence @ self._contrast).T, self.mutations.index)

    @staticmethod
    def _spread(by_fold: pd.DataFrame) -> pd.DataFrame:
        values = by_fold.to_numpy()
        low, high = values.min(axis=1), values.max(axis=1)
        columns = {"evidence": values.mean(axis=1), "low": low, "high": high}
        return pd.DataFrame(columns | {"disputed": (low < -NEGLIGIBLE) & (high > NEGLIGIBLE)}, by_fold.index)

    def _grouped(self, groups: pd.Series) -> pd.DataFrame:
        grouped = self._by_fold.groupby(groups.rename("name"))
        table = pd.concat([grouped.size().rename("mutations"), self._spread(grouped.sum())], axis=1)
        return table.reset_index().sort_values("evidence", ascending=False, ignore_index=True)

    @cached_property
    def by_mutation(self) -> pd.DataFrame:
        """Strongest for first. `low` and `high` span the folds; `disputed` means that they pull both ways."""
        shown = self.mutations[_SHOWN].astype(dict.fromkeys(["kind", "gene", "consequence", "chrom"], "str"))
        attention = self.verdict.attention[self.name].rename("attention")
        table = pd.concat([shown, self._spread(self._by_fold), attention], axis=1)
        return table.sort_values("evidence", ascending=False, kind="stable")

    @cached_property
    def by_gene(self) -> pd.DataFrame:
        """A fusion stands under its own name, and a segment under its chromosome."""
        rows = self.mutations
        genes = rows["gene"].astype("str").replace("", "No gene").mask(rows["kind"] == "fusion", rows["name"])
        return self._grouped(
            genes.mask(rows["kind"] == "segment", "Chromosome " + rows["chrom"].astype("str"))
        )

    @cached_property
    def _with_bases(self) -> pd.Series:
        return (self.mutations["kind"] == "mutation") & (self.mutations["ref"] != "")

    @cached_property
    def by_process(self) -> pd.DataFrame:
        """Each other kind of alteration is one group."""
        patterns = processes(self.mutations)
        patterns = patterns.where(self._with_bases | (patterns == DRIVERS), _NO_BASES)
        return self._grouped(
            self.mutations["kind"].astype(object).map(_EVENTS).fillna(patterns).astype("str")
        )

    @cached_property
    def by_channel(self) -> pd.DataFrame:
        return spectrum(self.mutations[self._with_bases], self._by_fold[self._with_bases].mean(axis=1))

    @cached_property
    def balance(self) -> pd.Series:
        """The parts of `logit`: the mutations for, those against, the baseline and sample-level inputs."""
        evidence = self._by_fold.to_numpy().mean(axis=1)
        sums = {
            "mutations for": evidence[evidence > 0].sum(),
            "mutations against": evidence[evidence < 0].sum(),
        }
        return pd.concat([pd.Series(sums), self.verdict.others @ self._contrast])

    @property
    def logit(self) -> float:
        return float(self.verdict.logits @ self._contrast)
