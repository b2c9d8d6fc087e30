"""Figures as SVG, PDF or PNG on white. Plotly's own export needs a browser, so Matplotlib redraws them."""

import io
from pathlib import Path

import matplotlib as mpl
import plotly.graph_objects as go
from matplotlib.figure import Figure

from genomil.core.errors import InputError
from genomil.core.output import atomic_write
from genomil.plots.redrawing import redrawn

KINDS = ("svg", "pdf", "png")


def image(figure: go.Figure | Figure, kind: str, *, caption: str = "") -> bytes:
    """The bytes of a file of one of `KINDS`. The `caption` stands under the figure."""
    if kind not in KINDS:
        raise InputError(
            f"A figure is saved as {', '.join(KINDS)}, not as {kind or 'a file with no ending'}."
        )
    drawing, file = redrawn(figure) if isinstance(figure, go.Figure) else figure, io.BytesIO()
    note = drawing.text(0, -0.02, caption, va="top", fontsize=8, color="#555a64", parse_math=False)
    # Text stays text, so that it can be edited for a paper.
    with mpl.rc_context({"svg.fonttype": "none", "pdf.fonttype": 42}):
        drawing.savefig(file, format=kind, dpi=200, facecolor="white", bbox_inches="tight")
    note.remove()
    return file.getvalue()


def save(figure: go.Figure | Figure, path: str | Path, *, caption: str = "") -> Path:
    """Write a figure as SVG, PDF or PNG, by the ending of `path`."""
    path = Path(path)
    data = image(figure, path.suffix[1:].lower(), caption=caption)
    with atomic_write(path) as draft:
        draft.write_bytes(data)
    return path
