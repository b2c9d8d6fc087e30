"""The words of a typed or pasted line of alterations."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from genomil.genome.symbols import current_symbol
from genomil.genome.variant_names import variants_of
from genomil.io.hgvs import ACID, protein_lengths

MSI, TMB = "msi", "tmb"
_NUMBER = r"\d+(?:[.,]\d+)?"
_EDIT = rf"(?:delins|del|ins|dup|>){ACID}*\d*(?:ins{ACID}+)?"
_PROTEIN = (
    rf"(?:p\. ?|p(?={ACID}\d))?[(\[]?(?:{ACID}\d+|[A-Z]+\d+(?=fs|del|>)|\d+(?=_\d+ins))(?:[_-]{ACID}?\d+)?"
    rf"(?:_splice|{ACID}* ?fs(?: ?(?:\*|X|Ter)[\d?]*|\d+)?|{ACID}?ext[\w*?-]*|{_EDIT}|{ACID}|[=?])?[)\]]?"
)
_CHANGE_OF_BASES = r"(?:[ACGT]+ ?> ?[ACGT]+|(?:del|ins|dup)\w*)"
_PLACE = r"[-*]?\d+(?:[+-]\d+)?"
_FILLER = (
    "a|an|the|in|of|for|is|are|was|were|has|have|at|on|by|to|gene|genes|detected|identified|present|found|seen|"
    "somatic|pathogenic|likely|oncogenic|activating|inactivating|deleterious|known|hotspot|subclonal|clonal|"
    "equivocal|focal|high[- ]level|homozygous|biallelic|deep|vus|(?:unknown|uncertain|clinical) significance|"
    "(?:loss|gain)[- ]of[- ]function|[lg]of|tier (?:[iv]+|\\d)[a-d]?|class \\d|results?|findings?|genomic|"
    "protein|change|cdna|transcript|type|sample|region|other|additional|pertinent|relevant|disease|reportable|"
    "copy[- ]number|cnvs?|cnas?|snvs?|indels?|small|short|structural|status|ngs|fish|evidence|biomarkers?|"
    "tumou?r|shows?|harbou?rs?|reveal(?:s|ed)|sequencing|also|"
    "vaf|allele (?:frequency|fraction)|chromosomal|intragenic|canonical"
)
_WORDS = {
    MSI: r"(?:msi|ms|microsatellite)(?: status| instability)?[-: ]*(?:high|low|stable|unstable|[hl])|mss|"
    r"microsatellite status[-: ]*ms-?stable",
    TMB: r"(?:tmb|tumou?r mutation(?:al)? (?:burden|load))[-:= ]*(?:high|low|intermediate|[hl]\b)?"
    rf"(?:[:,= (<>≤≥~]*{_NUMBER} ?(?:mut\w* ?(?:/|per) ?(?:mb|megabase))?)?",
    "vaf": rf"(?:(?:v|m)?af|(?:variant )?allel\w+ (?:frequency|fraction))[:=~ ]*{_NUMBER} ?%?|"
    rf"{_NUMBER} ?%|0[.,]\d+",
    "aside": r"(?:not |non-?)germ[- ]?line|germ[- ]?line[: ]+(?:negative|no)(?=\)|$)|"
    r"(?<=\()ihc[: ]+(?:neg(?:ative)?|pos(?:itive)?)|"
    rf"(?:cn|copy number|copies|fold[- ]change|depth|coverage)[:=~> ]*{_NUMBER}x?|"
    rf"{_NUMBER}[ -]?(?:copies|x|fold|reads)|(?:N[MP]_|ENS[TP]|COS[MV]|rs)\d+(?:\.\d+)?|"
    r"[a-z]\d+[:;][a-z]\d+|p\.\(?[?=]\)?",
    "locus": r"(?:chr)?[\dXY]{1,2}:(?:g\.)?[\d,]{4,}(?:[-_]\d+)?(?:[ :]?[ACGT]+[>/:][ACGT]+)?",
    "arm": r"(?:chr)?[\dXY]{1,2}[pq][\d.]*(?:/\d+[pq])?|t\([\dXY]+;[\dXY]+\)(?:\([pq\d.;]+\))?",
    "dna": rf"c\.? ?{_PLACE}(?:_{_PLACE})? ?{_CHANGE_OF_BASES}|{_PLACE}(?:_{_PLACE})?(?:[ACGT]+>[ACGT]+)|"
    r"\d+[+-]\d+(?:_[\d+-]+)?del\w*|\d+(?:_\d+(?:del|dup)[ACGT]*|(?:del|dup|ins)[ACGT]+)",
    "exon": r"(?:exons? ?|ex ?|e(?=\d\d(?:del|ins)\b))\d+(?: ?- ?\d+)?(?: ?(?:del|ins)\b)?|"
    r"(?:del|ins) ?\d\d|\d\d[ -]?(?:del(?:etion)?|ins(?:ertion)?)",
    "codon": r"codon ?\d+",
    "negative": r"not? (?:amplified|mutated|rearranged|deleted)|"
    r"not (?:detected|identified|present|found|seen)|"
    r"non-?amplified|unmutated|undetected|negative for|negatives?|neg|wild[- ]?type|wt|absent|intact|normal|"
    r"none|no|not|without",
    "germline": r"germ[- ]?line",
    "stain": r"ihc|[dp]mmr|immunohisto\w+|(?:over)?express\w+|stain\w*|(?:hyper)?methylat\w+|[0-3]\+",
    "slight": r"(?:shallow|heterozygous|hemizygous|single[- ]copy|one[- ]copy) (?:deletion|loss|del)|loh|"
    r"loss of heterozygosity|low[- ]level amplification|gains?(?![- ]of[- ]function)",
    "consequence": r"missense|nonsense|frame[-_ ]?shift|in[-_ ]?frame|stop[-_ ]gain(?:ed)?|synonymous|silent|"
    r"splic(?:e|ing)(?:[-_ ](?:site|donor|acceptor))?|skipping|skip|truncat(?:ing|ion)|promot[eo]r",
    "filler": _FILLER,
    "amplification": r"(?:co-?)?amp(?:s|l|lified|lifications?)?",
    "deletion": r"(?:co-?)?del(?:eted|etions?)?|loss(?:es)?|lost|homdel|homodel|copy loss",
    "fusion": r"fusions?|fused|rearrange(?:d|ments?)|translocat(?:ed|ions?)|viii",
    "insertion": r"ins(?:ertions?)?|dup(?:lication)?|itd|internal tandem duplication",
    "mutation": r"mutations?|mutated|mutant|mut|variants?|alterations?|altered|substitution",
    "positive": r"positive|pos",
    "separator": r"and|with|plus|or",
    "number": _NUMBER,
}
# An underscore may part words, as in `missense_variant`.
_WORD = re.compile(
    "|".join(rf"(?P<{kind}>{pattern})(?![^\W_])" for kind, pattern in _WORDS.items()), re.IGNORECASE
)
_PROTEIN_CHANGE = re.compile(rf"{_PROTEIN}(?![^\W_])", re.IGNORECASE)
_SYMBOL = re.compile(r"[^\W_]+")
_MORE = re.compile(r"[-/.][^\W_]+")
_GLUED = re.compile(rf"(?i)(\w{{3,}}?)({ACID}\d+(?:{ACID}|fs)|viii|ex\d+.*|amp|mut|wt)")
_DASHES = dict.fromkeys([*range(0x2010, 0x2016), 0x2212], "-") | {0x2192: ">", 0xFEFF: "", 0x200B: ""}
_SPELLINGS = {
    r'^\s*(?:\d{1,2}[.)]|[-*+>o])\s+|"': "",
    r"(?<=\w)\((?:e|ex|exon ?)?\d+\)| ?(?=::)|(?<=::) ": "",
    r"\(-\)|(?<=\w): ?-$": " negative",
    r" - ": "-",
    r"\b(\w+) (?:fusion|fused|rearranged) (?:with|to) (?=\w)": r"\1::",
    r"\b(?:pTERT|TERTp)\b": "TERT promoter",
    r"\bH3(?:\.3)?[ -]?(?=(?:p\.)?(?:K2[78]|G3[45]|K3[67]))": "H3-3A ",
}


class Word(NamedTuple):
    """`kind` is a key of `_WORDS`, or gene, protein, link or unknown. A gene's `value` is its symbol."""

    kind: str
    value: str
    start: int
    end: int
    bracketed: bool


def plain(line: str) -> str:
    line = unicodedata.normalize("NFKC", line).translate(_DASHES)
    for pattern, meaning in _SPELLINGS.items():
        line = re.sub(pattern, meaning, line, flags=re.IGNORECASE)
    return line.strip()


def _symbol(name: str) -> str:
    """Many a short or common word is some gene's alias."""
    symbol = current_symbol(name)
    sure = (
        symbol == name.upper()
        or (len(name) > 2 and name.isupper())
        or (len(name) > 1 and variants_of(symbol))
    )
    return symbol if sure else ""


def _gene(line: str, start: int) -> tuple[str, int]:
    """The longest symbol that starts here, as `NKX2-1` or `HER2/neu` does, and its end."""
    word = _SYMBOL.match(line, start)
    ends = [word.end()] if word else []
    while ends and len(ends) < 3 and (more := _MORE.match(line, ends[-1])):
        ends.append(more.end())
    for end in reversed(ends):
        # The rest of `BCR-ABL1` or `CDKN2A/B` is another gene, even where the whole is someone's alias.
        symbol, tail = _symbol(line[start:end]), line[ends[0] + 1 : end]
        if symbol and not (
            len(tail) > 2 and current_symbol(tail) == tail.upper() and symbol != line[start:end].upper()
        ):
            return symbol, end
    if word and (glued := _GLUED.fullmatch(word[0])) and current_symbol(glued[1]) in protein_lengths():
        return current_symbol(glued[1]), start + len(glued[1])
    return "", ends[0] if ends else start + 1


def _next(line: str, start: int, after_gene: bool) -> tuple[str, str, int]:
    if word := _WORD.match(line, start):
        return word.lastgroup or "", word[0], word.end()
    change, (symbol, end) = _PROTEIN_CHANGE.match(line, start), _gene(line, start)
    # `S100P` and `P53` are genes too. Only a whole change that follows a gene is taken for one.
    whole = change and not change[0].rstrip(")]")[-1].isdigit()
    if change and (not symbol or change.end() > end + 1 or (after_gene and whole)):
        return "protein", change[0], change.end()
    if symbol:
        return "gene", symbol, end
    return "unknown" if line[start].isalnum() else "", line[start:end], end


def words(line: str) -> Iterator[Word]:
    """`line` is `plain`."""
    place, depth, after_gene = 0, 0, False
    while place < len(line):
        letter = line[place]
        between = 0 < place < len(line) - 1 and line[place - 1].isalnum() and line[place + 1].isalpha()
        if link := re.match(r"::|--|/", line[place : place + 2]) or (between and re.match("[-:_]", letter)):
            kind, value, end = "link", link[0], place + len(link[0])
        elif letter in ",;&•·+" or line[place : place + 2] == ". ":
            kind, value, end = (
                "positive" if letter == "+" and line[place - 1] != " " else "separator",
                letter,
                place + 1,
            )
        elif letter in " \t()[]":
            kind, value, end = "", letter, place + 1
        else:
            kind, value, end = _next(line, place, after_gene)
        if kind and not (depth and kind == "separator"):
            yield Word(kind, value, place, end, depth > 0)
            after_gene = kind == "gene" or (after_gene and kind not in ("separator", "protein"))
        span = line[place:end]
        depth = max(0, depth + sum(map(span.count, "([")) - sum(map(span.count, ")]")))
        place = end
