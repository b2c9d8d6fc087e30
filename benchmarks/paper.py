"""The shipped models' out-of-fold results beside the ATGC paper's. It trains nothing."""

from collections.abc import Iterator

import pandas as pd

from benchmarks.common import print_table
from genomil.core.paths import MODELS
from genomil.evaluation.folds import Outcomes
from genomil.explain import deletion, tracks
from genomil.explain.results import load_results

PAPER = {
    "contexts-logistic": (0.469, 0.477, 0.923),
    "contexts-forest": (0.502, 0.488, 0.925),
    "contexts-net": (0.508, 0.527, 0.936),
    "contexts": (0.519, 0.542, 0.941),
    "bins-logistic": (0.487, 0.443, 0.893),
    "bins-forest": (0.449, 0.387, 0.879),
    "bins-net": (0.504, 0.483, 0.913),
    "bins": (0.539, 0.515, 0.923),
    "genes-logistic": (0.569, 0.524, 0.932),
    "genes-forest": (0.486, 0.418, 0.898),
    "genes-net": (0.556, 0.526, 0.929),
    "genes": (0.604, 0.575, 0.940),
    "pcawg-logistic": (0.812, 0.778, 0.977),
    "pcawg-forest": (0.727, 0.661, 0.960),
    "pcawg-net": (0.808, 0.783, 0.980),
    "pcawg": (0.863, 0.833, 0.986),
}
"""Accuracy, balanced accuracy and AUC, as noted in the authors' scripts (Anaya and others, 2024)."""
METHODS = ["logistic", "forest", "net"]
BASELINES = {
    name: [f"{name}-{method}" for method in METHODS]
    for name in ("contexts", "bins", "genes", "pcawg", "sequence")
}
BASELINES |= {"histology": ["histology-logistic"], "tumor-type": ["all-logistic"]}


def outcomes(name: str) -> Outcomes:
    return Outcomes.of(pd.read_parquet(MODELS / name / "predictions.parquet"))


def _results() -> Iterator[list[str]]:
    for model, baselines in BASELINES.items():
        atgc = outcomes(model)
        for name in model, *baselines:
            own = outcomes(name)
            if own.patients != atgc.patients:
                raise SystemExit(f"{name} and {model} were not tested on the same patients.")
            lead = (atgc.estimates["accuracy"] - own.estimates["accuracy"]).interval()
            yield [
                f"`{name}`",
                f"{len(own.table):,}",
                " / ".join(f"{estimate.value:.3f}" for estimate in own.estimates.values()),
                " / ".join(f"{value:.3f}" for value in PAPER.get(name, ())),
                "{:+.3f} ({:+.3f} to {:+.3f})".format(*lead) if name != model else "",
            ]


def _deletions() -> Iterator[list[str]]:
    for name in "tumor-type", "msi", "sequence", "genes", "bins":
        five = (
            deletion.pooled(load_results(MODELS / name)["deletion"]).query("deleted == 5").set_index("order")
        )
        costs = [f"{row.lost:.2f} ({row.changed:.0%})" for row in five.itertuples()]
        yield [
            f"`{name}`",
            five["tumors"].iloc[0],
            *costs,
            f"{five['lost']['evidence'] / five['lost']['chance']:.0f}",
        ]


def _agreement() -> Iterator[list[str]]:
    for name, unit in ("tumor-type", "genes"), ("genes", "genes"), ("bins", "bins"):
        stored = load_results(MODELS / name)[unit]
        pairs, top = tracks.agreement(stored), tracks.leaders(stored, count=6)["name"]
        overlap = f"{pairs['overlap'].mean():.0%} of {pairs['top'].min()}"
        yield [
            f"`{name}`",
            f"{pairs['shared'].mean():,.0f} {unit}",
            f"{pairs['correlation'].mean():.2f}",
            overlap,
            " ".join(top),
        ]


def main() -> None:
    measures = "Accuracy / balanced accuracy / AUC"
    print_table(["Model", "Tumors", measures, "In the paper", "ATGC's lead in accuracy"], _results())
    print_table(
        ["Model", "Tumors", "By evidence", "By attention", "By chance", "Evidence ÷ chance"], _deletions()
    )
    print_table(["Model", "Compared on", "Rank correlation", "Shared top", "Most attention"], _agreement())


if __name__ == "__main__":
    main()
