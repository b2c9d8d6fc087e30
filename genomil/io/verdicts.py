"""What a table's own columns say of a row: that it failed, was not found, or is inherited."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from genomil.core.spelling import key
from genomil.io.strings import BLANKS, per_value

GERMLINE, FAILED, ABSENT = "germline", "failed FILTER", "not in the tumor"
# MuSE's first four tiers and these remarks of the GDC's are in the GDC's own filtered files.
_PASSING = BLANKS | {"pass", "passed", "ok", "keep", "wga", "native_wga_mix", "wga_pair", "nonexonic"}
_PASSING |= {f"tier{number}" for number in range(1, 5)}
_NOT_FOUND = re.compile(
    r"(?i)no?|0[/|]0|hom\w*[ _-]?ref\w*|(\S+ ){0,2}(absent|neg(ative)?|no[ _]?call|wt|wild[ _-]?type|"
    r"undetected|not[ _](detected|found|present))"
)
_ANSWERS_FOR_GERMLINE = {"germline": ("yes", "y"), "somatic": ("no", "n")}
_OF_FINDINGS = "call", "result", "detected", "genotype", "gt", "zygosity"


def fails(filters: str) -> bool:
    return not {word.strip() for word in filters.casefold().replace(";", ",").split(",")} <= _PASSING


def is_inherited(status: str) -> bool:
    word = key(status)
    return word in ("loh", "reference") or ("germline" in word and not re.search("somatic|^no", word))


def is_absent(result: str) -> bool:
    return bool(_NOT_FOUND.fullmatch(result[:200]))


def gives_verdicts(column: str) -> bool:
    """VEP's `SOMATIC` is about other variants at the same site."""
    return key(column) in (*_OF_FINDINGS, *_ANSWERS_FOR_GERMLINE) and column != "SOMATIC"


def marks_of_column(column: str, cells: pd.Series) -> tuple[str, np.ndarray]:
    """Why a column such as `Result` or `Germline` leaves rows out, and which."""
    if answers := _ANSWERS_FOR_GERMLINE.get(key(column)):
        return GERMLINE, per_value(cells, lambda word: word.casefold() in answers, bool)
    return ABSENT, per_value(cells, is_absent, bool)


def marks_of_events(text: Mapping[str, pd.Series]) -> dict[str, np.ndarray]:
    """By reason, the rows that the fields `origin`, `filter` and `result` leave out."""
    tests = {GERMLINE: ("origin", _is_germline), FAILED: ("filter", fails), ABSENT: ("result", is_absent)}
    return {
        reason: per_value(text[field], test, bool) for reason, (field, test) in tests.items() if field in text
    }


def _is_germline(status: str) -> bool:
    """A loss of heterozygosity is no mutation, but it may be a deletion."""
    return is_inherited(status) and key(status) != "loh"
