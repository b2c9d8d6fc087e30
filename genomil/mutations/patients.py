"""Which patient a sample is from."""

import re
from collections.abc import Iterable
from itertools import cycle

import numpy as np
import pandas as pd

_BARCODE = re.compile(
    r"(?<![A-Z0-9])TCGA[-._]([A-Z0-9]{2})[-._]([A-Z0-9]{4})(?:[-._](\d\d)([A-Z])?)?(?![A-Z0-9])"
)


def aliases(sample: str) -> list[str]:
    """The name itself, then for a TCGA barcode those of its vial, its sample and its patient."""
    found = _BARCODE.search(sample.upper())
    if not found:
        return [sample]
    patient, kind, vial = f"TCGA-{found[1]}-{found[2]}", found[3] or "", found[4] or ""
    return [sample, f"{patient}-{kind}{vial}", f"{patient}-{kind}", patient]


def is_normal(sample: str) -> bool:
    """Whether it is a TCGA barcode of blood or normal tissue."""
    found = _BARCODE.search(sample.upper())
    return bool(found and (found[3] or "").startswith("1"))


def _of_tumors(names: Iterable[str]) -> dict[str, list[str]]:
    return {name: stems for name in names if (stems := aliases(name)[1:]) and not is_normal(name)}


def same_samples(names: Iterable[str], tumors: Iterable[str]) -> dict[str, str]:
    """Pairs the TCGA barcodes that name one sample, the closest first. Each assay took its own aliquot.

    A patient's name stands for the patient's one tumor.
    """
    ours = _of_tumors(names)
    theirs = _of_tumors(tumors) if ours else {}
    pairs: dict[str, str] = {}
    for level in range(3):
        sides: list[dict[str, list[str]]] = [{}, {}]
        for index, side, paired in zip(sides, (ours, theirs), (pairs, set(pairs.values())), strict=True):
            for name, stems in side.items():
                if level == 2 or name not in paired:
                    index.setdefault(stems[level], []).append(name)
        for stem in sides[0].keys() & sides[1].keys():
            first, second = sorted(sides[0][stem]), sorted(sides[1][stem])
            bare = f"{stem}-" in (ours[first[0]][0], theirs[second[0]][0])
            if level < 2 or (bare and len(first) == len(second) == 1):
                pairs[first[0]] = second[0]
    return pairs


def patient_names(cases: pd.DataFrame) -> list[str]:
    """Each row's `patient`; where that is missing, the patient in its barcode, else its own name."""
    given = cases["patient"].fillna("").tolist() if "patient" in cases else [""] * len(cases)
    samples = cases["sample"].tolist()
    return [patient or aliases(sample)[-1] for sample, patient in zip(samples, given, strict=True)]


def rows_by_name(cases: pd.DataFrame, *, any_of_patient: bool = False) -> dict[str, int]:
    names = (patient_names(cases) if any_of_patient else []) + cases["sample"].tolist()
    return dict(zip(names, cycle(range(len(cases)))))


def look_up(samples: Iterable[str], rows: dict[str, int]) -> np.ndarray:
    return np.array([next((rows[name] for name in aliases(s) if name in rows), -1) for s in samples], int)


def match(samples: Iterable[str], cases: pd.DataFrame, *, any_of_patient: bool = False) -> np.ndarray:
    """Each sample's row in `cases`, or -1."""
    return look_up(samples, rows_by_name(cases, any_of_patient=any_of_patient))
