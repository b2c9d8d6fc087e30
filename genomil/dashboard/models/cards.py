"""Each model's card, and adding a model."""

import re
from pathlib import Path

import streamlit as st

from genomil.core.errors import InputError
from genomil.dashboard import catalog, page, pickers, settings, uploads, widgets
from genomil.dashboard.models import model_store
from genomil.dashboard.widgets import text
from genomil.mutations import Upload

_KINDS = {"mil": "Attention model", "baseline": "Baseline", "caller": "Variant caller"}


def inert(card: str) -> str:
    """A card's Markdown with smaller headings, and with no image: one would ask another host."""
    return re.sub(r"^#", "##", re.sub(r"\](?=[(:])", "] ", card), flags=re.MULTILINE)


def _remover(folder: Path, *, allowed: bool) -> None:
    if not allowed or folder.parent != settings.models_dir():
        return
    with st.popover("Remove", icon=":material/delete:", type="tertiary", key=f"remove.{folder.name}"):
        st.markdown(f"Delete {text(folder.name)} from the data folder? This cannot be undone.")
        if st.button("Delete it", type="primary", key=f"delete.{folder.name}"):
            with widgets.plain_errors():
                model_store.remove(folder)
                st.query_params.pop("model", None)
                st.rerun()


def leftovers(*, but: Path | None) -> None:
    """The folders that are no model, each with the means to remove it. `but` is being trained now."""
    for folder, problem in catalog.refused().items():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(text(f"{problem} If it is still being copied, it will be listed once it is whole."))
            _remover(folder, allowed=settings.allowed("models"))
    for folder in catalog.unfinished():
        if folder.with_suffix("") != but:
            with st.container(horizontal=True, vertical_alignment="center"):
                words = "is unfinished. The same files, settings and name go on from its finished folds."
                st.info(text(f"The training of {folder.stem} {words}"))
                _remover(folder, allowed=True)


def show() -> None:
    with st.container(width=520):
        entry = pickers.model(catalog.models())
    manifest = entry.manifest
    with st.container(horizontal=True, vertical_alignment="center"):
        holds = "with weights" if manifest.has_weights else "results only"
        origin = "shipped" if entry.shipped else "in the data folder"
        st.caption(f"{_KINDS[manifest.kind]}, {holds}; {origin}; version {manifest.version}", width="content")
        link = {"model": entry.name}
        if manifest.kind == "mil" and manifest.has_weights:
            st.page_link(
                page.script("sample"),
                label="Score a tumor",
                icon=":material/arrow_forward:",
                query_params=link,
            )
        if "predictions.parquet" in manifest.files:
            st.page_link(
                page.script("folds"),
                label="See its accuracy",
                icon=":material/arrow_forward:",
                query_params=link,
            )
        _remover(entry.folder, allowed=settings.allowed("models"))
    files = {
        name: (entry.folder / name).read_text("utf-8", "replace")
        for name in ("card.md", "recipe.toml")
        if name in manifest.files
    }
    st.markdown(inert(files.get("card.md", "This model has no card.")), anchors=False)
    if "recipe.toml" in files:
        with st.expander("Its recipe"):
            st.code(files["recipe.toml"], "toml")


def _added(files: list[Upload]) -> Path | str:
    try:
        return model_store.add(files)
    except (InputError, OSError) as error:
        return str(error)


def add() -> None:
    if not settings.allowed("models"):
        st.info(settings.refusal("models"))
        return
    st.markdown(
        "Choose a folder that `genomil train` wrote, or copy it into `models/` in the data folder. "
        "It is checked against its manifest, and no code in it is ever run."
    )
    results: list[Path | str] = st.session_state.setdefault("added", [])
    key = f"folder.{len(results)}"
    uploads.uploader(
        "Model folder", key, lambda files: results.append(_added(files)), accept_multiple_files="directory"
    )
    added = results[-1] if results else None
    if isinstance(added, str):
        st.error(text(added))
    elif added and added.exists():
        st.success(f"Added {text(added.name)}. It is now in each page's list of models.")
