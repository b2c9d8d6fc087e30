"""Sheets with one row for each mutation and a column for each tumor: its fraction, genotype or reads."""

import re
from collections import Counter
from collections.abc import Collection

import numpy as np
import pandas as pd

from genomil.core.errors import listing
from genomil.core.spelling import key
from genomil.io import fields, sample_column
from genomil.io.fields import Places
from genomil.io.maf import read_maf
from genomil.io.population import is_population_frequency
from genomil.io.strings import BLANKS, per_value, rewritten
from genomil.io.table import RawTable
from genomil.io.variant_rows import VariantRows
from genomil.io.verdicts import ABSENT, is_absent

Tumors = dict[str, dict[str, int]]
"""For each tumor's name, the column of each of its measures."""

_BARE = "bare"
_MEASURES = {
    "vaf": r"(variant )?(allel(e|ic) )?(var )?(freq(uency)?|fraction)|[vm]?af",
    "genotype": r"gt|genotype|zygosity|call|status",
    "ref_count": r"ref( (reads?|counts?|depth))?|rd",
    "alt_count": r"(alt|var(iant)?|mut(ant)?)( (reads?|counts?|depth))?|ad",
    "depth": r"(total |read )?(dp|depth|cov(erage)?)|total( reads)?",
    "reads": r"(read )?counts?|reads(?!\d)",
}
_PATTERNS = {
    # A measure starts or ends the header: the AF of `TCGA-AF-2687` is none.
    measure: re.compile(rf"(?i)^({words})(?![a-z])|(?<![a-z])({words})[\W_]*$".replace(" ", "[ _.-]?"))
    for measure, words in _MEASURES.items()
}
_DECIDING = "genotype", "vaf", "alt_count", "reads", _BARE
_COLUMNS_PER_TUMOR = 6
_SUPPORT = "vaf", "ref_count", "alt_count", "depth"
_SAMPLE_ID = re.compile(r"(?i).*(\d|primary|metast|relapse|recurr|diagnos|sample|patient|biops).*")
_LAB_NUMBER = re.compile(r"[A-Z]{1,2}[-_ ]?\d+|([A-Z\d]+-)+\d+[A-Z]?")
_NO_TUMOR = re.compile(
    r"normal|blood|germline|control|pbmc|buffy|mutect|strelka|varscan|vardict|freebayes|lofreq|sniper|"
    r"gnomad|exac|1000g|cadd|revel|gerp|phylop|phastcons|spliceai|missense|otherinfo|unnamed|"
    r"^n$|(?<![a-z])(rna|ctrl|muse|fwd|rev|forward|reverse|plus|minus|min|max|mean|median|pop|population|esp|"
    r"afr|amr|asj|eas|eur|fin|nfe|oth|sas|minor|cohort|reads|col|column|rep|replicate|run|ci|hg|grch)(?![a-z])"
)
_NUMBER = re.compile(r"(\d*[.,]?\d+(?:e-\d+)?) ?%?")
_GENOTYPE = re.compile(r"([\d.])[/|]([\d.])(?::.*)?")
_FOUND = re.compile(
    r"x|y(es)?|true|\+|pos(itive)?|present|detected|mut(ant|ated)?|(het(ero)?|homo?)(zygous)?"
)
_CALLS = re.compile(r"[acgt]+[/|][acgt]+|\d+ ?/ ?\d+|[<>~]?\d[\d.,]* ?%? ?(\(.*\))?")


def _carries(cell: str) -> float:
    """1 or 0; NaN for a cell that does not say."""
    word = cell.casefold()
    if word in BLANKS or word in ("nd", "false") or is_absent(word):
        return 0
    if genotype := _GENOTYPE.fullmatch(word):
        return bool(set(genotype.groups()) - {"0", "."})
    if number := _NUMBER.fullmatch(word):
        return float(number[1].replace(",", ".")) > 0
    return 1 if _FOUND.fullmatch(word) else np.nan


def _owner(column: str) -> tuple[str, str]:
    """`P1 VAF (%)` is P1's `vaf`."""
    name = re.sub(r"(?<=[a-z])(?=VAF|AF|GT)", " ", column[:100])
    measure = next((measure for measure, pattern in _PATTERNS.items() if pattern.search(name)), _BARE)
    rest = name if measure == _BARE else _PATTERNS[measure].sub("", name, count=1)
    return rest.strip(" _.-:%()[]"), measure


def by_name(table: RawTable, used: Collection[int]) -> Tumors:
    """Those that the header allows, if there are several."""
    found: Tumors = {}
    for place, column in enumerate(table.columns):
        name, measure = _owner(column)
        described = sample_column.describes_variants(name) and not _LAB_NUMBER.fullmatch(name)
        other = described or _NO_TUMOR.search(name.casefold())
        if name and place not in used and not other and not is_population_frequency(key(column)):
            found.setdefault(name, {}).setdefault(measure, place)
    # N is a normal only beside its T: a patient may be N12 too.
    names = set(map(str.upper, found))
    normals = {it for it in names if re.sub(r"(?<![A-Z])N(?![A-Z])", "T", it) in names - {it}}
    found = {
        name: own for name, own in found.items() if name.upper() not in normals and own.keys() & _DECIDING
    }
    return found if len(found) > 1 else {}


def _deciding(own: dict[str, int]) -> int:
    return next(own[measure] for measure in _DECIDING if measure in own)


def find(table: RawTable, places: Places, used: Collection[int], chosen: Collection[str]) -> Tumors:
    """Nothing for a sheet of one tumor. Asks where the columns may be several tumors', unless `chosen`."""
    tumors, said = {}, {}
    for name, own in by_name(table, used).items():
        cells = [row[_deciding(own)] for row in table.head]
        said[name] = np.array(list(map(_carries, cells)), float)
        unclear = (cell for cell, it in zip(cells, said[name], strict=True) if np.isnan(it))
        if 2 * sum(not _CALLS.fullmatch(cell.casefold()) for cell in unclear) <= np.count_nonzero(said[name]):
            tumors[name] = own
    if picked := {name: own for name, own in tumors.items() if table.columns[_deciding(own)] in chosen}:
        return picked
    # An empty column is a tumor's only by its name, and beside one that is filled.
    filled = {name for name in tumors if said[name].any()}
    tumors = {name: own for name, own in tumors.items() if name in filled or _SAMPLE_ID.fullmatch(name)}
    measured = {name: own for name, own in tumors.items() if set(own) != {_BARE}}
    tumors = measured if len(measured) > 1 else tumors
    numbered = {name: own for name, own in tumors.items() if _SAMPLE_ID.fullmatch(name)}
    tumors = numbered if len(numbered) > 1 and any(_BARE in own for own in tumors.values()) else tumors
    if len(tumors) < 2 or not filled & tumors.keys():
        return {}
    grid = np.array([said[name] for name in tumors]) != 0
    bare = all(_BARE in own for own in tumors.values())
    has_support = bool(places.keys() & {"vaf", "alt_count"})
    if len(numbered) == len(tumors) and not has_support and not (bare and grid.all()):
        return tumors
    # Columns that agree on every row are as well two measures of one tumor, and a score has rows with none.
    differ = (grid != grid[0]).any()
    # Among an annotator's hundred columns, a few always fit by chance.
    prominent = len(table.columns) - len(used) <= _COLUMNS_PER_TUMOR * len(tumors)
    if len(numbered) > 1 or (differ and prominent and not has_support and grid.any(axis=0).all()):
        raise fields.tumor_columns_needed(table, list(map(_deciding, tumors.values())), places)
    return {}


def _measures(cells: pd.DataFrame, own: dict[str, int]) -> dict[str, pd.Series]:
    text = {measure: cells[place] for measure, place in own.items()}
    # A bare whole number may be reads, a percentage or a mere 1 for yes.
    if _BARE in text and text[_BARE].str.fullmatch(r"\d*[.,]\d*[1-9]\d*|.*%").any():
        text["vaf"] = text[_BARE]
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
    slots |= {"sample": -1, "vaf": first.get("vaf", _deciding(first))}
    shared, pieces = cells[list(dict.fromkeys(wanted))], []
    for name, own in tumors.items():
        text = _measures(cells, own)
        carries = per_value(next(text[it] for it in _DECIDING if it in text), _carries, float)
        if np.isnan(carries).any():
            raise fields.tumor_columns_needed(table, list(map(_deciding, tumors.values())), places)
        piece = shared[carries > 0]
        for field in _SUPPORT:
            piece[slots[field]] = text[field][carries > 0] if field in text else ""
        piece[slots["sample"]] = name
        pieces.append(piece)
    rows = pd.concat(pieces, ignore_index=True).astype("str")
    variants = read_maf(table, rows, places | {field: [slot] for field, slot in slots.items()}, carried)
    variants.samples = list(tumors)
    variants.skipped += Counter({ABSENT: len(cells) * len(tumors) - len(rows)})
    message = f"{table.file} is read as a column for each tumor: {listing(list(tumors), 5)}."
    variants.note("tumor_columns", message, "columns")
    return variants
