import streamlit as st

from genomil.dashboard import page, widgets
from genomil.dashboard.models import cards, running, training

page.start("Models and training", "What each model was trained on, how well it does, and models of your own.")
running.status()
with st.container():
    cards.leftovers(but=running.folder())
widgets.tabs({"Cards": cards.show, "Train your own": training.show, "Add a model": cards.add})
