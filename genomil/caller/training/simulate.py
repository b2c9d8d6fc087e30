"""Tumor and normal files with a known truth, made from real reads."""

from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pysam

from genomil.caller.reads.pairs import AlignedPair
from genomil.caller.reads.regions import Regions, within
from genomil.caller.training import spiking
from genomil.caller.training.noise import Noise, add_errors
from genomil.caller.training.spiking import QUALITY_SCALES, Mutation
from genomil.caller.truth import SITE
from genomil.genome.reference import Reference


class ReadShare(NamedTuple):
    """The fragments of a file whose random lot lies from `low` to `high`."""

    path: Path
    low: float
    high: float


def any_fraction(rng: np.random.Generator) -> float:
    """Mostly low, where calling is hard, but with clonal mutations near a half and near 1 too."""
    kind = rng.random()
    if kind < 0.7:
        return float(np.exp(rng.uniform(np.log(0.03), np.log(0.5))))
    return rng.uniform(0.3, 1) if kind < 0.9 else min(1.0, rng.uniform(0.92, 1.08))


@dataclass(frozen=True)
class PairDesign:
    tumor: tuple[ReadShare, ...]
    normal: ReadShare
    spacing: int = 300
    fraction: Callable[[np.random.Generator], float] = any_fraction
    tumor_in_normal: float = 0.0
    inherited: float = 0.0
    """The share of added alleles that the normal has too, at any fraction in the tumor."""
    qualities: tuple[str, str] = "as sequenced", "as sequenced"
    noise: Noise | None = None


class _Added(NamedTuple):
    change: Mutation
    fractions: tuple[float, float]
    somatic: bool
    phase: float


def make_pair(
    design: PairDesign,
    reference: Path,
    regions: Regions,
    out: Path,
    *,
    seed: int,
    avoid: pd.DataFrame | None = None,
) -> tuple[AlignedPair, pd.DataFrame]:
    """Write tumor.bam and normal.bam into `out`. Returns them, and the added mutations with their `fraction`.

    Nothing is added on top of the sites in `avoid`, a table of SITE.
    """
    rng = np.random.default_rng(seed)
    pair, truth = AlignedPair(out / "tumor.bam", out / "normal.bam", reference), []
    with ExitStack() as stack:
        genome = stack.enter_context(Reference(reference))
        paths = {share.path for share in (*design.tumor, design.normal)}
        sources = {
            path: stack.enter_context(pysam.AlignmentFile(str(path), reference_filename=str(reference)))
            for path in paths
        }
        header = {
            "HD": {"VN": "1.6", "SO": "coordinate"},
            "SQ": sources[design.normal.path].header.to_dict()["SQ"],
        }
        files = [
            stack.enter_context(pysam.AlignmentFile(str(path), "wb0", header=header))
            for path in (pair.tumor, pair.normal)
        ]
        for own in files[0].references:
            contig = genome.name(own)
            if contig not in regions:
                continue
            known = avoid[avoid["contig"] == contig] if avoid is not None else None
            sequence = genome.fetch(contig, 0, genome.contigs[contig])
            added = _draw_mutations(design, sequence, regions[contig], known, rng)
            truth += [
                (contig, *site, it.fractions[0]) for it in added if it.somatic for site in it.change.records()
            ]
            lots: dict[str | None, float] = defaultdict(rng.random)
            span = max(0, regions[contig][0, 0] - 1000), regions[contig][-1, 1] + 1000
            chances = design.noise.chances(sequence[: span[1]], seed) if design.noise else None
            for sample, shares in enumerate((design.tumor, (design.normal,))):
                reads = [
                    read
                    for path, low, high in shares
                    for read in sources[path].fetch(own, *span)
                    if low <= lots[read.query_name] < high
                ]
                _edit(reads, added, sample, QUALITY_SCALES[design.qualities[sample]], rng)
                if chances is not None and chances[sample].any():
                    add_errors(reads, chances[sample], rng)
                for read in sorted(reads, key=lambda read: read.reference_start):
                    files[sample].write(read)
    for path in pair.tumor, pair.normal:
        pysam.index(str(path))
    return pair, pd.DataFrame(truth, columns=[*SITE, "fraction"])


def _draw_mutations(
    design: PairDesign, sequence: str, spans: np.ndarray, known: pd.DataFrame | None, rng: np.random.Generator
) -> list[_Added]:
    taken = np.zeros(len(sequence), bool)
    for _, position, ref, alt in known[SITE].itertuples(index=False) if known is not None else ():
        taken[position - 1 : position + 10 * (len(ref) != len(alt)) + len(ref) - 1] = True
    added: list[_Added] = []
    for start in range(int(spans[0, 0] - rng.integers(design.spacing)), spans[-1, 1], design.spacing):
        change = spiking.draw(sequence, max(0, start), int(0.8 * design.spacing), rng)
        if change is None or taken[change.position : change.end].any():
            continue
        if not within(spans, np.array([change.position, change.end - 1])).all():
            continue
        if added and change.position < added[-1].change.end + 10:
            continue
        fraction, somatic = design.fraction(rng), rng.random() >= design.inherited
        fractions = (
            (fraction, fraction * design.tumor_in_normal) if somatic else (min(1, rng.uniform(0.2, 1.5)), 0.5)
        )
        added.append(_Added(change, fractions, somatic, rng.random()))
    return added


def _edit(
    reads: list[pysam.AlignedSegment],
    added: list[_Added],
    sample: int,
    scale: bytes,
    rng: np.random.Generator,
) -> None:
    added = [it for it in added if it.fractions[sample]]
    positions = [it.change.position for it in added]
    lots: dict[str | None, float] = defaultdict(rng.random)  # by name, so that mates agree
    rescale = scale != QUALITY_SCALES["as sequenced"]
    for read in reads:
        if rescale and (qualities := read.query_qualities):
            read.query_qualities = array("B", qualities.tobytes().translate(scale))
        for it in added[
            bisect_left(positions, read.reference_start - 2) : bisect_left(positions, read.reference_end or 0)
        ]:
            if (lots[read.query_name] + it.phase) % 1 < it.fractions[sample]:
                spiking.apply(read, it.change)
