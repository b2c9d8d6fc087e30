"""The open tumors, scored part by part."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from genomil.dashboard import session
from genomil.dashboard.catalog import Entry
from genomil.dashboard.labels import SampleInputs
from genomil.dashboard.uploads import Opened
from genomil.mutations import Cohort
from genomil.scoring.options import ScoringOptions

TUMORS_AT_ONCE = 1_000
"""Other sessions get their turn at the worker between parts."""
Task = Callable[[Cohort, ScoringOptions], pd.DataFrame]


def in_parts(task: Task, opened: Opened, model: Entry, inputs: SampleInputs) -> pd.DataFrame:
    """The task's tables, stacked. A click while this runs loses only the part in hand."""
    key, samples = (opened.key, model.key, inputs.key), opened.samples

    def whole() -> pd.DataFrame:
        parts: list[pd.DataFrame] = session.remember("parts", (task.__name__, key), list)
        bar = st.empty()
        for first in range(TUMORS_AT_ONCE * len(parts), len(samples), TUMORS_AT_ONCE):
            if len(samples) > TUMORS_AT_ONCE:
                bar.progress(first / len(samples), f"{first:,} of {len(samples):,} tumors")
            part = opened.cohort.select(samples[first : first + TUMORS_AT_ONCE])
            parts.append(session.score(task, part, inputs.options))
        bar.empty()
        return pd.concat(parts, ignore_index=True)

    with st.container():
        return session.remember(task.__name__, key, whole, keep=4)
