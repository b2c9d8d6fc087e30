"""The TCGA tumor types in a pathologist's words."""

NAMES = {
    "BLCA": "Bladder urothelial carcinoma",
    "BRCA": "Breast carcinoma",
    "CESC": "Cervical carcinoma",
    "COAD": "Colorectal adenocarcinoma",
    "ESCA": "Esophageal carcinoma",
    "GBM": "Glioblastoma",
    "HNSC": "Head and neck squamous carcinoma",
    "KIRC": "Clear cell renal carcinoma",
    "KIRP": "Papillary renal carcinoma",
    "LAML": "Acute myeloid leukemia",
    "LGG": "Lower-grade glioma",
    "LIHC": "Hepatocellular carcinoma",
    "LUAD": "Lung adenocarcinoma",
    "LUSC": "Lung squamous carcinoma",
    "OV": "Ovarian serous carcinoma",
    "PAAD": "Pancreatic adenocarcinoma",
    "PCPG": "Pheochromocytoma or paraganglioma",
    "PRAD": "Prostate adenocarcinoma",
    "SARC": "Soft tissue sarcoma",
    "SKCM": "Cutaneous melanoma",
    "STAD": "Gastric adenocarcinoma",
    "TGCT": "Testicular germ cell tumor",
    "THCA": "Papillary thyroid carcinoma",
    "UCEC": "Endometrial carcinoma",
}

GROUPS = {
    "Lung": ["LUAD", "LUSC"],
    "Kidney": ["KIRC", "KIRP"],
    "Glioma": ["GBM", "LGG"],
    "Gastrointestinal": ["COAD", "ESCA", "LIHC", "PAAD", "STAD"],
    "Squamous": ["CESC", "ESCA", "HNSC", "LUSC"],
    "Gynecologic": ["CESC", "OV", "UCEC"],
}
"""Related types. A type can be in two groups."""

IMPOSSIBLE = {"male": ["CESC", "OV", "UCEC"], "female": ["PRAD", "TGCT"]}

NOT_COVERED = [
    *(
        "adrenocortical carcinoma",
        "cholangiocarcinoma",
        "chromophobe renal carcinoma",
        "lymphoma",
        "mesothelioma",
    ),
    *("myeloma", "neuroendocrine tumors", "small cell lung carcinoma", "thymoma", "uterine carcinosarcoma"),
    *("uveal melanoma", "pediatric tumors"),
]
"""Some of the types that the shipped model can never name."""


def full_name(code: str) -> str:
    """A class in words. A user's own class keeps its name."""
    return NAMES.get(code, code)
