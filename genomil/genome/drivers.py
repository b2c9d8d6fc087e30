"""Genes in which tumors are selected to change: by any amino acid, or by cutting the protein short."""

from functools import cache

import numpy as np
import pandas as pd

from genomil.core.paths import ASSETS

TRUNCATING = ("nonsense", "frameshift", "splice")
ALTERING = ("missense", "inframe", "unknown")


@cache
def driver_genes(change: str) -> frozenset[str]:
    """Those that `altering` or `truncating` changes hit several times as often as other genes of a panel."""
    lines = (ASSETS / "clinical" / "driver_genes.tsv").read_text(encoding="utf-8").splitlines()
    return frozenset(dict(line.split("\t") for line in lines)[change].split())


def is_driver(gene: pd.Series, consequence: pd.Series) -> np.ndarray:
    """Whether each change is of the kind that its gene is selected for."""
    altering = consequence.isin(ALTERING) & gene.isin(driver_genes("altering"))
    return (altering | (consequence.isin(TRUNCATING) & gene.isin(driver_genes("truncating")))).to_numpy()
