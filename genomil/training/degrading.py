"""A SNP array's segments as an exome or a panel of an impure biopsy might give them. They are simulated."""

import numpy as np
import pandas as pd

PURITY, NOISE = (0.35, 0.85), (0.03, 0.1)
"""The range of each tumor's purity, as a share of what it was, and of the noise on its log2 ratios."""
SHORTEST, FAINTEST = 3_000_000, 0.12
"""What is shorter is missed, but for half of the strong changes; and so is a break that is fainter."""


def degraded_segments(events: pd.DataFrame, seed: int) -> pd.DataFrame:
    """The segments among an annotated cohort's events, less pure, coarser and noisier."""
    rows = events[(events["kind"] == "segment").to_numpy()]
    if rows.empty:
        return rows
    rng, tumors = np.random.default_rng(seed), len(rows["sample"].cat.categories)
    purity, noise = (rng.uniform(*limits, tumors) for limits in (PURITY, NOISE))
    log2 = np.log2(1 + purity[rows["sample"].array.codes] * (2 ** rows["log2"].to_numpy(float) - 1))
    lengths = (rows["end"] - rows["start"] + 1).to_numpy()
    seen = (lengths >= SHORTEST) | ((abs(log2) > 0.6) & (rng.random(len(rows)) < 0.5))
    rows, log2, lengths = rows[seen], log2[seen], lengths[seen]
    tumor, chrom = (rows[name].array.codes for name in ("sample", "chrom"))
    breaks = (np.diff(tumor) != 0) | (np.diff(chrom) != 0) | (abs(np.diff(log2)) > FAINTEST)
    firsts = np.flatnonzero(np.r_[True, breaks][: len(rows)])
    means = np.add.reduceat(log2 * lengths, firsts) / np.add.reduceat(lengths, firsts)
    ends = {name: np.maximum.reduceat(rows[name].to_numpy(), firsts) for name in ("end", "end38")}
    return rows.iloc[firsts].assign(**ends, log2=rng.normal(means, noise[tumor[firsts]]).astype(np.float32))
