from collections.abc import Callable
from functools import partial

import streamlit as st

from genomil.dashboard import catalog, labels, page, pickers, uploads, widgets
from genomil.dashboard.sample import summary, tabs, typed, typical, what_if
from genomil.dashboard.sample.state import Subject

page.start()
typing, files, samples = st.sidebar.container(gap="xsmall"), st.sidebar.container(), st.sidebar.container()
with typing:
    typed.box()
with st.sidebar:
    model = pickers.model(catalog.models(["mil"], weights=True))
with st.container():
    opened = uploads.current(model, place=files, ask=typed.ask)
if uploads.lost():
    st.stop()
with typing:
    typed.offer_adding(opened)
with samples:
    sample = uploads.sample(opened, place=samples)
    labels.shown()

# Each part has a container of its own, so that those below keep their place and their state.
heading = st.container(horizontal=True, vertical_alignment="center")
with st.container():
    subject = Subject(opened, sample, model)
with heading:
    summary.name(subject)
    with st.container(width="content"):
        explanation = subject.explanation()
    st.space("stretch")
    summary.buttons(subject, explanation)
answer = summary.show(subject, explanation)

views: dict[str, Callable[..., None]] = {
    "Why this call": tabs.why,
    "Why not another": tabs.why_not,
    "What if": partial(what_if.show, subject, answer),
    "Is it typical": partial(typical.show, model),
    "MSI": tabs.msi,
    "What was read": tabs.intake,
}
widgets.tabs(views, explanation)
