"""The example cases, all simulated. `python -m scripts.make_examples` writes their files."""

import io
import zipfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from genomil.core.paths import ASSETS
from genomil.mutations import Cohort, annotate, read


class Example(NamedTuple):
    files: tuple[str, ...]
    known: dict[str, str]
    """What the pathologist knows of the patient and the specimen."""

    @property
    def paths(self) -> list[Path]:
        return [ASSETS / "examples" / file for file in self.files]


CASES = {
    "Simulated unknown primary in the liver": Example(
        ("unknown-primary.maf", "unknown-primary.copy-number.tsv", "unknown-primary.fusions.tsv"),
        {"sex": "female", "biopsy_site": "liver"},
    ),
    "Simulated tumor-only report": Example(("tumor-only_CombinedVariantOutput.tsv",), {"sex": "male"}),
    "Simulated typed list": Example(("Simulated typed list.txt",), {}),
    "Simulated exome with segments": Example(("exome.maf", "exome.seg"), {}),
    "Simulated case with few clues": Example(("few-clues.vcf",), {}),
}
"""By the sample's name in its files."""


@cache
def tumor(sample: str) -> Cohort:
    return annotate(read(CASES[sample].paths))


@cache
def cohort() -> Cohort:
    return annotate(read([path for case in CASES.values() for path in case.paths])).select(CASES)


def known() -> pd.DataFrame:
    """Their sample table."""
    return pd.DataFrame([{"sample": sample, **case.known} for sample, case in CASES.items()])


def zipped(sample: str) -> bytes:
    with io.BytesIO() as buffer:
        with zipfile.ZipFile(buffer, "w") as archive:
            for path in CASES[sample].paths:
                archive.write(path, path.name)
        return buffer.getvalue()
