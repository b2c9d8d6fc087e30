import streamlit as st

from genomil.dashboard import catalog, labels, page, pickers, uploads, widgets
from genomil.dashboard.cohort import figures, tables
from genomil.dashboard.cohort.scored import Scored

page.start("Cohort", "Every tumor in the open files, side by side.")
files = st.sidebar.container()
with st.sidebar:
    model = pickers.model(catalog.models(["mil"], weights=True))
with st.container():
    scored = Scored(uploads.current(model, place=files), model)
widgets.showing("Simulated tumors" if scored.opened.simulated else "")
with files:
    if not scored.opened.simulated:
        labels.uploader()
    sample = uploads.sample(scored.opened, place=files)
    if st.button("Open this sample", icon=":material/arrow_forward:"):
        scored.open_sample(sample)

with st.container():
    tables.totals(scored)
views = {
    "Calls": tables.calls,
    "Map": figures.on_map,
    "Oncoplot": figures.oncoplot,
    "Against your labels": tables.against_labels,
}
widgets.tabs(views, scored)
