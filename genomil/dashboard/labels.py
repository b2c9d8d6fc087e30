"""The session's label table. It goes with the open mutation files, and is closed with them."""

import uuid
from collections.abc import Hashable
from typing import NamedTuple

import pandas as pd
import streamlit as st

from genomil.core.errors import InputError
from genomil.core.notes import Note
from genomil.dashboard import session, uploads
from genomil.dashboard.catalog import Entry
from genomil.dashboard.uploads import Opened
from genomil.dashboard.widgets import text
from genomil.evaluation.labelled import ROLES, as_classes, label_column
from genomil.mutations import Upload, read_labels
from genomil.mutations.covariates import read_covariates
from genomil.scoring.options import ScoringOptions

UNUSABLE = "unusable_sample_table"


class Labels(NamedTuple):
    file: str
    table: pd.DataFrame
    key: str

    @property
    def columns(self) -> list[str]:
        """Those that can hold a label, the likeliest first."""
        names = [name for name in self.table if name not in ROLES]
        return sorted(names, key=lambda name: name.casefold() in ("sex", "age"))


def held() -> Labels | None:
    labels = st.session_state.get("labels")
    return labels if isinstance(labels, Labels) else None


def measured(known: Labels, model: Entry) -> dict[str, str | None]:
    """Under `name`, the column that the model is measured against. Set it to choose another."""
    target, key = model.recipe.targets[0], (known.key, model.key)
    return session.remember("label column", key, lambda: {"name": label_column(known.table, target)}, keep=8)


class SampleInputs(NamedTuple):
    """What the table gives a model."""

    options: ScoringOptions
    key: Hashable = None
    """Changes only when the answers would."""
    notes: tuple[Note, ...] = ()
    clinical: pd.DataFrame | None = None
    """By sample: sex, age, biopsy_site and histology."""


def _inputs(table: pd.DataFrame, column: str | None, samples: list[str], model: Entry) -> SampleInputs:
    target, bare = model.recipe.targets[0], ScoringOptions(model=model.folder)
    # Diagnoses in a column called histology would rule out the wrong answers.
    if column and (
        not target.classes or 2 * as_classes(table[column], target).count() > table[column].count()
    ):
        table = table.drop(columns=column)
    try:
        covariates = read_covariates(table, model.recipe.covariates)
        notes = tuple(covariates.notes(samples))
    except InputError as error:
        return SampleInputs(bare, None, (Note(f"{error} It is not used in scoring.", UNUSABLE),))
    clinical = covariates.clinical(samples)
    given = pd.concat([clinical, covariates.inputs(samples)], axis=1)
    if given.isna().all(axis=None):
        return SampleInputs(bare, None, notes)
    options = ScoringOptions(model=model.folder, samples=table)
    return SampleInputs(options, pd.util.hash_pandas_object(given).sum(), notes, clinical.set_axis(samples))


def inputs(opened: Opened, model: Entry) -> SampleInputs:
    """The same on every page. A table that cannot be used gives a note, and holds up nothing."""
    if not (known := held()):
        return SampleInputs(ScoringOptions(model=model.folder))
    column = measured(known, model)["name"]
    key = known.key, column, opened.key, model.key
    return session.remember("sample inputs", key, lambda: _inputs(known.table, column, opened.samples, model))


def _take(files: list[Upload]) -> None:
    (file,), key = files, uuid.uuid4().hex
    try:
        st.session_state["labels"] = Labels(file.name, read_labels(file), key)
    except InputError as error:
        st.session_state["labels"] = str(error)
    st.session_state["labels.key"] = key


def uploader() -> Labels | None:
    uploads.uploader(
        "Label table",
        f"labels.{st.session_state.get('labels.key')}",
        _take,
        help="A `sample` column, the labels, and optionally `patient`, `fold`, `sex`, `age`, "
        "`biopsy_site` and `histology`.",
    )
    if isinstance(problem := st.session_state.get("labels"), str):
        st.error(text(problem))
    return shown()


def shown() -> Labels | None:
    """`held`, with a line that names it and a button that closes it."""
    if labels := held():
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.caption(f"Open: {text(labels.file)}, {len(labels.table):,} rows", width="content")
            st.button(
                "Close the table",
                type="tertiary",
                icon=":material/close:",
                on_click=st.session_state.pop,
                args=["labels"],
            )
    return labels
