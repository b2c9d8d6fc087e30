"""K-means on what a model makes of each mutation, with the clusters in the order of their attention."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from genomil.explain.attention_summary import unpacked
from genomil.explain.logos import KINDS, base_counts, cosmic_doublet

FEWEST_IN_LOGO = 5
FEWEST_IN_CLUSTER = 15
"""Stored rows. A smaller cluster joins its nearest, unless every mutation is stored."""
NAMED_FROM = 0.6
# Tried on `_motif`. The first process that has `NAMED_FROM` of a cluster's mutations names it.
_PROCESSES = {
    "Aging: C>T at CpG": r"\[C>T\]G",
    "APOBEC: C>T and C>G in TCA and TCT": r"T\[C>[GT]\][AT]",
    "Ultraviolet light: C>T after a pyrimidine, and CC>TT": r"[CT]\[C>T\]|\[(?:CC>T[CT]|CC>CT)\]",
    "Tobacco or oxidation: C>A": r"\[(?:C>A|CC>AA)\]",
    "Mismatch repair loss or slippage: indels in repeats": r"in a repeat",
    "Signature 17: T>G and T>C in CTT": r"C\[T>[CG]\]T",
    "Aristolochic acid: T>A before a purine": r"\[T>A\][AG]",
}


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
    bases = [
        cosmic_doublet(ref, alt) if kind == "doublet" else f"{ref}>{alt}" if kind == "substitution" else kind
        for ref, alt, kind in instances[["ref", "alt", "kind"]].itertuples(index=False)
    ]
    return indel.where(instances["kind"] == "indel", bases)


def _process(own: pd.DataFrame) -> str:
    """The known process whose motif most of these mutations have. That suggests a cause, and proves none."""
    motif = own["five"].str[-1:] + "[" + own["change"] + "]" + own["three"].str[:1]
    shares = {
        name: np.average(motif.str.contains(rule), weights=own["weight"]) for name, rule in _PROCESSES.items()
    }
    if name := next((name for name, share in shares.items() if share >= NAMED_FROM), ""):
        return f"{name} ({shares[name]:.0%})"
    return "No one known process"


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
        """By `cluster`: its `process`, its `mutations` with their `share` and the stored `rows` that stand
        for them, median `attention`, and commonest `changes` and, in a bag that keeps them, `genes`.
        """
        rows = [
            {
                "cluster": number,
                "process": _process(own),
                "mutations": round(own["weight"].sum()),
                "share": own["weight"].sum() / self.instances["weight"].sum(),
                "rows": len(own),
                "attention": _median(own),
                "changes": _commonest(own, "change", 3),
                "genes": _commonest(own, "gene", 4) or "None that recurs",
            }
            for number, own in self.instances.groupby("cluster")
        ]
        return pd.DataFrame(rows).drop(columns=[] if (self.instances["gene"] != "").any() else "genes")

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
                    tables.append(
                        base_counts(part).assign(
                            cluster=number, kind=kind, share=share, title=f"Cluster {number}"
                        )
                    )
        return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def _merged(found: np.ndarray, centers: np.ndarray) -> np.ndarray:
    while (sizes := pd.Series(found).value_counts()).min() < FEWEST_IN_CLUSTER and len(sizes) > 1:
        smallest, others = sizes.index[-1], sizes.index[:-1]
        nearest = others[np.linalg.norm(centers[others] - centers[smallest], axis=1).argmin()]
        found = np.where(found == smallest, nearest, found)
    return found


def cluster(instances: pd.DataFrame, prototypes: pd.DataFrame, k: int = 6) -> Clusters:
    """From the rows of one bag and fold in the stored tables. Too few of them give fewer clusters."""
    from sklearn.cluster import KMeans

    features = unpacked(prototypes["features"])
    points, codes = np.unique(features[instances["prototype"]], axis=0, return_inverse=True)
    means = KMeans(min(k, len(points)), n_init=5, random_state=0)
    found = means.fit_predict(points, sample_weight=np.bincount(codes, instances["weight"]))[codes]
    if (instances["weight"] > 1).any():
        found = _merged(found, means.cluster_centers_)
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


def in_repeats(instances: pd.DataFrame) -> pd.DataFrame | None:
    """The `spread` by `kind` and `in_repeat`. None where no flanks tell."""
    told = instances.query("in_repeat != '' and kind != 'doublet'")
    return None if told.empty else spread(told, ["kind", "in_repeat"])
