from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

from genomil import InputError
from genomil.cli import cli
from genomil.mutations import annotate, look_like_one_tumor, read, read_in_parts, with_options
from tests.alterations import named, table

BRAF, KRAS = "7 140453136 A T GRCh37", "12 25398284 C T GRCh37"
CALLS, FUSIONS = "sample gene call", "sample gene_a gene_b"


def profile(name):
    return table("chromosome start end gene log2", "8 0 146000000 - 1", name=name)


def saved(folder, uploads):
    for upload in uploads:
        (folder / upload.name).write_bytes(upload.data)
    return [folder / upload.name for upload in uploads]


@pytest.fixture
def files(maf):
    return [
        table(FUSIONS, "b EML4 ALK", name="fusions.tsv"),
        maf(f"a {BRAF}", f"b {KRAS}", f"c {KRAS}", more="Build"),
        table(CALLS, "a MYC amp", "d PTEN deletion", "a Zzz9 amp", name="calls.tsv"),
    ]


def test_files_join_by_sample(files):
    assert named(files) == [
        *["a: BRAF V600E", "a: MYC amplification", "b: KRAS G12D", "b: EML4::ALK"],
        *["c: KRAS G12D", "d: PTEN deletion"],
    ]
    origins = read(files).origins
    assert origins.files["a"] == ("tumors.maf", "calls.tsv")
    assert origins.has_mutations.tolist() == [True, True, True, False]
    assert origins.has_copy_number.tolist() == [True, False, False, True]


def test_parts_hold_whole_tumors(files, tmp_path):
    whole, parts = read(files), list(read_in_parts(saved(tmp_path, files), rows=1))
    assert len(parts) == 3
    for part in parts:
        pd.testing.assert_frame_equal(part.events, whole.select(part.samples).events)
    accounts = [
        pd.concat(it).groupby(["file", "reason"]).rows.sum()
        for it in ([whole.account], [p.account for p in parts])
    ]
    pd.testing.assert_series_equal(*accounts)


def test_alterations_keep_their_index(files):
    cohort = annotate(read(files))
    assert cohort.alterations.index.is_unique
    gone = cohort.alterations.index[[0, 3]]
    pd.testing.assert_frame_equal(cohort.without(gone).alterations, cohort.alterations.drop(gone))
    assert cohort.select("b", renumber=False).alterations.index.equals(cohort.alterations.index[2:4])
    assert cohort.select("b").alterations.index.tolist() == [0, 1]


def test_a_file_that_matches_no_sample_shows_both_spellings(maf):
    files = [maf(f"Lung_31 {BRAF}", more="Build"), table(CALLS, "lung-31 MYC amp")]
    with pytest.raises(InputError, match=r"it has lung-31, and the other files have Lung_31"):
        read(files)
    assert named(files, join=True) == ["Lung_31: BRAF V600E", "Lung_31: MYC amplification"]
    with pytest.raises(InputError, match="has the sample b-2, and the other files have B_2"):
        read([maf("a 1 10 A C", "B_2 1 10 A C"), table(CALLS, "a MYC amp", "b-2 MYC amp")])
    with pytest.raises(InputError, match="matches no sample"):
        read([files[1], table(FUSIONS, "Lung_31 EML4 ALK", name="f.tsv")])


def test_a_file_with_no_sample_name_joins_a_lone_tumor(maf):
    nothing_found = table("#gene1 gene2 confidence", name="arriba.tsv")
    cohort = read([profile("x.cns"), maf(f"a {BRAF}", more="Build"), nothing_found])
    assert cohort.origins[["has_segments", "has_fusions"]].to_dict("index") == {
        "a": {"has_segments": True, "has_fusions": True}
    }
    unnamed = maf(f"TUMOR {BRAF}", more="Build")
    assert named([unnamed, table(CALLS, "a MYC amp")]) == ["tumors: BRAF V600E", "tumors: MYC amplification"]


def test_among_several_tumors_the_files_name_decides(maf):
    tumors = [maf(f"TUMOR {BRAF}", more="Build", name=f"{name}.mutect2.maf") for name in ("p1", "p11")]
    assert read([*tumors, profile("p11.call.cns")]).origins.has_segments.tolist() == [False, True]
    with pytest.raises(InputError, match="names no sample"):
        read([*tumors, profile("p2.cns")])
    with pytest.raises(InputError, match="names no sample"):
        read([maf(f"TUMOR {BRAF}", more="Build", name="lung_1.maf"), tumors[0], profile("lung_2.cns")])
    with pytest.raises(InputError, match=r"Both p1\.cns and p2\.cns"):
        read([tumors[0], profile("p1.cns"), profile("p2.cns")])
    assert read([profile("p1.cns"), profile("p2.cns")]).samples == ["p1", "p2"]


def test_notes_belong_to_their_own_files(maf):
    cohort = read([maf(name="1.maf"), maf(f"a {BRAF}", more="Build", name="11.maf")])
    assert [note.file for note in cohort.notes_for("1")] == ["1.maf"]
    assert not cohort.notes_for("a")


def test_a_cohort_takes_a_build_and_a_reference_afterwards(maf, tmp_path):
    source = maf("a 1 10 A C")
    assert annotate(with_options(read(source), build="hg38")).origins.build.tolist() == ["GRCh38"]
    with pytest.raises(InputError, match="disagrees"):
        annotate(with_options(annotate(read(maf(f"a {BRAF}", more="Build"))), build="GRCh38"))
    genome = Path(tmp_path, "genome.fa")
    genome.write_text(">1\nGGGGGGGGCATGGGGG\n", encoding="ascii")
    pd.testing.assert_frame_equal(
        with_options(read(source), reference=genome).table, read(source, reference=genome).table
    )


def test_substitutions_and_indels_look_like_one_tumor(maf):
    snvs, indels = maf("TUMOR 1 10 A C", name="a.maf"), maf("TUMOR 1 20 A -", name="b.maf")
    assert look_like_one_tumor(read([snvs, indels]))
    assert not look_like_one_tumor(read([snvs, maf("TUMOR 1 20 A -", "TUMOR 1 30 A G", name="b.maf")]))
    assert not look_like_one_tumor(read([maf("p1 1 10 A C", name="a.maf"), maf("p2 1 20 A -", name="b.maf")]))


def test_the_command_shows_events(files, tmp_path):
    lines = CliRunner().invoke(cli, ["read", *map(str, saved(tmp_path, files))]).stdout.splitlines()
    kind = lines[0].split("\t").index("kind")
    assert [line.split("\t")[kind] for line in lines[1:5]] == [
        "mutation",
        "amplification",
        "mutation",
        "fusion",
    ]


@pytest.mark.parametrize(
    "mutations", [{"Chr": "7", "Pos": 140453136, "Ref": "A", "Alt": "T"}, {"Protein change": "V600E"}]
)
def test_a_workbook_with_a_sheet_for_each_kind(mutations, tmp_path):
    sheets = {
        "CNV": {"Gene": "MYC", "Chr": "8", "Start": 1, "End": 9, "Copy number": 12},
        "Variants": {"Gene": "BRAF"} | mutations,
        "Fusions": {"Fusion": "EML4-ALK"},
        "Coverage": {"Gene": "KRAS", "Mean": 812},
    }
    with pd.ExcelWriter(tmp_path / "lab.xlsx") as book:
        for name, row in sheets.items():
            pd.DataFrame([{"Sample": "a"} | row]).to_excel(book, sheet_name=name, index=False)
    assert named(tmp_path / "lab.xlsx") == ["a: BRAF V600E", "a: MYC amplification", "a: EML4::ALK"]


@pytest.mark.parametrize(
    "name", ["TCGA-AA-0001-01A-11D-A222-01", "TCGA-AA-0001-01B-01D", "TCGA.AA.0001.01", "TCGA-AA-0001"]
)
def test_aliquots_of_one_tcga_sample_join(name, maf):
    first, second = "TCGA-AA-0001-01A-11D-A111-09", "TCGA-AA-0002-01A-11D-A111-09"
    calls = table(CALLS, f"{name} MYC amp", "TCGA-AA-0001-10A-01D-A222-01 MDM2 amp")
    sources = [maf(f"{first} {BRAF}", f"{second} {KRAS}", more="Build"), calls]
    assert named(sources) == [f"{first}: BRAF V600E", f"{first}: MYC amplification", f"{second}: KRAS G12D"]
    assert read(sources).samples == [first, second]


def test_a_tcga_tumor_takes_its_closest_aliquot_and_never_a_metastasis(maf):
    tumor, metastasis = "TCGA-AA-0001-01B-11D-A111-09", "TCGA-AA-0001-06A-11D-A222-01"
    rows = "TCGA-AA-0001-01A-11D EGFR amp", "TCGA-AA-0001-01B-21D MYC amp", f"{metastasis} MET amp"
    assert named([maf(f"{tumor} {BRAF}", more="Build"), table(CALLS, *rows)]) == [
        f"{tumor}: BRAF V600E",
        f"{tumor}: MYC amplification",
        f"{metastasis}: MET amplification",
    ]
