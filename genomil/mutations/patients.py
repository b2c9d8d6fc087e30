"""Which patient a sample is from."""

import re
from collections.abc import Iterable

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


def patient_names(cases: pd.DataFrame) -> list[str]:
    """Each row's `patient`; where that is missing, the patient in its barcode, else its own name."""
    given = cases["patient"].fillna("") if "patient" in cases else [""] * len(cases)
    return [patient or aliases(sample)[-1] for sample, patient in zip(cases["sample"], given, strict=True)]


def rows_by_name(cases: pd.DataFrame, *, any_of_patient: bool = False) -> dict[str, int]:
    names = (patient_names(cases) if any_of_patient else []) + cases["sample"].tolist()
    return {name: place % len(cases) for place, name in enumerate(names)}


def look_up(samples: Iterable[str], rows: dict[str, int]) -> np.ndarray:
    return np.array([next((rows[name] for name in aliases(s) if name in rows), -1) for s in samples], int)


def match(samples: Iterable[str], cases: pd.DataFrame, *, any_of_patient: bool = False) -> np.ndarray:
    """Each sample's row in `cases`, or -1."""
    return look_up(samples, rows_by_name(cases, any_of_patient=any_of_patient))
