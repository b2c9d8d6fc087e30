"""One vocabulary of consequences, from the words of MAFs, the Sequence Ontology and ANNOVAR."""

import re
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from genomil.core.spelling import key
from genomil.io.strings import BLANKS, arrow, captured, parts, per_value, rewritten, series

CONSEQUENCES = (
    "missense",
    "nonsense",
    "silent",
    "frameshift",
    "inframe",
    "splice",
    "start_stop",
    "noncoding",
    "unknown",
    "promoter",
)
MISSENSE, NONSENSE, SILENT, FRAMESHIFT, INFRAME, SPLICE, START_STOP, NONCODING, UNKNOWN, PROMOTER = range(
    len(CONSEQUENCES)
)

# Worst first, so that the first to match is the worst of a list of words.
_WORDS = {
    SPLICE: r"splicesite(?!region)|spliceacceptor|splicedonor(?!5th|region)|essentialsplice|^splic(e|ing)$",
    FRAMESHIFT: r"(?<!non)frameshift",
    NONSENSE: r"nonsense(?!mediated)|stopgain",
    START_STOP: r"nonstop|stoplos|startlos|translationstartsite|initiatorcodon|^(start|stop)codon",
    INFRAME: r"(?<!start)inframe|nonframeshift(?!substitution)|proteinaltering",
    MISSENSE: r"missense|nonsynonymous",
    SILENT: r"silent|synonymous|(stop|start)retained",
    NONCODING: r"intron|utr|flank|stream|igr|intergenic|rna|noncoding|spliceregion|splicedonor|"
    r"polypyrimidine|denovostart|regulatory|promoter|^exonvariant",
    UNKNOWN: "",
}
SEVERITY = np.argsort(list(_WORDS))
"""Each consequence's rank, from 0 for the worst. No word gives `PROMOTER`: only the position does."""

_SHORT_NAMES = re.findall("...", "AlaArgAsnAspCysGlnGluGlyHisIleLeuLysMetPheProSerThrTrpTyrValSecTerXaa")
AMINO_ACIDS = dict(zip(_SHORT_NAMES, "ARNDCQEGHILKMFPSTWYVU*X", strict=True))
_THREE_LETTERS = re.compile("|".join(AMINO_ACIDS))
_SUBSTITUTION = re.compile(r"p\.([A-Z*])\d+([A-Z*=])")
_CHANGE = re.compile(r"(?:^|p\.)\(?([A-Z*]*\d[^\s,;|()]*)")


def consequence(word: str) -> int:
    word = key(word)
    return next(code for code, pattern in _WORDS.items() if re.search(pattern, word))


def codes(column: pd.Series) -> np.ndarray:
    """Places in `CONSEQUENCES`, which a file's table holds as they are and a cohort's as categories."""
    return np.asarray(column if column.dtype == np.int8 else column.cat.codes)


def protein_change(text: str) -> str:
    """`ENSP00000288602.6:p.Val600Glu` and `V600E` are `p.V600E`."""
    text = _THREE_LETTERS.sub(lambda match: AMINO_ACIDS[match[0]], unquote(text[:500]))
    match = None if text.casefold() in BLANKS else _CHANGE.search(text, max(text.find("p."), 0))
    return f"p.{match[1]}" if match and not match[1].isdigit() else ""


def of_amino_acids(before: str, after: str) -> int:
    if before == after:
        return SILENT
    if ("*" in before) != ("*" in after):
        return START_STOP if "*" in before else NONSENSE
    return MISSENSE


def of_protein_change(change: str) -> int:
    """For a substitution, whose row may say only that it is near a splice site, or nothing."""
    match = _SUBSTITUTION.fullmatch(change)
    if not match:
        return UNKNOWN
    return of_amino_acids(match[1], match[2].replace("=", match[1]).replace("X", "*"))


def worst_effects(
    annotations: pd.Series, alt: pd.Series, several: np.ndarray, layout: list[str]
) -> dict[str, pd.Series]:
    """The worst of the transcripts that VEP or SnpEff list for each row, from the parts named in `layout`.

    By default both start `allele|consequence|`, but VEP's `--fields` can choose any order.
    """
    word_at, allele_at = (
        layout.index(name) if name in layout else usual for name, usual in (("consequence", 1), ("allele", 0))
    )
    by_allele = "allele" in layout or "consequence" not in layout
    entries = pc.split_pattern(arrow(annotations), ",")
    firsts, last = entries.offsets.to_numpy()[:-1], max(word_at, allele_at)
    row, cells = pc.list_parent_indices(entries).to_numpy(), series(entries.values)
    part = parts(cells, "|", last + 1)
    usable = pc.match_substring_regex(entries.values, f"^(?:[^|]*[|]){{{last}}}").to_numpy(False)
    if several.any():
        own = pc.equal(arrow(part(allele_at)), arrow(alt).take(row)).to_numpy(False)
        usable &= ~several[row] | (own & by_allele)
    words = part(word_at)
    rank = np.where(usable, SEVERITY[per_value(words, consequence, int)], len(SEVERITY))
    # As one number, the first of the worst is the least.
    worst = np.minimum.reduceat(rank * len(rank) + np.arange(len(rank)), firsts) % max(len(rank), 1)
    chosen = pa.array(worst, mask=~usable[worst])
    word, entry = (series(arrow(it).take(chosen).fill_null("")) for it in (words, cells))
    return {"consequence": word, "protein_change": captured(entry, r"(?:^|[|:])(?P<it>p\.[^|]+)")}


def protein_changes(column: pd.Series) -> pd.Series:
    """`protein_change` of each cell. Most are in that form already, and too many differ to visit each."""
    cells = arrow(column)
    odd = pc.invert(pc.match_substring_regex(cells, r"^(p\.[A-Z*]\d+[A-Z*=]?(fs\*?\d*)?)?$"))
    if not odd.true_count:
        return column
    plain = arrow(rewritten(series(cells.filter(odd)), protein_change))
    return series(pc.replace_with_mask(cells, odd, plain)).set_axis(column.index)
