"""Small files in the forms that callers, annotators and labs write."""

from pathlib import Path

import pytest

from genomil.mutations import annotate, read

CASES = Path(__file__).with_name("cases")
EXPECTED = {
    "ion_absent_hotspots.vcf": "Lung_17 EGFR T>G 0.3",
    "ion_flow_counts.vcf": "Lung_18 EGFR GGAATTAAGAGAAGC>- 0.4, Lung_18 EGFR T>G 0.3, Lung_18 TP53 ->C 0.4",
    "two_tumors_one_normal.vcf": "Met_4 BRAF A>T 0.33, Primary_4 BRAF A>T 0.25",
    "mutect2_three_tumors.vcf": "Met_A BRAF A>T 0.33, Met_A KRAS C>T 0.33, Met_B BRAF A>T 0.5, "
    "Primary BRAF A>T 0.25, Primary KRAS C>T 0.25",
    "mutect2_as_filter.vcf": "Liver_1 KRAS C>T 0.36",
    "octopus_af_only.vcf": "ovary9 BRAF A>T 0.2, ovary9 TP53 C>T 0.1",
    "lofreq_info.vcf": "lofreq_info BRAF A>T 0.25, lofreq_info KRAS C>T 0.1",
    "annovar_vcfinput.hg19_multianno.txt": "annovar_vcfinput.hg19_multianno BRAF A>T 0.25, "
    "annovar_vcfinput.hg19_multianno KRAS C>T 0.25",
    "missense_with_dash.maf": "S1 PIK3CA G>A nan, S1 EGFR T>G nan, S1 BRAF A>T nan, S1 KRAS C>T nan, "
    "S1 TP53 C>T nan",
    "minus_strand.maf": "S1 NRAS T>C nan, S1 IDH1 C>T nan, S1 PIK3CA G>A nan, S1 APC C>T nan, "
    "S1 EGFR T>G nan, S1 BRAF A>T nan, S1 KRAS C>T nan, S1 TP53 C>T nan",
    "two_patients_by_accession.csv": "S27-1 APC C>T nan, S27-1 KRAS C>T nan, S27-1 TP53 C>T nan, "
    "S27-2 IDH1 C>T nan, S27-2 TP53 G>A nan",
    "cosmic_v102.tsv": "Mel_1 NRAS T>C nan, Mel_1 PIK3CA G>A nan, Mel_1 EGFR T>G nan, Mel_1 BRAF A>T nan, "
    "Mel_1 KRAS C>T nan, Mel_1 TP53 C>T nan",
    "locus_and_change.tsv": "M-12 BRAF A>T 0.31, M-12 TP53 C>T 0.22",
    "foundation.xml": "Panc_22 KRAS C>T 0.24, Panc_22 TP53 C>T 0.31",
    "tso500_CombinedVariantOutput.tsv": "Lung_31 EGFR G>A 0.49, Lung_31 TP53 C>T 0.21, Lung_31 TP53 G>C 0.62",
}


@pytest.mark.parametrize("name", EXPECTED)
def test_each_file_gives_its_mutations(name):
    table = annotate(read(CASES / name, build="GRCh37")).table
    found = [f"{row.sample} {row.gene} {row.ref}>{row.alt} {row.vaf:.2g}" for row in table.itertuples()]
    assert ", ".join(found) == EXPECTED[name]


def test_deepsomatics_homozygous_calls_are_somatic():
    cohort = read(CASES / "deepsomatic_hom.vcf")
    assert (len(cohort.table), cohort.origins.germline.item()) == (8, False)


def test_muses_first_four_tiers_pass(account):
    assert account(read(CASES / "muse_tiers.vcf")) == {"read": 6, "kept": 5, "failed FILTER": 1}


def test_unfiltered_calls_name_the_missing_step():
    cohort = read(CASES / "mutect2_unfiltered.vcf")
    assert cohort.origins.unfiltered.item()
    assert [(note.code, "FilterMutectCalls" in note) for note in cohort.notes] == [("unfiltered", True)]


def test_gnomads_frequency_is_the_populations():
    table = read(CASES / "annovar_gnomad_af.hg19_multianno.txt").table
    assert table.vaf.isna().all()
    assert table.population_af.tolist() == pytest.approx([0.00003] * 4)
