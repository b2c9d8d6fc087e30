"""The form that trains a model from the open files."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from genomil.core.errors import InputError, listing
from genomil.dashboard import catalog, labels, session, settings, uploads, widgets
from genomil.dashboard.models import running, training_job
from genomil.dashboard.models.training_job import TrainingPlan
from genomil.dashboard.widgets import text
from genomil.genome.tumor_types import full_name
from genomil.mil.features.tumors import needs_flanks
from genomil.mutations import Cohort

FEW_VALUES = 5
"""A column of numbers with no more values than this is first offered as classes: 0 and 1, or grades."""
BAGS = {
    "panel": "cancer genes",
    "exome": "the rest of the exome",
    "genes": "mutated genes",
    "context": "sequence context",
    "events": "copy number and fusions",
    "change": "kinds of change",
}
NO_FLANKS = "The files have no flanking bases: a reference genome under Reading options would add them."


def _has_flanks(cohort: Cohort) -> bool:
    return bool(cohort.table["five"].ne("").any())


def _target(table: labels.Labels) -> dict[str, Any]:
    column = st.selectbox(
        "Column to predict", table.columns, key=f"train.column.{table.key}", persist_state="session"
    )
    values = training_job.distinct_numbers(table.table[column])
    number = values > 2 and st.toggle(
        "It is a number, not a class",
        values > FEW_VALUES,
        key=f"train.number.{table.key}.{column}",
        persist_state="session",
    )
    return {"column": column, "kind": "number" if number else "classes"}


def _plan(opened: uploads.Opened, table: labels.Labels) -> TrainingPlan:
    flanked = _has_flanks(opened.cohort)
    designs = {
        entry.name: entry
        for entry in catalog.models(["mil"], weights=True)
        if flanked or not all(map(needs_flanks, entry.recipe.bags))
    }
    first, second, third = st.columns(3)
    with first:
        target = _target(table)
    name = second.selectbox(
        "Design",
        ["", *designs],
        format_func=lambda name: (
            f"Like {designs[name].title}" if name else "A small one, for all that the files hold"
        ),
        key="train.design",
        persist_state="session",
    )
    like = designs.get(name)
    tune = like and second.toggle(
        "Start from its weights",
        help="Fine-tuning needs fewer tumors than starting afresh.",
        key="train.tune",
        persist_state="session",
    )
    steps = third.number_input(
        "Training steps for each fold", 10, 100_000, 400, 100, key="train.steps", persist_state="session"
    )
    known = session.remember(
        "clinical inputs",
        (table.key, target["column"]),
        partial(training_job.clinical_inputs, table.table, target["column"]),
    )
    use = len(known.columns) and third.toggle(
        f"Use {' and '.join(known.columns)} too", key="train.inputs", persist_state="session"
    )
    inputs = known if use else known[[]]
    start = (like.name if like.shipped else str(like.folder)) if like and tune else None
    recipe = training_job.recipe(
        like.recipe if like else None, start, target=target, inputs=inputs.columns.tolist(), steps=steps
    )
    return TrainingPlan(opened.cohort, table.table.assign(**inputs), recipe)


def _checked(plan: TrainingPlan, key: tuple) -> list[str]:
    """Draw what training would use and leave out. Gives the classes."""
    key = *key, repr({part: value for part, value in plan.settings.items() if part != "fit"})
    work = partial(session.in_worker, training_job.check, plan, doing="Checking…")
    notes, sizes, classes, bags = session.remember("training check", key, work, keep=4)
    st.subheader("Before training", anchor=False)
    left, right = st.columns(2, gap="medium")
    with left:
        warnings = [note for note in notes if note.code != "empty_bag"]
        for note in warnings:
            st.warning(text(note))
        if not warnings:
            st.success("Every sample has a label, no two look alike, and no class is too small.")
        reads = f"The model will read: {listing([BAGS.get(name, name) for name in bags])}."
        st.markdown(text(reads if _has_flanks(plan.cohort) else f"{reads} {NO_FLANKS}"))
    with right:
        guide = (
            f"{sizes['All'].sum():,} samples will be used. Each fold is scored by a copy of the model "
            "that is trained on the others."
        )
        widgets.table(sizes, "training-samples", guide=guide, height="content" if len(sizes) < 8 else 280)
    return classes


def show() -> None:
    if not settings.allowed("training"):
        st.info(settings.refusal("training"))
        return
    st.markdown(
        "Give your tumors' files and a table of their labels. The model is cross-validated by patient, "
        "kept in the data folder, and gets the same pages as the shipped ones."
    )
    left, right = st.columns(2, gap="medium")
    if not (opened := uploads.uploaded(place=left)):
        right.info("The label table comes next: a `sample` column, and a column of what to predict.")
        return
    with right:
        table = labels.uploader()
    if not table:
        return
    if not table.columns:
        raise InputError("The label table has no column of labels.")
    plan = _plan(opened, table)
    classes, (target,) = _checked(plan, (opened.key, table.key)), plan.settings["targets"]
    with st.form("train", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        if len(classes) == 2:
            positive = st.selectbox(
                "Positive class",
                classes[::-1],
                format_func=full_name,
                help="The class that you are looking for. Average precision is measured for it.",
                width=240,
            )
            target = target | {"kind": "binary", "classes": sorted(classes, key=positive.__eq__)}
        name = st.text_input("Name of the new model", target["column"], max_chars=60, width=320).strip()
        if st.form_submit_button("Train", type="primary", disabled=running.folder() is not None):
            running.start(name, replace(plan, settings=plan.settings | {"title": name, "targets": [target]}))
