"""What a header and its cells say in a sheet with a column for each tumor."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from genomil.core.spelling import key
from genomil.io import sample_column
from genomil.io.population import is_population_frequency
from genomil.io.strings import BLANKS
from genomil.io.verdicts import is_absent

Tumors = dict[str, dict[str, int]]
"""For each tumor's name, the column of each of its measures."""

BARE = "bare"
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
DECIDING = "genotype", "vaf", "alt_count", "reads", BARE
_LAB_NUMBER = re.compile(r"[A-Z]{1,2}[-_ ]?\d+|([A-Z\d]+-)+\d+[A-Z]?")
_NO_TUMOR = re.compile(
    r"normal|blood|germline|control|pbmc|buffy|mutect|strelka|varscan|vardict|freebayes|lofreq|sniper|"
    r"gnomad|exac|1000g|cadd|revel|gerp|phylop|phastcons|spliceai|missense|otherinfo|unnamed|"
    r"^n$|(?<![a-z])(rna|ctrl|muse|fwd|rev|forward|reverse|plus|minus|min|max|mean|median|pop|population|esp|"
    r"afr|amr|asj|eas|eur|fin|nfe|oth|sas|minor|cohort|reads|col|column|rep|replicate|run|ci|hg|grch)(?![a-z])"
)
NUMBER = re.compile(r"(\d*[.,]?\d+(?:e-\d+)?) ?%?")
GENOTYPE = re.compile(r"([\d.])[/|]([\d.])(?::.*)?")
_FOUND = re.compile(
    r"[x✓✔√]|y(es)?|true|somatic|\+|pos(itive)?|present|detected|mut(ant|ated)?|(het(ero)?|homo?)(zygous)?"
)
CALLS = re.compile(r"[acgt]+[/|][acgt]+|\d+ ?/ ?\d+|[<>~]?\d[\d.,]* ?%? ?(\(.*\))?")


def carries(cell: str) -> float:
    """1 or 0; NaN for a cell that does not say."""
    word = cell.casefold()
    if word in BLANKS or word in ("nd", "false") or is_absent(word):
        return 0
    if genotype := GENOTYPE.fullmatch(word):
        return bool(set(genotype.groups()) - {"0", "."})
    if number := NUMBER.fullmatch(word):
        return float(number[1].replace(",", ".")) > 0
    return 1 if _FOUND.fullmatch(word) else np.nan


def _owner(column: str) -> tuple[str, str]:
    """`P1 VAF (%)` is P1's `vaf`."""
    name = re.sub(r"(?<=[a-z])(?=VAF|AF|GT)", " ", column[:100])
    measure = next((measure for measure, pattern in _PATTERNS.items() if pattern.search(name)), BARE)
    rest = name if measure == BARE else _PATTERNS[measure].sub("", name, count=1)
    return rest.strip(" _.-:%()[]"), measure


def owners(columns: Sequence[str], used: Collection[int]) -> Tumors:
    """Every name that heads a column which could say who has a row, whatever the name means."""
    found: Tumors = {}
    for place, column in enumerate(columns):
        name, measure = _owner(column)
        if name and place not in used and not is_population_frequency(key(column)):
            found.setdefault(name, {}).setdefault(measure, place)
    return {name: own for name, own in found.items() if own.keys() & DECIDING}


def deciding(own: dict[str, int]) -> int:
    return next(own[measure] for measure in DECIDING if measure in own)


def names_no_tumor(name: str) -> bool:
    described = sample_column.describes_variants(name) and not _LAB_NUMBER.fullmatch(name)
    return described or bool(_NO_TUMOR.search(name.casefold()))
