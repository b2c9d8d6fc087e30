"""Putting a user's model folder into the data folder, and taking it out."""

import shutil
import tempfile
from pathlib import Path, PurePosixPath

from genomil.core.errors import InputError
from genomil.core.output import resumable
from genomil.dashboard import settings
from genomil.dashboard.catalog import UNFINISHED
from genomil.folders import MANIFEST, SUFFIXES, verify
from genomil.io.tsv import safe_name
from genomil.mil.model import load_model
from genomil.mutations import Upload


def place_for(name: str) -> Path:
    """A folder for a new model of this name."""
    stem = safe_name(name).replace(".", "_")
    if (settings.models_dir() / stem).exists():
        raise InputError(f"There is a model named {stem} already. Remove it, or choose another name.")
    return settings.models_dir() / stem


def add(files: list[Upload]) -> Path:
    """Install one model folder's files, named by their paths. It appears checked and whole, or not at all."""
    paths = {PurePosixPath(file.name.replace("\\", "/")): file.data for file in files}
    roots = [path.parent for path in paths if path.name == MANIFEST]
    if len(roots) != 1:
        raise InputError(
            f"Choose one model's folder: the one with a {MANIFEST}. This has {len(roots)} of them."
        )
    if any(".." in path.parts for path in paths):
        raise InputError("The model is refused: a file's name leads out of its folder.")
    target = place_for(roots[0].name or "model")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".adding-") as scratch:
        draft = Path(scratch, target.name)
        for path, data in paths.items():
            if (
                path.is_relative_to(roots[0])
                and path.is_absolute() == roots[0].is_absolute()
                and path.suffix in SUFFIXES
            ):
                file = draft / path.relative_to(roots[0])
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(data)
        manifest = verify(draft)
        if manifest.kind == "mil" and manifest.has_weights:
            load_model(draft)
        return draft.replace(target)


def remove(folder: Path) -> None:
    """A model, a damaged folder, or what a stopped run left. A run that is still going is refused."""
    if folder.is_symlink():
        folder.unlink()
    elif folder.suffix == UNFINISHED:
        with resumable(folder, "removing", writing=folder.with_suffix("")):
            pass
    else:
        # Without its manifest, what is left of it is no model.
        (folder / MANIFEST).unlink(missing_ok=True)
        shutil.rmtree(folder)
