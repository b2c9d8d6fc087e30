"""What the user knows, or wants to try, beyond the mutations."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from genomil.core.errors import InputError
from genomil.mutations.patients import match
from genomil.scoring.tumor_types import IMPOSSIBLE, full_name

_SEXES = {"male": "male", "m": "male", "man": "male", "female": "female", "f": "female", "woman": "female"}
_UNKNOWN = {"", "unknown", "u", "other", "not reported"}


def _sex(text: str) -> str | None:
    word = text.strip().casefold()
    if word not in _SEXES and word not in _UNKNOWN:
        raise InputError(f"The sex is {text!r}; write male or female, or leave it out.")
    return _SEXES.get(word)


@dataclass(frozen=True, kw_only=True)
class ScoringOptions:
    sex: str | None = None
    age: float | None = None
    samples: pd.DataFrame | None = field(default=None, repr=False)
    """A label table with each sample's `sex`, `age` or other sample-level inputs."""
    rule_out: Sequence[str] = ()
    """Classes, by code or full name."""
    panel: bool | None = None
    """Whether the files are gene panels; None to tell from the mutations."""
    min_vaf: float = 0
    """Mutations with a known allele fraction below this are left out."""

    def __post_init__(self) -> None:
        if self.age is not None and not 0 <= self.age <= 120:
            raise InputError(f"The age is {self.age}; give it in years.")
        if not 0 <= self.min_vaf <= 1:
            raise InputError(f"The lowest allele fraction is {self.min_vaf}; give it from 0 to 1.")

    def covariates(self, names: list[str]) -> pd.DataFrame:
        """A row per sample, with whatever is known of it."""
        table = pd.DataFrame(index=range(len(names)))
        if self.samples is not None:
            rows = match(names, self.samples, any_of_patient=True)
            table = self.samples.reindex(rows).reset_index(drop=True)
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
