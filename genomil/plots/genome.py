"""Attention along the genome. The tables come from `explain.tracks`."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from genomil.explain.tracks import layout
from genomil.plots.clusters import feature_heat
from genomil.plots.theme import BLUE, FAINT, GRAY, GREEN, ORANGE, PINK, RED, SKY, figure, label

NAMED, DRAWN = 12, 4000
_Z = "Attention z-score"
_BAND = {"type": "rect", "xref": "paper", "x0": 0, "x1": 1, "y0": -1, "y1": 1, "layer": "below"} | {
    "fillcolor": FAINT,
    "line": {"width": 0},
}


def _short(values: pd.Series) -> np.ndarray:
    return values.to_numpy("float32")


def _names(x: pd.Series, y: pd.Series, names: pd.Series | pd.Index, first: Sequence[int] = ()) -> go.Scatter:
    """The names of the `first` points and of the highest, but for those that would overprint another."""
    spots = np.column_stack([np.asarray(axis, float) / (np.ptp(axis) or 1) for axis in (x, y)])
    kept = list(first)
    for place in np.argsort(-y.to_numpy())[: 3 * NAMED]:
        if len(kept) < NAMED and not (np.abs(spots[kept] - spots[place]) < (0.05, 0.05)).all(axis=1).any():
            kept.append(place)
    words = {
        "text": np.asarray(names)[kept],
        "textposition": "top center",
        "textfont": {"size": 11},
        "marker": {"size": 8, "opacity": 0},
    }
    return go.Scatter(
        x=x.iloc[kept],
        y=y.iloc[kept],
        mode="markers+text",
        hoverinfo="skip",
        showlegend=False,
        cliponaxis=False,
        **words,
    )


def _chromosomes(x: pd.Series, chrom: pd.Series) -> dict:
    """An axis with each chromosome named in its middle, and lines at their starts."""
    spans = x.groupby(chrom, sort=False).agg(["min", "max"])
    ticks = {
        "tickvals": spans.mean(axis=1),
        "ticktext": spans.index,
        "tickangle": 0,
        "tickfont": {"size": 10},
    }
    starts = {"tickvals": spans["min"] - 0.5, "showgrid": True, "gridcolor": FAINT}
    return ticks | {
        "minor": starts,
        "title": "Chromosome",
        "showgrid": False,
        "range": [x.min() - 8, x.max() + 8],
    }


def track(
    table: pd.DataFrame, chosen: str | None = None, hits: pd.DataFrame | None = None, gene: str = ""
) -> go.Figure:
    """Each bin's z-score with its range over the folds. The `chosen` bin is named, after any `gene`."""
    if gene:
        table = table.assign(gene=table["gene"].mask(table.index == chosen, gene))
    x, z = table["x"], table["z"]
    ranges = np.column_stack([table["low"], table["high"], np.full(len(table), np.nan)]).astype("float32")
    odd = pd.factorize(table["chrom"])[0] % 2
    traces = [
        go.Scatter(
            x=np.repeat(_short(x), 3),
            y=ranges.ravel(),
            mode="lines",
            line={"color": "rgba(138,143,152,0.5)", "width": 0.7},
            hoverinfo="skip",
            name="Range over folds",
        ),
        go.Scatter(
            x=_short(x),
            y=_short(z),
            mode="markers",
            marker={"color": odd.astype("uint8"), "colorscale": [BLUE, SKY], "size": 4},
            text=(table.index + " Mb " + table["gene"]).to_numpy(object),
            hovertemplate="%{text}: %{y:.2f}<extra></extra>",
            unselected={"marker": {"opacity": 1}},
            showlegend=False,
        ),
        _names(
            x,
            z,
            table["gene"].where(table["gene"] != "", table.index),
            np.flatnonzero(table.index == chosen).tolist(),
        ),
    ]
    if hits is not None:
        traces.append(
            go.Scatter(
                x=_short(hits["x"]),
                y=_short(hits["z"]),
                mode="markers",
                marker={"color": RED, "size": 7, "symbol": "diamond-open"},
                text=hits["hit"],
                hovertemplate="Mutated: %{text}<extra></extra>",
                name="The sample's mutations",
            )
        )
    shapes = [_BAND]
    if chosen in layout().index:
        at, dotted = layout()["x"][chosen], {"color": ORANGE, "dash": "dot", "width": 1.5}
        shapes.append({"type": "line", "x0": at, "x1": at, "y0": 0, "y1": 1, "yref": "paper", "line": dotted})
    axis = _chromosomes(layout()["x"], layout()["chrom"])
    return figure(traces, height=420, shapes=shapes, xaxis=axis, yaxis={"title": _Z}, showlegend=True)


def zoom(table: pd.DataFrame, bin_z: float | None, marked: str | None) -> go.Figure:
    """The genes of one bin, in their order, across a line for the bin's own z-score."""
    spread = {"array": table["high"] - table["z"], "arrayminus": table["z"] - table["low"], "color": GRAY}
    bars = go.Bar(
        x=table.index,
        width=min(0.8, len(table) / 8),
        y=table["z"],
        error_y=spread | {"thickness": 1, "width": 2},
        marker_color=np.where(table.index == marked, ORANGE, BLUE),
        customdata=table["start"],
        hovertemplate="%{x} at %{customdata:,}: %{y:.2f}<extra></extra>",
    )
    hit = table[table["in_sample"]]
    marks = {"marker": {"color": RED, "size": 11, "symbol": "diamond"}, "name": "Mutated in the sample"}
    traces = [bars.update(showlegend=False)]
    if len(hit):
        traces.append(go.Scatter(x=hit.index, y=hit["z"].fillna(0), mode="markers", **marks))
    # Left to itself, a crowded axis drops names, and may drop the one that was looked for.
    names = [f"<b>{name}</b>" if name == marked else name for name in table.index]
    axis = {"type": "category", "tickvals": table.index, "ticktext": names, "tickfont": {"size": 10}}
    shapes = [_BAND]
    if bin_z is not None:
        line = {"line": {"color": ORANGE, "dash": "dot"}, "name": "The bin, among bins", "showlegend": True}
        shapes.append({"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": bin_z, "y1": bin_z} | line)
    return figure(traces, height=330, shapes=shapes, yaxis={"title": _Z}, xaxis=axis, showlegend=True)


def embedding(table: pd.DataFrame, unit: str) -> go.Figure:
    """A column for each gene, or for each bin in genome order."""
    heat = feature_heat(table, x=table.index, hovertemplate="%{x}: %{z}% of the strongest<extra></extra>")
    axis: dict = {"title": "Genes", "tickfont": {"size": 9}}
    if unit == "bin":
        starts = layout().loc[table.index].drop_duplicates("chrom")
        axis = {"tickvals": starts.index, "ticktext": starts["chrom"], "title": "Start of each chromosome"}
        axis |= {"tickangle": 0, "tickfont": {"size": 10}, "ticks": "outside"}
    return figure(
        heat,
        height=400,
        xaxis=axis | {"type": "category"},
        yaxis={"showticklabels": False, "title": "Learned features"},
    )


def _cloud(x: pd.Series, y: pd.Series, *, titles: tuple[str, str], log: bool = False) -> go.Figure:
    """Genes or bins, by the names in the index. Of many, the crowded middle is thinned; outliers stay."""
    flat = np.log10(x) if log else x
    far = np.maximum(*((axis - axis.median()).abs() / (axis.std() or 1) for axis in (flat, y))).to_numpy()
    order = np.argsort(-far)
    kept = np.concatenate([order[: DRAWN // 2], order[DRAWN // 2 :: 1 + 2 * len(order) // DRAWN]])
    kept = order if len(order) <= DRAWN else kept
    points = go.Scatter(
        x=_short(x)[kept],
        y=_short(y)[kept],
        text=[label(name) for name in x.index[kept]],
        mode="markers",
        marker={"color": BLUE, "size": 4, "opacity": 0.55},
        hovertemplate="%{text}: %{x:.3g}, %{y:.2f}<extra></extra>",
    )
    names = _names(flat, y, x.index)
    axis = {"title": titles[0]} | ({"type": "log", "dtick": 1} if log else {})
    traces = [points, names.update(x=10**names.x if log else names.x)]
    return figure(
        traces, height=420, showlegend=False, shapes=[_BAND], xaxis=axis, yaxis={"title": titles[1]}
    )


def against_counts(table: pd.DataFrame, unit: str) -> go.Figure:
    return _cloud(table["mutations"], table["z"], titles=(f"Mutations in the {unit}, per fold", _Z), log=True)


def against_bins(table: pd.DataFrame) -> go.Figure:
    return _cloud(
        table["bin_z"], table["z"], titles=("The z-score of the gene's bin", "The gene's own z-score")
    )


def top_events(table: pd.DataFrame, count: int = 25) -> go.Figure:
    table = table.nlargest(count, "z")
    spread = {"array": table["high"] - table["z"], "arrayminus": table["z"] - table["low"], "color": GRAY}
    bars = go.Bar(
        x=table["z"],
        y=[label(name) for name in table.index],
        orientation="h",
        error_x=spread | {"thickness": 1, "width": 2},
        marker_color=BLUE,
        hovertemplate="%{y}: %{x:.2f}<extra></extra>",
    )
    rows = {"autorange": "reversed", "type": "category", "dtick": 1}
    return figure(bars, height=70 + 20 * len(table), xaxis={"title": _Z}, yaxis=rows)


def segment_track(table: pd.DataFrame) -> go.Figure:
    traces = [
        go.Scatter(
            x=own["x"],
            y=own["z"],
            text=own.index,
            name=kind.title(),
            mode="markers",
            marker={"color": PINK if kind == "gain" else GREEN, "size": 5},
            hovertemplate="%{text}: %{y:.2f}<extra></extra>",
        )
        for kind, own in table.groupby("kind")
    ]
    axis = _chromosomes(layout()["x"], layout()["chrom"])
    return figure(traces, height=380, shapes=[_BAND], xaxis=axis, yaxis={"title": _Z}, showlegend=True)
