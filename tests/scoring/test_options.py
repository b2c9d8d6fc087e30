import inspect
import json
from dataclasses import fields

import pandas as pd
import pytest

import genomil
from genomil import InputError
from genomil.commands.predict import predict as command
from genomil.genome.tumor_types import HISTOLOGIES
from genomil.mutations import Upload
from genomil.scoring.options import ScoringOptions
from tests import tumors

LUNG, PANEL = tumors.maf("lung"), tumors.maf("panel")


def possible(row):
    return {name[2:] for name, value in row.items() if name.startswith("p_") and value > 0}


@pytest.mark.parametrize("name", ["predict", "score", "report", "evaluate", "the command"])
def test_every_option_is_in_every_signature(name):
    function = getattr(genomil, name, command)
    parameters = inspect.signature(function).parameters
    spelled = {"columns": "column"} if function is command else {}
    assert {spelled.get(one.name, one.name) for one in fields(ScoringOptions)} <= set(parameters)
    assert not any(one.kind is one.VAR_KEYWORD for one in parameters.values())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sex": "x"}, "The sex is"),
        ({"age": -5}, "The age is"),
        ({"age": 23_000}, "The age is"),
        ({"rule_out": ["elbow"]}, "'elbow' cannot be ruled out"),
        ({"model": "nope"}, "nor a shipped model"),
        ({"leave_out": ["BRAF V600E"]}, "There is no alteration BRAF V600E"),
        ({"device": "tpu"}, "must be one of"),
        ({"samples": pd.DataFrame({"sample": ["other"], "sex": ["F"]})}, "matches no sample"),
    ],
)
def test_bad_options_are_named_and_leave_no_file(options, message, tmp_path):
    with pytest.raises(InputError, match=message):
        genomil.predict(PANEL, out=tmp_path, **options)
    assert not list(tmp_path.iterdir())


def test_a_man_is_never_called_ovarian():
    assert not possible(genomil.predict(PANEL, sex="M").iloc[0]) & {"OV", "UCEC", "CESC"}


def test_the_sex_in_a_labs_report_counts_unless_the_user_gives_one(data):
    report = data.parent / "cases/foundation.xml"
    pd.testing.assert_frame_equal(genomil.predict(report), genomil.predict(report, sex="female"))
    assert genomil.score(report, sex="M").explain().covariates == {"sex": "male"}


def test_a_histology_rules_out_the_rest_as_an_option_or_a_column():
    given = genomil.predict(LUNG, histology="Squamous")
    table = pd.DataFrame({"sample": given["sample"], "Histology": "squamous"})
    pd.testing.assert_frame_equal(genomil.predict(LUNG, samples=table), given)
    assert "LUSC" in possible(given.iloc[0]) <= set(HISTOLOGIES["squamous"])
    assert "LUSC" not in possible(genomil.predict(LUNG, rule_out="squamous").iloc[0])


@pytest.mark.parametrize(
    "model, unused",
    [
        ("tumor-type", []),
        ("sequence", ["sex", "age", "biopsy_site"]),
        ("msi", ["sex", "age", "biopsy_site", "histology"]),
    ],
)
def test_a_detail_that_the_model_does_not_use_is_said(model, unused):
    details = {"sex": "male", "age": 60, "biopsy_site": "liver", "histology": "squamous"}
    notes = genomil.predict(LUNG, model=model, **details).attrs["notes"]
    assert [note.option for note in notes if note.code == "detail_not_used"] == unused


def test_a_histology_that_leaves_no_type_is_said_and_not_applied():
    row = genomil.predict(LUNG, histology="germ cell", sex="female").iloc[0]
    assert (row["call"], row["confident"]) == ("LUAD", False)
    assert "other_histology" in row["warning_codes"]


def test_ruling_out_gives_no_confidence_and_says_whether_the_type_led_before():
    unclear = Upload("P1.txt", b"KRAS G12V")
    ranking = genomil.score(unclear).explain().verdict.ranking
    for left, code in zip(ranking.index, ["raised", "ruled_in"], strict=False):
        forced = genomil.score(unclear, rule_out=ranking.index.drop(left)).explain().verdict
        assert (forced.call, forced.confident) == (left, False)
        assert [note.code for note in forced.withheld] == [code]
        assert forced.ranking.loc[left, ["probability", "before"]].tolist() == pytest.approx(
            [1, ranking.at[left, "probability"]]
        )


def test_one_unclear_cell_holds_up_no_tumor_and_is_said():
    names = [tumors.NAMES["lung"], tumors.NAMES["panel"]]
    table, said = pd.DataFrame({"sample": names, "age": [9, -5], "ward": "B"}), []
    found = genomil.predict([LUNG, PANEL], samples=table, say=said.append)
    assert "child" in found.at[0, "warning_codes"]
    assert "“-5”" in found.at[1, "warnings"]
    assert found.at[1, "probability"] == pytest.approx(genomil.predict(PANEL).at[0, "probability"], abs=1e-5)
    assert any("not used: ward" in line for line in said)


def test_leaving_out_equals_scoring_the_edited_file():
    cohort = genomil.score(PANEL).cohort
    (kras,) = cohort.table.index[cohort.table["gene"] == "KRAS"]
    edited = genomil.predict(cohort.without([kras]))
    for name in kras, "KRAS G12D", "kras p.G12D", "KRAS":
        pd.testing.assert_frame_equal(genomil.predict(PANEL, leave_out=[name]), edited)
    unused = genomil.score(cohort, leave_out=[kras]).explain().unused
    assert unused.loc[kras, ["name", "reason"]].tolist() == ["KRAS G12D", "left_out"]


def test_raising_the_floor_equals_scoring_the_edited_file(luad):
    edited = luad[luad["t_alt_count"] / (luad["t_alt_count"] + luad["t_ref_count"]) >= 0.2]
    assert 0 < len(edited) < len(luad)
    pd.testing.assert_frame_equal(genomil.predict(luad, min_vaf=0.2), genomil.predict(edited), atol=1e-6)


def test_the_build_reaches_a_cohort_that_is_already_read():
    rows = {
        "Chromosome": ["1"],
        "Start_Position": [5_000_000],
        "Reference_Allele": "C",
        "Tumor_Seq_Allele2": "T",
    }
    cohort = genomil.read(pd.DataFrame(rows))
    with pytest.raises(InputError, match="build"):
        genomil.score(cohort)
    assert genomil.score(cohort, build="GRCh37").cohort.origins["build"].tolist() == ["GRCh37"]
    with pytest.raises(InputError, match="already read"):
        genomil.score(cohort, join=True)


def test_unreadable_files_are_skipped_and_listed_only_when_asked(tmp_path):
    orphan = Upload("gone.cn.tsv", b"sample\tgene\tcall\ngone\tERBB2\tamplification\n")
    files = [Upload("gone.maf", b"no table"), PANEL, tmp_path / "absent.vcf", orphan]
    with pytest.raises(InputError):
        genomil.predict(files)
    table = genomil.predict(files, skip_unreadable=True, out=tmp_path)
    assert table["sample"].tolist() == [tumors.NAMES["panel"]]
    skipped = json.loads((tmp_path / "run.json").read_bytes())["skipped"]
    assert skipped == ["gone.maf", str(tmp_path / "absent.vcf"), "gone.cn.tsv"]
    with pytest.raises(InputError, match=r"gone\.maf"):
        genomil.predict(files[:1], skip_unreadable=True)
