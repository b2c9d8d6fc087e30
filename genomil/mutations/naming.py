"""The usual name of each alteration, and which are hotspots."""

from functools import cache

import numpy as np
import pandas as pd

from genomil.genome import BUILDS
from genomil.genome.models import centromeres
from genomil.genome.variant_names import HOTSPOT_TUMORS, recurrent_variants
from genomil.genome.wording import event_name, mutation_name
from genomil.io.event_rows import MUTATION, SEGMENT

_SITE = "gene", "codon", "start", "ref", "alt"
_AT_ONE_CODON = "missense", "inframe"
_CHANGED_LOG2 = 0.1


@cache
def _sites() -> dict[tuple, tuple[str, str, int]]:
    """Name, consequence and tumors. With its gene and codon, a position is on one build only."""
    table = recurrent_variants()
    facts = list(zip(*(table[name].tolist() for name in ("name", "consequence", "tumors")), strict=True))
    by_build = (_rows(table.assign(start=table[f"start{build[-2:]}"]), *_SITE) for build in BUILDS)
    return {site: known for sites in by_build for site, known in zip(sites, facts, strict=True)}


@cache
def _hot_codons() -> set[tuple[str, int, str]]:
    table = recurrent_variants()
    table = table[table.consequence.isin(_AT_ONE_CODON) & (table.codon > 0)]
    tumors = table.groupby(["gene", "codon", "consequence"]).tumors.sum()
    return set(tumors.index[tumors >= HOTSPOT_TUMORS])


def _rows(frame: pd.DataFrame, *columns: str) -> list[tuple]:
    return list(zip(*(frame[name].tolist() for name in columns), strict=True))


def _kinds(frame: pd.DataFrame) -> np.ndarray:
    return frame["kind"].to_numpy(object) if "kind" in frame else np.full(len(frame), MUTATION, object)


def _mutation(
    gene: str, codon: int, start: int, ref: str, alt: str, chrom: str, change: str, consequence: str
) -> str:
    if not gene:
        return f"chr{chrom}:{start} {ref[:12]}>{alt[:12]}"
    if known := _sites().get((gene, codon, start, ref, alt)):
        change, consequence = f"p.{known[0]}" if known[0] else change, known[1]
    return mutation_name(gene, change, consequence, codon)


def _segment(chrom: str, start: int, end: int, log2: float) -> str:
    middle = centromeres()[chrom]
    arm = "p" if end <= middle else "q" if start >= middle else ""
    change = "gain" if log2 > _CHANGED_LOG2 else "loss" if log2 < -_CHANGED_LOG2 else "unchanged"
    digits = 0 if end - start >= 10**7 else 1
    return f"chr{chrom}{arm} {change}, {start / 1e6:.{digits}f}–{end / 1e6:.{digits}f} Mb"


def alteration_names(frame: pd.DataFrame) -> pd.Series:
    """For rows of an annotated cohort's `alterations`, `table` or `events`.

    A recurrent variant has its usual name whatever the file calls it. Any other mutation has the file's
    protein change, or else its codon and consequence.
    """
    kind, names = _kinds(frame), np.empty(len(frame), object)
    for rows, name, columns in (
        (kind == MUTATION, _mutation, (*_SITE, "chrom", "protein_change", "consequence")),
        (kind == SEGMENT, _segment, ("chrom", "start38", "end38", "log2")),
        ((kind != MUTATION) & (kind != SEGMENT), event_name, ("kind", "gene", "partner")),
    ):
        if rows.any():
            names[rows] = [name(*row) for row in _rows(frame[rows], *columns)]  # type: ignore[operator]
    return pd.Series(names, frame.index, "str")


def _is_hot(gene: str, codon: int, start: int, ref: str, alt: str, consequence: str) -> bool:
    _, consequence, tumors = _sites().get((gene, codon, start, ref, alt), ("", consequence, 0))
    typed_promoter = consequence == "promoter" and not start
    return tumors >= HOTSPOT_TUMORS or typed_promoter or (gene, codon, consequence) in _hot_codons()


def hotspots(frame: pd.DataFrame) -> pd.Series:
    """Whether ten reference tumors have this mutation, or a missense or in-frame one at its codon."""
    rows, hot = _kinds(frame) == MUTATION, np.zeros(len(frame), bool)
    if rows.any():
        hot[rows] = [_is_hot(*row) for row in _rows(frame[rows], *_SITE, "consequence")]
    return pd.Series(hot, frame.index)
