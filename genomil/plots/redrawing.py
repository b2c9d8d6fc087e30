"""A Plotly figure on Matplotlib: the kinds of trace, and the settings, that this package's figures use."""

import html
import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import FuncFormatter
from matplotlib.transforms import blended_transform_factory

from genomil.plots.theme import BLUE, GRAY, ink

_INCHES, _PIXELS_AN_INCH, _MOST_TICKS = 9, 90, 130
_SYMBOLS = {"square": "s", "diamond": "D", "star": "*", "x": "x", "cross": "P", "triangle": "^", "line": "|"}
_DASHES = {None: "-", "solid": "-", "dot": ":"}
_TEXT: dict[str, Any] = {"parse_math": False, "color": ink(False)}


def _plain(text: object) -> str:
    return html.unescape(re.sub("<[^>]*>", "", str(text or "").replace("<br>", "\n")))


def _color(color: Any, default: str = BLUE) -> Any:
    """One color or many, as Plotly writes them."""
    if not isinstance(color, str):
        return default if color is None else [_color(one) for one in color]
    if not color.startswith("rgb"):
        return color
    parts = [float(part) for part in re.findall(r"[\d.]+", color)]
    return *(part / 255 for part in parts[:3]), *parts[3:]


def _scale(stops: Any) -> LinearSegmentedColormap:
    return LinearSegmentedColormap.from_list("", [(at, _color(color)) for at, color in stops], 1024)


def _fill(marker: Any) -> Any:
    values = np.asarray(marker.color)
    if values.dtype.kind not in "iuf":
        return _color(marker.color)
    return _scale(marker.colorscale)(Normalize(marker.cmin, marker.cmax)(values))


class _Panel:
    """One pair of Plotly's axes. Categories are numbered in the order met, as Plotly numbers them."""

    def __init__(self, axes: Axes, layout: go.Layout, x: str, y: str) -> None:
        self.axes, self.layout = axes, layout
        self.settings = {name[0]: layout[f"{name[0]}axis{name[1:]}"] for name in (x, y)}
        self.categories = {
            side: list(() if axis.categoryarray is None else axis.categoryarray)
            for side, axis in self.settings.items()
        }
        self.stacked: dict[tuple[float, bool], float] = {}

    def places(self, side: str, values: Any, count: int = 0) -> np.ndarray:
        if values is None:
            return np.arange(count, dtype=float)
        values = list(values)
        if self.settings[side].type != "category" and not any(isinstance(it, str) for it in values):
            return np.array(values, float)
        self.categories[side] = list(dict.fromkeys([*self.categories[side], *values]))
        return pd.Index(self.categories[side]).get_indexer(values).astype(float)

    def finish(self) -> None:
        self.axes.spines[["top", "right"]].set_visible(False)
        for side, axis in self.settings.items():
            own, names = getattr(self.axes, f"{side}axis"), self.categories[side]
            self.axes.set(**{f"{side}scale": "log"} if axis.type == "log" else {})
            if axis.tickvals is not None or names:
                values = names if axis.tickvals is None else axis.tickvals
                words = [_plain(str(word)) for word in (values if axis.ticktext is None else axis.ticktext)]
                every = 1 + len(words) // _MOST_TICKS
                turned = (
                    side == "x" and axis.tickangle != 0 and len(words) * max(map(len, words), default=0) > 110
                )
                size = 8 if len(words) < 50 else 5
                places = self.places(side, values)[::every]
                own.set_ticks(places, words[::every], rotation=90 * turned, fontsize=size, **_TEXT)
            elif axis.tickformat:
                own.set_major_formatter(
                    FuncFormatter(
                        lambda value, _, how=axis.tickformat: format(
                            value, how.replace("~", "").replace("d", ".0f")
                        )
                    )
                )
            if axis.range and axis.type != "log":
                self.axes.set(**{f"{side}lim": axis.range})
            elif axis.autorange == "reversed":
                own.set_inverted(True)
            if axis.showticklabels is False or axis.visible is False:
                own.set_ticks([])
            own.set_label_text(_plain(axis.title.text), fontsize=9, **_TEXT)
        self.axes.tick_params(colors=ink(False))


def _name(trace: Any) -> str:
    return _plain(trace.name) if trace.showlegend is not False else ""


def _annotate(panel: _Panel, trace: Any, x: np.ndarray, y: np.ndarray) -> None:
    error = {
        f"{side}err": np.abs(
            np.array([bars.array if bars.arrayminus is None else bars.arrayminus, bars.array], float)
        )
        for side in "xy"
        if (bars := trace[f"error_{side}"]).array is not None
    }
    if error:
        panel.axes.errorbar(x, y, fmt="none", ecolor=GRAY, elinewidth=0.8, **error)
    bar = trace.type == "bar"
    if trace.text is None or (trace.textposition == "none" if bar else "text" not in (trace.mode or "")):
        return
    where = "middle right" if bar and trace.orientation == "h" else "top" if bar else str(trace.textposition)
    up, right = ("top" in where) - ("bottom" in where), ("right" in where) - ("left" in where)
    align: dict[str, Any] = {"ha": ["center", "left", "right"][right], "va": ["center", "bottom", "top"][up]}
    for word, place in zip(np.broadcast_to(trace.text, len(x)), zip(x, y, strict=True), strict=True):
        panel.axes.annotate(
            _plain(word), place, (4 * right, 4 * up), textcoords="offset points", fontsize=7, **align, **_TEXT
        )


def _scatter(panel: _Panel, trace: Any) -> None:
    y = panel.places("y", trace.y)
    x, mode, marker = panel.places("x", trace.x, len(y)), trace.mode or "lines", trace.marker
    if "lines" in mode:
        line = trace.line
        style: dict[str, Any] = {
            "lw": 0.75 * (2 if line.width is None else line.width),
            "ls": _DASHES.get(line.dash, "--"),
        }
        steps = {"hv": "steps-post", "vh": "steps-pre"}.get(line.shape, "default")
        panel.axes.plot(x, y, color=_color(line.color), label=_name(trace), drawstyle=steps, **style)
    if trace.fill == "toself":
        panel.axes.fill(x, y, color=_color(trace.fillcolor), lw=0)
    if "markers" in mode:
        symbol = marker.symbol if isinstance(marker.symbol, str) else ""
        colors = _color(trace.line.color) if marker.color is None else _fill(marker)
        panel.axes.scatter(
            x,
            y,
            (0.75 * np.asarray(6 if marker.size is None else marker.size)) ** 2,
            marker=_SYMBOLS.get(symbol.split("-")[0], "o"),
            alpha=marker.opacity,
            zorder=2,
            label="" if "lines" in mode else _name(trace),
            **{"facecolors": "none", "edgecolors": colors}
            if "open" in symbol
            else {"color": colors, "lw": 0},
        )
    _annotate(panel, trace, x, y)


def _bar(panel: _Panel, trace: Any) -> None:
    across = trace.orientation == "h"
    sizes = np.array(trace.x if across else trace.y, float)
    places = panel.places("y" if across else "x", trace.y if across else trace.x, len(sizes))
    width, base = trace.width or 0.8, np.zeros(len(sizes)) + (0 if trace.base is None else trace.base)
    if panel.layout.barmode in ("stack", "relative"):
        for index, key in enumerate(zip(places, sizes < 0, strict=True)):
            base[index] = panel.stacked.get(key, 0)
            panel.stacked[key] = base[index] + sizes[index]
    elif panel.layout.barmode != "overlay":
        group = [it for it in trace.figure.data if it.type == "bar" and it.yaxis == trace.yaxis]
        width /= len(group)
        places = places + width * ([it is trace for it in group].index(True) - (len(group) - 1) / 2)
    draw: Callable[..., Any] = panel.axes.barh if across else panel.axes.bar
    draw(places, sizes, width, base, color=_fill(trace.marker), label=_name(trace))
    _annotate(panel, trace, *((base + sizes, places) if across else (places, base + sizes)))


def _heatmap(panel: _Panel, trace: Any) -> None:
    z, shared = np.array(trace.z, float), panel.layout.coloraxis
    own, limits = (
        (shared, (shared.cmin, shared.cmax)) if trace.coloraxis else (trace, (trace.zmin, trace.zmax))
    )
    x, y = panel.places("x", trace.x, z.shape[1]), panel.places("y", trace.y, len(z))
    mesh = panel.axes.pcolormesh(
        x, y, z, cmap=_scale(own.colorscale), norm=Normalize(*limits), rasterized=z.size > 2000
    )
    if own.showscale is not False and (not trace.coloraxis or trace is trace.figure.data[-1]):
        bar = panel.axes.figure.colorbar(mesh, panel.axes.inset_axes((1.02, 0.1, 0.015, 0.8)))
        bar.set_label(_plain(own.colorbar.title.text), fontsize=8, **_TEXT)
        if own.colorbar.ticktext is not None:
            bar.set_ticks(own.colorbar.tickvals, labels=own.colorbar.ticktext)


def _violin(panel: _Panel, trace: Any) -> None:
    values, [place], color = (
        np.array(trace.y, float),
        panel.places("x", [trace.name]),
        _color(trace.line.color),
    )
    if np.ptp(values):
        body: Any = panel.axes.violinplot(values, [place], widths=0.8, showextrema=False)["bodies"]
        body[0].set(color=color, alpha=0.45)
    panel.axes.boxplot(
        values,
        positions=[place],
        widths=0.12,
        showfliers=False,
        manage_ticks=False,
        medianprops={"color": color},
    )


def _box(panel: _Panel, trace: Any) -> None:
    """From quartiles that are worked out already."""
    across = trace.x is None
    parts = zip(trace.lowerfence, trace.q1, trace.median, trace.q3, trace.upperfence, strict=True)
    panel.axes.bxp(
        [dict(zip(("whislo", "q1", "med", "q3", "whishi"), one, strict=True)) for one in parts],
        panel.places("y", trace.y) if across else panel.places("x", trace.x),
        widths=0.6,
        orientation="horizontal" if across else "vertical",
        showfliers=False,
        manage_ticks=False,
        medianprops={"color": _color(trace.marker.color or trace.line.color)},
    )


_TRACES = {
    "scatter": _scatter,
    "scattergl": _scatter,
    "bar": _bar,
    "heatmap": _heatmap,
    "violin": _violin,
    "box": _box,
}


def _anchor(panels: dict[tuple[str, str], _Panel], item: Any, paper: Any) -> tuple[_Panel, Any]:
    """The panel that a shape or an annotation refers to, and the transform of its coordinates."""
    refs = item.xref or "x", item.yref or "y"
    names = [ref.removesuffix(" domain") for ref in refs]
    panel = next(
        (it for key, it in panels.items() if set(names) <= {*key, "paper"}), next(iter(panels.values()))
    )
    own = (
        paper if ref == "paper" else panel.axes.transAxes if "domain" in ref else panel.axes.transData
        for ref in refs
    )
    return panel, blended_transform_factory(*own)


def redrawn(figure: go.Figure) -> Figure:
    layout, panels = figure.layout, {}
    drawing = Figure((_INCHES, (layout.height or 400) / _PIXELS_AN_INCH))
    # A hidden frame holds Plotly's "paper". Labels lie outside it, and saving makes room for them.
    frame = drawing.add_axes((0.08, 0.15, 0.9, 0.8), frame_on=False, xticks=[], yticks=[])
    for key in dict.fromkeys((it.xaxis or "x", it.yaxis or "y") for it in figure.data) or [("x", "y")]:
        (left, right), (low, high) = (layout[f"{name[0]}axis{name[1:]}"].domain or (0, 1) for name in key)
        panels[key] = _Panel(frame.inset_axes((left, low, right - left, high - low)), layout, *key)
    for trace in figure.data:
        _TRACES[trace.type](panels[trace.xaxis or "x", trace.yaxis or "y"], trace)
    for shape in layout.shapes:
        panel, transform = _anchor(panels, shape, frame.transAxes)
        (x0, x1), (y0, y1) = (
            panel.places(side, ends) if isinstance(ends[0], str) else ends
            for side, ends in (("x", (shape.x0, shape.x1)), ("y", (shape.y0, shape.y1)))
        )
        line: dict[str, Any] = {
            "lw": 1 if shape.line.width is None else 0.75 * shape.line.width,
            "ls": _DASHES.get(shape.line.dash, "--"),
        }
        if shape.type == "line":
            label = _plain(shape.name) if shape.showlegend else ""
            panel.axes.plot(
                [x0, x1],
                [y0, y1],
                color=_color(shape.line.color, GRAY),
                transform=transform,
                scalex=False,
                scaley=False,
                label=label,
                **line,
            )
        else:
            colors = {"fc": _color(shape.fillcolor, "none"), "ec": _color(shape.line.color, "none")}
            box = Rectangle(
                (x0, y0),
                x1 - x0,
                y1 - y0,
                transform=transform,
                zorder=0 if shape.layer == "below" else 3,
                **colors,
                **line,
            )
            panel.axes.add_artist(box)
    for note in layout.annotations:
        panel, transform = _anchor(panels, note, frame.transAxes)
        x, y = (
            panel.places(side, [at])[0] if isinstance(at, str) else at
            for side, at in (("x", note.x), ("y", note.y))
        )
        align: dict[str, Any] = {
            "ha": note.xanchor if note.xanchor in ("left", "right") else "center",
            "va": note.yanchor if note.yanchor in ("top", "bottom") else "center",
        }
        panel.axes.text(x, y, _plain(note.text), transform=transform, fontsize=8, **align, **_TEXT)
    entries: dict[str, Any] = {}
    for panel in panels.values():
        panel.finish()
        handles, labels = panel.axes.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    if entries and (len(figure.data) > 1 if layout.showlegend is None else layout.showlegend):
        legend = frame.legend(
            entries.values(),
            entries,
            loc="lower left",
            bbox_to_anchor=(0, 1.05),
            ncols=4,
            frameon=False,
            fontsize=8,
        )
        for text in legend.get_texts():
            text.set(**_TEXT)
    return drawing
