import hashlib
import os
import re
import subprocess
import sys

import pandas as pd
import pytest
from typer.testing import CliRunner

import genomil
from genomil.cli import cli
from genomil.mutations import Upload
from genomil.reporting.html import document
from tests import tumors

SCRIPT = "../<script>alert(1)</script>"
FAILED = """##fileformat=VCFv4.2
##reference=GRCh37
#CHROM	POS	ID	REF	ALT	QUAL	FILTER	INFO
7	140453136	.	A	T	.	weak	.
12	25398284	.	C	T	.	weak	.
"""


def renamed(stem, sample, **options):
    table = pd.read_csv(tumors.maf(stem), sep="\t", comment="#", **options)
    return table.assign(Tumor_Sample_Barcode=sample)


def upload(name, table):
    return Upload(name, table.to_csv(sep="\t", index=False).encode())


def body(path):
    return path.read_text(encoding="utf-8").partition("</style>")[2]


def test_the_command_writes_the_answer_first_and_names_every_edit(tmp_path):
    maf = tumors.maf("panel")
    arguments = ["report", str(maf), "--out", str(tmp_path), "--sex", "male", "--rule-out", "GBM"]
    arguments += ["--leave-out", "TP53 R175H", "--min-vaf", "0.05"]
    assert CliRunner().invoke(cli, arguments, catch_exceptions=False).exit_code == 0
    (path,) = tmp_path.iterdir()
    parts = [
        "For research, not diagnosis.",
        "Sex: male.",
        "Ruled out: Glioblastoma.",
        "Left out: TP53 R175H.",
        "allele fraction under 5%",
        "<h2>Colorectal adenocarcinoma</h2>",
        "Track record",
        "Tumors like this one",
        "Not used: left out by you",
        "Signature",
        "rows read",
        hashlib.sha256(maf.read_bytes()).hexdigest(),
        genomil.score(maf).model.manifest.version,
    ]
    places = [body(path).index(part) for part in parts]
    assert places == sorted(places)
    assert not re.search(
        r"<script|<link|<img|href=|src=|url\(|http:|https:", path.read_text(encoding="utf-8")
    )


def test_reports_speak_a_pathologists_language_and_say_that_examples_are_simulated(cases):
    for case in cases:
        words = re.sub(r"<[^>]*>", " ", document(case).decode().partition("</style>")[2])
        assert "Simulated data." in words
        assert not re.findall(r"(?i)\b(nan|folds?|bags?|logits?|held-out|flanking|device)\b|\s--\w", words)


def test_names_stay_text_and_each_report_has_its_own_files_notes_alone(tmp_path):
    unusable = renamed("panel", "script_alert_1_script").assign(Chromosome="unplaced")
    files = [upload("1.maf", renamed("glioma", SCRIPT)), upload("11.maf", unusable)]
    paths = genomil.report(files, tmp_path / "out")
    assert sorted(tmp_path.rglob("*.html")) == sorted(paths.values()) and len(set(paths.values())) == 2
    first, second = map(body, paths.values())
    assert "<script" not in first and "&lt;script&gt;" in first
    (note,) = (note for note in genomil.read(files).notes if note.file == "11.maf")
    assert note in second and "11.maf" not in first and " 1.maf" not in second


def test_a_later_run_never_overwrites_another_patient(tmp_path):
    for name in "P 7/1", "P 7:1":
        genomil.report(renamed("panel", name), tmp_path)
    assert len(list(tmp_path.iterdir())) == 2


def test_nothing_usable_gets_its_cause_and_no_ranking(tmp_path):
    (path,) = genomil.report(Upload("failed.vcf", FAILED.encode()), tmp_path).values()
    assert re.search(r"<h2>No answer</h2>\s*<p><b>Nothing to score: all 2 rows failed FILTER", body(path))
    assert not re.search(r"carcinoma|likely|MSI|class=\"track\"", body(path))


@pytest.mark.parametrize("options", [{"min_vaf": 1}, {"model": "msi"}, {"rule_out": ["LUAD"], "age": 6}])
def test_unusual_cases_still_get_a_report(tmp_path, options):
    (path,) = genomil.report(renamed("lung", "S", nrows=1), tmp_path, **options).values()
    assert re.search("<h2>No (answer|confident call)</h2>", body(path))
    assert not re.search(r"\bnan\b", body(path))


def test_a_locale_that_cannot_spell_the_name_still_gets_the_report(tmp_path):
    renamed("panel", "रोगी é").to_csv(tmp_path / "tumor.maf", sep="\t", index=False, encoding="utf-8")
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    program = "import genomil; genomil.report('tumor.maf', 'out')"
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, env=ascii_only, check=True)
    (path,) = (tmp_path / "out").iterdir()
    assert "रोगी é" in body(path)
