"""What reading gives: the mutations of one or more tumors, and where they came from."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from genomil.core.errors import InputError, listing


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


@dataclass(frozen=True, eq=False)
class Cohort:
    """Tumors and their mutations.

    table: one row per mutation, ordered by sample, chrom, start, ref and alt.
    samples: every tumor in file order, also those with no mutation left.
    account: file, reason, rows. A file's `read` is the sum of its other reasons, of which `kept` is one.
    notes: what the user should know about how the files were read.
    digests: the SHA-256 of each file.
    origins: by sample: file, build, germline, tumor_only, and the build as the file `stated` it and as the
        user has `given` it.
    """

    table: pd.DataFrame
    samples: list[str]
    account: pd.DataFrame
    notes: list[str]
    digests: dict[str, str]
    origins: pd.DataFrame

    def select(self, samples: Iterable[str]) -> Self:
        """These tumors alone, in the order given. The account and the notes stay those of the whole files."""
        names = [samples] if isinstance(samples, str) else list(dict.fromkeys(samples))
        if unknown := [name for name in names if name not in self.origins.index]:
            raise InputError(f"There is no sample named {listing(unknown)}.")
        sample = self.table["sample"].cat.set_categories(sorted(names))
        table = self.table.assign(sample=sample)[sample.notna()].reset_index(drop=True)
        return replace(self, table=table, samples=names, origins=self.origins.loc[names])

    def summary(self) -> list[str]:
        """The account in words, a line for each file."""
        return summarize(self.account)

    def __repr__(self) -> str:
        return f"Cohort({len(self.samples):,} samples, {len(self.table):,} mutations)"
