"""Simulated tumors of plain types, a MAF each: well-known drivers, and passengers drawn from TCGA totals."""

from functools import cache
from pathlib import Path

from genomil.mutations import annotate, read

NAMES = {
    "lung": "Simulated smoker's lung tumor",
    "melanoma": "Simulated melanoma",
    "glioma": "Simulated IDH-mutant glioma",
    "msi": "Simulated MSI-H colon tumor",
    "panel": "Simulated gene panel (colon)",
    "unclear": "Simulated tumor with few clues",
}
"""Each file's sample."""


def maf(stem):
    return Path(__file__).with_name(f"{stem}.maf")


@cache
def cohort():
    return annotate(read([maf(stem) for stem in NAMES]))
