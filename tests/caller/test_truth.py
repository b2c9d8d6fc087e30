import pandas as pd
import pytest

from genomil.caller import example, truth, vcf

SEQUENCE = "GATCCACACACAGTTGACCA"


@pytest.fixture
def read(tmp_path):
    def read_rows(rows, reference=None):
        lines = ["#CHROM POS ID REF ALT QUAL FILTER INFO", *(f"{row} ." for row in rows), ""]
        (tmp_path / "t.vcf").write_text("\r\n".join(lines).replace(" ", "\t"), encoding="utf-8")
        (tmp_path / "r.fa").write_text(f">chr1\n{SEQUENCE}\n", encoding="utf-8")
        return truth.read_truth(tmp_path / "t.vcf", tmp_path / "r.fa" if reference else None)

    return read_rows


def test_truth_is_split_trimmed_and_left_aligned(read):
    found = read(
        ["1 10 . ACA A,ACACA . PASS", "1 13 . GTT ATC,<DEL> . .", "1 2 . A C . LowQual"], reference=True
    )
    assert found.drop(columns="contig").to_numpy().tolist() == [
        [4, "CCA", "C"], [4, "C", "CCA"], [13, "G", "A"], [15, "T", "C"]
    ]  # fmt: skip


def test_an_indel_in_a_repeat_matches_its_call_without_the_reference(read):
    calls = pd.DataFrame(
        {"contig": "chr1", "position": 4, "ref": ["CCA", "C"], "alt": ["C", "CCA"], "slide": [6, 8]}
    )
    known = read(["1 10 . ACA A . .", "1 11 . C CAC . .", "1 14 . TT T . ."])
    assert truth.among(truth.left_aligned(known, calls), calls).tolist() == [True, True, False]


def test_a_calls_slide_is_as_far_as_the_reference_lets_it_move():
    bases = example.files().reference.read_text(encoding="utf-8").split()[1]
    calls = vcf.read(example.FOLDER / "calls.vcf")[1].query("slide > 0")
    assert len(calls) > 2
    for call in calls.itertuples():
        changed = bases[: call.position - 1] + call.alt + bases[call.position - 1 + len(call.ref) :]
        alike = next(at for at, (old, new) in enumerate(zip(bases, changed, strict=False)) if old != new)
        assert alike == call.position + call.slide


def test_truth_on_a_contig_that_the_reference_lacks_is_kept(read):
    known = read(["1 2 . A C . .", "chrUn 5 . A C . ."], reference=True)
    assert len(known) == 2 and truth.off_contigs(known, ["1"])["contig"].tolist() == ["chrUn"]
