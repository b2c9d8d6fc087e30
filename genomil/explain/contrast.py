"""Why this class, and why not that one: a tumor's evidence by mutation, by gene and by process."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from genomil.explain.processes import DRIVERS, processes, spectrum
from genomil.scoring.tumor_types import full_name
from genomil.scoring.verdict import Verdict

NEGLIGIBLE = 0.01
"""Evidence this small has no direction worth naming."""
_SHOWN = ["gene", "protein_change", "consequence", "vaf", "chrom", "start", "ref", "alt"]


def _names(mutations: pd.DataFrame) -> pd.Series:
    """Such as `KRAS G12C`; with no protein change, the place and the bases."""
    text = mutations[["gene", "protein_change", "chrom", "start", "ref", "alt"]].astype("str")
    place = text.chrom + ":" + text.start + " " + text.ref.str.slice(0, 6) + ">" + text.alt.str.slice(0, 6)
    change = text.protein_change.str.removeprefix("p.").str.slice(0, 24)
    return (text.gene + " " + change.where(change != "", place)).str.strip()


def extremes(table: pd.DataFrame, most_for: int = 8, most_against: int = 4) -> pd.DataFrame:
    """The rows with the most evidence each way, from the most for to the most against."""
    ordered = table.sort_values("evidence", ascending=False, kind="stable")
    pro, con = ordered[ordered["evidence"] > 0], ordered[ordered["evidence"] < 0]
    return pd.concat([pro.head(most_for), con.tail(most_against)])


def _listed(table: pd.DataFrame, sign: int) -> str:
    strongest = table[sign * table["evidence"] >= 5 * NEGLIGIBLE].sort_values("evidence", ascending=sign < 0)
    return ", ".join(f"{row.name} ({row.evidence:+.2f})" for row in strongest.head(3).itertuples())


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
        shown = self.mutations[_SHOWN].astype(dict.fromkeys(["gene", "consequence", "chrom"], "str"))
        parts = [_names(shown).rename("name"), shown, self._spread(self._by_fold)]
        table = pd.concat(parts, axis=1).assign(attention=self.verdict.attention[self.name])
        return table.sort_values("evidence", ascending=False, kind="stable")

    @cached_property
    def by_gene(self) -> pd.DataFrame:
        return self._grouped(self.mutations["gene"].astype("str").replace("", "No gene"))

    @cached_property
    def by_process(self) -> pd.DataFrame:
        return self._grouped(processes(self.mutations))

    @cached_property
    def by_channel(self) -> pd.DataFrame:
        return spectrum(self.mutations, self._by_fold.mean(axis=1))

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

    def sum_in_words(self) -> str:
        parts = ", ".join(f"{name} {value:+.2f}" for name, value in self.balance.items())
        if not self.verdict.additive:
            return f"In this model, evidence is the change on leaving one mutation out: {parts}."
        return f"The parts add up to the model's score of {self.logit:+.2f}: {parts}."

    def sentences(self) -> list[str]:
        """What the tables show, and no more."""
        ours, theirs = full_name(self.name), full_name(self.rival or "")
        lines = []
        if self.rival:
            ahead, behind = (ours, theirs) if self.logit >= 0 else (theirs, ours)
            odds = np.exp(min(abs(self.logit), 20))
            times = "over 1,000" if odds > 1000 else f"{odds:.0f}" if odds >= 10 else f"{odds:.1f}"
            lines.append(f"{ahead} is {times} times as likely as {behind}, before anything is ruled out.")
        patterns = self.by_process[self.by_process["name"] != DRIVERS]
        for sign, side in (1, f"for {ours}"), (-1, f"for {theirs}" if self.rival else "against it"):
            if single := _listed(self.by_mutation, sign):
                lines.append(f"The strongest mutations {side}: {single}.")
            if len(pulling := patterns[sign * patterns["evidence"] >= 10 * NEGLIGIBLE]):
                best = pulling.loc[pulling["evidence"].abs().idxmax()]
                lines.append(
                    f"The strongest pattern {side}: {best['name']}, with {best['mutations']:,} of the "
                    f"{len(self.mutations):,} mutations ({best['evidence']:+.2f})."
                )
        strongest = extremes(self.by_mutation)
        if len(disputed := strongest["name"][strongest["disputed"]]):
            lines.append(f"The folds disagree on which way these point: {', '.join(disputed)}.")
        return lines or ["No single mutation or pattern moves this score much."]
