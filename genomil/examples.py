"""The simulated example tumors. `python -m scripts.make_examples` draws them."""

from functools import cache
from pathlib import Path

from genomil.mutations import Cohort, annotate, read
from genomil.paths import ASSETS

FOLDER = ASSETS / "examples"
NAMES = {
    "lung": "Simulated lung cancer of a smoker",
    "melanoma": "Simulated melanoma",
    "glioma": "Simulated IDH-mutant glioma",
    "msi": "Simulated MSI-H colon cancer",
    "panel": "Simulated colon cancer on a gene panel",
    "unclear": "Simulated tumor with few clues",
}
"""Each file's sample."""


def maf(stem: str) -> Path:
    return FOLDER / f"{stem}.maf"


@cache
def cohort() -> Cohort:
    return annotate(read([maf(stem) for stem in NAMES]))
