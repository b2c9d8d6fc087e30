import io

import numpy as np
import pandas as pd
import pytest

from genomil.io import tsv
from genomil.io.tsv import file_names, safe_name, to_tsv, write_tsv


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        ("=SUM(A1:A9)", "'=SUM(A1:A9)"),
        ("+cmd", "'+cmd"),
        ("@x", "'@x"),
        ("-2+3", "'-2+3"),
        ("\t=1", "' =1"),
        ("a\t=1\r\nb", "a =1  b"),
        ('"=1"', '"""=1"""'),
        ("-", "-"),
        ("-1.5e-3", "-1.5e-3"),
        ("p.T148=", "p.T148="),
    ],
)
@pytest.mark.parametrize("dtype", ["str", "category", object])
def test_text_is_inert(text, cell, dtype):
    assert to_tsv(pd.DataFrame({text: pd.Series([text], dtype=dtype)})).decode() == f"{cell}\n{cell}\n"


def test_numbers_booleans_and_gaps():
    frame = pd.DataFrame(
        {"x": np.float32([-0.1, np.nan]), "n": [-3, 140453136], "ok": [True, False], "s": ["é", None]}
    )
    assert to_tsv(frame).decode() == "x\tn\tok\ts\n-0.1\t-3\ttrue\té\n\t140453136\tfalse\t\n"
    assert to_tsv(frame[:0]) == b"x\tn\tok\ts\n"


def test_long_tables_are_written_in_parts(tmp_path, monkeypatch):
    monkeypatch.setattr(tsv, "_ROWS_AT_ONCE", 3)
    frame = pd.DataFrame({"n": range(10), "s": list("abcdefghij")})
    write_tsv(frame, tmp_path / "out.tsv")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "out.tsv", sep="\t"), frame)
    stream = io.BytesIO()
    write_tsv(frame[:4], stream)
    write_tsv(frame[4:], stream, header=False)
    assert stream.getvalue() == to_tsv(frame)


def test_names_are_made_safe():
    names = ["../x", "a/b", "a\\ b", "..", "NUL", "Müller", "é" * 300, "कमला"]
    stems = ["x", "a_b", "a_b", "sample", "_NUL", "Müller", "é" * 60, "कमला"]
    assert list(map(safe_name, names)) == stems


def test_no_two_names_share_a_file_in_separate_runs():
    names = ["P 7/1", "P 7:1", "P_7_1", "राम", "रीमा", "x", "../x", "é" * 300, "é" * 301, "²", "2"]
    alone = {name: file_names([name])[name] for name in names}
    assert alone == file_names(names)
    assert len(set(alone.values())) == len(names)
    assert [name for name in names if alone[name] == name] == ["P_7_1", "राम", "रीमा", "x", "2"]
    assert file_names([alone["P 7/1"]])[alone["P 7/1"]] != alone["P 7/1"]


def test_names_that_differ_in_case_get_files_that_differ_in_more():
    assert len({stem.casefold() for stem in file_names(["ab", "AB", "aB"]).values()}) == 3
