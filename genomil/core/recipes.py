"""Recipes of every kind: reading, checking and writing their TOML."""

import re
import tomllib
from pathlib import Path
from typing import Any

import tomli_w
from pydantic import BaseModel, ConfigDict, ValidationError

from genomil.core.errors import InputError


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
        shown = f": {line!a}" if line else ""
        raise InputError(f"{path.name} is not valid TOML: {error}{shown}") from error


def save_recipe(recipe: Section, path: Path) -> None:
    """Write a recipe with its defaults spelled out, so that later changes to them leave it alone."""
    path.write_text(tomli_w.dumps(recipe.model_dump(mode="json", exclude_none=True)), encoding="utf-8")


def describe(error: ValidationError) -> str:
    """What is wrong with some settings, by key."""
    problems = []
    for problem in error.errors():
        key = ".".join(str(part + 1 if isinstance(part, int) else part) for part in problem["loc"])
        text = "no such setting" if problem["type"] == "extra_forbidden" else problem["msg"]
        text = text.removeprefix("Value error, ")
        problems.append(f"{key}: {text}" if key else text)
    return "; ".join(problems)
