"""The session's files: the sidebar that takes them, and the tumors read from them.

Uploads stay in the session's memory. They are never written to disk, nor put in a shared cache.
"""

import uuid
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import streamlit as st

from genomil import examples
from genomil.core.errors import InputError, listing
from genomil.dashboard import page, read_options, server_files, session
from genomil.dashboard.catalog import Entry
from genomil.dashboard.compat import DeltaGenerator, UploadedFile, release
from genomil.dashboard.widgets import text
from genomil.mil.features.columns import extra_columns
from genomil.mutations import Cohort, Upload, annotate, read

MUTATION_FILES = (
    *(".maf", ".vcf", ".maf.gz", ".vcf.gz", ".tsv", ".tsv.gz", ".txt", ".csv", ".parquet", ".xlsx"),
    *(".xml", ".seg", ".cns"),
)
_LISTED_SAMPLES = 2_000
_OWN_FILES = "files"
Ask = Callable[[InputError], None]


@dataclass(frozen=True)
class Opened:
    """The tumors that the session has open."""

    samples: list[str]
    key: Hashable
    """Changes whenever the cohort does. Give it to `session.remember`."""
    simulated: bool
    """True for the examples. Say so wherever they show."""
    load: Callable[[], Cohort]

    @property
    def cohort(self) -> Cohort:
        """Read and annotated."""
        return self.load()

    def tumor(self, sample: str) -> Cohort:
        if self.simulated:
            return examples.tumor(sample)
        return session.remember("tumor", (self.key, sample), lambda: self.cohort.select([sample]))


def held() -> list[Upload | Path]:
    return st.session_state.get("files") or []


def revise_files(sources: list[Upload | Path]) -> None:
    """Other files of the same patients: what the user has entered about them stays."""
    session.forget()
    st.session_state.update(files=sources, revision=uuid.uuid4().hex)


def open_files(sources: list[Upload | Path]) -> None:
    """Replace the session's files, and all that was entered for the earlier ones."""
    st.session_state.update(batch=uuid.uuid4().hex, answers={}, labels=None)
    choose(None)
    revise_files(sources)


def open_on_sample_page(sources: list[Upload | Path]) -> None:
    """Open these files and go to their answer. Call it in a page's script, not in a callback."""
    open_files(sources)
    st.switch_page(page.script("sample"))


def uploader(label: str, key: str, take: Callable[[list[Upload]], object], **options: Any) -> None:
    """A file uploader that hands its files to `take`, whose last step must be to change `key`.

    Any rerun, as by a job's progress, can cut `take` short. So it is no callback, and the files stay in
    Streamlit's own store until it is through: the next run hands them over again.
    """
    given = st.file_uploader(label, key=key, **options)
    # A file that was taken before comes back as a placeholder.
    if files := [
        it for it in (given if isinstance(given, list) else [given]) if isinstance(it, UploadedFile)
    ]:
        take([Upload(file.name, file.getvalue()) for file in files])
        for file in files:
            release(file)
        st.rerun()


def _open(sources: Sequence[Upload | Path]) -> None:
    if sources and st.session_state.get(f"add.{st.session_state.get('revision')}"):
        names = {source.name for source in sources}
        revise_files([*(file for file in held() if file.name not in names), *sources])
    elif sources:
        open_files([*sources])


def _intake() -> None:
    revision = st.session_state.get("revision")
    key = f"upload.{revision}"
    uploader(
        "Mutation files",
        key,
        _open,
        accept_multiple_files=True,
        help="The lab's own file, a VCF, a MAF or a spreadsheet, with any files of copy number and fusions. "
        "One tumor or many. Choose several files together to open them all. Gzip a file of over 2 GB.",
    )
    if on_server := server_files.listing(MUTATION_FILES):
        st.selectbox(
            "Or a file on the server",
            on_server,
            index=None,
            key=f"server.{key}",
            on_change=lambda: _open([on_server[st.session_state[f"server.{key}"]]]),
        )
    if held():
        with st.container(gap="xsmall"):
            st.caption(f"Open: {text(listing([file.name for file in held()], 3))}")
            st.checkbox(
                "Add the next file to these",
                key=f"add.{revision}",
                help="Such as the same tumor's copy number or fusions. Otherwise it replaces them.",
            )
            st.button("Close and delete", icon=":material/close:", on_click=open_files, args=[[]])


def lost() -> bool:
    """Whether the page was reloaded while files were open. The address tells that, and no more."""
    return _OWN_FILES in st.query_params and "files" not in st.session_state


def _tell_of_reload() -> None:
    if lost():
        st.warning(
            "**Your case is no longer open.** Files and typed alterations are never stored, so reloading the "
            "page or leaving it closes them. Upload or type them again.",
            icon=":material/refresh:",
        )
        st.button("Go on without it", on_click=open_files, args=[[]])
    elif not held():
        st.query_params.pop(_OWN_FILES, None)
    elif _OWN_FILES not in st.query_params:
        st.query_params[_OWN_FILES] = "own"


def _read(files: list[Upload | Path], options: dict) -> Cohort | InputError:
    try:
        with st.spinner("Reading…", show_time=True):
            return annotate(read(files, **options))
    except InputError as error:
        return error.with_traceback(None)


def uploaded(
    model: Entry | None = None, *, place: DeltaGenerator = st.sidebar, ask: Ask = read_options.ask
) -> Opened | None:
    """Draw the uploader, and give the user's own tumors, if any.

    Where the files are refused or raise a question, `ask` shows it and the page ends. Give the `model` that
    will score them, since it may read further columns.
    """
    _tell_of_reload()
    with place:
        _intake()
        if not (files := held()):
            return None
        options = read_options.options(several=len(files) > 1)
    options["keep"] = extra_columns(model.recipe.bags) if model and model.manifest.kind == "mil" else []
    key = st.session_state["revision"], repr(options)
    cohort = session.remember("cohort", key, lambda: _read(files, options))
    if isinstance(cohort, InputError):
        ask(cohort)
        st.stop()
    read_options.offers(cohort)
    return Opened(cohort.samples, key, False, lambda: cohort)


def current(
    model: Entry | None = None, *, place: DeltaGenerator = st.sidebar, ask: Ask = read_options.ask
) -> Opened:
    """As `uploaded`, but the simulated examples where the user has opened nothing."""
    return uploaded(model, place=place, ask=ask) or Opened(
        list(examples.CASES), "examples", True, examples.cohort
    )


def choose(sample: str | None) -> None:
    """Make this the session's current sample."""
    st.session_state["sample"] = sample
    for parameter in "class", "against":
        st.query_params.pop(parameter, None)


def sample(opened: Opened, *, place: DeltaGenerator = st.sidebar) -> str:
    """Draw the sample picker. The choice holds across pages, and stays out of the link."""
    names = opened.samples
    chosen = st.session_state.get("sample")
    chosen = chosen if chosen in names else names[0]
    if len(names) > _LISTED_SAMPLES:
        part = place.text_input("Find a sample", placeholder="Part of its name").strip().casefold()
        found = [name for name in names if part in name.casefold()][:_LISTED_SAMPLES]
        names = found if chosen in found else [chosen, *found]
    st.session_state["sample.box"] = chosen
    label = f"Sample (of {len(opened.samples):,})" if len(opened.samples) > 1 else "Sample"
    return place.selectbox(
        "Simulated example" if opened.simulated else label,
        names,
        key="sample.box",
        on_change=lambda: choose(st.session_state["sample.box"]),
    )
