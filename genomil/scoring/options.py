"""What the user knows, or wants to try, beyond the mutations."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, wraps
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from genomil.core.errors import InputError
from genomil.mutations import Source, read_labels
from genomil.mutations.patients import match
from genomil.scoring.tumor_types import IMPOSSIBLE, full_name

Result = TypeVar("Result")

_SEXES = {"male": "male", "m": "male", "man": "male", "female": "female", "f": "female", "woman": "female"}
_UNKNOWN = {"", "unknown", "u", "other", "not reported"}


def _sex(text: str) -> str | None:
    word = text.strip().casefold()
    if word not in _SEXES and word not in _UNKNOWN:
        raise InputError(f"The sex is {text!r}; write male or female, or leave it out.")
    return _SEXES.get(word)


@dataclass(frozen=True, kw_only=True)
class ScoringOptions:
    """The options of `score`, `predict`, `report` and `evaluate`.

    model: a model folder, or a shipped model's name.
    reference, build, columns, join, tumor: as for `read`.
    sex, age: of all samples.
    samples: a table of each sample's own, and of a model's other sample-level inputs.
    rule_out: classes that it cannot be, by code or full name.
    panel: whether the files are gene panels; None tells from the mutations.
    min_vaf: leave out mutations with a known allele fraction below this.
    """

    model: str | Path | None = None
    reference: str | Path | None = None
    build: str | None = None
    columns: Mapping[str, str] | None = None
    join: bool = False
    tumor: str | Iterable[str] | None = None
    sex: str | None = None
    age: float | None = None
    samples: Source | None = field(default=None, repr=False)
    rule_out: Sequence[str] = ()
    panel: bool | None = None
    min_vaf: float = 0

    def __post_init__(self) -> None:
        if self.age is not None and not 0 <= self.age <= 120:
            raise InputError(f"The age is {self.age}; give it in years.")
        if not 0 <= self.min_vaf <= 1:
            raise InputError(f"The lowest allele fraction is {self.min_vaf}; give it from 0 to 1.")

    @cached_property
    def sample_table(self) -> pd.DataFrame | None:
        return None if self.samples is None else read_labels(self.samples)

    def covariates(self, names: list[str]) -> pd.DataFrame:
        """A row per sample, with whatever is known of it."""
        table = pd.DataFrame(index=range(len(names)))
        if self.sample_table is not None:
            rows = match(names, self.sample_table, any_of_patient=True)
            table = self.sample_table.reindex(rows).reset_index(drop=True)
            table = table.rename(
                columns=lambda name: name.lower() if name.lower() in ("sex", "age") else name
            )
        table = table.assign(**{k: v for k, v in {"sex": self.sex, "age": self.age}.items() if v is not None})
        if "sex" in table:
            table["sex"] = table["sex"].map(_sex, na_action="ignore")
        return table

    def ruled_out(self, classes: list[str], covariates: pd.DataFrame) -> np.ndarray:
        """`[samples, classes]`"""
        codes = {name.casefold(): code for code in classes for name in (full_name(code), code)}
        asked = [self.rule_out] if isinstance(self.rule_out, str) else self.rule_out
        if strange := [name for name in asked if name.strip().casefold() not in codes]:
            raise InputError(
                f"{strange[0]!r} cannot be ruled out. The model's classes: {', '.join(classes)}."
            )
        out = np.tile(
            np.isin(classes, [codes[name.strip().casefold()] for name in asked]), (len(covariates), 1)
        )
        for sex, types in IMPOSSIBLE.items() if "sex" in covariates else ():
            out |= np.outer(covariates["sex"] == sex, np.isin(classes, types))
        if out.all(axis=1).any():
            raise InputError("Every class is ruled out. Leave at least one.")
        return out


def with_options(function: Callable[..., Result]) -> Callable[..., Result]:
    """Spell out a function's keyword `options` as the fields of `ScoringOptions`, for callers and `help`."""
    signature, fields = inspect.signature(function), inspect.signature(ScoringOptions).parameters

    @wraps(function)
    def spelled_out(*arguments: Any, **keywords: Any) -> Result:
        options = ScoringOptions(**{name: keywords.pop(name) for name in fields if name in keywords})
        return function(*arguments, **keywords, options=options)

    own = [parameter for name, parameter in signature.parameters.items() if name != "options"]
    spelled_out.__signature__ = signature.replace(parameters=[*own, *fields.values()])  # type: ignore[attr-defined]
    spelled_out.__doc__ = f"{inspect.getdoc(function)}\n\n{inspect.getdoc(ScoringOptions)}"
    return spelled_out
