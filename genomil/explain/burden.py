"""A tumor's mutations per megabase, against reference tumors of one type and the same kind of assay."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from genomil.core.paths import ASSETS

QUANTILES = ASSETS / "clinical" / "burden.tsv"
PERCENTILES = list(range(5, 100, 5))


@dataclass(frozen=True)
class Burden:
    tmb: float
    """Mutations that change a protein and were not set aside, per megabase."""
    mutations: int
    megabases: float
    assumed: bool
    """The panel is neither named nor recognized, so `megabases` is that of a usual large one."""
    quantiles: dict[int, float]
    """The type's burden by percentile, from 5 to 95; empty where too few reference tumors are of it."""
    tumors: int
    """How many the quantiles rest on."""

    @property
    def percentile(self) -> int | None:
        """Its place among them, to the nearest 5. 0 is under the 5th, and 100 over the 95th."""
        if not self.quantiles:
            return None
        values = np.array(list(self.quantiles.values()))
        tmb = round(self.tmb, 2)
        if not values[0] <= tmb <= values[-1]:
            return 0 if tmb < values[0] else 100
        distance = abs(values - tmb)
        return 5 * round(np.mean(np.array(PERCENTILES)[distance == distance.min()]) / 5)


@cache
def _quantiles() -> dict[tuple[str, str], tuple[int, dict[int, float]]]:
    rows = (line.split("\t") for line in QUANTILES.read_text(encoding="utf-8").splitlines()[1:])
    return {
        (code, assay): (int(tumors), dict(zip(PERCENTILES, map(float, values), strict=True)))
        for code, assay, tumors, *values in rows
    }


def burden(tumor: pd.Series, tumor_type: str = "") -> Burden | None:
    """From a row of `Screening.tumors`. None where its files give no count, as for a typed list."""
    if np.isnan(tumor["tmb"]):
        return None
    tmb, megabases, panel = float(tumor["tmb"]), float(tumor["megabases"]), tumor["assay"] == "panel"
    # A panel's genes are the most often mutated, so its figure compares only with other panels'.
    tumors, quantiles = _quantiles().get((tumor_type, "panel" if panel else "exome"), (0, {}))
    assumed = panel and not tumor["panel"]
    return Burden(tmb, round(tmb * megabases), megabases, assumed, quantiles, tumors)
