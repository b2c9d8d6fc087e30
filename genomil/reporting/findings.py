"""What stands beside the model's answer, in plain text: counts of like tumors, burden, processes, advice."""

from collections.abc import Callable

import pandas as pd

from genomil.core.notes import percent
from genomil.explain.burden import burden
from genomil.explain.exposures import likely_processes
from genomil.explain.hallmarks import hallmarks
from genomil.explain.similar import CREDIT, Similar
from genomil.genome.tumor_types import HISTOLOGIES, NAMES
from genomil.reporting.provenance import counted
from genomil.reporting.wording import WORTH_LISTING, differential, in_brief, in_sentence
from genomil.scoring.explanation import Explanation

Fact = tuple[str, str, list[str]]
"""A label, a headline and details."""
_FEW = 20
"""Of fewer tumors than this, counts are given in place of shares."""
_TOO_FEW = 5


def _types(similar: Similar, name: Callable[[str], str]) -> str:
    """The commonest types: as many as make up most of the tumors, and three at most."""
    parts, covered = [], 0
    for code, count in list(similar.types.items())[:3]:
        if covered < 0.8 * similar.tumors:
            share = f"{count / similar.tumors:.0%}" if similar.tumors >= _FEW else count
            parts.append(f"{share} {name(code)}")
        covered += count
    return ", ".join(parts)


def _is(feature: str, name: str) -> bool:
    return feature in (name, f"{name} fusion", f"{name} mutation")


def alike(similar: list[Similar], names: pd.Series) -> dict[int, str]:
    """For a driver's row, the reference tumors that have it, or failing that a change of its kind."""
    lines = {}
    for one in (one for one in similar if len(one.names) == 1):
        (row,), (feature,) = one.rows, one.names
        what = "it" if _is(feature, names.get(row, "")) else feature
        lines[row] = f"Of {one.tumors:,} with {what}: {_types(one, in_brief)}"
    return lines


def together(similar: list[Similar]) -> list[str]:
    return [
        f"Of {counted(one.tumors, 'reference tumor')} with {', '.join(one.names[:-1])} and {one.names[-1]}: "
        f"{_types(one, in_sentence)}."
        for one in similar
        if len(one.names) > 1 and one.tumors
    ]


def prevalence(similar: list[Similar], names: pd.Series, call: str) -> str:
    """How common a driver, one of `names`, is in the called type and in the others."""
    one = next((one for one in similar if len(one.names) == 1 and one.rows[0] in names.index), None)
    if one is None or (own := one.types.get(call, 0)) < _TOO_FEW:
        return ""
    share = own / one.tested[call]
    others = (one.tumors - own) / (sum(one.tested.values()) - one.tested[call])
    what = "It" if all(_is(one.names[0], name) for name in names) else one.names[0]
    if share >= 2 * WORTH_LISTING:
        return f"{what} is in {percent(share)} of this type, {percent(others)} of others."
    times = f"{share / others:.0f} times as common" if others else "seen only"
    return f"{what} is rare, but {times} in this type." if share >= 3 * others else ""


def legend(explanation: Explanation, similar: list[Similar]) -> list[str]:
    verdict = explanation.verdict
    if verdict.call is None:
        return []
    bars = f"Bars are the model's evidence for {in_sentence(verdict.call)}"
    bars += "." if verdict.kind == "number" else "; +1 multiplies its odds by 2.7."
    return [f"{bars} Counts are of reference tumors, not the model's. {CREDIT}" if similar else bars]


def _burden(explanation: Explanation) -> list[Fact]:
    verdict, lab = explanation.verdict, explanation.summary["lab_tmb"]
    found = burden(explanation.screening, verdict.call or "")
    details = [f"The lab reports {lab:g}."] if lab >= 0 else []
    if found is None:
        return [("Mutation burden", "Not counted", details)] if details else []
    size = f"{found.mutations:,} in {found.megabases:.3g} Mb"
    size += ", a guess for an unnamed panel" if found.assumed else ""
    if found.quantiles and verdict.call:
        low, high = found.quantiles[25], found.quantiles[75]
        size += f". Usual in {in_sentence(verdict.call)}: {low:.2g} to {high:.2g}"
    tmb = f"{found.tmb:.1f}" if found.tmb < 100 else f"{found.tmb:,.0f}"
    return [("Mutation burden", f"{tmb} per megabase", [f"{size}.", *details])]


def _processes(explanation: Explanation) -> list[Fact]:
    found = likely_processes(explanation.mutations, explanation.summary["tmb"])[:2]
    names = " and ".join(process.name for process in found)
    details = [
        f"{one.pattern[0].upper()}{one.pattern[1:]}: {one.mutations:,} of {one.of:,}." for one in found
    ]
    return [("The mutations' pattern suggests", names[0].upper() + names[1:], details)] if found else []


def facts(explanation: Explanation) -> list[Fact]:
    return [*_burden(explanation), *_processes(explanation)]


def foreign_hallmarks(explanation: Explanation) -> list[str]:
    found = [*hallmarks(explanation.mutations), *hallmarks(explanation.unused)]
    return [f"{one.name} is typical of {one.tumor}, which the model cannot name." for one in found]


def _look_different(first: str, second: str) -> bool:
    looks = [codes for word, codes in HISTOLOGIES.items() if word != "carcinoma"]
    return {first, second} <= NAMES.keys() and not any(first in codes and second in codes for codes in looks)


def advice(explanation: Explanation) -> list[str]:
    """What would settle an open call."""
    lines, open_types = [], differential(explanation.verdict).index
    for row in explanation.missing_inputs.head(1).itertuples():
        without, with_it = row.right_without / row.tumors, row.right_with / row.tumors
        lines.append(
            f"What would help {'most' if with_it - without >= 0.05 else 'a little'}: {row.name}. Of "
            f"{row.tumors:,} such open cases, {without:.0%} were right without it, and {with_it:.0%} with it."
        )
    if len(open_types) and "histology" not in explanation.covariates and _look_different(*open_types[:2]):
        lines.append("The microscope can usually tell the first two apart.")
    return lines
