"""Clusters of mutations: their features, and their attention."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from genomil.plots.theme import GRAY, PALETTE, RED, SEQUENTIAL, figure


def feature_heat(table: pd.DataFrame, **options: object) -> go.Heatmap:
    """The `feature_` columns as rows, in percent of the strongest."""
    values = (table.filter(like="feature_").to_numpy().T * 100).round().astype(np.uint8)
    top = max(1, np.quantile(values, 0.995)) if values.size else 1
    bar = {"title": {"text": "% of the strongest", "side": "right"}, "thickness": 10}
    return go.Heatmap(z=values, zmin=0, zmax=top, colorscale=SEQUENTIAL, colorbar=bar, **options)


def heat_map(table: pd.DataFrame) -> go.Figure:
    """From `Clusters.heat_map`."""
    spans = table.reset_index().groupby("cluster")["index"].agg(["min", "max"])
    line = {"type": "line", "y0": 0, "y1": 1, "yref": "paper", "line": {"color": "white", "width": 1.5}}
    return figure(
        feature_heat(table, hovertemplate="%{z}% of the strongest feature<extra></extra>"),
        height=340,
        shapes=[line | {"x0": start - 0.5, "x1": start - 0.5} for start in spans["min"][1:]],
        xaxis={"tickvals": spans.mean(axis=1), "ticktext": spans.index, "title": "Alterations, by cluster"},
        yaxis={"showticklabels": False, "title": "Learned features"},
    )


def _violin(own: pd.DataFrame, color: str, **options: object) -> go.Violin:
    shape = {"points": False, "spanmode": "hard", "scalemode": "width", "box_visible": True, "hoverinfo": "y"}
    return go.Violin(
        y=own["attention"].to_numpy("float32"), line={"color": color, "width": 1}, **shape, **options
    )


def violins(spread: pd.DataFrame) -> go.Figure:
    """Attention by `cluster`."""
    traces = [
        _violin(own, PALETTE[(number - 1) % len(PALETTE)], name=str(number), width=0.85)
        for number, own in spread.groupby("cluster")
    ]
    axes = {
        "xaxis": {"title": "Cluster", "type": "category"},
        "yaxis": {"title": "Attention"},
    }
    return figure(traces, height=340, showlegend=False, **axes)


def repeats(spread: pd.DataFrame) -> go.Figure:
    """Attention by `kind` and `in_repeat`."""
    traces = []
    for (kind, inside), own in spread.groupby(["kind", "in_repeat"]):
        where = "in" if inside == "yes" else "outside"
        name = f"{kind.title()}s {where} repeats<br>{own['mutations'].iloc[0]:,}"
        traces.append(_violin(own, RED if inside == "yes" else GRAY, name=name, width=0.8))
    return figure(traces, height=380, showlegend=False, yaxis={"title": "Attention"})
