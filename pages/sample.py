from collections.abc import Callable
from functools import partial

import streamlit as st

from genomil.dashboard import catalog, page, pickers, uploads, widgets
from genomil.dashboard.sample import summary, tabs, typical, what_if
from genomil.dashboard.sample.state import Subject

page.start()
files, choices = st.sidebar.container(), st.sidebar.container()
with st.sidebar:
    model = pickers.model(catalog.models(["mil"], weights=True))
opened = uploads.current(model, place=files)
subject = Subject(opened, uploads.sample(opened, place=files), model, choices)
with st.container():
    case = subject.case()
summary.show(subject, case)

views: dict[str, Callable[..., None]] = {
    "Why this call": tabs.why,
    "Why not another": tabs.why_not,
    "What if": partial(what_if.show, subject),
    "Is it typical": partial(typical.show, model),
    "MSI": tabs.msi,
    "What was read": tabs.intake,
}
widgets.tabs(views, case)
