"""How models did in cross-validation. The tables come from `explain.folds`."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from genomil.plots.theme import BLUE, FAINT, GRAY, ORANGE, PALETTE, RED, figure, label
from genomil.scoring.tumor_types import full_name

_SHARE = {"tickformat": ".0%", "range": [0, 1.03]}


def intervals(table: pd.DataFrame, marked: str, *, title: str, zero: bool = False) -> go.Figure:
    """A row for each `name`, with its `value` between `low` and `high`."""
    points = go.Scatter(
        x=table["value"],
        y=[label(name) for name in table["name"]],
        error_x={
            "array": table["high"] - table["value"],
            "arrayminus": table["value"] - table["low"],
            "color": GRAY,
        },
        mode="markers",
        marker={"size": 10, "color": np.where(table["name"] == marked, RED, BLUE)},
        hovertemplate="%{y}: %{x:.3f}<extra></extra>",
    )
    axis = {"title": title, "showgrid": True, "zeroline": zero, "zerolinecolor": GRAY}
    axis |= {"rangemode": "tozero"} if zero else {}
    return figure(
        points, height=90 + 28 * len(table), xaxis=axis, yaxis={"autorange": "reversed", "type": "category"}
    )


def per_class(table: pd.DataFrame, measure: str) -> go.Figure:
    """Bars of `precision` or `recall` by `label`, for each `model`."""
    bars = [
        go.Bar(
            x=[label(name) for name in own["label"]],
            y=own[measure],
            name=label(model),
            marker_color=color,
            text=[label(full_name(name)) for name in own["label"]],
            textposition="none",
            hovertemplate="%{text}: %{y:.1%}",
        )
        for color, (model, own) in zip(PALETTE, table.groupby("model", sort=False), strict=False)
    ]
    return figure(bars, height=280, yaxis=_SHARE | {"title": measure.title()}, xaxis={"type": "category"})


def precision_recall(table: pd.DataFrame, by: str) -> go.Figure:
    """A curve for each value of the column `by`."""
    curves = [
        go.Scatter(x=own["recall"], y=own["precision"], name=label(name), mode="lines", line={"color": color})
        for color, (name, own) in zip(PALETTE, table.groupby(by, sort=False), strict=False)
    ]
    axes: dict = {"xaxis": _SHARE | {"title": "Recall"}, "yaxis": {"title": "Precision", "tickformat": ".0%"}}
    return figure(curves, showlegend=True, hovermode="x unified", **axes)


def confusion(counts: pd.DataFrame) -> go.Figure:
    """Each row in percent. A heat map takes no clicks, so clear markers lie over it."""
    values, size = counts.to_numpy(), len(counts)
    shares = 100 * values / np.maximum(values.sum(axis=1, keepdims=True), 1)
    rows, columns = np.nonzero(values)
    names = np.array([label(full_name(name)) for name in counts.index], object)
    height = min(760, 160 + 70 * size)
    cells = go.Scatter(
        x=columns,
        y=rows,
        mode="markers+text",
        marker={"symbol": "square", "size": min(50, 560 / size), "opacity": 0},
        text=[f"{share:.0f}" if share >= 0.5 and size <= 40 else "" for share in shares[rows, columns]],
        textfont={"size": 10 if size > 12 else 14},
        hovertext=names[rows] + " called " + names[columns] + ": " + values[rows, columns].astype(str),
        hoverinfo="text",
    )
    scale = [(0, "rgba(31,127,191,0)"), (0.1, "rgba(31,127,191,0.2)"), (1, "rgba(31,127,191,0.6)")]
    heat = go.Heatmap(
        z=shares.astype("float32"), zmin=0, zmax=100, colorscale=scale, showscale=False, hoverinfo="skip"
    )
    axis = {"tickvals": np.arange(size), "showgrid": False, "zeroline": False}
    codes = [label(name) for name in counts.columns]
    return figure(
        [heat, cells],
        height=height,
        xaxis=axis | {"ticktext": codes, "title": "Called", "range": [-0.5, size - 0.5]},
        yaxis=axis | {"ticktext": names, "title": "Labelled", "range": [size - 0.5, -0.5]},
    )


def against_truth(table: pd.DataFrame) -> go.Figure:
    """Predicted numbers against their labels."""
    table = table.iloc[:: 1 + len(table) // 5000]
    ends = [table["label"].min(), table["label"].max()]
    traces = [
        go.Scatter(x=ends, y=ends, mode="lines", line={"color": FAINT}, hoverinfo="skip"),
        go.Scatter(
            x=table["label"],
            y=table["value"],
            text=[label(name) for name in table["sample"]],
            mode="markers",
            marker={"color": BLUE, "opacity": 0.6},
            hovertemplate="%{text}: %{x:.3g}, predicted %{y:.3g}<extra></extra>",
        ),
    ]
    return figure(
        traces, height=440, showlegend=False, xaxis={"title": "Label"}, yaxis={"title": "Predicted"}
    )


def learning(history: pd.DataFrame) -> go.Figure:
    """Each fold's losses, against the table's first column."""
    losses, step = [name for name in history if name.endswith("loss")], history.columns[0]
    traces = [
        go.Scatter(
            x=own[step],
            y=own[loss],
            mode="lines",
            line={"color": color, "width": 1.5},
            name="Held-out patients" if loss.startswith("valid") else "Training batches",
            legendgroup=loss,
            showlegend=place == 0,
            hovertemplate=f"Fold {fold + 1}: %{{y:.3f}}",
        )
        for color, loss in zip((BLUE, ORANGE), losses, strict=False)
        for place, (fold, own) in enumerate(history.groupby("fold"))
    ]
    return figure(traces, xaxis={"title": label(step.title())}, yaxis={"title": "Loss"}, showlegend=True)


def deletion(curves: pd.DataFrame, measure: str) -> go.Figure:
    """What is `lost`, or how many calls have `changed`, as mutations are deleted in each `order`."""
    colors = {"evidence": RED, "attention": BLUE, "chance": GRAY}
    traces = [
        go.Scatter(x=own["deleted"], y=own[measure], name=f"By {order}", line={"color": colors[order]})
        for order, own in curves.groupby("order", sort=False)
    ]
    axis = {"title": "Score lost"} if measure == "lost" else {"title": "Calls changed", "tickformat": ".0%"}
    return figure(traces, height=320, xaxis={"title": "Mutations deleted"}, yaxis=axis, hovermode="x unified")
