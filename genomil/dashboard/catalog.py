"""The models at hand: those shipped, and those in the data folder."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from genomil.core.errors import InputError
from genomil.core.paths import MODELS
from genomil.core.recipes import load_recipe
from genomil.dashboard import settings
from genomil.folders import MANIFEST, Manifest, verify
from genomil.mil.recipe import Recipe

FIRST = ["tumor-type", "msi", "sequence"]
UNFINISHED = ".partial"


@dataclass(frozen=True)
class Entry:
    name: str
    """Its name in a link: the folder's, after `own/` for one in the data folder."""
    folder: Path
    manifest: Manifest

    @property
    def shipped(self) -> bool:
        return self.folder.parent == MODELS

    @property
    def title(self) -> str:
        """Users' text: escape it."""
        return self.manifest.title if self.shipped else f"{self.manifest.title} (own: {self.folder.name})"

    @property
    def key(self) -> tuple[str, str]:
        """Changes whenever the model does."""
        return self.name, self.manifest.version

    @property
    def recipe(self) -> Recipe:
        """Of an ATGC model."""
        return _recipe(self.folder, self.manifest.version)


@lru_cache(maxsize=64)
def _recipe(folder: Path, version: str) -> Recipe:
    try:
        return Recipe.model_validate(load_recipe(folder / "recipe.toml"))
    except (OSError, ValueError) as error:
        raise InputError(f"Model {folder.name} is damaged: its recipe cannot be read.") from error


def _state(folder: Path) -> Hashable:
    """Changes with any file of a user's folder, which may be half copied now, or damaged later."""
    paths = [folder / MANIFEST] if folder.parent == MODELS else sorted(folder.rglob("*"))
    return tuple((path, (stat := path.lstat()).st_size, stat.st_ctime_ns) for path in paths)


@lru_cache(maxsize=256)
def _verified(folder: Path, state: Hashable) -> Manifest | str:
    try:
        manifest = verify(folder)
        if manifest.kind == "mil" and folder.parent != MODELS:
            _recipe(folder, manifest.version)
        return manifest
    except InputError as error:
        return str(error)


def _checked(folder: Path) -> Manifest | str:
    try:
        return _verified(folder, _state(folder))
    except OSError as error:
        return f"Model {folder.name} cannot be read: {error.strerror}."


def _own_folders() -> list[Path]:
    """They name their patients, so only those who may add or train models see them."""
    if not (settings.allowed("models") or settings.allowed("training")):
        return []
    return sorted(path for path in settings.models_dir().glob("[!.]*") if path.is_dir())


def _folders() -> dict[str, tuple[Path, Manifest | str]]:
    found = {path.parent.name: path.parent for path in sorted(MODELS.glob(f"*/{MANIFEST}"))}
    found |= {f"own/{path.name}": path for path in _own_folders() if path.suffix != UNFINISHED}
    return {
        name: (found[name], _checked(found[name]))
        for name in dict.fromkeys([*FIRST, *found])
        if name in found
    }


def models(kinds: Collection[str] = ("mil", "baseline", "caller"), *, weights: bool = False) -> list[Entry]:
    """The whole models of these kinds, the default first. With `weights`, only those that can score."""
    return [
        Entry(name, folder, manifest)
        for name, (folder, manifest) in _folders().items()
        if isinstance(manifest, Manifest) and manifest.kind in kinds and (manifest.has_weights or not weights)
    ]


def refused() -> dict[Path, str]:
    """Why each of the other folders is no model."""
    return {folder: problem for folder, problem in _folders().values() if isinstance(problem, str)}


def unfinished() -> list[Path]:
    """What runs have left that were stopped, or are still going."""
    return [path for path in _own_folders() if path.suffix == UNFINISHED]
