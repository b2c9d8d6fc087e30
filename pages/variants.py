import streamlit as st

from genomil.dashboard import catalog, page, pickers, widgets
from genomil.dashboard.variants import candidates, source

page.start(
    "Call from reads",
    "Somatic mutations called from a tumor's and a normal's reads, and why each was or was not.",
)
with st.sidebar:
    model = pickers.model(catalog.models(["caller"], weights=True))
opened = source.choose(model)
if isinstance(opened, str):
    st.info(opened)
    st.stop()
if opened.simulated:
    st.badge("Simulated reads, not a patient's", color="violet")
    widgets.showing("Simulated reads")
else:
    widgets.showing(f"Reads of {found[0].samples[0]}" if (found := opened.calls()) else "Your reads")
views = {
    "Sites": candidates.sites,
    "Accuracy": candidates.accuracy,
    "Mean attention": candidates.mean_attention,
}
widgets.tabs(views, opened, model)
