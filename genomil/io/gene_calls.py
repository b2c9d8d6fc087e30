"""Amplifications and deep deletions by gene: a table of calls, or a matrix of genes by samples."""

import re
from collections import Counter
from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa

from genomil.core.errors import InputError, listing
from genomil.core.notes import Note
from genomil.core.spelling import key
from genomil.genome.symbols import current_symbol
from genomil.io.event_columns import Columns, is_known, sample_names
from genomil.io.event_rows import AMPLIFICATION, COPY_NUMBER, DELETION, EventRows, unmarked
from genomil.io.strings import BLANKS, decimals, per_value, series
from genomil.io.table import RawTable, trimmed
from genomil.io.verdicts import marks_of_events

UNCHANGED = "no amplification or deep deletion"
AMPLIFIED_COPIES, DELETED_COPIES = 6, 0.5
# A fold change is diluted by normal cells. TSO500 reports from about 1.4, which is one copy more.
AMPLIFIED_RATIO, DELETED_RATIO = 2, 0.6
# GISTIC's levels. A bare `loss` is deep on a panel's report, and shallow beside `gain` or `deep deletion`.
DEEP, LOSS, SHALLOW, NEUTRAL, GAIN, AMPLIFIED, MISSING = -2, -1.25, -1, 0, 1, 2, 9
_WORDS = {
    AMPLIFIED: r"(high(level|copy)?|focal|gene|copynumber|cn)?amp(l|lified|lification)?|high(level)?gain",
    GAIN: r"(low(level)?|copy(number)?|cn)?gain(ed)?|dup(lication)?|low(level)?amp(lification)?",
    SHALLOW: r"(shallow|het(erozygous)?|hemi(zygous)?|single(copy)?|onecopy|partial)"
    r"(del(etion)?|loss)|(cn)?loh",
    DEEP: r"(deep|hom(o|ozygous)?|biallelic|twocopy|complete)(del(eted|etion)?|loss)|"
    r"homd|(gene)?del(eted|etion)?",
    LOSS: r"(copy(number)?|cn|gene)?loss",
    NEUTRAL: r"(copy(number)?)?neutral|neut|normal|diploid|nochange|unchanged|"
    r"wt|wildtype|negative|notdetected",
}
_MANY_GENES = 10
_NUMBER = re.compile(r"[+−-]?\d+([.,]\d+)?([eE][+-]?\d+)?")
_NUMBERS = {-2: DEEP, -1.5: DEEP, -1: SHALLOW, 0: NEUTRAL, 1: GAIN, 2: AMPLIFIED}


@lru_cache(2**10)
def level(word: str) -> float:
    """NaN for a word that is no call."""
    if word.casefold() in BLANKS or word == "NP":  # cBioPortal's "not profiled"
        return MISSING
    if _NUMBER.fullmatch(word):
        return _NUMBERS.get(float(word.replace(",", ".").replace("−", "-")), np.nan)
    return next((value for value, pattern in _WORDS.items() if re.fullmatch(pattern, key(word))), np.nan)


def level_of_copies(copies: np.ndarray) -> np.ndarray:
    return np.select(
        [copies >= AMPLIFIED_COPIES, copies < DELETED_COPIES, copies > 0], [AMPLIFIED, DEEP, 0], MISSING
    )


def _numbers(words: pd.Series) -> Counter[float]:
    """How often each level is written as a number. A call in words counts as NaN."""
    found = Counter[float]()
    for word, count in words.value_counts().items():
        if (value := level(str(word))) != MISSING:
            found[value if _NUMBER.fullmatch(str(word)) else np.nan] += count
    return found


def _check_not_copies(file: str, numbers: Counter[float]) -> None:
    """Most genes are unchanged, which is 0 among GISTIC's levels and 2 in copies."""
    if numbers.keys() <= {NEUTRAL, GAIN, AMPLIFIED} and numbers[AMPLIFIED] > numbers[NEUTRAL]:
        raise InputError(
            f"{file} has values from 0 to 2, with more of 2 than of 0. A 2 may be two copies, which is "
            "normal, or GISTIC's level for an amplification. Write amplification and deletion in words, or "
            "give copies in a table with the columns sample, gene and copy_number."
        )


def _events(
    file: str, rows: pd.DataFrame, levels: np.ndarray, samples: list[str], skipped: Counter[str]
) -> EventRows:
    kept = np.abs(levels) == AMPLIFIED
    rows = rows[kept].assign(kind=np.where(levels[kept] > 0, AMPLIFICATION, DELETION))
    return EventRows(file, rows, (COPY_NUMBER,), samples, skipped + Counter({UNCHANGED: int((~kept).sum())}))


def _levels(text: dict[str, pd.Series]) -> tuple[pd.Series, np.ndarray] | None:
    """The cells that hold the calls, and their levels. None where there are no calls."""
    named = (text["gene"] != "").to_numpy()
    field = next((field for field in ("call", "change", "type", "result") if field in text), None)
    # A column such as `Alteration` may as well hold protein changes, and the first of them shows that.
    if field == "call" or (field and not any(np.isnan(level(it)) for it in text[field][named].unique())):
        levels = per_value(text[field], level, float)
        if field == "call" or (levels[named] != MISSING).any():
            return text[field], levels
    if "copies" not in text or "change" in text:
        return None
    # GISTIC's levels and words also stand under this name.
    copies, levels = decimals(text["copies"]), per_value(text["copies"], level, float)
    return text["copies"], np.where(np.isnan(copies) | (copies < 0).any(), levels, level_of_copies(copies))


def read_gene_calls(table: RawTable, text: dict[str, pd.Series]) -> EventRows | None:
    """None where the cells are not calls, as in a sheet of protein changes."""
    file, named = table.file, text["gene"] != ""
    if not (found := _levels(text)):
        return None
    word, levels = found
    if (odd := np.isnan(levels) & named.to_numpy()).any():
        raise InputError(
            f"{file} has calls that are not understood: {listing(word[odd].unique().tolist(), 5)}. "
            "Write amplification or deletion, or GISTIC's levels from -2 to 2."
        )
    # A list of calls may well have amplifications alone, but then it is short or has no unchanged gene.
    numbers = _numbers(word)
    if word is not text.get("copies") and numbers[NEUTRAL] and numbers[AMPLIFIED] >= _MANY_GENES:
        _check_not_copies(file, numbers)
    sample = text["sample"].factorize()[0] if "sample" in text else np.zeros(len(levels), int)
    graded = np.isin(levels, [DEEP, GAIN, NEUTRAL])
    levels[(levels == LOSS) & (np.bincount(sample, graded) == 0)[sample]] = DEEP
    rows = pd.DataFrame({field: text[field] for field in ("sample", "gene") if field in text})
    # The column of calls may be the one named Result.
    kept, skipped = unmarked(len(rows), marks_of_events({f: it for f, it in text.items() if it is not word}))
    rows, levels = rows[kept], levels[kept]
    events = _events(file, rows, levels, sample_names(text, named), table.skipped + skipped)
    if slight := int(np.isin(levels, [LOSS, SHALLOW, GAIN]).sum()):
        message = (
            f"{file} has {slight:,} gains or shallow losses. Only amplifications and deep deletions are used."
        )
        events.notes.append(Note(message, "low_level_calls", file))
    return events


def holds_calls(table: RawTable, columns: Columns) -> bool:
    """Whether the first rows are genes' calls. No row is taken."""
    text = {field: series([row[place] for row in table.head]) for field, place in columns.items()}
    return "gene" in text and _levels(text) is not None


def may_be_matrix(table: RawTable, columns: Columns) -> bool:
    if set(columns) - {"annotation"} == {"sample"}:
        return 2 * sum(bool(current_symbol(name)) for name in table.columns[:50]) >= len(table.columns[:50])
    return set(columns) - {"annotation"} == {"gene"} and len(table.columns) > len(columns)


def _holds_values(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell.casefold() not in BLANKS]
    return 2 * sum(bool(_NUMBER.fullmatch(cell)) or not np.isnan(level(cell)) for cell in filled) >= len(
        filled
    )


def has_levels(table: RawTable) -> bool:
    return _holds_values([row[-1] for row in table.head[:20]])


def _text(chunks: list[pa.Array]) -> pd.Series:
    if len({chunk.type for chunk in chunks}) > 1:
        chunks = [chunk.cast(pa.large_string()) for chunk in chunks]
    codes = pa.concat_arrays(chunks or [pa.array([], pa.string())]).dictionary_encode(null_encoding="encode")
    words = [
        it.decode(errors="replace") if isinstance(it, bytes) else "" if it is None else it
        for it in codes.dictionary.to_pylist()
    ]
    return series(pa.array(trimmed(words), pa.large_string()).take(codes.indices))


def read_matrix(table: RawTable, columns: Columns) -> EventRows | None:
    """Genes by samples, as in cBioPortal's data_cna.txt, or samples by genes, as its pages give them.

    None, with no row taken, for other cells.
    """
    down, across = ("gene", "sample") if "gene" in columns else ("sample", "gene")
    places = [place for place, name in enumerate(table.columns) if name and not is_known(name)]
    places = [place for place in places if _holds_values([row[place] for row in table.head[:20]])]
    if not any(level(row[place]) != MISSING for row in table.head for place in places):
        return None
    names = series([table.columns[place] for place in places])
    frames, levels, samples, cells, numbers = [], [], [], 0, Counter[float]()
    wanted = sorted({0, columns[down], *places})
    # Thousands of columns are cleaned as one.
    for batch in table.pieces(wanted):
        piece = dict(zip(wanted, batch.columns, strict=True))
        words = _text([chunk for place in places for chunk in piece[place].chunks])
        grid = per_value(words, level, np.float32).reshape(len(places), len(batch))
        if (odd := np.isnan(grid.ravel())).any():
            raise InputError(
                f"{table.file} has values such as {listing(words[odd].unique()[:3].tolist())} for its genes. "
                "Give calls from -2 to 2, as in cBioPortal's data_cna.txt, or the segments."
            )
        # One loss settles that these are levels.
        if min(numbers, default=0) >= 0:
            numbers += _numbers(words)
        column, row = np.nonzero(np.abs(grid) == AMPLIFIED)
        labels, assayed = _text(piece[columns[down]].chunks), grid != MISSING
        frames.append(pd.DataFrame({across: names.array.take(column), down: labels.array.take(row)}))
        levels.append(grid[column, row])
        samples += (names[assayed.any(axis=1)] if down == "gene" else labels[assayed.any(axis=0)]).tolist()
        cells += grid.size - len(row)
    _check_not_copies(table.file, numbers)
    samples, skipped = list(dict.fromkeys(samples)), table.skipped + Counter({UNCHANGED: cells})
    return _events(table.file, pd.concat(frames, ignore_index=True), np.concatenate(levels), samples, skipped)
