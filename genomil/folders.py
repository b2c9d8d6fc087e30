"""Model folders of every kind: the manifest, safe loading, and writing that can resume.

A folder holds only JSON, TOML, Markdown, Parquet and plain arrays, so opening one runs no code.
"""

import hashlib
import io
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, ValidationError

from genomil.core.errors import InputError
from genomil.core.output import atomic_write, resumable
from genomil.core.paths import MODELS

FORMAT = 2
MANIFEST = "model.json"
MAX_ARRAY_BYTES = 4 * 2**30
SUFFIXES = {".json", ".toml", ".md", ".parquet", ".npz"}

Kind = Literal["mil", "baseline", "caller"]


class _Version(BaseModel):
    format: int


class Manifest(_Version):
    """What a folder is, with the SHA-256 of each of its files."""

    kind: Kind
    title: str
    files: dict[str, str]

    @property
    def version(self) -> str:
        """A short name for exactly these files."""
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:12]

    @property
    def has_weights(self) -> bool:
        return any(name.endswith(".npz") for name in self.files)


def digest(path: Path) -> str:
    """The SHA-256 of a file."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def locate(model: str | Path) -> Path:
    """The folder of a model given by its path, or by the name of a shipped one."""
    shipped = sorted(path.parent.name for path in MODELS.glob(f"*/{MANIFEST}"))
    if (Path(model) / MANIFEST).is_file():
        return Path(model)
    if str(model) in shipped:
        return MODELS / model
    raise InputError(f"{model} is not a folder with a {MANIFEST}, nor a shipped model: {', '.join(shipped)}.")


def verify(folder: Path) -> Manifest:
    """The manifest of a folder that is whole, of a known format, and holds data alone."""
    try:
        text = (folder / MANIFEST).read_bytes()
        if (found := _Version.model_validate_json(text).format) > FORMAT:
            raise InputError(
                f"Model {folder.name} has format {found}: upgrade genomil, which reads {FORMAT}."
            )
        manifest = Manifest.model_validate_json(text)
    except (OSError, ValidationError) as error:
        raise InputError(f"Model {folder.name} is damaged: its {MANIFEST} cannot be read.") from error
    present = _contents(folder)
    for name in sorted(manifest.files.keys() | {n for n in present if Path(n).suffix in SUFFIXES}):
        if Path(name).suffix not in SUFFIXES:
            raise InputError(f"Model {folder.name} is refused: {name} is not a plain data file.")
        if name not in present or digest(present[name]) != manifest.files.get(name):
            raise InputError(f"Model {folder.name} is damaged: {name} is missing, changed or added.")
    return manifest


def _contents(folder: Path) -> dict[str, Path]:
    """Regular files by their name in the manifest, less the hidden ones that file managers leave."""
    files = {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*"))}
    return {
        name: path
        for name, path in files.items()
        if path.is_file() and not path.is_symlink() and name != MANIFEST and "/." not in f"/{name}"
    }


def save_arrays(path: Path, arrays: dict[str, np.ndarray]) -> None:
    """Write named arrays, whole or not at all."""
    with atomic_write(path) as draft:
        np.savez_compressed(draft, allow_pickle=False, **arrays)


def load_arrays(path: Path) -> dict[str, np.ndarray]:
    """Read named arrays. Pickled objects are refused."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_ARRAY_BYTES:
                raise ValueError(f"it unpacks to more than {MAX_ARRAY_BYTES >> 30} GB")
            return {
                name.removesuffix(".npy"): np.load(io.BytesIO(archive.read(name)), allow_pickle=False)
                for name in archive.namelist()
            }
    except (OSError, ValueError, EOFError, MemoryError, zipfile.BadZipFile) as error:
        raise InputError(f"The model is refused: {path.name} does not hold plain arrays.") from error


def seal(folder: Path, *, kind: Kind, title: str) -> None:
    """Write the manifest, which makes `folder` a model."""
    files = {name: digest(path) for name, path in _contents(folder).items()}
    with atomic_write(folder / MANIFEST) as draft:
        draft.write_text(
            Manifest(format=FORMAT, kind=kind, title=title, files=files).model_dump_json(indent=1), "utf-8"
        )


@contextmanager
def building(out: Path, *, kind: Kind, title: str, key: str) -> Iterator[tuple[Path, Path]]:
    """Yield `(draft, scratch)`. The draft becomes the model `out` if the block succeeds.

    Scratch outlives an interrupted run, so finished folds belong there. The next run gets it back if
    its `key`, a digest of the recipe and data, is the same.
    """
    out = out.resolve()
    if out.is_file() or (out.is_dir() and any(out.iterdir())):
        raise InputError(f"{out} already exists, and is never overwritten. Remove it or choose another name.")
    partial = out.with_name(f"{out.name}.partial")
    with resumable(partial, key, writing=out) as scratch:
        draft = partial / "draft"
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        yield draft, scratch
        seal(draft, kind=kind, title=title)
        draft.replace(out)
