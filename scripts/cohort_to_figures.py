"""From a cohort and its labels to a paper's figures.

python scripts/cohort_to_figures.py cohort.maf labels.csv figures
"""

import sys
from pathlib import Path

import genomil
from genomil import plots
from genomil.explain.results import cohort_results


def main(mutations: str, labels: str, out: str) -> None:
    cohort = genomil.read(mutations)
    scores = genomil.score(cohort)
    outcomes = genomil.evaluate(cohort, labels)
    attention = cohort_results(scores.calls)
    figures = {
        "oncoplot": plots.oncoplot(scores),
        "first-tumor": plots.evidence(scores),
        "confusion": plots.confusion(outcomes),
        "calibration": plots.calibration(outcomes),
        "genome": plots.track(attention),
    }
    for name, figure in figures.items():
        print(plots.save(figure, Path(out, f"{name}.pdf")))


if __name__ == "__main__":
    main(*sys.argv[1:])
