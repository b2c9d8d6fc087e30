"""The top of the Sample page: the tumor's name, its report, and the answer."""

import streamlit as st

from genomil import examples
from genomil.dashboard import widgets
from genomil.dashboard.compat import DeltaGenerator
from genomil.dashboard.sample import tables
from genomil.dashboard.sample.state import Subject
from genomil.dashboard.widgets import text
from genomil.io.tsv import file_names
from genomil.reporting import html, provenance
from genomil.scoring.explanation import Explanation

_CONTROLS = {
    "keep": "Put any back under What if.",
    "reference": "Choose one under Reading options.",
    "genes": "Name it under Assay.",
}
"""Where the page answers a note, by the note's option."""
# The padding is room for a line of edits.
_STYLE = f"""<style>{html.STYLE.read_text(encoding="utf-8")}
.st-key-summary {{ padding-bottom: 1.5rem; position: relative }}
.st-key-unedited {{ visibility: hidden }}
.st-key-summary:has(.st-key-unedited) .st-key-call {{ position: absolute; inset: 0; overflow-y: auto }}
</style>"""


def _html(explanation: Explanation) -> str:
    return tables.once(
        "summary",
        explanation,
        lambda: html.part("summary", explanation, tables.similar(explanation), _CONTROLS),
    )


def name(subject: Subject) -> None:
    st.subheader(text(subject.sample[:120]), anchor=False, width="content")
    if subject.opened.simulated:
        st.badge("Simulated: no patient's data", color="violet")


def buttons(subject: Subject, explanation: Explanation) -> None:
    sample = subject.sample
    if subject.edits:
        st.button("Undo what if", type="tertiary", icon=":material/undo:", on_click=subject.edits.reset)
    if subject.opened.simulated:
        files = examples.CASES[sample].paths
        if len(files) == 1:
            widgets.download("Example file", files[0].read_bytes, files[0].name)
        else:
            widgets.download("Example files", lambda: examples.zipped(sample), "simulated.zip")
    file = f"{file_names([sample])[sample]}.html"
    widgets.download("Report", lambda: html.document(explanation), file, type="primary")


def show(subject: Subject, explanation: Explanation) -> DeltaGenerator:
    """Gives its place, for `hold_height`."""
    simulated = ["Simulated tumor."] if subject.opened.simulated else []
    widgets.showing(" ".join([*simulated, *provenance.edits(explanation)]))
    st.html(_STYLE)
    place = st.container(key="summary", gap=None)
    place.container(key="call").html(_html(explanation))
    return place


def hold_height(place: DeltaGenerator, unedited: Explanation) -> None:
    """Lay the edited answer over the unedited one, so that what is below stays under the pointer."""
    place.container(key="unedited").html(_html(unedited))
