"""A download that is never behind the page.

Streamlit's own button serves what the last run made. A click on it also commits whatever was being typed,
so the file would lack that. This button's click starts a run, and that run makes the file.
"""

import base64
import uuid
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

import streamlit as st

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


def download(label: str, data: bytes | Callable[[], bytes], file: str, **options: Any) -> None:
    """A quiet button that saves `data` as `file`."""
    options = {"type": "tertiary", "icon": ":material/download:", "key": f"download.{file}"} | options
    with st.container(width="content", gap=None):
        if st.button(label, **options):
            content = base64.b64encode(data() if callable(data) else data).decode()
            script = _SAVE.format(click=uuid.uuid4().hex, data=content, file=quote(file))
            st.html(script, width="content", unsafe_allow_javascript=True)
