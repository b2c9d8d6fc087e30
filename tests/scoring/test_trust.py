import pandas as pd
import pytest

import genomil
from genomil.mutations import Upload
from tests import tumors

GERMLINE = {"changes": ("C>T", "C>T", "T>C", "T>C", "C>G"), "vaf": (0.5, 0.45, 0.55, 1)}


@pytest.mark.parametrize(
    ("size", "drawn", "dropped", "words"),
    [
        (2, {}, [], "too few"),
        (3000, GERMLINE, [], "inherited"),
        (3000, GERMLINE | {"frames": (0, 1, 2, 2)}, ["t_alt_count", "t_ref_count"], "inherited"),
    ],
)
def test_what_is_no_tumor_exome_gets_no_confident_answer(simulate, size, drawn, dropped, words):
    row = genomil.predict(simulate(size, **drawn).drop(columns=dropped)).iloc[0]
    assert (row["confident"], row["msi_call"]) == (False, "indeterminate")
    assert words in row["warnings"]
    assert pd.isna(row["msi_probability"]) and row["msi_warnings"].startswith("Not assessed.")


def test_msi_needs_both_substitutions_and_indels(simulate):
    for table, words in (
        (simulate(300), "left them out"),
        (simulate(300).assign(Tumor_Seq_Allele2="-"), "Most mutations are indels"),
    ):
        msi = genomil.score(table).explain().msi
        assert not msi.assessed and msi.ranking.empty
        assert words in " ".join(msi.withheld)


@pytest.mark.parametrize(
    ("alone", "options", "cause"),
    [
        (True, {}, "all 30 rows failed FILTER"),
        (False, {}, "none of its rows was kept (its file's were dropped for: failed FILTER)"),
        (
            None,
            {"min_vaf": 0.9},
            "none of its alterations can be used (below the lowest allele fraction: 30)",
        ),
    ],
)
def test_a_tumor_with_nothing_usable_has_no_answer_and_the_cause_comes_first(simulate, alone, options, cause):
    empty = simulate(30, seed=1).assign(
        Tumor_Sample_Barcode="empty", FILTER="PASS" if alone is None else "weak"
    )
    table = empty if alone else pd.concat([simulate(30).assign(FILTER="PASS"), empty])
    scores = genomil.score(table, sex="female", **options)
    row, explanation = scores.table.iloc[-1], scores.explain("empty")
    assert row.filter(regex="^p_|^call|probability").isna().all()
    assert row[["mutations", "confident", "differential"]].tolist() == [0, False, ""]
    assert row["warnings"] == f"Nothing to score: {cause}."
    for verdict in explanation.verdict, explanation.msi:
        assert (verdict.call, verdict.confident, verdict.withheld) == (None, False, [row["warnings"]])
        assert verdict.ranking.empty and verdict.evidence.empty
    assert "empty" not in set(scores.evidence()["sample"])


def test_a_model_of_sequences_says_that_a_file_lacks_flanks(simulate):
    row = genomil.predict(simulate(12, panel=True), model="sequence").iloc[0]
    assert row["warning_codes"] == "nothing_usable,no_flanks" and "without the bases" in row["warnings"]


def test_unfiltered_calls_get_no_confident_answer(data):
    row = genomil.predict(data.parent / "cases/mutect2_unfiltered.vcf").iloc[0]
    assert not row["confident"] and row["warning_codes"].startswith("unfiltered")
    assert "FilterMutectCalls" in row["warnings"]


def test_a_panel_is_recognized_unless_the_user_says_otherwise(simulate):
    panel = simulate(12, panel=True)
    assert genomil.predict(panel).loc[0, "input"] == "a gene panel"
    assert genomil.predict(panel, panel=False).loc[0, "input"].startswith("an exome")
    assert genomil.predict(simulate(12)).loc[0, "input"].startswith("an exome")


def test_a_gene_outside_the_named_panel_is_set_aside():
    scores = genomil.score(tumors.maf("panel"), genes=["KRAS", "TP53", "BRAF", "NOTAGENE"])
    explanation = scores.explain()
    assert set(explanation.mutations["gene"]) == {"KRAS", "TP53"}
    assert set(explanation.unused.query("gene == 'APC'")["reason"]) == {"outside_panel"}
    assert [note.code for note in scores.notes] == ["unknown_genes"]


def test_inherited_variants_are_set_aside_listed_and_can_be_put_back(data):
    report = data.parent / "cases/tso500_CombinedVariantOutput.tsv"
    first, second = (genomil.score(report, keep=keep).explain() for keep in ((), "TP53 P72R"))
    assert first.unused.set_index("name").at["TP53 P72R", "reason"] == "inherited"
    assert [note.code for note in first.notes] == ["tumor_only", "inherited"]
    assert first.summary["lab_tmb"] == 3.1
    assert set(second.mutations["name"]) - set(first.mutations["name"]) == {"TP53 P72R"}


def test_a_whole_genome_is_cut_to_its_coding_positions(simulate):
    exome = simulate(60)
    desert = simulate(6000).assign(Chromosome="13", Start_Position=range(63_000_000, 63_600_000, 100))
    whole = genomil.score(pd.concat([exome, desert])).explain()
    assert sorted(whole.mutations["start"]) == sorted(exome["Start_Position"])
    assert whole.unused["reason"].tolist() == ["noncoding"] * 6000
    assert "whole genome" in whole.summary["warnings"]


def test_the_answer_is_made_without_formalin_damage(simulate):
    clean = simulate(40, changes=("C>A", "T>C", "C>G"))
    damaged = pd.concat([clean, simulate(900, changes=("C>T",), vaf=(0.03, 0.06), seed=1)])
    with_damage, without = (genomil.predict(table).iloc[0] for table in (damaged, clean))
    assert "formalin_set_aside" in with_damage["warning_codes"] and "formalin" not in without["warning_codes"]
    assert with_damage["probability"] == pytest.approx(without["probability"], abs=1e-5)


def test_a_real_unstable_tumor_is_found_in_a_bare_vcf(data):
    assert genomil.predict(data / "files/pcgr_coad_grch37.vcf.gz").loc[0, "msi_call"] == "MSI-H"


@pytest.mark.parametrize("flanks", [True, False])
def test_uv_and_pole_hypermutation_are_not_taken_for_msi(data, gdc, flanks):
    patients = pd.read_csv(data / "tcga/patients.tsv", sep="\t", index_col="patient")
    burden = gdc["Tumor_Sample_Barcode"].value_counts()
    facts = patients.reindex(burden.index.str[:12]).set_axis(burden.index)
    melanomas = burden.index[(facts["project"] == "SKCM") & (facts["mantis"] < 0.4)][:6]
    pole = burden.index[(facts["msi"] == "MSS") & (facts["mantis"] < 0.4) & (burden > 4000)]
    assert len(pole) >= 2
    table = gdc[gdc["Tumor_Sample_Barcode"].isin([*melanomas, *pole])].drop(
        columns=[] if flanks else ["CONTEXT"]
    )
    assert "MSI-H" not in set(genomil.predict(table)["msi_call"])


def typed(text):
    return genomil.score(Upload("case.txt", text.encode())).explain()


def test_a_confident_call_quotes_its_own_types_record():
    kidney, lung = (typed(text).verdict for text in ("VHL R161*, PBRM1 R710*", "EGFR L858R, TP53 R248Q"))
    assert (kidney.confident, kidney.record_of, lung.confident, lung.record_of) == (
        True,
        "KIRC",
        True,
        "LUAD",
    )
    assert kidney.record.tumors != lung.record.tumors and lung.record.right > 0.9 * lung.record.tumors


def test_a_family_is_the_confident_call_where_its_type_is_not():
    summary = typed("EGFR A289V, TERT promoter").summary
    assert not summary["confident"] and summary["family"] == "Glioma"
    assert summary["family_probability"] == pytest.approx(summary["p_GBM"] + summary["p_LGG"], abs=1e-4)
