import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from genomil.genome import coding_positions, genes
from genomil.genome.panels import cancer_genes, panels
from genomil.mutations import Upload, annotate, read
from genomil.mutations.screening import screen
from genomil.mutations.simulated_germline import with_simulated_germline

PANEL = sorted(panels()["IMPACT341"].genes - {"DNMT3A", "TET2", "ASXL1", "JAK2"})
OTHERS = [gene for gene in genes().gene[genes().coding_length > 900] if gene not in cancer_genes()]


def rows(names, change="C>A", vaf=0.3, codon=50, sample="t", **more):
    """A missense change in each of these genes."""
    offsets = 3 * (np.broadcast_to(codon, len(names)) - 1)
    table = {
        "Tumor_Sample_Barcode": sample,
        "Chromosome": genes().set_index("gene").chrom[names].to_numpy(),
        "Start_Position": coding_positions(names, offsets),
        "Reference_Allele": change.split(">")[0],
        "Tumor_Seq_Allele2": change.split(">")[1],
        "Variant_Classification": "Missense_Mutation",
        "t_alt_count": round(500 * vaf),
        "t_ref_count": 500 - round(500 * vaf),
    }
    return pd.DataFrame(table | more).query("Start_Position > 0")


def cohort(*parts, beside=()):
    text = pd.concat(parts).to_csv(sep="\t", index=False)
    return annotate(read([Upload("tumors.maf", text.encode()), *beside], build="GRCh38"))


def set_aside(tumors, **options):
    reasons = screen(tumors, **options).excluded
    assert reasons.index.equals(tumors.alterations.index)
    return sorted(f"{gene} {why}" for gene, why in zip(tumors.alterations.gene, reasons, strict=True) if why)


@pytest.mark.parametrize(
    ("inside", "outside", "assay"),
    [(1, 0, "panel"), (2, 0, "panel"), (9, 1, "panel"), (2, 1, "exome"), (5, 40, "exome")],
)
def test_few_mutations_in_cancer_genes_are_a_panel(inside, outside, assay):
    tumors = cohort(rows(PANEL[:inside] + OTHERS[:outside]))
    assert screen(tumors).tumors.assay["t"] == assay
    assert screen(tumors, panel=False).tumors.assay["t"] == "exome"


def test_the_panel_is_recognized_only_where_its_genes_show_it():
    for name in "TSO500", "IMPACT341", "FoundationOneCDx":
        found = screen(cohort(rows(sorted(panels()[name].genes)[::2]))).tumors.loc["t"]
        assert (found.panel, found.megabases) == (name, panels()[name].megabases)
    found = screen(cohort(rows(["KRAS", "TP53"]))).tumors.loc["t"]
    assert (found.panel, found.tmb) == ("", 2 / panels()["IMPACT468"].megabases)


def test_a_named_panel_leaves_other_genes_out():
    calls = Upload("calls.tsv", b"sample\tgene\tcall\nt\tMYC\tamplification\nt\tKRAS\tamplification\n")
    tumors = cohort(rows(["KRAS", "APC"]), beside=[calls])
    assert set_aside(tumors, genes=["KRAS", "TP53"]) == ["APC outside_panel", "MYC outside_panel"]


def test_without_a_normal_inherited_variants_are_set_aside_and_can_be_put_back():
    somatic = cohort(rows(["KRAS", "TP53", "SMAD4", "NOTCH3"], vaf=0.2))
    assert not screen(somatic).tumors.tumor_only["t"]
    mixed = with_simulated_germline(somatic, seed=1, imbalance=0)
    found, simulated = screen(mixed), mixed.table.simulated
    assert found.tumors.loc["t", ["assay", "tumor_only", "germline"]].tolist() == ["panel", True, False]
    assert (found.excluded[~simulated] == "").all() and simulated.sum() > 300
    assert (found.excluded[simulated] != "inherited").sum() <= 1
    row = found.excluded.index[found.excluded == "inherited"][0]
    assert screen(mixed, keep=[row]).excluded[row] == ""
    assert screen(replace(mixed, table=mixed.table[simulated])).tumors.germline["t"]


def test_population_frequencies_and_fractions():
    people = rows(["ATR", "FAT1", "ROS1"], vaf=0.5, gnomAD_AF=0.02)
    rare = rows(["NOTCH2"], vaf=0.7, gnomAD_AF=0.0002), rows(["NOTCH3"], vaf=0.1, gnomAD_AF=0.0002)
    private = rows(["KDR", "TP53"], vaf=0.5), rows(["FLT4"], vaf=1)
    assert set_aside(cohort(people, *rare, *private)) == [
        f"{gene} inherited" for gene in ("ATR", "FAT1", "FLT4", "KDR", "NOTCH2", "ROS1")
    ]
    assert set_aside(cohort(*rare, *private)) == []


def test_without_fractions_a_panels_passengers_go_and_its_drivers_stay():
    somatic = cohort(rows(["KRAS"], "C>T", codon=12), rows(["TP53"]))
    mixed = with_simulated_germline(somatic, seed=1, fractions=False)
    found = screen(mixed)
    left = mixed.table[found.excluded == ""]
    assert left.gene[~left.simulated].tolist() == ["KRAS", "TP53"] and left.simulated.sum() <= 1
    assert not found.tumors.germline["t"]


def test_private_variants_alone_show_a_missing_normal():
    found = screen(cohort(rows(PANEL[110:120], vaf=0.49), rows(["KRAS", "TP53"], vaf=0.2)))
    assert found.tumors.tumor_only["t"] and (found.excluded == "").sum() == 2


def test_formalin_damage_is_told_from_sunlight_and_from_few_tumor_cells():
    faint = rows(PANEL[100:130], "C>T", vaf=0.04)
    found = screen(cohort(faint, rows(["KRAS", "TP53"])))
    assert found.tumors.formalin["t"] and (found.excluded == "formalin").sum() == len(faint)
    assert set_aside(cohort(faint, rows(["KRAS", "TP53"], vaf=0.05))) == []
    assert set_aside(cohort(faint, rows(["KRAS", "TP53"]), rows(["ATR", "KDR"], "CC>TT", vaf=0.04))) == []


def test_many_changes_in_one_gene_count_as_one():
    eleven = rows(["APC"] * 11, codon=np.arange(100, 1200, 100))
    assert set_aside(cohort(eleven, rows(["BRAF", "NF1"]))) == ["APC clustered"] * 10
    assert set_aside(cohort(eleven[:3], rows(["KRAS"]))) == []
    assert set_aside(cohort(eleven[:5], rows(PANEL[30:]))) == []


def test_a_lone_dnmt3a_mutation_may_be_the_bloods():
    assert set_aside(cohort(rows(["DNMT3A"]))) == ["DNMT3A blood"]
    assert set_aside(cohort(rows(["DNMT3A", "NPM1"]))) == []


def test_calls_on_a_read_or_two_are_unfiltered():
    tumors = screen(cohort(rows(OTHERS[:80], vaf=0.004))).tumors
    assert tumors.unfiltered["t"]
    assert tumors.tmb.isna()["t"]


def test_real_panels(data):
    table = pd.read_parquet(data / "panels/mutations.parquet")
    table = table[table.Tumor_Sample_Barcode.isin(table.Tumor_Sample_Barcode.unique()[::40])]
    table.to_parquet(file := io.BytesIO())
    matched = annotate(read(Upload("panels.parquet", file.getvalue())))
    found = screen(matched)
    assert set(found.tumors.assay) == {"panel"} and found.tumors.tumor_only.mean() < 0.005
    assert (found.excluded != "").mean() < 0.03

    mixed = with_simulated_germline(matched, common=0.1)
    together = screen(mixed)
    assert together.tumors.tumor_only.all()
    assert (together.excluded[mixed.table.simulated] == "").sum() < len(mixed.samples)
    for sample in mixed.samples[::60]:
        alone = screen(mixed.select(sample, renumber=False))
        assert alone.excluded.equals(together.excluded[alone.excluded.index])
        assert alone.tumors.loc[sample].equals(together.tumors.loc[sample])
