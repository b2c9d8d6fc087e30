import hashlib
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import genomil
from genomil import InputError
from genomil.scoring import run
from tests import tumors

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
    assert list(evidence)[:8] == ["sample", "chrom", "start", "ref", "alt", "gene", "evidence", "attention"]
    assert written.loc[0, ["mutations", "msi_call"]].tolist() == [len(evidence), "MSS"]
    assert "left this patient out" in written.loc[0, "scored_by"]
    np.testing.assert_allclose(probabilities(written), probabilities(genomil.predict(maf)), rtol=1e-4)
    verdict = genomil.score(maf).explain().verdict
    np.testing.assert_allclose(evidence["evidence"], verdict.evidence[verdict.call], atol=1e-4)
    np.testing.assert_allclose(evidence["attention"], verdict.attention[verdict.call], atol=1e-4)


@pytest.mark.parametrize("name", ["mutect2_paired.vcf.gz", "no-such-file.maf"])
def test_bad_input_exits_2_with_a_plain_message(data, tmp_path, name):
    done = subprocess.run(
        [GENOMIL, "predict", data / "files" / name, "--out", tmp_path], capture_output=True, text=True
    )
    assert (done.returncode, name in done.stderr, "Traceback" in done.stderr) == (2, True, False)
    assert not list(tmp_path.iterdir())


def test_neither_row_order_nor_the_other_tumors_matter(luad, gdc):
    others = gdc[gdc["Tumor_Sample_Barcode"].isin(gdc["Tumor_Sample_Barcode"].unique()[3:9])]
    luad = luad[others.columns.drop("CDS_position")]
    mixed = pd.concat([others, luad]).sample(frac=1, random_state=0)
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
    scored, tables = [], run._tables

    def failing_once(evidence, part):
        scored.append(part.cohort.samples)
        if len(scored) == 3:
            raise KeyboardInterrupt
        return tables(evidence, part)

    expected = genomil.predict(cohort)
    monkeypatch.setattr(run, "MUTATIONS_AT_ONCE", 100)
    monkeypatch.setattr(run, "_tables", failing_once)
    with pytest.raises(KeyboardInterrupt):
        genomil.predict(cohort, out=tmp_path)
    assert not list(tmp_path.glob("*.tsv"))
    pd.testing.assert_frame_equal(genomil.predict(cohort, out=tmp_path), expected, atol=1e-5)
    assert scored == [["s0"], ["s1"], ["s2"], ["s2"]]
    assert {path.name for path in tmp_path.iterdir()} == {"predictions.tsv", "run.json", "genomil_mqc.tsv"}


def test_a_second_run_into_a_folder_is_refused_while_the_first_lasts(tmp_path):
    def meanwhile(line):
        with pytest.raises(InputError, match="Another run is writing"):
            genomil.predict(tumors.maf("unclear"), out=tmp_path)
        refused.append(line)

    refused = []
    genomil.predict(tumors.maf("panel"), out=tmp_path, say=meanwhile)
    assert refused
    assert pd.read_csv(tmp_path / "predictions.tsv", sep="\t")["sample"].tolist() == [tumors.NAMES["panel"]]


def test_a_run_leaves_its_record_and_a_table_for_multiqc(tmp_path):
    maf = tumors.maf("panel")
    (tmp_path / "evidence.tsv").touch()
    table = genomil.predict(maf, out=tmp_path, age=np.int64(9), genes="IMPACT468", rule_out="GBM")
    record = json.loads((tmp_path / "run.json").read_bytes())
    assert record["inputs"] == [{"file": "panel.maf", "sha256": hashlib.sha256(maf.read_bytes()).hexdigest()}]
    assert (record["options"]["age"], record["options"]["rule_out"]) == (9, ["GBM"])
    assert record["models"]["model"]["version"] == genomil.score(maf).model.manifest.version
    assert (record["versions"]["genomil"], record["warnings"]["child"]) == (genomil.__version__, 1)
    summary = pd.read_csv(tmp_path / "genomil_mqc.tsv", sep="\t", comment="#")
    assert summary.iloc[0, :2].tolist() == table.loc[0, ["sample", "call"]].tolist()
    assert not (tmp_path / "evidence.tsv").exists()
