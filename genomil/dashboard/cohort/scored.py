"""The open tumors, scored part by part."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property

import pandas as pd
import streamlit as st

from genomil import examples
from genomil.dashboard import labels, page, session, tasks, uploads
from genomil.dashboard.catalog import Entry
from genomil.mutations import Cohort
from genomil.scoring.options import ScoringOptions

# Other sessions get their turn at the worker between parts.
TUMORS_AT_ONCE = 1_000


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

    def _in_parts(self, task: Callable[[Cohort, ScoringOptions], pd.DataFrame]) -> pd.DataFrame:
        """A click while this runs loses only the part in hand."""

        def whole() -> pd.DataFrame:
            parts: list[pd.DataFrame] = session.remember(f"parts.{task.__name__}", self.key, list)
            bar, samples = st.empty(), self.opened.samples
            for first in range(TUMORS_AT_ONCE * len(parts), len(samples), TUMORS_AT_ONCE):
                if len(samples) > TUMORS_AT_ONCE:
                    bar.progress(first / len(samples), f"{first:,} of {len(samples):,} tumors")
                part = self.opened.cohort.select(samples[first : first + TUMORS_AT_ONCE])
                parts.append(session.in_worker(task, part, self.inputs.options))
            bar.empty()
            return pd.concat(parts, ignore_index=True)

        with st.container():
            return session.remember(f"cohort.{task.__name__}", self.key, whole)

    @cached_property
    def calls(self) -> pd.DataFrame:
        return self._in_parts(tasks.calls)

    @cached_property
    def genes(self) -> pd.DataFrame:
        return self._in_parts(tasks.evidence_by_gene)

    def open_sample(self, sample: str) -> None:
        uploads.choose(sample)
        st.switch_page(page.script("sample"), query_params={"model": self.model.name})
