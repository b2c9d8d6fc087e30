"""Fixtures that make small mutation files, and that spell out what was read."""

import pytest

from genomil.genome import coding_positions
from genomil.mutations import Upload

HEADER = "Tumor_Sample_Barcode Chromosome Start_Position Reference_Allele Tumor_Seq_Allele2"


def _tabs(lines):
    return "".join("\t".join("" if cell == "_" else cell for cell in line.split()) + "\n" for line in lines)


@pytest.fixture
def maf():
    """An upload from rows of space-parted cells, where `_` is an empty one."""

    def make(*rows, more="", header=HEADER, name="tumors.maf"):
        return Upload(name, _tabs([f"{header} {more}", *rows]).encode())

    return make


@pytest.fixture
def vcf():
    """An upload from records of CHROM POS REF ALT FILTER INFO, then any FORMAT and samples."""

    def make(*records, samples="", meta=(), name="calls.vcf"):
        header = "#CHROM POS ID REF ALT QUAL FILTER INFO" + (f" FORMAT {samples}" if samples else "")
        rows = [
            " ".join([*cells[:2], ".", *cells[2:4], ".", *cells[4:]]) for cells in map(str.split, records)
        ]
        above = "".join(f"##{line}\n" for line in ["fileformat=VCFv4.2", *meta])
        return Upload(name, (above + _tabs([header, *rows])).encode())

    return make


@pytest.fixture
def mutations():
    """A cohort's rows as strings."""

    def listed(cohort, columns="sample chrom start ref alt"):
        return [" ".join(map(str, row)) for row in cohort.table[columns.split()].itertuples(index=False)]

    return listed


@pytest.fixture
def account():
    """A cohort's account over all its files, checked to add up."""

    def summed(cohort):
        rows = cohort.account.groupby("reason").rows.sum().to_dict()
        assert 2 * rows["read"] == sum(rows.values())
        assert rows["kept"] == len(cohort.table)
        return rows

    return summed


@pytest.fixture
def exome():
    """MAF rows at coding positions of NF1."""

    def rows(build, sample="s", count=12):
        positions = coding_positions(["NF1"] * count, range(30, 30 + 81 * count, 81), build=build)
        return [f"{sample} 17 {position} C T" for position in positions]

    return rows
