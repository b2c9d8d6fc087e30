"""The values under a VCF's INFO and FORMAT keys, for one ALT allele a row."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from genomil.io.pooled import FileRows, agreed
from genomil.io.strings import arrow, parts, series, substrings, whole_numbers

_RECORDS_TO_SURVEY = 1000
Parser = Callable[[pd.Series, FileRows], np.ndarray]


@dataclass(frozen=True)
class Alleles:
    """`number` is each row's place among its record's `count` ALT alleles, from 1."""

    ref: pd.Series
    alt: pd.Series
    number: np.ndarray
    count: np.ndarray
    files: FileRows


class Keys:
    """Those that a header declares, and those that each file's records have."""

    def __init__(self, declared: Collection[str], seen: list[set[str]]) -> None:
        self._declared, self._seen = declared, seen

    def __contains__(self, name: str) -> bool:
        return name in self._declared or agreed([name in own for own in self._seen])

    def those(self, wanted: Callable[[str], bool]) -> Iterator[str]:
        return (name for name in set(self._declared).union(*self._seen) if wanted(name) and name in self)


class NumberLists:
    """A column of numbers that commas part: whole ones, without `parse`. What is missing is NaN."""

    def __init__(self, text: pd.Series, files: FileRows, parse: Parser | None = None) -> None:
        lists = pc.split_pattern(arrow(text), ",")
        offsets = lists.offsets.to_numpy()
        self._first, self.size, cells = offsets[:-1], np.diff(offsets), series(lists.values)
        self._values = parse(cells, files.repeated(self.size)) if parse else whole_numbers(cells)

    def at(self, index: np.ndarray | int) -> np.ndarray:
        inside = (index >= 0) & (index < self.size)
        return np.where(inside, self._values[self._first + np.where(inside, index, 0)], np.nan)

    def sum(self) -> np.ndarray:
        if not len(self._first):
            return self._values
        if not np.isnan(self._values).any():
            return np.add.reduceat(self._values, self._first)
        sums = np.add.reduceat(np.nan_to_num(self._values), self._first)
        return np.where(np.isnan(np.fmax.reduceat(self._values, self._first)), np.nan, sums)


@dataclass
class Values:
    """INFO, or one sample's column. `text` gives a key's cells, and `declared` has the header's lines."""

    keys: Keys
    text: Callable[[str], pd.Series]
    declared: Mapping[str, Mapping[str, str]]
    alleles: Alleles
    sole: np.ndarray | bool = False
    """Where the genotype holds this ALT allele and no other, so that a single value is its own."""
    _counts: dict[str, NumberLists] = field(default_factory=dict)

    def counts(self, name: str) -> NumberLists:
        if name not in self._counts:
            self._counts[name] = NumberLists(self.text(name), self.alleles.files)
        return self._counts[name]

    def number(self, name: str) -> str:
        return self.declared.get(name, {}).get("Number", "")

    def description(self, name: str) -> str:
        return self.declared.get(name, {}).get("Description", "").casefold()

    def own(self, name: str, parse: Parser | None = None) -> np.ndarray:
        """The allele's own entry. A list of another length, as a split record may keep, does not show it."""
        lists = NumberLists(self.text(name), self.alleles.files, parse) if parse else self.counts(name)
        number, count = self.alleles.number, self.alleles.count
        if self.number(name) == "R" or re.search(r"\bref(erence)? and\b", self.description(name)):
            return lists.at(np.where(lists.size == count + 1, number, -1))
        return lists.at(
            np.where(lists.size == count, number - 1, np.where((lists.size == 1) & self.sole, 0, -1))
        )


def _surveyed(info: pd.Series, files: FileRows) -> list[set[str]]:
    """The keys of each file's first records."""
    cells = arrow(info)
    tops = [cells[span][:_RECORDS_TO_SURVEY] for span in files.spans]
    entries = pc.split_pattern(pa.concat_arrays(tops), ";")
    keys = pc.list_element(pc.split_pattern(entries.values, "=", max_splits=1), 0).dictionary_encode()
    names, owners = keys.dictionary.to_pylist(), FileRows(map(len, tops))
    own = owners.repeated(np.diff(entries.offsets.to_numpy())).distinct(keys.indices.to_numpy())
    return [{names[code] for code in codes} for codes in own]


def _info_text(info: pd.Series, name: str) -> pd.Series:
    """A key's first value in each cell. A pattern takes several times as long to capture it."""
    cells, key = arrow(info), f"{name}=".encode()
    found, size = pc.find_substring(cells, b";" + key).to_numpy(), pc.binary_length(cells).to_numpy()
    start = np.where(pc.starts_with(cells, key).to_numpy(False), 0, np.where(found < 0, size, found + 1))
    return parts(series(substrings(cells, start + len(key), size)), ";", 1)(0)


def info_values(info: pd.Series, declared: Mapping[str, Mapping[str, str]], alleles: Alleles) -> Values:
    return Values(
        Keys(declared, _surveyed(info, alleles.files)), partial(_info_text, info), declared, alleles
    )


def sample_values(
    formats: pd.Series, cells: pd.Series, declared: Mapping[str, Mapping[str, str]], alleles: Alleles
) -> Values:
    layout, layouts = formats.array.factorize()
    keys, part = [text.split(":") for text in layouts.tolist()], parts(cells, ":")

    @cache
    def text(name: str) -> pd.Series:
        return part(np.array([names.index(name) if name in names else -1 for names in keys], int)[layout])

    seen = [{name for code in codes for name in keys[code]} for codes in alleles.files.distinct(layout)]
    return Values(Keys((), seen), text, declared, alleles)
