"""Tumors like this one: how many reference tumors share its drivers, and of which types they are.

The counts are of patients sequenced with MSK-IMPACT; see `CREDIT`. No patient's own row ships.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
import pandas as pd

from genomil.core.paths import ASSETS
from genomil.explain.processes import in_cancer_genes
from genomil.folders import load_arrays
from genomil.genome.drivers import TRUNCATING, driver_genes, is_driver
from genomil.genome.models import centromeres, genes
from genomil.genome.variant_names import is_renumbered
from genomil.mutations import alteration_names, hotspots

CREDIT = (
    "Reference tumors: MSK-IMPACT (Zehir et al. 2017; Nguyen et al. 2022), from cBioPortal, "
    "under the Open Database License 1.0."
)
COUNTS = ASSETS / "clinical" / "driver_counts.npz"
MOST_TOGETHER = 4
_MOST_COMBINED = 7
_MOST_LISTED = 12
_CHANGES = {
    "nonsense": "truncating mutation",
    "frameshift": "truncating mutation",
    "splice": "splice-site mutation",
    "inframe": "in-frame indel",
}


@dataclass(frozen=True)
class Similar:
    """The reference tumors that have all of `names`."""

    names: tuple[str, ...]
    rows: tuple[int, ...]
    """The alteration that each name stands for, by its index."""
    types: dict[str, int]
    """How many are of each type, the commonest first. A tumor that has no code goes by its name."""
    tested: dict[str, int]
    """By type, how many reference tumors were tested for all of `names`."""

    @property
    def tumors(self) -> int:
        return sum(self.types.values())


def set_key(features: Iterable[int]) -> int:
    """One number for up to four features' numbers, in any order."""
    return sum((feature + 1) << (15 * place) for place, feature in enumerate(sorted(features)))


class DriverFeatures(NamedTuple):
    """What an alteration is counted under, the narrowest first. The empty string is nothing."""

    exact: str
    """The hotspot, or the fusion's pair."""
    kind: str
    """Its codon, or its kind of change."""
    gene: str
    """Any mutation of its gene, or any rearrangement of the fusion's other gene."""
    locus: str
    """Shared by what may be one event, such as the genes of an arm that are amplified together."""
    driver: bool
    suppressor: bool = False


@cache
def _arms() -> dict[str, str]:
    table = genes()
    arms = table.chrom + np.where(table.start < table.chrom.map(centromeres()), "p", "q")
    return dict(zip(table.gene, arms, strict=True))


def _features(
    kind: str, gene: str, partner: str, consequence: str, codon: int, name: str, hot: bool, driver: bool
) -> DriverFeatures:
    if kind == "fusion":
        pair, other = (f"{name} fusion", f"{partner} rearrangement") if partner else ("", "")
        return DriverFeatures(pair, f"{gene} rearrangement", other, gene, True)
    if kind != "mutation":
        return DriverFeatures("", f"{gene} {kind}", "", f"{_arms().get(gene, gene)} {kind}", True)
    if consequence == "promoter":
        return DriverFeatures("", f"{gene} promoter mutation", "", gene, True)
    change = _CHANGES.get(consequence)
    if not change and hot and not is_renumbered(gene):
        change = f"codon {codon} mutation"
    exact = name if hot and consequence not in TRUNCATING else ""
    suppressor = gene in driver_genes("truncating")
    return DriverFeatures(
        exact, f"{gene} {change}" if change else "", f"{gene} mutation", gene, hot or driver, suppressor
    )


def _described(alterations: pd.DataFrame) -> dict[int, DriverFeatures]:
    rows = alterations[in_cancer_genes(alterations) | (alterations["kind"].array == "fusion")]
    if "hotspot" not in rows:
        rows = rows.assign(name=alteration_names(rows), hotspot=hotspots(rows))
    columns = [rows[name] for name in ("kind", "gene", "partner", "consequence", "codon", "name", "hotspot")]
    columns.append(is_driver(rows["gene"], rows["consequence"]))
    return dict(zip(rows.index.tolist(), map(_features, *(it.tolist() for it in columns)), strict=True))


def describe(alterations: pd.DataFrame) -> pd.DataFrame:
    """The `DriverFeatures` of each alteration that can change a gene of a panel, or join two."""
    found = _described(alterations)
    table = pd.DataFrame(list(found.values()), list(found), list(DriverFeatures._fields))
    return table.astype({"driver": bool})


def combinable(features: Sequence[str], suppressor: bool) -> list[str]:
    """Of an alteration's features, those that count beside others. Any hit of a tumor suppressor is alike."""
    return [name for name in (features[-1:] if suppressor else features) if name]


class _Reference:
    def __init__(self) -> None:
        self.arrays = load_arrays(COUNTS)
        self.types: list[str] = self.arrays["types"].tolist()
        self.number = {name: number for number, name in enumerate(self.arrays["features"].tolist())}
        self.keys = np.cumsum(self.arrays["key_steps"])
        self.stops = np.cumsum(self.arrays["sizes"], dtype=int)

    def find(self, sets: Sequence[Sequence[str]]) -> np.ndarray:
        """Each set's place, or -1 where too few tumors have it."""
        keys = np.array([set_key(self.number[name] for name in names) for names in sets], np.int64)
        places = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        return np.where(self.keys[places] == keys, places, -1)

    def similar(self, names: Sequence[str], rows: Sequence[int]) -> Similar:
        arrays, place = self.arrays, self.find([names])[0]
        span = slice(self.stops[place] - arrays["sizes"][place], self.stops[place])
        found = zip(arrays["type"][span].tolist(), arrays["count"][span].tolist(), strict=True)
        assays = arrays["covers"][[self.number[name] for name in names]].all(axis=0)
        return Similar(
            tuple(names),
            tuple(rows),
            {self.types[kind]: count for kind, count in sorted(found, key=lambda pair: -pair[1])},
            dict(zip(self.types, arrays["patients"][assays].sum(axis=0).tolist(), strict=True)),
        )


_reference = cache(_Reference)


def _telling(found: Similar) -> float:
    """How far its types are from those of all tumors, held back where it rests on few."""
    share = np.array(list(found.types.values())) / found.tumors
    usual = np.array([found.tested[kind] for kind in found.types]) / sum(found.tested.values())
    return float(share @ np.log(share / usual)) * found.tumors / (found.tumors + 50)


def _together(choices: dict[int, list[str]]) -> list[Similar]:
    """The most of these alterations that enough tumors share, by their most exact names."""
    reference = _reference()
    for size in range(min(MOST_TOGETHER, len(choices)), 1, -1):
        sets = [
            (names, rows)
            for rows in combinations(choices, size)
            for names in product(*map(choices.__getitem__, rows))
        ]
        if len(known := np.flatnonzero(reference.find([names for names, _ in sets]) >= 0)):
            return [reference.similar(*sets[known[0]])]
    return []


def similar_tumors(alterations: pd.DataFrame) -> list[Similar]:
    """For one tumor's scored alterations: its drivers together, if they can be counted, then each by itself.

    The most telling driver comes first. One that too few reference tumors have is left out.
    """
    reference, drivers = _reference(), {row: it for row, it in _described(alterations).items() if it.driver}
    singles, features = [], {}
    for row, (*names, locus, _, suppressor) in drivers.items():
        if known := [name for name in names if name in reference.number]:
            # Either partner may be the one that matters, and it is the more often rearranged.
            wanted = known if known[0].endswith(" rearrangement") else known[:1]
            singles.append(
                (max((reference.similar([name], [row]) for name in wanted), key=lambda it: it.tumors), locus)
            )
            features[row] = [name for name in combinable(names, suppressor) if name in known]
    # Of neighbors that changed together, the most often changed is the likely target.
    of_locus: dict[str, Similar] = {}
    exact = {row for row, it in drivers.items() if it.exact}
    for found, locus in sorted(singles, key=lambda pair: (pair[0].rows[0] not in exact, -pair[0].tumors)):
        of_locus.setdefault(locus, found)
    ranked = sorted(of_locus.values(), key=_telling, reverse=True)
    choices = {found.rows[0]: features[found.rows[0]] for found in ranked[:_MOST_COMBINED]}
    return _together(choices) + ranked[:_MOST_LISTED]
