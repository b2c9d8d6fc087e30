import pickle

import numpy as np
import pandas as pd
import pytest

from genomil import InputError
from genomil.io.consequences import CONSEQUENCES, consequence, protein_change
from genomil.io.tsv import to_tsv
from genomil.mutations import ColumnsNeeded, Upload, read


def test_a_labs_own_sheet(mutations):
    cohort = read(Upload("Anna 7.csv", b"Gene;Chr;Pos;Ref;Alt;VAF%\nKRAS;chr12;25398284;c;t;0,8\n"))
    assert mutations(cohort) == ["Anna 7 12 25398284 C T"]
    assert cohort.table.vaf[0] == pytest.approx(0.008)


@pytest.mark.parametrize(
    "cells", [("0.4", "0.05"), ("40", "5"), ("40%", "5%"), ("0,4", "0,05"), ("40%", "0.05")]
)
def test_allele_fractions(cells, maf):
    cohort = read(maf(f"s 1 10 A C {cells[0]}", f"s 1 20 A C {cells[1]}", "s 1 30 A C NA", more="VAF"))
    np.testing.assert_allclose(cohort.table.vaf, [0.4, 0.05, np.nan], rtol=1e-6)


def test_a_total_does_not_turn_fractions_into_percent(maf):
    table = read(maf("s 1 10 A C 0.75", "s 1 20 A C 1", "Total _ _ _ _ 1.75", more="VAF")).table
    assert table.vaf.tolist() == [0.75, 1]


def test_a_missing_count_is_not_zero(maf):
    table = read(
        maf("s 1 10 A C . 10 40", "s 1 20 A C 30 _ 40", more="t_ref_count t_alt_count t_depth")
    ).table
    np.testing.assert_array_equal(
        table[["ref_count", "alt_count", "vaf"]], [[30, 10, 0.25], [30, np.nan, np.nan]]
    )


def test_a_populations_frequency_is_no_allele_fraction(maf):
    wide = " ".join(f"c{index}" for index in range(30))
    assert read(maf("s 1 10 A C 0.3", more=f"AF {wide}")).table.vaf.isna().all()


def test_unknown_columns_can_be_mapped(maf, mutations):
    source = maf("s 1 10 A C", header="Sample Chr Locus Was Is")
    with pytest.raises(ColumnsNeeded, match="Its columns: Sample, Chr, Locus, Was, Is") as caught:
        read(source)
    question = pickle.loads(pickle.dumps(caught.value))
    assert (question.file, question.missing) == ("tumors.maf", ["start", "ref", "alt"])
    assert (question.found[2], question.matched) == ("Locus", {"sample": "Sample", "chrom": "Chr"})
    assert str(question) == str(caught.value)
    mapping = {"start": "Locus", "ref": "Was", "alt": "Is"}
    assert mutations(read(source, columns=mapping)) == ["s 1 10 A C"]
    with pytest.raises(InputError, match="no column Typo"):
        read(source, columns=mapping | {"vaf": "Typo"})
    with pytest.raises(InputError, match="no field locus"):
        read(source, columns={"locus": "Locus"})


def test_a_locus_gives_chromosome_and_position(maf, mutations):
    cohort = read(maf("chr7:140,453,136 A T", "chrX:g.20-21 AC -", header="Locus Ref Alt"))
    assert mutations(cohort, "chrom start") == ["7 140453136", "X 20"]


def test_annovars_unnamed_last_columns(maf, mutations):
    source = maf(
        "1 10 10 A C stopgain het 30 PASS", header="Chr Start End Ref Alt ExonicFunc.refGene Otherinfo"
    )
    assert mutations(read(source), "start consequence") == ["10 nonsense"]


def test_chromosomes_get_one_naming(maf, mutations, account):
    names = ["chr1", "02", "23", "24", "M", "chrMT", "chrx", "3.00E+00", "NC_000004.12"]
    names += ["GL000212.1", "chr1_KI270706v1_random"]
    cohort = read(maf(*(f"s {name} {10 * index + 10} A C" for index, name in enumerate(names))))
    assert mutations(cohort, "chrom") == ["1", "2", "3", "4", "X", "X", "Y", "MT", "MT"]
    assert account(cohort)["alternate contig"] == 2


def test_the_allele_that_differs_is_the_mutation(maf, mutations, account):
    rows = "s 1 10 A A G", "s 1 20 A C A", "s 1 30 A _ T", "s 1 40 A A A", "s 1 50 G TRUE G"
    cohort = read(maf(*rows, more="Tumor_Seq_Allele1"))
    assert mutations(cohort, "start alt") == ["10 G", "20 C", "30 T", "50 T"]
    assert account(cohort)["no change from the reference"] == 1


def test_padded_alleles_are_trimmed(maf, mutations):
    cohort = read(maf("s 1 10 CA C", "s 1 20 C CTT", "s 1 30 ACGT AGGT", "s 1 40 - A", "s 1 50 GT -"))
    assert mutations(cohort, "start ref alt") == ["11 A -", "20 - TT", "31 C G", "40 - A", "50 GT -"]


def test_positions_counted_from_zero(maf, mutations):
    cohort = read(maf("s 1 9 A C 10", "s 1 19 AT - 21", "s 1 30 - G 30", more="End"))
    assert mutations(cohort, "start") == ["10", "20", "30"]
    assert "from 0" in cohort.notes[0]


def test_one_row_per_transcript_is_one_mutation(maf, mutations, account):
    rows = ["s 1 10 A C Intron _", "s 1 10 A C Missense_Mutation K3T", "s 1 10 A C Missense_Mutation K9T"]
    for order in rows, rows[::-1]:
        cohort = read(maf(*order, "s 1 10 A G Silent _", more="Variant_Classification Protein_Change"))
        assert mutations(cohort, "alt consequence protein_change") == ["C missense p.K3T", "G silent "]
        assert account(cohort)["repeated mutation"] == 2


@pytest.mark.parametrize(
    ("first", "second", "merged"),
    [
        ("_ _", "_ _", True),
        ("10 3", "19 12", True),  # within 5 reads of the mean
        ("30 10", "90 31", True),  # the same fraction
        ("_ 400", "_ 430", True),  # within 5%
        ("_ 40", "_ 70", False),
        ("50 50", "90 10", False),
    ],
)
def test_adjacent_snvs_merge_by_the_papers_rule(first, second, merged, maf, mutations):
    cohort = read(maf(f"s 1 11 C T {second}", f"s 1 10 A G {first}", more="t_ref_count t_alt_count"))
    assert mutations(cohort, "start ref alt") == (["10 AC GT"] if merged else ["10 A G", "11 C T"])


def test_a_merged_run_has_the_flanks_of_its_ends(maf, mutations, account):
    rows = "s 1 10 C T GGGGGCATTTT", "s 1 11 A G GGGGCATTTTT", "s 1 12 T C GGGCATTTTTA", "t 1 13 T C _"
    cohort = read(maf(*rows, more="CONTEXT"))
    assert mutations(cohort, "sample five ref alt three") == ["s GGGGG CAT TGC TTTTA", "t  T C "]
    assert account(cohort)["merged with an adjacent SNV"] == 2


def test_a_site_with_two_mutations_joins_no_run(maf):
    assert len(read(maf("s 1 10 A G", "s 1 10 A T", "s 1 11 C T")).table) == 3


@pytest.mark.parametrize(
    ("expected", "words"),
    {
        "missense": "Missense_Mutation|missense_variant&splice_region_variant|nonsynonymous SNV",
        "nonsense": "Nonsense_Mutation|stop_gained|stopgain",
        "silent": "Silent|splice_region_variant,synonymous_variant|synonymous SNV",
        "frameshift": "Frame_Shift_Del|frameshift_variant|frameshift insertion",
        "inframe": "In_Frame_Ins|disruptive_inframe_deletion|nonframeshift deletion",
        "splice": "Splice_Site|splice_donor_variant&intron_variant|splicing|Essential splice",
        "start_stop": "Nonstop_Mutation|Translation_Start_Site|start_lost|stoploss|Start_Codon_SNP",
        "noncoding": "3'UTR|IGR|Splice_Region|De_novo_Start_InFrame|splice_donor_5th_base_variant",
        "unknown": "|protein_protein_contact|Targeted_Region",
    }.items(),
)
def test_one_vocabulary_of_consequences(expected, words):
    assert {CONSEQUENCES[consequence(word)] for word in words.split("|")} == {expected}


def test_protein_changes_get_one_form():
    spelled = (
        "V600E",
        "p.(Val600Glu)",
        "ENSP00000288602.6:p.Val600Glu",
        "BRAF:NM_004333:exon15:c.T1799A:p.V600E",
    )
    assert {protein_change(text) for text in spelled} == {"p.V600E"}
    assert [protein_change(text) for text in ("p.Thr148%3D", ".", "NULL", "12")] == ["p.T148=", "", "", ""]


def test_germline_and_failed_rows_are_dropped(maf, mutations, account):
    filters = ["PASS", ".", "_", "wga", "native_wga_mix", "oxog", "oxog,wga"]
    rows = [f"s 1 {10 * index + 10} A C {word} Somatic" for index, word in enumerate(filters)]
    cohort = read(maf(*rows, "g 2 10 A C PASS Germline", more="FILTER Mutation_Status"))
    assert mutations(cohort, "start") == ["10", "20", "30", "40", "50"]
    assert account(cohort) == {"read": 8, "kept": 5, "failed FILTER": 2, "germline": 1}
    assert cohort.samples == ["s", "g"]
    assert cohort.origins.germline.tolist() == [False, True]


def test_an_unmatched_normal_is_recognized(maf):
    cohort = read(maf("a 1 10 A C Unmatched_Normal", "b 1 10 A C b-N", more="Matched_Norm_Sample_Barcode"))
    assert cohort.origins.tumor_only.tolist() == [True, False]


def test_rows_that_cannot_be_read(maf, account):
    cohort = read(maf("s 1 10 A C", "s 1 soon A C", "s 1 30 A Q", "s 1 -4 A C", "s 1 4.5 A C"))
    assert account(cohort) == {"read": 5, "kept": 1, "no chromosome or position": 3, "malformed allele": 1}
    with pytest.raises(InputError, match=r"cannot be read as mutations.*ref 'Val'"):
        read(maf("s 1 10 Val Glu"))


def test_a_header_alone_is_a_tumor_with_no_mutations(maf):
    cohort = read(maf(more="CONTEXT t_alt_count NCBI_Build FILTER"))
    assert (cohort.samples, len(cohort.table)) == (["tumors"], 0)
    assert cohort.table.dtypes.astype(str).equals(read(maf("s 1 10 A C")).table.dtypes.astype(str))


def test_any_column_can_be_carried(maf):
    source = maf("s 1 20 A C 0,5 high", "s 1 10 A C . 7", more="CCF Impact")
    table = read(source, keep=["CCF", "Impact"]).table
    np.testing.assert_array_equal(table.CCF, [np.nan, 0.5])
    assert table.Impact.tolist() == ["7", "high"]
    with pytest.raises(InputError, match="no column Absent"):
        read(source, keep=["Absent"])


def test_the_table_reads_back_as_itself(maf):
    rows = "s 1 10 C T GGGGGCATTTT 9 3 Silent", "t X 20 - A CCCCCCTTTTT _ _ _"
    table = read(maf(*rows, more="CONTEXT t_ref_count t_alt_count Consequence")).table
    pd.testing.assert_frame_equal(read(Upload("again.tsv", to_tsv(table))).table, table)


def test_calls_that_validation_refuted_are_dropped_and_counted(maf, mutations, account):
    statuses = ["Somatic Valid", "None _", "None Invalid", "Post-transcriptional_modification Valid"]
    rows = [f"s 1 {10 * place} A C {words}" for place, words in enumerate(statuses, 1)]
    cohort = read(maf(*rows, more="Mutation_Status Validation_Status"))
    assert mutations(cohort, "start") == ["10", "20"]
    assert account(cohort)["failed validation"] == 2
