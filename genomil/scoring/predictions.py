"""A cohort, scored: the table of calls, the evidence behind them, and each tumor's explanation."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from genomil.core.arrays import device, on_device
from genomil.core.notes import Note
from genomil.genome.tumor_types import TYPES
from genomil.mil.features.columns import Columns
from genomil.mil.model import Model, load_model
from genomil.mil.preparation import prepare
from genomil.mutations import Cohort, alteration_names, annotate, hotspots
from genomil.mutations.covariates import CLINICAL, Covariates, read_covariates
from genomil.mutations.screening import Screening, screen
from genomil.scoring import edits, missing_inputs, notes
from genomil.scoring.calls import Calls
from genomil.scoring.evidence import BY_FOLD_UP_TO
from genomil.scoring.explanation import RESEARCH_ONLY, Explanation
from genomil.scoring.options import DEFAULT_MODEL, MSI_MODEL, ScoringOptions
from genomil.scoring.parts import in_parts, own, part
from genomil.scoring.verdict import verdict

INDETERMINATE = "indeterminate"


def brief(table: pd.DataFrame) -> pd.DataFrame:
    """The columns of `Predictions.table` that a glance needs."""
    msi = table["msi_call"].mask(table["msi_probability"].isna(), "not assessed")
    shown = table.filter(items=["sample", "call", "probability", "confident", "family", "value"])
    return shown.dropna(axis=1, how="all").assign(msi=msi)


def covariates_for(options: ScoringOptions) -> Covariates:
    wanted = load_model(options.model or DEFAULT_MODEL).recipe.covariates
    return read_covariates(options.samples, wanted, **{role: getattr(options, role) for role in CLINICAL})


def _raised(flags: dict[str, np.ndarray], texts: dict[str, Note], tumors: int) -> list[list[Note]]:
    """For each tumor, the notes whose flags are up."""
    found: list[list[Note]] = [[] for _ in range(tumors)]
    for code in (code for code in texts if code in flags):
        for tumor in np.flatnonzero(flags[code]).tolist():
            found[tumor].append(texts[code])
    return found


class Predictions:
    """Scores lazily: `explain` touches one tumor only. `covariates` spares reading a sample table again."""

    def __init__(
        self, cohort: Cohort, options: ScoringOptions | None = None, *, covariates: Covariates | None = None
    ) -> None:
        self.cohort, self.options = annotate(cohort), options or ScoringOptions()
        self.model = load_model(self.options.model or DEFAULT_MODEL)
        self.covariates = covariates or covariates_for(self.options)

    @cached_property
    def _clinical(self) -> pd.DataFrame:
        return self.covariates.clinical(self.cohort.samples)

    @cached_property
    def _left_out(self) -> pd.Series:
        return edits.left_out(self.cohort.alterations, self.options)

    @cached_property
    def _edited(self) -> Cohort:
        """Edits come before screening, so that they equal scoring the edited file."""
        return self.cohort.without(self._left_out.index) if len(self._left_out) else self.cohort

    @cached_property
    def screening(self) -> Screening:
        keep = edits.chosen(self._edited.alterations, self.options.keep)
        return screen(self._edited, panel=self.options.panel, genes=self.options.genes, keep=keep)

    def _calls(self, model: Model, inputs: pd.DataFrame) -> Calls:
        screening = self.screening
        tumors = prepare(model.recipe, self._edited, screening, inputs)
        doubts = {
            code: screening.tumors[code].to_numpy() for code in ("unfiltered", "germline", "mostly_indels")
        }
        calls = Calls(model, tumors, model.folds_of(self.cohort.samples), doubts, device=self.options.device)
        damage = screening.excluded == "formalin"
        if damage.any() and damage[tumors.used(model.recipe.bags)].any():
            cleaned = replace(screening, excluded=screening.excluded.astype(object).mask(damage, "left_out"))
            calls.undamaged = prepare(model.recipe, self._edited, cleaned, inputs)
        return calls

    @cached_property
    def calls(self) -> Calls:
        """Of the model's first target."""
        calls = self._calls(self.model, self.covariates.inputs(self.cohort.samples))
        if calls.target.classes:
            calls.ruled_out, calls.doubts["other_histology"] = edits.ruled_out(
                calls.names, self.options.rule_out, self._clinical
            )
        return calls

    @cached_property
    def msi(self) -> Calls:
        no_inputs = pd.DataFrame(index=range(len(self.cohort.samples)))
        return replace(self._calls(load_model(MSI_MODEL), no_inputs), declines=True)

    @cached_property
    def _tumor_of(self) -> np.ndarray:
        """For each of `cohort.alterations`, its tumor's number."""
        sample = self.cohort.alterations["sample"].cat
        return pd.Index(self.cohort.samples).get_indexer(sample.categories)[sample.codes]

    def _count(self, alterations: np.ndarray) -> np.ndarray:
        return np.bincount(self._tumor_of[alterations], minlength=len(self.cohort.samples))

    def _read_by(self, calls: Calls) -> np.ndarray:
        return self.cohort.alterations.index.isin(calls.tumors.used(calls.model.recipe.bags))

    @cached_property
    def _scored(self) -> np.ndarray:
        return self._read_by(self.calls)

    @cached_property
    def _reasons(self) -> np.ndarray:
        """For each of `cohort.alterations`, "" or why the model did not read it."""
        rows, excluded = self.cohort.alterations, self.screening.excluded
        unread = np.flatnonzero(~self._scored)
        mutation = (rows["kind"] == "mutation").to_numpy()
        plain = {
            "noncoding": mutation
            & ~rows["coding"].to_numpy()
            & (rows["consequence"] != "promoter").to_numpy(),
            "silent": (rows["consequence"] == "silent").to_numpy(),
            "other_gene": mutation & self.calls.tumors.assays["panel"].to_numpy()[self._tumor_of],
            "unchanged": (rows["kind"] == "segment").to_numpy()
            & any(bag.instances == "segments" for bag in self.model.recipe.bags),
        }
        reasons = np.full(len(rows), "", object)
        reasons[unread] = np.select([flags[unread] for flags in plain.values()], list(plain), "not_read")
        for given in excluded[excluded != ""], self._left_out:
            reasons[rows.index.get_indexer(given.index)] = given.to_numpy(object)
        reasons[self._scored] = ""
        return reasons

    def _withheld(self, calls: Calls) -> list[list[Note]]:
        found = _raised(calls.withheld, notes.WITHHELD, len(calls.tumors))
        for tumor in np.flatnonzero(self.calls.withheld["nothing_usable"] & calls.withheld["nothing_usable"]):
            found[tumor][0] = self._causes[tumor]
        return found

    @cached_property
    def _causes(self) -> dict[int, Note]:
        """Why a tumor has nothing to score."""
        empty = self.calls.withheld["nothing_usable"]
        reasons: dict[int, list[str]] = {tumor: [] for tumor in np.flatnonzero(empty).tolist()}
        for row in np.flatnonzero(empty[self._tumor_of]):
            reasons[self._tumor_of[row]].append(self._reasons[row])
        files, dropped = self.cohort.origins["files"], notes.accounts(self.cohort.account)
        return {
            tumor: notes.nothing_usable([dropped[file] for file in files[self.cohort.samples[tumor]]], found)
            for tumor, found in reasons.items()
        }

    @cached_property
    def _withheld_notes(self) -> tuple[list[list[Note]], list[list[Note]]]:
        """The model's, and the MSI model's."""
        return self._withheld(self.calls), self._withheld(self.msi)

    @cached_property
    def _cautions(self) -> list[list[Note]]:
        calls, tumors, samples = self.calls, self.screening.tumors, self.cohort.samples
        flags = {code: self._count(self._reasons == code) > 0 for code in ("inherited", "clustered", "blood")}
        set_aside = self._count(self._reasons == "formalin") > 0
        uses_flanks = "no_flanks" in self.model.calibrations.get(calls.target.column, {})
        flags |= {
            "child": (self._clinical["age"] < notes.ADULT).to_numpy()
            & any(name in TYPES for name in calls.names),
            "genome": (tumors["assay"] == "genome").to_numpy() & self.model.recipe.cohort.coding_only,
            "formalin": tumors["formalin"].to_numpy() & ~set_aside,
            "formalin_set_aside": set_aside,
            "flankless": np.array([name.startswith("no_") for name in calls.inputs]) & uses_flanks,
        }
        found = _raised(
            {code: up & calls.assessed for code, up in flags.items()}, notes.CAUTIONS, len(samples)
        )
        places = {sample: place for place, sample in enumerate(samples)}
        for note in self.covariates.unclear(samples):
            found[places[note.sample]].append(note)
        return found

    @cached_property
    def notes(self) -> list[Note]:
        """What was not used of the sample table. One that matches no sample is refused."""
        return self.covariates.notes(self.cohort.samples)

    @cached_property
    def warnings(self) -> pd.DataFrame:
        """A row per tumor and warning: sample, code, text, and whether it `withholds` confidence."""
        per_tumor = zip(self.cohort.samples, self._withheld_notes[0], self._cautions, strict=True)
        rows = [
            (sample, note.code, str(note), note.code in notes.WITHHELD)
            for sample, withheld, cautions in per_tumor
            for note in withheld + cautions
        ]
        return pd.DataFrame(rows, columns=["sample", "code", "text", "withholds"]).astype({"withholds": bool})

    def _differentials(self) -> list[str]:
        calls = self.calls
        order = np.argsort(-calls.probabilities, axis=1, kind="stable")
        listed = np.take_along_axis(calls.differential & calls.assessed[:, None], order, axis=1)
        names = np.array(calls.names, object)[order]
        return [", ".join(row[kept]) for row, kept in zip(names, listed, strict=True)]

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row per tumor, as in `predictions.tsv`."""
        calls, msi, origins = self.calls, self.msi, self.cohort.origins.loc[self.cohort.samples]
        mutation = (self.cohort.alterations["kind"] == "mutation").to_numpy()
        first = dict(calls.table().items())
        columns = {"sample": self.cohort.samples, "mutations": self._count(self._scored & mutation)}
        columns |= {name: column for name, column in first.items() if not name.startswith("p_")}
        columns["msi_probability"] = np.where(msi.assessed, msi.probabilities[:, 1], np.nan)
        columns["msi_call"] = np.where(msi.confident, np.array(msi.names)[msi.best], INDETERMINATE)
        columns |= first
        for index, target in list(enumerate(self.model.recipe.targets))[1:]:
            columns |= {f"{target.column}_{name}": it for name, it in calls.of_target(index).table().items()}
        if calls.target.classes:
            columns["differential"] = self._differentials()
        withheld, of_msi = self._withheld_notes
        warnings = [one + other for one, other in zip(withheld, self._cautions, strict=True)]
        columns |= {
            "scored_by": [
                f"fold {fold + 1}, which left this patient out" if fold >= 0 else "all folds"
                for fold in calls.folds.tolist()
            ],
            "input": calls.described,
            "warnings": [" ".join(found) for found in warnings],
            "warning_codes": [",".join(dict.fromkeys(note.code for note in found)) for found in warnings],
        }
        if calls.families:
            columns |= {
                "family": pd.array(calls.family, "str"),
                "family_probability": calls.family_probability,
            }
        columns |= {
            "events": self._count(self._scored & ~mutation),
            "tmb": np.where(calls.assessed, self.screening.tumors["tmb"], np.nan),
            "lab_tmb": origins["lab_tmb"].array,
            "lab_msi": origins["lab_msi"].array,
            "msi_warnings": [" ".join(["Not assessed.", *found]) if found else "" for found in of_msi],
        }
        return pd.DataFrame(columns)

    def evidence(self) -> pd.DataFrame:
        """A row per scored alteration, as in `evidence.tsv`: its evidence for its tumor's call."""
        calls = self.calls
        found, rows = calls.attribution, self.cohort.alterations[self._scored]
        places, tumors = found.index.get_indexer(rows.index), self._tumor_of[self._scored]
        evidence, attention = np.zeros((2, len(rows)), np.float32)
        for best in np.unique(calls.best):
            own = calls.best[tumors] == best
            evidence[own] = (found.evidence[:, places[own]] @ calls.centering[:, best]).sum(axis=0)
            attention[own] = found.attention[places[own]] @ calls.heads[:, best]
        evidence /= calls.temperature[tumors]
        table = rows[["sample", "chrom", "start", "ref", "alt", "gene"]].assign(
            evidence=evidence,
            attention=attention,
            kind=rows["kind"],
            name=alteration_names(rows),
            end=rows["end"],
        )
        return table.reset_index(drop=True)

    def explain(self, sample: str | None = None) -> Explanation:
        """One tumor in full; by default the first."""
        return next(self.explanations([self.cohort.samples[0] if sample is None else sample]))

    def explanations(self, samples: Iterable[str] | None = None) -> Iterator[Explanation]:
        """`explain` for these tumors, or all. Many are scored at a time, which is several times faster."""
        cohort = self.cohort if samples is None else part(self.cohort, list(samples))
        for batch in in_parts(cohort, BY_FOLD_UP_TO, per_tumor=BY_FOLD_UP_TO // 200):
            alone = (
                self if batch is self.cohort else Predictions(batch, self.options, covariates=self.covariates)
            )
            yield from alone._explanations()

    def _explanations(self) -> Iterator[Explanation]:
        calls, msi, alterations = self.calls, self.msi, self.cohort.alterations
        calls.attribution, msi.attribution  # noqa: B018
        rows = alterations.assign(name=alteration_names(alterations), hotspot=hotspots(alterations))
        scored = self._scored | (self._read_by(msi) & msi.assessed[self._tumor_of])
        derived = Columns(alterations[scored])
        mutations = rows[scored].assign(
            **{name: derived[name].array for name in ("substitution", "sbs96", "context")}
        )
        unused = rows[~scored].assign(reason=pd.array(self._reasons[~scored], "str"))
        known = pd.concat([self.covariates.inputs(self.cohort.samples), self._clinical], axis=1)
        options = replace(self.options, samples=None, tumor=None)
        tested = msi.model.metrics[msi.target.column]["groups"]
        with on_device(options.device):
            where = device()
        for tumor, sample in enumerate(self.cohort.samples):
            used, rest = (
                part[self._tumor_of[chosen] == tumor].assign(sample=sample)
                for part, chosen in ((mutations, scored), (unused, ~scored))
            )
            answer, of_msi = (
                verdict(one, tumor, used.index, withheld[tumor])
                for one, withheld in zip((calls, msi), self._withheld_notes, strict=True)
            )
            yield Explanation(
                sample=sample,
                tumor=own(self.cohort, sample),
                options=options,
                covariates=known.iloc[tumor].dropna().to_dict(),
                screening=self.screening.tumors.iloc[tumor],
                input=calls.described[tumor],
                summary=self.table.iloc[tumor],
                mutations=used,
                unused=rest,
                verdict=answer,
                msi=of_msi,
                msi_tested=answer.call in tested if answer.confident and answer.call in TYPES else None,
                notes=self._cautions[tumor],
                missing_inputs=missing_inputs.ranked(calls, tumor, self.cohort.origins.loc[sample]),
                device=where,
            )

    def __repr__(self) -> str:
        return f"Predictions({len(self.cohort.samples):,} tumors, by {self.model.manifest.title!r})"

    def _repr_html_(self) -> str:
        shown = brief(self.table).assign(warnings=self.table["warning_codes"])
        html = shown.to_html(index=False, max_rows=20, na_rep="", float_format="{:.3f}".format)
        return html + RESEARCH_ONLY
