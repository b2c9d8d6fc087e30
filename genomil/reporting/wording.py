"""A tumor's answer in words, the same on the page and in the report. All of it is plain text."""

from dataclasses import dataclass

import pandas as pd

from genomil.core.notes import percent
from genomil.scoring.predictions import SITUATIONS, Explanation
from genomil.scoring.tumor_types import NAMES, NOT_COVERED, full_name
from genomil.scoring.verdict import Verdict

NO_CALL = "No confident call"
MSI_HIGH = "MSI-H"
_MSI_NAMES = {MSI_HIGH: "MSI-high", "MSS": "Microsatellite stable"}
_LISTED = 6
_NEVER = "the model was not reliable enough on such files to be sure at any probability"


@dataclass(frozen=True)
class Answer:
    headline: str
    confident: bool
    lead: str
    details: list[str]
    cautions: list[str]


def _record(verdict: Verdict, situation: str = "") -> list[str]:
    band = verdict.record
    if band is None or verdict.withheld:
        return []
    if situation == SITUATIONS["panel"]:
        situation = "a simulated panel, cut from an exome"
    return [
        f"Calls {100 * band.low:.0f}–{band.high:.0%} sure were right for {band.right:,} of {band.tumors:,} "
        f"held-out tumors ({band.right / band.tumors:.1%}){situation and f', each given as {situation}'}."
    ]


def _differential(verdict: Verdict) -> list[str]:
    listed = verdict.ranking[verdict.ranking["differential"]]
    names = [f"{row.name} ({percent(row.probability)})" for row in listed.head(_LISTED).itertuples()]
    more = f", and {len(listed) - _LISTED} more" if len(listed) > _LISTED else ""
    return [f"Differential: {', '.join(names)}{more}."] if len(listed) > 1 else []


def _group(verdict: Verdict) -> list[str]:
    """The likeliest family of types, where that says more than the call does."""
    top = verdict.ranking["probability"].iloc[0]
    telling = verdict.groups[verdict.groups["probability"] >= max(0.5, top + 0.05)].head(1)
    return [f"{row.group} types together: {percent(row.probability)}." for row in telling.itertuples()]


def _other_targets(summary: pd.Series) -> list[str]:
    """Of a user's model with several."""
    lines = []
    for key, value in summary.items():
        target, _, part = key.rpartition("_")
        if part == "value" and target and not key.startswith("p_"):
            lines.append(f"{target}: {value:.3g}.")
        elif part == "call" and f"{target}_confident" in summary:
            doubt = "" if summary[f"{target}_confident"] else ", not confident"
            lines.append(f"{target}: {value} ({percent(summary[f'{target}_probability'])}{doubt}).")
    return lines


def main_answer(explanation: Explanation) -> Answer:
    verdict, others = explanation.verdict, _other_targets(explanation.summary)
    if verdict.kind == "number":
        value = f"{verdict.call}: {verdict.logits.iloc[0]:.3g}"
        return Answer(value, False, "An estimate, with no calibrated range.", others, verdict.withheld)
    best = verdict.ranking.iloc[0]
    details = [*_differential(verdict), *_group(verdict), *_record(verdict, explanation.situation), *others]
    if verdict.confident:
        return Answer(
            best["name"], True, f"Confident call: {percent(best['probability'])} likely.", details, []
        )
    if verdict.withheld:
        lead = f"{best['name']} ranks first, but do not rely on that."
    else:
        needed = f"a call needs {verdict.threshold:.0%}" if verdict.threshold <= 1 else _NEVER
        lead = f"The likeliest is {best['name']}, at {percent(best['probability'])}; {needed}."
    return Answer(NO_CALL, False, lead, details, verdict.withheld)


def msi_answer(explanation: Explanation) -> Answer:
    verdict = explanation.msi
    lead = f"MSI-high is {percent(verdict.ranking['probability'][MSI_HIGH])} likely."
    details = _record(verdict)
    if explanation.msi_tested is False:
        details = [f"Untested in this type: {full_name(explanation.verdict.call)} had no PCR labels."]
    if verdict.withheld:
        new = [reason for reason in verdict.withheld if reason not in explanation.verdict.withheld]
        return Answer("Indeterminate", False, "This file does not allow an MSI status.", [], new)
    if verdict.threshold <= 1:
        details.insert(0, f"From {1 - verdict.threshold:.0%} to {verdict.threshold:.0%} is indeterminate.")
    headline = _MSI_NAMES[verdict.call] if verdict.confident else "Indeterminate"
    return Answer(headline, verdict.confident, lead, details, [])


def limits(verdict: Verdict) -> str:
    classes = verdict.ranking.index
    if verdict.kind == "number":
        return "The model gives a value for any tumor, also one unlike those that it was trained on."
    if not set(classes) <= set(NAMES):
        return f"The model can only choose among its {len(classes)} classes."
    absent = [name.lower() for code, name in NAMES.items() if code not in classes] + NOT_COVERED
    return (
        f"The model knows {len(classes)} tumor types. It cannot name any other, such as {', '.join(absent)}."
    )
