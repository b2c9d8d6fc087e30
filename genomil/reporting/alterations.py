"""The one table of a tumor's alterations: those that were used, with their evidence, and the others."""

import numpy as np
import pandas as pd

from genomil.core.errors import listing
from genomil.scoring.explanation import Explanation
from genomil.scoring.notes import UNUSED

_COLUMNS = ["name", "kind", "gene", "consequence", "vaf", "hotspot", "chrom", "start", "ref", "alt"]
_DULL = [UNUSED[reason] for reason in ("silent", "noncoding", "unchanged")]


def _interest(rows: pd.DataFrame) -> np.ndarray:
    """Whatever the evidence, hotspots and genes' events come before passengers, and silent changes last."""
    known = rows["hotspot"] | rows["kind"].isin(["amplification", "deletion", "fusion"])
    dull = rows["consequence"].isin(["silent", "noncoding"]) | rows["reason"].isin(_DULL)
    return known.to_numpy(int) - dull.to_numpy(int)


def table(explanation: Explanation) -> pd.DataFrame:
    """The strongest for the leading answer first, then the unused ones, with the `reason` in words."""
    verdict, used, unused = explanation.verdict, explanation.mutations, explanation.unused
    evidence, attention = (
        it[verdict.call] if verdict.assessed else np.nan for it in (verdict.evidence, verdict.attention)
    )
    used = used[_COLUMNS].assign(evidence=evidence, attention=attention, reason="")
    used = used.sort_values("evidence", ascending=False, kind="stable")
    if len(unused):
        unused = unused[_COLUMNS].assign(reason=unused["reason"].map(UNUSED).astype("str"))
        used = pd.concat([used, unused.iloc[np.argsort(-_interest(unused), kind="stable")]])
    return used.assign(start=used["start"].where(used["start"] > 0).astype("Int64"))


def most_telling(rows: pd.DataFrame, most: int) -> pd.DataFrame:
    """So many rows of `table`, in its order."""
    if len(rows) <= most:
        return rows
    weight = rows["evidence"].abs().fillna(0).to_numpy() + _interest(rows)
    return rows.iloc[np.sort(np.argsort(-weight, kind="stable")[:most])]


def remainder(rows: pd.DataFrame, shown: pd.DataFrame, most: int) -> list[str]:
    """A line for each reason, with the names of the rows that are not `shown`."""
    rest, lines = rows.drop(index=shown.index), []
    for reason, names in rest["name"].groupby(rest["reason"], sort=False):
        what = f"Not used, {reason}" if reason else "Also used, with less evidence"
        named = listing(names.tolist(), most if not reason else most // 3)
        lines.append(f"{what}: {len(names):,}." if reason in _DULL else f"{what}: {named}.")
    return lines
