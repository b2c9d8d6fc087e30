"""The same mutations, however the file was saved."""

import bz2
import gzip
import hashlib
import io
import lzma
import tarfile
import zipfile

import openpyxl
import pandas as pd
import pysam
import pytest

from genomil import InputError
from genomil.io import limits
from genomil.io.sources import digest
from genomil.mutations import Upload, read

ROWS = [
    [
        "Hugo_Symbol",
        "Chromosome",
        "Start_Position",
        "Reference_Allele",
        "Tumor_Seq_Allele2",
        "Sample",
        "Note",
    ],
    ["TP53", "17", 7577120, "C", "T", "a", "x"],
    ["BRAF", "7", 140453136, "A", "T", "b", "y"],
    ["APC", "5", 112175639, "-", "GA", "a", "z"],
]
EXPECTED = ["a 5 112175639 - GA", "a 17 7577120 C T", "b 7 140453136 A T"]
FRAME = pd.DataFrame(ROWS[1:], columns=ROWS[0])


def text(rows=ROWS, delimiter="\t", end="\n"):
    return "".join(delimiter.join(map(str, row)) + end for row in rows)


def workbook(**sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


def zipped(**files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred():
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("a.maf"))
    return buffer.getvalue()


SAVED = {
    "comments": "#version 2.4\n## a\tb\n" + text(),
    "title and blank rows": "Mutations of each sample, March\t\t\n\n\t\t\t\n" + text() + "\n\t\t\t\t\t\t\n\n",
    "commas": text(delimiter=","),
    "commas and spaces": text(delimiter=", "),
    "semicolons": "sep=;\n" + text(delimiter=";"),
    "aligned with spaces": text(delimiter="   "),
    "CRLF": text(end="\r\n"),
    "CR": text(end="\r"),
    "no last newline": text().rstrip(),
    "BOM": text().encode("utf-8-sig"),
    "UTF-16": text().encode("utf-16"),
    "Latin-1 in an unused column": text().replace("x\n", "café\n").encode("latin-1"),
    "lower-case header": text([[name.lower() for name in ROWS[0]], *ROWS[1:]]),
    "header as a comment": "#" + text(),
    "columns reversed": text([row[::-1] for row in ROWS]),
    "empty extra fields": text(ROWS[:1]) + text(ROWS[1:], end="\t\t\n"),
    "trailing fields left off": text([ROWS[0], ROWS[1][:-1], *ROWS[2:]]),
    "padded cells": text(delimiter=" \t\xa0"),
    "all quoted": text([[f'"{cell}"' for cell in row] for row in ROWS], ","),
    "a cell of two lines": text(delimiter=",").replace("x\n", '"one, and\ntwo"\n'),
    "a stray quote": text().replace("x\n", '"open\n'),
    "two stray quotes": text().replace("x\n", '"open\n').replace("z\n", 'shut"\n'),
    "positions as floats": text().replace("7577120", "7577120.0").replace("140453136", "1.40453136E+08"),
    "positions with thousands": text().replace("7577120", "7,577,120").replace("140453136", "140.453.136"),
    "full-width digits": text().replace("7577120", "\uff17577120"),
    "a footnote": text() + "* from the second run\n",
    "gzip": gzip.compress(text().encode()),
    "gzip twice": gzip.compress(gzip.compress(text().encode())),
    "bzip2": bz2.compress(text().encode(), 1),
    "xz": lzma.compress(text().encode()),
    "zip": zipped(a=text()),
    "xlsx": workbook(About=[["Made in March"]], Calls=[["Mutations"], [], *ROWS]),
    "xlsx that starts at C3": workbook(Calls=[[], [], *([None, None, *row] for row in ROWS)]),
    "Parquet": FRAME.to_parquet(),
    "Parquet of floats and categories": FRAME.astype(
        {"Start_Position": float, "Sample": "category"}
    ).to_parquet(),
}


def upload(content):
    return Upload("any.name", content.encode() if isinstance(content, str) else content)


@pytest.mark.parametrize("form", SAVED)
def test_each_form_gives_the_same_mutations(form, mutations):
    cohort = read(upload(SAVED[form]))
    assert mutations(cohort) == EXPECTED
    assert cohort.samples == ["a", "b"]


def test_path_upload_and_frame_are_one_reading(tmp_path):
    path = tmp_path / "a.maf"
    path.write_text(text())
    cohort = read(path)
    assert cohort.digests == {"a.maf": hashlib.sha256(path.read_bytes()).hexdigest()}
    for source in str(path), upload(text()), FRAME, FRAME.set_index("Sample"), FRAME[::-1].astype(object):
        pd.testing.assert_frame_equal(read(source).table, cohort.table)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_accented_names_survive(encoding):
    content = text().replace("\ta\t", "\tMüller\t").replace("\tb\t", "\tMöller\t").encode(encoding)
    assert read(upload(content)).samples == ["Müller", "Möller"]


def test_names_that_look_the_same_are_one_sample():
    content = text().replace("\ta\tx", "\tZoe\u0308\xa0−1\tx").replace("\ta\tz", "\tZoë −1\tz")
    assert read(upload(content)).samples == ["Zoë −1", "b"]


@pytest.mark.parametrize("form", ["comments", "a cell of two lines", "CRLF", "two stray quotes"])
def test_where_a_block_ends_does_not_matter(form, mutations, monkeypatch):
    for size in range(85, 205, 6):
        monkeypatch.setattr(limits, "LINE_BYTES", size)
        assert mutations(read(upload(SAVED[form]))) == EXPECTED


def test_a_merged_cell_belongs_to_each_of_its_rows():
    book, buffer = openpyxl.load_workbook(io.BytesIO(workbook(Calls=ROWS))), io.BytesIO()
    book["Calls"].merge_cells("F3:F4")
    book.save(buffer)
    assert read(upload(buffer.getvalue())).table["sample"].tolist() == ["a", "b", "b"]


def test_joined_files_repeat_headers_and_comments(mutations, account):
    cohort = read(upload("#v1\n" + text(ROWS[:2]) + "\ufeff#v1\n" + text([ROWS[0], *ROWS[2:]])))
    assert mutations(cohort) == EXPECTED
    assert account(cohort) == {"read": 5, "kept": 3, "repeated header": 1, "comment line": 1}


def test_first_cells_that_only_look_like_comments_are_data():
    content = text().replace("TP53", "#N/A").replace("BRAF", "#NAME?").replace("APC", "#3")
    assert len(read(upload(content)).table) == 3


REFUSED = {
    "is empty": b"",
    "only comments": "#version 2.4\n",
    "cut off or damaged": gzip.compress(text().encode() * 50)[:-20],
    "cut off in the middle": text()[:-20],
    "damaged Parquet": FRAME.to_parquet()[:-30],
    "multiple-alignment": "##maf version=1\na score=1\ns hg19.chr1 1 4 + 9 ACGT\n",
    "aligned reads": gzip.compress(b"BAM\x01\x00\x00"),
    "is a PDF": b"%PDF-1.7\n",
    "tar archive": tarred(),
    "not one table": zipped(a=text(), b=text()),
    "FASTA": ">chr1\n" + "ACGT" * 20,
    "web page": "<!DOCTYPE html><html>",
    "binary file": bytes(range(256)),
    "several sheets of mutations": workbook(One=ROWS, Two=ROWS),
    "columns differ": text() + text([row[::-1] for row in ROWS]),
    "8 fields under a header of 7": text().replace("TP53", "TP\t53"),
    "rounded to scientific notation, such as 1.40E.08": text().replace("140453136", "1.40E+08"),
    "2 columns named Chromosome that disagree.*Hugo_Symbol": text().replace("Note", "Chromosome"),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_its_cause(cause):
    with pytest.raises(InputError, match=f"any.name .*{cause}"):
        read(upload(REFUSED[cause]))


def test_bgzip_cut_between_blocks_is_refused(tmp_path, mutations):
    with pysam.BGZFile(str(tmp_path / "a.gz"), "wb") as file:
        file.write(text().encode())
    content = (tmp_path / "a.gz").read_bytes()
    assert mutations(read(upload(content))) == EXPECTED
    with pytest.raises(InputError, match="cut off"):
        read(upload(content[:-28]))


def test_frames_of_odd_types(mutations):
    assert mutations(read(FRAME.assign(Chromosome=pd.Categorical([17, "7", 5])))) == EXPECTED
    with pytest.raises(InputError, match="32-bit floats"):
        read(FRAME.astype({"Start_Position": "float32"}))


def test_a_missing_file_or_a_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="There is no file"):
        read(tmp_path / "absent.maf")
    with pytest.raises(InputError, match="is a folder"):
        read(tmp_path)


@pytest.mark.parametrize(
    ("limit", "value", "unit"),
    [
        ("UPLOAD_BYTES", 100, "bytes for an upload"),
        ("UNPACKED_BYTES", 100, "bytes"),
        ("LINE_BYTES", 50, "bytes in a line"),
        ("COLUMNS", 6, "columns"),
        ("USED_BYTES", 10, "bytes in the columns"),
        ("ROWS", 2, "rows"),
        ("MUTATIONS_PER_TUMOR", 1, "mutations in a tumor"),
        ("TUMORS_PER_FILE", 1, "tumors in a file"),
    ],
)
def test_each_limit_is_named(limit, value, unit, monkeypatch):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match=f"past the limit of {value} {unit}"):
        read(upload(text()))


@pytest.mark.parametrize("packer", [gzip, bz2])
def test_a_file_that_unpacks_without_end_is_refused(packer, monkeypatch):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED_BYTES", 2**19)
    with pytest.raises(InputError, match="unpacked bytes for a file of its size"):
        read(upload(packer.compress(text().encode() + b"\n" * 2**21)))


def test_a_header_over_endless_prose_is_refused():
    text = (
        b"Chromosome\tStart_Position\tReference_Allele\tTumor_Seq_Allele2\n1\t5\tA\tC\n"
        + b"words\n" * 150_000
    )
    with pytest.raises(InputError, match="100,000 lines that are not rows"):
        read(Upload("prose.maf", text))


def test_undecodable_text_in_a_frame_matters_only_where_it_is_used(mutations):
    odd = pd.Series([b"M\xfcller".decode(errors="surrogateescape")], dtype=object)
    frame = pd.DataFrame({"sample": "a", "chrom": 1, "start": 10, "ref": "A", "alt": "C", "note": odd})
    assert mutations(read(frame)) == ["a 1 10 A C"]
    with pytest.raises(InputError, match="column sample of table does not hold plain text"):
        read(frame.assign(sample=odd))


def test_a_refused_file_is_not_hashed_to_its_end(tmp_path, monkeypatch):
    with (tmp_path / "huge.maf").open("wb") as sparse:
        sparse.truncate(limits.UNPACKED_BYTES + 1)
    digests = []
    monkeypatch.setattr("genomil.mutations.files.digest", lambda *given: digests.append(digest(*given)))
    with pytest.raises(InputError, match="past the limit"):
        read(tmp_path / "huge.maf")
    assert digests == [""]
