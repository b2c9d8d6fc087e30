"""The server's one training run. Whoever may train finds it again after closing the tab."""

import threading
from functools import partial
from pathlib import Path

import streamlit as st

from genomil.core.errors import InputError
from genomil.dashboard import job_view, page, settings
from genomil.dashboard.jobs import Job
from genomil.dashboard.models import model_store, training_job
from genomil.dashboard.models.training_job import TrainingPlan
from genomil.dashboard.widgets import text

_latest: list[tuple[Job, Path]] = []
_starting = threading.Lock()


def folder() -> Path | None:
    """Of the model that is being trained now."""
    return next((out for job, out in _latest if job.state == "running"), None)


def start(name: str, plan: TrainingPlan) -> None:
    try:
        with _starting:
            if not name:
                raise InputError("Give the model a name.")
            if folder():
                raise InputError("Another model is being trained. Wait for it, or cancel it.")
            out = model_store.place_for(name)
            _latest[:] = [(Job(f"Training {name}", partial(training_job.run, plan, out)), out)]
    except InputError as error:
        st.bottom.error(text(error))
    else:
        st.rerun()


def _dismiss(job: Job) -> None:
    with _starting:
        _latest[:] = [run for run in _latest if run[0] is not job]


def status() -> None:
    """The latest run, whoever started it, pinned to the foot of the window."""
    for job, out in list(_latest) if settings.allowed("training") else ():
        if job.state == "running":
            with st.bottom:
                job_view.show(job)
        elif job.state != "done" or out.exists():
            with st.bottom, st.container(horizontal=True, vertical_alignment="center"):
                if job_view.show(job):
                    st.success(f"{text(job.title)} has finished.")
                    link = {"model": f"own/{out.name}"}
                    st.page_link(
                        page.script("folds"),
                        label="See how it did",
                        icon=":material/arrow_forward:",
                        query_params=link,
                    )
                st.button("Dismiss", type="tertiary", icon=":material/close:", on_click=_dismiss, args=[job])
