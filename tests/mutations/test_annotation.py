import pickle

import numpy as np
import pandas as pd
import pytest

from genomil import InputError
from genomil.genome import BUILDS, CHROMOSOMES, chromosome_sizes, coding_positions, genes, reverse_complement
from genomil.mutations import BuildNeeded, annotate, read

HOTSPOTS = {
    "BRAF 600 1 -1 7:140": ("7", 140453136, 140753336),
    "IDH1 132 1 -1 2:208": ("2", 209113112, 208248388),
    "KRAS 12 1 -1 12:25": ("12", 25398284, 25245350),
    "TP53 175 1 -1 17:7": ("17", 7578406, 7675088),
    "PIK3CA 1047 1 1 3:179": ("3", 178952085, 179234297),
    "EGFR 858 1 1 7:55": ("7", 55259515, 55191822),
}


@pytest.mark.parametrize("build", BUILDS)
def test_the_position_decides_the_gene(build, maf, mutations):
    rows = [f"s {chrom} {places[BUILDS.index(build)]} A C 1-Mar" for chrom, *places in HOTSPOTS.values()]
    cohort = annotate(read(maf(*rows, more="Hugo_Symbol")))
    assert set(mutations(cohort, "gene codon frame strand bin")) == set(HOTSPOTS)
    assert cohort.origins.build.tolist() == [build]


def test_every_gene_is_annotated_alike_on_both_builds():
    table = genes()
    offsets = np.random.default_rng(0).integers(table.coding_length)
    found = []
    for build in BUILDS:
        start = coding_positions(table.gene, offsets, build=build)
        rows = pd.DataFrame({"sample": "s", "chrom": table.chrom, "pos": start, "ref": "A", "alt": "-"})[
            start > 0
        ]
        annotated = annotate(read(rows)).table.astype({"gene": str}).sort_values("gene", ignore_index=True)
        found.append(annotated[["gene", "codon", "frame", "bin", "consequence"]])
    pd.testing.assert_frame_equal(*found)
    expected = pd.Series(offsets, table.gene)[found[0].gene].to_numpy()
    np.testing.assert_array_equal(3 * (found[0].codon - 1) + found[0].frame, expected)
    assert len(expected) > 0.99 * len(table)


# KRAS is on the minus strand. On GRCh37 its start codon is 25398316-8, in an exon that ends at 25398208.
@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ("25398284 C - Silent", "True frameshift 12"),
        ("25398283 ACC - Intron", "True inframe 12"),
        ("25398284 - TT _", "True frameshift 12"),
        ("25398208 C T Silent", "True silent 37"),
        ("25398208 C T Splice_Site", "True unknown 37"),
        ("25398207 C T Intron", "True splice 0"),
        ("25398206 A T _", "True splice 0"),
        ("25398205 T A Splice_Site", "False noncoding 0"),
        ("25398204 TTAC - _", "True splice 0"),
        ("25398207 CC - Frame_Shift_Del", "True splice 37"),
        ("25398207 - A _", "True frameshift 37"),
        ("25398206 - A _", "True splice 0"),
        ("25398205 - A _", "False noncoding 0"),
        ("25398317 A G Missense_Mutation", "True start_stop 1"),
        ("25398318 TTT - _", "True start_stop 1"),
        ("25398319 T A Missense_Mutation", "False noncoding 0"),
    ],
)
def test_consequences_from_the_gene_model(change, expected, maf, mutations):
    cohort = annotate(read(maf(f"s 12 {change} 37", more="Variant_Classification Build")))
    assert mutations(cohort, "coding consequence codon") == [expected]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["7 140453136 A T ATTTCACTGTA _"], "missense p.V600E"),
        (["7 140453135 C T GATTTCACTGT _"], "silent p.V600="),
        (
            ["7 140453136 A T ATTTCACTGTA Missense", "7 140453137 C T TTTCACTGTAG Missense"],
            "missense p.V600K",
        ),
        (["3 178952085 A G TGCACATCATG _"], "missense p.H1047R"),
        (["17 7578212 G A GTGTCGAAAAG _"], "nonsense p.R213*"),
        (["7 140453136 A T _ _"], "unknown "),
    ],
)
def test_flanks_give_the_amino_acids(rows, expected, maf, mutations):
    cohort = annotate(read(maf(*(f"s {row}" for row in rows), more="CONTEXT Consequence"), build="hg19"))
    assert mutations(cohort, "consequence protein_change") == [expected]


def test_a_codon_that_an_intron_splits_is_not_translated(maf, mutations):
    # TP53's codon 187 has one base in one exon and two in the next.
    position = coding_positions(["TP53"], [186 * 3])[0]
    cohort = annotate(
        read(maf(f"s 17 {position} C T {reverse_complement('GCGATGGTGAG')}", more="CONTEXT"), build="38")
    )
    assert mutations(cohort, "codon consequence") == ["187 unknown"]


def test_files_of_both_builds_read_together(maf, exome):
    cohort = annotate(read([maf(*exome(build, build), name=build) for build in BUILDS]))
    assert cohort.origins.build.tolist() == list(BUILDS)
    assert cohort.table.coding.all()
    assert annotate(cohort).table.equals(cohort.table)


def test_an_unsettled_build_is_asked_for(maf, exome):
    source = maf("s 1 5000 A C", "s 2 5000 A C", name="few.maf")
    with pytest.raises(BuildNeeded, match="does not say which genome build") as caught:
        annotate(read(source))
    assert pickle.loads(pickle.dumps(caught.value)).file == "few.maf"
    cohort = annotate(read([source, maf(*exome("GRCh38", "t"))], build="37"))
    assert cohort.origins.build.tolist() == ["GRCh37", "GRCh38"]


def test_a_genes_name_settles_the_build_of_one_mutation(maf):
    assert annotate(read(maf("s 7 140753336 A T BRAF", more="Gene"))).origins.build.tolist() == ["GRCh38"]


def test_builds_that_disagree(maf, exome):
    misstated = maf(*(f"{row} hg19" for row in exome("GRCh38")), more="NCBI_Build")
    with pytest.raises(BuildNeeded, match="says that it is on GRCh37, but its positions fit GRCh38"):
        annotate(read(misstated))
    assert annotate(read(misstated, build="GRCh38")).table.coding.all()
    with pytest.raises(BuildNeeded, match=r"given as GRCh37.*positions fit GRCh38"):
        annotate(read(maf(*exome("GRCh38")), build="GRCh37"))
    with pytest.raises(InputError, match="must be GRCh37 or GRCh38"):
        read(misstated, build="mm10")


@pytest.mark.parametrize("majority", [12, 100])
def test_a_file_that_mixes_builds_unsaid_is_refused(majority, maf, exome):
    with pytest.raises(InputError, match=r"mixes builds.*old fit GRCh37.*new fit GRCh38"):
        annotate(read(maf(*exome("GRCh37", "old", majority), *exome("GRCh38", "new"))))


def test_other_genomes_are_refused(maf, vcf):
    with pytest.raises(InputError, match=r"not on the human genome.*GRCm38"):
        annotate(read(maf("s 1 5000 A C GRCm38", more="NCBI_Build")))
    with pytest.raises(InputError, match=r"not on the human genome.*300,000 bases"):
        annotate(read(vcf("1 10 A C . .", meta=["contig=<ID=1,length=300000>"]), build="GRCh37"))
    elsewhere = maf(*(f"s 1 {9 * index + 1} A C Silent" for index in range(30)), more="Consequence")
    with pytest.raises(InputError, match="another build, or from another species"):
        annotate(read(elsewhere, build="GRCh37"))


@pytest.mark.parametrize("line", ["contig=<ID=chr1,length=248956422>", "reference=file:///GRCh38.d1.vd1.fa"])
def test_a_vcfs_header_gives_its_build(line, vcf):
    assert annotate(read(vcf("1 5000 A C . .", meta=[line]))).origins.build.tolist() == ["GRCh38"]


@pytest.mark.parametrize("build", BUILDS)
def test_a_whole_genome(build):
    rng, sizes = np.random.default_rng(3), np.array(list(chromosome_sizes(build).values()))
    chrom = rng.choice(24, 5000, p=sizes / sizes.sum())
    rows = {
        "chrom": np.array(CHROMOSOMES)[chrom],
        "pos": rng.integers(1, sizes[chrom]),
        "ref": "A",
        "alt": "C",
    }
    cohort = annotate(read(pd.DataFrame(rows)))
    assert cohort.origins.build.tolist() == [build]
    assert len(cohort.table) == 5000
    assert 0.005 < cohort.table.coding.mean() < 0.02


def test_a_tumor_with_no_mutations_needs_no_build(maf):
    assert annotate(read(maf())).table.coding.tolist() == []
