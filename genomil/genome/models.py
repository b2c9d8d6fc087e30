"""The shipped gene models: one set of coding exons, placed on both builds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
from numpy.typing import ArrayLike

from genomil.core.paths import ASSETS
from genomil.genome.names import BUILDS, CHROMOSOMES, chromosome_name

FOLDER = ASSETS / "annotation"
BIN_SIZE = 1_000_000
_POSITION_BITS = 32


def genome_wide(chrom: np.ndarray, position: np.ndarray) -> np.ndarray:
    """One sortable number for a position and its chromosome's index in `CHROMOSOMES`."""
    return (chrom.astype(np.int64) << _POSITION_BITS) + position


@dataclass(frozen=True)
class Segments:
    """Coding exons with their splice bases, in order along one build, and never overlapping.

    `start` and `end` are genome-wide, 0-based and half-open. The offsets count coding bases from the start
    codon: `offset` is that of the segment's 5′ base, and one outside `exon_start:exon_end` is a splice base.
    `gene` is a row of `genes()`; `chosen` is false for a part that only another isoform has.
    """

    start: np.ndarray
    end: np.ndarray
    gene: np.ndarray
    strand: np.ndarray
    chosen: np.ndarray
    offset: np.ndarray
    exon_start: np.ndarray
    exon_end: np.ndarray

    def touched(self, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        """The first segment that each span overlaps, or -1. An empty span must lie inside one."""
        # A search in order stays in the cache, which more than pays for the sort.
        order, index = np.argsort(start), np.empty(len(start), np.int64)
        index[order] = np.searchsorted(self.end, start[order], side="right").clip(max=len(self.end) - 1)
        return np.where((self.start[index] < end) & (start < self.end[index]), index, -1)


@cache
def _genes() -> pd.DataFrame:
    table = pq.ParquetFile(FOLDER / "genes.parquet").read().to_pandas()
    table.insert(5, "bin", table.chrom + ":" + (table.start // BIN_SIZE).astype(str))
    return table


def genes() -> pd.DataFrame:
    """One row per gene, in genome order: gene, chrom, start, end, strand, bin, coding_length, transcript.

    `start` and `end` span the coding sequence on GRCh38 (0-based, half-open), and `bin` holds `start`.
    """
    return _genes().copy(deep=False)


@cache
def gene_rows() -> dict[str, int]:
    """Each gene's row of `genes()`."""
    return {gene: row for row, gene in enumerate(_genes().gene.tolist())}


@cache
def _sizes() -> pd.DataFrame:
    return pd.read_csv(FOLDER / "chromosomes.tsv", sep="\t", index_col="chrom")


def chromosome_sizes(build: str = "GRCh38") -> dict[str, int]:
    """The length of each of the 24 nuclear chromosomes."""
    return _sizes()[build].to_dict()


def centromeres() -> dict[str, int]:
    """Where each chromosome's long arm starts on GRCh38."""
    return _sizes()["centromere"].to_dict()


def genome_of_lengths(lengths: Mapping[str, int]) -> str:
    """A build's name, another genome's description, or the empty string where no chromosome is listed."""
    named = {chromosome_name(name): length for name, length in lengths.items() if length}
    named = {name: length for name, length in named.items() if name not in ("", "MT")}
    if not named:
        return ""
    for build in BUILDS:
        sizes = chromosome_sizes(build)
        if sum(sizes[name] == length for name, length in named.items()) > len(named) / 2:
            return build
    name, length = next(iter(named.items()))
    return f"a genome whose chromosome {name} has {length:,} bases"


def bins() -> pd.DataFrame:
    """Every 1 Mb bin of GRCh38, in genome order: bin, chrom, start, end (0-based, half-open)."""
    rows = [
        (f"{chrom}:{start // BIN_SIZE}", chrom, start, min(start + BIN_SIZE, size))
        for chrom, size in chromosome_sizes().items()
        for start in range(0, size, BIN_SIZE)
    ]
    return pd.DataFrame(rows, columns=["bin", "chrom", "start", "end"])


@cache
def segments(build: str) -> Segments:
    if build not in BUILDS:
        raise ValueError(f"no gene models for {build!r}")
    table = pq.ParquetFile(FOLDER / "segments.parquet").read()
    stored = {name: table[name].to_numpy() for name in table.column_names}
    gene = stored["gene"]
    start = genome_wide(pd.Index(CHROMOSOMES).get_indexer(_genes().chrom)[gene], stored["start"])
    strand = _genes().strand.to_numpy(np.int8)[gene]
    if build == "GRCh37":
        start, strand = start + stored["shift"], strand * stored["turn"]
    exon = stored["exon_offset"]
    columns = start, start + stored["length"], gene, strand, stored["chosen"], exon + stored["lead"], exon
    order = np.argsort(start, kind="stable")
    return Segments(*(column[order] for column in (*columns, exon + stored["exon_length"])))


@cache
def _shifts() -> tuple[np.ndarray, np.ndarray]:
    """Genome-wide places on GRCh37, in order, and how far each lies from its place on GRCh38."""
    stored = pq.ParquetFile(FOLDER / "segments.parquet").read(["gene", "start", "shift"]).to_pandas()
    chrom = pd.Index(CHROMOSOMES).get_indexer(_genes().chrom)[stored.gene]
    # The odd gene that moved far would drag its neighborhood along.
    shift = stored["shift"].groupby(chrom).transform(lambda it: it.rolling(401, 1, center=True).median())
    places = genome_wide(chrom, (stored.start + shift).to_numpy(np.int64))
    order = np.argsort(places)
    return places[order], shift.to_numpy(np.int64)[order]


def near_grch38(chrom: np.ndarray, position: np.ndarray) -> np.ndarray:
    """GRCh37 positions moved as the nearest exon is. `chrom` holds indices of `CHROMOSOMES`."""
    places, shifts = _shifts()
    between = places[:-1] + np.diff(places) // 2
    return position - shifts[np.searchsorted(between, genome_wide(chrom, position))]


@cache
def _coding_parts(build: str) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each segment's first and last coding offset; and those that have any, with their keys, in order."""
    model = segments(build)
    first = np.maximum(model.offset, model.exon_start)
    last = np.minimum(model.offset + model.end - model.start, model.exon_end)
    usable = np.flatnonzero(model.chosen & (first < last))
    keys = genome_wide(model.gene, first)
    usable = usable[np.argsort(keys[usable])]
    return first, last, usable, keys[usable]


def coding_positions(
    gene: Sequence[str] | pd.Series, offset: ArrayLike, *, build: str = "GRCh38"
) -> np.ndarray:
    """The 1-based position of each gene's coding base; offset 0 is the A of the start codon.

    Codon c starts at offset 3 × (c − 1). The position is 0 where the gene models lack that base.
    """
    model, (first, last, usable, keys) = segments(build), _coding_parts(build)
    rows, offsets = pd.Index(_genes().gene).get_indexer(pd.Index(gene)), np.asarray(offset, dtype=np.int64)
    index = usable[np.searchsorted(keys, genome_wide(rows, offsets), side="right") - 1]
    along = offsets - model.offset[index]
    position = np.where(model.strand[index] > 0, model.start[index] + along + 1, model.end[index] - along)
    found = (model.gene[index] == rows) & (first[index] <= offsets) & (offsets < last[index])
    return np.where(found, position % (1 << _POSITION_BITS), 0)
