"""Coding SNVs with an allele frequency over 0.1 in ExAC 0.3 (Lek et al. 2016), on both builds."""

from functools import cache

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from genomil.core.paths import ASSETS
from genomil.genome.models import genes, genome_wide
from genomil.genome.names import CHROMOSOMES
from genomil.genome.sequence import reverse_complement


@cache
def _stored() -> pd.DataFrame:
    return pq.ParquetFile(ASSETS / "clinical" / "common_variants.parquet").read().to_pandas()


@cache
def common_variants(build: str) -> pd.DataFrame:
    """gene, chrom, start (1-based), alt, codon (0 outside the gene's own exons), frame and frequency."""
    stored = _stored()
    alt = stored.alt
    if build == "GRCh38":
        alt = alt.mask(stored.turned, alt[stored.turned].map(reverse_complement))
    chrom = pd.Categorical(genes().chrom, CHROMOSOMES)[pd.Index(genes().gene).get_indexer(stored.gene)]
    return pd.DataFrame(
        {
            "gene": stored.gene,
            "chrom": chrom,
            "start": stored[f"start{build[-2:]}"],
            "alt": alt,
            "codon": stored.offset // 3 + 1,
            "frame": np.where(stored.offset < 0, -1, stored.offset % 3),
            "frequency": stored.percent / 100,
        }
    )


@cache
def _sites(build: str) -> tuple[np.ndarray, np.ndarray]:
    table = common_variants(build)
    sites = genome_wide(table.chrom.cat.codes.to_numpy(), table.start.to_numpy())
    order = np.argsort(sites, kind="stable")
    return sites[order], table.alt.to_numpy(object)[order]


def is_common(table: pd.DataFrame, build: str) -> np.ndarray:
    """Whether each row of `chrom` (categories as in `CHROMOSOMES`), `start`, `ref` and `alt` is in the table.

    GRCh38 took the commoner allele at some sites, where the table's allele is now the reference.
    """
    sites, alleles = _sites(build)
    wanted = genome_wide(table.chrom.cat.codes.to_numpy(), table.start.to_numpy())
    rows = np.flatnonzero(pd.Index(wanted).isin(sites))
    ref, alt = (table[name].take(rows).to_numpy(object) for name in ("ref", "alt"))
    single = np.array([len(a) == len(b) == 1 for a, b in zip(ref, alt, strict=True)], bool)
    found, first = np.zeros(len(table), bool), np.searchsorted(sites, wanted[rows])
    for other_allele in range(3):
        place = (first + other_allele).clip(max=len(sites) - 1)
        same = (alleles[place] == alt) | (alleles[place] == ref)
        found[rows] |= single & same & (sites[place] == wanted[rows])
    return found
