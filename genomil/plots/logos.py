"""Sequence logos, from Logomaker's letters."""

import io
from functools import cache

import logomaker
import numpy as np
import pandas as pd
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.path import Path

from genomil.explain.logos import BASES, KINDS, heights
from genomil.plots import theme

_PARTS = {"five": "5′", "ref": "ref", "alt": "alt", "three": "3′"}
_GAP, _ROW, _INCHES = 0.5, 1.5, 11


@cache
def _letter(base: str) -> Path:
    """Filling the unit square. Logomaker lays out each letter afresh, which takes seconds for a page."""
    glyph = logomaker.Glyph(
        0.5, base, 0, 1, ax=Figure().subplots(), font_name="DejaVu Sans", font_weight="bold"
    )
    return glyph.patch.get_path()


def _slots(counts: pd.DataFrame) -> tuple[dict[tuple[str, str, int], float], float]:
    """Where each kind's positions stand, so that the rows line up; and the whole width."""
    slots: dict[tuple[str, str, int], float] = {}
    x = 0.0
    present = set(counts[["kind", "part", "position"]].itertuples(index=False, name=None))
    for kind in filter(set(counts["kind"]).__contains__, KINDS):
        start = x
        for part in _PARTS:
            own = sorted(slot for slot in present if slot[:2] == (kind, part))
            slots |= {slot: x + place for place, slot in enumerate(own)}
            x += len(own) + _GAP * bool(own)
        x = max(x, start + 11) + 1.5
    return slots, max(x - 2, 42)


def logos(counts: pd.DataFrame, *, bits: bool = False, dark: bool = False) -> Figure:
    """A row for each `title` and a logo for each `kind`. `counts` may give each logo a `share`."""
    (slots, width), titles, ink = _slots(counts), list(dict.fromkeys(counts["title"])), theme.ink(dark)
    drawing = Figure((_INCHES, 0.95 * len(titles) + 0.2))
    axes = drawing.add_axes(
        (0, 0, 1, 1), xlim=(-0.3, width + 0.3), ylim=(-_ROW * (len(titles) - 1) - 0.32, 1.45)
    )
    axes.set_axis_off()
    words: dict = {"color": ink, "fontsize": 9, "parse_math": False}
    letters, colors = [], []
    for (title, kind), own in counts.groupby(["title", "kind"], sort=False):
        floor = -_ROW * titles.index(title)
        xs = [slots[kind, *slot] for slot in zip(own["part"], own["position"], strict=True)]
        for x, stack in zip(xs, heights(own, bits=bits)[BASES].to_numpy() / (1 + bits), strict=True):
            order = np.argsort(stack)
            for base, top in zip(order, np.cumsum(stack[order]), strict=True):
                if stack[base] > 0.01:
                    unit = _letter(BASES[base])
                    letters.append(
                        Path(
                            np.asarray(unit.vertices) * (1, stack[base]) + (x, floor + top - stack[base]),
                            unit.codes,
                        )
                    )
                    colors.append(theme.BASES[BASES[base]])
        share = f"{own['share'].iloc[0]:.1%} " if "share" in own else ""
        left = min(x for slot, x in slots.items() if slot[0] == kind)
        axes.text(left, floor + 1.09, f"{title[:40]}: {share}{kind}s", **words)
    spans = pd.Series(slots).groupby(level=[0, 1]).agg(["min", "max"])
    floors = -_ROW * np.arange(len(titles)) - 0.03
    starts, stops = np.repeat(spans.to_numpy(), len(floors), axis=0).T
    axes.hlines(np.tile(floors, len(spans)), starts, stops + 1, theme.GRAY, lw=0.6)
    for (_, part), first, last in spans.itertuples():
        axes.text((first + last + 1) / 2, floors[-1] - 0.06, _PARTS[part], ha="center", va="top", **words)
    axes.add_collection(PathCollection(letters, facecolors=colors, linewidths=0), autolim=False)
    return drawing


def for_page(drawing: Figure) -> bytes:
    """A PNG with a clear background."""
    image = io.BytesIO()
    drawing.savefig(image, format="png", dpi=120, transparent=True, pil_kwargs={"compress_level": 1})
    return image.getvalue()
