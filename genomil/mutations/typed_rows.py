"""Typed alterations as rows of a cohort. A mutation has no position until its tumor's build is settled."""

from collections import Counter

import numpy as np
import pandas as pd

from genomil.core.errors import listing
from genomil.core.notes import Note
from genomil.genome import BUILDS, CHROMOSOMES, coding_positions, genes, reverse_complement
from genomil.genome.models import gene_rows
from genomil.io.consequences import CONSEQUENCES
from genomil.io.event_rows import COPY_NUMBER, FUSION, FUSIONS, MUTATION, EventRows
from genomil.io.hgvs import interpret
from genomil.io.strings import series
from genomil.io.typed import TypedItem
from genomil.io.typed_files import TypedRows
from genomil.io.typed_words import MSI, TMB
from genomil.mutations.parsed_file import ParsedFile
from genomil.mutations.sample_names import check_named

_NO_MODEL = "gene with no model"
_EVENT = ["sample", "kind", "gene", "partner"]
_ORDER = ["sample", "chrom", "start", "ref", "alt", "gene", "protein_change"]


def _why_unused(item: TypedItem) -> str:
    if not item.understood:
        return "not understood"
    if item.negative:
        return "not found or inherited"
    if item.kind in (MSI, TMB):
        return "the lab's MSI or TMB"
    return _NO_MODEL if item.kind == MUTATION and item.gene not in gene_rows() else ""


def _table(mutations: list[tuple[int, TypedItem]], empty: pd.DataFrame) -> pd.DataFrame:
    items = [item for _, item in mutations]
    gene = series([item.gene for item in items])
    chrom = genes().chrom.take([gene_rows()[item.gene] for item in items]).tolist()
    columns = {
        "sample": np.array([sample for sample, _ in mutations], int),
        "chrom": pd.Categorical.from_codes(list(map(CHROMOSOMES.index, chrom)), dtype=empty.chrom.dtype),
        "start": np.zeros(len(items), np.int64),
        **dict.fromkeys(["ref", "alt", "five", "three"], series([""] * len(items))),
        "vaf": np.array([item.vaf for item in items], np.float32),
        "consequence": np.array(
            [CONSEQUENCES.index(interpret(it.gene, it.change).consequence) for it in items], np.int8
        ),
        "protein_change": series([item.change for item in items]),
        "gene": pd.Categorical(gene),
    }
    unknown = np.full(len(items), np.nan, np.float32)
    return pd.DataFrame({name: columns.get(name, unknown) for name in empty})


def parse_typed_rows(typed: TypedRows, empty: pd.DataFrame) -> tuple[ParsedFile, list[EventRows]]:
    """`empty` has the columns of a parsed file's table."""
    file, names = typed.file, list(dict.fromkeys(typed.sample)) or [""]
    check_named(file, typed.sample.count("") if len(names) > 1 else 0)
    places = {name: place for place, name in enumerate(names)}
    dropped, notes = Counter[str](), list(typed.notes)
    facts: dict[str, dict[str, str]] = {MSI: {}, TMB: {}}
    mutations: dict[tuple, tuple[int, TypedItem]] = {}
    events: dict[str, list[tuple[str, ...]]] = {}
    for name, item in zip(typed.sample, typed.items, strict=True):
        if item.kind in facts:
            facts[item.kind][name] = item.change
        if reason := _why_unused(item):
            dropped[reason] += 1
        elif item.kind != MUTATION:
            assay = FUSIONS if item.kind == FUSION else COPY_NUMBER
            events.setdefault(assay, []).append((name, item.kind, item.gene, item.partner))
        elif (name, item.name) in mutations:
            dropped["repeated mutation"] += 1
        else:
            mutations[name, item.name] = places[name], item
    if dropped[_NO_MODEL]:
        lacking = listing(sorted({item.gene for item in typed.items if _why_unused(item) == _NO_MODEL}), 5)
        notes.append(
            Note(
                f"The gene models lack {lacking}: those mutations in {file} are not used.",
                "no_gene_model",
                file,
            )
        )
    if len(names) == 1 and (negatives := [item.text for item in typed.items if item.negative]):
        notes.append(
            Note(f"Not found or inherited, and so not used: {listing(negatives, 10)}.", "negative", file)
        )
    origins: dict[str, list] = {
        "sample": names,
        "typed": [True] * len(names),
        "lab_msi": [facts[MSI].get(name, "") for name in names],
        "lab_tmb": [float(facts[TMB].get(name, "nan")) for name in names],
    }
    # A list is silent on what it does not name, so each kind counts as looked for only where it has some.
    found = [
        EventRows(
            file, pd.DataFrame(rows, columns=_EVENT), (assay,), list(dict.fromkeys(row[0] for row in rows))
        )
        for assay, rows in events.items()
    ]
    table = _table(list(mutations.values()), empty)
    return ParsedFile(file, table, slice(0, len(table)), origins, typed.skipped + dropped, notes), found


def in_order(table: pd.DataFrame) -> pd.DataFrame:
    keys = [table[name].factorize(sort=True)[0] for name in reversed(_ORDER)]
    return table.take(np.lexsort(keys)).reset_index(drop=True)


def place_typed(table: pd.DataFrame, on_37: np.ndarray) -> pd.DataFrame:
    """Gives typed mutations their usual name, a `codon`, and any position and bases that are known.

    `on_37` marks the rows of tumors on GRCh37. A mutation that a file has too is kept once.
    """
    rows = np.flatnonzero(table.start.to_numpy() == 0)
    gene, old = table.gene.take(rows).tolist(), on_37[rows]
    changes = list(map(interpret, gene, table.protein_change.take(rows).tolist()))
    start, ref, alt = np.zeros(len(rows), np.int64), [""] * len(rows), [""] * len(rows)
    strands = genes().strand.to_numpy()[[gene_rows()[name] for name in gene]]
    for row, change in enumerate(changes):
        if variant := change.variant:
            start[row] = variant.start37 if old[row] else variant.start38
            ref[row], alt[row] = variant.ref, variant.alt
        elif change.base:
            ref[row], alt[row] = (
                it if strands[row] > 0 else reverse_complement(it) for it in change.base[1:]
            )
    for build, own in zip(BUILDS, (old, ~old), strict=True):
        if offsets := {row: it.base[0] for row, it in enumerate(changes) if it.base and own[row]}:
            start[list(offsets)] = coding_positions(
                [gene[row] for row in offsets], list(offsets.values()), build=build
            )
    typed = table.take(rows).assign(
        start=start,
        ref=series(ref).where(start > 0, "").array,
        alt=series(alt).where(start > 0, "").array,
        protein_change=series([change.name for change in changes]).array,
        codon=[change.codon for change in changes],
    )
    if len(typed) == len(table):
        return in_order(typed)
    table = pd.concat([table[table.start > 0].assign(codon=0), typed])
    return in_order(table[(table.start == 0) | ~table.duplicated(_ORDER[:5])])
