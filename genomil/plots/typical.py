"""A tumor against the training tumors. The tables come from `explain.typical.Atlas`."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from genomil.genome.tumor_types import full_name
from genomil.plots.theme import GRAY, RED, SUBSTITUTIONS, class_colors, figure, label

_DRAWN_AS_SHAPES = 3000


def burden(table: pd.DataFrame, highlight: str, unit: str) -> go.Figure:
    """Each class's range of burden, from the 5th to the 95th percentile, across a line for the tumor."""
    colors, boxes = class_colors(table["label"].tolist()), []
    # A log axis has no place for 0.
    floor = min(1, *(value for value in (*table["p25"], table["tumor"].iloc[0]) if value > 0), 1) / 2
    for row in table.itertuples():
        low, q1, median, q3, high = (
            [max(floor, value)] for value in (row.p5, row.p25, row.median, row.p75, row.p95)
        )
        boxes.append(
            go.Box(
                y=[label(full_name(row.label))],
                **{"lowerfence": low, "q1": q1, "median": median, "q3": q3, "upperfence": high},
                orientation="h",
                line={"color": colors[row.label] if highlight == row.label else GRAY, "width": 1.5},
                hoverinfo="x",
            )
        )
    own = max(floor, table["tumor"].iloc[0])
    drawing = figure(boxes, height=80 + 26 * len(table), showlegend=False, margin={"t": 24})
    drawing.add_shape(
        type="line", x0=own, x1=own, y0=0, y1=1, yref="paper", line={"color": RED, "dash": "dot"}
    )
    words = f"This tumor: {table['tumor'].iloc[0]:,.4g}"
    drawing.add_annotation(x=np.log10(own), y=1, yref="paper", yanchor="bottom", text=words, showarrow=False)
    span = np.log10([min(own, max(floor, table["p5"].min())) / 1.5, max(own, table["p95"].max()) * 1.5])
    drawing.update_xaxes(type="log", range=span, dtick=1, title=unit)
    return drawing.update_yaxes(type="category", dtick=1)


def spectrum(table: pd.DataFrame, name: str) -> go.Figure:
    """The tumor's spectrum as bars, and the mean of the class `name` as dashes."""
    changes = table["channel"].str.extract(r"(.>.)")[0]
    shares = {"x": table["channel"], "hovertemplate": "%{x}: %{y:.1%}"}
    bars = go.Bar(**shares, y=table["tumor"], marker_color=changes.map(SUBSTITUTIONS), name="This tumor")
    dash = {"symbol": "line-ew", "size": 7 if len(table) > 6 else 40, "line": {"width": 3, "color": "#777"}}
    usual = go.Scatter(**shares, y=table[f"type:{name}"], mode="markers", marker=dash)
    drawing = figure([bars, usual.update(name=f"Mean of {label(full_name(name))}")], height=280)
    middles = table["channel"][len(table) // 12 :: len(table) // 6]
    return drawing.update_xaxes(tickvals=middles, ticktext=changes[middles.index]).update_yaxes(
        tickformat=".0%"
    )


def tumor_map(points: pd.DataFrame, placed: pd.DataFrame, names: Sequence[str]) -> go.Figure:
    """The training tumors by class, and the `placed` ones over them. The last trace has a point per name."""
    colors, one = class_colors(sorted(set(points["label"]))), len(placed) == 1
    traces = [
        go.Scatter(
            x=own["x"],
            y=own["y"],
            mode="markers",
            marker={"color": colors[name], "size": 5, "opacity": 0.6 if one else 0.35},
            hovertemplate=f"{label(full_name(name))}<extra>training tumor</extra>",
        )
        for name, own in points.groupby("label")
    ]
    size = 22 if one else 9 if len(placed) < 300 else 5
    ring = {"color": "white", "width": 2 if one else 0.7}
    traces.append(
        (go.Scatter if len(placed) <= _DRAWN_AS_SHAPES else go.Scattergl)(
            x=placed["x"].to_numpy("float32"),
            y=placed["y"].to_numpy("float32"),
            mode="markers",
            marker={"symbol": "star" if one else "diamond", "size": size, "color": "#222", "line": ring},
            text=[label(name) for name in names],
            hovertemplate="%{text}<extra></extra>",
        )
    )
    middles = points.groupby("label")[["x", "y"]].median()
    words = [
        {
            "x": x,
            "y": y,
            "text": f"<b>{label(name)}</b>",
            "hovertext": label(full_name(name)),
            "showarrow": False,
            "font": {"color": "#222", "size": 11},
            "bgcolor": "rgba(255,255,255,0.65)",
            "borderpad": 0,
            "yshift": 14,
        }
        for name, x, y in middles.itertuples()
    ]
    hidden = {"visible": False}
    return figure(traces, height=520, showlegend=False, annotations=words, xaxis=hidden, yaxis=hidden)
