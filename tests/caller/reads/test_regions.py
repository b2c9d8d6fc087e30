import gzip

import numpy as np
import pytest

from genomil.caller.reads.regions import clip, divide, read_bed
from genomil.core.errors import InputError

BED = "chr1\t1000\t2000\tTP53, exon 1\nchr2\t5\t9\tx\nchr1\t1500\t2500\ty\nchr1\t10\t20\tz\n"


def read(tmp_path, saved):
    (tmp_path / "r.bed").write_bytes(saved.encode() if isinstance(saved, str) else saved)
    regions = read_bed(tmp_path / "r.bed", name={"chr1": "1", "chr2": "2"}.get)
    return {contig: spans.tolist() for contig, spans in regions.items()}


@pytest.mark.parametrize(
    "saved",
    [
        BED,
        gzip.compress(BED.encode()),
        BED.replace("\n", "\r\n").encode("utf-8-sig"),
        BED.replace("\n", "\r").rstrip(),
        BED.encode("utf-16"),
        BED.replace("x", "é").encode("latin-1"),
        BED.replace("\t", "  "),
        BED.replace("\t", ","),
        BED.replace("\t", " ; "),
        BED.replace("chr1\t1000\t2000", " chr1 1000\t 2000"),
        "".join(",".join(f'"{cell}"' for cell in line.split("\t")) + "\n" for line in BED.splitlines()),
        BED.replace("1000", "1,000").replace("2500", "2500.0").replace("1500", "1.5E+03"),
        f'browser position chr1:1-9\ntrack name="My panel"\n# made today\n\n{BED}\t\t\n',
        f"Panel of 2024\n\nChrom\tStart\tEnd\n{BED}Chrom\tStart\tEnd\n{BED}",
    ],
)
def test_a_bed_reads_however_it_was_saved(tmp_path, saved):
    assert read(tmp_path, saved) == {"1": [[10, 20], [1000, 2500]], "2": [[5, 9]]}


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ("", "holds no regions"),
        (BED + "chr1\t7\n", "Line 5 .* whole numbers"),
        (BED + "chr1\t\t7\t90\n", "Line 5 .* whole numbers"),
        ("chr1\t-5\t9\n" + BED, "Line 1 .* whole numbers"),
        ("chr1:5-9\n" + BED, "Line 1 .* whole numbers"),
        (BED + "chr1\t9\t7\n", "Line 5 .* ends before it starts"),
        (BED + "chr1\t7\t7\n", "BED counts from 0"),
        (BED + "chr9\t1\t7\n", r"\(chr9 1 7\) names a contig"),
        (BED + "chr1\t1.23E+08\t1.24E+08\n", "Line 5 .* rounded"),
        ("@HD\tVN:1.6\n" + BED, "interval list"),
        (b"BAM\x01\x00\x00\x00\x00\x00\x80\xff", "not a BED"),
    ],
)
def test_a_doubtful_bed_is_refused_with_its_line(tmp_path, saved, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, saved)


def test_regions_end_with_their_contig():
    assert clip({"1": np.array([[5, 50]])}, {"1": 20})["1"].tolist() == [[5, 20]]
    with pytest.raises(InputError, match="another build"):
        clip({"1": np.array([[25, 50]])}, {"1": 20})


def test_tasks_hold_equally_many_bases():
    parts = divide({"a": np.array([[0, 6], [10, 17]]), "b": np.array([[3, 12]])}, 10)
    assert [{contig: spans.tolist() for contig, spans in part.items()} for part in parts] == [
        {"a": [[0, 6], [10, 14]]},
        {"a": [[14, 17]], "b": [[3, 10]]},
        {"b": [[10, 12]]},
    ]
