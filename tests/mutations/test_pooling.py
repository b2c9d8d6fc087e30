"""Files read as a pool give what each gives alone."""

import gzip
from pathlib import Path

import pandas as pd
import pytest

from genomil import InputError
from genomil.mutations import Upload, files, pooling, read, read_in_parts

HEADER = "Sample Chr Start End Ref Alt Build Strand VAF gnomAD_AF FILTER Status CONTEXT Note"
ROW = {"Sample": "t", "Chr": "7", "Start": "140453136", "End": "140453136", "Ref": "A", "Alt": "T"}
ROW |= {"Build": "37", "Strand": "+", "VAF": "0.25", "gnomAD_AF": "0.001", "FILTER": "PASS"}
ROW |= {"Status": "Somatic", "CONTEXT": "ATTTCACTGTA", "Note": "x"}
KRAS = {"Chr": "12", "Start": "25398284", "End": "25398284", "Ref": "C", "CONTEXT": "CGCCACCAGCT"}


def text(*rows):
    return "\n".join(
        ["#version 2.4", *map("\t".join, [HEADER.split(), *((ROW | it).values() for it in rows)]), ""]
    )


def uploads(middle):
    texts = text({}, KRAS), middle, text(KRAS | {"Sample": "u"}, {"Sample": "v"})
    return [Upload(f"{number}.maf.gz", gzip.compress(it.encode())) for number, it in enumerate(texts)]


def outcome(sources, **options):
    try:
        cohort = read(sources, **options)
    except InputError as error:
        return str(error)
    frames = cohort.table, cohort.origins, cohort.account
    facts = [(list(map(str, it.dtypes)), it.to_csv()) for it in frames]
    return facts, cohort.samples, [(it, it.file) for it in cohort.notes], cohort.digests


def pooled_and_alone(sources, monkeypatch, **options):
    pools = []

    def watched(*arguments):
        pools.append(pooling.parse_pools(*arguments))
        return pools[-1]

    monkeypatch.setattr(files, "parse_pools", watched)
    together = outcome(sources, **options)
    monkeypatch.setattr(files, "parse_pools", lambda *_: {})
    assert together == outcome(sources, **options)
    return [file for pool in pools for file in pool]


@pytest.mark.parametrize(
    "middle",
    [
        text({}, {}),
        text({"FILTER": "oxog"}, KRAS | {"Status": "Germline"}),
        text({"Status": "Germline"}),
        text({"Sample": "TUMOR", "Build": "38"}),
        text({"Chr": "GL000192.1"}, KRAS | {"Sample": "a b"}),
    ],
    ids=["repeated", "dropped", "germline", "unnamed", "contig"],
)
def test_ordinary_files_pool(middle, monkeypatch):
    assert len(pooled_and_alone(uploads(middle), monkeypatch, keep=["Note"])) == 3


@pytest.mark.parametrize(
    "middle",
    [
        text({"VAF": "25"}, KRAS | {"VAF": "0.8"}),
        text({"gnomAD_AF": "12"}),
        text({"Start": "140453135"}),
        text({"Start": "1.4e+08"}),
        text({"Strand": "-", "Ref": "T", "Alt": "A", "CONTEXT": ""}),
        text({"CONTEXT": "TTTTTTTTTTT"}),
        text({"Alt": "?"}),
        text({"Sample": ""}),
        text({}, KRAS | {"Build": "38"}),
        text({}) + text(KRAS),
        text({}) + "\n",
        text({}, KRAS)[:-20],
        text({"Note": "é"}),
        text(),
    ],
    ids=[
        "percent",
        "population",
        "zero_based",
        "rounded",
        "minus",
        "context",
        "malformed",
        "nameless",
        "builds",
        "cat",
        "blank",
        "cut",
        "accent",
        "empty",
    ],
)
def test_a_file_that_must_be_judged_whole_is_read_alone(middle, monkeypatch):
    assert "1.maf.gz" not in pooled_and_alone(uploads(middle), monkeypatch)


@pytest.mark.parametrize(("odd", "alone"), [({"Alt": "?"}, 1), ({"VAF": "25"}, 1), ({"CONTEXT": "TTT"}, 8)])
def test_one_odd_file_leaves_the_others_in_their_pool(odd, alone, monkeypatch):
    sources = [Upload(str(number), text(odd if number == 9 else {}, KRAS).encode()) for number in range(20)]
    assert len(pooled_and_alone(sources, monkeypatch)) == 20 - alone


def test_unlike_headers_pool_by_the_fields_that_they_give(monkeypatch):
    table = pd.DataFrame([ROW, ROW | KRAS])
    shapes = table, table.drop(columns="VAF"), table.iloc[:, ::-1].assign(Exon="2"), table.drop(columns="VAF")
    sources = [
        Upload(
            str(number),
            it.assign(Start=it.Start + str(number), End="").to_csv(sep=sign, index=False).encode(),
        )
        for number, (it, sign) in enumerate(zip(shapes, "\t\t,;", strict=True))
    ]
    assert pooled_and_alone(sources, monkeypatch, keep=["Note"]) == ["0", "2", "1", "3"]


def vcf(*records, samples="NORMAL TUMOR", above=""):
    usual = {
        "ALT": "T",
        "FILTER": "PASS",
        "INFO": "DP=9",
        "FORMAT": "GT:AD",
        "one": "0/0:9,0",
        "two": "0/1:5,4",
    }
    lines = [
        "7 {} . A {ALT} . {FILTER} {INFO} {FORMAT} {one} {two}".format(140453136 + 9 * number, **usual | it)
        for number, it in enumerate(records)
    ]
    top = f"##fileformat=VCFv4.2\n{above}#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT {samples}"
    return "\n".join([top, *lines, ""]).replace(" ", "\t").encode()


OTHER_VCFS = {
    "named": (vcf({}, samples="P1-N P1-T", above="##reference=hg19\n##tumor_sample=P1-T\n"), "0123"),
    "inferred": (vcf({}, samples="a b"), "0123"),
    "dropped": (vcf({"ALT": "T,G", "two": "1/2:0,5,4"}, {"FILTER": "weak"}, {"one": "0/1:5,5"}), "0123"),
    "unfiltered": (vcf({"FILTER": "."}, above="##filtering_status=unfiltered\n"), "0123"),
    "phased": (vcf({"FORMAT": "GT:AD:PID"}), "0123"),
    "turned": (vcf({"one": "0/1:5,4", "two": "0/0:9,0"}, samples="a b"), "0213"),
    "flagged": (vcf({"INFO": "SOMATIC"}, {}), "0213"),
    "annotated": (vcf({"INFO": "gnomAD_AF=0.2"}), "0213"),
    "uncalled": (vcf({"one": "./.:9,0", "two": "./.:9,1"}), "0213"),
    "percent": (vcf({"FORMAT": "GT:VAF", "one": "0/0:0", "two": "0/1:35"}), "0213"),
    "declared": (vcf({}, above='##FORMAT=<ID=AD,Number=1,Description="x">\n'), "0213"),
    "symbolic": (vcf({"ALT": "<DEL>", "INFO": "END=150000000;CN=1"}, {}), "02"),
    "unclear": (vcf({"one": "0/1:5,4"}, samples="a b"), ""),
    "cut": (vcf({}, {})[:-9] + b"\n", "02"),
}


@pytest.mark.parametrize(("other", "pooled"), OTHER_VCFS.values(), ids=OTHER_VCFS)
def test_vcfs_pool_with_those_that_are_read_alike(other, pooled, monkeypatch):
    sources = [Upload(str(number), it) for number, it in enumerate([vcf({}, {}), other] * 2)]
    assert "".join(pooled_and_alone(sources, monkeypatch, keep=["DP"])) == pooled


def test_every_callers_vcf_pools_as_it_reads_alone(monkeypatch):
    cases = sorted(Path(__file__).parents[1].glob("io/cases/*.vcf"))
    pooled = [pooled_and_alone([path, path], monkeypatch) for path in cases]
    assert 2 * sum(map(bool, pooled)) > len(cases)


@pytest.mark.parametrize(("more", "pooled"), [("Exon", 2), ("Accession", 0), ("AF", 0)])
def test_sheets_pool_if_their_header_shows_that_each_is_one_tumor(more, pooled, monkeypatch):
    sheet = f"Chr,Pos,Ref,Alt,{more}\n7,140453136,A,T,15\n12,25398284,C,T,15\n".encode()
    assert len(pooled_and_alone([Upload(name, sheet) for name in "ab"], monkeypatch)) == pooled


def test_a_pool_may_span_parts():
    sources = uploads(text({"Sample": "s"}))
    parts = [part.table.astype({"sample": "str", "gene": "str"}) for part in read_in_parts(sources, rows=2)]
    assert list(map(len, parts)) == [2, 1, 2]
    rows = pd.concat(parts).sort_values("sample", kind="stable", ignore_index=True)
    pd.testing.assert_frame_equal(rows, read(sources).table.astype({"sample": "str", "gene": "str"}))


def test_real_files_pool(data, monkeypatch):
    content = (data / "files" / "gdc_aliquot_luad.maf").read_bytes()
    assert len(pooled_and_alone([Upload(name, content) for name in "ab"], monkeypatch)) == 2
