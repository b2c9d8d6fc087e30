"""Figures of one site's reads, features and attention, and of a caller's accuracy."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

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
_HEADING = {"showarrow": False, "xanchor": "center", "yanchor": "bottom", "font": {"size": 13}}


def _grid(
    panels: dict[str, list[dict]], columns: int, height: int, x: dict, y: dict, **layout: Any
) -> go.Figure:
    """Titled panels. Plotly's own subplots take three times as long to lay out."""
    rows, traces, headings = -(-len(panels) // columns), [], []
    across, down = 0.16 / columns, min(60 / height, 0.9 / rows)
    as_int, high = (1 + across) / columns, (1 + down) / rows
    for index, (title, own) in enumerate(panels.items()):
        (row, column), number = divmod(index, columns), index + 1 if index else ""
        left, top = column * as_int, 1 - row * high
        traces += [trace | {"xaxis": f"x{number}", "yaxis": f"y{number}"} for trace in own]
        place = {"x": left + (as_int - across) / 2, "y": top, "xref": "paper", "yref": "paper"}
        headings.append(place | _HEADING | {"text": title})
        layout[f"xaxis{number}"] = x | {
            "domain": [left, min(1, left + as_int - across)],
            "anchor": f"y{number}",
        }
        layout[f"yaxis{number}"] = y | {"domain": [max(0, top - high + down), top], "anchor": f"x{number}"}
        if row < rows - 1:
            layout[f"xaxis{number}"].pop("title", None)
        if column and "matches" in y:
            layout[f"yaxis{number}"] |= {"title": None, "showticklabels": False}
    layout["legend"] = layout.get("legend", {}) | {"y": 1 + 28 / height}
    return theme.figure(traces, height=height, margin={"t": 28}, annotations=headings, **layout)


def reads(table: pd.DataFrame, reference: pd.Series, position: int) -> go.Figure:
    """Each sample's reads as rows. `table` is `Site.reads`."""
    panels: dict[str, list[dict]] = {}
    codes, offsets = {name: code for code, name in enumerate(_CELLS)}, reference.index.to_numpy() - position
    scale = [
        ((code + edge) / len(codes), color) for code, color in enumerate(_CELLS.values()) for edge in (0, 1)
    ]
    for sample in "Tumor", "Normal":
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
        colors = {"colorscale": scale, "zmin": -0.5, "zmax": len(codes) - 0.5, "showscale": False}
        hover = {"text": notes, "hoverongaps": False, "hovertemplate": "%{text}<extra></extra>"}
        panels[sample] = [{"type": "heatmap", "x": offsets, "z": cells, "ygap": 0.5} | colors | hover]
    words = {"+": "as the reference, forward", "−": "reverse"}
    panels["Tumor"] += [
        {"x": [None], "y": [None], "mode": "markers", "name": words.get(name, name)}
        | {"marker": {"color": color, "symbol": "square", "size": 11}}
        for name, color in _CELLS.items()
        if name != "N"
    ]
    frame = {
        "type": "rect",
        "x0": -0.5,
        "x1": 0.5,
        "y0": 0,
        "y1": 1,
        "line": {"color": theme.GRAY, "width": 1},
    }
    letters = [
        f"<b>{base}</b>" if offset == 0 else base for offset, base in zip(offsets, reference, strict=True)
    ]
    ticks = {"tickvals": offsets, "ticktext": letters, "tickangle": 0, "tickfont": {"size": 10}}
    return _grid(
        panels,
        2,
        int(np.clip(110 + 6 * table["read"].max(), 220, 560)) if len(table) else 220,
        ticks | {"showgrid": False, "zeroline": False},
        {"autorange": "reversed", "visible": False},
        shapes=[frame | {"xref": axis, "yref": "paper"} for axis in ("x", "x2")],
        legend={"itemclick": False},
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
                f"{value:.3g} (Phred {score:.0f})" if most > 1 else f"{value:.3g}"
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
    heat = {"type": "heatmap", "x": offsets, "y": offsets, "coloraxis": "coloraxis"}
    heat["hovertemplate"] = "%{y} draws %{z:.2f} on %{x}<extra></extra>"
    panels = {
        f"Layer {layer + 1}, head {head + 1}": [heat | {"z": weights[layer, head]}]
        for layer, head in np.ndindex(layers, heads)
    }
    colors = {"colorscale": theme.SEQUENTIAL, "cmin": 0, "colorbar": {"thickness": 10}}
    height = 270 * -(-len(panels) // columns)
    return _grid(panels, columns, height, {}, {"autorange": "reversed"}, coloraxis=colors)


def attention_rows(table: pd.DataFrame, *, rows: str, lines: str) -> go.Figure:
    """`attention` by `offset`: a panel for each `head` and each of `rows`, a line for each of `lines`."""
    panels: dict[str, list[dict]] = {}
    style = {"mode": "lines+markers", "marker": {"size": 4}, "hovertemplate": "%{x}: %{y:.2f}"}
    for (row, head, name), line in table.groupby([rows, "head", lines]):
        own, words = panels.setdefault(f"{rows.title()} {row}, head {head}", []), theme.label(name)
        color = _LABELS.get(str(name), theme.PALETTE[len(own) % len(theme.PALETTE)])
        legend = {"name": words, "legendgroup": words, "showlegend": len(panels) == 1}
        own.append({"x": line["offset"], "y": line["attention"], "line": {"color": color}} | legend | style)
    columns, y = (
        min(table["head"].nunique(), 4),
        {"title": "Attention", "rangemode": "tozero", "matches": "y"},
    )
    return _grid(panels, columns, 50 + 190 * -(-len(panels) // columns), {"title": _OFFSET}, y)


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
