"""Swapped and unrelated pairs, from a few genes to an exome."""

from collections import Counter
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

import genomil
from genomil.caller import pair_check
from genomil.caller.reads.pairs import AlignedPair
from genomil.caller.recipe import Rules
from genomil.caller.scan import scan
from genomil.core.errors import InputError


def swapped(pair):
    return replace(pair, tumor=pair.normal, normal=pair.tumor)


def finding(counts):
    return [note.code for note in pair_check.check(counts, force=True)]


def counted(pair):
    return scan(pair.windows(pair.plan()[0]), rules=Rules(), flank=0).counts


def test_swapped_samples_are_refused_unless_forced(real, tmp_path):
    options = vars(swapped(real("dream1"))) | {"out": tmp_path / "c.vcf"}
    with pytest.raises(InputError, match="seem to be swapped") as refusal:
        genomil.call(**options)
    assert refusal.value.option == "force" and not list(tmp_path.iterdir())
    (note,) = genomil.call(**options, force=True).notes
    assert f"##genomil_note={note}" in (tmp_path / "c.vcf").read_text(encoding="utf-8")


def test_two_people(data):
    folder = data / "reads" / "giab_chr20"
    with pytest.raises(InputError, match="two people"):
        pair = AlignedPair(folder / "NA12878.bam", folder / "HG002.bam", folder / "ref.fa")
        pair_check.check(counted(pair), force=False)


def test_a_small_swapped_pair_gets_a_warning(simulated):
    assert finding(counted(simulated)) == [] and finding(counted(swapped(simulated))) == ["possibly_swapped"]


@pytest.mark.parametrize(
    ("name", "as_given", "if_swapped"),
    [
        ("dream1_hard", [], ["pair_mismatch"]),
        ("hcc1395_wes", [], ["possibly_swapped"]),
        *(
            (name, ["pair_unchecked"], ["pair_unchecked"])
            for name in ("hcc1143_wgs", "lancet_virtual", "transssvs_test")
        ),
    ],
)
def test_real_pairs(real, name, as_given, if_swapped):
    assert (finding(counted(real(name))), finding(counted(swapped(real(name))))) == (as_given, if_swapped)


@pytest.mark.parametrize(
    ("mutations", "purity", "lost_share", "if_swapped"),
    [
        (300, 0.7, 0.2, "pair_mismatch"),
        (50, 0.7, 0.2, "possibly_swapped"),
        (100, 1, 0.3, "contaminated_or_swapped"),
    ],
)
def test_an_exome_with_lost_alleles_and_artifacts(mutations, purity, lost_share, if_swapped):
    rng, size, artifacts = np.random.default_rng(0), 25_000, 20
    in_normal = rng.choice([0.5, 1], size, p=[0.6, 0.4])
    kept = np.where(
        (np.arange(size) < lost_share * size) & (in_normal < 1), rng.integers(2, size=size), in_normal
    )
    in_tumor = purity * kept + (1 - purity) * in_normal
    somatic, in_one, in_other = np.split(
        rng.permutation(size)[: mutations + 2 * artifacts], [mutations, -artifacts]
    )
    in_tumor[somatic], in_normal[somatic] = purity / 2, 0
    in_tumor[in_one], in_normal[in_one], in_tumor[in_other], in_normal[in_other] = 0.3, 0, 0, 0.3
    samples = []
    for fractions in in_tumor, in_normal:
        depth = rng.negative_binomial(4, 4 / 84, size)
        samples.append((np.outer(rng.binomial(depth, fractions), [1, 0, 0, 0, 0]), depth))

    def exome(tumor, normal):
        counts = Counter(covered=1)
        for gene in np.split(np.arange(size), 1250):
            reads = [SimpleNamespace(differences=sample[0][gene]) for sample in (tumor, normal)]
            window = SimpleNamespace(start=0, tumor=reads[0], normal=reads[1])
            counts.update(pair_check.tally(window, gene - gene[0], tumor[1][gene], normal[1][gene]))
        return counts

    assert finding(exome(*samples)) == [] and finding(exome(*samples[::-1])) == [if_swapped]
