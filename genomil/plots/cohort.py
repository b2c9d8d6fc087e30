"""A cohort's figures."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from genomil.plots import theme
from genomil.plots.theme import label


def oncoplot(table: pd.DataFrame, calls: pd.Series | None) -> go.Figure:
    """From `explain.cohort.oncoplot`. `calls` gives each sample's, for the strip on top."""
    reach = float(np.nanquantile(table.abs(), 0.95)) if table.size else 1
    places, samples = list(range(table.shape[1])), [label(name[:60]) for name in table.columns]
    cells = go.Heatmap(
        z=table.to_numpy(np.float32),
        x=places,
        y=[label(gene) for gene in table.index],
        text=[samples] * len(table),
        zmin=-reach,
        zmax=reach,
        colorscale=theme.DIVERGING,
        colorbar={"title": "Evidence", "thickness": 12, "len": 0.6},
        xgap=1,
        ygap=2,
        hoverongaps=False,
        hovertemplate="%{text}<br>%{y}: %{z:+.2f}<extra></extra>",
    )
    strip = []
    if calls is not None:
        own = calls[table.columns].reset_index(drop=True)
        colors = theme.class_colors(list(own.unique()))
        strip = [
            go.Bar(
                x=rows, y=[1] * len(rows), width=1, yaxis="y2", name=label(call), marker_color=colors[call]
            )
            for call, rows in own.groupby(own).indices.items()
        ]
    return theme.figure(
        [cells, *(bar.update(hoverinfo="name") for bar in strip)],
        height=20 * len(table) + 120,
        barmode="overlay",
        xaxis={"showticklabels": False, "title": f"{len(places)} tumors", "showgrid": False},
        yaxis={
            "domain": [0, 0.95],
            "autorange": "reversed",
            "type": "category",
            "dtick": 1,
            "showgrid": False,
        },
        yaxis2={"domain": [0.96, 1], "visible": False},
    )
