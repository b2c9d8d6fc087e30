"""Alignments, read directly, against samtools' text of them."""

import re

import numpy as np
import pytest

from genomil.caller import vcf
from genomil.caller.candidates import ALT_CLASSES, DEPTH_CLASSES
from genomil.caller.features import ROWS, paper_matrix
from genomil.caller.reads import alignments, pairs, pileup
from genomil.caller.reads.pairs import PileupPair
from genomil.caller.recipe import RULES, Rules
from genomil.caller.scan import scan
from genomil.caller.sites import inspect_site
from genomil.core.errors import InputError

EVERYTHING = Rules(min_depth=1, min_reads=1, min_fraction=0, min_evidence=0, max_normal_share=1)


def from_alignments(pair, rules=RULES["default"], flank=7):
    return scan(pair.windows(pair.plan()[0]), rules=rules, flank=flank)


def from_text(path, reference, rules=RULES["default"], flank=7, size=2**18):
    pair = PileupPair(path, reference)
    windows = (window for block, _ in pileup.blocks(path, size=size) for window in pair.windows(block))
    return scan(windows, rules=rules, flank=flank)


def assert_same(first, second):
    assert len(first.table) and first.table[vcf.COLUMNS[:-1]].equals(second.table[vcf.COLUMNS[:-1]])
    # A pileup does not tell first mates from second.
    by_strand = [
        it.table[[*ALT_CLASSES, *DEPTH_CLASSES]].to_numpy().reshape(-1, 2, 2, 8).sum(axis=2)
        for it in (first, second)
    ]
    assert np.array_equal(*by_strand)
    assert np.array_equal(first.features.matrix, second.features.matrix)
    assert np.array_equal(first.features.facts, second.features.facts)


def test_the_authors_rules_find_their_seven_candidates(real):
    table = from_alignments(real("transssvs_test"), RULES["paper"]).table
    found = [
        (position + 2136469, f"{ref}>{alt}" if len(ref) == 1 else len(ref) - len(alt))
        for position, ref, alt in zip(table["position"], table["ref"], table["alt"], strict=True)
    ]
    assert found == [
        (2137927, "T>C"),
        (2165306, "C>T"),
        (2166285, 4),
        (2166373, "A>T"),
        (2166401, 4),
        (2178918, "A>T"),
        (2179457, "G>A"),
    ]


@pytest.mark.parametrize(
    ("name", "options"),
    [("transssvs_test", ["-s", "-O", "-a"]), ("dream1", ["-s"]), ("lancet_virtual", ["-s", "-Q", "0"])],
)
def test_real_reads_and_their_pileup_give_the_same_features(real, mpileup, tmp_path, name, options):
    pair = real(name)
    assert_same(from_alignments(pair), from_text(mpileup(pair, tmp_path / "p", *options), pair.reference))


def test_counts_and_quality_statistics_are_those_of_samtools(real, mpileup, tmp_path):
    pair = real("hcc1143_wgs")
    lines = {
        int(line.split("\t")[1]): line.split("\t")
        for line in mpileup(pair, tmp_path / "p", "-s").read_text().splitlines()
    }
    found, checked = from_alignments(pair), 0
    for site, matrix in zip(found.table.itertuples(), found.features.matrix, strict=True):
        fields = lines[site.position]
        if len(site.ref + site.alt) > 2 or re.search(r"[-+*]", fields[4] + fields[8]):
            continue
        rows = dict(zip(ROWS, matrix[7].astype(float), strict=True))
        for sample, (depth, bases, *qualities) in ("tumor", fields[3:7]), ("normal", fields[7:11]):
            bases = re.sub(r"\^.|\$", "", bases).upper()
            for allele, symbols in ("variant", site.alt), ("reference", ".,"):
                reads = [index for index, base in enumerate(bases) if base in symbols]
                assert rows[f"{sample} {allele}: share of reads"] == pytest.approx(
                    len(reads) / int(depth), rel=1e-3
                )
                for kind, text in zip(("base", "mapping"), qualities, strict=True):
                    values = np.array([ord(text[index]) - 33 for index in reads] or [0])
                    expected = [
                        values.max(),
                        values.min(),
                        values.mean(),
                        *np.percentile(values, [50, 75, 25]),
                    ]
                    ours = [
                        value for row, value in rows.items() if row.startswith(f"{sample} {allele}: {kind}")
                    ]
                    assert ours == pytest.approx(expected, rel=1e-3)
        checked += 1
    assert checked >= 10


def generated(reference, rng, prefix):
    """Reads with every CIGAR operation, flag and kind of quality, and mates that overlap."""
    rows = []
    for number in range(150):
        start, paired = int(rng.integers(1, len(reference) - 160)), rng.random() < 0.4
        starts = [start, start + int(rng.integers(40))][: 1 + paired]
        flags = [99, 147] if paired else [int(rng.choice([0, 16, 0, 16, 256, 512, 1024, 2048, 65]))]
        for position, mate, flag in zip(starts, starts[::-1], flags, strict=True):
            # samtools' versions differ on mates that disagree about an indel, so mates have none here.
            middle = (
                []
                if paired
                else list(rng.choice(["I", "D", "N", "X", "ID", "DI", "PI", "="], rng.integers(3)))
            )
            operations = (
                rng.choice(["", "S", "HS", "I"]) + "M".join(["", *middle, ""]) + rng.choice(["", "S", "SH"])
            )
            cigar, bases, at = "", "", position - 1
            for operation in operations:
                length = int(rng.integers(5, 30) if operation == "M" else rng.integers(1, 4))
                cigar += f"{length}{operation}"
                if operation in "M=":
                    own = [
                        base if rng.random() > 0.1 else rng.choice(list("ACGTN"))
                        for base in reference[at : at + length]
                    ]
                    bases += "".join(own)
                elif operation in "ISX":
                    bases += "".join(rng.choice(list("ACGT"), length))
                at += length * (operation in "M=XDN")
            qualities = (
                "".join(chr(33 + q) for q in rng.integers(2, 60, len(bases))) if rng.random() > 0.05 else "*"
            )
            mapq = rng.choice([0, 9, 10, 30, 60, 60, 60, 255])
            rows.append((f"{prefix}{number}", flag, position, mapq, cigar, mate * paired, bases, qualities))
    return rows


@pytest.mark.parametrize("seed", range(12))
def test_generated_alignments_agree_with_samtools(from_sam, mpileup, sequence, tmp_path, seed):
    rng = np.random.default_rng(seed)
    reference = sequence[:200] + "NN" + sequence[202:300].lower() + sequence[300:400]
    pair = from_sam(reference, *(generated(reference.upper(), rng, prefix) for prefix in "tn"))
    text = mpileup(pair, tmp_path / "p", "-s", *["-O"] * (seed % 2))
    assert_same(
        from_alignments(pair, EVERYTHING, 3), from_text(text, pair.reference, EVERYTHING, 3, size=2000)
    )


def test_overlapping_mates_count_once_and_unusable_reads_not_at_all(from_sam):
    reference, changed = "ACGTACGGTCAGTCCATGCA", "ACGTATGGTC"
    rows = [("pair", flag, 1, 60, "10M", 1, changed, "5" * 10) for flag in (99, 147)]
    rows += [(f"r{flag}", flag, 1, 60, "10M", 0, changed, "I" * 10) for flag in (256, 512, 1024, 1)]
    rows += [
        ("unsure", 0, 1, 9, "10M", 0, changed, "I" * 10),
        ("faint", 0, 1, 60, "10M", 0, changed, "-" * 10),
    ]
    rows += [("clipped", 0, 1, 60, "5M5S", 0, changed, "I" * 10), ("no bases", 0, 1, 60, "10M", 0, "*", "*")]
    rows += [
        ("supplementary", 2048, 1, 60, "10M", 0, changed, "*"),
        ("same", 0, 1, 60, "10=", 0, "=" * 10, "I" * 10),
    ]
    reads = inspect_site(from_sam(reference, rows), "c", 6, rules=EVERYTHING, flank=0).reads.query(
        "position == 6 and sample == 'Tumor'"
    )
    assert sorted(zip(reads["allele"], reads["quality"], strict=True)) == [("C", 40), ("T", 40), ("T", 93)]


def test_indels_are_left_aligned(from_sam):
    reference = "GATCCACACACAGTTGACCA"
    plain = [(f"n{k}", 0, 1, 60, "20M", 0, reference, "*") for k in range(3)]
    rows = [("del", 0, 1, 60, "10M2D8M", 0, reference[:10] + reference[12:], "*")]
    rows += [("ins", 0, 1, 60, "15M1I5M", 0, reference[:15] + "T" + reference[15:], "*")]
    table = from_alignments(from_sam(reference, rows + plain, plain), EVERYTHING).table
    assert table[["position", "ref", "alt"]].to_numpy().tolist() == [[4, "CCA", "C"], [13, "G", "GT"]]


def test_the_paper_matrix_has_shares_and_error_probabilities(from_sam):
    rows = [(f"r{k}", 0, 1, 20, "5M", 0, "ACGTA", "?????") for k in range(3)]
    pair = from_sam("ACGTA", [*rows, ("v", 0, 1, 30, "5M", 0, "ACTTA", "IIIII")], rows)
    (matrix,) = paper_matrix(from_alignments(pair, EVERYTHING, flank=2).features.matrix)
    assert matrix.shape == (5, 52)
    assert matrix[2] == pytest.approx(
        [0, 1, 0.25, 0.75, *np.repeat([0, 0.01, 0.001, 0.01, 0, 0.001, 0.0001, 0.001], 6)]
    )
    assert list(matrix[0, :4]) == [0, 1, 0, 1]


def test_windows_of_any_size_give_the_same_features(simulated, monkeypatch):
    whole = from_alignments(simulated)
    monkeypatch.setattr(pairs, "WINDOW", 777)
    assert_same(whole, from_alignments(simulated))
    monkeypatch.undo()
    monkeypatch.setattr(alignments, "BUFFER_BYTES", 1)
    assert len(list(simulated.windows(simulated.plan()[0]))) > 3
    assert_same(whole, from_alignments(simulated))


def test_mates_that_lie_in_several_windows_are_merged_once(from_sam, sequence, monkeypatch):
    rng = np.random.default_rng(0)
    pair = from_sam(sequence, *(generated(sequence, rng, prefix) for prefix in "tn"))
    whole = from_alignments(pair, EVERYTHING)
    monkeypatch.setattr(pairs, "WINDOW", 37)
    assert_same(whole, from_alignments(pair, EVERYTHING))


def test_a_stack_of_100000_reads_is_counted_in_full_and_a_deeper_one_refused(from_sam, sequence, monkeypatch):
    plain, changed = (
        sequence[100:130],
        sequence[100:115] + "ACGT".replace(sequence[115], "")[0] + sequence[116:130],
    )
    rows = [(f"r{k}", 0, 101, 60, "30M", 0, plain if k % 20 else changed, "*") for k in range(100_000)]
    pair = from_sam(sequence, rows, rows[1:15])
    assert from_alignments(pair).table[["position", "tumor_depth", "tumor_alt"]].to_numpy().tolist() == [
        [116, 100_000, 5000]
    ]
    assert from_alignments(pair, Rules(max_reads=100)).table["tumor_depth"].tolist() == [100]
    for limit in "MAX_DEPTH", "MAX_STACK_BYTES":
        with (
            monkeypatch.context() as patch,
            pytest.raises(InputError, match=r"tumor\.bam is too deep near c:101"),
        ):
            patch.setattr(alignments, limit, 99_999)
            from_alignments(pair)
