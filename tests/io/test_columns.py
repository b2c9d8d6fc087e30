"""Columns whose names are not known."""

import pandas as pd
import pytest

from genomil.mutations import ColumnsNeeded, Upload, read

SITES = "1 10 A C", "2 20 A C", "3 30 A C", "4 40 A C"


def sheet(maf, name, values):
    rows = (f"{site} {value}" for site, value in zip(SITES, values.split(), strict=True))
    return maf(*rows, header=f"Chr Pos Ref Alt {name}")


@pytest.mark.parametrize("name", ["Accession", "Lab_No", "MRN", "PatientName"])
def test_a_column_that_plainly_names_tumors_is_taken(name, maf):
    cohort = read(sheet(maf, name, "17 18 17 18"))
    assert cohort.samples == ["17", "18"]
    assert [(note.code, note.option) for note in cohort.notes] == [("sample_inferred", "columns")]


@pytest.mark.parametrize(
    ("name", "values"),
    [("Who", "H1 H2 H1 H2"), ("Who", "Ng Ng Li Li"), ("ID", "1 1 2 2"), ("Accession", "a1 a2 a3 a4")],
)
def test_a_column_that_may_name_tumors_is_asked_about(name, values, maf):
    source = sheet(maf, name, values)
    with pytest.raises(ColumnsNeeded, match=f"several tumors, told apart by {name}") as caught:
        read(source)
    assert caught.value.missing == ["sample"]
    assert len(read(source, columns={"sample": name}).samples) > 1
    assert read(source, columns={"sample": ""}).samples == ["tumors"]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Accession", "NM_1 NM_1 NM_2 NM_2"),
        ("Tier", "I I II II"),
        ("Kind", "SNV SNV MNV MNV"),
        ("ID", "v1 v2 v3 v4"),
        ("Reads", "80 80 90 90"),
    ],
)
def test_annotations_raise_no_question(name, values, maf):
    cohort = read(sheet(maf, name, values))
    assert (cohort.samples, cohort.notes) == (["tumors"], [])


def test_samples_of_one_name_stay_with_their_patients(maf):
    rows = "P1 Primary 1 10 A C", "P2 Primary 1 20 A C", "P2 Liver 1 20 A C"
    assert read(maf(*rows, header="Patient Sample Chr Pos Ref Alt")).samples == [
        "P1 Primary",
        "P2 Primary",
        "Liver",
    ]


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("Where What", ["chr7:140453136 A>T", "chrX:100 AG>-"]),
        ("Position Change", ["7:140,453,136 A/T", "X:100-101 delAG"]),
        ("Variant", ["7-140453136-A-T", "X-99-CAG-C"]),
        ("GENOMIC_CHANGE", ["7:g.140453136A>T", "X:g.99CAG>C"]),
        ("HGVSg", ["NC_000007.13:g.140453136A>T", "NC_000023.10:g.100_101delAG"]),
        ("Key", ["chr7:140453136:A:T", "chrX:100:AG:-"]),
        ("Key", ["chr7_140453136_A/T", "chrX_100_AG/-"]),
        ("Seq Base Ref Seen", ["chr7 140453136 A T", "chrX 100 AG -"]),
    ],
)
def test_values_that_leave_no_doubt(header, rows, maf, mutations):
    rows = [f"BRAF {row}" for row in rows]
    if "Base" in header:
        rows += ["BRAF chr7 140453136 A T"] * 3
    cohort = read(maf(*rows, header=f"Gene {header}"))
    assert mutations(cohort, "chrom start ref alt") == ["7 140453136 A T", "X 100 AG -"]


@pytest.mark.parametrize("columns", ["Genotype A/T", "Codons GTG/GAG", "Change c.1799T>A"])
def test_other_pairs_of_bases_are_no_alleles(columns, maf):
    name, value = columns.split()
    with pytest.raises(ColumnsNeeded, match="reference allele"):
        read(maf(f"7 140453136 {value}", header=f"Chr Pos {name}"))


def test_the_gdcs_own_filter_is_followed(maf, mutations):
    rows = "s 1 10 A C PASS _", "s 1 20 A C PASS NonExonic", "s 1 30 A C PASS gdc_pon", "s 1 40 A C oxog _"
    assert mutations(read(maf(*rows, more="FILTER GDC_FILTER")), "start") == ["10", "20"]


def test_a_dash_beside_other_bases_is_a_deletion_only_if_the_row_says_so(maf, mutations):
    rows = "s 1 10 A - T SNP", "s 1 20 A - T DEL", "s 1 30 A - A DEL"
    assert mutations(read(maf(*rows, more="Tumor_Seq_Allele1 Variant_Type")), "alt") == ["T", "-", "-"]


def test_cosmic_leaves_an_indels_allele_blank(maf, mutations):
    header = "CHROMOSOME GENOME_START GENOMIC_WT_ALLELE GENOMIC_MUT_ALLELE MUTATION_SOMATIC_STATUS"
    rows = "1 10 AG _ Confirmed_somatic", "1 20 _ T _", "1 30 A C Confirmed_germline_variant"
    assert mutations(read(maf(*rows, header=header)), "start ref alt") == ["10 AG -", "20 - T"]


def test_a_missense_row_with_only_a_dash_is_no_deletion(maf, account):
    cohort = read(
        maf("s 1 10 A - Missense_Mutation", "s 1 20 A - Frame_Shift_Del", more="Variant_Classification")
    )
    assert account(cohort) == {"read": 2, "kept": 1, "missense with no tumor allele": 1}


def test_columns_that_are_only_looked_at_may_hold_anything():
    frame = pd.DataFrame({"Chr": [1, 2], "Pos": 10, "Ref": "A", "Alt": "C", "Strand": "+", "STRAND": [1, -1]})
    assert len(read(Upload("a.parquet", frame.assign(Tags=[["x"], ["y"]]).to_parquet())).table) == 2


@pytest.mark.parametrize(
    ("name", "values"), [("Accession", "P1 P1 P2 P2"), ("Lab_No", "12/24 13/24 12/24 13/24")]
)
def test_names_that_look_like_bands_or_exons(name, values, maf):
    assert read(sheet(maf, name, values)).samples == sorted(set(values.split()))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Tumour", "T1 T2 T3 T4"),
        ("Nr", "101 102 101 102"),
        ("E-Nr", "12345/24 12345/24 12399/24 12399/24"),
        ("Genetics", "G1 G1 G2 G2"),
        ("Who", "Chris Chris Homer Homer"),
    ],
)
def test_a_first_column_that_may_name_tumors_is_asked_about(name, values, maf):
    rows = (f"{value} {site}" for site, value in zip(SITES, values.split(), strict=True))
    with pytest.raises(ColumnsNeeded, match=f"told apart by {name}"):
        read(maf(*rows, header=f"{name} Chr Pos Ref Alt"))


@pytest.mark.parametrize(("name", "values"), [("No", "1 2 3 4"), ("Variant_ID", "v1 v2 v3 v4")])
def test_numbered_rows_are_one_tumor(name, values, maf):
    rows = (f"{value} {site}" for site, value in zip(SITES, values.split(), strict=True))
    assert len(read(maf(*rows, header=f"{name} Chr Pos Ref Alt")).samples) == 1


@pytest.mark.parametrize("space", [" ", "\t"])
def test_the_row_names_of_write_table(space, mutations):
    text = '"Chr" "Pos" "Ref" "Alt"\n"1" "7" 140453136 "A" "T"\n"2" "12" 25398284 "C" "T"\n'
    cohort = read(Upload("r.txt", text.replace(" ", space).encode()))
    assert mutations(cohort) == ["r 7 140453136 A T", "r 12 25398284 C T"]


def test_an_amplification_among_the_mutations_is_named(maf):
    rows = [f"BRAF SNV 7 {140453100 + 2 * step} A T" for step in range(20)]
    cohort = read(maf(*rows, "HER2 Amplification _ _ _ _", header="Gene Type Chr Pos Ref Alt"))
    assert ["HER2" in note for note in cohort.notes if note.code == "unplaced_rows"] == [True]


@pytest.mark.parametrize("name", ["Reviewer", "Signed_by", "Analyst", "Confirmed"])
def test_who_reviewed_a_variant_is_no_tumor(name, maf):
    cohort = read(sheet(maf, name, "JS JS AB AB"))
    assert (len(cohort.samples), list(cohort.notes)) == (1, [])
