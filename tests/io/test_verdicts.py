"""Rows that a sheet itself marks as failed, not found or inherited, in each kind of sheet."""

import pytest

from genomil.mutations import read
from tests.alterations import named, table


@pytest.mark.parametrize(
    ("column", "found", "other", "reason"),
    [
        ("Result", "Detected", "Not~detected", "not in the tumor"),
        ("Call", "PRESENT", "ABSENT", "not in the tumor"),
        ("Genotype", "0/1", "0/0", "not in the tumor"),
        ("Zygosity", "het", "hom_ref", "not in the tumor"),
        ("Detected", "Yes", "No", "not in the tumor"),
        ("Germline", "No", "Yes", "germline"),
        ("Somatic", "Yes", "No", "germline"),
    ],
)
def test_mutations_by_position(column, found, other, reason):
    sheet = table(f"Chr Pos Ref Alt {column}", f"7 140453136 A T {found}", f"12 25398284 C T {other}")
    assert named(sheet, build="GRCh37") == ["events: BRAF V600E"]
    assert read(sheet).summary() == [f"events.tsv: 2 rows read, 1 kept, 1 dropped ({reason}: 1)"]


@pytest.mark.parametrize(
    "verdict", ["Result Detected Not~detected", "Filter PASS LowQual", "Origin Somatic Germline"]
)
@pytest.mark.parametrize(
    ("header", "first", "second", "name"),
    [
        ("Fusion", "EML4-ALK", "KIF5B-RET", "EML4::ALK"),
        ("Gene CNV", "ERBB2 Amplification", "MET Amplification", "ERBB2 amplification"),
        ("Gene Protein~change", "KRAS G12D", "BRAF V600E", "KRAS G12D"),
    ],
)
def test_alterations_by_gene(header, first, second, name, verdict):
    column, found, other = verdict.split()
    sheet = table(f"Sample {header} {column}", f"t {first} {found}", f"t {second} {other}")
    assert named(sheet) == [f"t: {name}"]


def test_a_tumor_whose_fusions_are_all_negative_was_still_tested():
    sheet = table("Sample Fusion", "a EML4-ALK", "b ROS1~negative")
    assert named(sheet) == ["a: EML4::ALK"]
    assert read(sheet).origins.has_fusions.to_dict() == {"a": True, "b": True}


def test_a_remark_is_no_verdict():
    sheet = table("Sample Fusion Interpretation", "a EML4-ALK Typical~of~tumors~that~are~EGFR~negative")
    assert named(sheet) == ["a: EML4::ALK"]
