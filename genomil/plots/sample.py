"""One tumor's figures."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from genomil.plots import theme

DISPUTED = "†"
MOST_POINTS = 1_500
_ROW, _LETTER = 27, 5
_MARGIN = {"l": 80, "b": 72}
"""Room for the labels. Where they need more, the browser draws the chart a second time."""


def _described(row: pd.Series) -> str:
    count = f" ×{row['mutations']:,}" if row.get("mutations", 0) > 1 else ""
    return f"{row['name']}{count} {DISPUTED}" if row["disputed"] else f"{row['name']}{count}"


def evidence(table: pd.DataFrame, title: str) -> go.Figure:
    """From any table of a `Contrast`: bars from the top down, with whiskers from `low` to `high`."""
    values, rows = table["evidence"].to_numpy(float), list(range(len(table)))
    names = [_described(row) for _, row in table.iterrows()]
    labels = list(map(theme.label, names))
    bar = go.Bar(
        x=values,
        y=rows,
        orientation="h",
        marker_color=[theme.FOR if value > 0 else theme.AGAINST for value in values],
        hovertext=[f"{words}: {value:+.2f}" for words, value in zip(labels, values, strict=True)],
        hoverinfo="text",
    )
    if (table["high"] > table["low"]).any():
        over, under = (table["high"] - values).clip(lower=0), (values - table["low"]).clip(lower=0)
        bar.error_x = {"array": over, "arrayminus": under, "color": theme.GRAY, "thickness": 1.3, "width": 3}
    return theme.figure(
        bar,
        height=_ROW * len(rows) + 80,
        margin=_MARGIN | {"l": 36 + _LETTER * max(map(len, names), default=0)},
        xaxis={"showgrid": True, "fixedrange": True, "zeroline": True, "title": theme.label(title)},
        yaxis={"range": [len(rows) - 0.5, -0.5], "fixedrange": True, "showgrid": False, "zeroline": False}
        | {"tickvals": rows, "ticktext": labels},
    )


def spectrum(table: pd.DataFrame) -> go.Figure:
    """From `Contrast.by_channel`: the counts above, and their evidence below."""
    places, contexts = list(range(len(table))), len(table) == 96
    colors = [theme.SUBSTITUTIONS[name] for name in table["substitution"]]
    hover = [
        f"{row.channel}: {row.mutations:,} mutations, evidence {row.evidence:+.2f}"
        for row in table.itertuples()
    ]
    shared = {"x": places, "hovertext": hover, "hoverinfo": "text", "marker_color": colors}
    ticks = [name[0] + name[2] + name[-1] if contexts else name for name in table["channel"]]
    headings = [
        {"x": place + 7.5, "y": 1, "yref": "paper", "yanchor": "bottom", "showarrow": False}
        | {"text": theme.label(table["substitution"][place]), "font": {"color": colors[place], "weight": 700}}
        for place in (range(0, 96, 16) if contexts else ())
    ]
    return theme.figure(
        [go.Bar(y=table["mutations"], **shared), go.Bar(y=table["evidence"], yaxis="y2", **shared)],
        height=340,
        showlegend=False,
        margin=_MARGIN | {"t": 24, "b": 30},
        annotations=headings,
        # An automatic margin has the browser measure all 96 labels, several times over.
        xaxis={"tickvals": places, "ticktext": [theme.label(tick) for tick in ticks]}
        | {"anchor": "y2", "automargin": False}
        | ({"tickangle": -90, "tickfont": {"size": 9, "family": "monospace"}} if contexts else {}),
        yaxis={"domain": [0.52, 1], "title": "Mutations"},
        yaxis2={"domain": [0, 0.44], "title": "Evidence", "anchor": "x"},
    )


def attention(table: pd.DataFrame) -> go.Figure:
    """From `Contrast.by_mutation`. Of very many mutations, those with the most evidence either way."""
    shown = table.loc[table["evidence"].abs().nlargest(MOST_POINTS).index]
    points = go.Scatter(
        x=shown["attention"],
        y=shown["evidence"],
        mode="markers",
        marker={
            "color": np.where(shown["evidence"] > 0, 1, 0),
            "cmin": 0,
            "cmax": 1,
            "opacity": 0.7,
            "size": 7,
        }
        | {"colorscale": [theme.AGAINST, theme.FOR]},
        hovertext=[theme.label(name) for name in shown["name"]],
        hovertemplate="%{hovertext}<br>evidence %{y:+.3f}, attention %{x:.2f}<extra></extra>",
    )
    return theme.figure(points, height=320, margin=_MARGIN, xaxis_title="Attention", yaxis_title="Evidence")
