"""The sample on the page: what the user knows of it, their edits, and its explanation."""

from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from genomil.dashboard import labels, session, tasks
from genomil.dashboard.catalog import Entry
from genomil.dashboard.compat import DeltaGenerator
from genomil.dashboard.uploads import Opened
from genomil.reporting.case import Case
from genomil.scoring.options import ScoringOptions
from genomil.scoring.tumor_types import full_name

_ASSAYS = {"Tell from the file": None, "Exome or genome": False, "Gene panel": True}


@dataclass
class Edits:
    unticked: set[int] = field(default_factory=set)
    min_vaf: float = 0
    resets: int = 0
    """Part of the controls' keys, so that a reset draws them anew."""

    def reset(self) -> None:
        self.unticked, self.min_vaf, self.resets = set(), 0, self.resets + 1


class Subject:
    """Draws the controls. Each sample has its own, so that nothing carries over to another patient."""

    def __init__(self, opened: Opened, sample: str, model: Entry, place: DeltaGenerator) -> None:
        self.opened, self.sample, self.model = opened, sample, model
        self.key = opened.key, sample, model.key
        self.edits: Edits = session.remember("edits", self.key, Edits, keep=50)
        with place:
            self._labels = labels.shown()
            self._known = self._controls()

    def _control(self, name: str) -> dict[str, Any]:
        return {"key": f"{name}.{st.session_state.get('batch')}.{self.sample}", "persist_state": "session"}

    def _controls(self) -> dict[str, Any]:
        recipe, classes = self.model.recipe, self.model.recipe.targets[0].classes
        hint = "As in table" if self._labels else "Not given"
        left, right = st.columns([6, 5], gap="xsmall")
        sex = left.selectbox("Sex", ["female", "male"], index=None, placeholder=hint, **self._control("sex"))
        ages = any(covariate.column == "age" for covariate in recipe.covariates)
        age = right.number_input(
            "Age", 0, 120, None, placeholder=hint, disabled=not ages, **self._control("age")
        )
        rule_out = st.multiselect(
            "Rule out",
            sorted(classes, key=full_name),
            format_func=full_name,
            placeholder="Nothing",
            select_all=False,
            disabled=not classes,
            help="Types that the history or the stains exclude. This alone never makes a call confident.",
            **self._control(f"rule_out.{self.model.name}"),
        )
        assay = st.selectbox("Assay", _ASSAYS, **self._control("assay"))
        return {
            "sex": sex,
            "age": age if ages else None,
            "rule_out": tuple(rule_out),
            "panel": _ASSAYS[assay],
        }

    def _case(self, unticked: frozenset[int], min_vaf: float) -> Case:
        request = ScoringOptions(
            samples=self._labels.table if self._labels else None, min_vaf=min_vaf, **self._known
        )

        def explained() -> Case:
            tumor = self.opened.tumor(self.sample)
            explanation = session.in_worker(tasks.explain, tumor, self.model.folder, request, unticked)
            return Case(tumor, request, explanation, unticked)

        key = self.key, repr(request), unticked, self._labels and self._labels.key
        return session.remember("case", key, explained, keep=3)

    def case(self) -> Case:
        return self._case(frozenset(self.edits.unticked), self.edits.min_vaf)

    def unedited(self) -> Case:
        return self._case(frozenset(), 0)
