"""What would settle an open call: the inputs that a tumor lacks, by what they added for tumors like it."""

from functools import lru_cache

import pandas as pd

from genomil.mil.model import Model
from genomil.scoring.calls import Calls

MIN_TUMORS = 30
MIN_GAIN = 0.02
"""An input that put fewer of the tumors right than this is not worth asking for."""
_NAMES = {
    "events": "gene copy number and fusions",
    "segments": "copy-number segments",
    "flanks": "the bases around each mutation, from a reference genome",
}
_COLUMNS = ["input", "name", "tumors", "right_without", "right_with"]


@lru_cache(maxsize=6)
def _gains(model: Model) -> dict[tuple[bool, str], list[tuple]]:
    """`training.input_gains`, by assay and leading class, and the most telling first."""
    path = model.folder / "results" / "inputs.parquet"
    found: dict[tuple[bool, str], list[tuple]] = {}
    if path.is_file():
        table = pd.read_parquet(path)
        table["gain"] = (table["right_with"] - table["right_without"]) / table["tumors"]
        table = table[(table["tumors"] >= MIN_TUMORS) & (table["gain"] >= MIN_GAIN)]
        for row in table.sort_values("gain", ascending=False).itertuples():
            name = _NAMES.get(row.input, row.input.replace("_", " "))
            counts = row.tumors, row.right_without, row.right_with
            found.setdefault((row.panel, row.call), []).append((row.input, name, *counts))
    return found


def ranked(calls: Calls, tumor: int, origin: pd.Series) -> pd.DataFrame:
    """A row per missing input. So many reference `tumors` had it, and from their mutations alone led with
    this class, but not confidently. Of those, so many were `right_without` it, and `right_with` it.
    """
    rows = []
    if calls.assessed[tumor] and not calls.confident[tumor]:
        assay = calls.tumors.assays.iloc[tumor]
        given = calls.tumors.covariates.iloc[tumor].notna().to_dict() | {
            "events": origin["has_copy_number"] or origin["has_fusions"],
            "segments": assay["has_segments"],
            "flanks": assay["flanks"],
        }
        gains = _gains(calls.model).get((assay["panel"], calls.names[calls.best[tumor]]), [])
        rows = [row for row in gains if not given.get(row[0])]
    return pd.DataFrame(rows, columns=_COLUMNS)
