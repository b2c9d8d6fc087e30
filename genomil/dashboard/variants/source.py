"""The sidebar of Call from reads: which reads and calls the session has open."""

import tempfile
import uuid
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd
import streamlit as st

from genomil.caller import example, sites, vcf
from genomil.caller.reads.pairs import AlignedPair, PileupPair
from genomil.core.errors import InputError
from genomil.dashboard import job_view, server_files, session, settings, uploads
from genomil.dashboard.catalog import Entry
from genomil.dashboard.jobs import Job
from genomil.dashboard.variants import tasks
from genomil.dashboard.widgets import plain_errors, text
from genomil.io.tsv import safe_name
from genomil.mutations import Upload

MAX_UPLOAD_MB = 200
VCFS = ".vcf", ".vcf.gz"
_READS = ".bam", ".cram"
_FORCE = "Call even if the pair looks swapped or unrelated"


@dataclass(frozen=True)
class ReadsAndCalls:
    """Reads, calls or both."""

    key: Hashable
    pair: AlignedPair | PileupPair | None
    result: Path | None
    regions: Path | None = None
    simulated: bool = False

    def calls(self) -> tuple[vcf.CallsHeader, pd.DataFrame] | None:
        path = self.result
        return session.remember("variants.calls", stamp(path), lambda: vcf.read(path)) if path else None


def stamp(*paths: Path | None) -> Hashable:
    return tuple(path and (path, path.stat().st_mtime_ns) for path in paths)


def upload(label: str, name: str, *, help: str | None = None) -> Path | None:
    """An uploader. htslib reads only files, so its file is kept in a folder that ends with the session."""
    held = st.session_state.setdefault("variants.uploads", {})
    if name in held:
        folder, title = held[name]
        st.button(
            f"{label}: {text(title)}",
            key=f"remove.{name}",
            icon=":material/close:",
            help="Remove",
            on_click=_remove,
            args=[name],
            width="stretch",
        )
        return Path(folder.name, safe_name(title))

    def keep(files: list[Upload]) -> None:
        (file,), folder = files, tempfile.TemporaryDirectory(prefix="genomil-upload-")
        Path(folder.name, safe_name(file.name)).write_bytes(file.data)
        held[name], taken[name] = (folder, file.name), uuid.uuid4().hex

    # Each has a key of its own, so that one's file does not end another's upload.
    taken = st.session_state.setdefault("variants.taken", {})
    key = f"variants.upload.{name}.{taken.get(name)}"
    uploads.uploader(label, key, keep, help=help, max_upload_size=MAX_UPLOAD_MB)
    return None


def forget_upload(name: str) -> None:
    if name in st.session_state.get("variants.uploads", {}):
        _remove(name)


def _remove(name: str) -> None:
    folder, _ = st.session_state["variants.uploads"].pop(name)
    folder.cleanup()


def _called(
    pair: AlignedPair | PileupPair, model: Entry, force: bool, *, simulated: bool = False
) -> ReadsAndCalls:
    key = stamp(*vars(pair).values()), model.key, force

    def work() -> tempfile.TemporaryDirectory[str]:
        calls = session.in_worker(tasks.call_small, pair, model.folder, force, doing="Calling…")
        folder = tempfile.TemporaryDirectory(prefix="genomil-upload-")
        Path(folder.name, "calls.vcf").write_bytes(calls)
        return folder

    return ReadsAndCalls(
        key, pair, Path(session.remember("variants.called", key, work).name, "calls.vcf"), simulated=simulated
    )


def _example(model: Entry) -> ReadsAndCalls:
    if model.name == "caller":
        return ReadsAndCalls("example", example.files(), example.FOLDER / "calls.vcf", simulated=True)
    return _called(example.files(), model, False, simulated=True)


def _pileup(model: Entry) -> ReadsAndCalls | str:
    with st.sidebar:
        path = upload(
            "Pileup",
            "pileup",
            help="The text of `samtools mpileup -B -q 10 -s -f REFERENCE TUMOR NORMAL`, plain or gzipped.",
        )
        force = st.checkbox(_FORCE)
    return _called(PileupPair(path), model, force) if path else "Upload a pileup in the sidebar."


def _bams(model: Entry) -> ReadsAndCalls | str:
    with st.sidebar:
        tumor, normal = upload("Tumor BAM", "tumor"), upload("Normal BAM", "normal")
        reference = upload("Reference", "reference", help="FASTA or 2bit.")
        reference = reference or server_files.pick(
            "Or a reference on the server", server_files.REFERENCES, key="variants.genome"
        )
        force = st.checkbox(_FORCE)
    if not (tumor and normal and reference):
        return (
            "Upload the tumor's BAM, the normal's BAM and their reference in the sidebar. They need no index."
        )
    session.remember(
        "variants.indexed",
        stamp(tumor, normal),
        lambda: session.in_worker(tasks.index, tumor, normal, doing="Indexing…"),
    )
    return _called(AlignedPair(tumor, normal, reference), model, force)


def _server_pair() -> AlignedPair | None:
    tumor, normal = (
        server_files.pick(label, _READS, key=f"variants.{label}") for label in ("Tumor", "Normal")
    )
    reference = server_files.pick("Reference", server_files.REFERENCES, key="variants.reference")
    if not (tumor and normal and reference):
        return None
    return AlignedPair(tumor, normal, reference)


def _server(model: Entry) -> ReadsAndCalls | str:
    if not settings.allowed("paths"):
        raise InputError(settings.refusal("paths"))
    with st.sidebar:
        pair = _server_pair()
        regions = server_files.pick("Regions (optional)", (".bed", ".bed.gz"), key="variants.regions")
        force = st.checkbox(_FORCE)
    if pair is None:
        return "Choose the tumor, the normal and their reference in the sidebar, from the app's data folder."
    key = stamp(*vars(pair).values(), regions), model.key
    session.remember("variants.checked", key, lambda: pair.plan(regions))
    # Named after its inputs, so that a later session finds the result, or resumes the run.
    name = safe_name(pair.tumor.stem)
    out = settings.data_dir() / "calls" / f"{name}-{uuid.uuid5(uuid.NAMESPACE_OID, repr(key)).hex[:8]}.vcf.gz"
    jobs: dict[Path, Job] = st.session_state.setdefault("variants.jobs", {})
    if out.exists():
        st.caption(f"The calls are kept in the data folder, as calls/{text(out.name)}.")
        return ReadsAndCalls((key, stamp(out)), pair, out, regions)
    if (out not in jobs or jobs[out].state != "running") and st.button("Call mutations", type="primary"):
        jobs[out] = Job("Calling", partial(tasks.call_large, pair, regions, model.folder, force, out))
    if out in jobs:
        job_view.show(jobs[out])
    return ReadsAndCalls(key, pair, None, regions)


def _result(model: Entry) -> ReadsAndCalls | str:
    with st.sidebar:
        path = upload("VCF", "calls") or server_files.pick("Or a VCF on the server", VCFS, key="variants.vcf")
        st.caption("To see the reads behind a call, choose them too.")
        pair = _server_pair()
    if path is None:
        return "Upload or choose a VCF that `genomil call` wrote, in the sidebar."
    opened = ReadsAndCalls(stamp(path), None, path)
    if pair and (found := opened.calls()):
        header, calls = found
        key, likeliest = stamp(path, *vars(pair).values()), calls.nlargest(3, "probability")
        with plain_errors():
            check = partial(
                session.in_worker, sites.check_reads, pair, likeliest, header.rules, doing="Checking…"
            )
            session.remember("variants.matched", key, check)
            return ReadsAndCalls(key, pair, path)
    return opened


SOURCES: dict[str, Callable[[Entry], ReadsAndCalls | str]] = {
    "Simulated example": _example,
    "Upload a pileup": _pileup,
    "Upload small BAMs": _bams,
    "BAMs on the server": _server,
    "Result of genomil call": _result,
}


def choose(model: Entry) -> ReadsAndCalls | str:
    """What is open, or what the user has yet to do."""
    source = st.sidebar.radio("Reads", list(SOURCES), key="variants.source", persist_state="session")
    try:
        return SOURCES[source](model)
    except InputError as error:
        if error.option != "force":
            raise
        raise InputError(f"{error} To go on all the same, tick “{_FORCE}” in the sidebar.") from error
