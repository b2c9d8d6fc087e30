"""What the research pages share: a model, and its stored results or those of the open files."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

import numpy as np
import streamlit as st

from genomil.dashboard import catalog, labels, pickers, research_tasks, session, uploads, widgets
from genomil.dashboard.catalog import Entry
from genomil.explain.results import Results, load_results
from genomil.mutations import Cohort

Result = TypeVar("Result")
SOURCES = {"training": "Training results", "files": "Your files"}
FOLD = "One of the copies of the model, each trained without a part of the patients."
HEAD = "A model attends to alterations in several ways at once. Each way is a head, mostly one per class."
MUTATIONS = 100_000
"""Of more than this, clusters and attention come from a random set of the tumors."""


@lru_cache(maxsize=8)
def _stored(folder: Path, key: Hashable) -> Results:
    return load_results(folder)


def stored(model: Entry) -> Results:
    return _stored(model.folder, model.key) if model.manifest.kind == "mil" else {}


def with_table(*names: str) -> list[Entry]:
    """The ATGC models whose results have one of these tables."""
    files = {f"results/{name}.parquet" for name in names}
    return [model for model in catalog.models(["mil"]) if files & model.manifest.files.keys()]


def can_score(model: Entry) -> bool:
    return model.manifest.kind == "mil" and model.manifest.has_weights


def _some(cohort: Cohort) -> Cohort:
    sizes = cohort.table["sample"].value_counts(sort=False).sample(frac=1, random_state=0)
    return (
        cohort
        if sizes.sum() <= MUTATIONS
        else cohort.select(sizes.index[np.cumsum(sizes) - sizes < MUTATIONS])
    )


@dataclass(frozen=True)
class View:
    model: Entry
    opened: uploads.Opened | None
    """The files that are shown; None for what training stored."""

    @property
    def inputs(self) -> labels.SampleInputs:
        """As on the Sample and Cohort pages."""
        assert self.opened
        return labels.inputs(self.opened, self.model)

    @property
    def whose(self) -> str:
        if self.opened is None:
            return f"{self.model.title}: its training data, out of fold"
        count = len(self.opened.samples)
        return f"{self.model.title}: your files ({count:,} {'tumor' if count == 1 else 'tumors'})"

    def remember(self, name: str, key: Hashable, compute: Callable[[], Result], *, keep: int = 4) -> Result:
        known = labels.held()
        source = self.opened and (self.opened.key, known and known.key, self.inputs.key)
        return session.remember(f"research.{name}", (self.model.key, source, key), compute, keep=keep)

    @property
    def results(self) -> Results:
        if self.opened is None:
            return stored(self.model)
        load = self.opened.load

        def work() -> Results:
            arguments = _some(load()), self.inputs.options
            return session.in_worker(
                research_tasks.results, *arguments, doing="Running each fold on your files…"
            )

        return self.remember("results", None, work, keep=2)


def _source(model: Entry, opened: uploads.Opened) -> str:
    """Training results or the open files. Where the files were asked for and cannot be shown, say so."""
    if can_score(model) and not opened.simulated:
        with st.sidebar:
            return pickers.choice(
                "Show",
                list(SOURCES),
                "show",
                default="files" if len(opened.samples) > 1 else "training",
                lasting=True,
                widget=st.radio,
                format_func=SOURCES.get,
                help="Training results are from the patients that each fold left out.",
            )
    wanted = pickers.chosen("show", list(SOURCES))
    if wanted == "files" or (wanted is None and not opened.simulated):
        why = "A link or a reload carries no files" if opened.simulated else "This model cannot score files"
        st.info(f"{why}, so these are the model's training results, not your files.")
    return "training"


def choose(models: list[Entry], *, labelled: bool = False) -> tuple[View, uploads.Opened]:
    """Draw the sidebar. Also gives the session's tumors: the examples, if the user has opened none."""
    files = st.sidebar.container()
    with st.sidebar:
        model = pickers.model(models)
    opened = uploads.current(model if can_score(model) else None, place=files)
    usable = can_score(model) and not opened.simulated
    if usable and (labelled or model.recipe.covariates):
        with files:
            labels.uploader()
    view = View(model, opened if _source(model, opened) == "files" else None)
    widgets.showing(view.whose)
    if view.opened:
        # So that a link to this page tells whose figures it was meant to show.
        st.query_params["show"] = "files"
    if view.opened and len(opened.cohort.table) > MUTATIONS:
        st.sidebar.caption(
            f"Clusters and attention use a random set of your tumors, with {MUTATIONS:,} mutations."
        )
    return view, opened
