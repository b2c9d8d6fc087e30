"""The frame around every page."""

import streamlit as st

from genomil.core.paths import ROOT
from genomil.dashboard import compat, prewarm, widgets

GROUPS = {
    "": {"sample": "Sample", "cohort": "Cohort"},
    "For researchers": {
        "folds": "Accuracy",
        "clusters": "Clusters of mutations",
        "genome": "Genome attention",
        "models": "Models and training",
    },
    "For bioinformaticians": {"variants": "Call from reads"},
}
"""Each page's title by its address. The pathologist's stand in the open."""
PAGES = {name: title for group in GROUPS.values() for name, title in group.items()}
_STYLE = """<style>
[data-testid=stMainBlockContainer] { padding: 4rem 2.5rem 3rem; max-width: 1400px }
[data-testid=stCaptionContainer] { opacity: 0.8 }
[data-testid=stSidebarHeader] { height: 2rem; margin-bottom: 0 }
[class*=st-key-ticks] [data-testid=stElementToolbar] { display: none }
</style>"""


def script(name: str) -> str:
    """What `st.switch_page` and `st.page_link` call a page."""
    return str(ROOT / "pages" / f"{name}.py")


def _to_front() -> None:
    st.switch_page(script("sample"), query_params=st.query_params.to_dict())


def _navigation() -> compat.StreamlitPage:
    st.session_state["framed"] = True
    groups = {
        group: [st.Page(script(name), title=title) for name, title in titles.items() if name != "sample"]
        for group, titles in GROUPS.items()
    }
    # Streamlit serves the first page at / alone.
    front = st.Page(script("sample"), title=PAGES["sample"], url_path="front", default=True)
    groups[""] = [front, *groups[""], st.Page(_to_front, url_path="sample", visibility="hidden")]
    return st.navigation(groups, position="top")


def run() -> None:
    """Draw the page that was asked for. An `InputError` from it becomes a plain message."""
    compat.close_when_left()
    chosen = _navigation()
    # A Material icon, here or on a page of the navigation, would be fetched from another host.
    st.set_page_config(f"{chosen.title} · genomil", "🧬", layout="wide")
    st.html(_STYLE)
    st.sidebar.markdown("## genomil")
    st.sidebar.caption("For research, not diagnosis.")
    widgets.showing("")
    with widgets.plain_errors():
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
