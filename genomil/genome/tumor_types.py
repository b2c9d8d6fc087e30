"""The tumor types in a pathologist's words, and the groups that they fall into. All are model-labelled."""

import csv
from typing import NamedTuple

from genomil.core.paths import ASSETS
from genomil.core.spelling import key


class TumorType(NamedTuple):
    name: str
    family: str
    lineages: frozenset[str]
    sex: str
    """The one sex that has it, if any."""


def _load() -> dict[str, TumorType]:
    lines = (ASSETS / "clinical" / "tumor_types.tsv").read_text(encoding="utf-8").splitlines()
    return {
        code: TumorType(name, family, frozenset(lineages.split(", ")), sex)
        for code, name, family, lineages, sex in csv.reader(lines[1:], delimiter="\t")
    }


TYPES = _load()
NAMES = {code: kind.name for code, kind in TYPES.items()}
FAMILIES = {
    family: [code for code, kind in TYPES.items() if kind.family == family]
    for family in sorted({kind.family for kind in TYPES.values()})
}
"""Every type is in exactly one family, and most families have one type."""
IMPOSSIBLE = {
    sex: [code for code, kind in TYPES.items() if kind.sex not in ("", sex)] for sex in ("male", "female")
}
NOT_COVERED = [
    "ampullary and small bowel carcinoma",
    "basal cell carcinoma",
    "medullary thyroid carcinoma",
    "meningioma and ependymoma",
    "myeloma",
    "T-cell and Hodgkin lymphoma",
    "sex cord tumors",
    "salivary carcinomas other than adenoid cystic",
    "most pediatric tumors",
]
"""Some of the tumors that are none of these types."""


class _Histology(NamedTuple):
    lineages: tuple[str, ...] = ()
    always: tuple[str, ...] = ()
    """Types of other lineages that always look so."""
    sometimes: tuple[str, ...] = ()


_HISTOLOGIES = {
    "carcinoma": _Histology(
        ("adenocarcinoma", "squamous", "urothelial"), ("ACC", "MCC", "SCLC"), ("GINET", "LNET", "PANET")
    ),
    "adenocarcinoma": _Histology(("adenocarcinoma",)),
    "squamous": _Histology(("squamous",)),
    "urothelial": _Histology(("urothelial",)),
    "neuroendocrine": _Histology(("neuroendocrine",)),
    "melanocytic": _Histology(("melanocytic",)),
    "spindle cell": _Histology(("mesenchymal",), sometimes=("MESO", "SKCM")),
    "mesenchymal": _Histology(("mesenchymal",)),
    "small round cell": _Histology(("blood",), ("MCC", "NBL", "SCLC"), ("SARC",)),
    "hematolymphoid": _Histology(("blood",)),
    "glial": _Histology(("glial",)),
    "mesothelial": _Histology(always=("MESO",)),
    "germ cell": _Histology(always=("TGCT",)),
}
HISTOLOGIES = {
    word: [
        code
        for code, kind in TYPES.items()
        if kind.lineages & set(look.lineages) or code in look.always + look.sometimes
    ]
    for word, look in _HISTOLOGIES.items()
}
"""What the microscope showed, and the types that can look so."""

_OTHER_NAMES = {
    "Bladder urothelial carcinoma": ["BLCA"],
    "Cholangiocarcinoma": ["CHOL"],
    "Cutaneous melanoma": ["SKCM"],
    "Esophageal carcinoma": ["ESCA"],
    "Ovarian serous carcinoma": ["OV"],
    "Papillary thyroid carcinoma": ["THCA"],
    "Prostate adenocarcinoma": ["PRAD"],
    "Soft tissue sarcoma": ["SARC"],
    "Colorectal": ["COAD"],
    "Gastrointestinal": ["ANSC", "APAD", "CHOL", "COAD", "ESCA", "LIHC", "PAAD", "STAD"],
    "Gynecologic": ["CESC", "OV", "UCEC"],
    "Lung": ["LNET", "LUAD", "LUSC", "SCLC"],
    "Blood": HISTOLOGIES["hematolymphoid"],
}


def _meanings() -> dict[str, list[str]]:
    only = {
        word: [
            code for code, kind in TYPES.items() if kind.lineages <= set(look.lineages) or code in look.always
        ]
        for word, look in _HISTOLOGIES.items()
    }
    single = {word: [code] for code, name in NAMES.items() for word in (name, code)}
    return {key(word): codes for word, codes in (only | _OTHER_NAMES | FAMILIES | single).items()}


_MEANINGS = _meanings()


def resolve(word: str) -> list[str]:
    """The types that a code, name, family or lineage stands for; none for any other word.

    A lineage stands for the types that have no other: what is not squamous can still be cervical.
    """
    return list(_MEANINGS.get(key(word), ()))


def full_name(code: str) -> str:
    """A class in words. A user's own class keeps its name."""
    return NAMES.get(code, code)
