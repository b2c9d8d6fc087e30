import pandas as pd
import pytest

import genomil

GERMLINE = {"changes": ("C>T", "C>T", "T>C", "T>C", "C>G"), "vaf": (0.5, 0.45, 0.55, 1)}


@pytest.mark.parametrize(
    ("size", "drawn", "dropped", "words"),
    [
        (4, {}, [], "too few"),
        (3000, GERMLINE, [], "inherited"),
        (3000, GERMLINE | {"frames": (0, 1, 2, 2)}, ["t_alt_count", "t_ref_count"], "inherited"),
    ],
)
def test_what_is_no_tumor_exome_gets_no_confident_answer(simulate, size, drawn, dropped, words):
    row = genomil.predict(simulate(size, **drawn).drop(columns=dropped)).iloc[0]
    assert (row["confident"], row["msi_call"]) == (False, "indeterminate")
    assert words in row["warnings"]


def test_msi_needs_both_substitutions_and_indels(simulate):
    for table, words in (
        (simulate(300), "left them out"),
        (simulate(300).assign(Tumor_Seq_Allele2="-"), "Most mutations are indels"),
    ):
        msi = genomil.score(table).explain().msi
        assert not msi.confident
        assert words in " ".join(msi.withheld)


def test_a_tumor_with_every_row_dropped_is_still_listed(simulate):
    failed = simulate(30, seed=1).assign(Tumor_Sample_Barcode="failed", FILTER="weak_evidence")
    scores = genomil.score(pd.concat([simulate(30).assign(FILTER="PASS"), failed]))
    assert scores.table[["sample", "mutations"]].to_numpy().tolist() == [["new", 30], ["failed", 0]]
    assert not scores.explain("failed").verdict.confident


def test_a_panel_is_recognized_unless_the_user_says_otherwise(simulate):
    panel = simulate(12, panel=True)
    assert genomil.predict(panel).loc[0, ["input", "msi_call"]].tolist() == ["a gene panel", "indeterminate"]
    assert genomil.predict(panel, panel=False).loc[0, "input"].startswith("an exome")
    assert genomil.predict(simulate(12)).loc[0, "input"].startswith("an exome")


def test_a_whole_genome_is_cut_to_its_coding_positions(simulate):
    exome = simulate(60)
    desert = simulate(6000).assign(Chromosome="13", Start_Position=range(63_000_000, 63_600_000, 100))
    whole, alone = (genomil.predict(table).iloc[0] for table in (pd.concat([exome, desert]), exome))
    assert (whole["mutations"], whole["probability"]) == (60, pytest.approx(alone["probability"]))
    assert "whole genome" in whole["warnings"]


def test_formalin_damage_is_recognized_and_never_makes_a_confident_call(simulate):
    clean = simulate(40, changes=("C>A", "T>C", "C>G"))
    damaged = pd.concat([clean, simulate(900, changes=("C>T",), vaf=(0.03, 0.06), seed=1)])
    row = genomil.predict(damaged).iloc[0]
    assert "formalin" in row["warnings"] and not row["confident"]
    assert "formalin" not in genomil.predict(clean).loc[0, "warnings"]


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
