"""How every page shows text, tables and figures."""

import io
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeAlias

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from genomil.core.errors import InputError
from genomil.executor import WorkerLost
from genomil.io.tsv import to_tsv

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Table: TypeAlias = pd.DataFrame | Callable[[], pd.DataFrame]
"""A function is called only when the table is downloaded. It must not use Streamlit."""

_TOOLS = {"displaylogo": False, "modeBarButtons": [["zoom2d", "pan2d", "resetScale2d", "toImage"]]}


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
    """A quiet button that downloads without rerunning the page."""
    options = {"type": "tertiary", "icon": ":material/download:", "key": f"download.{file}"} | options
    st.download_button(label, data, file, on_click="ignore", **options)


def download_table(table: Table, name: str, label: str = "Table") -> None:
    """Offer `name`.tsv, without the index, and safe to open in a spreadsheet."""
    download(
        label,
        lambda: to_tsv(table() if callable(table) else table),
        f"{name}.tsv",
        mime="text/tab-separated-values",
    )


def table(frame: pd.DataFrame, name: str, *, guide: str | None = None, **options: Any) -> Any:
    """`st.dataframe` with its download. `name` is unique on the page."""
    if guide:
        st.caption(guide)
    options = {"hide_index": True, "key": f"table.{name}", "placeholder": "", **options}
    shown = st.dataframe(frame, **options)
    download_table(frame, name)
    return shown


def _image(drawing: "Figure", kind: str) -> bytes:
    buffer = io.BytesIO()
    drawing.savefig(buffer, format=kind, dpi=130, transparent=True)
    return buffer.getvalue()


def figure(
    drawing: "go.Figure | Figure | bytes",
    table: Table,
    name: str,
    *,
    guide: str,
    title: str | None = None,
    **options: Any,
) -> Any:
    """A Plotly figure, a Matplotlib one or a PNG, under its one-sentence guide and over its downloads.

    `name` is unique on the page. `options` go to `st.plotly_chart`, whose selection is returned.
    """
    if title:
        st.subheader(title, anchor=False)
    st.caption(guide)
    if isinstance(drawing, go.Figure):
        config = _TOOLS | {"toImageButtonOptions": {"filename": name, "scale": 2}}
        shown = st.plotly_chart(drawing, config=config, key=options.pop("key", f"figure.{name}"), **options)
        download_table(table, name)
        return shown
    image = drawing if isinstance(drawing, bytes) else _image(drawing, "png")
    st.image(image, width="stretch")
    with st.container(horizontal=True):
        download_table(table, name)
        download("Image", image, f"{name}.png", mime="image/png")
    return None
