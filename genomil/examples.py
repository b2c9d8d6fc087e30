"""The simulated example tumors. `python -m scripts.make_examples` draws them."""

from functools import cache
from pathlib import Path

from genomil.core.paths import ASSETS
from genomil.mutations import Cohort, annotate, read

FOLDER = ASSETS / "examples"
NAMES = {
    "lung": "Simulated smoker's lung tumor",
    "melanoma": "Simulated melanoma",
    "glioma": "Simulated IDH-mutant glioma",
    "msi": "Simulated MSI-H colon tumor",
    "panel": "Simulated gene panel (colon)",
    "unclear": "Simulated tumor with few clues",
}
"""Each file's sample."""
STEMS = {sample: stem for stem, sample in NAMES.items()}


def maf(stem: str) -> Path:
    return FOLDER / f"{stem}.maf"


@cache
def tumor(sample: str) -> Cohort:
    return annotate(read(maf(STEMS[sample])))


@cache
def cohort() -> Cohort:
    return annotate(read([maf(stem) for stem in NAMES]))
