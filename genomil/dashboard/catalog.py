"""The models at hand: those shipped, and those in the data folder."""

from collections.abc import Collection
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


@lru_cache(maxsize=256)
def _checked(folder: Path, changed: int) -> Manifest | str:
    try:
        return verify(folder)
    except InputError as error:
        return str(error)


def _folders() -> dict[str, tuple[Path, Manifest | str]]:
    found = {}
    for prefix, home in ("", MODELS), ("own/", settings.models_dir()):
        for path in sorted(home.glob(f"[!.]*/{MANIFEST}")):
            found[prefix + path.parent.name] = path.parent, _checked(path.parent, path.stat().st_ctime_ns)
    return {name: found[name] for name in (*FIRST, *found) if name in found}


def models(kinds: Collection[str] = ("mil", "baseline", "caller"), *, weights: bool = False) -> list[Entry]:
    """The whole models of these kinds, the default first. With `weights`, only those that can score."""
    return [
        Entry(name, folder, manifest)
        for name, (folder, manifest) in _folders().items()
        if isinstance(manifest, Manifest) and manifest.kind in kinds and (manifest.has_weights or not weights)
    ]


def refused() -> list[str]:
    """Why each of the other folders is no model."""
    return [problem for _, problem in _folders().values() if isinstance(problem, str)]
