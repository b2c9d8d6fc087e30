"""`genomil.train`: hand a recipe to the trainer of its kind."""

from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from genomil.core.errors import InputError
from genomil.core.paths import ASSETS
from genomil.core.progress import Progress, silent
from genomil.core.recipes import describe, load_recipe

_TRAINERS = {
    "mil": "genomil.training.cross_validation",
    "baseline": "genomil.training.baselines.cross_validation",
    "caller": "genomil.caller.training",
}


def train(
    recipe: str | Path | Mapping[str, Any],
    out: str | Path,
    *,
    data: str | Path | None = None,
    progress: Progress = silent,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Path:
    """Cross-validate a recipe and write the model folder `out`. An interrupted run resumes.

    `recipe` is a TOML file, the name of a shipped recipe, or the same settings as a dictionary.
    Its relative paths start from `data`, else from its own `data` key, else from its folder.
    """
    if isinstance(recipe, Mapping):
        settings, home = dict(recipe), Path()
    else:
        shipped = {path.stem: path for path in (ASSETS / "recipes").glob("*.toml")}
        path = Path(recipe) if Path(recipe).is_file() else shipped.get(str(recipe), Path(recipe))
        settings, home = load_recipe(path), path.parent
    base = home / str(settings.pop("data", "."))
    kind = str(settings.get("kind", "mil"))
    if kind not in _TRAINERS:
        raise InputError(f"The recipe's kind is {kind!r}; it must be one of {', '.join(_TRAINERS)}.")
    try:
        import_module(_TRAINERS[kind]).train(
            settings,
            base=Path(data or base).resolve(),
            out=Path(out),
            progress=progress,
            workers=workers,
            scheduler=scheduler,
        )
    except ValidationError as error:
        raise InputError(f"The recipe cannot be used. {describe(error)}") from error
    return Path(out)
