"""How every page shows text, tables and figures."""

import base64
import re
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias
from urllib.parse import quote

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from genomil.core.errors import InputError
from genomil.executor import WorkerLost
from genomil.io.tsv import to_tsv

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Table: TypeAlias = pd.DataFrame | Callable[[], pd.DataFrame]
"""A function is called only when the table is downloaded."""

_TOOLS = {"displaylogo": False, "modeBarButtons": [["zoom2d", "pan2d", "resetScale2d", "toImage"]]}
# The browser runs a script again only if its text is new, hence the `click`.
_SAVE = """<script data-click="{click}">{{
  const letters = atob("{data}"), bytes = new Uint8Array(letters.length);
  for (let at = 0; at !== letters.length; at++) bytes[at] = letters.charCodeAt(at);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([bytes], {{type: "application/octet-stream"}}));
  link.download = decodeURIComponent("{file}");
  link.click();
  setTimeout(URL.revokeObjectURL, 60000, link.href);
}}</script>"""


def text(words: object) -> str:
    """Users' words, inert in Markdown: labels, captions, headings and messages are all Markdown."""
    # Streamlit finds links, emoji and icons after it has removed backslashes. A word joiner hides them.
    joined = re.sub(r"(:(?=\S)|www(?=\.)|@)", "\\1\u2060", " ".join(str(words).split()), flags=re.IGNORECASE)
    escaped = re.sub(r"[\\`*_\[\]<>|$~#&{}]", r"\\\g<0>", joined)
    # At the start of a line, these would begin a list or a rule.
    return re.sub(r"^(\d*)([-+=.)])", r"\1\\\2", escaped)


@contextmanager
def plain_errors() -> Iterator[None]:
    """Show bad input, a full disk or a lost worker as a message, and go on after the block."""
    try:
        yield
    except (InputError, OSError) as error:
        st.error(text(error), icon=":material/error:")
        if isinstance(error, WorkerLost):
            st.button("Try again")


def dark() -> bool:
    return st.context.theme.type == "dark"


def tabs(views: Mapping[str, Callable[..., None]], *arguments: Any) -> None:
    """Tabs of which only the open one is drawn, by its function. The link names it."""
    for tab, draw in zip(st.tabs(list(views), key="view", bind="query-params"), views.values(), strict=True):
        if tab.open:
            with tab, plain_errors():
                draw(*arguments)


def download(label: str, data: bytes | Callable[[], bytes], file: str, **options: Any) -> None:
    """A quiet button that saves `data` as `file`.

    Streamlit's own serves what the last run made, which lacks whatever was still being typed. This one's
    click starts a run, and that run makes the file.
    """
    options = {"type": "tertiary", "icon": ":material/download:", "key": f"download.{file}"} | options
    with st.container(width="content", gap=None):
        if st.button(label, **options):
            content = base64.b64encode(data() if callable(data) else data).decode()
            script = _SAVE.format(click=uuid.uuid4().hex, data=content, file=quote(file))
            st.html(script, width="content", unsafe_allow_javascript=True)


def download_table(table: Table, name: str, label: str = "Table") -> None:
    """Offer `name`.tsv, without the index, and safe to open in a spreadsheet."""
    download(label, lambda: to_tsv(table() if callable(table) else table), f"{name}.tsv")


def table(frame: pd.DataFrame, name: str, *, guide: str | None = None, **options: Any) -> Any:
    """`st.dataframe` with its download. `name` is unique on the page."""
    if guide:
        st.caption(guide)
    options = {"hide_index": True, "key": f"table.{name}", "placeholder": "", **options}
    shown = st.dataframe(frame, **options)
    download_table(frame, name)
    return shown


def showing(whose: str) -> None:
    """Say whose data the page's figures show from here on. Each says so, and so does its download."""
    st.session_state["whose"] = whose


def _image(drawing: "go.Figure | Callable[[], Figure]", kind: str, caption: str) -> bytes:
    from genomil.plots.export import image

    return image(drawing if isinstance(drawing, go.Figure) else drawing(), kind, caption=caption)


def downloads(drawing: "go.Figure | Callable[[], Figure]", table: Table, name: str) -> None:
    """The row under a figure: its table, itself as SVG and PDF, and whose data it shows."""
    whose = st.session_state.get("whose", "")
    with st.container(horizontal=True, vertical_alignment="center"):
        download_table(table, name)
        for kind in "svg", "pdf":
            download(kind.upper(), partial(_image, drawing, kind, whose), f"{name}.{kind}")
        if whose:
            st.caption(text(whose))


def figure(
    drawing: go.Figure, table: Table, name: str, *, guide: str, title: str | None = None, **options: Any
) -> Any:
    """A figure under its one-sentence guide and over its downloads.

    `name` is unique on the page. `options` go to `st.plotly_chart`, whose selection is returned.
    """
    if title:
        st.subheader(title, anchor=False)
    st.caption(guide)
    config = _TOOLS | {"toImageButtonOptions": {"filename": name, "scale": 2}}
    shown = st.plotly_chart(drawing, config=config, key=options.pop("key", f"figure.{name}"), **options)
    downloads(drawing, table, name)
    return shown
