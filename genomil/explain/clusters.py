"""K-means on what a model makes of each mutation, with the clusters in the order of their attention."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from genomil.explain.attention_summary import unpacked
from genomil.explain.logos import KINDS, base_counts

FEWEST_IN_LOGO = 5


def _median(table: pd.DataFrame) -> float:
    return float(np.quantile(table["attention"], 0.5, weights=table["weight"], method="inverted_cdf"))


def evenly(table: pd.DataFrame, size: int) -> pd.DataFrame:
    """`size` rows in their order, each as often as its `weight` asks, to be drawn unweighted."""
    ends = np.cumsum(table["weight"].to_numpy(float))
    return table.iloc[np.searchsorted(ends, (np.arange(size) + 0.5) / size * ends[-1])]


def changes(instances: pd.DataFrame) -> pd.Series:
    """Each mutation in a few words, such as "C>T", "CC>TT" or "deletion of T in a repeat"."""
    allele = instances["ref"] + instances["alt"]
    what = allele.where(allele.str.len() == 1, "several bases")
    indel = np.where(instances["alt"] == "", "deletion of ", "insertion of ") + what
    indel += np.where(instances["in_repeat"] == "yes", " in a repeat", "")
    return indel.where(instances["kind"] == "indel", instances["ref"] + ">" + instances["alt"])


def _commonest(table: pd.DataFrame, column: str, count: int) -> str:
    shares = (
        table.groupby(column)["weight"].sum().drop("", errors="ignore").nlargest(count)
        / table["weight"].sum()
    )
    return ", ".join(f"{name} ({share:.0%})" for name, share in shares.items() if share >= 0.005)


@dataclass(frozen=True)
class Clusters:
    instances: pd.DataFrame
    """Sampled mutations, each with a `weight`, by `cluster`: 1 has the highest median attention."""
    features: np.ndarray
    """`[prototypes, width]`, from 0 to 1. An instance's `prototype` is its row."""

    def summary(self) -> pd.DataFrame:
        """By `cluster`: its `share` of the mutations, median `attention`, commonest `changes` and `genes`."""
        total = self.instances["weight"].sum()
        rows = [
            (
                number,
                own["weight"].sum() / total,
                _median(own),
                _commonest(own, "change", 3),
                _commonest(own, "gene", 4),
            )
            for number, own in self.instances.groupby("cluster")
        ]
        table = pd.DataFrame(rows, columns=["cluster", "share", "attention", "changes", "genes"])
        return table if table["genes"].str.len().any() else table.drop(columns="genes")

    def heat_map(self, size: int = 1000) -> pd.DataFrame:
        """A fair sample of the mutations: `cluster`, `change`, `attention`, and each feature in use."""
        drawn = evenly(self.instances, size).reset_index(drop=True)
        values = self.features[drawn["prototype"]]
        # Features that peak in the same place lie together.
        used = np.flatnonzero(values.any(axis=0))
        used = used[np.argsort(np.arange(size) @ values[:, used] / values[:, used].sum(axis=0))]
        features = pd.DataFrame(values[:, used], columns=[f"feature_{number + 1}" for number in used])
        return drawn[["cluster", "change", "attention"]].join(features)

    def logos(self, top: int) -> pd.DataFrame:
        """Base counts of the `top` clusters by `cluster` and `kind`, with its `share` of the cluster."""
        tables = []
        for number, own in self.instances[self.instances["cluster"] <= top].groupby("cluster"):
            for kind in KINDS:
                if len(part := own[own["kind"] == kind]) >= FEWEST_IN_LOGO:
                    share = part["weight"].sum() / own["weight"].sum()
                    tables.append(base_counts(part).assign(cluster=number, kind=kind, share=share))
        return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def cluster(instances: pd.DataFrame, prototypes: pd.DataFrame, k: int = 6) -> Clusters:
    """From the rows of one bag and fold in the stored tables. Fewer distinct vectors give fewer clusters."""
    from sklearn.cluster import KMeans

    features = unpacked(prototypes["features"])
    points, codes = np.unique(features[instances["prototype"]], axis=0, return_inverse=True)
    means = KMeans(min(k, len(points)), n_init=5, random_state=0)
    found = means.fit_predict(points, sample_weight=np.bincount(codes, instances["weight"]))[codes]
    medians = pd.Series({number: _median(own) for number, own in instances.groupby(found)})
    ranks = medians.rank(ascending=False, method="first").astype(int)
    table = instances.assign(cluster=ranks[found].to_numpy(), change=changes(instances))
    return Clusters(table.sort_values(["cluster", "attention"], ascending=[True, False]), features)


def spread(instances: pd.DataFrame, by: list[str], size: int = 200) -> pd.DataFrame:
    """Evenly spaced quantiles of `attention` in each group, with its number of `mutations`."""
    parts = [
        evenly(own, size)[[*by, "attention"]].assign(mutations=round(own["weight"].sum()))
        for _, own in instances.sort_values("attention").groupby(by)
    ]
    return pd.concat(parts, ignore_index=True)
