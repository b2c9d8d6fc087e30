"""A cohort's figures."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from genomil.core.notes import percent
from genomil.genome.tumor_types import full_name
from genomil.plots import theme
from genomil.plots.theme import label

_ROOM_FOR_GAPS = 200


def _colors(calls: pd.Series) -> dict[str, str]:
    return theme.class_colors(list(calls.dropna().unique()))


def call_counts(calls: pd.DataFrame) -> go.Figure:
    """From a row per class: `confident` and `open`, its numbers of tumors."""
    colors, names = _colors(calls.index.to_series()), [label(full_name(code)[:45]) for code in calls.index]
    bars = [
        go.Bar(
            x=calls[column],
            y=names,
            orientation="h",
            marker={"color": [colors[code] for code in calls.index], "opacity": opacity},
            hovertemplate=f"%{{x:,}} {words}<extra></extra>",
        )
        for column, words, opacity in (("confident", "confident", 1), ("open", "not confident", 0.3))
    ]
    return theme.figure(
        bars,
        height=22 * len(calls) + 70,
        barmode="stack",
        showlegend=False,
        xaxis={"title": "Tumors", "dtick": 1 if calls.sum(axis=1).max() < 8 else None},
        yaxis={"autorange": "reversed", "type": "category", "dtick": 1},
    )


def oncoplot(table: pd.DataFrame, calls: pd.Series | None) -> go.Figure:
    """From `explain.cohort.oncoplot`. `calls` gives each sample's, for the strip on top."""
    reach = float(np.nanquantile(table.abs(), 0.95))
    samples = np.array([label(name) for name in table.columns])
    genes = [f"{label(gene)}  {percent(share)}" for gene, share in table.notna().mean(axis=1).items()]
    cells = go.Heatmap(
        z=table.to_numpy(np.float32),
        x=samples,
        y=genes,
        zmin=-reach,
        zmax=reach,
        colorscale=theme.DIVERGING,
        colorbar={"title": "Evidence", "thickness": 12, "len": 0.6},
        xgap=1 if len(samples) <= _ROOM_FOR_GAPS else 0,
        ygap=2,
        hoverongaps=False,
        hovertemplate="%{x}<br>%{y}<br>evidence %{z:+.2f}<extra></extra>",
    )
    strip = []
    if calls is not None:
        own = calls[table.columns].reset_index(drop=True)
        colors = _colors(own)
        # A call's tumors stand together, so one wide bar spans them.
        strip = [
            go.Bar(x=[rows.mean()], y=[1], width=len(rows), xaxis="x2", yaxis="y2", marker_color=colors[call])
            .update(name=label(full_name(call)), hovertext=label(full_name(call)), hoverinfo="text")
            for call, rows in own.groupby(own, sort=False).indices.items()
        ]  # fmt: skip
    span = {
        "range": [-0.5, len(samples) - 0.5],
        "showticklabels": False,
        "showgrid": False,
        "fixedrange": True,
    }
    return theme.figure(
        [cells, *strip],
        height=20 * len(table) + 120 + 5 * len(strip),
        legend={"orientation": "h", "yanchor": "top", "y": -0.06},
        xaxis=span | {"type": "category", "title": f"{len(samples):,} tumors"},
        xaxis2=span | {"anchor": "y2", "zeroline": False},
        yaxis={
            "domain": [0, 0.95],
            "autorange": "reversed",
            "type": "category",
            "dtick": 1,
            "showgrid": False,
        },
        yaxis2={"domain": [0.96, 1], "visible": False, "anchor": "x2"},
    )
