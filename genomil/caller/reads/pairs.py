"""A tumor and its normal, as two alignment files or one pileup, read window by window."""

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, groupby
from pathlib import Path

import numpy as np

from genomil.caller.reads.alignments import Alignments
from genomil.caller.reads.observations import BASES, MARGIN, UNKNOWN, Window, encode
from genomil.caller.reads.pileup import COMMAND, PileupBlock, PileupRun, runs
from genomil.caller.reads.regions import Regions, clip, join, read_bed, within
from genomil.core.errors import InputError
from genomil.genome.reference import Reference

WINDOW = 2**15
"""Bases read at once. At common depths their reads then stay in the processor's cache."""
_SKIP = 2**14  # a gap between regions that is worth a new window
_FEW_TASKS, _TASK_BYTES = 32, 2**24


@dataclass(frozen=True)
class AlignedPair:
    tumor: Path
    normal: Path
    reference: Path

    def plan(self, bed: Path | None = None) -> tuple[Regions, tuple[str | None, str | None]]:
        """Check the files. Returns the regions that can hold candidates, and the samples' names."""
        with (
            Reference(self.reference) as reference,
            Alignments(self.tumor, reference) as tumor,
            Alignments(self.normal, reference) as normal,
        ):
            if self.tumor.samefile(self.normal):
                raise InputError(f"The tumor and the normal are the same file, {self.tumor.name}.")
            asked = clip(read_bed(bed, name=reference.name), reference.contigs) if bed else None
            filled = []
            for sample in tumor, normal:
                contigs = sample.contigs()
                if not contigs:
                    raise InputError(f"{sample.path.name} holds no aligned reads.")
                filled.append({contig for contig in contigs if asked is None or contig in asked})
                sample.check_reference(filter(filled[-1].__contains__, contigs))
            regions = asked or {
                contig: np.array([[0, length]]) for contig, length in reference.contigs.items()
            }
            both = set.intersection(*filled)
            return {name: spans for name, spans in regions.items() if name in both}, (
                tumor.sample,
                normal.sample,
            )

    def merge_sparse(self, parts: list[Regions]) -> list[Regions]:
        """Join neighbors that hold few reads: each task loads both indexes, however little it has to read."""
        if len(parts) <= _FEW_TASKS:
            return parts
        with Reference(self.reference) as reference, Alignments(self.tumor, reference) as tumor:
            offsets = [
                max(
                    tumor.offset(contig, int(spans[0, 0]), int(spans[-1, 1]))
                    for contig, spans in part.items()
                )
                for part in parts
            ]
        size = min(_TASK_BYTES, self.tumor.stat().st_size / _FEW_TASKS)
        # A part without reads goes with the one before it.
        places: Iterator[int] = accumulate(offsets, lambda before, own: own or before)
        groups = groupby(zip(places, parts, strict=True), key=lambda pair: pair[0] // size)
        return [join(part for _, part in group) for _, group in groups]

    def windows(self, regions: Regions, depth: int = 0) -> Iterator[Window]:
        """A window's reads last until the next is drawn.

        Stretches where a sample has fewer than `depth` reads may be left out: for a panel, nearly all.
        """
        with (
            Reference(self.reference) as reference,
            Alignments(self.tumor, reference) as tumor,
            Alignments(self.normal, reference) as normal,
        ):
            for contig, spans in regions.items():
                sequence = partial(reference.fetch, contig)
                for run in np.split(spans, np.flatnonzero(spans[1:, 0] - spans[:-1, 1] > _SKIP) + 1):
                    start, last = int(run[0, 0]), int(run[-1, 1])
                    while start < last:
                        low, high = start - MARGIN, min(last, start + WINDOW) + MARGIN
                        high = normal.load(contig, low, tumor.load(contig, low, high))
                        deep = max(it.deep_from(start, depth) for it in (tumor, normal)) if depth else start
                        if deep >= high - MARGIN:
                            start = deep
                            continue
                        bases = encode(sequence(low, high), low, high)
                        edges = np.r_[low, run.ravel().clip(start, high - MARGIN), high]
                        wanted = np.repeat(np.arange(len(edges) - 1) % 2 == 1, np.diff(edges))
                        samples = tumor.sample_over(bases, low), normal.sample_over(bases, low)
                        yield Window(contig, low, bases, wanted, *samples, sequence)
                        start = high - MARGIN


@dataclass(frozen=True)
class PileupPair:
    """Without a reference, the pileup's own third column stands in for it."""

    pileup: Path
    reference: Path | None = None

    def regions(self, bed: Path | None) -> Regions | None:
        if not self.pileup.is_file():
            raise InputError(f"{self.pileup} is not a file.")
        if self.reference is None:
            return read_bed(bed) if bed else None
        with Reference(self.reference) as reference:
            return clip(read_bed(bed, name=reference.name), reference.contigs) if bed else None

    def windows(self, block: PileupBlock, regions: Regions | None = None) -> Iterator[Window]:
        with Reference(self.reference) if self.reference else nullcontext() as reference:
            for run in runs(block):
                contig = (reference and reference.name(run.contig)) or run.contig
                own, wanted = run.positions[run.own], np.zeros(run.end - run.start, bool)
                if regions is not None:
                    own = own[within(regions.get(contig, np.empty((0, 2))), own)]
                wanted[own - run.start] = True
                if reference and not len(own):
                    continue
                if reference:
                    sequence = partial(reference.fetch, contig)
                    bases = encode(sequence(run.start, run.end), run.start, run.end)
                    self._check(run, bases[run.positions - run.start])
                else:
                    bases = np.full(len(wanted), UNKNOWN, np.uint8)
                    bases[run.positions - run.start] = run.bases
                    sequence = partial(_sequence, bases, run.start)
                yield Window(contig, run.start, bases, wanted, run.sample(0), run.sample(1), sequence)

    def _check(self, run: PileupRun, expected: np.ndarray) -> None:
        if len(wrong := np.flatnonzero(expected != run.bases)):
            raise InputError(
                f"{self.pileup.name} has {BASES[run.bases[wrong[0]]]} at "
                f"{run.contig}:{run.positions[wrong[0]] + 1}, where the reference has "
                f"{BASES[expected[wrong[0]]]}. Give the reference that it was made with: {COMMAND}"
            )


def _sequence(bases: np.ndarray, origin: int, start: int, end: int) -> str:
    return "".join(BASES[code] for code in bases[max(0, start - origin) : max(0, end - origin)])
