import random

import pandas as pd
import pytest

from genomil import InputError
from genomil.genome import reverse_complement
from genomil.mutations import read
from genomil.mutations.alleles import trim

GENOME = "".join(random.Random(0).choices("ACGT", k=30_000))
# Bases before and after the MAF's reference allele, for a substitution, a deletion and an insertion.
LAYOUTS = {
    "CONTEXT": [(5, 5), (6, 5), (6, 5)],
    "ref_context": [(10, 10), (10, 10), (10, 10)],
    "i_ref_context": [(10, 10), (10, 10), (11, 11)],
    "flanking_bps": [(1, 1), (2, 1), (2, 1)],
}


@pytest.fixture
def reference(tmp_path):
    path = tmp_path / "genome.fa"
    path.write_text(f">chr1\n{GENOME.lower()}\n")
    return path


def drawn():
    """Trimmed mutations on GENOME: kind, 0-based start, ref and alt."""
    rng = random.Random(1)
    for start in range(100, len(GENOME) - 100, 100):
        kind, size = rng.randrange(3), rng.randint(1, 4)
        ref = "" if kind == 2 else GENOME[start : start + size]
        alt = [
            "".join(rng.choice("ACGT".replace(base, "")) for base in ref),
            "",
            "".join(rng.choices("ACGT", k=size)),
        ]
        yield kind, start, ref, alt[kind]


def as_row(start, ref, alt):
    return f"s 1 {start + bool(ref)} {ref or '-'} {alt or '-'}"


def test_trimming_keeps_the_sequence_and_leaves_nothing_to_trim():
    rng = random.Random(2)
    for _ in range(3000):
        ref, alt = ("".join(rng.choices("AC", k=rng.randint(1, 5))) for _ in range(2))
        form = trim(ref, alt)
        assert bool(form.fault) == (ref == alt)
        if ref != alt:
            old, new = form.ref.strip("-"), form.alt.strip("-")
            assert (form.before + old + form.after, form.before + new + form.after) == (ref, alt)
            assert form.shift == len(form.before) - (not old)
            assert trim(form.ref, form.alt) == (form.ref, form.alt, "", "", 0, "")
            assert not (old and new) or (old[0] != new[0] and old[-1] != new[-1])


@pytest.mark.parametrize("column", LAYOUTS)
def test_each_context_layout_gives_the_genomes_flanks(column, maf):
    rows, expected = [], []
    for kind, start, ref, alt in drawn():
        before, after = LAYOUTS[column][kind]
        end = start + len(ref)
        rows.append(f"{as_row(start, ref, alt)} {GENOME[start - before : end + after].capitalize()}")
        expected.append([GENOME[start - before : start], GENOME[end : end + after]])
    assert read(maf(*rows, more=column)).table[["five", "three"]].to_numpy().tolist() == expected


def test_a_maf_and_a_vcf_agree_with_a_reference(maf, vcf, reference):
    changes = [change[1:] for change in drawn()]
    records = [
        f"1 {start} {GENOME[start - 1]}{ref} {GENOME[start - 1]}{alt} . ." for start, ref, alt in changes
    ]
    table = read(maf(*(as_row(*change) for change in changes)), reference=reference).table
    pd.testing.assert_frame_equal(read(vcf(*records, name="s.vcf"), reference=reference).table, table)
    assert table.five.tolist() == [GENOME[start - 20 : start] for start, _, _ in changes]
    assert table.three.tolist() == [GENOME[start + len(ref) :][:20] for start, ref, _ in changes]


def test_the_other_strand_gives_the_mirror_image(maf, reference, tmp_path):
    mirror = tmp_path / "mirror.fa"
    mirror.write_text(f">1\n{reverse_complement(GENOME)}\n")
    changes = [change[1:] for change in drawn()]
    turned = [
        (len(GENOME) - s - len(ref), reverse_complement(ref), reverse_complement(alt))
        for s, ref, alt in changes
    ]
    plus = read(maf(*(as_row(*change) for change in changes)), reference=reference).table
    minus = read(maf(*(as_row(*change) for change in turned)), reference=mirror).table[::-1]
    for ours, theirs in ("five", "three"), ("three", "five"), ("ref", "ref"), ("alt", "alt"):
        assert plus[ours].tolist() == [reverse_complement(bases) for bases in minus[theirs]]


def test_trimmed_bases_join_the_flanks(maf, mutations):
    cohort = read(maf("s 1 10 ACT AGT GGGGGACTCCCCC", more="CONTEXT"))
    assert mutations(cohort, "five ref three") == ["GGGGGA C TCCCCC"]


def test_a_placeholder_is_no_context(maf):
    assert read(maf("s 1 10 - A __UNKNOWN__", more="CONTEXT")).table.five[0] == ""


def test_a_column_of_another_layout_is_not_used(maf):
    rows = [
        f"s 1 {start + 1} {GENOME[start]} - {GENOME[start - 2 : start + 9]}" for start in range(10, 400, 10)
    ]
    cohort = read(maf(*rows, more="CONTEXT"))
    assert (cohort.table.five == "").all()
    assert "context of 39 mutations" in cohort.notes[0]


def test_flanks_stop_at_the_ends_of_a_contig(maf, reference):
    table = read(
        maf(as_row(0, GENOME[0], ""), as_row(len(GENOME) - 3, GENOME[-3], "")), reference=reference
    ).table
    assert (table.five[0], table.three[0], table.three[1]) == ("", GENOME[1:21], GENOME[-2:])


def test_a_reference_that_disagrees(maf, reference, exome):
    rows = [as_row(*change[1:]) for change in drawn()]
    cohort = read(maf(*rows, as_row(50, reverse_complement(GENOME[50]), "")), reference=reference)
    assert (cohort.table.five == "").tolist() == [True] + [False] * len(rows)
    with pytest.raises(InputError, match="lacks the chromosomes"):
        read(maf(*exome("GRCh38")), reference=reference)
    other = reference.with_name("other.fa")
    other.write_text(">17\n" + "A" * 8_000_000 + "\n")
    with pytest.raises(InputError, match=r"12 of 12 reference alleles.*positions fit GRCh38"):
        read(maf(*exome("GRCh38")), reference=other)
