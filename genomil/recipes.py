"""Recipes of every kind: read one, and hand it to the trainer of its kind."""

import re
import tomllib
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

import tomli_w
from pydantic import BaseModel, ConfigDict, ValidationError

from genomil.errors import InputError
from genomil.paths import ASSETS
from genomil.progress import Progress, silent

_TRAINERS = {
    "mil": "genomil.mil.training.cross_validation",
    "baseline": "genomil.baselines",
    "caller": "genomil.caller.training",
}


class Section(BaseModel):
    """Part of a recipe. A mistyped key is an error, never a default used in silence."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def load_recipe(path: Path) -> dict[str, Any]:
    """The settings in a TOML file."""
    try:
        return tomllib.loads(text := path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise InputError(f"{path.name} is not UTF-8 text. Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        # Escaped, the line shows what an editor hides: a no-break space, or a word processor's quotes.
        number = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(number[1]) - 1][:100] if number else ""
        raise InputError(f"{path.name} is not valid TOML: {error}" + f": {line!a}" * bool(line)) from error


def save_recipe(recipe: Section, path: Path) -> None:
    """Write a recipe with its defaults spelled out, so that later changes to them leave it alone."""
    path.write_text(tomli_w.dumps(recipe.model_dump(mode="json", exclude_none=True)), encoding="utf-8")


def describe(error: ValidationError) -> str:
    """What is wrong with some settings, by key."""
    problems = []
    for problem in error.errors():
        key = ".".join(str(part + 1 if isinstance(part, int) else part) for part in problem["loc"])
        text = "no such setting" if problem["type"] == "extra_forbidden" else problem["msg"]
        problems.append(f"{key}: " * bool(key) + text.removeprefix("Value error, "))
    return "; ".join(problems)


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
