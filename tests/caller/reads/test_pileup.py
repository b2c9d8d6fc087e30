import gzip
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from genomil.caller.reads import pileup
from genomil.caller.reads.observations import (
    BASES,
    INSERTION,
    MARGIN,
    READ_END,
    REVERSE,
    UNKNOWN,
    indel_length,
)
from genomil.caller.reads.pairs import PileupPair
from genomil.caller.recipe import Rules
from genomil.caller.scan import scan
from genomil.core.errors import InputError

NORMAL = "1\t.\tI\t]"


def tumor_column(fields):
    """Each read of a one-line pileup over a C: allele, base quality, mapping quality and flags."""
    (run,) = pileup.runs(pileup.PileupBlock("p", f"c\t5\tC\t{fields}\t{NORMAL}\n".encode(), 1, 0, 0))
    sample = run.sample(0)
    observations, (start,), (end,) = sample.columns(np.array([MARGIN]))

    def spelled(allele, source):
        if allele <= UNKNOWN:
            return BASES[allele]
        return (
            f"+{sample.inserted(source, indel_length(allele))}"
            if allele & 7 == INSERTION
            else f"-{indel_length(allele)}"
        )

    return [(spelled(allele, source), *rest) for allele, source, _, *rest in observations[start:end].tolist()]


def test_a_mapping_quality_after_the_caret_is_never_a_base():
    assert [read[0] for read in tumor_column("5\t^A.^,,^+.^$t$^^.\tIIIII\t]]]]]")] == [
        "C",
        "C",
        "C",
        "T",
        "C",
    ]


def test_a_star_at_depth_zero_is_no_read():
    assert tumor_column("0\t*\t*\t*") == []


READS = st.tuples(
    st.none() | st.characters(min_codepoint=33, max_codepoint=126),
    st.sampled_from(".,ACGTNacgtn*#<>"),
    st.none() | st.tuples(st.sampled_from("+-"), st.text("ACGTNacgtn", min_size=1, max_size=120)),
    st.booleans(),
    st.integers(0, 93),
    st.integers(0, 93),
)


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(st.lists(READS, min_size=1, max_size=30))
def test_any_column_reads_back(reads):
    text, expected = "", []
    for begins, symbol, indel, ends, quality, mapping in reads:
        text += (
            f"^{begins}" * bool(begins)
            + symbol
            + (f"{indel[0]}{len(indel[1])}{indel[1]}" if indel else "")
            + "$" * ends
        )
        if symbol not in "*#<>" and quality >= 13 and mapping >= 10:
            allele = "C" if symbol in ".," else symbol.upper()
            if indel:
                allele = f"+{indel[1].upper()}" if indel[0] == "+" else f"-{len(indel[1])}"
            flags = REVERSE * (symbol in ",acgtn") | READ_END * bool(begins or ends)
            expected.append((allele, quality, mapping, flags))
    qualities = ["".join(chr(33 + read[index]) for read in reads) for index in (4, 5)]
    assert tumor_column("\t".join([str(len(reads)), text, *qualities])) == expected


def candidates(path):
    pair, rules = PileupPair(path), Rules(min_depth=1, min_evidence=0)
    return scan(
        (window for block, _ in pileup.blocks(path) for window in pair.windows(block)), rules=rules, flank=7
    ).table


TUMOR = "5 C 3 .Tt III ]]]", "6 A 2 .-2GG,-2gg II ]]", "7 G 0 * * *"
GOOD = "".join(f"c {line} {NORMAL}\n" for line in TUMOR).replace(" ", "\t")


@pytest.mark.parametrize(
    "saved",
    [
        GOOD.encode(),
        gzip.compress(GOOD.encode()),
        GOOD.replace("\n", "\r\n").encode(),
        GOOD.rstrip().encode(),
        f"\n{GOOD}\n\n".encode(),
    ],
)
def test_a_pileup_reads_however_it_was_saved(tmp_path, saved):
    (tmp_path / "p").write_bytes(saved)
    assert candidates(tmp_path / "p")[["position", "ref", "alt"]].to_numpy().tolist() == [
        [5, "C", "T"],
        [6, "AGN", "A"],
    ]


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (b"", "is empty"),
        (b"c\t5\tC\t1\t.\tI\t1\t.\tI\n", "Line 1 .* 11 or 13 .* mpileup -B -q 10 -d 0 -s"),
        (b"c\t5\tC\t2\t..\tII\t12,40\t1\t.\tI\t7\n", "as many bases"),
        (GOOD.replace(".Tt", ".T").encode(), "Line 1 .* as many bases"),
        (GOOD.replace(".Tt", ".T?").encode(), "no part of a pileup"),
        (GOOD.replace("-2gg", "-99999999999gg").encode(), "Line 2 .* no part of a pileup"),
        (GOOD.replace("\t6\t", "\t4\t").encode(), "Line 2 .* out of order"),
        (GOOD.replace("\t6\t", "\t6.0\t").encode(), "whole number"),
        (GOOD.replace("\t3\t", "\t2000000\t").encode(), "limit of 1,000,000 reads"),
        (re.sub(r"\t[ACG]\t", "\tN\t", GOOD).encode(), "made without -f"),
        (gzip.compress(b"BAM\1\0\0"), "holds alignments, not a pileup"),
        (GOOD[:-9].encode(), "Line 3 of p is cut off"),
        (gzip.compress(GOOD.encode())[:-9], "cut off or damaged"),
    ],
)
def test_a_bad_pileup_is_refused_with_its_line(tmp_path, saved, message):
    (tmp_path / "p").write_bytes(saved)
    with pytest.raises(InputError, match=message):
        candidates(tmp_path / "p")


def test_a_line_without_end_is_refused_unread(tmp_path, monkeypatch):
    monkeypatch.setattr(pileup, "MAX_LINE_BYTES", 2**20)
    (tmp_path / "p").write_bytes(gzip.compress(b"A" * 2**21))
    with pytest.raises(InputError, match="longer than 1 MB"):
        candidates(tmp_path / "p")


def test_a_pileup_of_another_reference_is_refused(tmp_path):
    (tmp_path / "p").write_text(GOOD)
    (tmp_path / "r.fa").write_text(">c\nTTTTTTTTTT\n")
    with pytest.raises(InputError, match="has C at c:5, where the reference has T"):
        list(PileupPair(tmp_path / "p", tmp_path / "r.fa").windows(next(pileup.blocks(tmp_path / "p"))[0]))
