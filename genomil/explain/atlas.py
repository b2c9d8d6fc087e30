"""What is usual for each class, and a map of the training tumors. `typical` reads these tables."""

import numpy as np
import pandas as pd

from genomil.mil.features.columns import SBS96, SUBSTITUTIONS
from genomil.mil.features.tumors import Rows, Tumors

PERCENTILES = np.arange(101)
SPECTRA = {"substitution": SUBSTITUTIONS, "sbs96": SBS96}
MAPPED, FEWEST_MAPPED = 2000, 40


def spectra(rows: Rows, column: str) -> np.ndarray:
    """`[tumors, channels]`: each tumor's substitutions in the channels of `SPECTRA[column]`."""
    members, owners = rows.bags.members()
    values, channels = rows.columns[column].cat, SPECTRA[column]
    codes = pd.Index(channels).get_indexer(values.categories)[values.codes.to_numpy()[members]] + 1
    counts = np.zeros((len(rows.bags), len(channels) + 1), np.float32)
    np.add.at(counts, (owners, codes), rows.bags.counts[members])
    return counts[:, 1:]


def unit_length(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def profiles(tumors: Tumors, labels: np.ndarray) -> dict[str, pd.DataFrame]:
    """Each class's mean spectra, and percentiles of its tumors' burden and likeness to those means."""
    plain = tumors.plain
    burden = {"mutations": plain.totals()}
    if "consequence" in plain.columns.table:
        burden["non_silent"] = plain.totals((plain.columns["consequence"] != "silent").to_numpy())
    counted = {"substitution": spectra(plain, "substitution"), "sbs96": spectra(tumors.flanked, "sbs96")}
    means, ranges = [], []
    for label in np.unique(labels):
        measures = {
            name: values[(labels == label) & (burden["mutations"] > 0)] for name, values in burden.items()
        }
        for name, counts in counted.items():
            own = counts[(labels == label) & counts.any(axis=1)]
            if len(own):
                mean = (own / own.sum(axis=1, keepdims=True)).mean(axis=0)
                means.append(
                    pd.DataFrame({"label": label, "spectrum": name, "channel": SPECTRA[name], "share": mean})
                )
                measures[name] = (unit_length(own) @ unit_length(mean)).round(3)
        for name, values in measures.items():
            if len(values):
                steps = np.percentile(values, PERCENTILES, method="nearest").astype(np.float32)
                ranges.append(
                    pd.DataFrame({"label": label, "measure": name, "value": steps, "tumors": len(values)})
                )
    tables = {"spectra": means, "percentiles": ranges}
    return {name: pd.concat(parts, ignore_index=True) for name, parts in tables.items() if parts}


def coordinates(probabilities: np.ndarray) -> np.ndarray:
    """Where nearness is measured. The root lets the runners-up count, and not the remote tail."""
    return unit_length(np.cbrt(probabilities, dtype=np.float32))


def tumor_map(probabilities: np.ndarray) -> pd.DataFrame:
    """t-SNE of some tumors' out-of-fold probabilities: the `row` of each, `x` and `y`. Empty for too few."""
    from sklearn.manifold import TSNE

    rows = np.sort(np.random.default_rng(0).permutation(len(probabilities))[:MAPPED])
    if len(rows) < FEWEST_MAPPED or probabilities.shape[1] < 3:
        return pd.DataFrame()
    layout = TSNE(perplexity=min(30, len(rows) / 4), max_iter=500, init="random", random_state=0)
    x, y = layout.fit_transform(coordinates(probabilities[rows])).round(2).T
    return pd.DataFrame({"row": rows, "x": x, "y": y})
