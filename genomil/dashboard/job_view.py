"""A job on a page."""

import streamlit as st

from genomil.dashboard.jobs import Job
from genomil.dashboard.widgets import text


@st.fragment(run_every=0.7)
def _live(job: Job) -> None:
    if job.state != "running":
        st.rerun()
    with st.container(border=True):
        st.markdown(f"**{text(job.title)}**")
        for stage, (done, total) in job.stages.items():
            st.progress(min(1, done / max(1, total)), f"{text(stage)}: {done:,} of {total:,}")
        if not job.stages:
            st.progress(0, "Starting…")
        st.button("Cancel", key=f"cancel.{id(job)}", on_click=job.cancel)


def show(job: Job) -> bool:
    """Live bars with a Cancel button, or why it ended early. True once it is done."""
    state = job.state
    if state == "running":
        _live(job)
    elif state == "failed":
        st.error(f"{text(job.title)} failed. {text(job.result)}")
    elif state == "cancelled":
        st.info(f"{text(job.title)} was cancelled.")
    return state == "done"
