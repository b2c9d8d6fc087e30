"""How models did against labels. The tables come from `genomil.evaluation`."""

from collections.abc import Callable
from itertools import cycle

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from genomil.evaluation import folds as tables
from genomil.evaluation.outcomes import Outcomes
from genomil.genome.tumor_types import full_name
from genomil.plots.theme import BLUE, FAINT, GRAY, ORANGE, PALETTE, RED, figure, label

Drawers = dict[str, Callable[[Outcomes], go.Figure]]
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
    axis = {"title": label(title), "showgrid": True, "zeroline": zero, "zerolinecolor": GRAY}
    axis |= {"rangemode": "tozero"} if zero else {}
    return figure(
        points, height=90 + 28 * len(table), xaxis=axis, yaxis={"autorange": "reversed", "type": "category"}
    )


def per_class(table: pd.DataFrame, measure: str) -> go.Figure:
    """Bars of `precision` or `recall` by `label`, for each `model`, of the classes that some tumor has."""
    table = table[table["tumors"] > 0]
    bars = [
        go.Bar(
            x=[label(name) for name in own["label"]],
            y=own[measure],
            error_y={
                "array": own[f"{measure}_high"] - own[measure],
                "arrayminus": own[measure] - own[f"{measure}_low"],
                **{"color": GRAY, "thickness": 1, "width": 0},
            },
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
    values, size = counts.to_numpy(), counts.shape[1]
    shares = 100 * values / np.maximum(values.sum(axis=1, keepdims=True), 1)
    rows, columns = np.nonzero(values)
    names, calls = (np.array([label(full_name(name)) for name in axis], object) for axis in counts.axes)
    height = 160 + min(70 * len(counts), max(600, 18 * len(counts)))
    cells = go.Scatter(
        x=columns,
        y=rows,
        mode="markers+text",
        marker={"symbol": "square", "size": min(50, (height - 160) / len(counts), 700 / size), "opacity": 0},
        text=[f"{share:.0f}" if share >= 0.5 and size <= 50 else "" for share in shares[rows, columns]],
        textfont={"size": 10 if size > 12 else 14},
        hovertext=names[rows] + " called " + calls[columns] + ": " + values[rows, columns].astype(str),
        hoverinfo="text",
    )
    scale = [(0, "rgba(31,127,191,0)"), (0.1, "rgba(31,127,191,0.2)"), (1, "rgba(31,127,191,0.6)")]
    heat = go.Heatmap(
        z=shares.astype("float32"), zmin=0, zmax=100, colorscale=scale, showscale=False, hoverinfo="skip"
    )
    axis = {"showgrid": False, "zeroline": False}
    codes = [label(name) for name in counts.columns]
    return figure(
        [heat, cells],
        height=height,
        xaxis=axis
        | {
            "tickvals": np.arange(size),
            "ticktext": codes,
            "title": "Called, in percent of each label",
            "range": [-0.5, size - 0.5],
        },
        yaxis=axis
        | {
            "tickvals": np.arange(len(names)),
            "ticktext": names,
            "title": "Labelled",
            "range": [len(names) - 0.5, -0.5],
        },
    )


def calibration(bins: pd.DataFrame) -> go.Figure:
    """How often the calls in each bin of `probability` were `right`, between `low` and `high`."""
    traces = [
        go.Scatter(x=[0, 1], y=[0, 1], mode="lines", line={"color": FAINT}, hoverinfo="skip"),
        go.Scatter(
            x=bins["probability"],
            y=bins["right"],
            error_y={
                "array": bins["high"] - bins["right"],
                "arrayminus": bins["right"] - bins["low"],
                "color": GRAY,
            },
            customdata=bins["tumors"],
            mode="markers",
            marker={"color": BLUE, "size": 10},
            hovertemplate="%{customdata:,} calls at %{x:.0%}: %{y:.0%} right<extra></extra>",
        ),
    ]
    axes: dict = {"xaxis": _SHARE | {"title": "The call's probability"}, "yaxis": _SHARE | {"title": "Right"}}
    return figure(traces, height=420, showlegend=False, **axes)


def _dots(names: list[str], table: pd.DataFrame, axis: dict) -> go.Figure:
    """A row for each name, with a dot for each column `Fold N`."""
    traces = [
        go.Scatter(
            x=own.astype(float),
            y=[label(name) for name in names],
            name=fold,
            mode="markers",
            marker={"color": color, "size": 9, "opacity": 0.75},
        )
        for color, (fold, own) in zip(cycle(PALETTE), table.filter(like="Fold ").items())
    ]
    rows = {"type": "category", "range": [len(names) - 0.5, -0.5], "showgrid": True, "dtick": 1}
    return figure(traces, height=120 + 19 * len(names), xaxis=axis, yaxis=rows, showlegend=True)


def ranks(table: pd.DataFrame) -> go.Figure:
    """Each `name`'s rank in each fold."""
    return _dots(table["name"].tolist(), table, {"title": "Rank by attention", "type": "log", "dtick": 1})


def fold_recalls(table: pd.DataFrame) -> go.Figure:
    """Each `label`'s recall in each fold."""
    axis = _SHARE | {"title": "Found", "range": [-0.03, 1.03], "zeroline": False}
    return _dots([full_name(name) for name in table["label"]], table, axis)


def votes(table: pd.DataFrame) -> go.Figure:
    """Tumors by the size of the `majority` among their `folds`."""
    sizes = table.groupby(["folds", "majority"]).size()
    names = [f"{majority} of {folds}" for folds, majority in sizes.index]
    bars = go.Bar(x=names, y=sizes, marker_color=BLUE, hovertemplate="%{x}: %{y:,}<extra></extra>")
    return figure(
        bars, height=240, xaxis={"title": "Folds that agree", "type": "category"}, yaxis={"title": "Tumors"}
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


def fold_intervals(outcomes: Outcomes, metric: str | None = None) -> go.Figure:
    """A metric, by default the first, in each fold and in all."""
    table, metric = tables.fold_metrics(outcomes), metric or next(iter(outcomes.estimates))
    return intervals(table[table["metric"] == metric], tables.POOLED, title=outcomes.metric_name(metric))


def _curves(outcomes: Outcomes) -> go.Figure:
    """Of the positive class, or of the commonest ones."""
    commonest = outcomes.per_class.query("tumors > 0").nlargest(len(PALETTE), "tumors")["label"]
    names = outcomes.classes[1:] if len(outcomes.classes) == 2 else commonest
    curves = pd.concat(outcomes.curve(name).assign(label=full_name(name)) for name in names)
    return precision_recall(curves, "label")


_OF_NUMBERS: Drawers = {"folds": fold_intervals, "predicted": lambda it: against_truth(it.table)}
_OF_CLASSES: Drawers = {
    "folds": fold_intervals,
    "confusion": lambda it: confusion(tables.met(it.confusion)),
    "recall": lambda it: per_class(it.per_class.assign(model=""), "recall"),
    "precision": lambda it: per_class(it.per_class.assign(model=""), "precision"),
    "calibration": lambda it: calibration(it.calibration),
    "precision_recall": _curves,
}


def named(outcomes: Outcomes, name: str) -> go.Figure | None:
    """A figure of one model against its labels. None is one that its target does not have."""
    draw = (_OF_CLASSES if outcomes.classes else _OF_NUMBERS).get(name)
    return draw(outcomes) if draw else None


def overview(outcomes: Outcomes) -> dict[str, go.Figure | None]:
    return {name: named(outcomes, name) for name in _OF_NUMBERS | _OF_CLASSES}
