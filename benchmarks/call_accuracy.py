"""Callers beside freebayes and bcftools, on reads that they never trained on.

    python -m benchmarks.call_accuracy [MODEL ...]

A set at a real density lies among as many copies of mutation-free reads as that takes. Each copy would give
the same candidates, so they are scanned once and counted that often. Each peer gets the filter that has the
best F1 on the very set and density reported, which flatters it.
"""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks import call_peers
from benchmarks.call_pairs import SEEDS, Case, dream, halves, thinned_dream
from benchmarks.common import print_table
from genomil.caller import calling, error_model, model, prior, truth, vcf
from genomil.caller.error_model import ErrorModel
from genomil.caller.reads.regions import total
from genomil.caller.scan import scan

DENSITIES = 1, 10, None
MUTATION_FREE = "giab_chr20/NA12878", "giab_chr20/HG002", "transssvs_test/normal", "dream1/normal"


class ScoredCase(NamedTuple):
    table: pd.DataFrame
    doubts: np.ndarray
    histogram: np.ndarray
    megabases: float

    def calls(self, rates: np.ndarray) -> np.ndarray:
        """The numbers of true and of false calls."""
        called = self.table[prior.probability(self.table, self.doubts, rates) >= vcf.THRESHOLD]
        true = called.drop_duplicates(truth.SITE)["true"]
        return np.array([true.sum(), (~true).sum()])


def score(caller: model.Caller, case: Case) -> ScoredCase:
    found = scan(case.pair.windows(case.regions), rules=caller.recipe.rules, flank=caller.network.flank)
    table = calling.score(found, caller).assign(true=truth.among(found.table, case.truth))
    errors = ErrorModel.fit(found.errors, error_model.orientation_counts(table), found.megabases)
    doubts = errors.doubts(table)
    return ScoredCase(table, doubts, prior.histogram(table, doubts), found.megabases)


def _megabases(cases: list[Case]) -> float:
    return sum(total(case.regions) for case in cases) / 1e6


def _copies(cases: list[Case], background: list[Case], density: float | None) -> float:
    """How often the background must repeat for each of `cases` to have this many mutations per megabase."""
    if not density:
        return 0
    wanted = sum(len(case.truth) for case in cases) / density - _megabases(cases)
    return wanted / _megabases(background) / len(cases)


def ours(own: list[ScoredCase], background: list[ScoredCase], copies: float) -> np.ndarray:
    counts = np.zeros(2)
    for case in own:
        histogram = case.histogram + copies * sum(it.histogram for it in background)
        rates = prior.estimate(histogram, case.megabases + copies * sum(it.megabases for it in background))
        counts += case.calls(rates) + copies * sum(it.calls(rates) for it in background)
    return counts


def tuned(peer: str, cases: list[Case], background: list[Case], copies: float) -> np.ndarray:
    tables = [call_peers.alleles(peer, case) for case in (*cases, *(background if copies else ()))]
    weights = np.concatenate(
        [np.full(len(table), 1 if k < len(cases) else copies * len(cases)) for k, table in enumerate(tables)]
    )
    table, mutations = pd.concat(tables), sum(len(case.truth) for case in cases)
    true = table["true"].to_numpy(bool)
    tried = (np.array([(it & true).sum(), weights[it & ~true].sum()]) for it in call_peers.filters(table))
    return max(tried, key=lambda counts: counts[0] / (counts.sum() + mutations))


def cells(counts: np.ndarray, cases: list[Case]) -> list[object]:
    (true, false), mutations = counts.round().astype(int), sum(len(case.truth) for case in cases)
    return [true, false, mutations - true, f"{truth.scores(true, true + false, mutations)['f1']:.3f}"]


def rows(models: list[str]) -> Iterator[list[object]]:
    sets = {
        "dream1": [dream("dream1")],
        "dream1_hard": [dream("dream1_hard")],
        "dream1, thinned": [thinned_dream(seed) for seed in SEEDS],
        "giab_chr20, added": [halves("giab_chr20/NA12878", seed, (0.05, 0.2)) for seed in SEEDS],
    }
    background = [halves(sample, len(SEEDS) + seed) for sample in MUTATION_FREE for seed in SEEDS]
    callers = {name: model.load(name) for name in models}
    quiet = {name: [score(caller, case) for case in background] for name, caller in callers.items()}
    for title, cases in sets.items():
        scored = {name: [score(caller, case) for case in cases] for name, caller in callers.items()}
        for density in DENSITIES:
            copies, start = _copies(cases, background, density), [title, density or "as it is"]
            for name in models:
                yield [*start, Path(name).name, *cells(ours(scored[name], quiet[name], copies), cases)]
            for peer in filter(shutil.which, call_peers.PEERS):
                yield [*start, peer, *cells(tuned(peer, cases, background, copies), cases)]
    for name in models:
        false = sum(ours([case], [], 0)[1] for case in quiet[name])
        yield [f"mutation-free, {_megabases(background):.2f} Mb", 0, Path(name).name, 0, int(false), 0, ""]


def report(models: list[str]) -> None:
    print_table(["Set", "Mutations per Mb", "Caller", "True", "False", "Missed", "F1"], rows(models))


if __name__ == "__main__":
    report(sys.argv[1:] or [model.DEFAULT])
