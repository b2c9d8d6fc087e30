"""Sex, age, biopsy site and histology, from the words that people use.

Each reader takes `plain` text. It gives None if that says nothing, and raises ValueError if it is unclear.
"""

import re
import unicodedata
from collections.abc import Callable

from genomil.genome.tumor_types import HISTOLOGIES

MAX_AGE = 120
DAYS_A_YEAR = 365.25

_NOTHING = (
    r"[\W_]*(|u|unk|unknown|na|n/a|nan|none|null|nos|missing|unspecified|undetermined|indeterminate"
    r"|not (reported|available|applicable|known|specified|stated|evaluated|collected))[\W_]*"
)
_SEXES = {"male": r"m|male|man|boy|xy|♂", "female": r"f|female|woman|girl|xx|♀"}
_YEARS = {"y": 1, "m": 1 / 12, "w": 7 / DAYS_A_YEAR, "d": 1 / DAYS_A_YEAR}
_AGE = (
    r"(?:[>≥~]=?)? ?(-?\d+(?:[.,]\d+)?(?:e[+-]?\d+)?) ?(?:\+|or older|and over)?"
    r"[ -]?(y|yo|y/o|yrs?|years?|mo|months?|wks?|weeks?|d|days?)?(?:[ -]old)?"
)

# The first match wins: a hepatic hilar node is a node, and the chest wall is no lung.
_SITES = {
    "lymph node": r"lymph|\bnod(e|es|al)\b|\bs?lns?\b|axilla|supraclavic",
    "pleura": r"pleura",
    "peritoneum": r"(?<!retro)periton|oment|ascit|mesenter",
    "adrenal": r"adrenal|suprarenal",
    "liver": r"liver|hepat(?!ic flexure)",
    "lung": r"lung|pulmon|bronch|\b(r[uml]l|l[ul]l)\b",
    "brain": r"brain|cereb|\bcns\b|intracran|\bdura|mening|(frontal|temporal|parietal|occipital) lobe",
    "bone": r"bone|osse|skelet(?!al muscle)|verteb|\bspine|\brib\b|femur|humer|tibia|sacrum"
    r"|\bili(um|ac crest)|sternum|skull|scapula|clavicle",
    "ovary": r"ovar|adnex",
    "skin": r"skin|cutan|cutis|derm|scalp",
    "other": r"other|soft tissue|muscle|wall|retroperit|mediastin|pelvi|abdom|neck|breast|kidney"
    r"|renal|bladder|colon|bowel|intestin|rectum|stomach|gastric|pancrea|spleen|thyroid|parotid"
    r"|vagina|uter|prostat|pericard|orbit|diaphragm|esophag|duoden|ileum|jejun|testis|cervix|epidural"
    r"|spinal|flexure|appendix",
}
BIOPSY_SITES = [
    "lymph node",
    "liver",
    "lung",
    "bone",
    "peritoneum",
    "pleura",
    "brain",
    "ovary",
    "skin",
    "adrenal",
    "other",
]

_LOOKS = {
    "carcinoma": r"adenosquam|non.?small|nsclc|sarcomatoid|carcinosarc|spindle.*carcinoma",
    "neuroendocrine": r"neuro.?endocrine|small.cell carcinoma|^small.cell( lung.*)?$"
    r"|carcinoid|merkel|\bne[ct]\b",
    "squamous": r"squam|epidermoid|\bsq?cc\b",
    "urothelial": r"urothel|transitional",
    "adenocarcinoma": r"adenoca|^adeno$|glandular|signet",
    "melanocytic": r"melano",
    "mesothelial": r"mesothel",
    "small round cell": r"round.*cell|small blue",
    "hematolymphoid": r"lymphoma|lymphoid|leuka?emi|ha?emato|myeloid|^blood$",
    "mesenchymal": r"mesenchym|sarcoma",
    "spindle cell": r"spindle",
    "glial": r"glia|glio|astrocyt",
    "germ cell": r"germ.?cell|seminoma|embryonal carcinoma|choriocarcinoma",
}


def plain(value: object) -> str:
    """In lower case and single spaces; empty for the many ways to say that nothing is known."""
    text = unicodedata.normalize("NFKC", str(value)[:200]).casefold().replace("−", "-").replace("_", " ")
    text = " ".join(text.split()).removesuffix(".")
    return "" if re.fullmatch(_NOTHING, text) and text not in "♂♀" else text


def _first(patterns: dict[str, str], text: str) -> str | None:
    return next((word for word, pattern in patterns.items() if re.search(pattern, text)), None)


def sex(text: str) -> str | None:
    if found := next((word for word, pattern in _SEXES.items() if re.fullmatch(pattern, text)), None):
        return found
    if re.fullmatch(r"\d([.,]0+)?", text):
        raise ValueError("labs number the sexes in different ways; write male or female")
    if text not in ("other", "intersex"):
        raise ValueError("write male or female")
    return None


def age(text: str) -> float:
    """In years. Registries write `90+` or `>89` for the oldest."""
    if not (found := re.fullmatch(_AGE, text)):
        raise ValueError("give it as a number of years")
    years = float(found[1].replace(",", ".")) * _YEARS[(found[2] or "y")[0]]
    if not 0 <= years <= MAX_AGE:
        raise ValueError(f"give it in years, from 0 to {MAX_AGE}")
    return years


def biopsy_site(text: str) -> str | None:
    """Where a metastasis was sampled. A primary tumor has no such site."""
    if re.search(r"(?<!unknown )primary|^metasta\w+$", text):
        return None
    if found := _first(_SITES, text):
        return found
    raise ValueError(f"write one of {', '.join(BIOPSY_SITES)}")


def histology(text: str) -> str | None:
    if re.search(r"(?!non.?small)\b(non|not|no|vs|versus|or)\b|\bnonsquam", text):
        raise ValueError("name the one thing that it showed")
    if found := _first(_LOOKS, text):
        return found
    if re.search(r"carcinoma|epithelial", text):
        return "carcinoma"
    if text not in ("other", "undifferentiated", "poorly differentiated", "malignant"):
        raise ValueError(f"write one of {', '.join(HISTOLOGIES)}")
    return None


READERS: dict[str, Callable[[str], str | float | None]] = {
    "sex": sex,
    "age": age,
    "biopsy_site": biopsy_site,
    "histology": histology,
}
