import pytest

from genomil.mutations import ColumnsNeeded, read
from tests.alterations import table


def sheet(header, cells, name="sheet.tsv"):
    rows = (f"{n} {n}0 A C {row}" for n, row in enumerate(cells.split(";"), 1))
    return table(f"Chr Pos Ref Alt {header}", *rows, name=name)


def found(source, **options):
    rows = read(source, **options).table
    return [f"{it.sample} {it.start} {it.vaf:.2f}" for it in rows.itertuples()]


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("P1_VAF P2_VAF", "0.25 0; _ 0.5; 0.1 0.2"),
        ("VAF%~(P1) VAF%~(P2)", "25 NA; - 50; 10 20"),
        ("P1 P2 Gene CADD", "25% _ _ 3; _ 50% _ 0; 10% 20% _ 2"),
        ("P1.AD P2.AD", "30,10 40,0; 9,0 5,5; 9,1 8,2"),
        ("P1_alt P1_DP P2_alt P2_DP", "10 40 0 30; 0 9 5 10; 1 10 2 10"),
        ("P1.GT P1.AF P2.GT P2.AF", "0/1 0.25 0/0 0.01; ./. . 0/1 0.5; 0/1 0.1 0/1 0.2"),
        ("P1_VAF P1_Normal_VAF P2_VAF gnomAD_AF", "0.25 0 0 0; 0 0 0.5 0; 0.1 0.01 0.2 0"),
    ],
)
def test_a_column_for_each_tumor(header, cells, account):
    assert found(sheet(header, cells)) == ["P1 10 0.25", "P1 30 0.10", "P2 20 0.50", "P2 30 0.20"]
    assert account(read(sheet(header, cells))) == {"read": 6, "kept": 4, "not in the tumor": 2}


@pytest.mark.parametrize(
    "cells", ["0/1 0/0; 0/0 1/1", "1 0; 0 1", "12 0; 0 31", "x _; _ x", "het WT; WT hom"]
)
def test_columns_that_say_only_who_has_it(cells):
    assert found(sheet("P1 P2", cells)) == ["P1 10 nan", "P2 20 nan"]


def test_short_files_of_such_columns_are_not_pooled_as_one_tumor_each():
    assert len(read([sheet("P1_VAF P2_VAF", f"0.{n} 0; 0 0.3", f"{n}.tsv") for n in (1, 2)]).samples) == 4


@pytest.mark.parametrize(
    "header",
    [
        "Tumor_VAF Normal_VAF",
        "P1_T_VAF P1_N_VAF",
        "DNA_VAF RNA_VAF",
        "Mutect2_AF Strelka2_AF",
        "SIFT4G phyloP100way",
        "AFR_AF EUR_AF",
        "reads1 reads2",
    ],
)
def test_columns_of_one_tumor(header):
    assert read(sheet(header, "0.25 0; 0 0.5")).samples == ["sheet"]


@pytest.mark.parametrize("header", ["Smith Jones", "Smith~VAF Jones~VAF"])
def test_columns_that_may_be_tumors_are_asked_about(header):
    source = sheet(header, "0.25 0; 0 0.5")
    with pytest.raises(ColumnsNeeded, match="a column for each tumor: Smith"):
        read(source)
    assert read(source, columns={"sample": ""}).samples == ["sheet"]
    assert found(source, tumor=[header.split()[1].replace("~", " ")]) == ["Jones 20 0.50"]


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Smith Jones", "0.25 0; 0 0.5; 0 0"),
        ("Smith Jones", "0.25 0.1; 0.2 0.5"),
        ("Smith~GT McKay~GT", "0/1 0/1; 0/1 1/1"),
        ("VAF SMITH JONES", "0.2 x _; 0.3 _ x"),
        ("Smith Jones", "✓ _; _ ✓"),
        ("Smith Jones", "V600E _; _ G12D"),
        ("Smith Jones", "Missense _; _ Missense"),
        ("Smith Poole", "0.25 0; 0 0.5"),
        ("Smith Whittier Jones", "0.25 0 0; 0 0.5 0; 0 0 0.1"),
        ("P1 P2 Smith", "0.25 0 0; 0 0.5 0; 0 0 0.1"),
        ("Smith Jones " + " ".join(["Other"] * 20), ";".join(it + " a" * 20 for it in ("0.2 0", "0 0.5"))),
    ],
)
def test_patients_under_their_surnames_never_become_one_tumor(header, cells):
    with pytest.raises(ColumnsNeeded, match=r"a column for each tumor: .*(Smith|SMITH)"):
        read(sheet(header, cells))


def test_a_surname_counts_whose_rows_come_late():
    rows = [f"1 {n}00 A C " + ("0.2 _" if n < 300 else "_ 0.3") for n in range(1, 400)]
    with pytest.raises(ColumnsNeeded, match="a column for each tumor: Smith, Jones"):
        read(table("Chr Pos Ref Alt Smith Jones", *rows))


def test_any_column_may_be_named_as_a_tumors():
    sources = [sheet("Smith~VAF Poole~VAF", "0.25 0; 0 0.5", name) for name in "ab"]
    with pytest.raises(ColumnsNeeded, match="a column for each tumor"):
        read(sources)
    assert found(sources[0], tumor=["Smith VAF", "Poole VAF"]) == ["Poole 20 0.50", "Smith 10 0.25"]


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Purity Cellularity", "0.5 0.4; 0.5 0.4"),
        ("Raw~VAF Adjusted~VAF", "0.2 0.4; 0.1 0.3"),
        ("VAF Driver Novel", "0.2 yes _; 0.3 _ yes"),
        ("VAF Exon Distance", "0.2 15 _; 0.3 _ 2"),
        ("Disease Trial", "melanoma _; _ NCT01"),
    ],
)
def test_words_that_describe_a_variant_are_no_surnames(header, cells):
    assert read(sheet(header, cells)).samples == ["sheet"]


@pytest.mark.parametrize("cells", ["A/C A/A; A/A A/C", "10/40 0/30; 0/20 12/30", "0.2 fail; 0 0.3; 0.1 0.1"])
def test_cells_that_do_not_say_who_has_it_are_never_read_as_one_tumor(cells):
    with pytest.raises(ColumnsNeeded, match="a column for each tumor"):
        read(sheet("P1 P2", cells))


@pytest.mark.parametrize("names", ["D1 F2 N3", "TCGA-A6-2671 TCGA-AD-6548 TCGA-AF-2687"])
def test_a_tumors_name_may_look_like_a_measure(names):
    assert read(sheet(names, "0.2 0 0; 0 0.3 0.1")).samples == names.split()


def test_a_fraction_with_no_name_beside_numbered_ones_may_be_the_first_tumors():
    with pytest.raises(ColumnsNeeded, match="a column for each tumor"):
        read(sheet("VAF VAF.1 VAF.2", "0.2 0 0; 0 0.3 0.1"))


def test_a_mafs_empty_columns_are_no_tumors():
    assert read(sheet("Center BAM_File Sequencer Hits", "_ _ _ 1; _ _ _ 2")).samples == ["sheet"]
