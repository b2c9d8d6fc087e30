import hashlib
import re

import pandas as pd
import pytest
from typer.testing import CliRunner

import genomil
from genomil import examples
from genomil.cli import cli
from genomil.mutations import Upload

SCRIPT = "../<script>alert(1)</script>"


def renamed(stem, sample, **options):
    return pd.read_csv(examples.maf(stem), sep="\t", comment="#", **options).assign(
        Tumor_Sample_Barcode=sample
    )


def test_the_command_writes_the_answer_first_and_what_it_rests_on(tmp_path):
    maf = examples.maf("glioma")
    arguments = ["report", str(maf), "--out", str(tmp_path), "--sex", "male", "--rule-out", "GBM"]
    assert CliRunner().invoke(cli, arguments, catch_exceptions=False).exit_code == 0
    (path,) = tmp_path.iterdir()
    html = path.read_text()
    parts = [
        "Simulated data. For research, not diagnosis.",
        "<h2>Lower-grade glioma</h2>",
        "Given: sex male.",
        "Ruled out: Cervical carcinoma, Endometrial carcinoma, Glioblastoma, Ovarian serous carcinoma.",
        "IDH1 R132H",
        "Evidence on microsatellite instability",
        "rows read",
        hashlib.sha256(maf.read_bytes()).hexdigest(),
        genomil.score(maf).model.manifest.version,
    ]
    places = [html.index(part) for part in parts]
    assert places == sorted(places)
    assert not re.search(r"<script|<link|<img|href=|src=|url\(|http:|https:", html)


def test_names_stay_text_and_reports_stay_apart(tmp_path):
    tables = {"one.maf": renamed("glioma", SCRIPT), "two.maf": renamed("panel", "script_alert_1_script")}
    files = [Upload(name, table.to_csv(sep="\t").encode()) for name, table in tables.items()]
    paths = genomil.report(files, tmp_path / "out")
    assert sorted(tmp_path.rglob("*.html")) == sorted(paths.values()) and len(set(paths.values())) == 2
    html = paths[SCRIPT].read_text()
    assert "<script" not in html and "&lt;script&gt;" in html
    assert "one.maf" in html and "two.maf" not in html


@pytest.mark.parametrize("options", [{"min_vaf": 1}, {"model": "msi"}, {"rule_out": ["LUAD"], "age": 60}])
def test_unusual_cases_still_get_a_report(tmp_path, options):
    (path,) = genomil.report(renamed("lung", "S", nrows=1), tmp_path, **options).values()
    html = path.read_text()
    assert "No confident call" in html and "too few usable mutations" in html
    assert not re.search(r"\bnan\b", html)
