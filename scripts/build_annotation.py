"""Derive assets/annotation/ from GENCODE, MANE and HGNC: `python scripts/build_annotation.py FOLDER`.

The gene models are those of GRCh38. Each coding exon is then placed on GRCh37 by the exons and introns that
the two GENCODE releases share, and an exon that cannot be placed is left out of both builds, so that nothing
in a tumor's annotation tells its build.
"""

import sys
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise, product
from pathlib import Path
from typing import NamedTuple

import bioframe
import numpy as np
import pandas as pd

from genomil.genome import CHROMOSOMES
from genomil.genome.models import FOLDER

SPLICE = 2
NEAR = 2000
Span = tuple[int, int]


@dataclass(frozen=True)
class Transcript:
    id: str
    name: str
    chrom: str
    strand: int
    exons: list[Span]
    cds: list[Span]
    complete: bool

    @property
    def length(self) -> int:
        return sum(end - start for start, end in self.cds)


class Anchor(NamedTuple):
    """A GRCh38 span whose boundary x lies at `shift + turn * x` on GRCh37."""

    start: int
    end: int
    shift: int
    turn: int


Anchors = list[set[Anchor]]
"""From transcripts with the same ID in both releases, and then from any of the same gene."""


def read_gencode(path: Path) -> dict[str, Transcript]:
    found: dict[str, Transcript] = {}
    for row in pd.read_csv(path, sep="\t", header=None).itertuples(index=False):
        _, id, chrom, strand, _, _, first, last, _, starts, ends, _, name, *ends_known, _ = row
        id, chrom = id.split(".")[0], chrom.removeprefix("chr")
        # Callers report the pseudoautosomal genes on X.
        if chrom not in CHROMOSOMES[:-1] or (chrom == "Y" and id in found):
            continue
        exons = [(int(a), int(b)) for a, b in zip(starts.split(",")[:-1], ends.split(",")[:-1], strict=True)]
        cds = [(max(a, first), min(b, last)) for a, b in exons if max(a, first) < min(b, last)]
        complete = ends_known == ["cmpl", "cmpl"] and sum(b - a for a, b in cds) % 3 == 0
        found[id] = Transcript(id, name, chrom, 1 if strand == "+" else -1, exons, cds, complete)
    return found


def current_symbols(hgnc: pd.DataFrame) -> dict[str, str]:
    """Present symbols, and the retired ones that lead to a single gene."""
    retired = hgnc.assign(old=hgnc.prev_symbol.str.split("|")).explode("old").dropna(subset="old")
    retired = retired.drop_duplicates("old", keep=False)
    return dict(zip(retired.old, retired.symbol, strict=True)) | {symbol: symbol for symbol in hgnc.symbol}


def shared_spans(new: Transcript, old: Transcript) -> Iterator[Anchor]:
    """Runs of exons and introns, or a whole coding sequence, with the same lengths on both builds."""
    turn = new.strand * old.strand
    for ours, theirs in (new.exons, old.exons), (new.cds, old.cds):
        here = [edge for span in ours for edge in span]
        there = [edge for span in theirs for edge in span][::turn]
        a, b = ([abs(y - x) for x, y in pairwise(edges)] for edges in (here, there))
        if a[::2] == b[::2]:
            same = [(i, i) for i in range(len(a)) if a[i] == b[i]]
        else:
            runs = SequenceMatcher(None, a, b, autojunk=False).get_matching_blocks()
            # One short length can agree by chance.
            runs = [run for run in runs if run.size > 1 or (run.size and a[run.a] > 500)]
            same = [(i + step, j + step) for i, j, size in runs for step in range(size)]
        for i, j in same:
            yield Anchor(here[i], here[i + 1], there[j] - turn * here[i], turn)


def gene_anchors(ours: list[Transcript], old: dict[str, Transcript], namesakes: list[Transcript]) -> Anchors:
    by_id = [(new, old[new.id]) for new in ours if new.id in old]
    return [
        {span for a, b in pairs if a.chrom == b.chrom for span in shared_spans(a, b)}
        for pairs in (by_id, product(ours, namesakes))
    ]


def _evidence(start: int, end: int, anchors: set[Anchor]) -> list[list[Anchor]]:
    before = max((a for a in anchors if a.end <= start), key=lambda a: (a.end, a), default=None)
    after = min((a for a in anchors if a.start >= end), default=None)
    return [
        [a for a in anchors if (a.start, a.end) == (start, end)],
        [a for a in anchors if a.start <= start and end <= a.end],
        [a for a in anchors if a.start <= end and start <= a.end],
        [before, after]
        if before and after
        else [a for a in anchors if a.start - NEAR < end and start < a.end + NEAR],
    ]


def place(start: int, end: int, anchors: Anchors) -> tuple[int, int] | None:
    """The shift and turn of an exon, where the best evidence for it is of one mind."""
    for level in zip(*(_evidence(start, end, kind) for kind in anchors), strict=True):
        for evidence in filter(None, level):
            moves = {(a.shift, a.turn) for a in evidence}
            return moves.pop() if len(moves) == 1 else None
    return None


def free_parts(start: int, end: int, taken: list[Span]) -> list[Span]:
    parts = []
    for index in range(max(bisect_left(taken, (start, start)) - 1, 0), len(taken)):
        a, b = taken[index]
        if a >= end:
            break
        parts.append((start, a))
        start = max(start, b)
    return [(a, b) for a, b in [*parts, (start, end)] if a < b]


def coding_exons(transcript: Transcript) -> Iterator[tuple[Span, Span, int]]:
    """Each coding exon from the 5′ end: its span, that with splice bases, and the coding bases before it."""
    inner_starts = {start for start, _ in transcript.exons[1:]}
    inner_ends = {end for _, end in transcript.exons[:-1]}
    offset = 0
    for start, end in transcript.cds[:: transcript.strand]:
        yield (
            (start, end),
            (start - SPLICE * (start in inner_starts), end + SPLICE * (end in inner_ends)),
            offset,
        )
        offset += end - start


def lay_out(ranked: list[tuple[str, Transcript, bool]], anchors: dict[str, Anchors]) -> pd.DataFrame:
    """Segments that overlap on neither build; a base goes to the first transcript that claims it."""
    taken38: dict[str, list[Span]] = defaultdict(list)
    taken37: dict[str, list[Span]] = defaultdict(list)
    rows = []
    for gene, transcript, chosen in ranked:
        chrom, strand = transcript.chrom, transcript.strand
        for (start, end), padded, offset in coding_exons(transcript):
            parts = free_parts(*padded, taken38[chrom])
            if not parts or not (move := place(start, end, anchors[gene])):
                continue
            shift, turn = move
            for a, b in parts:
                c, d = sorted((shift + turn * a, shift + turn * b))
                if free_parts(c, d, taken37[chrom]) != [(c, d)]:
                    continue
                insort(taken38[chrom], (a, b))
                insort(taken37[chrom], (c, d))
                lead = a - start if strand > 0 else end - b
                rows.append((gene, chrom, a, c - a, b - a, turn, chosen, offset, end - start, lead))
    names = [
        "gene",
        "chrom",
        "start",
        "shift",
        "length",
        "turn",
        "chosen",
        "exon_offset",
        "exon_length",
        "lead",
    ]
    return pd.DataFrame(rows, columns=names)


def is_mane(transcript: Transcript | None, row: pd.Series) -> bool:
    """Some fragments of GENCODE 31 later grew into the MANE transcript, and kept their ID."""
    if transcript is None:
        return False
    whole = int(row.chr_end) - int(row.chr_start)
    return transcript.exons[-1][1] - transcript.exons[0][0] >= 0.9 * whole


def main(folder: Path) -> None:
    new = read_gencode(folder / "hg38.wgEncodeGencodeCompV31.txt.gz")
    old = read_gencode(folder / "hg19.wgEncodeGencodeBasicV19.txt.gz")
    hgnc = pd.read_csv(folder / "hgnc_complete_set.tsv.gz", sep="\t", dtype=str)
    mane = pd.read_csv(folder / "MANE.GRCh38.v1.5.summary.txt.gz", sep="\t", dtype=str)
    mane.index = mane.Ensembl_nuc.str.split(".").str[0]
    clinical = set(mane.index)
    select = {
        id for id, row in mane[mane.MANE_status == "MANE Select"].iterrows() if is_mane(new.get(id), row)
    }

    symbols = current_symbols(hgnc)
    by_id = dict(zip(hgnc.hgnc_id, hgnc.symbol, strict=True))
    # A MANE transcript names its gene even where GENCODE's symbol has since passed to another.
    renamed = {new[id].name: by_id[key] for id, key in mane.HGNC_ID.items() if id in new and key in by_id}
    proteins = set(hgnc.symbol[hgnc.locus_group == "protein-coding gene"])
    proteins |= {by_id[key] for key in mane.HGNC_ID[mane.RefSeq_prot.notna()] if key in by_id}
    readthroughs = set(hgnc.symbol[hgnc.name.str.contains("readthrough")])
    ours, namesakes = defaultdict(list), defaultdict(list)
    for transcript in new.values():
        own = by_id.get(mane.HGNC_ID[transcript.id]) if transcript.id in clinical else None
        ours[own or renamed.get(transcript.name) or symbols.get(transcript.name)].append(transcript)
    for transcript in old.values():
        namesakes[symbols.get(transcript.name)].append(transcript)

    def lasting(transcript: Transcript) -> bool:
        return transcript.id in old and bool(old[transcript.id].cds)

    chosen, others, anchors = {}, [], {}
    for gene in sorted(proteins & set(ours)):
        coding = [t for t in ours[gene] if t.cds and t.complete]
        coding.sort(key=lambda t: (t.id not in select, not lasting(t), -t.length, t.id))
        if not coding:
            continue
        best = chosen[gene] = coding[0]
        locus = [t for t in ours[gene] if (t.chrom, t.strand) == (best.chrom, best.strand)]
        anchors[gene] = gene_anchors(locus, old, namesakes[gene])
        others += [(gene, t, False) for t in coding[1:] if t in locus and (lasting(t) or t.id in clinical)]
    order = sorted(chosen, key=lambda gene: (chosen[gene].id not in select, gene))
    ranked = [(gene, chosen[gene], True) for gene in order] + others
    ranked.sort(key=lambda entry: entry[0] in readthroughs)
    segments = lay_out(ranked, anchors)

    placed = set(segments.gene[segments.chosen])
    genes = pd.DataFrame(
        [
            (g, t.chrom, t.cds[0][0], t.cds[-1][1], t.strand, t.length, t.id)
            for g, t in chosen.items()
            if g in placed
        ],
        columns=["gene", "chrom", "start", "end", "strand", "coding_length", "transcript"],
    )
    genes = genes.iloc[np.lexsort((genes.start, genes.chrom.map(CHROMOSOMES.index)))].reset_index(drop=True)
    segments = segments[segments.gene.isin(placed)]
    segments = segments.iloc[np.lexsort((segments.start, segments.chrom.map(CHROMOSOMES.index)))]
    segments = segments.assign(gene=pd.Index(genes.gene).get_indexer(segments.gene)).drop(columns="chrom")
    segments = segments.astype("int32").astype({"turn": "int8", "chosen": bool})
    sizes = {
        build: bioframe.assembly_info(name).chromsizes[[f"chr{c}" for c in CHROMOSOMES[:-1]]].to_numpy()
        for build, name in {"GRCh37": "hg19", "GRCh38": "hg38"}.items()
    }
    bands = bioframe.assembly_info("hg38").cytobands
    long_arms = bands[bands.band.str.startswith("q")].groupby("chrom").start.min()
    sizes["centromere"] = long_arms[[f"chr{c}" for c in CHROMOSOMES[:-1]]].to_numpy()

    genes.to_parquet(FOLDER / "genes.parquet", index=False, compression="zstd")
    packed = {"use_dictionary": False, "column_encoding": {"start": "DELTA_BINARY_PACKED"}}
    segments.to_parquet(FOLDER / "segments.parquet", index=False, compression="zstd", **packed)
    pd.DataFrame({"chrom": CHROMOSOMES[:-1], **sizes}).to_csv(
        FOLDER / "chromosomes.tsv", sep="\t", index=False
    )
    print(f"{len(genes):,} of {len(chosen):,} genes, {segments.length.sum():,} bases")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
