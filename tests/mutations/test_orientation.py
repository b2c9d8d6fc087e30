import pytest

from genomil import InputError
from genomil.genome import coding_positions
from genomil.mutations import ColumnsNeeded, annotate, read


def annotated(source, **options):
    return annotate(read(source, build="GRCh37", **options))


def test_swapped_columns_are_told_by_a_hotspot(maf, mutations):
    source = maf("s 12 25398284 T C", "s 1 5000000 A G")
    with pytest.raises(ColumnsNeeded, match="are swapped: it has T>C at 12:25398284, where the genome has C"):
        annotated(source)
    swapped_back = annotated(source, columns={"ref": "Tumor_Seq_Allele2", "alt": "Reference_Allele"})
    assert mutations(swapped_back, "ref alt") == ["G A", "C T"]


def test_swapped_columns_are_told_by_the_gene_models(maf):
    """Each start codon begins with an A, and these genes are on the plus strand."""
    genes = {"NF1": 17, "PTEN": 10, "APC": 5, "RB1": 13}
    sites = list(zip(genes.values(), coding_positions(list(genes), [0] * 4, build="GRCh37"), strict=True))
    assert len(annotated(maf(*(f"s {chrom} {start} A C" for chrom, start in sites))).table) == 4
    with pytest.raises(ColumnsNeeded, match="swapped"):
        annotated(maf(*(f"s {chrom} {start} C A" for chrom, start in sites)))


def test_swapped_columns_are_told_by_the_protein_changes(maf):
    starts = coding_positions(["TTN"] * 4, [301, 601, 901, 1201], build="GRCh37")
    assert len(annotated(maf(*(f"s 2 {start} C T G9D" for start in starts), more="HGVSp")).table) == 4
    with pytest.raises(ColumnsNeeded, match="swapped"):
        annotated(maf(*(f"s 2 {start} T C G9D" for start in starts), more="HGVSp"))


def test_alleles_on_the_genes_strand_are_refused(maf):
    with pytest.raises(InputError, match=r"on the gene's strand.*G>A at 12:25398284, where the genome has C"):
        annotated(maf("s 12 25398284 G A", "s 3 178936091 G A"))


def test_a_strand_column_may_be_the_genes_alone(maf, mutations):
    cohort = annotated(maf("s 12 25398284 C T -", "s 17 7577538 C T -", more="Strand"))
    assert (mutations(cohort, "ref alt"), cohort.notes) == (["C T", "C T"], [])


def test_the_minus_strands_indels_and_flanks_turn_too(maf, mutations):
    rows = "s 12 25398284 G A - AGCTGGTGGCG", "s 17 7577500 AAC - - _"
    cohort = read(maf(*rows, more="Strand CONTEXT"))
    assert mutations(cohort, "five ref alt three") == ["CGCCA C T CAGCT", " GTT - "]
