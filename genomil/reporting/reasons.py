"""Why the answer is what it is, in plain text."""

import numpy as np
import pandas as pd

from genomil.core.errors import listing
from genomil.explain.contrast import NEGLIGIBLE, Contrast, extremes
from genomil.explain.processes import DRIVERS, processes
from genomil.explain.similar import Similar
from genomil.genome.tumor_types import full_name
from genomil.reporting import findings, provenance
from genomil.reporting.wording import MSI_HIGH, in_sentence
from genomil.scoring.explanation import Explanation
from genomil.scoring.verdict import Verdict

WEAK, MODERATE, STRONG = 0.1, 0.5, 1.2
_SEGMENTS = "Chromosome gains and losses"


def signed(evidence: float) -> str:
    return f"{evidence:+.1f}".replace("-", "−") if abs(evidence) >= 0.05 else "0.0"


def title(verdict: Verdict) -> str:
    return (
        "What raises it most"
        if verdict.kind == "number"
        else f"What points to {in_sentence(str(verdict.call))}"
    )


def _strength(evidence: float) -> str:
    return f"{'Strong' if evidence >= STRONG else 'Moderate' if evidence >= MODERATE else 'Weak'} evidence."


def _groups(rows: pd.DataFrame) -> pd.Series:
    """What counts as one reason: a cancer gene's mutations, a gene's event, a pattern, or all segments."""
    patterns, mutation = processes(rows), rows["kind"] == "mutation"
    of_gene = mutation & ((patterns == DRIVERS) | (rows["ref"] == "") | rows["hotspot"])
    groups = ("pattern " + patterns).mask(of_gene, "gene " + rows["gene"].astype("str"))
    return groups.where(mutation, "event " + rows["name"]).mask(rows["kind"] == "segment", "segments ")


def _described(group: str, names: pd.Series, call: str, similar: list[Similar]) -> tuple[str, str]:
    """`names` are the group's alterations, the strongest first."""
    kind, _, name = group.partition(" ")
    if kind == "segments":
        return _SEGMENTS, f"Above all {', '.join(names.unique()[:3])}."
    if kind == "pattern":
        return f"Mutation pattern: {name}", f"{provenance.counted(len(names), 'mutation')} of this kind."
    return listing(names.tolist(), 2), findings.prevalence(similar, names.index[0], call)


def strongest(explanation: Explanation, similar: list[Similar], most: int = 3) -> list[tuple[str, str]]:
    """What speaks most for the leading answer: a name and a sentence each."""
    verdict, rows = explanation.verdict, explanation.mutations
    if verdict.call is None:
        return []
    evidence, groups = verdict.evidence[verdict.call], _groups(rows)
    found = []
    for group, total in evidence.groupby(groups).sum().nlargest(most).items():
        order = evidence[groups == group].nlargest(len(rows)).index
        found.append((total, *_described(group, rows["name"][order], verdict.call, similar)))
    for name, total in verdict.others[verdict.call].items():
        if name in explanation.covariates:
            fact = provenance.covariate(name, explanation.covariates[name])
            found.append((total, fact[0].upper() + fact[1:], ""))
    return [
        (name, why if verdict.kind == "number" else f"{_strength(total)} {why}")
        for total, name, why in sorted(found, reverse=True)[:most]
        if total >= (0 if verdict.kind == "number" else WEAK)
    ]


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


def _side(table: pd.DataFrame, sign: int, least: float) -> pd.DataFrame:
    """The rows that pull one way, the strongest first, with the size of their evidence."""
    pulling = table.assign(evidence=sign * table["evidence"])
    return pulling[pulling["evidence"] >= least].nlargest(3, "evidence")


def comparison(contrast: Contrast) -> list[str]:
    """What the contrast's tables show, and no more."""
    rival = contrast.rival
    lines = [_odds(contrast, rival)] if rival else []
    patterns = contrast.by_process.query("name != @DRIVERS and mutations > 2")
    sides = {
        1: f"for {in_sentence(contrast.name)}",
        -1: f"for {in_sentence(rival)}" if rival else "against it",
    }
    for sign, side in sides.items():
        if len(single := _side(contrast.by_mutation, sign, 5 * NEGLIGIBLE)):
            listed = ", ".join(f"{row.name} ({row.evidence:.1f})" for row in single.itertuples())
            lines.append(f"The strongest alterations {side}: {listed}.")
        for row in _side(patterns, sign, WEAK).head(1).itertuples():
            lines.append(
                f"The strongest pattern {side}: {row.name}, with {row.mutations:,} of the "
                f"{len(contrast.mutations):,} alterations ({row.evidence:.1f})."
            )
    shown = extremes(contrast.by_mutation)
    if len(disputed := shown["name"][shown["disputed"]]):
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
