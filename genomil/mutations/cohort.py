"""What reading gives: the alterations of one or more tumors, and where they came from."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from genomil.core.errors import InputError, listing
from genomil.core.notes import Note
from genomil.io.event_rows import KINDS
from genomil.mutations.events import no_events

_ABSENT = {
    **dict.fromkeys(["ref", "alt", "five", "three", "protein_change", "partner"], ""),
    **dict.fromkeys(["end", "start38", "end38", "codon", "strand"], 0),
    "coding": False,
    "frame": -1,
}
"""What a row has in a column of another kind of alteration. In any other column it has NaN."""


def summarize(account: pd.DataFrame) -> list[str]:
    """A line for each file in an account, or in several parts' accounts stacked."""
    files: dict[str, Counter[str]] = {}
    for file, reason, count in account.itertuples(index=False):
        files.setdefault(file, Counter())[reason] += count
    lines = []
    for file, rows in files.items():
        read, kept = rows.pop("read"), rows.pop("kept")
        reasons = (
            " (" + ", ".join(f"{reason}: {count}" for reason, count in rows.items()) + ")" if rows else ""
        )
        lines.append(f"{file}: {read} rows read, {kept} kept, {read - kept} dropped{reasons}")
    return lines


def _widened(rows: pd.DataFrame, other: pd.DataFrame) -> pd.DataFrame:
    nowhere = np.full(len(rows), -1)
    columns = {name: column.array for name, column in rows.items()} | {"gene": rows.gene.astype("str").array}
    for name, column in other.items():
        if name not in columns:
            columns[name] = column.array.take(nowhere, allow_fill=True, fill_value=_ABSENT.get(name, np.nan))
    return pd.DataFrame(columns, rows.index, copy=False)


@dataclass(frozen=True, eq=False)
class Cohort:
    """Tumors and their alterations. docs/alterations.md has the columns of `events` and `origins`.

    table: one row per mutation, ordered by sample, chrom, start, ref and alt.
    samples: every tumor in file order, also those with no mutation left.
    account: file, reason, rows. A file's `read` is the sum of its other reasons, of which `kept` is one.
    notes: what the user should know about how the files were read.
    digests: the SHA-256 of each file.
    origins: by sample: its files, what they looked for and say of it, and its build, also as the file
        `stated` it and as the user has `given` it.
    events: one row per amplification, deletion, fusion or segment, ordered by sample. Its index goes on from
        that of `table`.
    """

    table: pd.DataFrame
    samples: list[str]
    account: pd.DataFrame
    notes: list[Note]
    digests: dict[str, str]
    origins: pd.DataFrame
    events: pd.DataFrame = field(default_factory=no_events)

    def __post_init__(self) -> None:
        if len(self.events) and len(self.table):
            overlap = self.table.index.max() + 1 - self.events.index.min()
            if overlap > 0:
                object.__setattr__(self, "events", self.events.set_axis(self.events.index + overlap))

    @cached_property
    def alterations(self) -> pd.DataFrame:
        """`table` and `events` as one, ordered by sample, with their index and the columns of both."""
        kind = pd.Categorical.from_codes(np.zeros(len(self.table), np.int8), KINDS)
        table = self.table.assign(kind=kind)
        rows = _widened(table, self.events)
        if not len(self.events):
            return rows
        rows = pd.concat([rows, _widened(self.events, table)])
        return rows.take(np.argsort(rows["sample"].cat.codes.to_numpy(), kind="stable"))

    def select(self, samples: Iterable[str], *, renumber: bool = True) -> Self:
        """These tumors alone, in the order given, with their alterations numbered from 0 or as here.

        The account and the notes stay those of the whole files.
        """
        names = [samples] if isinstance(samples, str) else list(dict.fromkeys(samples))
        if unknown := [name for name in names if name not in self.origins.index]:
            raise InputError(f"There is no sample named {listing(unknown)}.")
        categories = pd.Index(sorted(names), dtype="str")

        def own(rows: pd.DataFrame) -> pd.DataFrame:
            sample = rows["sample"].cat.set_categories(categories)
            rows = rows.assign(sample=sample)[sample.notna()]
            return rows.reset_index(drop=True) if renumber else rows

        origins = self.origins.loc[names]
        return replace(self, table=own(self.table), events=own(self.events), samples=names, origins=origins)

    def without(self, index: Iterable[int]) -> Self:
        """The same tumors, less these rows of `alterations`. The others keep their index."""
        gone = np.fromiter(index, np.int64)
        table, events = (rows[~rows.index.isin(gone)] for rows in (self.table, self.events))
        return replace(self, table=table, events=events)

    def notes_for(self, sample: str) -> list[Note]:
        """The notes that concern one tumor."""
        own = self.origins.loc[sample]
        about = [it for it in self.notes if it.file in ("", *own["files"]) and it.sample in ("", sample)]
        # A note on the many tumors with some mark has that column's name for its code.
        return [note for note in about if own.get(note.code, True)]

    def summary(self) -> list[str]:
        """The account in words, a line for each file."""
        return summarize(self.account)

    def __repr__(self) -> str:
        events = f", {len(self.events):,} other alterations" if len(self.events) else ""
        return f"Cohort({len(self.samples):,} samples, {len(self.table):,} mutations{events})"
