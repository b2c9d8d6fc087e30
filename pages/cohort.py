import streamlit as st

from genomil.dashboard import catalog, cohort, labels, page, pickers, uploads, widgets

page.start("Cohort", "Every tumor in the open files, side by side.")
files = st.sidebar.container()
with st.sidebar:
    model = pickers.model(catalog.models(["mil"], weights=True))
opened = uploads.current(model, place=files)
with files:
    if not opened.simulated:
        labels.uploader()
    sample = uploads.sample(opened, place=files)
    if st.button("Open this sample", icon=":material/arrow_forward:"):
        cohort.open_sample(sample, model)

scored = cohort.score(opened, model)
cohort.totals(scored)
views = {
    "Calls": cohort.calls,
    "Map": cohort.on_map,
    "Oncoplot": cohort.oncoplot,
    "Against your labels": cohort.against_labels,
}
widgets.tabs(views, scored)
