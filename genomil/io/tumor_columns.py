"""Sheets with one row for each mutation and a column for each tumor: its fraction, genotype or reads."""

import re
from collections import Counter
from collections.abc import Collection

import numpy as np
import pandas as pd

from genomil.core.errors import listing
from genomil.io import fields, surname_columns
from genomil.io.fields import Places
from genomil.io.maf import read_maf
from genomil.io.strings import per_value, rewritten
from genomil.io.table import RawTable
from genomil.io.tumor_cells import BARE, CALLS, DECIDING, Tumors, carries, deciding, names_no_tumor, owners
from genomil.io.variant_rows import VariantRows
from genomil.io.verdicts import ABSENT

_COLUMNS_PER_TUMOR = 6
_SUPPORT = "vaf", "ref_count", "alt_count", "depth"
_SAMPLE_ID = re.compile(r"(?i).*(\d|primary|metast|relapse|recurr|diagnos|sample|patient|biops).*")


def _by_name(table: RawTable, used: Collection[int]) -> Tumors:
    """Those that the header allows, if there are several."""
    found = {name: own for name, own in owners(table.columns, used).items() if not names_no_tumor(name)}
    # N is a normal only beside its T: a patient may be N12 too.
    names = set(map(str.upper, found))
    normals = {it for it in names if re.sub(r"(?<![A-Z])N(?![A-Z])", "T", it) in names - {it}}
    found = {name: own for name, own in found.items() if name.upper() not in normals}
    return found if len(found) > 1 else {}


def find(table: RawTable, places: Places, used: Collection[int], chosen: Collection[str]) -> Tumors:
    """Nothing for a sheet of one tumor. Asks where the columns may be several tumors', unless `chosen`."""
    everyone = owners(table.columns, used)
    if picked := {name: own for name, own in everyone.items() if table.columns[deciding(own)] in chosen}:
        return picked
    has_support = bool(places.keys() & {"vaf", "alt_count"})
    tumors = _numbered(table, places, used, has_support=has_support)
    known = list(map(deciding, tumors.values()))
    if doubtful := surname_columns.find(table, used, known, has_support=has_support):
        raise fields.tumor_columns_needed(table, doubtful, places)
    return tumors


def _numbered(table: RawTable, places: Places, used: Collection[int], *, has_support: bool) -> Tumors:
    """Tumors with such names as P1."""
    tumors, said = {}, {}
    for name, own in _by_name(table, used).items():
        cells = [row[deciding(own)] for row in table.head]
        said[name] = np.array(list(map(carries, cells)), float)
        unclear = (cell for cell, it in zip(cells, said[name], strict=True) if np.isnan(it))
        if 2 * sum(not CALLS.fullmatch(cell.casefold()) for cell in unclear) <= np.count_nonzero(said[name]):
            tumors[name] = own
    # An empty column is a tumor's only by its name, and beside one that is filled.
    filled = {name for name in tumors if said[name].any()}
    tumors = {name: own for name, own in tumors.items() if name in filled or _SAMPLE_ID.fullmatch(name)}
    measured = {name: own for name, own in tumors.items() if set(own) != {BARE}}
    tumors = measured if len(measured) > 1 else tumors
    numbered = {name: own for name, own in tumors.items() if _SAMPLE_ID.fullmatch(name)}
    tumors = numbered if len(numbered) > 1 and any(BARE in own for own in tumors.values()) else tumors
    if len(tumors) < 2 or not filled & tumors.keys():
        return {}
    grid = np.array([said[name] for name in tumors]) != 0
    bare = all(BARE in own for own in tumors.values())
    if len(numbered) == len(tumors) and not has_support and not (bare and grid.all()):
        return tumors
    # Columns that agree on every row are as well two measures of one tumor, and a score has rows with none.
    differ = (grid != grid[0]).any()
    # Among an annotator's hundred columns, a few always fit by chance.
    prominent = len(table.columns) - len(used) <= _COLUMNS_PER_TUMOR * len(tumors)
    if len(numbered) > 1 or (differ and prominent and not has_support and grid.any(axis=0).all()):
        raise fields.tumor_columns_needed(table, list(map(deciding, tumors.values())), places)
    return {}


def _measures(cells: pd.DataFrame, own: dict[str, int]) -> dict[str, pd.Series]:
    text = {measure: cells[place] for measure, place in own.items()}
    # A bare whole number may be reads, a percentage or a mere 1 for yes.
    if BARE in text and text[BARE].str.fullmatch(r"\d*[.,]\d*[1-9]\d*|.*%").any():
        text["vaf"] = text[BARE]
    if "reads" in text:
        text.setdefault("alt_count", text["reads"])
    if "alt_count" in text and text["alt_count"].str.fullmatch(r"\d+,\d+").any():
        # A VCF's AD has both alleles' reads.
        both = text["alt_count"]
        text["ref_count"] = rewritten(both, lambda cell: cell.rpartition(",")[0])
        text["alt_count"] = rewritten(both, lambda cell: cell.rpartition(",")[2])
    return text


def read_tumor_columns(
    table: RawTable, tumors: Tumors, places: Places, carried: Places, wanted: list[int]
) -> VariantRows:
    """As the sheet with a row for each tumor that has the mutation."""
    cells = table.load([*wanted, *(place for own in tumors.values() for place in own.values())])
    # The name of a fraction's column tells its unit.
    first = next(iter(tumors.values()))
    slots = {field: -2 - index for index, field in enumerate(_SUPPORT)}
    slots |= {"sample": -1, "vaf": first.get("vaf", deciding(first))}
    shared, pieces = cells[list(dict.fromkeys(wanted))], []
    for name, own in tumors.items():
        text = _measures(cells, own)
        has = per_value(next(text[it] for it in DECIDING if it in text), carries, float)
        if np.isnan(has).any():
            raise fields.tumor_columns_needed(table, list(map(deciding, tumors.values())), places)
        piece = shared[has > 0]
        for field in _SUPPORT:
            piece[slots[field]] = text[field][has > 0] if field in text else ""
        piece[slots["sample"]] = name
        pieces.append(piece)
    rows = pd.concat(pieces, ignore_index=True).astype("str")
    variants = read_maf(table, rows, places | {field: [slot] for field, slot in slots.items()}, carried)
    variants.samples = list(tumors)
    variants.skipped += Counter({ABSENT: len(cells) * len(tumors) - len(rows)})
    message = f"{table.file} is read as a column for each tumor: {listing(list(tumors), 5)}."
    variants.note("tumor_columns", message, "columns")
    return variants
