"""One fold's vocabularies and scales, learned from its training patients, and their use."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from genomil.core.errors import InputError
from genomil.core.output import atomic_write
from genomil.io.strings import series
from genomil.mil.bags import Bags, Samples
from genomil.mil.features.columns import Columns, combined, hashed
from genomil.mil.features.coverage import assay_inputs
from genomil.mil.features.tumors import Rows, Tumors
from genomil.mil.recipe import Covariate, Recipe
from genomil.mil.settings import Bag, Feature

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_JOIN = "\x1f"


def _numbers(column: pd.Series) -> np.ndarray:
    blank = column.isna() | column.isin(["", ".", "NA"])
    try:
        values = pd.to_numeric(column.astype(object).mask(blank)).to_numpy(np.float64, na_value=np.nan)
    except ValueError as error:
        raise InputError(f"The column {column.name!r} must hold numbers. {error}.") from error
    return np.where(np.isfinite(values), values, np.nan)


def scale_of(values: np.ndarray) -> tuple[float, float]:
    """The mean and spread of the values that are known."""
    known = values[np.isfinite(values)]
    return (float(known.mean()), float(known.std()) or 1.0) if len(known) else (0.0, 1.0)


def _standard(values: np.ndarray, mean: float, scale: float) -> np.ndarray:
    return np.stack([np.nan_to_num((values - mean) / scale), np.isfinite(values)], axis=1).astype(np.float32)


def _association(carriers: "csr_array", classes: np.ndarray) -> np.ndarray:
    """A G statistic for each category: how far its carriers' classes are from those of all mutations."""
    # Votes shrink past the usual burden, or hypermutated tumors would pick the genes.
    burden = carriers.sum(axis=0)
    votes = np.minimum(1, 2 * np.median(burden[burden > 0]) / np.maximum(burden, 1))
    seen = carriers @ (np.eye(classes.max() + 1)[classes] * votes[:, None])
    expected = seen.sum(axis=1, keepdims=True) * seen.sum(axis=0) / seen.sum()
    return (seen * np.log(np.maximum(seen, 1e-9) / np.maximum(expected, 1e-9))).sum(axis=1)


def _vocabulary(feature: Feature, source: Rows, patients: np.ndarray, classes: np.ndarray) -> pd.DataFrame:
    from scipy.sparse import csr_array

    rows, owners = source.bags.members()
    keys = source.columns.keys(feature.columns, rows)
    rows, owners = rows[keys != 0], owners[keys != 0]
    codes, distinct = pd.factorize(keys[keys != 0])
    shape = len(distinct), patients.max() + 1
    carriers = csr_array((np.ones(len(rows), np.float32), (codes, patients[owners])), shape=shape).sign()
    chosen = np.flatnonzero(carriers.sum(axis=1) >= feature.min_patients)
    if feature.keep and len(chosen) > feature.keep:
        patient_classes = np.zeros(shape[1], int)
        patient_classes[patients] = classes
        ranks = np.argsort(-_association(carriers[chosen], patient_classes), kind="stable")
        chosen = chosen[ranks[: feature.keep]]
    examples = np.zeros(len(distinct), int)
    examples[codes] = rows
    values = {name: source.columns[name].iloc[examples[chosen]].tolist() for name in feature.columns}
    return pd.DataFrame(values, dtype=object).astype(str).sort_values(feature.columns, ignore_index=True)


def key(bag: Bag, feature: Feature) -> str:
    return f"{bag.name}.{feature.name}"


@dataclass(frozen=True)
class Encoding:
    recipe: Recipe
    vocabularies: dict[str, pd.DataFrame]
    """By `key`: a row of texts per category. Its code is its row number plus 1."""
    scales: dict[str, tuple[float, float]]
    """The mean and spread of each numeric feature, by `key`, and of each numeric covariate, by column."""

    @classmethod
    def fit(cls, recipe: Recipe, tumors: Tumors, patients: np.ndarray, classes: np.ndarray) -> Self:
        """Learn from training tumors. `patients` and `classes` number each tumor's patient and class."""
        vocabularies, scales = {}, {}
        for bag in recipe.bags:
            source = tumors.rows(bag)
            for feature in bag.features:
                if feature.kind == "category":
                    vocabularies[key(bag, feature)] = _vocabulary(feature, source, patients, classes)
                elif feature.kind == "number":
                    values = _numbers(source.columns[feature.columns[0]])
                    scales[key(bag, feature)] = scale_of(values[source.bags.members()[0]])
        for covariate in recipe.covariates:
            if covariate.kind == "number":
                scales[covariate.column] = scale_of(_numbers(tumors.covariates[covariate.column]))
        return cls(recipe, vocabularies, scales)

    @property
    def sizes(self) -> list[list[int]]:
        """For each bag and feature, the number of codes."""
        bags = self.recipe.bags
        return [[len(self.vocabularies.get(key(bag, f), ())) + 1 for f in bag.features] for bag in bags]

    @cached_property
    def _lookups(self) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        """Each vocabulary's keys in order, and their codes. Both start with 0, for what it lacks."""
        found = {}
        for name, table in self.vocabularies.items():
            keys = np.append(np.uint64(0), combined([hashed(column) for _, column in table.items()]))
            order = np.argsort(keys, kind="stable").astype(np.int32)
            found[name] = keys[order], order
        return found

    def _feature(self, bag: Bag, feature: Feature, columns: Columns) -> np.ndarray:
        if feature.kind == "sequence":
            return columns.windows(feature.window, feature.flank)
        if feature.kind == "number":
            return _standard(_numbers(columns[feature.columns[0]]), *self.scales[key(bag, feature)])
        places, keys = columns.categories(feature.columns)
        known, codes = self._lookups[key(bag, feature)]
        nearest = known.searchsorted(keys).clip(max=len(known) - 1)
        return np.where(known[nearest] == keys, codes[nearest], 0).take(places)

    def bags(self, bag: Bag, source: Rows) -> Bags:
        """With each encoder's input."""
        return replace(source.bags, inputs=[self._feature(bag, f, source.columns) for f in bag.features])

    def _covariate(self, covariate: Covariate, table: pd.DataFrame) -> np.ndarray:
        if covariate.column not in table:
            if not covariate.optional:
                raise InputError(f"The model needs each sample's {covariate.column}: give a sample table.")
            return np.zeros((len(table), covariate.width))
        column = table[covariate.column]
        if covariate.kind == "number":
            return _standard(_numbers(column), *self.scales[covariate.column])
        return column.to_numpy(object)[:, None] == np.array(covariate.values, object)

    def covariates(self, tumors: Tumors) -> np.ndarray:
        parts = [self._covariate(covariate, tumors.covariates) for covariate in self.recipe.covariates]
        return np.hstack([*parts, assay_inputs(self.recipe, tumors.assays)]).astype(np.float32)

    def encode(self, tumors: Tumors) -> Samples:
        bags = [self.bags(bag, tumors.rows(bag)) for bag in self.recipe.bags]
        return Samples(bags, self.covariates(tumors))

    def save(self, path: Path) -> None:
        rows: list[tuple] = [(name, None, *scale) for name, scale in self.scales.items()]
        for name, table in self.vocabularies.items():
            rows += [(name, _JOIN.join(values), None, None) for values in table.itertuples(index=False)]
        with atomic_write(path) as draft:
            table = pd.DataFrame(rows, columns=["feature", "category", "mean", "scale"])
            table.to_parquet(draft, index=False, compression="zstd")

    @classmethod
    def load(cls, recipe: Recipe, path: Path) -> Self:
        stored = pq.ParquetFile(path).read(use_threads=False)
        parts, vocabularies = pc.split_pattern(stored["category"].cast(pa.string()), _JOIN), {}
        for bag in recipe.bags:
            for feature in bag.features:
                if feature.kind == "category":
                    rows = parts.filter(pc.equal(stored["feature"].cast(pa.string()), key(bag, feature)))
                    columns = {
                        name: series(pc.list_element(rows, place))
                        for place, name in enumerate(feature.columns)
                    }
                    vocabularies[key(bag, feature)] = pd.DataFrame(columns, copy=False)
        numbers = stored.filter(stored["category"].is_null()).to_pylist()
        return cls(recipe, vocabularies, {row["feature"]: (row["mean"], row["scale"]) for row in numbers})
