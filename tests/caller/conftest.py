import subprocess
from pathlib import Path

import numpy as np
import pysam
import pytest

from genomil.caller import example
from genomil.caller.reads.pairs import AlignedPair


@pytest.fixture(scope="session")
def simulated():
    return example.files()


@pytest.fixture(scope="session")
def tiny_model():
    return Path(__file__).with_name("model-format-1")


@pytest.fixture(scope="session")
def real(data):
    def pair(name):
        return AlignedPair(*(data / "reads" / name / file for file in ("tumor.bam", "normal.bam", "ref.fa")))

    return pair


@pytest.fixture(scope="session")
def mpileup(program):
    def run(pair, out, *options):
        command = [program("samtools"), "mpileup", "-B", "-q", "10", "-d", "0", *options, "-o", out]
        subprocess.run(
            [*command, "-f", pair.reference, pair.tumor, pair.normal], check=True, capture_output=True
        )
        return out

    return run


@pytest.fixture(scope="session")
def sequence():
    return example.random_sequence(600, np.random.default_rng(0))


@pytest.fixture
def from_sam(tmp_path):
    """A pair on contig c, from rows of QNAME, FLAG, POS, MAPQ, CIGAR, PNEXT, SEQ and QUAL."""

    def make(reference, tumor, normal=None):
        pair = example.files(tmp_path)
        pair.reference.write_text(f">c\n{reference}\n")
        pysam.faidx(str(pair.reference))
        header = pysam.AlignmentHeader.from_references(["c"], [len(reference)])
        for path, rows in (pair.tumor, tumor), (pair.normal, normal or tumor):
            with pysam.AlignmentFile(str(path), "wb0", header=header) as file:
                for name, flag, position, mapq, cigar, mate, bases, qualities in sorted(
                    rows, key=lambda row: row[2]
                ):
                    fields = (
                        name,
                        flag,
                        "c",
                        position,
                        mapq,
                        cigar,
                        "=" if mate else "*",
                        mate,
                        0,
                        bases,
                        qualities,
                    )
                    file.write(pysam.AlignedSegment.fromstring("\t".join(map(str, fields)), header))
            pysam.index(str(path))
        return pair

    return make
