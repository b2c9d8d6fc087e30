"""Amplifications and deep deletions by gene: a table of calls, or a matrix of genes by samples."""

import re
from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa

from genomil.core.errors import InputError, listing
from genomil.core.notes import Note
from genomil.io.event_columns import Columns, is_known, sample_names
from genomil.io.event_rows import AMPLIFICATION, COPY_NUMBER, DELETION, EventRows
from genomil.io.strings import BLANKS, decimals, key, per_value, series
from genomil.io.table import RawTable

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
_NUMBERS = {-2: DEEP, -1.5: DEEP, -1: SHALLOW, 0: NEUTRAL, 1: GAIN, 2: AMPLIFIED}


def level(word: str) -> float:
    """NaN for a word that is no call."""
    if word.casefold() in BLANKS:
        return MISSING
    if re.fullmatch(r"[+−-]?\d([.,]\d+)?", word):
        return _NUMBERS.get(float(word.replace(",", ".").replace("−", "-")), np.nan)
    return next((value for value, pattern in _WORDS.items() if re.fullmatch(pattern, key(word))), np.nan)


def level_of_copies(copies: np.ndarray) -> np.ndarray:
    return np.select(
        [copies >= AMPLIFIED_COPIES, copies < DELETED_COPIES, copies > 0], [AMPLIFIED, DEEP, 0], MISSING
    )


def _events(
    file: str, rows: pd.DataFrame, levels: np.ndarray, samples: list[str], skipped: Counter[str]
) -> EventRows:
    kept = np.abs(levels) == AMPLIFIED
    rows = rows[kept].assign(kind=np.where(levels[kept] > 0, AMPLIFICATION, DELETION))
    return EventRows(file, rows, (COPY_NUMBER,), samples, skipped + Counter({UNCHANGED: int((~kept).sum())}))


def read_gene_calls(table: RawTable, text: dict[str, pd.Series]) -> EventRows | None:
    """None where the cells are not calls, as in a sheet of protein changes."""
    file, named = table.file, text["gene"] != ""
    word = next((text[field] for field in ("call", "change", "type", "result") if field in text), None)
    levels = np.full(len(named), np.nan) if word is None else per_value(word, level, float)
    odd = np.isnan(levels) & named.to_numpy()
    if "copies" in text and (word is None or (odd.all() and "change" not in text)):
        # The cells decide, since GISTIC's levels and words also stand under this name.
        word, copies = text["copies"], decimals(text["copies"])
        said = per_value(word, level, float)
        levels = said if (copies < 0).any() else np.where(np.isnan(copies), said, level_of_copies(copies))
        odd = np.isnan(levels) & named.to_numpy()
    if (
        word is None
        or (odd.any() and "call" not in text and "copies" not in text)
        or ("change" in text and odd.any())
    ):
        return None
    if odd.any():
        raise InputError(
            f"{file} has calls that are not understood: {listing(word[odd].unique().tolist(), 5)}. "
            "Write amplification or deletion, or GISTIC's levels from -2 to 2."
        )
    sample = text["sample"].factorize()[0] if "sample" in text else np.zeros(len(levels), int)
    graded = np.isin(levels, [DEEP, GAIN, NEUTRAL])
    levels[(levels == LOSS) & (np.bincount(sample, graded) == 0)[sample]] = DEEP
    rows = pd.DataFrame({field: text[field] for field in ("sample", "gene") if field in text})
    events = _events(file, rows, levels, sample_names(text, named), table.skipped)
    if slight := int(np.isin(levels, [LOSS, SHALLOW, GAIN]).sum()):
        message = (
            f"{file} has {slight:,} gains or shallow losses. Only amplifications and deep deletions are used."
        )
        events.notes.append(Note(message, "low_level_calls", file))
    return events


def may_be_matrix(table: RawTable, columns: Columns) -> bool:
    return "gene" in columns and set(columns) <= {"gene", "annotation"} and len(table.columns) > len(columns)


def read_matrix(table: RawTable, columns: Columns) -> EventRows | None:
    """cBioPortal's data_cna.txt and GISTIC's thresholded table. None where the cells are not numbers."""
    places = [place for place, name in enumerate(table.columns) if name and not is_known(name)]
    names = series([table.columns[place] for place in places])
    frames, levels, assayed, cells = [], [], np.zeros(len(places), bool), 0
    for batch in table.batches([columns["gene"], *places]) if places else ():
        chunks = [chunk for place in places for chunk in batch[str(place)].chunks]
        words = series(pa.chunked_array(chunks, pa.large_string()))
        grid = per_value(words, level, np.float32).reshape(len(places), len(batch))
        if (odd := np.isnan(grid.ravel())).any():
            if np.isnan(decimals(words[odd].head(100))).all():
                return None
            raise InputError(
                f"{table.file} has values such as {listing(words[odd].unique()[:3].tolist())} for its genes. "
                "Give calls from -2 to 2, as in cBioPortal's data_cna.txt, or the segments."
            )
        sample, row = np.nonzero(np.abs(grid) == AMPLIFIED)
        gene = series(batch[str(columns["gene"])]).array.take(row)
        frames.append(pd.DataFrame({"sample": names.array.take(sample), "gene": gene}))
        levels.append(grid[sample, row])
        assayed |= (grid != MISSING).any(axis=1)
        cells += grid.size - len(row)
    if not frames:
        return None
    samples, skipped = names[assayed].unique().tolist(), table.skipped + Counter({UNCHANGED: cells})
    return _events(table.file, pd.concat(frames, ignore_index=True), np.concatenate(levels), samples, skipped)
