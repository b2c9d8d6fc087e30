"""One color for each class and substitution, everywhere.

The hues are from Okabe and Ito's and Paul Tol's sets for color-blind readers, and all are mid-tones, so a
figure with a clear background is right in the light and the dark theme. No reader can tell 42 colors apart:
related types share a hue, and figures name their classes too.
"""

import html
from typing import Any

import plotly.graph_objects as go

BLUE, SKY, GREEN, YELLOW, ORANGE, RED, PINK = (
    *("#1f7fbf", "#56b4e9", "#009e73", "#d9c21e"),
    *("#e69f00", "#d55e00", "#cc79a7"),
)
GRAY, FAINT = "#8a8f98", "rgba(138,143,152,0.25)"
FOR, AGAINST = RED, BLUE
PALETTE = [BLUE, ORANGE, GREEN, PINK, SKY, RED, YELLOW, "#8073c9", "#999933", "#aa4499", "#44aa99", "#a6761d"]
DIVERGING = [(0, AGAINST), (0.5, "#d5d7db"), (1, FOR)]
SEQUENTIAL = "Viridis"

# COSMIC's, with its black lightened for the dark theme.
SUBSTITUTIONS = {
    **{
        "C>A": "#03bcee",
        "C>G": "#4d5058",
        "C>T": "#e32926",
        "T>A": "#b5b5b5",
        "T>C": "#a1ce63",
        "T>G": "#ebb4b2",
    },
    **{"doublet": YELLOW, "insertion": ORANGE, "deletion": "#6a5fb5", "complex": "#a6761d"},
}
BASES = {"A": GREEN, "C": BLUE, "G": ORANGE, "T": RED}
CLASSES = {
    **{"LUAD": "#2f66b3", "LUSC": "#6fa8dc", "SCLC": "#1b4f72", "LNET": "#4f86a8", "MESO": "#a3bfd9"},
    **{"HNSC": "#7f8fe0", "ACYC": "#b4bdf0", "THYM": "#5b5fc9", "THCA": "#8fd0d8", "ACC": "#1f7a85"},
    **{"COAD": "#148f5c", "APAD": "#7cc47f", "STAD": "#66c2a5", "ESCA": "#2e9e94", "GINET": "#b2d8b2"},
    **{"PAAD": "#999933", "PANET": "#c5c76a", "LIHC": "#3d7a3a", "CHOL": "#7aa63c", "GIST": "#5f6b2e"},
    **{"BRCA": "#d673b1", "OV": "#aa4499", "UCEC": "#ee99aa", "CESC": "#b5476b", "ANSC": "#80304f"},
    **{"KIRC": "#d98c1f", "KIRP": "#eec166", "KICH": "#f2dba0", "BLCA": "#c7b000", "PRAD": "#8c6420"},
    **{"GBM": "#7b52c7", "LGG": "#b3a2e8", "NBL": "#553592", "PCPG": "#2aa7b8", "TGCT": "#c9a27e"},
    **{"SKCM": "#9c3d1e", "UVM": "#c2714f", "CSCC": "#e8b09a", "MCC": "#6e4a3d", "SARC": "#f08f6b"},
    **{"LAML": "#6b7280", "DLBC": "#a5adba"},
    **{"MSI-H": RED, "MSS": BLUE},
}


def class_colors(classes: list[str]) -> dict[str, str]:
    """Colors for all of a model's classes: a user's own differ as far as the palette goes."""
    own = sorted(set(classes) - set(CLASSES))
    return {name: CLASSES.get(name) or PALETTE[own.index(name) % len(PALETTE)] for name in classes}


def ink(dark: bool) -> str:
    """Text and axes in Matplotlib, which does not follow the page's theme."""
    return "#e6e8eb" if dark else "#31333f"


def label(words: object) -> str:
    """Users' words, inert in Plotly, which reads tags, `%{templates}` and `$formulas$` in text."""
    return html.escape(str(words), quote=False).replace("%{", "%&#123;").replace("$", "&#36;")


def figure(traces: Any = None, *, height: int = 360, **layout: Any) -> go.Figure:
    """A figure with tight margins, the legend on top, and the page's own background and text color."""
    # All at once: each later update would have Plotly walk the whole layout.
    layout["margin"] = {"l": 0, "r": 16, "t": 10, "b": 0} | layout.get("margin", {})
    layout["legend"] = {"orientation": "h", "yanchor": "bottom", "y": 1, "x": 0} | layout.get("legend", {})
    return go.Figure(traces, layout | {"height": height})
