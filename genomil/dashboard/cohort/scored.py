"""The open tumors, as the Cohort page shows them."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import pandas as pd
import streamlit as st

from genomil import examples
from genomil.dashboard import labels, page, scoring, tasks, uploads
from genomil.dashboard.catalog import Entry
from genomil.scoring.options import ScoringOptions


@dataclass(frozen=True)
class Scored:
    opened: uploads.Opened
    model: Entry

    @cached_property
    def inputs(self) -> labels.SampleInputs:
        if self.opened.simulated:
            return labels.SampleInputs(ScoringOptions(model=self.model.folder, samples=examples.known()))
        return labels.inputs(self.opened, self.model)

    @property
    def key(self) -> Hashable:
        return self.opened.key, self.model.key, self.inputs.key

    @property
    def classes(self) -> list[str]:
        return self.model.recipe.targets[0].classes

    @cached_property
    def calls(self) -> pd.DataFrame:
        return scoring.in_parts(tasks.calls, self.opened, self.model, self.inputs)

    @cached_property
    def genes(self) -> pd.DataFrame:
        return scoring.in_parts(tasks.evidence_by_gene, self.opened, self.model, self.inputs)

    def open_sample(self, sample: str) -> None:
        uploads.choose(sample)
        st.switch_page(page.script("sample"), query_params={"model": self.model.name})
