"""One position in full: its reads, the rules that it meets or breaks, and what the network makes of it.

`inspect_site` needs no model. `explain_site` runs one, so the dashboard sends it to its worker.
"""

import re
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass
from math import comb
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from genomil.caller import candidates, features, model, prior, scan, weights
from genomil.caller.candidates import COUNTS
from genomil.caller.error_model import ErrorModel
from genomil.caller.features import FACTS, ROWS, Features
from genomil.caller.reads import pileup
from genomil.caller.reads.observations import (
    BASES,
    DELETION,
    MARGIN,
    REVERSE,
    UNKNOWN,
    SampleReads,
    Window,
    indel_length,
)
from genomil.caller.reads.pairs import AlignedPair, PileupPair
from genomil.caller.recipe import RULES, Rules
from genomil.caller.truth import common_name
from genomil.core.errors import InputError
from genomil.genome.reference import Reference

SHOWN = 25
"""Bases shown on each side."""
MAX_READS_SHOWN = 150
_SLIDE = 100  # an aligner may have put an indel this far right of where a VCF has it
_FLANKS = "Flanking positions"
_DOUBTS = "This pair's sequencing errors", "Damage on one read orientation"


@dataclass(frozen=True)
class Site:
    contig: str
    position: int
    """1-based."""
    reference: pd.Series
    """Bases by position."""
    reads: pd.DataFrame
    """A row for each base of each read shown: sample, read, position, allele, quality, mapping, strand."""
    linked: bool
    """Whether `read` tells reads apart. In a pileup it is only a rank within each position."""
    depths: tuple[int, int]
    alleles: pd.DataFrame
    """The tumor's variant alleles, commonest first: SITE, COUNTS, and `broken`, the rules it breaks."""
    features: Features


def parse_position(text: str) -> tuple[str, int]:
    """`chr7:140,453,136` and the like."""
    if not (match := re.fullmatch(r"\s*(\S+?)(?:\s*:\s*(?:g\.)?|\s+)([1-9][\d,]{0,13})\s*", text)):
        raise InputError("Type a position as contig:position, such as chr7:140453136.")
    return match[1], int(match[2].replace(",", ""))


def inspect_site(
    pair: AlignedPair | PileupPair, contig: str, position: int, *, rules: Rules, flank: int
) -> Site:
    with closing(_windows(pair, contig, position - 1)) as windows:
        if window := next(windows, None):
            return _site(window, position, rules, flank, linked=isinstance(pair, AlignedPair))
    raise InputError(f"These files have no position {contig}:{position}.")


def check_reads(pair: AlignedPair, calls: pd.DataFrame, rules: Rules | None) -> None:
    """Refuse reads that give other counts at these few calls. `rules` are the calls', if known."""

    def same(call: pd.Series, rules: Rules) -> bool:
        with closing(_windows(pair, call["contig"], call["position"] - 1)) as windows:
            window = next(windows, None)
        if window is None:
            return False
        alleles = _site(window, call["position"], rules, 0, linked=True).alleles
        return bool((alleles[COUNTS] == call[COUNTS]).all(axis=1).any())

    possible = [rules] if rules else RULES.values()
    unlike = [call for _, call in calls.iterrows() if not any(same(call, it) for it in possible)]
    # One may differ beside an indel, if the calls came from a pileup.
    if 2 * len(unlike) > len(calls):
        raise InputError(
            f"{pair.tumor.name} and {pair.normal.name} are not the tumor and the normal that were called: "
            f"their reads at {unlike[0]['contig']}:{unlike[0]['position']} differ from the VCF's counts."
        )


def _site(window: Window, position: int, rules: Rules, flank: int, *, linked: bool) -> Site:
    at = position - 1 - window.start
    nearby = np.arange(at, min(at + _SLIDE + 1, len(window.bases) - MARGIN))
    tumor, normal = window.tumor.columns(nearby), window.normal.columns(nearby)
    rows = candidates.alleles(window, nearby, tumor, normal, rules.model_copy(update={"min_reads": 1}))
    rows = rows[np.argsort(-rows["tumor_alt"], kind="stable")]
    table = scan.table(scan.vcf_alleles(window, rows), rows)
    failures = candidates.failures(rows, rules)
    table["broken"] = [[rule for rule, failed in failures.items() if failed[row]] for row in range(len(rows))]
    here = ((table["position"] == position) | (rows["position"] == at)).to_numpy()
    shown = np.arange(max(at - SHOWN, -window.start), at + SHOWN + 1)
    reads = [
        _reads(window, sample, shown, at).assign(sample=name)
        for name, sample in (("Tumor", window.tumor), ("Normal", window.normal))
    ]
    return Site(
        window.contig,
        position,
        pd.Series([BASES[code] for code in window.bases[shown]], shown + window.start + 1),
        pd.concat(reads, ignore_index=True),
        linked,
        (int(tumor.ends[0] - tumor.starts[0]), int(normal.ends[0] - normal.starts[0])),
        table[here].reset_index(drop=True),
        features.extract(window, rows[here], flank=flank, max_reads=rules.max_reads),
    )


def _windows(pair: AlignedPair | PileupPair, contig: str, at: int) -> Generator[Window, None, None]:
    """Windows in which the 0-based position is wanted."""
    if isinstance(pair, AlignedPair):
        with Reference(pair.reference) as reference:
            name, lengths = reference.name(contig), reference.contigs
        if name and at < lengths[name]:
            yield from pair.windows({name: np.array([[at, at + _SLIDE + 1]])})
        return
    for block, _ in pileup.blocks(pair.pileup):
        for window in pair.windows(block):
            same = common_name(window.contig) == common_name(contig)
            if same and 0 <= at - window.start < len(window.wanted) and window.wanted[at - window.start]:
                yield window


def _reads(window: Window, sample: SampleReads, shown: np.ndarray, at: int) -> pd.DataFrame:
    """Some of the reads over `at`, with those that differ from the reference there first."""
    observations, starts, ends = sample.columns(np.array([at]))
    center = observations[starts[0] : ends[0]]
    center = center[np.linspace(0, len(center) - 1, min(len(center), MAX_READS_SHOWN)).astype(int)]
    center = center[
        np.lexsort((center["flags"] & REVERSE, center["allele"], center["allele"] == window.bases[at]))
    ]
    order = pd.Index(center["read"])
    rows = []
    for position in shown:  # one at a time, since a column may be very deep
        observations, starts, ends = sample.columns(np.array([position]))
        column = observations[starts[0] : ends[0]]
        row = order.get_indexer(column["read"])
        for number, (allele, source, _, quality, mapping, flags) in zip(
            row[row >= 0], column[row >= 0].tolist(), strict=True
        ):
            length = indel_length(allele)
            text = (
                BASES[allele]
                if allele <= UNKNOWN
                else f"−{length}"
                if allele & 7 == DELETION
                else f"+{sample.inserted(source, length)}"
            )
            rows.append(
                (number, position + window.start + 1, text, quality, mapping, "−" if flags & REVERSE else "+")
            )
    return pd.DataFrame(rows, columns=["read", "position", "allele", "quality", "mapping", "strand"])


@dataclass(frozen=True)
class SiteExplanation:
    probability: float
    steps: pd.Series
    """What moved the log odds, by name. The steps add up to the log odds of `probability`."""
    attention: np.ndarray
    """(layers, heads, L, L), from the first fold: the folds' heads are not alike, so they have no mean."""


def explain_site(
    name: str | Path | None,
    allele: pd.DataFrame,
    seen: Features,
    rates: np.ndarray,
    errors: ErrorModel | None,
) -> SiteExplanation:
    """Explain one row of `Site.alleles`, for a tumor with these rates and errors, by exact Shapley values.

    Each group of features is either the site's own or a borderline candidate's, in every combination.
    """
    caller, headings = model.load(name), [*FACTS, _FLANKS]
    in_matrix = np.full(seen.matrix.shape[1:], len(FACTS))
    in_matrix[caller.network.flank] = [headings.index(_heading(row)) for row in ROWS]
    in_facts = np.repeat(np.arange(len(FACTS)), [len(facts) for facts in FACTS.values()])
    count, choices = len(headings), np.arange(2 ** len(headings))
    own = (choices[:, None] >> np.arange(count) & 1).astype(bool)
    mixed = (
        np.where(own[:, groups], *arrays)
        for groups, *arrays in zip((in_matrix, in_facts), seen, caller.typical, strict=True)
    )
    logits = caller.logits(Features(*mixed))
    share = np.array([1 / count / comb(count - 1, size) for size in range(count)])
    steps = {"A borderline candidate": logits[0]}
    for group, heading in enumerate(headings):
        without = choices[~own[:, group]]
        steps[heading] = share[own[without].sum(axis=1)] @ (logits[without | 1 << group] - logits[without])
    (stratum,), log_odds = prior.strata(allele), prior.unit_log_odds(allele, logits[-1:], caller.rates)
    steps["The normal may have missed it"] = log_odds.item() + np.log(caller.rates[stratum]) - logits[-1]
    for heading, doubt in zip(_DOUBTS, errors.doubts(allele) if errors else (), strict=False):
        before, log_odds = log_odds, prior.doubted(log_odds, doubt)
        steps[heading] = (log_odds - before).item()
    steps["This tumor's mutation rate"] = np.log(rates[stratum] / caller.rates[stratum])
    attention = model.attention(caller.folds[0], weights.inputs(seen, caller.network), caller.network)
    return SiteExplanation(float(expit(sum(steps.values())).round(4)), pd.Series(steps), attention[0])


def _heading(row: str) -> str:
    """The heading of FACTS that a row of the candidate's own position goes under."""
    for word, heading in (
        ("normal", "Reads in the normal"),
        ("base quality", "Base quality"),
        ("mapping quality", "Mapping quality"),
        ("strand", "Strands and read ends"),
        ("end here", "Strands and read ends"),
    ):
        if word in row:
            return heading
    return "Variant reads in the tumor"
