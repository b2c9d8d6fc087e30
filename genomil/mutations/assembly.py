"""Several files' mutations as one cohort."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from genomil.core.errors import InputError, listing
from genomil.core.notes import Note
from genomil.genome import BUILDS
from genomil.io import limits
from genomil.io.consequences import CONSEQUENCES
from genomil.io.strings import BLANKS, decimals, per_value
from genomil.mutations import merging
from genomil.mutations.cohort import Cohort
from genomil.mutations.parsed_file import ParsedFile
from genomil.mutations.sample_names import name_samples

_FILE = " file"  # No carried column's name starts with a space.
_SIGNS = {
    "germline": "a person's own variants, not a tumor's mutations",
    "tumor_only": "calls made with no matched normal",
}


def _origins(files: list[ParsedFile], names: list[list[str]], given: str) -> pd.DataFrame:
    origins = pd.concat([parsed.origins for parsed in files])
    origins["sample"] = [name for own in names for name in own]
    if origins["sample"].duplicated().any():
        both = origins[origins.stated != ""].drop_duplicates(["sample", "stated"])
        both = both[both.duplicated("sample", keep=False)]
        if len(both):
            genomes = listing((both.file + " is on " + both.stated).tolist())
            raise InputError(f"Files on different genomes cannot be joined: {genomes}.")
        how = {"file": ", ".join, "stated": "max", "germline": "any", "tumor_only": "any"}
        origins = origins.groupby("sample", sort=False, as_index=False).agg(how)
    build = origins.stated.where(origins.stated.isin(BUILDS), given)
    origins = origins.assign(build=build.array, given=given).set_index("sample")
    return origins[["file", "build", "germline", "tumor_only", "stated", "given"]]


def _stacked(files: list[ParsedFile], names: list[list[str]], samples: pd.Index) -> pd.DataFrame:
    """Takes each file's table from it, so that no row is held twice."""
    tables = [vars(parsed).pop("table") for parsed in files]
    place = tables[0].columns.get_loc("gene")
    gene = union_categoricals([it.pop("gene") for it in tables], sort_categories=True)
    table = pd.concat(tables, ignore_index=True)
    limits.check("The set of files", len(table), limits.ROWS, "rows")
    table.insert(place, "gene", gene)
    file = np.repeat(np.arange(len(tables), dtype=np.int32), list(map(len, tables)))
    first = np.cumsum([0, *map(len, names)])
    sample = samples.get_indexer([name for own in names for name in own])[first[file] + table["sample"]]
    return table.assign(sample=pd.Categorical.from_codes(sample, samples), **{_FILE: file})


def _typed(text: pd.Series) -> pd.Series:
    """A carried column: numbers if it holds nothing else, and otherwise text."""
    text = text.fillna("")
    numbers = decimals(text)
    rest = per_value(text[np.isnan(numbers)], lambda word: word.casefold() in BLANKS, bool)
    return pd.Series(numbers) if rest.all() and len(rest) < len(text) else text


def assemble(
    files: list[ParsedFile],
    digests: Mapping[str, str],
    *,
    join: bool,
    build: str,
    keep: Sequence[str],
    taken: Collection[str],
) -> Cohort:
    """`taken` are sample names that earlier parts of the same reading have used."""
    names, notes = name_samples({it.file: it.origins["sample"].tolist() for it in files}, taken, join=join)
    origins = _origins(files, names, build)
    table = _stacked(files, names, pd.Index(sorted(origins.index), dtype="str"))
    source, order = table[_FILE].to_numpy(), merging.distinct(table)
    table = merging.merge_adjacent(table, order)
    rows = [np.bincount(files, minlength=len(files)) for files in (source, source[order], table[_FILE])]

    account = []
    for parsed, before, unique, kept in zip(files, *rows, strict=True):
        counts = {"read": before + parsed.dropped.total(), "kept": kept} | parsed.dropped
        merged = {"repeated mutation": before - unique, "merged with an adjacent SNV": unique - kept}
        counts |= {reason: count for reason, count in merged.items() if count}
        account += [(parsed.file, reason, int(count)) for reason, count in counts.items()]
        notes += parsed.notes
        if not before:
            notes.append(Note(f"{parsed.file} has no mutations that can be used.", "empty_file", parsed.file))
    for sign, what in _SIGNS.items():
        if origins[sign].any():
            notes.append(
                Note(f"These look like {what}: {listing(origins.index[origins[sign]].tolist(), 5)}.", sign)
            )
    table = table.drop(columns=_FILE).assign(
        consequence=pd.Categorical.from_codes(table.consequence, CONSEQUENCES),
    )
    for name in keep:
        table[name] = _typed(table[name])
    return Cohort(
        table=table,
        samples=origins.index.tolist(),
        account=pd.DataFrame(account, columns=["file", "reason", "rows"]),
        notes=notes,
        digests={parsed.file: digests[parsed.file] for parsed in files},
        origins=origins,
    )
