"""Tumors that share most of their mutations: two samples of one patient, or one sample twice."""

import numpy as np
import pandas as pd

from genomil.genome.models import genome_wide

_LEAST_SHARED = 5
_MOST_PAIRS = 30_000_000


def _sites(table: pd.DataFrame) -> np.ndarray:
    site = genome_wide(table.chrom.cat.codes.to_numpy(), table.start.to_numpy())
    if "codon" not in table:
        return site
    # The same on both builds, and negative so as to meet no position.
    in_gene = genome_wide(
        table.gene.cat.codes.to_numpy(), 3 * table.codon.to_numpy() + table.frame.to_numpy()
    )
    return np.where(table.codon > 0, -in_gene, site)


def shared_mutations(table: pd.DataFrame) -> pd.DataFrame:
    """Pairs where at least 5 mutated sites, and over half of the smaller tumor's, are also the other's.

    The columns are sample, other, shared and fraction, the closest pair first. An annotated table is compared
    across builds too.
    """
    from scipy import sparse

    sample, names = table["sample"].factorize()
    site, sites = pd.factorize(_sites(table))
    has = sparse.csc_array((np.ones(len(site), bool), (sample, site)), shape=(len(names), len(sites)))
    # The commonest sites say least and cost most, so they go if the work would otherwise be too much.
    carriers = np.diff(has.indptr).astype(np.int64)
    order = np.argsort(carriers, kind="stable")
    has = has[:, order[np.cumsum(carriers[order] * (carriers[order] - 1)) <= _MOST_PAIRS]].astype(np.int32)
    pairs = sparse.triu(has @ has.T, k=1).tocoo()
    sizes = has.sum(axis=1)
    fraction = pairs.data / np.minimum(sizes[pairs.row], sizes[pairs.col])
    close = (pairs.data >= _LEAST_SHARED) & (fraction > 0.5)
    names = names.astype("str")
    found = {
        "sample": names[pairs.row[close]],
        "other": names[pairs.col[close]],
        "shared": pairs.data[close],
        "fraction": fraction[close],
    }
    by = ["fraction", "shared", "sample", "other"]
    return pd.DataFrame(found).sort_values(by, ascending=[False, False, True, True], ignore_index=True)
