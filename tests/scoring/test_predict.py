import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import genomil
from genomil import InputError
from genomil.scoring import run as prediction

GENOMIL = Path(sys.executable).with_name("genomil")


def probabilities(table):
    return table.filter(regex="^p_|^msi_probability").to_numpy()


def test_the_command_and_python_agree_on_a_real_file(data, tmp_path):
    maf = data / "files/gdc_aliquot_luad.maf"
    subprocess.run(
        [GENOMIL, "predict", maf, "--out", tmp_path, "--evidence"], check=True, capture_output=True
    )
    written, evidence = (
        pd.read_csv(tmp_path / f"{name}.tsv", sep="\t") for name in ("predictions", "evidence")
    )
    assert list(written)[:7] == [
        "sample",
        "mutations",
        "call",
        "probability",
        "confident",
        "msi_probability",
        "msi_call",
    ]
    assert list(evidence) == ["sample", "chrom", "start", "ref", "alt", "gene", "evidence", "attention"]
    assert written.loc[0, ["mutations", "msi_call"]].tolist() == [len(evidence), "MSS"]
    assert "left this patient out" in written.loc[0, "scored_by"]
    np.testing.assert_allclose(probabilities(written), probabilities(genomil.predict(maf)), rtol=1e-4)
    verdict = genomil.score(maf).explain().verdict
    np.testing.assert_allclose(evidence["evidence"], verdict.evidence[verdict.call], atol=1e-4)
    np.testing.assert_allclose(evidence["attention"], verdict.attention[verdict.call], atol=1e-4)


@pytest.mark.parametrize("name", ["mutect2_paired.vcf.gz", "no-such-file.maf"])
def test_bad_input_exits_2_with_a_plain_message(data, tmp_path, name):
    run = subprocess.run(
        [GENOMIL, "predict", data / "files" / name, "--out", tmp_path], capture_output=True, text=True
    )
    assert (run.returncode, name in run.stderr, "Traceback" in run.stderr) == (2, True, False)
    assert not list(tmp_path.iterdir())


@pytest.mark.backend
def test_evidence_adds_up_to_the_logits_that_give_the_probabilities(luad):
    explanation = genomil.score(luad, sex="female", age=70).explain()
    for verdict in explanation.verdict, explanation.msi:
        np.testing.assert_allclose(verdict.evidence.sum() + verdict.others.sum(), verdict.logits, atol=2e-3)
        ranking = verdict.ranking[~verdict.ranking["ruled_out"]]
        odds = np.exp(verdict.logits[ranking.index])
        np.testing.assert_allclose(odds / odds.sum(), ranking["probability"], atol=1e-6)
    assert explanation.verdict.fold is None and len(explanation.verdict.fold_evidence) == 5
    assert list(explanation.verdict.others.index) == ["baseline", "sex", "age"]


def test_neither_row_order_nor_the_other_tumors_matter(luad, gdc):
    others = gdc[gdc["Tumor_Sample_Barcode"].isin(gdc["Tumor_Sample_Barcode"].unique()[3:9])]
    mixed = pd.concat([others, luad[others.columns.drop("CDS_position")]]).sample(frac=1, random_state=0)
    together = genomil.predict(mixed).query("sample == 'new'")
    np.testing.assert_allclose(probabilities(together), probabilities(genomil.predict(luad)), atol=1e-5)


def test_a_cohort_scored_in_parts_gives_the_same_table(gdc, monkeypatch):
    cohort = genomil.read(gdc[gdc["Tumor_Sample_Barcode"].isin(gdc["Tumor_Sample_Barcode"].unique()[3:9])])
    whole = genomil.predict(cohort)
    monkeypatch.setattr("genomil.scoring.run.MUTATIONS_AT_ONCE", 1000)
    pd.testing.assert_frame_equal(genomil.predict(cohort), whole, atol=1e-5)


def test_a_stopped_run_resumes_and_leaves_nothing_that_looks_whole(simulate, tmp_path, monkeypatch):
    cohort = genomil.read(
        pd.concat(simulate(50, seed=n).assign(Tumor_Sample_Barcode=f"s{n}") for n in range(3))
    )
    scored, score_part = [], prediction._score_part

    def failing_once(plan, evidence, part):
        scored.append(part.samples)
        if len(scored) == 3:
            raise KeyboardInterrupt
        return score_part(plan, evidence, part)

    expected = genomil.predict(cohort)
    monkeypatch.setattr(prediction, "MUTATIONS_AT_ONCE", 60)
    monkeypatch.setattr(prediction, "_score_part", failing_once)
    with pytest.raises(KeyboardInterrupt):
        genomil.predict(cohort, out=tmp_path)
    assert not list(tmp_path.glob("*.tsv"))
    pd.testing.assert_frame_equal(genomil.predict(cohort, out=tmp_path), expected, atol=1e-5)
    assert scored == [["s0"], ["s1"], ["s2"], ["s2"]]
    assert [path.name for path in tmp_path.iterdir()] == ["predictions.tsv"]


def test_raising_the_floor_equals_scoring_the_edited_file(luad):
    edited = luad[luad["t_alt_count"] / (luad["t_alt_count"] + luad["t_ref_count"]) >= 0.2]
    assert 0 < len(edited) < len(luad)
    pd.testing.assert_frame_equal(genomil.predict(luad, min_vaf=0.2), genomil.predict(edited), atol=1e-6)


def test_a_man_is_never_called_ovarian_and_ruling_out_gives_no_confidence(simulate):
    tumor = simulate(40)
    open_call = genomil.predict(tumor).iloc[0]
    assert not open_call["confident"]
    assert genomil.predict(tumor, sex="M").loc[0, ["p_OV", "p_UCEC", "p_CESC"]].sum() == 0
    others = [name[2:] for name in open_call.index if name.startswith("p_") and name[2:] != open_call["call"]]
    forced = genomil.predict(tumor, rule_out=others).iloc[0]
    assert (forced["probability"], forced["confident"]) == (1, False)
    assert "what you ruled out" in forced["warnings"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sex": "x"}, "write male or female"),
        ({"rule_out": ["lung"]}, "'lung' cannot be ruled out"),
        ({"model": "nope"}, "nor a shipped model"),
    ],
)
def test_bad_options_are_named(simulate, options, message):
    with pytest.raises(InputError, match=message):
        genomil.predict(simulate(20), **options)
