"""The frame around every page."""

import streamlit as st
from starlette.formparsers import MultiPartParser
from streamlit import net_util
from streamlit.navigation.page import StreamlitPage

from genomil.core.paths import ROOT
from genomil.dashboard import prewarm, session
from genomil.dashboard.widgets import plain_errors

PAGES = ["sample", "cohort", "clusters", "genome", "folds", "variants", "models"]
_STYLE = """<style>
[data-testid=stMainBlockContainer] { padding: 4rem 2.5rem 3rem; max-width: 1400px }
[data-testid=stCaptionContainer] { opacity: 0.8 }
[data-testid=stSidebarHeader] { height: 2rem; margin-bottom: 0 }
/* The answer keeps its height as it changes, so that the controls below stay under the pointer. */
.st-key-call { min-height: 12.5rem }
.st-key-call h2, .st-key-msi h2 { padding-top: 0 }
.st-key-intake { min-height: 2.5rem }
[class*=st-key-ticks] [data-testid=stElementToolbar] { display: none }
</style>"""

# Streamlit would ask a public service for this machine's address, to judge a request from another origin.
net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]
# Its server would pass every upload of over 1 MB through a file on disk.
MultiPartParser.spool_max_size = 0


def script(name: str) -> str:
    """What `st.switch_page` and `st.page_link` call a page."""
    return str(ROOT / "pages" / f"{name}.py")


def _to_front() -> None:
    st.switch_page(script("sample"), query_params=st.query_params.to_dict())


def _navigation() -> StreamlitPage:
    st.session_state["framed"] = True
    first, *others = PAGES
    pages = [st.Page(script(first), title=first.title(), url_path="front", default=True)]
    pages += [st.Page(script(name), title=name.title()) for name in others]
    # Streamlit serves the first page at / alone.
    return st.navigation([*pages, st.Page(_to_front, url_path=first, visibility="hidden")], position="top")


def run() -> None:
    """Draw the page that was asked for. An `InputError` from it becomes a plain message."""
    session.close_when_left()
    chosen = _navigation()
    # A Material icon, here or on a page of the navigation, would be fetched from another host.
    st.set_page_config(f"{chosen.title} · genomil", "🧬", layout="wide")
    st.html(_STYLE)
    st.sidebar.markdown("## genomil")
    st.sidebar.caption("For research, not diagnosis.")
    with plain_errors():
        chosen.run()
    prewarm.the_rest()


def start(title: str | None = None, about: str | None = None) -> None:
    """The first call of every page."""
    if "framed" not in st.session_state:
        # On a fresh server, a link straight to a page runs it without app.py until navigation is declared.
        _navigation()
        st.rerun()
    if title:
        st.title(title, anchor=False)
    if about:
        st.caption(about)
