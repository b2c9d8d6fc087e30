"""Several files' alterations as one cohort."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from genomil.core.notes import Note
from genomil.io import limits
from genomil.io.consequences import CONSEQUENCES
from genomil.io.event_rows import EventRows
from genomil.io.strings import BLANKS, decimals, per_value
from genomil.mutations import merging
from genomil.mutations.cohort import Cohort
from genomil.mutations.events import distinct_events, no_events
from genomil.mutations.files import FilePart, no_mutations
from genomil.mutations.joining import EventFiles, Tumor
from genomil.mutations.origins import collect_origins, sign_notes
from genomil.mutations.parsed_file import ParsedFile
from genomil.mutations.sample_names import name_samples, names_no_sample
from genomil.mutations.typed_rows import in_order

_FILE = " file"  # No carried column's name starts with a space.
Account = dict[str, Counter[str]]
"""Each file's rows, by what became of them."""


def _stacked(
    tables: list[pd.DataFrame], sizes: list[int], names: list[list[str]], samples: pd.Index
) -> pd.DataFrame:
    """The tables hold so many rows of each file, whose `sample` is a place in its own `names`."""
    table = pd.concat(tables, ignore_index=True)
    limits.check("The set of files", len(table), limits.ROWS, "rows")
    file = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    first = np.cumsum([0, *map(len, names)])
    sample = samples.get_indexer([name for own in names for name in own])[first[file] + table["sample"]]
    return table.assign(sample=pd.Categorical.from_codes(sample, samples), **{_FILE: file})


def _stacked_mutations(files: list[ParsedFile], names: list[list[str]], samples: pd.Index) -> pd.DataFrame:
    """Takes each file's table from it, so that no row is held twice."""
    pools: dict[int, list[ParsedFile]] = {}
    for parsed in files:
        pools.setdefault(id(parsed.table), []).append(parsed)
    tables, starts, held = [], {}, 0
    for pool in pools.values():
        tables.append(pool[0].table[pool[0].rows.start : pool[-1].rows.stop])
        for parsed in pool:
            starts[id(parsed)], held = held, held + parsed.size
            del parsed.table
    tables, sizes = tables or [no_mutations()], [parsed.size for parsed in files] or [0]
    place = tables[0].columns.get_loc("gene")
    gene = union_categoricals([it.pop("gene") for it in tables], sort_categories=True)
    # The files of several pools may take turns.
    shifts = [
        starts[id(parsed)] - first for parsed, first in zip(files, accumulate(sizes, initial=0), strict=False)
    ]
    if any(shifts):
        order = np.arange(held) + np.repeat(shifts, sizes)
        tables, gene = [pd.concat(tables).take(order)], gene.take(order)
    table = _stacked(tables, sizes, names or [[]], samples)
    table.insert(place, "gene", gene)
    return table


def _mutations(
    files: list[ParsedFile], names: list[list[str]], samples: pd.Index, account: Account
) -> pd.DataFrame:
    table = _stacked_mutations(files, names, samples)
    source, typed = table[_FILE].to_numpy(), table.start.to_numpy() == 0
    if typed.all():
        table, distinct = in_order(table), source
    else:
        placed = table[~typed] if typed.any() else table
        order = merging.distinct(placed)
        distinct, placed = np.r_[source[~typed][order], source[typed]], merging.merge_adjacent(placed, order)
        table = in_order(pd.concat([placed, table[typed]])) if typed.any() else placed
    rows = [np.bincount(it, minlength=len(files)).tolist() for it in (source, distinct, table[_FILE])]
    for parsed, before, unique, kept in zip(files, *rows, strict=True):
        merged = Counter({"repeated mutation": before - unique, "merged with an adjacent SNV": unique - kept})
        account[parsed.file].update({"kept": kept} | (parsed.dropped + merged))
    consequence = pd.Categorical.from_codes(table.consequence, CONSEQUENCES)
    return table.drop(columns=_FILE).assign(consequence=consequence)


def _events(files: list[EventRows], samples: pd.Index, account: Account) -> pd.DataFrame:
    if not files:
        return no_events().assign(sample=pd.Categorical([], samples))
    tables = [it.rows for it in files]
    events = _stacked(tables, list(map(len, tables)), [it.samples for it in files], samples)
    events = events.take(distinct_events(events)).reset_index(drop=True)
    for it, kept in zip(files, np.bincount(events.pop(_FILE), minlength=len(files)).tolist(), strict=True):
        account[it.file].update(
            {"kept": kept} | (it.skipped + Counter({"repeated event": len(it.rows) - kept}))
        )
    return events


def _numbers_or_text(text: pd.Series) -> pd.Series:
    """A carried column: numbers if it holds nothing else, and otherwise text."""
    text = text.fillna("")
    numbers = decimals(text)
    rest = per_value(text[np.isnan(numbers)], lambda word: word.casefold() in BLANKS, bool)
    return pd.Series(numbers) if rest.all() and len(rest) < len(text) else text


def assemble(
    parts: list[FilePart],
    waiting: EventFiles,
    digests: Mapping[str, str],
    *,
    build: str,
    keep: Sequence[str],
    taken: Collection[str],
    last: bool,
) -> Cohort:
    """`parts` have mutations. `taken` are sample names that earlier parts of the same reading have used."""
    files = [part.mutations for part in parts if part.mutations]
    spelled = {parsed.file: parsed.origins["sample"] for parsed in files}
    names, notes = name_samples(spelled, taken, join=waiting.join) if files else ([], [])
    tumors: dict[str, Tumor] = {}
    events = []
    for part, theirs, ours in zip(parts, spelled.values(), names, strict=True):
        final = dict(zip(theirs, ours, strict=True))
        for word, name in final.items() if waiting.files else ():
            if name not in tumors or not tumors[name].spelled:
                tumors[name] = Tumor(name, "" if names_no_sample(theirs) else word, part.file)
        for it in part.events:
            events.append(
                replace(it, samples=ours if len(ours) == 1 else [final[word] for word in it.samples])
            )
    if waiting.files:
        events += waiting.take(list(tumors.values()), last=last)

    origins = collect_origins(files, names, events, build)
    samples = pd.Index(sorted(origins.index), dtype="str")
    present = {*spelled, *(it.file for it in events)}
    account: Account = {file: Counter() for file in digests if file in present}
    empty = [part.file for part, it in zip(parts, files, strict=True) if not it.size and not part.events]
    table = _mutations(files, names, samples, account)
    for name in keep:
        table[name] = _numbers_or_text(table.get(name, table.ref.str[:0]))
    others = _events(events, samples, account)

    notes += [note for it in (*files, *events) for note in it.notes]  # type: ignore[attr-defined]
    notes += [Note(f"{file} has no mutations that can be used.", "empty_file", file) for file in empty]
    counts = [(file, *it) for file, rows in account.items() for it in [("read", rows.total()), *rows.items()]]
    return Cohort(
        table=table,
        samples=origins.index.tolist(),
        account=pd.DataFrame(counts, columns=["file", "reason", "rows"]),
        notes=notes + sign_notes(origins),
        digests={file: digests[file] for file in account},
        origins=origins,
        events=others,
    )
