"""How to read the session's files: the options, and the questions that a file can raise."""

from typing import Any

import streamlit as st

from genomil.core.errors import BuildNeeded, InputError, TumorNeeded, listing
from genomil.dashboard import column_form, server_files, session
from genomil.dashboard.widgets import text
from genomil.genome import BUILDS
from genomil.mutations import FIELDS, Cohort, look_like_one_tumor


def _key(name: str) -> str:
    """An answer holds for the files that it was given for, and never for the next ones."""
    return f"{name}.{st.session_state['batch']}"


def _set(**values: object) -> None:
    st.session_state.update({_key(name): value for name, value in values.items()})


def _answered() -> bool:
    return bool(
        st.session_state["answers"] or any(st.session_state.get(_key(it)) for it in ("build", "join"))
    )


def _undo() -> None:
    st.session_state["answers"].clear()
    _set(build=None, join=False, mapping=False)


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
        st.button("Choose the columns", on_click=_set, kwargs={"mapping": True})
        if _answered():
            st.button("Undo my answers", on_click=_undo, key="undo.options")
    return {"build": build, "reference": reference, "join": join, **st.session_state["answers"]}


def _preview(file: str = "") -> column_form.Preview | None:
    key = st.session_state["revision"], file
    return session.remember("preview", key, lambda: column_form.preview(st.session_state["files"], file))


def _columns(table: column_form.Preview, missing: list[str]) -> None:
    answers = st.session_state["answers"]
    earlier = answers.get("columns", {})
    chosen = column_form.choose_columns(table, earlier, [*missing, *earlier.keys() & {"sample"}])
    if chosen is not None:
        answers["columns"] = chosen
        _set(mapping=False)
        st.rerun()


def _name_tumors(*names: str) -> None:
    answers = st.session_state["answers"]
    answers["tumor"] = [*answers.get("tumor", []), *names]


def ask(problem: InputError) -> None:
    """Show why the files were not read and, where the user can settle it, the means to."""
    by_columns = problem.option == "columns"
    mapping = (
        by_columns or st.session_state.get(_key("mapping")) or st.session_state["answers"].get("columns")
    )
    table = _preview(getattr(problem, "file", "")) if mapping else None
    answerable = isinstance(problem, BuildNeeded | TumorNeeded) or (by_columns and table)
    st.header("One question about your file" if answerable else "This file cannot be read", anchor=False)
    # The form shows the columns.
    words = str(problem).partition(" Its columns: ")[0] if table else problem
    (st.warning if answerable else st.error)(text(words))
    with st.container(horizontal=True):
        if isinstance(problem, BuildNeeded):
            for build in problem.choices:
                st.button(f"It is {build}", on_click=_set, kwargs={"build": build})
        elif isinstance(problem, TumorNeeded):
            for name in problem.choices[:50]:
                st.button(f"{text(name)} is the tumor", on_click=_name_tumors, args=[name])
            st.button("Each is a tumor", on_click=_name_tumors, args=problem.choices)
        if _answered():
            st.button("Undo my answers", icon=":material/undo:", on_click=_undo)
    if table and not isinstance(problem, BuildNeeded | TumorNeeded):
        _columns(table, getattr(problem, "missing", []))
    st.caption("Upload another file at any time, or close this one to return to the examples.")


def offers(cohort: Cohort) -> None:
    """Above an answer: what else the files may mean, and the way back from the user's own choices."""
    chosen = st.session_state["answers"].get("columns", {})
    guessed = [note for note in cohort.notes if note.option == "columns"][:2]
    if st.session_state.get(_key("mapping")):
        if table := _preview():
            _columns(table, [])
        else:
            st.info("Only a table has columns to choose. The files that are open name their own.")
        st.button("Keep it as it is", on_click=_set, kwargs={"mapping": False})
    elif chosen or guessed:
        said = [f"{FIELDS[field]}: {name or 'none'}." for field, name in chosen.items()]
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(text(" ".join(["Your choice of columns.", *said] if chosen else guessed)))
            st.button("Change the columns", type="tertiary", on_click=_set, kwargs={"mapping": True})
    same_name = len(cohort.samples) == 2 and any(note.code == "kept_apart" for note in cohort.notes)
    if same_name or look_like_one_tumor(cohort):
        files = listing(cohort.origins.file[cohort.origins.has_mutations].tolist())
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.markdown(f"**Are these parts of one tumor?** They are scored apart: {text(files)}.")
            st.button("Join them", type="primary", on_click=_set, kwargs={"join": True})
