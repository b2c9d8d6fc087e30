"""From a label table to numbered classes and folds."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from genomil.core.errors import InputError, listing
from genomil.core.notes import Note
from genomil.mil.batches import stratified
from genomil.mil.targets import Target
from genomil.mutations import label_classes, label_numbers
from genomil.mutations.patients import match

MAX_CLASSES = 200
_POSITIVE = {"1", "true", "yes", "y", "positive", "pos", "+"}
_NEGATIVE = {"0", "false", "no", "n", "negative", "neg", "-"}


def column(cases: pd.DataFrame, name: str) -> pd.Series:
    if name not in cases:
        raise InputError(f"The label table has no column {name!r}. It has: {', '.join(cases.columns)}.")
    return cases[name]


def rows_with(cases: pd.DataFrame, wanted: dict[str, list[str]]) -> np.ndarray:
    """The rows that have one of the wanted values in each column."""
    chosen = np.ones(len(cases), bool)
    for name, values in wanted.items():
        chosen &= column(cases, name).str.casefold().isin([value.casefold() for value in values]).to_numpy()
    if not chosen.any():
        raise InputError(f"No row of the label table has {wanted}.")
    return chosen


def _merged(texts: pd.Series, merge: dict[str, str]) -> pd.Series:
    """Class names, or "". A label to `merge` is found as it is written, and `1.0` also as `1`."""
    written = texts.map(merge).astype("str")
    rest = label_classes(texts.where(written.isna())).replace(merge)
    return label_classes(rest.fillna(written)).fillna("")


def _positive_last(sizes: pd.Series) -> list[str]:
    """Of two classes, the positive one is the one that says yes, and else the rarer."""
    return sorted(
        sizes.index,
        key=lambda name: (name.casefold() in _POSITIVE, name.casefold() not in _NEGATIVE, -sizes[name]),
    )


def _classes(target: Target, texts: pd.Series, min_class: int, notes: list[Note]) -> list[str]:
    sizes = texts[texts != ""].value_counts().sort_index()
    large = sizes[sizes >= min_class]
    classes = target.classes or (_positive_last(large) if len(large) == 2 else large.index.tolist())
    if left_out := [f"{name}: {size}" for name, size in sizes.items() if name not in classes]:
        why = "not among its `classes`" if target.classes else f"with fewer than {min_class} samples"
        notes.append(
            Note(f"Left out: classes of {target.column} {why} ({listing(left_out)}).", "small_class")
        )
    if absent := [name for name in classes if name not in sizes]:
        raise InputError(f"No sample's {target.column} is {listing(absent)}.")
    if not 2 <= len(classes) <= (2 if target.kind == "binary" else MAX_CLASSES):
        raise InputError(
            f"{target.column} has {len(classes)} classes with {min_class} samples or more, and its "
            f"kind, {target.kind!r}, needs {'2' if target.kind == 'binary' else f'2 to {MAX_CLASSES}'}."
        )
    return classes


def encode_labels(
    targets: list[Target], cases: pd.DataFrame, present: np.ndarray, min_class: int
) -> tuple[list[Target], np.ndarray, list[Note]]:
    """The targets with their classes, `[cases, targets]` labels, and notes on what is left out."""
    resolved, columns = [], []
    notes: list[Note] = []
    for target in targets:
        texts = column(cases, target.column).where(present)
        if target.kind == "number":
            values = np.asarray(label_numbers(texts), float)
            blank = np.isnan(values)
            if len(set(values[np.isfinite(values)])) < 2:
                raise InputError(f"{target.column} needs at least two different numbers.")
        else:
            texts = _merged(texts, target.merge)
            blank = (texts == "").to_numpy()
            target = target.model_copy(update={"classes": _classes(target, texts, min_class, notes)})
            codes = pd.Index(target.classes).get_indexer(texts)
            values = np.where(codes < 0, np.nan, codes)
        if len(bare := cases["sample"][blank & present]):
            words = f"{len(bare):,} of {present.sum():,} samples have no label"
            notes.append(
                Note(f"Left out of {target.column}: {words} ({listing(bare.tolist(), 5)}).", "no_label")
            )
        resolved.append(target)
        columns.append(values)
    return resolved, np.stack(columns, axis=1), notes


def shuffled_patients(patients: np.ndarray, strata: np.ndarray, seed: int) -> np.ndarray:
    """Each row's patient's place in a random order of which any stretch mirrors the strata, from 0 to 1."""
    _, firsts, codes = np.unique(patients, return_index=True, return_inverse=True)
    order = next(stratified(strata[firsts], len(firsts), np.random.default_rng(seed)))
    return np.argsort(order)[codes] / len(order)


def _given_folds(cases: pd.DataFrame) -> np.ndarray:
    names = cases["fold"].fillna("")
    if (names == "").any():
        raise InputError(
            f"The label table gives no fold for {listing(cases['sample'][names == ''].tolist())}."
        )
    split = cases.groupby("patient")["fold"].nunique()
    if (split > 1).any():
        raise InputError(
            f"The label table splits a patient over folds: {listing(split.index[split > 1].tolist())}."
        )
    return pd.Index(sorted(set(names), key=lambda name: (len(name), name))).get_indexer(names)


def assign_folds(
    cases: pd.DataFrame,
    strata: np.ndarray,
    count: int,
    *,
    seed: int,
    twins: list[tuple[int, int]],
    known: pd.DataFrame | None,
) -> np.ndarray:
    """The table's own folds, else stratified ones that keep patients and look-alike tumors together."""
    if "fold" in cases:
        folds = _given_folds(cases)
    else:
        patients = pd.factorize(cases["patient"])[0]
        ends = patients[np.array(twins, int).reshape(-1, 2).T]
        links = coo_array((np.ones(len(twins)), tuple(ends)), shape=(len(cases), len(cases)))
        folds = (shuffled_patients(connected_components(links)[1][patients], strata, seed) * count).astype(
            int
        )
    if known is not None:
        # Each fold starts from the same fold of the other model, which must not have seen these patients.
        rows = match(cases["patient"], known, any_of_patient=True)
        folds = np.where(rows < 0, folds, known["fold"].to_numpy()[rows])
    wanted = folds.max() + 1 if "fold" in cases else count
    if not 2 <= len(set(folds)) == wanted <= 20:
        raise InputError(
            f"Cross-validation needs 2 to 20 folds with patients in each; there are {len(set(folds))}."
        )
    return folds
