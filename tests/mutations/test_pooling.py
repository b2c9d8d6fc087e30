"""Files read as a pool give what each gives alone."""

import gzip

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
        pools.append(pooling.parse_pool(*arguments))
        return pools[-1]

    monkeypatch.setattr(files, "parse_pool", watched)
    together = outcome(sources, **options)
    monkeypatch.setattr(files, "as_member", lambda *_: None)
    assert together == outcome(sources, **options)
    return sum(len(parsed) for parsed, _ in pools)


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
    assert pooled_and_alone(uploads(middle), monkeypatch, keep=["Note"]) == 3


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
    assert pooled_and_alone(uploads(middle), monkeypatch) == 0


@pytest.mark.parametrize(("more", "pooled"), [("Exon", 2), ("Accession", 0), ("AF", 0)])
def test_sheets_pool_if_their_header_shows_that_each_is_one_tumor(more, pooled, monkeypatch):
    sheet = f"Chr,Pos,Ref,Alt,{more}\n7,140453136,A,T,15\n12,25398284,C,T,15\n".encode()
    assert pooled_and_alone([Upload(name, sheet) for name in "ab"], monkeypatch) == pooled


def test_a_pool_may_span_parts():
    sources = uploads(text({"Sample": "s"}))
    parts = [part.table.astype({"sample": "str", "gene": "str"}) for part in read_in_parts(sources, rows=2)]
    assert list(map(len, parts)) == [2, 1, 2]
    rows = pd.concat(parts).sort_values("sample", kind="stable", ignore_index=True)
    pd.testing.assert_frame_equal(rows, read(sources).table.astype({"sample": "str", "gene": "str"}))


def test_real_files_pool(data, monkeypatch):
    content = (data / "files" / "gdc_aliquot_luad.maf").read_bytes()
    assert pooled_and_alone([Upload(name, content) for name in "ab"], monkeypatch) == 2
