import gzip
import os
import pickle
import struct

import pytest

from genomil import InputError
from genomil.genome import Reference

BASES = "ACGTTGCAAGGC"


def two_bit(name, bases):
    packed = bytes(
        sum("TCAG".index(base) << (6 - 2 * place) for place, base in enumerate(bases[start : start + 4]))
        for start in range(0, len(bases), 4)
    )
    index = struct.pack("<4IB", 0x1A412743, 0, 1, 0, len(name)) + name.encode()
    return index + struct.pack("<5I", len(index) + 4, len(bases), 0, 0, 0) + packed


@pytest.mark.parametrize(
    "content", [f">chr1 first\n{BASES[:8]}\n{BASES[8:].lower()}\n".encode(), two_bit("chr1", BASES)]
)
def test_fasta_and_2bit_under_any_naming(content, tmp_path):
    (tmp_path / "genome").write_bytes(content)
    with Reference(tmp_path / "genome") as reference, pickle.loads(pickle.dumps(reference)) as copy:
        assert reference.contigs == {"chr1": 12}
        assert reference.fetch("1", 6, 10) == copy.fetch("chr1", 6, 10) == BASES[6:10]
        assert (reference.fetch("1", -5, 99), reference.fetch("1", 50, 60)) == (BASES, "")
        with pytest.raises(InputError, match="no contig 2"):
            reference.fetch("2", 0, 1)


def test_a_read_only_folder_is_left_alone(tmp_path, monkeypatch):
    (tmp_path / "genome.fa").write_text(f">1\n{BASES}\n")
    # Permissions do not bind root, who may be running this.
    monkeypatch.setattr(os, "access", lambda path, mode: path != tmp_path)
    with Reference(tmp_path / "genome.fa") as reference:
        assert reference.fetch("chr1", 0, 4) == "ACGT"
        with Reference(reference.indexed) as again:
            assert (again.indexed, again.contigs) == (reference.indexed, {"1": 12})
    assert [path.name for path in tmp_path.iterdir()] == ["genome.fa"]


def test_a_stale_index_is_not_believed(tmp_path):
    path = tmp_path / "genome.fa"
    path.write_text(">1\nAAAA\n")
    Reference(path).close()
    path.write_text(f">1 edited\n{BASES}\n")
    with Reference(path) as reference:
        assert reference.fetch("1", 0, 99) == BASES


@pytest.mark.parametrize("content", [b"", b"a\tb\n", gzip.compress(b">1\nACGT\n"), two_bit("1", BASES)[:18]])
def test_what_is_no_reference_is_refused(content, tmp_path):
    (tmp_path / "genome.fa").write_bytes(content)
    with pytest.raises(InputError, match="cannot be read"):
        Reference(tmp_path / "genome.fa")
