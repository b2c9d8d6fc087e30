"""A cohort, scored: the table of calls, the evidence behind them, and each tumor's explanation."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Self

import numpy as np
import pandas as pd

from genomil.core.arrays import device, on_device
from genomil.core.errors import listing
from genomil.core.notes import Note
from genomil.genome.panels import panel_genes
from genomil.genome.tumor_types import TYPES
from genomil.mil.features.tumors import Tumors
from genomil.mil.model import Model, load_model
from genomil.mil.preparation import prepare
from genomil.mutations import Cohort, alteration_names, annotate, hotspots
from genomil.mutations.covariates import CLINICAL, Covariates, read_covariates
from genomil.mutations.screening import Screening, screen
from genomil.scoring import edits, missing_inputs
from genomil.scoring.calls import Calls
from genomil.scoring.evidence import BY_FOLD_UP_TO
from genomil.scoring.explanation import RESEARCH_ONLY, Explanation
from genomil.scoring.notes import WITHHELD
from genomil.scoring.options import DEFAULT_MODEL, MSI_MODEL, ScoringOptions
from genomil.scoring.parts import in_parts, own, part
from genomil.scoring.usage import Usage
from genomil.scoring.verdict import verdict
from genomil.scoring.warnings import cautions, withheld

INDETERMINATE = "indeterminate"
_DERIVED = "substitution", "sbs96", "context"


def brief(table: pd.DataFrame) -> pd.DataFrame:
    """The columns of `Predictions.table` that a glance needs."""
    msi = table["msi_call"].mask(table["msi_probability"].isna(), "not assessed")
    shown = table.filter(items=["sample", "call", "probability", "confident", "family", "value"])
    return shown.dropna(axis=1, how="all").assign(msi=msi)


@lru_cache(maxsize=16)
def _without_table(model: Model, **given: object) -> Covariates:
    """A what-if asks for the same again and again."""
    return read_covariates(None, model.recipe.covariates, **given)


def covariates_for(options: ScoringOptions) -> Covariates:
    model = load_model(options.model or DEFAULT_MODEL)
    given = {role: getattr(options, role) for role in CLINICAL}
    if options.samples is None:
        return _without_table(model, **given)
    return read_covariates(options.samples, model.recipe.covariates, **given)


def _unused_details(options: ScoringOptions) -> Iterator[Note]:
    """Those that are no input of the model, and can rule out none of its classes."""
    model = load_model(options.model or DEFAULT_MODEL)
    for role in CLINICAL:
        if (value := getattr(options, role)) is None or edits.can_rule_out(
            role, model.recipe.targets[0].classes
        ):
            continue
        alone = _without_table(model, **{role: value})
        if alone.clinical([""])[role].notna().any() and alone.inputs([""]).empty:
            text = f"This model does not use the {role.replace('_', ' ')}, so that changes no probability."
            yield Note(text, "detail_not_used", option=role)


def option_notes(options: ScoringOptions, covariates: Covariates, samples: list[str]) -> list[Note]:
    """What was not used of the options. A sample table that matches no sample is refused."""
    notes = [*covariates.notes(samples), *_unused_details(options)]
    if options.genes is not None and (unknown := panel_genes(options.genes).unknown):
        text = f"These words of the gene list name no known gene: {listing(unknown, 10)}."
        notes.append(Note(text, "unknown_genes", option="genes"))
    return notes


def _sharing_columns(tumors: Tumors, other: Tumors) -> Tumors:
    """Where two models read the same mutations, what is derived from those is derived once."""
    columns = other.plain.columns
    if not columns.index.equals(tumors.plain.columns.index):
        return tumors
    plain, flanked = (replace(rows, columns=columns) for rows in (tumors.plain, tumors.flanked))
    return replace(tumors, plain=plain, flanked=flanked)


def _where(rows: pd.DataFrame, chosen: np.ndarray) -> pd.DataFrame:
    """With no copy where all are chosen."""
    return rows if chosen.all() else rows[chosen]


class Predictions:
    """Scores lazily: `explain` touches one tumor only. `covariates` spares reading a sample table again."""

    def __init__(
        self, cohort: Cohort, options: ScoringOptions | None = None, *, covariates: Covariates | None = None
    ) -> None:
        self.cohort, self.options = annotate(cohort), options or ScoringOptions()
        self.model = load_model(self.options.model or DEFAULT_MODEL)
        self.covariates = covariates or covariates_for(self.options)

    @cached_property
    def _known(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Each tumor's clinical details, and the model's inputs. A lab's report may supply the sex."""
        samples = self.cohort.samples
        clinical, inputs = self.covariates.clinical(samples), self.covariates.inputs(samples)
        stated = np.where(clinical["sex"].isna(), self.cohort.origins["sex"].loc[samples], "")
        for sex in set(stated) - {""}:
            clinical.loc[stated == sex, "sex"] = sex
            for column, value in _without_table(self.model, sex=sex).inputs([""]).iloc[0].items():
                inputs.loc[stated == sex, column] = value
        return clinical, inputs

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
        if damage.any() and damage[calls.used].any():
            cleaned = replace(screening, excluded=screening.excluded.astype(object).mask(damage, "left_out"))
            calls.undamaged = prepare(model.recipe, self._edited, cleaned, inputs)
        return calls

    @cached_property
    def calls(self) -> Calls:
        """Of the model's first target."""
        clinical, inputs = self._known
        calls = self._calls(self.model, inputs)
        if calls.target.classes:
            calls.ruled_out, calls.doubts["other_histology"] = edits.ruled_out(
                calls.names, self.options.rule_out, clinical
            )
        return calls

    @cached_property
    def msi(self) -> Calls:
        no_inputs = pd.DataFrame(index=range(len(self.cohort.samples)))
        calls = self._calls(load_model(MSI_MODEL), no_inputs)
        return replace(calls, tumors=_sharing_columns(calls.tumors, self.calls.tumors), declines=True)

    def prepared(self) -> Self:
        """With all done that comes before the networks."""
        self.calls, self.msi, self._usage.reasons  # noqa: B018
        return self

    @cached_property
    def _usage(self) -> Usage:
        excluded = self.screening.excluded
        return Usage(self.cohort, self.calls, [excluded[excluded.array != ""], self._left_out])

    @cached_property
    def _withheld(self) -> list[list[list[Note]]]:
        """The model's notes for each tumor, and the MSI model's."""
        return [withheld(calls, self._usage) for calls in (self.calls, self.msi)]

    @cached_property
    def _cautions(self) -> list[list[Note]]:
        unclear = self.covariates.unclear(self.cohort.samples)
        return cautions(self._usage, self.screening.tumors, self._known[0]["age"], unclear)

    @cached_property
    def notes(self) -> list[Note]:
        """Those about the options, and not about one tumor's answer."""
        return option_notes(self.options, self.covariates, self.cohort.samples)

    @cached_property
    def warnings(self) -> pd.DataFrame:
        """A row per tumor and warning: sample, code, text, and whether it `withholds` confidence."""
        per_tumor = zip(self.cohort.samples, self._withheld[0], self._cautions, strict=True)
        rows = [
            (sample, note.code, str(note), note.code in WITHHELD)
            for sample, reasons, others in per_tumor
            for note in reasons + others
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
        usage, first = self._usage, dict(calls.table().items())
        columns = {"sample": self.cohort.samples, "mutations": usage.count(usage.scored & usage.mutation)}
        columns |= {name: column for name, column in first.items() if not name.startswith("p_")}
        columns["msi_probability"] = np.where(msi.assessed, msi.probabilities[:, 1], np.nan)
        columns["msi_call"] = np.where(msi.confident, np.array(msi.names)[msi.best], INDETERMINATE)
        columns |= first
        for index, target in list(enumerate(self.model.recipe.targets))[1:]:
            columns |= {f"{target.column}_{name}": it for name, it in calls.of_target(index).table().items()}
        if calls.target.classes:
            columns["differential"] = self._differentials()
        reasons, of_msi = self._withheld
        warnings = [one + other for one, other in zip(reasons, self._cautions, strict=True)]
        columns |= {
            "scored_by": [
                f"fold {fold + 1}, which left this patient out" if fold >= 0 else "all folds"
                for fold in calls.folds.tolist()
            ],
            "input": np.where(calls.assessed, calls.described, ""),
            "warnings": [" ".join(found) for found in warnings],
            "warning_codes": [",".join(dict.fromkeys(note.code for note in found)) for found in warnings],
        }
        if calls.families:
            columns |= {
                "family": pd.array(calls.family, "str"),
                "family_probability": calls.family_probability,
            }
        columns |= {
            "events": usage.count(usage.scored & ~usage.mutation),
            "tmb": np.where(calls.assessed, self.screening.tumors["tmb"], np.nan),
            "lab_tmb": origins["lab_tmb"].array,
            "lab_msi": origins["lab_msi"].array,
            "msi_warnings": [" ".join(["Not assessed.", *found]) if found else "" for found in of_msi],
        }
        return pd.DataFrame(columns)

    def evidence(self) -> pd.DataFrame:
        """A row per scored alteration, as in `evidence.tsv`: its evidence for its tumor's call."""
        calls, usage = self.calls, self._usage
        found, rows = calls.attribution, self.cohort.alterations[usage.scored]
        places, tumors = calls.used.get_indexer(rows.index), usage.tumor[usage.scored]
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
            end=rows["end"].astype("Int64").mask(rows["end"] == 0),
        )
        return table.reset_index(drop=True)

    def explain(self, sample: str | None = None) -> Explanation:
        """One tumor in full; by default the first."""
        return next(self.explanations([self.cohort.samples[0] if sample is None else sample]))

    def explanations(self, samples: Iterable[str] | None = None) -> Iterator[Explanation]:
        """`explain` for these tumors, or all. Many are scored at a time, which is several times faster."""
        cohort = self.cohort if samples is None else part(self.cohort, list(samples))
        for batch in in_parts(cohort, BY_FOLD_UP_TO, per_tumor=BY_FOLD_UP_TO // 200):
            if batch is self.cohort and len(batch.table) <= BY_FOLD_UP_TO:
                yield from self._explanations()
            else:
                # As a list, so that the networks' arrays are freed before the first is used.
                yield from list(Predictions(batch, self.options, covariates=self.covariates)._explanations())

    def _explanations(self) -> Iterator[Explanation]:
        calls, msi, usage, alterations = self.calls, self.msi, self._usage, self.cohort.alterations
        rows = alterations.assign(
            sample=alterations["sample"].astype("str"),
            name=alteration_names(alterations),
            hotspot=hotspots(alterations),
        )
        # Before anything asks for the outputs, which would take a pass of their own.
        calls.attribution, msi.attribution  # noqa: B018
        scored = usage.scored | (alterations.index.isin(msi.used) & msi.assessed[usage.tumor])
        derived = calls.tumors.plain.columns
        places = derived.index.get_indexer(rows.index[scored])
        mutations = _where(rows, scored).assign(
            **{name: derived[name].array.take(places, allow_fill=True, fill_value="") for name in _DERIVED}
        )
        unused = rows[~scored].assign(reason=pd.array(usage.reasons[~scored], "str"))
        known = pd.concat(self._known[::-1], axis=1)
        options = replace(self.options, samples=None, tumor=None)
        tested = msi.model.metrics[msi.target.column]["groups"]
        with on_device(options.device):
            where = device()
        for tumor, sample in enumerate(self.cohort.samples):
            used = _where(mutations, usage.tumor[scored] == tumor)
            answer, of_msi = (
                verdict(one, tumor, used.index, reasons[tumor])
                for one, reasons in zip((calls, msi), self._withheld, strict=True)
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
                unused=_where(unused, usage.tumor[~scored] == tumor),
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
