"""The processes that a tumor's mutations point to. A pattern suggests a cause, and proves none."""

import re
from collections.abc import Callable
from typing import NamedTuple

import pandas as pd

from genomil.mil.features.columns import Columns
from genomil.mil.features.letters import PARTS

LEAST_MUTATIONS = 8


class Process(NamedTuple):
    name: str
    pattern: str
    """The changes that show it."""
    mutations: int
    of: int


def _counter(names: pd.Series) -> Callable[[str], int]:
    counts = {name: count for name, count in names.value_counts().items() if count}
    return lambda pattern: sum(count for name, count in counts.items() if re.match(pattern, str(name)))


def _by_context(count: Callable[[str], int], pairs: int) -> list[tuple[str, str, int, bool]]:
    total, t_a = count(r".\["), count(r".\[T>A")
    sunlit, tpc_g = count(r"[CT]\[C>T"), count(r"T\[C>G")
    apobec, cpg = tpc_g + count(r"T\[C>T\][^G]"), count(r".\[C>T\]G")
    pole = count(r"T\[C>A\]T"), count(r"T\[C>T\]G|T\[T>G\]T")
    by_sun = sunlit >= 0.6 * total and count(r"C\[C>T") >= 0.1 * total and tpc_g < 0.05 * total
    by_sun &= count(r"[AG]\[C>T") < 0.15 * sunlit and (total >= 15 or pairs > 0)
    by_pole = total >= 30 and min(pole) >= 0.1 * total and sum(pole) >= 0.3 * total
    return [
        ("ultraviolet light", "C>T after a C or T, and CC>TT", sunlit + pairs, by_sun),
        (
            "APOBEC enzymes",
            "C>G and C>T after a T",
            apobec,
            apobec >= 0.3 * total and tpc_g >= max(3, 0.1 * total),
        ),
        ("faulty proofreading (POLE)", "C>A in TCT, C>T in TCG and T>G in TTT", sum(pole), by_pole),
        (
            "aristolochic acid",
            "T>A, mostly in CTG",
            t_a,
            t_a >= 0.4 * total and count(r"C\[T>A\]G") >= max(5, t_a / 4),
        ),
        ("aging", "C>T at CpG", cpg, cpg >= max(6, 0.35 * total) and not by_sun and not by_pole),
    ]


def _by_change(count: Callable[[str], int], burden: float) -> list[tuple[str, str, int, bool]]:
    total, c_a, c_g, c_t, t_g = (count(change) for change in (".>.$", "C>A", "C>G", "C>T", "T>G"))
    by_apobec = c_g >= max(5, 0.25 * total) and c_g + c_t >= 0.75 * total and c_t >= 0.5 * c_g
    by_pole = burden >= 50 and c_a >= 0.2 * total and t_g >= 0.05 * total and c_g < 0.03 * total
    return [
        ("APOBEC enzymes", "C>G and C>T", c_g + c_t, by_apobec),
        ("faulty proofreading (POLE)", "C>A and T>G, in very many mutations", c_a + t_g, by_pole),
    ]


def likely_processes(mutations: pd.DataFrame, tmb: float = float("nan")) -> list[Process]:
    """Those that one tumor's scored alterations carry, the largest first. Too few mutations carry none.

    `tmb` is its mutations per megabase, without which the processes that raise it are not named.
    """
    with_bases = (mutations["ref"].fillna("") != "").to_numpy()
    if with_bases.sum() < 2:
        return []
    mutations = mutations[PARTS][with_bases]
    columns = Columns(mutations)
    count, in_context = _counter(columns.change), _counter(columns.sbs96)
    total, pairs, c_t, c_a, t_a = (count(change) for change in (".>.$", "CC>TT", "C>T", "C>A", "T>A"))
    slipped = count(r"(ins|del) [CT]$")
    sunlit = pairs >= max(2, 0.015 * total) and c_t + pairs >= 0.6 * (total + pairs)
    sunlit |= pairs == 1 and 10 <= total <= 60 and c_t >= 0.75 * total and not slipped
    rules = [("ultraviolet light", "C>T and CC>TT", c_t + pairs, sunlit)]
    if total >= LEAST_MUTATIONS:
        flanked = in_context(r".\[") >= 0.8 * total
        rules += _by_context(in_context, pairs) if flanked else _by_change(count, tmb)
        smoked = c_a >= max(6, 0.35 * total) and count("C>G") + t_a >= 0.1 * total
        alkylated = tmb >= 20 and total >= 30 and c_t >= 0.92 * total and pairs < 0.01 * total
        rules += [
            ("tobacco smoke", "C>A and CC>AA", c_a + count("CC>AA"), smoked),
            (
                "faulty mismatch repair",
                "one-base indels",
                slipped,
                tmb >= 12 and slipped >= max(6, 0.15 * len(mutations)),
            ),
        ]
        if not any(name == "ultraviolet light" and holds for name, *_, holds in rules):
            rules.append(
                ("alkylating drugs, such as temozolomide", "C>T, with hardly any CC>TT", c_t, alkylated)
            )
    found = {
        name: Process(name, pattern, number, len(mutations))
        for name, pattern, number, holds in rules
        if holds
    }
    return sorted(found.values(), key=lambda process: -process.mutations)
