"""The Cohort page's map and oncoplot."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from genomil.dashboard import pickers, session, widgets
from genomil.dashboard.cohort.scored import Scored
from genomil.explain import cohort as tables
from genomil.explain.typical import load_atlas
from genomil.genome.tumor_types import full_name
from genomil.plots import cohort as plots
from genomil.plots.typical import tumor_map

MAP_TUMORS = 15_000


def on_map(scored: Scored) -> None:
    atlas = load_atlas(scored.model.folder)
    if atlas is None or atlas.points.empty:
        st.info("A map needs a model with three classes or more.")
        return
    calls = scored.calls.dropna(subset="call", ignore_index=True)
    if calls.empty:
        st.info("No tumor has an answer, so none can be placed.")
        return

    def placed() -> pd.DataFrame:
        table = atlas.place(calls[[f"p_{code}" for code in atlas.classes]].to_numpy())
        # Tumors with the same neighbors would hide each other.
        spread = 0.008 * np.ptp(atlas.points[["x", "y"]].to_numpy(), axis=0)
        table[["x", "y"]] += spread * np.random.default_rng(0).normal(size=(len(table), 2))
        return pd.concat([calls[["sample", "call"]], table], axis=1)

    table = session.remember("cohort map", scored.key, placed)
    shown = table[:: -(-len(table) // MAP_TUMORS)]

    def drawn() -> go.Figure:
        drawing = tumor_map(atlas.points, shown, shown["sample"])
        # A training tumor under a diamond would take its click.
        for trace in drawing.data[:-1]:
            trace.update(hoverinfo="skip", hovertemplate=None)
        return drawing

    drawing = session.remember("cohort map figure", scored.key, drawn)
    guide = "Diamonds are your tumors, among reference tumors with like probabilities. Click one to open it."
    if len(shown) < len(scored.calls):
        guide += f" {len(shown):,} of {len(scored.calls):,} are drawn."
    picked = widgets.figure(drawing, table, "map", guide=guide, on_select="rerun", selection_mode="points")
    for point in picked.selection.points:
        if point["curve_number"] == len(drawing.data) - 1:
            scored.open_sample(shown["sample"].iloc[point["point_index"]])


def oncoplot(scored: Scored) -> None:
    calls, genes, call = scored.calls, scored.genes, ""
    if scored.classes:
        sizes = calls["call"].value_counts()
        call = pickers.choice(
            "Tumors whose likeliest type is",
            ["", *sizes.index],
            "class",
            format_func=lambda code: f"{full_name(code)} ({sizes[code]:,})" if code else "Any",
            width=400,
        )
        calls = calls[calls["call"] == call] if call else calls
    table = session.remember("oncoplot", (scored.key, call), lambda: tables.oncoplot(genes, calls), keep=4)
    if table.empty:
        st.info("These tumors have no altered gene to show.")
        return
    guide = (
        "A cell is an altered gene in a tumor: orange speaks for that tumor's likeliest type, and blue "
        "against it. The strip on top is that type. Beside each gene is the share of these tumors that have "
        "it altered."
    )
    drawing = plots.oncoplot(table, calls.set_index("sample")["call"] if scored.classes else None)

    def saved() -> pd.DataFrame:
        first = pd.DataFrame({"gene": table.index, "frequency": table.notna().mean(axis=1).to_numpy()})
        return pd.concat([first, table.reset_index(drop=True)], axis=1)

    widgets.figure(drawing, saved, "oncoplot", guide=guide)
