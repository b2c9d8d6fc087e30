"""Figures of one site's reads, features and attention, and of a caller's accuracy."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from genomil.plots import theme

_CELLS = {
    "+": "rgba(138,143,152,0.22)",
    "−": "rgba(138,143,152,0.45)",
    **theme.BASES,
    "N": theme.GRAY,
    "insertion": theme.PINK,
    "deletion": "#6a5fb5",
}
_LABELS = {"somatic": theme.FOR, "not somatic": theme.AGAINST}
_OFFSET = "Bases from the site"


def _grid(titles: list[str], columns: int, height: int, **options: Any) -> go.Figure:
    rows = -(-len(titles) // columns)
    spacing = {"horizontal_spacing": 0.16 / columns, "vertical_spacing": min(60 / height, 0.9 / rows)}
    drawing = make_subplots(
        rows, columns, subplot_titles=titles, figure=theme.figure(height=height), **spacing, **options
    )
    return drawing.update_annotations(font_size=13).update_layout(margin_t=28, legend={"y": 1 + 28 / height})


def reads(table: pd.DataFrame, reference: pd.Series, position: int) -> go.Figure:
    """Each sample's reads as rows. `table` is `Site.reads`."""
    drawing = _grid(
        ["Tumor", "Normal"], 2, int(np.clip(110 + 6 * table["read"].max(), 220, 560)) if len(table) else 220
    )
    codes, offsets = {name: code for code, name in enumerate(_CELLS)}, reference.index.to_numpy() - position
    scale = [
        ((code + edge) / len(codes), color) for code, color in enumerate(_CELLS.values()) for edge in (0, 1)
    ]
    for column, sample in enumerate(("Tumor", "Normal"), 1):
        own = table[table["sample"] == sample]
        cells = np.full((own["read"].to_numpy().max(initial=0) + 1, len(reference)), np.nan, np.float32)
        notes = np.full(cells.shape, "", object)
        for row, at, allele, quality, mapping, strand in own.drop(columns="sample").itertuples(index=False):
            x = at - reference.index[0]
            if allele[0] == "−":
                cells[row, x + 1 : x + 1 + int(allele[1:])] = codes["deletion"]
                notes[row, x + 1 : x + 1 + int(allele[1:])] = "deleted"
            same = allele[0] == "−" or allele == reference[at]
            cells[row, x] = codes[strand if same else "insertion" if allele[0] == "+" else allele]
            notes[row, x] = f"{allele[:20]} on {strand}, base quality {quality}, mapping quality {mapping}"
        heat = go.Heatmap(
            x=offsets, z=cells, text=notes, colorscale=scale, zmin=-0.5, zmax=len(codes) - 0.5, ygap=0.5
        )
        drawing.add_trace(
            heat.update(showscale=False, hoverongaps=False, hovertemplate="%{text}<extra></extra>"), 1, column
        )
    for name, color in _CELLS.items():
        shown = {"+": "as the reference, forward", "−": "reverse"}.get(name, name)
        if name != "N":
            drawing.add_scatter(
                x=[None],
                y=[None],
                mode="markers",
                name=shown,
                marker={"color": color, "symbol": "square", "size": 11},
            )
    drawing.add_vrect(
        -0.5, 0.5, line={"color": theme.GRAY, "width": 1}, row=1, col="all", exclude_empty_subplots=False
    )
    letters = [
        f"<b>{base}</b>" if offset == 0 else base for offset, base in zip(offsets, reference, strict=True)
    ]
    drawing.update_xaxes(
        tickvals=offsets, ticktext=letters, tickangle=0, tickfont_size=10, showgrid=False, zeroline=False
    )
    return drawing.update_yaxes(autorange="reversed", visible=False).update_layout(
        legend={"itemclick": False}
    )


def steps(moves: pd.Series) -> go.Figure:
    """Signed bars of log odds, in the order given."""
    colors = [theme.GRAY, *(theme.FOR if move > 0 else theme.AGAINST for move in moves.iloc[1:])]
    bars = go.Bar(
        x=moves, y=moves.index, orientation="h", marker_color=colors, text=[f"{move:+.1f}" for move in moves]
    )
    bars.update(hoverinfo="skip", textposition="auto", textangle=0, cliponaxis=False)
    axes = {"xaxis_title": "← not somatic      log odds      somatic →", "yaxis_autorange": "reversed"}
    return theme.figure(bars, height=70 + 26 * len(moves), **axes)


def features(values: pd.DataFrame, phred: np.ndarray) -> go.Figure:
    """The paper's rows by offset. Qualities are colored by Phred score, as error rates all look like 0."""
    top = np.array([60 if "mapping" in row else 41 if "base" in row else 1 for row in values.index])[:, None]
    heat = go.Heatmap(
        x=values.columns,
        y=values.index,
        z=np.where(phred > 0, (phred / top).clip(max=1), np.nan),
        text=[
            [
                f"{value:.3g}" + f" (Phred {score:.0f})" * bool(most > 1)
                for value, score in zip(*row, strict=True)
            ]
            for (most,), *row in zip(top, values.to_numpy(), phred, strict=True)
        ],
        colorscale=theme.SEQUENTIAL,
        zmin=0,
        zmax=1,
        xgap=1,
        ygap=1,
        hoverongaps=False,
        hovertemplate="%{y} at %{x}: %{text}<extra></extra>",
        colorbar={"tickvals": [0, 1], "ticktext": ["low", "high"], "thickness": 10, "len": 0.3},
    )
    rows = {"autorange": "reversed", "dtick": 1, "tickfont_size": 11, "showgrid": False}
    return theme.figure(
        heat, height=60 + 14 * len(values), xaxis={"title": _OFFSET, "zeroline": False}, yaxis=rows
    )


def attention(weights: np.ndarray) -> go.Figure:
    """(layers, heads, L, L) as a heat map each."""
    layers, heads, length, _ = weights.shape
    columns, offsets = min(heads, 4), np.arange(length) - length // 2
    titles = [f"Layer {layer + 1}, head {head + 1}" for layer, head in np.ndindex(layers, heads)]
    drawing = _grid(titles, columns, 270 * -(-len(titles) // columns))
    for index, matrix in enumerate(weights.reshape(-1, length, length)):
        heat = go.Heatmap(x=offsets, y=offsets, z=matrix, coloraxis="coloraxis")
        heat.update(hovertemplate="%{y} draws %{z:.2f} on %{x}<extra></extra>")
        drawing.add_trace(heat, index // columns + 1, index % columns + 1)
    colors = {"colorscale": theme.SEQUENTIAL, "cmin": 0, "colorbar": {"thickness": 10}}
    return drawing.update_yaxes(autorange="reversed").update_layout(coloraxis=colors)


def attention_rows(table: pd.DataFrame, *, rows: str, lines: str) -> go.Figure:
    """`attention` by `offset`: a panel for each `head` and each of `rows`, a line for each of `lines`."""
    panels = table.groupby([rows, "head"])
    columns = min(table["head"].nunique(), 4)
    titles = [f"{rows.title()} {row}, head {head}" for row, head in panels.groups]
    drawing = _grid(titles, columns, 50 + 190 * -(-len(titles) // columns), shared_yaxes="all")
    for index, (_, panel) in enumerate(panels):
        for number, (name, line) in enumerate(panel.groupby(lines)):
            color, name = (
                _LABELS.get(str(name), theme.PALETTE[number % len(theme.PALETTE)]),
                theme.label(name),
            )
            trace = go.Scatter(
                x=line["offset"], y=line["attention"], name=name, legendgroup=name, showlegend=index == 0
            )
            trace.update(
                mode="lines+markers", line_color=color, marker_size=4, hovertemplate="%{x}: %{y:.2f}"
            )
            drawing.add_trace(trace, index // columns + 1, index % columns + 1)
    drawing.update_xaxes(title=_OFFSET, row=-(-len(titles) // columns))
    return drawing.update_yaxes(rangemode="tozero").update_yaxes(title="Attention", col=1)


def precision_recall(curve: pd.DataFrame, at: pd.Series) -> go.Figure:
    """The curve, with the calls' own `precision` and `recall` marked."""
    shown = curve.iloc[np.unique(np.linspace(0, len(curve) - 1, min(len(curve), 2000)).astype(int))]
    line = go.Scatter(
        x=shown["recall"], y=shown["precision"], customdata=shown["probability"], name="Any threshold"
    )
    line.update(
        mode="lines+markers",
        marker_size=3,
        line_color=theme.BLUE,
        hovertemplate="From probability %{customdata}<extra></extra>",
    )
    point = go.Scatter(
        x=[at["recall"]],
        y=[at["precision"]],
        name="The calls",
        mode="markers",
        marker={"color": theme.RED, "size": 12},
    )
    axes: dict[str, Any] = {
        f"{axis}axis": {"title": title, "range": [0, 1.03]}
        for axis, title in (("x", "Recall"), ("y", "Precision"))
    }
    return theme.figure([line, point], **axes)
