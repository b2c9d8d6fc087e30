"""Attention along the genome, from the z-scores of genes and 1 Mb bins, and how the folds agree on it."""

from collections.abc import Collection
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd

from genomil.explain.attention_summary import Z_STEP, unpacked
from genomil.genome import bins, genes
from genomil.genome.symbols import current_symbol

TOP = 50


@cache
def layout() -> pd.DataFrame:
    """Every bin by name, with its `chrom`, `start`, and its middle `x` in Mb from the start of the genome."""
    table = bins().set_index("bin")
    sizes = (table["end"] - table["start"]) / 1e6
    return table[["chrom", "start"]].assign(x=sizes.cumsum() - sizes / 2).rename_axis("name")


@cache
def places() -> pd.DataFrame:
    """Every gene by name, with its `bin`, `chrom`, `start` and `end`."""
    return genes().set_index("gene")[["bin", "chrom", "start", "end"]].rename_axis("name")


def find_gene(name: str) -> str:
    """A gene of `places` by its symbol, an older one or an alias, in any letter case. Else empty."""
    gene = current_symbol(name)
    return gene if gene in places().index else ""


def heads(stored: pd.DataFrame) -> list[str]:
    return [name.removeprefix("z_") for name in stored if name.startswith("z_")]


def by_fold(stored: pd.DataFrame, head: str | None = None) -> pd.DataFrame:
    """A row per gene or bin and a column per fold: the z-score of one head, or the mean of all."""
    z = stored[[f"z_{name}" for name in ([head] if head else heads(stored))]].to_numpy().mean(axis=1) * Z_STEP
    return stored[["name", "fold"]].assign(z=z).pivot(index="name", columns="fold", values="z")


def scores(stored: pd.DataFrame, head: str | None = None, fold: int | None = None) -> pd.DataFrame:
    """By name: `z` in one fold or on average, its `low` and `high` over folds, and `mutations` per fold."""
    wide = by_fold(stored, head)
    z = wide.mean(axis=1) if fold is None else wide.get(fold, np.nan)
    mutations = stored.groupby("name")["mutations"].sum() / wide.shape[1]
    values = wide.to_numpy()
    table = pd.DataFrame(
        {"z": z, "low": np.nanmin(values, axis=1), "high": np.nanmax(values, axis=1)}, wide.index
    )
    return table.assign(mutations=mutations).dropna(subset="z").round(3)


def event_scores(
    stored: pd.DataFrame, head: str | None = None, fold: int | None = None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The `scores` and `kind` of genes' events; and those of gains and losses, with `x` along the genome."""
    table = scores(stored.drop_duplicates(["name", "fold"]), head, fold).rename(
        columns={"mutations": "count"}
    )
    parts = table.index.to_series().str.extract(r"(\S*) (.*)")
    table = table.assign(kind=parts[1], x=parts[0].map(layout()["x"])).sort_values("z", ascending=False)
    return table[table["x"].isna()].drop(columns="x"), table[table["x"].notna()]


def track(of_bins: pd.DataFrame, of_genes: pd.DataFrame | None) -> pd.DataFrame:
    """The bins' `scores` in genome order, each with its `gene` of most attention."""
    table = layout().join(of_bins, how="inner")
    if of_genes is None:
        return table.assign(gene="")
    best = of_genes.join(places()["bin"]).sort_values("z").reset_index().groupby("bin")["name"].last()
    return table.assign(gene=best.reindex(table.index, fill_value=""))


def paired(of_bins: pd.DataFrame, of_genes: pd.DataFrame) -> pd.DataFrame:
    """Each gene's `scores` and place, beside `bin_z`."""
    return of_genes.join(places()).join(of_bins["z"].rename("bin_z"), on="bin").dropna(subset="bin_z")


def overlay(mutations: pd.DataFrame, on: pd.DataFrame) -> pd.DataFrame:
    """The bins of the track `on` that a tumor's coding mutations hit: their number, and the `hit` genes."""
    own = mutations.loc[mutations["coding"], ["bin", "gene"]].astype(str)
    named = own.drop_duplicates().groupby("bin").head(5)
    hits = {
        "hits": own["bin"].value_counts(),
        "hit": (named["gene"] + " ").groupby(named["bin"]).sum().str.strip(),
    }
    return on[["x", "z"]].join(pd.DataFrame(hits), how="inner")


def genes_of_bin(name: str, of_genes: pd.DataFrame | None, mutated: Collection[str] = ()) -> pd.DataFrame:
    """Their places, with any `scores`, and whether each is `in_sample`."""
    table = places().loc[lambda genes: genes["bin"] == name]
    table = table.assign(z=np.nan, low=np.nan, high=np.nan) if of_genes is None else table.join(of_genes)
    return table.assign(in_sample=table.index.isin(mutated))


def embedding(stored: pd.DataFrame, of_genes: pd.DataFrame | None, count: int = 60) -> pd.DataFrame:
    """One fold's embeddings, with a column per feature in use.

    Bins come in genome order. With genes' `scores`, the `count` highest come each beside those most like it.
    """
    from scipy.cluster.hierarchy import leaves_list, ward

    table = pd.DataFrame(unpacked(stored["features"]), stored["name"])
    order = layout().index if of_genes is None else of_genes["z"].sort_values(ascending=False).index
    table = table.loc[order[order.isin(table.index)], table.any()]
    table = table.rename(columns=lambda number: f"feature_{number + 1}").rename_axis("name")
    if of_genes is None or len(table) <= 2 or not table.shape[1]:
        return table
    return table.iloc[leaves_list(ward(table[:count].to_numpy()))]


def agreement(stored: pd.DataFrame, head: str | None = None) -> pd.DataFrame:
    """For each pair of folds, on the names that both saw: rank `correlation`, and `overlap` of the top."""
    wide, rows = by_fold(stored, head), []
    for one, other in combinations(wide.columns, 2):
        pair = wide[[one, other]].dropna()
        top = max(1, min(TOP, len(pair) // 10))
        tops = [set(pair[fold].nlargest(top).index) for fold in pair]
        correlation = pair.corr("spearman").iloc[0, 1]
        rows.append((one + 1, other + 1, len(pair), correlation, top, len(tops[0] & tops[1]) / top))
    return pd.DataFrame(rows, columns=["fold", "other", "shared", "correlation", "top", "overlap"])


def leaders(stored: pd.DataFrame, head: str | None = None, count: int = 25) -> pd.DataFrame:
    """The names of most attention on average, with their rank in each fold."""
    wide = by_fold(stored, head)
    ranks = wide.rank(ascending=False, method="min").loc[wide.mean(axis=1).nlargest(count).index]
    return (
        ranks.astype("Int32")
        .rename(columns=lambda fold: f"Fold {fold + 1}")
        .rename_axis(columns=None)
        .reset_index()
    )
