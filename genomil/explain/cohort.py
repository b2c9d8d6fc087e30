"""Many tumors at once: their calls, and the evidence for those by gene."""

import numpy as np
import pandas as pd

_PLACE = ["sample", "chrom", "start", "ref", "alt"]


def call_counts(calls: pd.DataFrame) -> pd.DataFrame:
    """By call, the commonest first: its `confident` and its `open` tumors. From `Predictions.table`."""
    counts = calls.groupby("call")["confident"].agg(confident="sum", open=lambda sure: (~sure).sum())
    return counts.loc[counts.sum(axis=1).sort_values(ascending=False, kind="stable").index]


def by_gene(evidence: pd.DataFrame, mutations: pd.DataFrame) -> pd.DataFrame:
    """sample, gene and evidence, from `Predictions.evidence` and the cohort's table.

    An amplification, deletion or fusion stands under its own name. Segments and silent changes are left out.
    """
    silent = mutations.loc[mutations["consequence"] == "silent", _PLACE]
    is_silent = pd.MultiIndex.from_frame(evidence[_PLACE]).isin(pd.MultiIndex.from_frame(silent))
    rows = evidence[~is_silent & (evidence["kind"] != "segment") & (evidence["gene"] != "")]
    gene = rows["gene"].astype("str").where(rows["kind"] == "mutation", rows["name"])
    return rows["evidence"].groupby([rows["sample"].astype("str"), gene]).sum().reset_index()


def oncoplot(genes: pd.DataFrame, calls: pd.DataFrame, most: int = 25) -> pd.DataFrame:
    """Genes by samples, from `by_gene`: the evidence for each tumor's own call, or NaN where it is unaltered.

    The genes are those that move the calls most, the commonest first. Every tumor of `calls` has a column,
    and within a call those with the same genes stand together.
    """
    genes = genes[genes["sample"].isin(calls["sample"])]
    top = genes["evidence"].abs().groupby(genes["gene"]).sum().nlargest(most).index
    table = genes[genes["gene"].isin(top)].pivot(index="gene", columns="sample", values="evidence")
    order = table.count(axis=1).sort_values(ascending=False, kind="stable").index
    table = table.reindex(index=order, columns=calls["sample"])
    call = calls.get("call", pd.Series("", calls.index))
    rank = pd.Index(call.value_counts().index).get_indexer(call) % (call.nunique() + 1)
    return table.iloc[:, np.lexsort([*table.isna().to_numpy()[::-1], rank])]
