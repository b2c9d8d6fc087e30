"""Genes in which tumors are selected to change: by any amino acid, or by cutting the protein short."""

from functools import cache

from genomil.core.paths import ASSETS

TRUNCATING = ("nonsense", "frameshift", "splice")
ALTERING = ("missense", "inframe", "unknown")


@cache
def driver_genes(change: str) -> frozenset[str]:
    """Those that `altering` or `truncating` changes hit several times as often as other genes of a panel."""
    lines = (ASSETS / "clinical" / "driver_genes.tsv").read_text(encoding="utf-8").splitlines()
    return frozenset(dict(line.split("\t") for line in lines)[change].split())
