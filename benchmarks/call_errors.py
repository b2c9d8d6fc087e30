"""False calls and recall where base qualities overstate, or the tumor's DNA is damaged.

python -m benchmarks.call_errors [MODEL]
"""

import sys
from collections.abc import Iterator
from dataclasses import replace

import genomil
from benchmarks.call_pairs import Case, dream, halves, synthetic
from benchmarks.common import print_table
from genomil.caller import truth, vcf
from genomil.caller.reads.regions import inside, total
from genomil.caller.training.noise import Noise

NOISES = {
    "none": Noise(),
    "1% errors": Noise(errors=0.01),
    "1% errors, by context": Noise(errors=0.01, unevenness=0.7),
    "formalin": Noise(formalin=0.02, unevenness=0.7, spots=0.002),
    "oxidation": Noise(oxidation=0.02, unevenness=0.7, spots=0.002),
}
_QUALITY_35 = 10**-3.5


def sets() -> Iterator[tuple[str, str, list[Case]]]:
    for label, noise in NOISES.items():
        stated = replace(noise, errors=noise.errors or _QUALITY_35)
        yield "synthetic, 40x/40x", label, [synthetic(label, stated, seed) for seed in range(2)]
    for label, noise in NOISES.items():
        yield "dream1", label, [dream("dream1", noise, label)]
    for label, noise in NOISES.items():
        yield "giab_chr20, added", label, [halves("giab_chr20/NA12878", 0, (0.2, 0.2), noise, label)]


def row(cases: list[Case], model: str | None) -> list[object]:
    right = false = 0
    for case in cases:
        summary = genomil.call(**vars(case.pair), out=case.folder / "calls.vcf", model=model, workers=1)
        calls = vcf.read(summary.path)[1]
        calls = calls[inside(calls, case.regions) & (calls["probability"] >= vcf.THRESHOLD)]
        true = truth.among(calls, case.truth)
        right, false = right + true.sum(), false + (~true).sum()
    size, mutations = sum(total(it.regions) for it in cases) / 1e6, sum(len(it.truth) for it in cases)
    notes = ", ".join(note.code for note in summary.notes)
    return [f"{size:.2f}", false, f"{right} of {mutations}", f"{right / mutations:.3f}", notes]


def main() -> None:
    model = next(iter(sys.argv[1:]), None)
    header = ["Reads", "Added", "Mb", "False calls", "Found", "Recall", "Notes"]
    print_table(header, ([reads, label, *row(cases, model)] for reads, label, cases in sets()))


if __name__ == "__main__":
    main()
