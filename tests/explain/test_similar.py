import pandas as pd

from genomil.explain.burden import burden
from genomil.explain.hallmarks import hallmarks
from genomil.explain.similar import COUNTS, similar_tumors
from genomil.folders import load_arrays
from genomil.mutations import Upload, annotate, read


def typed(text):
    return annotate(read(Upload("case.txt", text.encode()))).alterations


def test_drivers_together_then_each_alone():
    case = typed("KRAS G12C, STK11 Q37*, NOTCH3 D1122H")
    together, *alone = similar_tumors(case)
    assert dict(zip(together.names, case.gene[list(together.rows)], strict=True)) == {
        "KRAS G12C": "KRAS",
        "STK11 mutation": "STK11",
    }
    assert (together.tumors, together.types["LUAD"]) == (140, 134)
    assert [it.names for it in alone] == [("STK11 truncating mutation",), ("KRAS G12C",)]


def test_neighbors_are_one_event_and_only_tested_tumors_count(data):
    (found,) = similar_tumors(typed("CDKN2B deletion, CDKN2A deletion"))
    samples = pd.read_csv(data / "panels/samples.tsv", sep="\t", index_col="sample")
    tested = samples[samples.copy_number & (samples.tumor_type == "GBM")]
    calls = pd.read_csv(data / "panels/copy_number.tsv", sep="\t").query(
        "gene == 'CDKN2A' and call == 'deletion'"
    )
    assert found.names == ("CDKN2A deletion",)
    # A patient with two tumors counts for one of them.
    assert 0 <= tested.patient.nunique() - found.tested["GBM"] <= 2
    assert 0 <= tested.patient[tested.index.isin(calls["sample"])].nunique() - found.types["GBM"] <= 2


def test_a_fusion_falls_back_on_its_often_rearranged_gene():
    assert [it.names for it in similar_tumors(typed("ALK::EML4"))] == [("EML4::ALK fusion",)]
    assert [it.names for it in similar_tumors(typed("FGFR2::BRD4"))] == [("FGFR2 rearrangement",)]


def test_a_hallmark_of_a_type_that_the_model_lacks():
    case = typed("FOXL2 C134W, KRAS G12D, BRD4::NUTM1")
    assert [(it.name, it.tumor) for it in hallmarks(case)] == [
        ("FOXL2 C134W", "adult granulosa cell tumor"),
        ("BRD4::NUTM1", "NUT carcinoma"),
    ]
    assert next(iter(similar_tumors(case)[0].types)) == "Sex cord tumor"
    assert hallmarks(case.iloc[:0]) == similar_tumors(case.iloc[:0]) == []


def test_no_shipped_count_is_of_fewer_than_five_patients():
    arrays = load_arrays(COUNTS)
    sets = pd.RangeIndex(len(arrays["sizes"])).repeat(arrays["sizes"])
    assert pd.Series(arrays["count"]).groupby(sets).sum().min() == 5


def test_burden_is_set_against_the_same_type_and_assay():
    def tumor(tmb, assay="panel", panel="", megabases=1.15):
        return pd.Series({"tmb": tmb, "assay": assay, "panel": panel, "megabases": megabases})

    usual = burden(tumor(6.1), "COAD")
    assert (usual.mutations, usual.assumed) == (7, True) and 40 <= usual.percentile <= 60
    assert burden(tumor(6.1, "exome", megabases=33), "COAD").percentile >= 75
    assert burden(tumor(40, panel="TSO500"), "PAAD").percentile == 100
    assert burden(tumor(3), "LAML").percentile is None
    assert burden(tumor(float("nan")), "COAD") is None
