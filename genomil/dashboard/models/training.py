"""Training a model from the page."""

import threading
from functools import partial

import streamlit as st

from genomil.core.errors import InputError
from genomil.dashboard import catalog, job_view, labels, page, session, settings, uploads, widgets
from genomil.dashboard.jobs import Job
from genomil.dashboard.models import model_store, training_job
from genomil.dashboard.models.training_job import TrainingPlan
from genomil.dashboard.widgets import text

# The server's, not a session's: whoever may train finds the run again after closing the tab.
_latest: list[Job] = []
_starting = threading.Lock()


def _running() -> bool:
    return any(job.state == "running" for job in _latest)


def _start(name: str, plan: TrainingPlan) -> None:
    with _starting:
        if _running():
            raise InputError("Another model is being trained. Wait for it, or cancel it.")
        _latest[:] = [Job(f"Training {name}", partial(training_job.run, plan, model_store.place_for(name)))]


def status() -> None:
    """The latest run, whoever started it."""
    for job in _latest if settings.allowed("training") else ():
        if job_view.show(job) and job.result.exists():
            with st.container(horizontal=True, vertical_alignment="center"):
                st.success(f"{text(job.title)} has finished.")
                link = {"model": f"own/{job.result.name}"}
                st.page_link(
                    page.script("folds"),
                    label="See how it did",
                    icon=":material/arrow_forward:",
                    query_params=link,
                )
        elif job.state in ("failed", "cancelled"):
            st.caption("Its finished folds are kept. The same files, settings and name go on from there.")


def _settings(table: labels.Labels) -> dict:
    designs = {entry.title: entry for entry in catalog.models(["mil"], weights=True)}
    first, second, third = st.columns(3)
    column = first.selectbox("Column to predict", table.columns)
    number = first.toggle("It is a number, not a class")
    like = designs[second.selectbox("Design it like", designs)]
    tune = second.toggle(
        "Start from its weights", help="Fine-tuning needs fewer tumors than starting afresh."
    )
    steps = third.number_input("Training steps for each fold", 10, 100_000, 400, 100)
    usable = [name for name in table.columns if name.lower() in ("sex", "age") and name != column]
    inputs = usable if usable and third.toggle(f"Use {' and '.join(usable)} too") else []
    start = (like.name if like.shipped else str(like.folder)) if tune else None
    return training_job.recipe(
        like.recipe, start, title="", column=column, number=number, inputs=inputs, steps=steps
    )


def show() -> None:
    if not settings.allowed("training"):
        st.info(settings.refusal("training"))
        return
    st.markdown(
        "Give your tumors' mutations and a table of their labels. The model is cross-validated by patient, "
        "kept in the data folder, and gets the same pages as the shipped ones."
    )
    left, right = st.columns(2, gap="medium")
    if not (opened := uploads.uploaded(place=left)):
        return
    with right:
        table = labels.uploader()
    if not table:
        return
    if not table.columns:
        raise InputError("The label table has no column of labels.")
    recipe = _settings(table)
    key = opened.key, table.key, repr([recipe.get(part) for part in ("targets", "covariates", "start_from")])
    plan = TrainingPlan(opened.cohort, table.table, recipe)
    notes, sizes = session.remember(
        "training check", key, partial(session.in_worker, training_job.check, plan, doing="Checking…")
    )

    st.subheader("Before training", anchor=False)
    for note in notes:
        st.warning(text(note))
    if not notes:
        st.success("Every sample has a label, no two look alike, and no class is too small.")
    widgets.table(sizes, "training-samples", guide="The samples that will be used.", width="content")
    with st.form("train", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input(
            "Name of the new model", recipe["targets"][0]["column"], max_chars=60, width=320
        ).strip()
        asked = st.form_submit_button("Train", type="primary", disabled=_running())
    if asked:
        if not name:
            raise InputError("Give the model a name.")
        _start(name, TrainingPlan(plan.cohort, plan.labels, recipe | {"title": name}))
        st.rerun()
