"""Why the answer is what it is, in plain text."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from genomil.core.errors import listing
from genomil.explain.contrast import NEGLIGIBLE, Contrast
from genomil.explain.processes import DRIVERS
from genomil.explain.similar import Similar
from genomil.genome.tumor_types import full_name
from genomil.reporting import findings, provenance
from genomil.reporting.wording import MSI_HIGH, in_sentence
from genomil.scoring.explanation import Explanation
from genomil.scoring.verdict import Verdict

WEAK, MODERATE, STRONG = 0.1, 0.5, 1.2
_SEGMENTS, _PASSENGERS = "Chromosome gains and losses", "the passengers"
_MANY = 4


def signed(evidence: float) -> str:
    return f"{evidence:+.1f}".replace("-", "−") if abs(evidence) >= 0.05 else "0.0"


def title(verdict: Verdict) -> str:
    return (
        "What raises it most"
        if verdict.kind == "number"
        else f"What points to {in_sentence(str(verdict.call))}"
    )


def _weight(verdict: Verdict, evidence: np.ndarray) -> str:
    """A reason's `evidence` is by rank. In an open call, what fits the next type too settles nothing."""
    if verdict.kind == "number":
        return ""
    own = evidence[0]
    if not verdict.confident and len(evidence) > 1 and own - evidence[1] < MODERATE / 2:
        return f"It fits {in_sentence(verdict.ranking.index[1])} as well."
    return f"{'Strong' if own >= STRONG else 'Moderate' if own >= MODERATE else 'Weak'} evidence."


def _groups(rows: pd.DataFrame, evidence: np.ndarray, similar: list[Similar]) -> np.ndarray:
    """What counts as one reason: a gene's mutations, an event, all segments, or all the passengers."""
    kind, gene, name = (rows[column].to_numpy(object) for column in ("kind", "gene", "name"))
    driver = rows["hotspot"].to_numpy() | rows.index.isin([row for one in similar for row in one.rows])
    passenger = (kind == "mutation") & ~driver & (evidence < MODERATE)
    kinds = [passenger & (passenger.sum() >= _MANY), kind == "segment", kind == "mutation"]
    return np.select(kinds, [_PASSENGERS, _SEGMENTS, gene], name)


def _described(
    group: str, rows: pd.DataFrame, order: np.ndarray, call: str, similar: list[Similar]
) -> tuple[str, str]:
    """`order` has the places of the group's rows, the strongest first."""
    if group == _PASSENGERS:
        changes = Counter(rows["substitution"].iloc[order][rows["ref"].iloc[order] != ""]).most_common(1)
        commonest = [
            f"The commonest change is {name} ({count:,})." for name, count in changes if count >= _MANY
        ]
        return f"The pattern of {len(order):,} other mutations", " ".join(commonest)
    names = rows["name"].iloc[order]
    if group == _SEGMENTS:
        return group, f"Above all {', '.join(names.str.partition(',')[0].unique()[:3])}."
    return listing(list(dict.fromkeys(names)), 2), findings.prevalence(similar, names, call)


def strongest(explanation: Explanation, similar: list[Similar], most: int = 3) -> list[tuple[str, str]]:
    """What speaks most for the leading answer: a name and a sentence each."""
    verdict, rows, found = explanation.verdict, explanation.mutations, []
    if verdict.call is None:
        return []
    ranks = verdict.logits.index.get_indexer(verdict.ranking.index)
    evidence = verdict.evidence.to_numpy()[:, ranks[:2]]
    codes, groups = pd.factorize(_groups(rows, evidence[:, 0], similar))
    for code in np.argsort(-np.bincount(codes, evidence[:, 0]))[:most]:
        members = np.flatnonzero(codes == code)
        order, total = members[np.argsort(-evidence[members, 0])], evidence[members].sum(axis=0)
        name, why = _described(groups[code], rows, order, verdict.call, similar)
        found.append((total[0], name, f"{_weight(verdict, total)} {why}"))
    possible = ranks[~verdict.ranking["ruled_out"].to_numpy()]
    for name, by_rank in zip(verdict.others.index, verdict.others.to_numpy()[:, possible], strict=True):
        # The sex speaks for every type that is not the other sex's. It is a reason only where it does more.
        if name in explanation.covariates and (
            len(by_rank) == 1 or by_rank[0] - by_rank.mean() >= MODERATE / 2
        ):
            fact = provenance.covariate(name, explanation.covariates[name])
            found.append((by_rank[0], fact, _weight(verdict, by_rank)))
    least = 0 if verdict.kind == "number" else WEAK
    return [(name, why) for total, name, why in sorted(found, reverse=True)[:most] if total >= least]


def against_next(explanation: Explanation) -> Contrast:
    """The leading answer against the next likeliest."""
    first, *others = explanation.verdict.ranking.index[:2]
    return Contrast(explanation.mutations, explanation.verdict, first, *others)


def for_msi(explanation: Explanation) -> Contrast:
    return Contrast(explanation.mutations, explanation.msi, MSI_HIGH, "MSS")


def _odds(contrast: Contrast, rival: str) -> str:
    ahead, behind = (contrast.name, rival) if contrast.logit >= 0 else (rival, contrast.name)
    odds = np.exp(min(abs(contrast.logit), 20))
    times = "over 1,000" if odds > 1000 else f"{odds:.0f}" if odds >= 10 else f"{odds:.1f}"
    before = ", before anything is ruled out" if contrast.verdict.ranking["ruled_out"].any() else ""
    return f"{full_name(ahead)} is {times} times as likely as {in_sentence(behind)}{before}."


def _pulling(table: pd.DataFrame, sign: int, least: float, most: int) -> list[Any]:
    """Of a contrast's table, the rows that pull one way, the strongest first."""
    return [row for row in table[::sign][:most].itertuples() if sign * row.evidence >= least]


def comparison(contrast: Contrast) -> list[str]:
    """What the contrast's tables show, and no more."""
    rival, disputed = contrast.rival, []
    lines = [_odds(contrast, rival)] if rival else []
    single, patterns = contrast.by_mutation[["name", "evidence", "disputed"]], contrast.by_process
    patterns = patterns[(patterns["name"] != DRIVERS) & (patterns["mutations"] >= _MANY)]
    other = f"For {in_sentence(rival)}" if rival else "Against it"
    for sign, side in (1, f"For {in_sentence(contrast.name)}"), (-1, other):
        rows = _pulling(single, sign, 5 * NEGLIGIBLE, 3)
        disputed += [row.name for row in rows if row.disputed]
        named = [f"{row.name} ({abs(row.evidence):.1f})" for row in rows]
        named += [
            f"{row.mutations:,} of the kind “{row.name}” ({abs(row.evidence):.1f})"
            for row in _pulling(patterns, sign, WEAK, 1)
        ]
        lines += [f"{side}: {', '.join(named)}."] if named else []
    if disputed:
        lines.append(f"The model is unsure which way these point: {', '.join(disputed)}.")
    return lines or ["No single alteration or pattern moves this much."]


def balance(contrast: Contrast) -> str:
    names = {"mutations for": "alterations for", "mutations against": "against", "baseline": "starting point"}
    parts = ", ".join(
        f"{names.get(name, name.replace('_', ' '))} {value:+.2f}" for name, value in contrast.balance.items()
    )
    if not contrast.verdict.additive:
        return f"In this model, evidence is the change on leaving one alteration out: {parts}."
    return f"The evidence adds up to {contrast.logit:+.2f}: {parts}."
