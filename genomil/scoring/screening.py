"""What kind of file each tumor came in, and whether it is a tumor's somatic mutations at all.

Every rule looks at one tumor alone, so that the others in its file never change its result.
"""

import numpy as np
import pandas as pd

from genomil.mil.features.tumors import Rows, on_panel
from genomil.mutations import Cohort

LOW_FRACTION = 0.12
"""Formalin damage rarely shows above this allele fraction."""
# The share of a tumor's mutations that lie in panel genes: on a panel, and in a driver-rich exome.
_ON_PANEL, _IN_EXOME = 0.9, 0.15


def formalin_like(rows: Rows) -> np.ndarray:
    """Whether each mutation is a C>T of low allele fraction."""
    return ((rows.columns.substitution == "C>T") & (rows.columns["vaf"] < LOW_FRACTION)).to_numpy()


def _panel(rows: Rows, total: np.ndarray) -> np.ndarray:
    inside = rows.totals(on_panel(rows.columns))
    odds = inside * np.log(_ON_PANEL / _IN_EXOME) + (total - inside) * np.log(
        (1 - _ON_PANEL) / (1 - _IN_EXOME)
    )
    return odds > 3


def _inherited(rows: Rows) -> np.ndarray:
    """Inherited variants are mostly transitions that selection has spared, at fractions of a half or one."""
    columns = rows.columns
    vaf, change = columns["vaf"].to_numpy(), columns.substitution
    singles, measured = rows.totals(columns.single), rows.totals(np.isfinite(vaf))

    def share(where: pd.Series | np.ndarray, of: np.ndarray) -> np.ndarray:
        return rows.totals(np.asarray(where)) / np.maximum(of, 1)

    transitions = (share(change == "T>C", singles) > 0.2) & (
        share(change.isin(["T>C", "C>T"]), singles) > 0.6
    )
    spared = share(columns.single & (columns["frame"] == 2), singles) > 0.4 + 0.7 / np.sqrt(
        np.maximum(singles, 1)
    )
    diploid = (share((abs(vaf - 0.5) < 0.15) | (vaf > 0.9), measured) > 0.85) & (measured >= 30)
    return (transitions & ((spared & (singles >= 100)) | diploid)) | (
        diploid & (share(vaf > 0.9, measured) > 0.15)
    )


def screen(cohort: Cohort, rows: Rows, panel: bool | None) -> pd.DataFrame:
    """A row per tumor, from its coding `rows`. `panel` is the user's word, where they gave it."""
    columns, total = rows.columns, rows.totals()
    panels = _panel(rows, total) if panel is None else np.full(len(total), panel)
    singles = rows.totals(columns.single)
    richest = {
        "panel": panels,
        "full": 2 * rows.totals(columns.flanked) > total,
        "no_flanks": 2 * rows.totals((columns["consequence"] == "unknown").to_numpy()) <= singles,
    }
    low = rows.totals((columns["vaf"] < LOW_FRACTION).to_numpy())
    damaged, deaminated = (
        rows.totals(formalin_like(rows)),
        rows.totals((columns.substitution == "C>T").to_numpy()),
    )
    elsewhere = (deaminated - damaged) / np.maximum(total - low, 1)
    in_file = cohort.table["sample"].value_counts().reindex(cohort.samples, fill_value=0).to_numpy()
    origins = cohort.origins.loc[cohort.samples]
    return pd.DataFrame(
        {
            "mutations": total,
            "situation": np.select(list(richest.values()), list(richest), "no_annotation"),
            "panel": panels,
            "genome": (in_file > 500) & (total < in_file / 10),
            "germline": origins["germline"].to_numpy(bool) | _inherited(rows),
            "tumor_only": origins["tumor_only"].to_numpy(bool),
            "mostly_indels": (total >= 50) & (2 * rows.totals(columns.indel) > total),
            "formalin": (damaged >= np.maximum(5, total / 8))
            & (damaged / np.maximum(low, 1) > np.maximum(0.6, np.minimum(0.9, elsewhere + 0.15))),
        }
    )
