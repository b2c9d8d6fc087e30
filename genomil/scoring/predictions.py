"""A cohort, scored: the table of calls, the evidence behind them, and one tumor's whole explanation."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from genomil.mil.features.tumors import Tumors
from genomil.mil.model import Model, load_model
from genomil.mutations import Cohort, annotate
from genomil.scoring.calls import REASONS, Calls
from genomil.scoring.options import ScoringOptions
from genomil.scoring.screening import screen
from genomil.scoring.tumor_types import NAMES
from genomil.scoring.verdict import Verdict, call_evidence, verdict

DEFAULT_MODEL, MSI_MODEL = "tumor-type", "msi"
INDETERMINATE = "indeterminate"
SITUATIONS = {
    "full": "an exome with flanking bases",
    "no_flanks": "an exome without flanking bases",
    "no_annotation": "an exome without flanking bases or annotation",
    "panel": "a gene panel",
}
NOTES = {
    "genome": "This looks like a whole genome. Only its coding positions are used.",
    "formalin": "Many mutations are C>T at a low allele fraction, as formalin fixation causes.",
    "panel": "Scored as a gene panel: from the non-silent mutations in common cancer genes.",
    "flankless": "The file has no flanking bases, so none are used. A reference genome would add them.",
}


@dataclass(frozen=True)
class Explanation:
    """All that is shown about one tumor. It pickles, and needs no model to be read."""

    sample: str
    summary: pd.Series
    """Its row of `Predictions.table`."""
    mutations: pd.DataFrame
    """Those that were scored, with `substitution`, `sbs96` and `context`."""
    verdict: Verdict
    msi: Verdict
    msi_tested: bool | None
    """Whether the MSI model had PCR labels for the called type; None where the call is no TCGA type."""
    situation: str
    """The kind of file, in words: calibration and the track record are those of such files."""
    notes: list[str]
    device: str


class Predictions:
    """Scores lazily. `explain` touches one tumor only."""

    _score = Calls.of

    def __init__(
        self,
        cohort: Cohort,
        options: ScoringOptions | None = None,
        *,
        model: str | Path | None = None,
        request: ScoringOptions | None = None,
    ) -> None:
        self.cohort, self.options = annotate(cohort), options or request or ScoringOptions()
        self.request = self.options
        self.model = load_model(model or self.options.model or DEFAULT_MODEL)
        self._covariates = self.request.covariates(self.cohort.samples)

    def _tumors(self, wanted: pd.Series | bool) -> Tumors:
        table = self.cohort.table
        return Tumors.of(
            table[wanted & ~(table["vaf"] < np.float32(self.request.min_vaf))], self.cohort.samples
        )

    @cached_property
    def _coding(self) -> Tumors:
        return self._tumors(self.cohort.table["coding"])

    @cached_property
    def _screen(self) -> pd.DataFrame:
        return screen(self.cohort, self._coding.plain, self.request.panel)

    def _calls(self, model: Model) -> Calls:
        recipe, samples = model.recipe, self.cohort.samples
        tumors = self._coding if recipe.cohort.coding_only else self._tumors(True)
        tumors = replace(tumors, covariates=self._covariates.assign(panel=False))
        if not recipe.trust.indel_flanks:
            tumors = tumors.without_indel_flanks()
        if recipe.habits.panel:
            tumors = tumors.as_panels(self._screen["panel"].to_numpy())
        return self._score(model, tumors, self._screen, model.folds_of(samples))

    @cached_property
    def calls(self) -> Calls:
        """Of the model's first target."""
        classes = self.model.recipe.targets[0].classes
        ruled_out = self.request.ruled_out(classes, self._covariates) if classes else False
        return replace(self._calls(self.model), ruled_out=ruled_out)

    @cached_property
    def msi(self) -> Calls:
        return self._calls(load_model(MSI_MODEL))

    def _flags(self) -> pd.DataFrame:
        situation, uses_flanks = (
            self._screen["situation"],
            "no_flanks" in next(iter(self.model.calibrations.values()), {}),
        )
        flags = self._screen.assign(flankless=situation.str.startswith("no_") & uses_flanks)
        return flags.assign(panel=flags["panel"] & bool(self.model.recipe.habits.panel))[list(NOTES)]

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row per tumor, as in `predictions.tsv`."""
        calls, msi = self.calls, self.msi
        first = calls.table()
        by_class = [name for name in first if name.startswith("p_")]
        others = [
            replace(calls, index=index, ruled_out=False).table().add_prefix(f"{target.column}_")
            for index, target in enumerate(self.model.recipe.targets)
            if index
        ]
        sentences = np.array([*REASONS.values(), *NOTES.values()], object)
        flags = np.hstack([calls.withheld[list(REASONS)], self._flags()])
        names = np.array(calls.names, object)
        order = np.argsort(-calls.probabilities, axis=1, kind="stable")
        listed = np.take_along_axis(calls.differential, order, axis=1)
        columns = [
            pd.DataFrame({"sample": self.cohort.samples, "mutations": calls.tumors.plain.totals()}),
            first.drop(columns=by_class),
            pd.DataFrame({"msi_probability": msi.probabilities[:, 1]}),
            pd.DataFrame({"msi_call": np.where(msi.confident, np.array(msi.names)[msi.best], INDETERMINATE)}),
            first[by_class],
            *others,
        ]
        table = pd.concat(columns, axis=1).assign(
            differential=[", ".join(names[row[kept]]) for row, kept in zip(order, listed, strict=True)],
            scored_by=[
                f"fold {fold + 1}, which left this patient out" if fold >= 0 else "all folds"
                for fold in calls.folds
            ],
            input=self._screen["situation"].map(SITUATIONS),
            warnings=[" ".join(sentences[row]) for row in flags],
        )
        return table.drop(columns="differential") if calls.target.kind == "number" else table

    def evidence(self) -> pd.DataFrame:
        """A row per scored mutation, as in `evidence.tsv`: its evidence for its tumor's call."""
        evidence, attention = call_evidence(self.calls)
        table = self.calls.tumors.plain.columns.table[["sample", "chrom", "start", "ref", "alt", "gene"]]
        table = table.assign(evidence=evidence, attention=attention)
        return table[self.calls.tumors.plain.bags.counts > 0].reset_index(drop=True)

    def explain(self, sample: str | None = None) -> Explanation:
        """One tumor in full; by default the first."""
        sample = self.cohort.samples[0] if sample is None else sample
        alone = self.cohort if self.cohort.samples == [sample] else self.cohort.select([sample])
        return _OneTumor(alone, model=self.model.folder, request=self.request).explanation()


class _OneTumor(Predictions):
    _score = Calls.explained

    def explanation(self) -> Explanation:
        from genomil.core.arrays import device

        columns = self.calls.tumors.plain.columns
        mutations = columns.table.assign(
            **{name: columns[name].array for name in ("substitution", "sbs96", "context")}
        )
        mutations.index = columns.index
        answer, tested = (
            verdict(self.calls, mutations.index),
            self.msi.model.metrics[self.msi.target.column]["groups"],
        )
        return Explanation(
            sample=self.cohort.samples[0],
            summary=self.table.iloc[0],
            mutations=mutations,
            verdict=answer,
            msi=verdict(self.msi, mutations.index),
            msi_tested=answer.call in tested if answer.call in NAMES else None,
            situation=SITUATIONS[self._screen["situation"].iloc[0]],
            notes=[NOTES[name] for name, raised in self._flags().iloc[0].items() if raised],
            device=device(),
        )
