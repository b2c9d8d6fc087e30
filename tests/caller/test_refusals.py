"""Files that cannot be right are refused, with the cause, and leave nothing behind."""

import shutil
import struct
from dataclasses import replace
from pathlib import Path

import pysam
import pytest

import genomil
from genomil.caller import example
from genomil.core.errors import InputError


@pytest.fixture
def pair(tmp_path):
    return example.files(shutil.copytree(example.FOLDER, tmp_path / "in"))


@pytest.fixture
def refused(tmp_path):
    def check(pair, message, **options):
        with pytest.raises(InputError, match=message):
            genomil.call(**vars(pair) | {"out": tmp_path / "out" / "c.vcf.gz", "workers": 1} | options)
        assert not list(tmp_path.glob("out/*"))

    return check


def index_of(path):
    return Path(f"{path}.bai")


def rewrite(source, target, *options):
    pysam.view(*options, "--no-PG", "-o", str(target), str(source), catch_stdout=False)
    pysam.index(str(target))
    return target


def test_missing_and_foreign_files(pair, refused):
    refused(replace(pair, tumor=pair.tumor.with_name("none.bam")), "none.bam is not a file")
    refused(replace(pair, tumor=pair.reference), "reference.fa is not a BAM or CRAM")
    refused(replace(pair, normal=None), "Give a tumor, a normal and a reference")
    refused(pair, "ends in .vcf.gz", out=pair.tumor)
    refused(pair, "must be default or paper", rules="mine")
    index_of(pair.normal).unlink()
    refused(pair, "normal.bam has no index.* samtools index normal.bam")


def test_a_truncated_or_damaged_bam(pair, refused):
    data = pair.tumor.read_bytes()
    pair.tumor.write_bytes(data[:-5000])
    refused(pair, "tumor.bam is cut off")
    middle = len(data) // 2
    pair.tumor.write_bytes(data[:middle] + bytes(10) + data[middle + 10 :])
    refused(pair, "tumor.bam cannot be read on contig simulated")


def test_an_index_may_lack_the_optional_counts(pair):
    expected, index = pair.plan()[0].keys(), index_of(pair.tumor).read_bytes()
    at, bins = index.index(struct.pack("<Ii", 37450, 2)), int.from_bytes(index[8:12], "little")
    index_of(pair.tumor).write_bytes(
        index[:8] + struct.pack("<i", bins - 1) + index[12:at] + index[at + 40 : -8]
    )
    assert pair.plan()[0].keys() == expected == {example.CONTIG}


def test_the_index_of_another_file(pair, refused):
    shutil.copy(index_of(pair.normal), index_of(pair.tumor))
    refused(pair, "index of tumor.bam was made for another version")


def test_an_index_made_before_the_file_grew(pair, refused):
    shorter = rewrite(pair.tumor, pair.tumor.with_name("short.bam"), "-b", "-e", "pos < 9000")
    rewrite(example.files().tumor, pair.tumor, "-b")
    shutil.copy(index_of(shorter), index_of(pair.tumor))
    refused(pair, "index of tumor.bam was made for another version")


def with_reference(pair, text):
    other = pair.reference.with_name("other.fa")
    other.with_suffix(".fa.fai").unlink(missing_ok=True)
    other.write_text(text)
    return replace(pair, reference=other)


def test_another_reference(pair, refused):
    name, bases = pair.reference.read_text().split()
    refused(
        with_reference(pair, f">chr1\n{bases}\n"), "reads on contig simulated, but other.fa has no such name"
    )
    refused(with_reference(pair, f"{name}\n{bases}A\n"), "20,000 bases in tumor.bam but 20,001")
    refused(with_reference(pair, f"{name}\n{bases[::-1]}\n"), "differ from the reference at [678]\\d%")


def test_faulty_crams(pair, refused):
    name, bases = pair.reference.read_text().split()
    options = "-C", "-T", str(pair.reference)
    cram = rewrite(pair.tumor, pair.tumor.with_suffix(".cram"), *options)
    shorter = rewrite(pair.tumor, cram.with_name("short.cram"), *options, "-e", "pos < 9000")
    pair = replace(pair, tumor=cram)
    refused(with_reference(pair, f"{name}\nN{bases[1:]}\n"), "packed against other bases")
    shutil.copy(f"{shorter}.crai", f"{cram}.crai")
    refused(pair, "index of tumor.cram was made for another version")
    cram.write_bytes(cram.read_bytes()[:-38])
    refused(pair, "tumor.cram is cut off")


def test_chr_in_the_reference_and_not_in_the_reads_is_no_fault(sequence, tmp_path):
    pair = example.write_pair(tmp_path, {"7": sequence}, [(10, {}), (10, {})])
    pair = with_reference(pair, f">chr7\n{sequence}\n")
    (window,) = pair.windows(pair.plan()[0])
    assert window.contig == "chr7" and window.tumor.coverage.sum() == 10 * len(sequence)


def test_the_same_reads_twice(pair, refused):
    refused(replace(pair, normal=pair.tumor), "the same file")
    refused(replace(pair, normal=rewrite(pair.tumor, pair.normal, "-b")), "hold the same reads")
