"""The shipped table of recurrent variants in cancer genes, and how reports number those genes' codons."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from genomil.genome.models import FOLDER

HOTSPOT_TUMORS = 10
"""Of some 32,000."""


class RecurrentVariant(NamedTuple):
    """Alleles are on the plus strand, and `codon` and `exon` on the gene model's transcript.

    name, cdna: as reports have them, without `p.` and `c.`. A splice site and the promoter have no name.
    aliases: what any lab called it, as `short_change` writes that, with spaces between.
    """

    gene: str
    chrom: str
    start37: int
    start38: int
    ref: str
    alt: str
    codon: int
    exon: int
    consequence: str
    name: str
    cdna: str
    aliases: str
    tumors: int


def short_change(name: str) -> str:
    """Without the parts that labs write differently: `Q1493Sfs*12` is `Q1493fs`."""
    return re.sub(r"(?<=\d)[A-Z*]?fs.*", "fs", re.sub(r"(del|dup)[A-Z]+$", r"\1", name))


@cache
def _stored() -> pa.Table:
    return pq.ParquetFile(FOLDER / "variants.parquet").read(use_threads=False)


@cache
def _variants() -> pd.DataFrame:
    return _stored().to_pandas()


def recurrent_variants() -> pd.DataFrame:
    """The fields of `RecurrentVariant`, by gene, the commonest first."""
    return _variants().copy(deep=False)


def recurrent_sites(build: str) -> pd.DataFrame:
    """chrom, start, ref, alt, gene, change and tumors, on one build."""
    table = _variants().rename(columns={f"start{build[-2:]}": "start", "name": "change"})
    return table[["chrom", "start", "ref", "alt", "gene", "change", "tumors"]]


@lru_cache(2**11)
def variants_of(gene: str) -> list[RecurrentVariant]:
    """The commonest first."""
    first, last = _gene_rows().get(gene, (0, 0))
    return [RecurrentVariant(**row) for row in _stored().slice(first, last - first).to_pylist()]


@cache
def _gene_rows() -> dict[str, tuple[int, int]]:
    return {str(gene): (rows[0], rows[-1] + 1) for gene, rows in _variants().groupby("gene").indices.items()}


def recurrent_genes() -> list[str]:
    """The genes with a recurrent variant."""
    return list(_gene_rows())


@cache
def _shifts() -> dict[str, list[tuple[int, int]]]:
    shifts: dict[str, list[tuple[int, int]]] = {}
    for gene, number, shift in pd.read_csv(FOLDER / "codon_aliases.tsv", sep="\t").itertuples(index=False):
        shifts.setdefault(gene, []).append((number, shift))
    return shifts


def model_codon(gene: str, number: int) -> int:
    """The gene model's number for a codon as reports usually number it: MYD88's 265 is 252."""
    return number + next((shift for first, shift in _shifts().get(gene, [])[::-1] if first <= number), 0)


def is_renumbered(gene: str) -> bool:
    return gene in _shifts()
