import pickle

import numpy as np
import pytest

from genomil import InputError
from genomil.io.vcf.raw import open_vcf
from genomil.mutations import TumorNeeded, Upload, read

PAIR = "1 10 A C PASS . GT:AD 0/1:30,10 0/0:40,0"


@pytest.mark.parametrize(
    ("samples", "meta", "name"),
    [
        ("a b", ["tumor_sample=a"], "a"),
        ("a b", ["normal_sample=b"], "a"),
        ("a b", ["PEDIGREE=<Derived=a,Original=b>"], "a"),
        ("TUMOR NORMAL", [], "calls"),
        ("TUMOUR NORMAL", ["SAMPLE=<ID=TUMOUR,Description=x,SampleName=PD1>"], "PD1"),
        ("a b", [], "a"),
    ],
)
def test_the_tumors_column_is_found(samples, meta, name, vcf, mutations):
    cohort = read(vcf(PAIR, samples=samples, meta=meta))
    assert mutations(cohort, "sample alt_count vaf") == [f"{name} 10.0 0.25"]


def test_an_unclear_tumor_is_asked_for(vcf, mutations):
    source = vcf("1 10 A C PASS . AD 30,10 20,20", samples="a b")
    with pytest.raises(TumorNeeded, match="which sample is the tumor") as caught:
        read(source)
    assert pickle.loads(pickle.dumps(caught.value)).choices == ["a", "b"]
    assert mutations(read(source, tumor="b"), "sample vaf") == ["b 0.5"]
    with pytest.raises(InputError, match="no column c"):
        read(vcf(PAIR, samples="a b"), tumor="c")


def test_several_tumors_each_get_their_own_mutations(vcf, mutations, account):
    records = "1 10 A C PASS . GT:AD 0/0:9,0 0/1:6,3 0/1:9,0", "1 20 A C PASS . GT:AD 0/0:9,0 0/1:6,3 0/1:5,5"
    cohort = read(
        vcf(*records, samples="n a b", meta=["normal_sample=n", "tumor_sample=a", "tumor_sample=b"])
    )
    assert mutations(cohort, "sample start") == ["a 10", "a 20", "b 20"]
    assert account(cohort)["not in the tumor"] == 1


def test_a_missing_count_is_not_zero(vcf):
    records = "1 10 A C PASS . AU:CU 9,9:0,0 30,30:.", "1 20 A C PASS . GT:AF:AD 0/0 0/1:0.2"
    table = read(vcf(*records, samples="NORMAL TUMOR")).table
    assert table.alt_count.isna().all()
    np.testing.assert_allclose(table.vaf, [np.nan, 0.2])


def test_only_somatic_rows_are_kept(vcf, mutations, account):
    rows = [
        "10 A C PASS SS=2",
        "20 A C PASS DP=9;SS=1",
        "30 A C PASS SS=3",
        "40 A -T PASS SS=2",
        "50 A C q10 SS=2",
    ]
    records = [f"1 {row} GT 0/0 0/1" for row in rows] + ["1 60 A C . . GT:AD 0/1:20,20 0/1:20,20"]
    cohort = read(vcf(*records, samples="NORMAL TUMOR"))
    assert mutations(cohort, "start") == ["10"]
    assert account(cohort) == {"read": 6, "kept": 1, "germline": 3, "malformed allele": 1, "failed FILTER": 1}


def test_several_alleles_are_split_and_trimmed(vcf, mutations, account):
    record = "1 10 CAA C,CA,CAAA,*,TAA PASS . GT:AD 0/1/2/3/4:4,1,2,3,1,0"
    cohort = read(vcf(record, samples="t"))
    assert mutations(cohort, "start ref alt alt_count") == ["10 - A 3.0", "11 A - 2.0", "11 AA - 1.0"]
    assert account(cohort) == {"read": 5, "kept": 3, "symbolic allele or breakend": 1, "not in the tumor": 1}


def test_symbolic_alleles_and_breakends_are_counted(vcf, account):
    cohort = read(
        vcf(*(f"1 10 A {alt} . ." for alt in ("<DEL>", "A]2:30]", "[2:30[A", ".A", "A.", "*", ".")))
    )
    assert account(cohort) == {
        "read": 7,
        "kept": 0,
        "symbolic allele or breakend": 6,
        "no change from the reference": 1,
    }


def test_the_specifications_corners(vcf, mutations):
    cohort = read(vcf("1 1 ATG G . .", "1 10 a c . .", "1 20 N NT . .", "1 30 ACG TT . ."))
    assert mutations(cohort, "start ref alt") == ["1 AT -", "10 A C", "20 - T", "30 ACG TT"]


def test_annotations_give_the_worst_transcripts_word(vcf, mutations):
    info = "CSQ=C|intron_variant|A|,C|missense_variant|A|ENSP1.2:p.Lys3Thr|x;DP=3"
    source = vcf(
        f"1 10 A C . {info}", "1 20 A C . DP=7", meta=["INFO=<ID=CSQ,Number=.>", "INFO=<ID=DP,Number=1>"]
    )
    cohort = read(source, keep=["DP"])
    assert mutations(cohort, "consequence protein_change DP") == ["missense p.K3T 3.0", "unknown  7.0"]


def test_germline_and_tumor_only_files_are_recognized(vcf):
    def signs(source):
        return read(source).origins[["germline", "tumor_only"]].iloc[0].tolist()

    one = "1 10 A C . . GT 0/1"
    many = [f"1 {9 * index + 1} A C . . GT {'0/1' if index % 3 else '1/1'}" for index in range(30)]
    assert signs(vcf(one, samples="p", meta=["source=HaplotypeCaller"])) == [True, False]
    assert signs(vcf(*many, samples="p")) == [True, False]
    assert signs(vcf(*many, samples="p", meta=["INFO=<ID=SOMATIC,Number=0>"])) == [False, False]
    assert signs(vcf(one, samples="p", meta=["source=Mutect2", "tumor_sample=p"])) == [False, True]
    assert signs(vcf(PAIR, samples="a b", meta=["tumor_sample=a", "normal_sample=b"])) == [False, False]


def test_two_tumors_of_one_name_stay_apart(vcf):
    meta = [line for name in "ab" for line in (f"tumor_sample={name}", f"SAMPLE=<ID={name},NAME=x>")]
    assert read(vcf("1 10 A C . . GT 0/1 0/1", samples="a b", meta=meta)).samples == ["a", "b"]


def test_a_record_of_endless_alleles_is_refused(vcf):
    with pytest.raises(InputError, match="past the limit"):
        read(vcf(f"1 10 A {'C,' * 100_000}G . ."))


def test_a_vcf_with_no_records(vcf):
    cohort = read(vcf(samples="NORMAL TUMOR"))
    assert (cohort.samples, len(cohort.table)) == (["calls"], 0)


def test_two_peoples_vcfs_in_one_file_are_never_pooled(vcf):
    joined = vcf(PAIR, samples="a b").data + vcf(PAIR, samples="c d").data
    with pytest.raises(InputError, match="separate files"):
        read(Upload("both.vcf", joined))


def test_the_fields_of_a_header_line_may_come_in_any_order(vcf, mutations):
    meta = [
        'SAMPLE=<Description="a, ID=b",SampleName=PD1,ID=a>',
        "PEDIGREE=<Original=b,ID=a>",
        'INFO=<Number=1,Description="Clone, as \\"ID=x\\"",ID=CLONE>',
        "contig=<length=249250621,ID=1>",
    ]
    cohort = read(vcf("1 10 A C PASS CLONE=a%3Bb AD 30,10 20,20", samples="a b", meta=meta), keep=["CLONE"])
    assert mutations(cohort, "sample vaf CLONE") == ["PD1 0.25 a;b"]
    assert cohort.origins["build"].tolist() == ["GRCh37"]


def test_a_pedigree_of_later_versions_names_several_tumors(vcf):
    meta = ["PEDIGREE=<ID=a,Original=n>", "PEDIGREE=<ID=b,Original=n>", "PEDIGREE=<ID=n,Father=f,Mother=m>"]
    assert read(vcf("1 10 A C PASS . GT 0/0 0/1 0/1", samples="n a b", meta=meta)).samples == ["a", "b"]


def test_the_tumors_own_filter_counts_and_the_normals_does_not(vcf, mutations, account):
    records = "1 10 A C . . GT:FT 0/1:PASS 0/0:LowDepth", "1 20 A C . . GT:FT 0/1:Strand;Depth 0/0:PASS"
    cohort = read(vcf(*records, "1 30 A C . . GT:FT 0/1 0/0", samples="TUMOR NORMAL"))
    assert mutations(cohort, "start") == ["10", "30"]
    assert account(cohort)["failed FILTER"] == 1


@pytest.mark.parametrize(
    "rest",
    [
        ". GT:LAA:LAD 0/2:2:30,10",
        ". GT:ADF:ADR /0/2:14,0,4:16,0,6",
        "t_ref_count=30;t_alt_count=0,10 GT 0/2",
        "VAF=0,0.25 GT 0/2",
    ],
)
def test_each_allele_of_a_record_gets_its_own_reads(rest, vcf, mutations):
    assert mutations(read(vcf(f"1 10 A C,G PASS {rest}", samples="a")), "alt vaf") == ["G 0.25"]


@pytest.mark.parametrize(
    ("layout", "entries"),
    [
        ("Consequence|SYMBOL|HGVSp", "intron_variant|X|,stop_gained|X|ENSP1:p.Arg5Ter"),
        ("SYMBOL|HGVSp|Allele|Consequence", "X||C|intron_variant,X|p.R5*|C|stop_gained"),
    ],
)
def test_veps_fields_are_found_in_the_order_that_its_header_gives(layout, entries, vcf, mutations):
    meta = [f'INFO=<ID=CSQ,Number=.,Type=String,Description="From Ensembl VEP. Format: {layout}">']
    cohort = read(vcf(f"1 10 A C PASS CSQ={entries}", meta=meta))
    assert mutations(cohort, "consequence protein_change") == ["nonsense p.R5*"]


def test_raw_records_are_as_the_file_has_them(vcf):
    with open_vcf(vcf("toy 10 A C,G q10 DP=3 GT 0/1", samples="t", meta=["note=a", "note=b"])) as (
        header,
        records,
    ):
        assert (header.samples, header.values("note")) == (["t"], ["a", "b"])
        assert [(it["CHROM"], it["ALT"], it["FILTER"], it["t"]) for it in records] == [
            ("toy", "C,G", "q10", "0/1")
        ]
