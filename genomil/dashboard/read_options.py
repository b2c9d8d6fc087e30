"""How to read the session's files: the options, and the questions that a file can raise."""

from typing import Any

import streamlit as st

from genomil.core.errors import InputError
from genomil.dashboard import server_files
from genomil.dashboard.widgets import text
from genomil.genome import BUILDS
from genomil.mutations import FIELDS, REQUIRED, BuildNeeded, ColumnsNeeded, TumorNeeded

_OFFERED = [*REQUIRED, "sample", "vaf", "alt_count", "ref_count", "consequence", "protein_change"]


def _key(name: str) -> str:
    """An answer holds for the files that it was given for, and never for the next ones."""
    return f"{name}.{st.session_state['batch']}"


def options(*, several: bool) -> dict[str, Any]:
    """Draw the options, and give them with the answers so far as those of `genomil.read`."""
    with st.expander("Reading options"):
        build = st.selectbox(
            "Genome build",
            BUILDS,
            index=None,
            placeholder="From the file",
            key=_key("build"),
            persist_state="session",
        )
        reference = server_files.pick(
            "Reference genome",
            server_files.REFERENCES,
            key="reference",
            help="A FASTA or 2bit file in the data folder. It adds flanking bases to a file that has none.",
        )
        join = several and st.checkbox(
            "The files are parts of one sample",
            key=_key("join"),
            persist_state="session",
            help="Such as a caller's separate files of substitutions and indels.",
        )
        if st.session_state["answers"]:
            st.button("Ask my answers again", on_click=st.session_state["answers"].clear)
    return {"build": build, "reference": reference, "join": join, **st.session_state["answers"]}


def _columns(question: ColumnsNeeded) -> None:
    found, chosen = list(dict.fromkeys(question.found)), {}
    with st.form("columns"):
        st.markdown("**Which column holds what?** Those with a star are needed.")
        places = st.columns(4)
        for number, field in enumerate(dict.fromkeys([*_OFFERED, *question.missing])):
            matched = question.matched.get(field)
            chosen[field] = places[number % 4].selectbox(
                f"{FIELDS[field]} \\*" if field in REQUIRED else FIELDS[field],
                found,
                index=found.index(matched) if matched in found else None,
                placeholder="None",
            )
        if st.form_submit_button("Read with these columns", type="primary"):
            changed = {field: name for field, name in chosen.items() if name != question.matched.get(field)}
            answers = st.session_state["answers"]
            answers["columns"] = answers.get("columns", {}) | changed
            st.rerun()


def _name_tumor(name: str) -> None:
    answers = st.session_state["answers"]
    answers["tumor"] = [*answers.get("tumor", []), name]


def ask(problem: InputError) -> None:
    """Show why the files were not read and, where the user can settle it, the means to."""
    answerable = isinstance(problem, BuildNeeded | TumorNeeded) or getattr(problem, "found", None)
    st.header("One question about your file" if answerable else "This file cannot be read", anchor=False)
    (st.warning if answerable else st.error)(text(problem))
    if isinstance(problem, ColumnsNeeded) and answerable:
        _columns(problem)
    elif isinstance(problem, BuildNeeded):
        with st.container(horizontal=True):
            for build in BUILDS:
                st.button(f"It is {build}", on_click=st.session_state.update, args=[{_key("build"): build}])
    elif isinstance(problem, TumorNeeded):
        with st.container(horizontal=True):
            for name in problem.choices[:50]:
                st.button(f"{text(name)} is the tumor", on_click=_name_tumor, args=[name])
    st.caption("Upload another file at any time, or close this one to return to the examples.")
