"""The page's bar figures as SVG. Plotly's own script would add 5 MB to each report."""

from collections.abc import Callable, Iterator, Sequence
from html import unescape
from typing import Any

import numpy as np
import plotly.graph_objects as go
from markupsafe import Markup

WIDTH, _ROW, _PANEL, _LABELS = 700, 17, 78, 270
_LINE = Markup('<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" stroke="{}"/>')
_BAR = Markup('<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="{}"/>')
_GRID, _INK = "#e2e4e8", "#555a64"


def _text(x: float, y: float, words: str, anchor: str = "middle", *, turn: int = 0, size: int = 11) -> Markup:
    return Markup(
        '<text transform="translate({:.1f} {:.1f}) rotate({})" text-anchor="{}" font-size="{}" dy=".35em">'
        "{}</text>"
    ).format(x, y, turn, anchor, size, unescape(words))


def _axis(values: Sequence[float], start: float, end: float) -> tuple[Callable[[Any], Any], list[float]]:
    """From values to places between `start` and `end`, and a few round values to mark."""
    low, high = min(0, *values, 0), max(1e-3, *values, 0)
    power = 10 ** np.floor(np.log10((high - low) / 5))
    step = next(power * round_ for round_ in (1, 2, 5, 10) if (high - low) / (power * round_) <= 5.5)
    ticks = np.arange(np.ceil(low / step), np.floor(high / step + 1e-6) + 1) * step + 0.0
    return lambda value: np.interp(value, [low, high], [start, end]), ticks.tolist()


def _rows(figure: go.Figure, height: int) -> Iterator[Markup]:
    bar, axis = figure.data[0], figure.layout.xaxis
    values = np.asarray(bar.x, float)
    whiskers = bar.error_x.array is not None
    low, high = (
        (values - bar.error_x.arrayminus, values + bar.error_x.array) if whiskers else (values, values)
    )
    place, ticks = _axis(axis.range or [*low, *high], _LABELS, WIDTH - 15)
    for tick in ticks:
        yield _LINE.format(place(tick), 0, place(tick), height - 30, _GRID if tick else _INK)
        yield _text(place(tick), height - 22, format(tick, axis.tickformat or "g"))
    yield _text((_LABELS + WIDTH) / 2, height - 8, axis.title.text)
    for row, label in enumerate(figure.layout.yaxis.ticktext or ()):
        left, right = sorted(place([0, values[row]]))
        middle = _ROW * (row + 0.5)
        yield _text(_LABELS - 8, middle, label, "end")
        yield _BAR.format(left, middle - 6, right - left, 12, bar.marker.color[row])
        yield _LINE.format(place(low[row]), middle, place(high[row]), middle, _INK)


def _columns(figure: go.Figure, height: int) -> Iterator[Markup]:
    labels, left = figure.layout.xaxis.ticktext, 55
    step = (WIDTH - left) / len(labels)
    for heading in figure.layout.annotations:
        yield _text(left + step * (heading.x + 0.5), 7, heading.text)
    for number, bar in enumerate(figure.data):
        top = 18 + number * _PANEL
        place, ticks = _axis(bar.y, top + _PANEL - 12, top)
        yield _text(7, top + _PANEL / 2 - 6, figure.layout[f"yaxis{number + 1}"].title.text, turn=-90)
        for tick in ticks:
            yield _LINE.format(left, place(tick), WIDTH, place(tick), _GRID if tick else _INK)
            yield _text(left - 4, place(tick), f"{tick:g}", "end", size=9)
        for column, (value, color) in enumerate(zip(bar.y, bar.marker.color, strict=True)):
            upper, lower = sorted(place([0, value]))
            yield _BAR.format(left + step * (column + 0.1), upper, step * 0.8, lower - upper, color)
    for column, label in enumerate(labels):
        x, y = left + step * (column + 0.5), height - 22
        yield _text(x, y, label, "end", turn=-90, size=7) if step < 20 else _text(x, y + 6, label)


def svg(figure: go.Figure) -> Markup:
    """A figure of one set of horizontal bars, or of stacked panels of vertical ones."""
    if figure.data[0].orientation == "h":
        draw, height = _rows, _ROW * len(figure.data[0].y) + 32
    else:
        draw, height = _columns, _PANEL * len(figure.data) + 34
    shapes = Markup().join(draw(figure, height))
    return Markup('<svg viewBox="0 0 {} {}" role="img">{}</svg>').format(WIDTH, height, shapes)
