"""Which rows the caller itself takes for the tumor's mutations, wherever it says so."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from genomil.io.strings import arrow, parts, per_value
from genomil.io.vcf.genotypes import Genotypes
from genomil.io.vcf.values import Values
from genomil.io.verdicts import ABSENT, FAILED, GERMLINE, fails

# An entry of INFO by how it starts, and a pattern for the rest.
_SOMATIC = {"SOMATIC": "", "SS=": "2|Somatic", "STATUS=": r"\w*Somatic", "VT=": "somatic"}
_NOT_SOMATIC = {
    "SS=": "[01345]|Germline|LOH",
    "STATUS=": r"Germline|\w*LOH|AFDiff|SampleSpecific",
    "GermlineStatus=": r"Germline\w*",
    **dict.fromkeys(["VT=", "somatic="], "germline|loh|reversion"),
}


@dataclass(frozen=True)
class Marks:
    """What FILTER and INFO say of each row, whichever the tumor."""

    failed: np.ndarray
    somatic: np.ndarray
    inherited: np.ndarray


def _has(info: pd.Series, entries: dict[str, str]) -> np.ndarray:
    # Most files have none of these keys, which a search of all the bytes at once shows far sooner.
    text = bytes(arrow(info).buffers()[2] or b"")
    if entry := "|".join(f"{start}(?:{rest})" for start, rest in entries.items() if start.encode() in text):
        return info.str.contains(rf"(?:^|;)(?:{entry})(?:;|$)").to_numpy(bool)
    return np.zeros(len(info), bool)


def _allele_failed(values: Values) -> np.ndarray:
    """Mutect2 passes a record if one of its alleles passes."""
    text, alleles = values.text("AS_FilterStatus"), values.alleles
    failed = per_value(
        parts(text, "|")(alleles.number - 1), lambda word: word != "SITE" and fails(word), bool
    )
    return failed & (text.str.count(r"\|").to_numpy() + 1 == alleles.count)


def record_marks(info: pd.Series, values: Values, failed: np.ndarray) -> Marks:
    if "AS_FilterStatus" in values.keys:
        failed = failed | _allele_failed(values)
    if "GDC_FILTER" in values.keys:
        failed = failed | per_value(values.text("GDC_FILTER"), fails, bool)
    somatic, inherited = _has(info, _SOMATIC), _has(info, _NOT_SOMATIC)
    files = values.alleles.files
    if (somatic & ~failed).any() and not somatic.all():
        # Mutect2 has no such flag, and its rows may have been merged with those of a caller that does.
        small = ~values.alleles.alt.str.contains(r"[<\[\]]").to_numpy(bool)
        if files.any(somatic & ~failed & small):
            inherited = inherited | (~somatic & ~failed & small & ~_has(info, {"TLOD=": "[^;]*"}))
    return Marks(failed, somatic & ~inherited, inherited)


def _absent(tumor: Genotypes, somatic: np.ndarray, several: np.ndarray, *, crowd: bool) -> np.ndarray:
    """In a `crowd` of samples, or among `several` alleles, the record's verdict need not be this row's."""
    shared, reads = several | crowd, tumor.support["alt_count"]
    vouched = somatic & ~shared
    denied = tumor.denied & ~(vouched & tumor.beyond_noise)
    no_call = tumor.no_call & ~vouched & ~tumor.beyond_noise
    return denied | no_call | (shared & (reads == 0)) | (crowd & ~tumor.called & ~tumor.carried)


def drops(
    marks: Marks, several: np.ndarray, tumor: Genotypes | None, normals: Sequence[Genotypes], *, crowd: bool
) -> dict[str, np.ndarray]:
    if not tumor:
        return {GERMLINE: marks.inherited, FAILED: marks.failed, ABSENT: np.zeros(len(several), bool)}
    somatic = marks.somatic | (tumor.status == 2)
    inherited = marks.inherited | ((tumor.status >= 0) & (tumor.status != 2))
    for normal in normals:
        # Some callers write 0/1 for a normal with a few reads of the tumor in it.
        inherited = inherited | (normal.called & ~(normal.support["vaf"] < np.where(somatic, 0.25, 0.1)))
    return {
        GERMLINE: inherited,
        FAILED: marks.failed | tumor.failed,
        ABSENT: _absent(tumor, somatic, several, crowd=crowd),
    }
