"""Each caller's own keys and verdicts."""

import numpy as np
import pytest

from genomil import InputError
from genomil.mutations import TumorNeeded, Upload, annotate, read


@pytest.mark.parametrize(
    "record",
    [
        "A C PASS . DP:AU:CU:GU:TU 40:40,40:0,0:0,0:0,0 40:30,31:10,11:0,0:0,0",
        "A AT PASS . DP:TAR:TIR 40:40,40:0,0 40:30,31:10,11",
        "A C PASS SS=2 GT:RD:AD:FREQ 0/0:40:0:0% 0/1:30:10:25%",
        "A C PASS . GT:RO:AO 0/0:40:0 0/1:30:10",
        "A C PASS . GT:NR:NV 0/0:40:0 0/1:40:10",
        "A C PASS . GT:DP4:SS 0/0:20,20,0,0:0 0/1:14,16,4,6:2",
        "A C PASS . odd:AD:more x:40,0 y:30,10",
        "A C PASS t_ref_count=30;t_alt_count=10 GT 0/0 0/1",
        "A C PASS . GT:FAZ:FCZ:FGZ:FTZ:RAZ:RCZ:RGZ:RTZ:PM 0|0:9:0:0:0:9:0:0:0:0 0|1:14:4:0:0:16:6:0:0:0.25",
        "A AT PASS . GT:PP:NP:PR:NR:PU:NU ./.:0:0:20:20:0:0 ./.:3:3:21:19:4:6",
        "A AT PASS . GT:PR:NR:PU:NU:FD:FC ./.:9:9:0:0:18:0 ./.:25:25:6:6:40:10",
        "A C PASS . GT:DP4:BCOUNT:SS 0/0:9,9,0,0:18,0,0,0:0 0/1:15,15,6,6:30,10,0,0:2",
        "A C PASS STATUS=StrongSomatic GT:DP:VD:RD:AF 0/0:40:0:20,20:0 0/1:40:10:15,15:0.25",
        "A C PASS . GT:RO:FRO:AO:FAO 0/0:9:9:0:0 0/1:39:30:0:10",
    ],
)
def test_each_callers_counts(record, vcf, mutations):
    cohort = read(vcf(f"1 10 {record}", samples="NORMAL TUMOR"))
    assert mutations(cohort, "ref_count alt_count vaf") == ["30.0 10.0 0.25"]


@pytest.mark.parametrize(
    ("record", "meta", "fractions"),
    [
        ("A C,G PASS . GT:AD 1/2:0,30,10", "", [0.75, 0.25]),
        ("A C PASS . GT:AD:AF 0/1:60,30,10:0.3,0.1", "", [np.nan]),
        ("A G PASS . GT:AD:AF 0/1:60,30,10:0.1", "", [0.1]),
        ("A C PASS . GT:AD:DP:AF 1/0:0,30:40:0.75", "", [0.75]),
        ("A C,G PASS . GT:AF 0/1/2:0.3", "", [np.nan, np.nan]),
        ("A C,G PASS . GT:VF 0/2:0.3", "", [0.3]),
        ("A C PASS . GT:MAP_HF 0|0|1:0.5,0.3,0.2", "", [0.2]),
        ("A C PASS . GT:VAF 0/1:25.0", "", [0.25]),
        ("A C PASS . GT:AD:DP 0/1:10:40", "FORMAT=<ID=AD,Number=1>", [0.25]),
        ("A C PASS TAF=0.2;AF=0.5 GT 0/1", "", [0.2]),
        ("A C PASS AF=0.5;AN=2 GT 0/1", "", [np.nan]),
        ("A C PASS AF=0.2 GT 0/1", 'INFO=<ID=AF,Description="Allele fraction in the tumor">', [0.2]),
        (
            "A C PASS TAF=0.2 GT 0/1",
            'INFO=<ID=TAF,Description="Total frequency in the population">',
            [np.nan],
        ),
    ],
)
def test_a_fraction_is_the_tumors_of_that_allele_or_empty(record, meta, fractions, vcf):
    table = read(vcf(f"1 10 {record}", samples="t", meta=[meta])).table
    np.testing.assert_allclose(table.vaf, fractions, rtol=1e-6)


@pytest.mark.parametrize(
    ("record", "kept"),
    [
        (". GT:AD 0/0:1900,3", False),
        (". GT:AD 0/0:90,10", False),
        (". GT:AD ./.:19,1", False),
        (". GT:AD ./.:70,30", True),
        (". GT:AD 0/1:99,1", True),
        ("GermlineStatus=Germline_DB GT:AD 0/1:50,50", False),
        ("GermlineStatus=Somatic GT:AD 0/1:50,50", True),
        ("STATUS=SampleSpecific GT:AD 0/1:50,50", False),
        ("GDC_FILTER=gdc_pon GT:AD 0/1:50,50", False),
    ],
)
def test_the_callers_verdict_decides(record, kept, vcf):
    table = read(vcf("1 10 A C PASS . GT:AD 0/1:30,10", f"1 20 A C PASS {record}", samples="t")).table
    assert table.start.tolist() == ([10, 20] if kept else [10])


def test_a_somatic_flag_that_only_some_rows_have(vcf, mutations):
    infos = "SOMATIC", "DP=9", "TLOD=40", "CSQ=x|SOMATIC|y"
    cohort = read(vcf(*(f"1 {10 * place} A C PASS {info}" for place, info in enumerate(infos, 1))))
    assert mutations(cohort, "start") == ["10", "30"]


SOMATIC, INHERITED = "0/0:40,0 0/1:30,10", "0/1:20,20 0/1:20,20"


@pytest.mark.parametrize(
    ("samples", "info", "tumor"),
    [
        ("NORMAL TUMOR RNA", ".", "calls"),
        ("p_N p_T p_T_RNA", ".", "p_T"),
        ("Blood7 Biopsy7 rna7", ".", "Biopsy7"),
        ("a b bRNA", "SAMPLE=b", "b"),
    ],
)
def test_the_normal_is_used_beside_rna(samples, info, tumor, vcf, mutations):
    pairs = enumerate([SOMATIC, INHERITED, INHERITED], 1)
    records = [f"1 {10 * place} A C PASS {info} GT:AD {pair} 0/1:5,5" for place, pair in pairs]
    assert mutations(read(vcf(*records, samples=samples)), "sample start vaf") == [f"{tumor} 10 0.25"]


def test_the_normal_is_used_among_many_columns(vcf, mutations):
    names, rest = " ".join(f"s{number}" for number in range(40)), " 0/0:9,0" * 38
    records = f"1 10 A C . . GT:AD {SOMATIC}{rest}", f"1 20 A C . . GT:AD {INHERITED}{rest}"
    source = vcf(*records, samples=names, meta=["normal_sample=s0"])
    assert mutations(read(source, tumor="s1"), "sample start") == ["s1 10"]
    with pytest.raises(TumorNeeded):
        read(source)


def test_a_leukemias_blood_is_its_tumor(vcf):
    assert read(vcf(f"1 10 A C . . GT:AD {SOMATIC}", samples="skin blood")).samples == ["blood"]


def test_mutect2s_second_tumor_is_no_normal(vcf, mutations):
    source = vcf(
        "1 10 A C PASS . GT:AD 0/1:6,4 0/1:5,5", samples="a b", meta=["source=Mutect2", "tumor_sample=b"]
    )
    assert mutations(read(source), "sample") == ["a", "b"]


def test_calls_are_unfiltered_until_the_filter_has_run(vcf):
    def unfiltered(verdict, *meta):
        return read(vcf(f"1 10 A C {verdict} TLOD=9", meta=meta)).origins.unfiltered.item()

    assert unfiltered(".")
    assert not unfiltered("PASS")
    assert not unfiltered("PASS", "filtering_status=These calls have been filtered by FilterMutectCalls")


def test_population_frequencies(vcf):
    meta = ['INFO=<ID=CSQ,Description="Format: Allele|Consequence|gnomADe_AF|gnomADe_AFR_AF">']
    infos = "POPAF=2", "gnomAD_AF=0.2;ExAC_AF=0.3;gnomAD_AC=9", "CSQ=C|intron_variant|0.04|0.5", "AF=0.5"
    table = read(vcf(*(f"1 {10 * n} A C . {info}" for n, info in enumerate(infos, 1)), meta=meta)).table
    np.testing.assert_allclose(table.population_af, [0.01, 0.3, 0.04, np.nan], rtol=1e-6)


@pytest.mark.parametrize(
    "line",
    [
        "reference=file:///refs/mm10/genome.fa",
        "reference=Mus_musculus.GRCm39.dna.fa",
        "contig=<ID=chr7,assembly=canFam3>",
    ],
)
def test_another_species_reads_but_is_not_annotated(line, vcf):
    cohort = read(vcf("chr7 5000000 A C . .", meta=[line]), build="GRCh37")
    assert len(cohort.table) == 1
    with pytest.raises(InputError, match="not on the human genome"):
        annotate(cohort)


def test_a_human_reference_with_mouse_contigs_added_is_human(vcf):
    cohort = read(vcf("chr7 5000000 A C . .", meta=["reference=/refs/hg19_mm10.fa"]))
    assert annotate(cohort).origins.build.item() == "GRCh37"


def test_annovars_table_of_a_pair(maf, mutations):
    others = " ".join(f"Otherinfo{number}" for number in range(1, 15))
    rows = [
        f"1 {start} {start} A C stopgain 0.2 . 80 1 {start} . A C . PASS . GT:AD {pair}"
        for start, pair in ((10, SOMATIC), (20, "0/0:40,0 0/0:39,1"), (30, SOMATIC))
    ]
    cohort = read(maf(*rows, header=f"Chr Start End Ref Alt ExonicFunc.refGeneWithVer {others}"))
    assert mutations(cohort, "sample start vaf consequence") == [
        f"tumors {it} 0.25 nonsense" for it in (10, 30)
    ]


def test_a_vcf_that_has_lost_a_column_is_not_read_as_a_plain_table(vcf):
    data = vcf("1 10 A C PASS . GT 0/0", samples="t").data.replace(b"\tID", b"").replace(b"10\t.", b"10")
    with pytest.raises(InputError, match="columns have been changed"):
        read(Upload("edited.vcf", data))


def test_the_column_left_over_beside_the_tumors_is_the_normal(vcf, mutations):
    records = f"1 10 A C . . GT:AD {SOMATIC} 0/1:5,5", f"1 20 A C . . GT:AD {INHERITED} 0/1:5,5"
    assert mutations(read(vcf(*records, samples="a b c"), tumor=["b", "c"]), "sample start") == [
        "b 10",
        "c 10",
    ]
