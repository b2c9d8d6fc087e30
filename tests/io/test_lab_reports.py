import gzip
import io
from pathlib import Path

import openpyxl
import pytest

from genomil import InputError
from genomil.mutations import Upload, annotate, read

CASES = Path(__file__).with_name("cases")
TSO500 = (CASES / "tso500_CombinedVariantOutput.tsv").read_text(encoding="utf-8")
FOUNDATION = (CASES / "foundation.xml").read_text(encoding="utf-8")


def upload(text):
    return Upload("report", text.encode() if isinstance(text, str) else text)


def events(cohort):
    return [
        " ".join(row).strip() for row in cohort.events[["kind", "gene", "partner"]].astype(str).to_numpy()
    ]


def facts(cohort, names):
    return cohort.origins[names.split()].iloc[0].tolist()


def workbook(text):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for line in text.splitlines():
        book.active.append([cell or None for cell in line.split("\t")])
    book.save(buffer)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "saved",
    [
        TSO500,
        TSO500.replace("\t", ",").rstrip(),
        TSO500.encode("utf-16"),
        gzip.compress(TSO500.encode()),
        workbook(TSO500),
    ],
    ids=["as written", "CSV", "UTF-16", "gzip", "xlsx"],
)
def test_tso500_reads_whole(saved, mutations):
    cohort = read(upload(saved))
    assert mutations(cohort, "sample protein_change") == [
        "Lung_31 p.Q787=",
        "Lung_31 p.R248Q",
        "Lung_31 p.P72R",
    ]
    assert events(cohort) == ["amplification MDM2", "fusion ALK EML4"]
    assert facts(cohort, "assay lab_tmb lab_msi tumor_only") == [
        "TSO500",
        3.1,
        "1.67% of sites unstable",
        True,
    ]


def test_tso500s_other_events():
    text = TSO500.replace("[Gene Amplifications]", "[Copy Number Variants]")
    text = text.replace("MDM2\t4.2", "PTEN\t0.31\nMYC\t1.45").replace("\nNA\t", "\nMET\t14/21")
    text = text.replace("EML4-ALK", "CD74-ROS1;GOPC\nPPARG/AC016683.6;PAX8\nNKX2-1-ALK")
    cohort = read(upload(text + "\n[Exon-Level CNVs]\nGene\tCNV\nBRCA1\tNA\n"))
    pairs = "CD74 ROS1", "PAX8 PPARG", "ALK NKX2-1", "MET"
    assert set(events(cohort)) == {"deletion PTEN", *(f"fusion {pair}" for pair in pairs)}
    assert any("MYC (1.45)" in note for note in cohort.notes)


def test_tso500_without_rna_has_not_looked_for_fusions():
    lines = [line for line in TSO500.replace("Lung_31_RNA", "NA").splitlines(True) if "EML4" not in line]
    assert facts(read(upload("".join(lines))), "has_copy_number has_fusions") == [True, False]


@pytest.mark.parametrize("text", [TSO500[:500], TSO500[:-60], FOUNDATION[:-60]], ids=["early", "late", "XML"])
def test_a_cut_report_is_refused(text):
    with pytest.raises(InputError, match="cut off"):
        read(upload(text))


def foundation(*variants, more=""):
    listed = "".join(
        '<short-variant gene="{}" position="{}" strand="{}" cds-effect="{}" percent-reads="20.0"/>'.format(
            *it.split()
        )
        for it in variants
    )
    return upload(
        '<rr:ResultsReport xmlns:rr="http://integration.foundationmedicine.com/reporting"><rr:ResultsPayload>'
        '<variant-report xmlns="http://foundationmedicine.com/compbio/variant-report-external" specimen="S" '
        f'gender="Male" test-type="FoundationOneDX"><short-variants>{listed}</short-variants>{more}'
        "</variant-report></rr:ResultsPayload></rr:ResultsReport>"
    )


def test_foundation_reads_whole():
    cohort = read(upload(FOUNDATION))
    assert events(cohort) == ["deletion CDKN2A", "deletion SMAD4"]
    assert facts(cohort, "sex tumor_only") == ["female", True]
    more = (
        '<rearrangements><rearrangement targeted-gene="ALK" other-gene="EML4"/>'
        '<rearrangement targeted-gene="RB1" other-gene="N/A"/></rearrangements><biomarkers>'
        '<microsatellite-instability status="MSS"/><tumor-mutation-burden score="6.3"/></biomarkers>'
    )
    cohort = read(foundation(more=more))
    assert set(events(cohort)) == {"fusion ALK EML4", "fusion RB1"}
    assert facts(cohort, "assay sex lab_tmb lab_msi") == ["FoundationOneCDx", "male", 6.3, "MSS"]


@pytest.mark.parametrize(
    ("variant", "expected"),
    [
        ("BRAF chr7:140453136 - 1798_1799GT>AA", "140453136 AC TT unknown"),
        ("TP53 chr17:7579469 - 215_217delCCG", "7579470 CGG - inframe"),
        ("APC chr5:112175951 + 4666_4667insA", "112175951 - A frameshift"),
        ("EGFR chr7:55242464 + 2235_2249del15", f"55242465 {'N' * 15} - inframe"),
        ("EGFR chr7:55242467 + 2237_2255>T", f"55242467 {'N' * 19} T inframe"),
        ("TERT chr5:1295228 - -124C>T", "1295228 G A promoter"),
    ],
)
def test_foundations_changes_are_on_the_genes_strand(variant, expected, mutations):
    cohort = annotate(read(foundation(variant)))
    assert mutations(cohort, "start ref alt consequence") == [expected]
    assert cohort.table.vaf.item() == pytest.approx(0.2)


def test_a_change_that_is_not_understood_is_named():
    cohort = read(foundation("KRAS chr12:25398284 - 35G>A", "NF1 chr17:29553477 + 2033inv"))
    assert any("NF1 2033inv" in note for note in cohort.notes)


def test_xml_entities_are_never_expanded(tmp_path):
    (private := tmp_path / "private.txt").write_text("secret", encoding="utf-8")
    doctype = f'<!DOCTYPE r [<!ENTITY x SYSTEM "{private.as_uri()}">]>\n<variant-report'
    with pytest.raises(InputError, match="DOCTYPE"):
        read(upload(FOUNDATION.replace("<variant-report", doctype).replace("<rearrangements/>", "&x;")))


def test_an_oncomine_vcf_reads_whole(mutations, account):
    func = "FUNC=[{'gene':'KRAS','origAlt':'A','function':'missense','protein':'p.Gly12Val'},"
    func += "{'gene':'KRAS','origAlt':'T','function':'missense','protein':'p.Gly12Asp'}]"
    records = [
        f"chr12 25398284 COSM521 C A,T . PASS HS;{func} GT:FRO:FAO 0/2:700:0,300",
        "chr7 55211010 EGFR T <CNV> . PASS SVTYPE=CNV;REF_CN=2;CI=0.05:8.1,0.95:11 GT:CN ./.:9.5",
        "chr9 21968185 CDKN2A T <CNV> . LOSS SVTYPE=CNV;REF_CN=2;CI=0.05:0,0.95:0.4 GT:CN ./.:0.1",
        "chr8 128748724 MYC T <CNV> . PASS SVTYPE=CNV;REF_CN=2;CI=0.05:2.6,0.95:3.9 GT:CN ./.:3.2",
        "chrX 66776186 AR T <CNV> . PASS SVTYPE=CNV;REF_CN=1;CI=0.05:0.8,0.95:0.98 GT:CN ./.:0.9",
        "chr2 42522656 EML4-ALK.E13A20.COSF408_1 G G]chr2:29446394] . PASS SVTYPE=Fusion GT ./.",
        "chr2 29446394 EML4-ALK.E13A20.COSF408_2 A ]chr2:42522656]A . PASS SVTYPE=Fusion GT ./.",
        "chr10 32317356 KIF5B-RET.K15R12_1 G G]chr10:43612032] . FAIL SVTYPE=Fusion;READ_COUNT=2 GT ./.",
        "chr7 116411708 MET-MET.M13M15_1 G G[chr7:116414935[ . PASS SVTYPE=RNAExonVariant GT ./.",
        "chr7 116397828 MET.E6E7.WT_1 G G[chr7:116398513[ . PASS SVTYPE=RNAExonVariant GT ./.",
        "chr8 128751265 MYC.ENCTRL.E2E3 G . . PASS SVTYPE=ExprControl;READ_COUNT=9000 GT ./.",
    ]
    meta = "reference=hg19 OncomineVariantAnnotationToolVersion=3.3 sampleGender=Male TMBMutationsPerMb=4.76"
    lines = [f"##{line}" for line in [*meta.split(), "MSIStatus=MSS"]]
    lines += [
        "\t".join(line.split()) for line in ["#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT L9", *records]
    ]
    cohort = read(upload("\n".join(lines) + "\n"))
    assert mutations(cohort, "sample gene alt protein_change") == ["L9 KRAS T p.G12D"]
    assert set(events(cohort)) == {"amplification EGFR", "deletion CDKN2A", "fusion ALK EML4", "fusion MET"}
    assert facts(cohort, "assay sex lab_tmb lab_msi tumor_only") == ["Oncomine", "male", 4.76, "MSS", True]


def test_an_oncomine_fusion_with_no_reads_is_none():
    lines = [
        "##fileformat=VCFv4.1",
        "##OncomineVariantAnnotationToolVersion=3.2",
        "#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT s",
        "chr2 42522656 EML4-ALK.E13A20_1 G G]chr2:29446394] . . SVTYPE=Fusion;READ_COUNT=0 GT ./.",
        "chr10 32317356 KIF5B-RET.K15R12_1 G G]chr10:43612032] . . SVTYPE=Fusion;READ_COUNT=900 GT ./.",
    ]
    cohort = read(upload("\n".join([*lines, ""]).replace(" ", "\t")), build="GRCh37")
    assert cohort.events.gene.tolist() == ["KIF5B"]


def test_a_variant_report_needs_no_declaration_or_namespace():
    assert read(upload('<variant-report specimen="s"><short-variants/></variant-report>')).samples == ["s"]
