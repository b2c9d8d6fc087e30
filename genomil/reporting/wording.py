"""A tumor's answer in plain text, the same on the page and in the report."""

import re

import pandas as pd

from genomil.core.notes import percent
from genomil.genome.tumor_types import FAMILIES, NAMES, NOT_COVERED, resolve
from genomil.scoring.explanation import Explanation
from genomil.scoring.verdict import Verdict

NO_CALL, NO_ANSWER, NOT_ASSESSED = "No confident call", "No answer", "Not assessed"
MSI_HIGH = "MSI-H"
MSI_NAMES = {MSI_HIGH: "MSI-high", "MSS": "Microsatellite stable", "indeterminate": "Indeterminate"}
WORTH_LISTING = 0.01
_LISTED = 5
_POOR = 0.8
_ORGANS = ["Lung", "Gynecologic", "Gastrointestinal"]


def in_sentence(code: str) -> str:
    """A class's name as it stands after other words. A user's own keeps its spelling."""
    name = NAMES.get(code)
    if name is None:
        return code
    name = name if name.startswith(("B-", "Merkel")) else name[0].lower() + name[1:]
    return " ".join(reversed(name.split(", ")))


def in_brief(code: str) -> str:
    """As pathologists list them: colorectal, breast, melanoma."""
    if code not in NAMES:
        return code
    return re.sub(
        r"(?<!lung) (adeno)?carcinoma$|^cutaneous or mucosal |^follicular-cell ", "", in_sentence(code)
    )


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def standing(verdict: Verdict) -> str:
    """`confident`, `family`, `declined`, `unassessed` or `estimate`: each has a look of its own."""
    if not verdict.assessed:
        return "unassessed"
    if verdict.kind == "number":
        return "estimate"
    return "confident" if verdict.confident else "family" if verdict.family else "declined"


def headline(verdict: Verdict) -> str:
    match standing(verdict):
        case "unassessed":
            return NO_ANSWER
        case "estimate":
            return f"{verdict.call}: {number(verdict.logits.iloc[0])}"
        case "confident":
            return verdict.ranking["name"].iloc[0]
        case "family":
            return f"{verdict.family}: type not settled"
    return NO_CALL


def _short_of(probability: float, threshold: float) -> str:
    """With as many digits as tell the two apart."""
    if threshold > 1:
        return f"{percent(probability)}; on such files it was never reliable enough for a call"
    digits = next((n for n in range(4) if f"{probability:.{n}%}" != f"{threshold:.{n}%}"), 4)
    return f"{probability:.{digits}%}; a call needs {threshold:.{digits}%}"


def _before_ruling_out(verdict: Verdict) -> list[str]:
    before = verdict.ranking["before"]
    first, own = before.idxmax(), before.iloc[0]
    if first != verdict.call:
        return [f"Before ruling out, {in_sentence(first)} led at {percent(before[first])}."]
    if own < verdict.threshold <= verdict.ranking["probability"].iloc[0]:
        return [f"Before ruling out, it had {_short_of(own, verdict.threshold)}."]
    return []


def lead(verdict: Verdict) -> str:
    """The sentence under the headline: how sure the call is, or why there is none."""
    if verdict.withheld:
        return verdict.withheld[0]
    if verdict.kind == "number":
        return "An estimate, with no calibrated range."
    best = verdict.ranking["probability"].iloc[0]
    if verdict.confident:
        return f"Confident call: {percent(best)} likely."
    if verdict.family:
        together = verdict.groups.set_index("group")["probability"][verdict.family]
        return f"Confident of the family: {percent(together)} likely."
    return f"The likeliest type has {_short_of(best, verdict.threshold)}."


def differential(verdict: Verdict) -> pd.DataFrame:
    """The rows of the ranking to draw as bars: none beside a confident call, and never a lone one."""
    if standing(verdict) not in ("family", "declined"):
        return verdict.ranking[:0]
    likely = verdict.ranking[verdict.ranking["probability"] >= WORTH_LISTING]
    shown = likely.head(min(_LISTED, max(3, likely["differential"].sum())))
    return shown if len(shown) > 1 else shown[:0]


def _runners_up(verdict: Verdict) -> list[str]:
    """What the headline and the bars leave out of the differential."""
    ranking, drawn = verdict.ranking, len(differential(verdict))
    if not drawn and not verdict.confident:
        return [f"{ranking['name'].iloc[0]} leads, at {percent(ranking['probability'].iloc[0])}."]
    rest = ranking[max(drawn, 1) :]
    rest = rest[(rest["probability"] >= WORTH_LISTING) & (rest["differential"] | verdict.confident)]
    most = 3 if drawn else 2
    names = [f"{in_brief(code)} ({share:.0%})" for code, share in rest["probability"].head(most).items()]
    more = f" and {len(rest) - most} more" if drawn and len(rest) > most else ""
    return [f"{'Also possible' if drawn else 'Next'}: {', '.join(names)}{more}."] if names else []


def _related(verdict: Verdict) -> list[str]:
    """The narrowest group of types that holds most of the probability, where no single type does."""
    shares = verdict.ranking["probability"]
    groups = FAMILIES | {organ: resolve(organ) for organ in _ORGANS}
    for name, codes in sorted(groups.items(), key=lambda group: len(group[1])):
        if verdict.call in codes and (total := shares.reindex(codes).sum()) >= max(
            0.7, shares.iloc[0] + 0.15
        ):
            return [f"{name} types together: {percent(total)}."] if standing(verdict) == "declined" else []
    return []


def track_record(verdict: Verdict) -> str:
    record = verdict.record
    if record is None or not record.tumors or verdict.withheld:
        return ""
    what = "a family" if verdict.family else "this type" if verdict.record_of else "any answer"
    bands = {
        (False, False): "",
        (False, True): f" at under {record.high:.0%}",
        (True, False): f" at {record.low:.0%} or more",
        (True, True): f" at {100 * record.low:.0f} to {record.high:.0%}",
    }
    share = record.right / record.tumors
    doubt = " That is poor for a confident call." if verdict.confident and share < _POOR else ""
    right = f"{record.right:,} of {record.tumors:,} other patients ({percent(share)})"
    right = right if share < 1 else f"all of {record.tumors:,} other patients"
    return f"Right for {right} when {what} led{bands[record.low > 0, record.high < 1]}.{doubt}"


def _other_targets(summary: pd.Series) -> list[str]:
    """Of a user's model with several."""
    lines = []
    for key, value in summary.dropna().items():
        target, _, part = key.rpartition("_")
        if part == "value" and target and not key.startswith("p_"):
            lines.append(f"{target}: {number(value)}.")
        elif part == "call" and f"{target}_confident" in summary:
            doubt = "" if summary[f"{target}_confident"] else ", not confident"
            lines.append(f"{target}: {value} ({percent(summary[f'{target}_probability'])}{doubt}).")
    return lines


def details(explanation: Explanation) -> list[str]:
    verdict = explanation.verdict
    if standing(verdict) in ("unassessed", "estimate"):
        return _other_targets(explanation.summary)
    return [
        *_runners_up(verdict),
        *_related(verdict),
        *_before_ruling_out(verdict),
        *_other_targets(explanation.summary),
    ]


def msi_headline(explanation: Explanation) -> str:
    return MSI_NAMES[explanation.summary["msi_call"]] if explanation.msi.assessed else NOT_ASSESSED


def msi_details(explanation: Explanation) -> list[str]:
    verdict, lab = explanation.msi, explanation.summary["lab_msi"]
    lines = [f"The lab reports: {lab}."] if pd.notna(lab) and lab else []
    if not verdict.assessed:
        return [
            reason for reason in verdict.withheld[:1] if reason not in explanation.verdict.withheld
        ] + lines
    high, limit, record = verdict.ranking["probability"][MSI_HIGH], verdict.threshold, verdict.record
    if not verdict.confident:
        span = f"; from {1 - limit:.0%} to {limit:.0%} is indeterminate" if limit <= 1 else ""
        return [f"MSI-high is {percent(high)} likely{span}.", *lines]
    sure = f"{percent(max(high, 1 - high)).capitalize()} likely"
    if explanation.msi_tested is False:
        return [f"{sure}, but never checked against a lab test in this tumor type.", *lines]
    right = f"; such calls were right for {record.right:,} of {record.tumors:,}" if record else ""
    return [f"{sure}{right}.", *lines]


def limits(verdict: Verdict) -> str:
    """What the model cannot name."""
    classes = verdict.ranking.index
    if not verdict.assessed:
        return ""
    if verdict.kind == "number":
        return "The model gives a value for any tumor, also one unlike those that it was trained on."
    if not set(classes) <= set(NAMES):
        return f"The model can only choose among its {len(classes)} classes."
    absent = [in_sentence(code) for code in NAMES if code not in classes] + NOT_COVERED
    return (
        f"The model knows {len(classes)} tumor types. It cannot name any other, such as {'; '.join(absent)}."
    )
