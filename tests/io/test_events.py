import pandas as pd
import pytest

from genomil import InputError
from genomil.mutations import annotate, read
from tests.alterations import named, table


def segments(source, **options):
    events = annotate(read(source, **options)).events
    rows = events[["sample", "chrom", "start", "end", "log2"]].itertuples(index=False)
    return [f"{sample} {chrom}:{start}-{end} {log2:.2f}" for sample, chrom, start, end, log2 in rows]


@pytest.mark.parametrize(
    "header",
    [
        "ID chrom loc.start loc.end num.mark seg.mean",
        "Sample Chromosome Start End Num_Probes Segment_Mean",
        "GDC_Aliquot Chromosome Start End Num_Probes Segment_Mean",
        "'ID chrom loc.start loc.end num.mark seg.mean",
        "#Track Chr Start~Position End~Position Markers Seg.CN",
        "SAMPLE CONTIG START END NUM_POINTS_COPY_RATIO MEAN_LOG2_COPY_RATIO",
    ],
)
def test_seg_files(header):
    source = table(
        header, "t chr8 1000 9e+06 12 0.58", "t 23 1 500 3 -1", "t GL000192.1 1 9 1 1", "t 9 1 9 1 NA"
    )
    assert segments(source) == ["t 8:1000-9000000 0.58", "t X:1-500 -1.00"]
    assert read(source).summary() == [
        "events.tsv: 4 rows read, 2 kept, 2 dropped (alternate contig: 1, no copy number: 1)"
    ]


@pytest.mark.parametrize(
    "rows",
    [
        ["chromosome start end gene log2 depth probes weight", "chr8 999 5000 MYC,PVT1 1 80 9 7.1"],
        ["chromosome start end copyNumber bafCount observedBAF", "8 1000 5000 4.0 12 0.5"],
        ["chrom seg num.mark nhet cnlr.median mafR start end cf.em tcn.em", "8 1 9 2 1.0 0 1000 5000 0.6 6"],
        ["chr startpos endpos nMajor nMinor", "8 1000 5000 3 1"],
    ],
    ids=["CNVkit", "PURPLE", "FACETS", "ASCAT"],
)
def test_callers_share_one_scale(rows):
    assert segments(table(*rows, name="p1.call.cns")) == ["p1 8:1000-5000 1.00"]


@pytest.mark.parametrize(("column", "values"), [("copyNumber", (4, 8)), ("Segment_Mean", (1, 2))])
def test_copies_compare_with_the_tumors_own_ploidy(column, values):
    genome = [f"a {chrom} 1 170000000 {values[0]}" for chrom in [1, 2, 3, 4, 5, 6] * 2]
    rows = [f"sample chrom start end {column}", *genome, f"a 8 1 900 {values[1]}"]
    assert {row[-4:] for row in segments(table(*rows))} == {"0.00", "1.00"}
    assert segments(table(*rows, "b 8 1 900 0.5"))[:-1] == segments(table(*rows))


def test_segments_of_either_build_are_placed_on_grch38():
    # Each tumor's last segment ends where only its own build has a chromosome.
    rows = [
        "old 7 140433000 140625000 1",
        "old 9 1 141000000 0",
        "new 7 140733200 140925200 1",
        "new 17 1 83000000 0",
    ]
    cohort = annotate(read(table("sample chrom start end log2", *rows)))
    assert cohort.events[cohort.events.chrom == "7"].start38.tolist() == pytest.approx(
        [140733200] * 2, abs=200
    )
    assert not cohort.notes
    unsure = table("sample chrom start end log2", rows[0])
    assert [note.code for note in annotate(read(unsure)).notes] == ["segments_build"]
    assert annotate(read(unsure, build="hg38")).events.start38.tolist() == [140433000]
    with pytest.raises(InputError, match="not on the human genome"):
        annotate(read(table("sample chrom start end log2", "mouse 14 1 124900000 0")))


def test_a_table_of_gene_calls():
    calls = [
        "a HER2 Amp",
        "a MLL2 deep~deletion",
        "a MYC gain",
        "a PTEN loss",
        "a ERBB2 amplification",
        "a Zzz9 amp",
    ]
    source = table("Sample Gene Call", *calls, "b PTEN loss", "c PTEN neutral")
    assert named(source) == ["a: ERBB2 amplification", "a: KMT2D deletion", "b: PTEN deletion"]
    cohort = read(source)
    assert cohort.origins.has_copy_number.to_dict() == {"a": True, "b": True, "c": True}
    assert [note.code for note in cohort.notes] == ["low_level_calls", "unknown_gene"]
    with pytest.raises(InputError, match="not understood: hmm"):
        read(table("Sample Gene Call", "a MYC hmm"))


@pytest.mark.parametrize(
    "rows",
    [
        ["Hugo_Symbol Entrez_Gene_Id Sample_Id Value", "MYC 1 a 2", "PTEN 2 a -2", "RB1 3 a -1"],
        ["sample gene copy_number", "a MYC 14", "a PTEN 0", "a RB1 2"],
        ["sample gene copy_number", "a MYC amplified", "a PTEN homozygous~deletion"],
        ["sample gene alteration", "a MYC AMP", "a PTEN HOMDEL"],
        ["Hugo_Symbol Entrez_Gene_Id a b", "MYC 1 2 0", "PTEN 2 -2 NA", "RB1 3 -1 1"],
        ["Gene~Symbol Locus~ID Cytoband a", "MYC 1 8q24 2.0", "PTEN 2 10q23 -1.5"],
    ],
)
def test_gene_calls_in_other_layouts(rows):
    assert named(table(*rows)) == ["a: MYC amplification", "a: PTEN deletion"]


def test_a_matrix_names_the_samples_that_were_assayed():
    assert read(table("Hugo_Symbol a b c", "MYC 2 0 NA")).samples == ["a", "b"]
    with pytest.raises(InputError, match=r"values such as 0\.31"):
        read(table("Hugo_Symbol a b", "MYC 0.31 0"))


@pytest.mark.parametrize(
    "rows",
    [
        ["sample gene_a gene_b", "p ALK EML4", "p EML4 ALK"],
        [
            "Sample_Id SV_Status Site1_Hugo_Symbol Site2_Hugo_Symbol",
            "p SOMATIC EML4 ALK",
            "p GERMLINE BRCA2 _",
        ],
        [
            "#gene1 gene2 breakpoint1 type confidence",
            "EML4 ALK 2:42522656 inversion high",
            "MYC PVT1 8:1 duplication low",
            "SLC45A3 ELK4 1:1 deletion/read-through medium",
            "A2M(120),PZP(9) TPM3(5) 1:1 translocation high",
        ],
        ["#FusionName JunctionReadCount LeftGene RightGene", "EML4--ALK 9 EML4^ENSG1.1 ALK^ENSG2.1"],
        ["Hugo_Symbol Tumor_Sample_Barcode Fusion", "ALK p EML4-ALK~fusion", "EML4 p EML4-ALK~fusion"],
    ],
    ids=["pairs", "cBioPortal", "Arriba", "STAR-Fusion", "names"],
)
def test_one_event_for_a_pair_of_genes(rows):
    assert named(table(*rows, name="p.fusions.tsv")) == ["p: EML4::ALK"]
    assert read(table(*rows)).events[["gene", "partner"]].to_numpy().tolist() == [["ALK", "EML4"]]


def test_a_rearrangement_within_one_gene():
    frame = pd.DataFrame({"sample": "p", "gene_a": ["EGFR", "MLL3", None], "gene_b": ["EGFR", None, "RB1"]})
    assert sorted(named(frame)) == ["p: EGFR rearrangement", "p: KMT2C rearrangement", "p: RB1 rearrangement"]


@pytest.mark.parametrize(
    "record",
    [
        "8 1000 N <DUP> . SVTYPE=DUP;END=5000;FOLD_CHANGE=2;FOLD_CHANGE_LOG=1 GT 0/1",
        "8 1000 N <DUP> PASS SVTYPE=CNV;END=5000 GT:SM:CN ./1:2.0:5",
        "8 1000 N <CNV> PASS SVTYPE=CNV;END=5000 RC:BC:CN 129:31:4",
    ],
    ids=["CNVkit", "DRAGEN", "Canvas"],
)
def test_copy_number_records_join_their_tumor(record, vcf):
    small, failed = "7 140453136 A T PASS . GT 0/1", "9 1 N <DEL> cnvQual END=900 GT:CN 0/1:1"
    apart = [vcf(small, samples="t"), vcf(record, failed, samples="t", name="cnv.vcf")]
    for sources in apart, vcf(small, record, failed, samples="t"):
        assert segments(sources, build="GRCh37") == ["t 8:1000-5000 1.00"]
        assert len(named(sources, build="GRCh37")) == 2


def test_a_record_with_no_number_is_a_segment_only_among_its_like(vcf):
    deletion = "9 1000 N <DEL> PASS END=5000"
    assert segments(vcf(deletion)) == ["calls 9:1000-5000 -1.00"]
    assert not read(vcf(deletion, "7 140453136 A T PASS .")).origins.has_segments.any()


def test_records_by_gene_are_gene_calls(vcf):
    records = ["12 1 N <DUP> PASS END=9;ANT=MDM2 FC 4.2", "8 1 N <DUP> PASS END=9;ANT=MYC FC 1.5"]
    source = vcf(*records, "7 1 N . PASS END=9;ANT=MET FC 1.0", samples="t")
    assert named(source) == ["t: MDM2 amplification"]


def test_an_unknown_sample_column_never_pools_patients():
    rows = ["S1 MYC amp", "S1 PTEN deletion", "S2 MYC amp"]
    assert read(table("Lab~number Gene Call", *rows)).samples == ["S1", "S2"]
    unclear = table("Einsendung Gene Call", *rows)
    with pytest.raises(InputError, match="may hold several tumors, told apart by Einsendung"):
        read(unclear)
    assert read(unclear, columns={"sample": "Einsendung"}).samples == ["S1", "S2"]
    assert read(unclear, columns={"sample": ""}).samples == ["events"]


def test_gatks_segments_are_no_reads():
    top = "@HD VN:1.6", *(f"@SQ SN:{name} LN:1000" for name in range(100)), "@RG ID:GATKCopyNumber SM:t"
    header = "CONTIG START END NUM_POINTS_COPY_RATIO MEAN_LOG2_COPY_RATIO CALL"
    assert segments(table(*top, header, "8 1000 5000 9 0.58 +")) == ["events 8:1000-5000 0.58"]
    for reads in [], ["r1 0 8 1000 60 4M * 0 0 ACGT IIII"]:
        with pytest.raises(InputError, match="aligned reads"):
            read(table(*top, *reads))


def test_a_genes_call_beside_its_position_and_ratio():
    sheet = table("Sample Gene Chr Start End Log2 Call", "t ERBB2 17 37844167 37886679 2.5 Amplification")
    assert named(sheet) == ["t: ERBB2 amplification"]


def test_a_matrix_with_a_row_for_each_sample():
    sheet = table("STUDY_ID SAMPLE_ID ERBB2 CDKN2A", "s a 2 -2", "s b 0 NP", "s c NP NP")
    assert named(sheet) == ["a: ERBB2 amplification", "a: CDKN2A deletion"]
    assert read(sheet).samples == ["a", "b"]


@pytest.mark.parametrize(
    "rows",
    [
        ["Gene a b", "MYC 2 2", "CDKN2A 0 1", "TP53 2 2"],
        ["Sample MYC CDKN2A TP53", "a 2 0 2", "b 2 NA 2"],
        ["sample gene value", "a CDKN2A 0", *(f"s{number} MYC 2" for number in range(10))],
    ],
)
def test_copies_of_two_at_most_are_not_taken_for_levels(rows):
    with pytest.raises(InputError, match="may be two copies"):
        read(table(*rows))


def test_a_loss_or_a_word_shows_that_a_matrix_has_levels():
    assert len(named(table("Gene a b", "MYC 2 2", "CDKN2A -2 2"))) == 4
    assert len(named(table("Gene a b", "MYC amp amp", "EGFR 0 2"))) == 3


def test_a_bare_mean_is_a_log_ratio_but_not_where_it_is_a_depth():
    header = "sample chrom start end mean"
    assert segments(table(header, "t 8 1000 5000 -0.5")) == ["t 8:1000-5000 -0.50"]
    with pytest.raises(InputError):
        read(table(header, "t 8 1000 5000 312.5"))
