"""Alterations that are typical of a tumor which the model cannot name. The list is model-labelled."""

import re
from typing import NamedTuple

import pandas as pd

from genomil.io.strings import per_value
from genomil.mutations import alteration_names


def _fusion(gene: str) -> str:
    return rf"(?:{gene}::\S+|\S+::{gene}) fusion"


# Histones are numbered with and without their first methionine.
_HALLMARKS = {
    "FOXL2 C134W": "adult granulosa cell tumor",
    r"DICER1 (?:E1705|D1709|G1809|D1810|E1813)[A-Z]": "Sertoli-Leydig cell and other DICER1-related tumors",
    r"RET (?:M918T|A883F|C(?:609|611|618|620|630|634)[A-Z])": "medullary thyroid carcinoma",
    r"KLF4 K(?:409|443)Q|TRAF7 (?:N520S|G536S|K615E|R641[CH])": "meningioma",
    r"SMO (?:W535L|L412F)": "basal cell carcinoma, meningioma or ameloblastoma",
    r"H3-3A G3[45][WL]": "giant cell tumor of bone",
    r"H3-3B K3[67]M": "chondroblastoma",
    r"(?:H3-3A|H3C2|H3C3) K2[78]M": "diffuse midline glioma",
    "RHOA G17V": "angioimmunoblastic T-cell lymphoma",
    r"JAK2 V617F|MPL W515[A-Z]|CALR (?:L367|K385)\S*fs\S*|CSF3R T618I": "myeloproliferative neoplasms",
    "KIT D816V": "systemic mastocytosis (and seminoma)",
    r"STAT3 (?:Y640F|D661[YV])": "large granular lymphocytic leukemia",
    "PRKD1 E710D": "polymorphous adenocarcinoma of a salivary gland",
    "SMARCB1 deletion": "rhabdoid tumor, epithelioid sarcoma or renal medullary carcinoma",
    "ETV6::NTRK3 fusion": "secretory carcinoma or infantile fibrosarcoma",
    r"CRTC[13]::MAML2 fusion": "mucoepidermoid carcinoma",
    _fusion("NUTM1"): "NUT carcinoma",
    _fusion("TFE3"): "translocation renal cell carcinoma, alveolar soft part sarcoma or PEComa",
    "BRAF::KIAA1549 fusion": "pilocytic astrocytoma",
    "RELA::ZFTA fusion": "ependymoma",
    "DNAJB1::PRKACA fusion": "fibrolamellar carcinoma",
    "ALK::NPM1 fusion": "anaplastic large cell lymphoma",
    "ABL1::BCR fusion": "chronic myeloid or acute lymphoblastic leukemia",
}
_GENES = {word for pattern in _HALLMARKS for word in re.findall(r"[A-Z][A-Z\d-]+", pattern)}


class Hallmark(NamedTuple):
    name: str
    row: int
    tumor: str


def hallmarks(alterations: pd.DataFrame) -> list[Hallmark]:
    """Those among one tumor's alterations."""
    suspects = per_value(alterations["gene"], _GENES.__contains__, bool)
    suspects |= alterations["kind"].array == "fusion"
    if not suspects.any():
        return []
    rows, found = alterations[suspects], []
    parts = (rows[column] for column in ("kind", "gene", "partner"))
    for row, usual, kind, gene, partner in zip(rows.index, alteration_names(rows), *parts, strict=True):
        name = f"{gene}::{partner} fusion" if kind == "fusion" else usual
        found += [Hallmark(usual, row, it) for key, it in _HALLMARKS.items() if re.fullmatch(key, name)]
    return found
