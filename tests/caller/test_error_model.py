"""Pairs whose base qualities overstate, and tumors whose DNA is damaged."""

import numpy as np
import pytest

import genomil
from benchmarks.call_pairs import write_synthetic
from genomil.caller import example, sites, truth, vcf
from genomil.caller.training.noise import Noise
from genomil.caller.training.simulate import PairDesign, ReadShare, make_pair

A, C, G, T = range(4)


def called(folder, noise):
    """The header, and how many of 40 mutations in 0.1 Mb are called beside how many other sites."""
    known = write_synthetic(folder, noise, length=100_000, mutations=40)
    summary = genomil.call(**vars(example.files(folder)), out=folder / "c.vcf", min_probability=0)
    header, calls = vcf.read(summary.path)
    true = truth.among(calls.query("probability >= 0.5"), known)
    return header, calls, [note.code for note in summary.notes], true.sum(), (~true).sum()


def test_errors_that_the_qualities_hide_are_learned_and_raise_no_rate(tmp_path):
    header, calls, notes, true, false = called(tmp_path, Noise(errors=0.01))
    assert header.errors.overall == pytest.approx([0.01, 0.01], rel=0.08) and "high_error_rate" in notes
    assert len(calls) > 2000 and true >= 32 and false <= 1 and header.rates[:3].sum() < 600
    assert not header.errors.damage.any()


@pytest.mark.parametrize(
    ("cause", "changes"), [("formalin", [[C, T, 0], [G, A, 1]]), ("oxidation", [[C, A, 1], [G, T, 0]])]
)
def test_damage_on_one_orientation_is_told_from_mutations(tmp_path, cause, changes):
    header, calls, notes, true, false = called(tmp_path, Noise(errors=0.0003, spots=0.004, **{cause: 0.002}))
    assert np.argwhere(header.errors.damage.any(axis=-1)).tolist() == changes
    assert f"{cause}_damage" in notes and true >= 36 and false == 0
    spot = calls.query("probability < 0.01").nlargest(1, "tumor_alt").iloc[0]
    site = sites.inspect_site(example.files(tmp_path), "c", spot["position"], rules=header.rules, flank=7)
    steps = sites.explain_site(
        None, site.alleles[:1], site.features.take(slice(1)), header.rates, header.errors
    ).steps
    assert spot["tumor_alt"] >= 7 and steps.idxmin() == "Damage on one read orientation"


def test_reads_of_one_orientation_alone_are_no_damage(from_sam, sequence, tmp_path):
    """As an amplicon's single reads are."""
    changed = "".join("T" if base == "C" and at % 5 == 0 else base for at, base in enumerate(sequence))
    tumor, normal = (
        [(f"r{n}", 0, 1, 60, "600M", 0, changed if n < carriers else sequence, "I" * 600) for n in range(40)]
        for carriers in (10, 0)
    )
    genomil.call(**vars(from_sam(sequence, tumor, normal)), out=tmp_path / "c.vcf", min_probability=0)
    header, calls = vcf.read(tmp_path / "c.vcf")
    assert len(calls) > 20 and not header.errors.damage.any()


def test_errors_added_to_real_alignments_come_at_the_rate_asked(simulated, tmp_path):
    shares = (ReadShare(simulated.normal, 0, 0.5),), ReadShare(simulated.normal, 0.5, 1)
    design = PairDesign(*shares, fraction=lambda _: 0, noise=Noise(errors=0.02, formalin=0.08))
    pair, _ = make_pair(design, simulated.reference, simulated.plan()[0], tmp_path, seed=0)
    errors = vcf.read(genomil.call(**vars(pair), out=tmp_path / "c.vcf").path)[0].errors
    # The example's own reads add 0.001. A quarter of the bases can be damaged on each orientation.
    assert errors.overall == pytest.approx([0.041, 0.021], rel=0.15)
