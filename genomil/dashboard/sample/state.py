"""The sample on the page: what the user knows of it, their edits, and its explanation."""

from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from genomil import examples
from genomil.dashboard import labels, session, tasks
from genomil.dashboard.catalog import Entry
from genomil.dashboard.uploads import Opened
from genomil.dashboard.widgets import text
from genomil.genome.panels import panels
from genomil.genome.tumor_types import HISTOLOGIES, full_name
from genomil.mutations.clinical_words import BIOPSY_SITES
from genomil.scoring.edits import can_rule_out
from genomil.scoring.explanation import Explanation
from genomil.scoring.options import ScoringOptions

_ASSAYS = {"Exome or genome": False, "Gene panel": True}
_OWN_GENES = "My own gene list"


@dataclass
class Edits:
    """Alterations go by their index in the tumor's `alterations`."""

    leave_out: set[int] = field(default_factory=set)
    keep: set[int] = field(default_factory=set)
    min_vaf: float = 0
    resets: int = 0
    """Part of the controls' keys, so that a reset draws them anew."""

    def __bool__(self) -> bool:
        return bool(self.leave_out or self.keep or self.min_vaf)

    def reset(self) -> None:
        self.leave_out, self.keep, self.min_vaf, self.resets = set(), set(), 0, self.resets + 1


class Subject:
    """Draws the controls. Each sample has its own, so that nothing carries over to another patient."""

    def __init__(self, opened: Opened, sample: str, model: Entry) -> None:
        self.opened, self.sample, self.model = opened, sample, model
        self.key = opened.key, sample, model.key
        self.edits: Edits = session.remember("edits", self.key, Edits, keep=50)
        self._table = labels.inputs(opened, model)
        self._options = replace(self._table.options, **self._controls())
        for note in self._table.notes:
            # The others are about the table as a whole, or come with the sample's own answer.
            if note.code == labels.UNUSABLE:
                st.warning(text(note))

    def _control(self, name: str) -> dict[str, Any]:
        # A lone tumor keeps its controls when it is renamed.
        whose = self.sample if len(self.opened.samples) > 1 else ""
        return {"key": f"{name}.{st.session_state.get('batch')}.{whose}", "persist_state": "session"}

    def _stated(self) -> dict[str, str]:
        """What the label table or the lab's file says. It holds while its control is empty."""
        stated = {"sex": self.opened.tumor(self.sample).origins["sex"].iloc[0]}
        if self._table.clinical is not None:
            stated |= self._table.clinical.loc[self.sample].dropna().to_dict()
        return {
            name: f"{value:.3g}" if name == "age" else value for name, value in stated.items() if value != ""
        }

    def _controls(self) -> dict[str, Any]:
        recipe, classes = self.model.recipe, self.model.recipe.targets[0].classes
        known = examples.CASES[self.sample].known if self.opened.simulated else {}
        hints, inputs = self._stated(), [covariate.column.casefold() for covariate in recipe.covariates]
        places = st.columns([5, 4, 6, 7, 7, 7], gap="xsmall")

        def choice(place: int, label: str, name: str, options: list[str], **settings: Any) -> str | None:
            settings = (
                {"placeholder": hints.get(name, "Not given"), "index": None} | settings | self._control(name)
            )
            if name in known and not settings.get("disabled"):
                st.session_state.setdefault(settings["key"], known[name])
            return places[place].selectbox(label, options, **settings)

        options: dict[str, Any] = {
            "sex": choice(0, "Sex", "sex", ["female", "male"]),
            "age": places[1].number_input(
                "Age",
                0,
                120,
                None,
                placeholder=hints.get("age", "Years"),
                help=None if "age" in inputs else "This model does not use it.",
                **self._control("age"),
            ),
            "biopsy_site": choice(
                2,
                "Biopsy site",
                "biopsy_site",
                BIOPSY_SITES,
                help="Where the metastasis lies. Leave it empty for a primary tumor.",
                disabled="biopsy_site" not in inputs,
            ),
            "histology": choice(
                3,
                "Microscope",
                "histology",
                list(HISTOLOGIES),
                help="What the slides showed. It rules out the types that cannot look so.",
                disabled=not can_rule_out("histology", classes),
            ),
            "rule_out": places[4].multiselect(
                "Rule out",
                sorted(classes, key=full_name),
                format_func=full_name,
                placeholder="Nothing",
                select_all=False,
                disabled=not classes,
                help="Types that the history or the stains exclude. This alone never makes a call confident.",
                **self._control(f"rule_out.{self.model.name}"),
            ),
        }
        assay = choice(
            5,
            "Assay",
            "genes",
            [*_ASSAYS, *panels(), _OWN_GENES],
            placeholder="Tell from the file",
            help="Name the panel, so that a gene that it lacks counts as unknown and not as unaltered.",
        )
        if assay == _OWN_GENES:
            genes = st.text_input("The panel's genes", placeholder="ALK, APC, BRAF", **self._control("list"))
            return options | {"panel": True, "genes": [genes] if genes.strip() else None}
        return options | ({"panel": _ASSAYS[assay]} if assay in _ASSAYS else {"genes": assay and [assay]})

    def _explained(self, options: ScoringOptions) -> Explanation:
        def explain() -> Explanation:
            return session.score(tasks.explain, self.opened.tumor(self.sample), options)

        return session.remember("explanation", (self.key, repr(options), self._table.key), explain, keep=3)

    def explanation(self) -> Explanation:
        leave_out, keep = sorted(self.edits.leave_out), sorted(self.edits.keep)
        edits = {"leave_out": leave_out, "keep": keep, "min_vaf": self.edits.min_vaf} if self.edits else {}
        return self._explained(replace(self._options, **edits))  # type: ignore[arg-type]

    def unedited(self) -> Explanation:
        return self._explained(self._options)
