"""The logic of the Sample and Cohort pages, with no browser."""

import html
import re

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from genomil import examples
from genomil.core.paths import ROOT
from genomil.dashboard.labels import Labels
from genomil.mutations import Upload, read_labels
from tests import tumors

TABS = ["Why this call", "Why not another", "What if", "Is it typical", "MSI", "What was read"]
FAILED = b"""##fileformat=VCFv4.2
##reference=GRCh37
#CHROM	POS	ID	REF	ALT	QUAL	FILTER	INFO
7	140453136	.	A	T	.	weak	.
"""
AMBIGUOUS = b"""##fileformat=VCFv4.2
#CHROM	POS	ID	REF	ALT	QUAL	FILTER	INFO	FORMAT	A	B
7	5000000	.	A	T	.	PASS	.	AD	30,20	28,22
"""


def page(name, *files, table=None, **address):
    app = AppTest.from_file(ROOT / "pages" / f"{name}.py", default_timeout=300)
    state = {"framed": True}
    if files:
        labels = table and Labels("table.csv", read_labels(Upload("table.csv", table.encode())), "table")
        state |= {"files": list(files), "batch": "1", "revision": "1", "answers": {}, "labels": labels}
    for key, value in state.items():
        app.session_state[key] = value
    app.query_params.update(address)
    return app.run()


def shown(app):
    """All of the page's text."""
    assert not app.exception and not app.error, [it.stack_trace for it in app.exception]
    parts = [re.sub(r"<style.*</style>|<[^>]*>", " ", it.proto.body, flags=re.S) for it in app.get("html")]
    parts += [
        it.value for kind in ("markdown", "caption", "header", "warning", "info") for it in app.get(kind)
    ]
    return " ".join(html.unescape(" ".join(parts)).split())


def labelled(elements, label):
    return next(element for element in elements if element.label == label)


def test_a_typed_case_is_corrected_and_the_next_patient_starts_afresh():
    app = page("sample")
    app.text_area[0].set_value("KRSA G12D, TP53 R175H, HER2 amp").run()
    assert "Not all of this is understood" in shown(app) and "Track record" not in shown(app)
    labelled(app.button, "KRAS G12D").click().run()
    assert "HER2 amp → ERBB2 amplification" in shown(app) and "Simulated" not in shown(app)
    labelled(app.selectbox, "Sex").select("male").run()
    app.text_area[0].set_value("KRAS G12D\nTP53 R175H\nSMAD4 deletion").run()
    assert "SMAD4 deletion" in shown(app) and labelled(app.selectbox, "Sex").value == "male"
    app.text_area[0].set_value("BRAF V600E, TERT promoter").run()
    assert "SMAD4" not in shown(app) and labelled(app.selectbox, "Sex").value is None


def test_a_typed_finding_is_added_to_an_open_file_only_when_asked():
    app = page("sample", tumors.maf("panel"))
    app.text_area[0].set_value("EML4::ALK").run()
    assert "ALK" not in shown(app)
    labelled(app.button, "Add to this tumor").click().run()
    assert app.subheader[0].value == tumors.NAMES["panel"]
    assert "KRAS G12D" in shown(app) and "EML4::ALK" in shown(app)


def test_a_reload_says_that_the_case_is_gone_and_shows_no_other():
    assert page("sample", tumors.maf("panel")).query_params["files"]
    app = page("sample", files="own")
    assert "no longer open" in shown(app) and "Microsatellite" not in shown(app)
    labelled(app.button, "Go on without it").click().run()
    assert "Microsatellite" in shown(app) and "files" not in app.query_params


@pytest.mark.parametrize("tab", TABS)
def test_nothing_usable_has_no_ranking_or_chart_in_any_tab(tab):
    app = page("sample", Upload("failed.vcf", FAILED), view=tab)
    assert "failed FILTER" in shown(app) and "carcinoma" not in shown(app) and not app.get("plotly_chart")


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ("sample,sex,age\n{},male,-5\n", "The age is “-5”"),
        ("sample,sex\nanother,male\n", "matches no sample"),
    ],
)
def test_a_bad_sample_table_is_named_and_holds_up_nothing(table, words):
    app = page("sample", tumors.maf("panel"), table=table.format(tumors.NAMES["panel"]))
    assert words in shown(app) and "Track record" in shown(app)
    assert labelled(app.selectbox, "Sex").placeholder == ("male" if "-5" in table else "Not given")


def test_diagnoses_in_a_column_called_histology_do_not_help_the_model():
    table = f"sample,histology\n{tumors.NAMES['panel']},Lung squamous carcinoma\n"
    app = page("cohort", tumors.maf("panel"), table=table)
    assert app.dataframe[0].value["call"].tolist() == ["Colorectal adenocarcinoma"]


def test_a_cohort_counts_declined_msi_as_not_assessed_and_routine_notes_as_no_caution():
    files = Upload("typed.txt", b"KRAS G12D, TP53 R175H, SMAD4 R361H"), Upload("failed.vcf", FAILED)
    app = page("cohort", *files)
    assert [it.value for it in app.metric][2:] == ["Not assessed", "1"]
    table = app.dataframe[0].value
    assert table["call"][1] == "No answer" and pd.isna(table["probability"][1])
    for tab in "Map", "Oncoplot":
        app = page("cohort", *files, view=tab)
        assert shown(app) and len(app.get("plotly_chart")) == 1


@pytest.mark.parametrize(
    ("name", "words"),
    [("pcgr_coad_grch37.vcf.gz", "instability MSI-high"), ("cbioportal_study_es_0.maf", "Track record")],
)
def test_real_files_draw_every_tab(data, name, words):
    app = page("sample", data / "files" / name)
    for tab in TABS:
        app.session_state["view"] = tab
        assert words in shown(app.run())


def test_the_page_asks_for_the_tumor_column_and_the_build():
    app = page("sample", Upload("pair.vcf", AMBIGUOUS))
    for answer in "B is the tumor", "It is GRCh37":
        assert app.header[0].value == "One question about your file"
        labelled(app.button, answer).click().run()
    assert app.subheader[0].value == "B" and "No answer" in shown(app)


def test_an_inherited_variant_is_put_back_and_the_answer_says_so():
    files = examples.CASES["Simulated tumor-only report"].paths
    app = page("sample", *files, view="What if")
    grid = app.dataframe[0].value
    row = grid.index[grid["reason"] == "likely inherited"][0]
    assert not grid["use"][row]
    (edits,) = app.session_state["remembered"]["edits"].values()
    edits.keep.add(row)
    assert f"Put back: {grid['name'][row]}." in shown(app.run())
