"""What the user's options take away: classes that are ruled out, and alterations that are left out."""

from collections.abc import Collection, Sequence
from itertools import chain

import numpy as np
import pandas as pd

from genomil.core.errors import InputError, listing
from genomil.genome.tumor_types import HISTOLOGIES, IMPOSSIBLE, TYPES, resolve
from genomil.mutations import alteration_names
from genomil.scoring.options import ScoringOptions


def _meant(word: str, classes: list[str]) -> list[str]:
    """A model's own class comes before a family of the same name."""
    own = [name for name in classes if name.casefold() == word.strip().casefold()]
    if codes := own or [code for code in resolve(word) if code in classes]:
        return codes
    raise InputError(
        f"{word!r} cannot be ruled out. The model's classes: {listing(classes, 50)}.", option="rule_out"
    )


def can_rule_out(role: str, classes: list[str]) -> bool:
    """Whether a clinical detail, such as the sex, may rule out any of these."""
    codes = {"sex": chain(*IMPOSSIBLE.values()), "histology": TYPES}
    return not set(classes).isdisjoint(codes.get(role, ()))


def ruled_out(
    classes: list[str], words: Sequence[str], clinical: pd.DataFrame
) -> tuple[np.ndarray, np.ndarray]:
    """`[tumors, classes]`, and the tumors whose histology is not applied, since it would leave no class."""
    named = np.isin(classes, [code for word in words for code in _meant(word, classes)])
    out, unlike = np.tile(named, (len(clinical), 1)), np.zeros((len(clinical), len(classes)), bool)
    for sex, codes in IMPOSSIBLE.items():
        out[clinical["sex"].to_numpy() == sex] |= np.isin(classes, codes)
    if out.all(axis=1).any():
        raise InputError("Every class is ruled out. Leave at least one.", option="rule_out")
    for histology in clinical["histology"].dropna().unique():
        others = [code in TYPES and code not in HISTOLOGIES[histology] for code in classes]
        unlike[clinical["histology"].to_numpy() == histology] = others
    none_left = np.asarray((out | unlike).all(axis=1))
    return out | (unlike & ~none_left[:, None]), none_left


def _key(name: str) -> str:
    return "".join(name.casefold().replace(" p.", " ").split())


def named(alterations: pd.DataFrame, wanted: Collection[str | int]) -> dict[str | int, pd.Index]:
    """The alterations that each index, name or gene stands for."""
    words = [one for one in wanted if isinstance(one, str)]
    present = set(alterations.index.intersection([one for one in wanted if not isinstance(one, str)]))
    found = {one: pd.Index([one] if one in present else [], int) for one in wanted}
    if words:
        names, genes = alteration_names(alterations).map(_key), alterations["gene"].astype(str).str.casefold()
        found |= {word: alterations.index[(names == _key(word)) | (genes == _key(word))] for word in words}
    return found


def chosen(alterations: pd.DataFrame, wanted: Collection[str | int]) -> list[int]:
    return [label for index in named(alterations, wanted).values() for label in index] if wanted else []


def left_out(alterations: pd.DataFrame, options: ScoringOptions) -> pd.Series:
    """The reason for each alteration that the options remove."""
    low = alterations.index[alterations["vaf"] < np.float32(options.min_vaf)]
    reasons = dict.fromkeys(low, "low_fraction") | dict.fromkeys(
        chosen(alterations, options.leave_out), "left_out"
    )
    return pd.Series(reasons, dtype=object)
