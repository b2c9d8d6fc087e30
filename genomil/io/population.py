"""How common an allele is among people, where a file has been annotated with that."""

import re
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
import pandas as pd

from genomil.core.spelling import key
from genomil.io.pooled import FileRows
from genomil.io.strings import arrow, fractions, within

_DATABASE = r"(i|onc)?(gnomad|exac|1000g|1kg|g1000|kg|esp|topmed|gnd)"
_VERSION = r"(ad|enomes?|exomes?|genomes?|[eg]|v?\d+|aug|oct|siv2|noncancer|nontcga|joint|raw|total|global)*"
_FREQUENCY = r"(m?af|(allele)?freq(uency)?|all)(adj|popmax|grpmax|max|raw)?|(popmax|grpmax|max)af"
_NAME = re.compile(
    rf"{_DATABASE}{_VERSION}({_FREQUENCY})|gnomad|exac|af(1000g|exac|gnomad|popmax|grpmax)|"
    r"max(pop)?af|popfreqmax|gmaf|pop(ulation)?(allele)?(af|freq|frequency)"
)


@lru_cache(2**12)
def is_population_frequency(name: str) -> bool:
    """Such as `gnomAD_AF`, `ExAC_ALL` or `MAX_AF`: neither an allele count nor one ancestry's frequency."""
    return bool(_NAME.fullmatch(key(name)))


def frequencies(column: pd.Series, files: FileRows | None = None) -> np.ndarray:
    """VEP's older ones stand after their allele, as in `T:0.02`."""
    if not arrow(column).buffers()[2]:
        return np.full(len(column), np.nan)
    if not within(arrow(column), "-", "9"):
        column = column.str.replace(r"^[ACGT-]+[:|]", "", regex=True)
    return fractions(column, files)


def highest_frequency(databases: Iterable[np.ndarray], rows: int) -> np.ndarray:
    """NaN where none has the allele."""
    highest = np.full(rows, np.nan)
    for values in databases:
        highest = np.fmax(highest, np.where((values >= 0) & (values <= 1), values, np.nan))
    return highest
