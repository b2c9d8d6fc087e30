"""The top of the Sample page: the answer, and what it rests on."""

import streamlit as st

from genomil import examples
from genomil.dashboard import widgets
from genomil.dashboard.sample.state import Subject
from genomil.dashboard.widgets import text
from genomil.io.tsv import file_names
from genomil.reporting import wording
from genomil.reporting.case import Case


def _report(case: Case) -> bytes:
    from genomil.reporting.document import document

    return document(case)


def _heading(subject: Subject, case: Case) -> None:
    sample = subject.sample
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(text(sample[:120]), anchor=False, width="content")
        if subject.opened.simulated:
            st.badge("Simulated: no patient's data", color="violet")
        st.space("stretch")
        if subject.opened.simulated:
            maf = examples.maf(examples.STEMS[sample])
            widgets.download("Example MAF", maf.read_bytes, f"simulated-{maf.name}")
        file = f"{file_names([sample])[sample]}.html"
        widgets.download("Report", lambda: _report(case), file, type="primary")


def _card(title: str, said: wording.Answer, *, key: str) -> None:
    with st.container(border=True, key=key, height="stretch", gap="xsmall"):
        st.caption(text(title))
        st.header(text(said.headline), anchor=False)
        color, icon = ("green", "check_circle") if said.confident else ("orange", "help")
        st.markdown(f":{color}[:material/{icon}:] **{text(said.lead)}**")
        for caution in said.cautions:
            st.warning(text(caution))
        if said.details:
            st.markdown("  \n".join(map(text, said.details)))


def show(subject: Subject, case: Case) -> None:
    explanation = case.explanation
    main, msi = wording.main_answer(explanation), wording.msi_answer(explanation)
    _heading(subject, case)
    left, right = st.columns([3, 2])
    with left:
        _card(explanation.verdict.model, main, key="call")
    with right:
        _card(explanation.msi.model, msi, key="msi")
    # One container whatever it holds, so that the tabs below keep their state.
    with st.container(gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center", key="intake"):
            if case.edited:
                st.markdown(f":orange[:material/edit:] **{text(case.edits())}**", width="content")
                st.button("Undo", type="tertiary", icon=":material/undo:", on_click=subject.edits.reset)
            st.caption(text(f"{case.intake()} Device: {explanation.device}."), width="content")
        if facts := case.given() + explanation.notes:
            st.markdown(":blue[:material/info:] " + text(" ".join(facts)))
        st.caption(text(wording.limits(explanation.verdict)))
