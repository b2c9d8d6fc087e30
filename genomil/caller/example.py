"""The example pair, simulated from nothing. `python -m genomil.caller.example` writes it again."""

from array import array
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pysam

from genomil.caller.calling import call
from genomil.caller.reads.pairs import AlignedPair
from genomil.caller.training import spiking
from genomil.caller.training.spiking import Mutation
from genomil.core.paths import ASSETS

FOLDER = ASSETS / "examples" / "simulated-pair"
CONTIG = "simulated"
_READ_LENGTH = 100
_QUALITIES, _QUALITY_SHARES = (12, 23, 37), (0.04, 0.06, 0.9)

Carried = Sequence[tuple[Mutation, float]]
"""Variants, each with the share of the reads that carry it."""


def files(folder: Path = FOLDER) -> AlignedPair:
    return AlignedPair(folder / "tumor.bam", folder / "normal.bam", folder / "reference.fa")


def random_sequence(length: int, rng: np.random.Generator) -> str:
    """Random bases, with a short tandem repeat every 700."""
    bases = rng.choice(list("ACGT"), length)
    for start in range(350, length - 30, 700):
        bases[start : start + 12] = np.resize(bases[start : start + rng.integers(1, 4)], 12)
    return "".join(bases)


def write_pair(
    folder: Path,
    contigs: Mapping[str, str],
    samples: Sequence[tuple[int, Mapping[str, Carried]]],
    *,
    seed: int = 0,
) -> AlignedPair:
    """A reference, and reads of the tumor and then the normal, each given by its depth and variants."""
    pair, rng = files(folder), np.random.default_rng(seed)
    folder.mkdir(parents=True, exist_ok=True)
    pair.reference.write_text(
        "".join(f">{name}\n{bases}\n" for name, bases in contigs.items()), encoding="utf-8"
    )
    pysam.faidx(str(pair.reference))
    lengths = [{"SN": name, "LN": len(bases)} for name, bases in contigs.items()]
    for path, (depth, variants) in zip((pair.tumor, pair.normal), samples, strict=True):
        header = {
            "HD": {"VN": "1.6", "SO": "coordinate"},
            "SQ": lengths,
            "RG": [{"ID": "1", "SM": f"simulated_{path.stem}"}],
        }
        with pysam.AlignmentFile(str(path), "wb", header=header) as file:
            for index, (name, bases) in enumerate(contigs.items()):
                reads = [
                    _read(bases, variants.get(name, ()), rng)
                    for _ in range(depth * len(bases) // _READ_LENGTH)
                ]
                for number, read in enumerate(sorted(reads, key=lambda read: read.reference_start)):
                    read.query_name, read.reference_id = f"{index}.{number}", index
                    file.write(read)
        pysam.index(str(path))
    return pair


def _read(contig: str, variants: Carried, rng: np.random.Generator) -> pysam.AlignedSegment:
    start = int(rng.integers(len(contig) - _READ_LENGTH + 1))
    qualities = rng.choice(_QUALITIES, _READ_LENGTH, p=_QUALITY_SHARES)
    bases = list(contig[start : start + _READ_LENGTH])
    for at in np.flatnonzero(rng.random(_READ_LENGTH) < 10 ** (-qualities / 10) + 0.001):
        bases[at] = str(rng.choice([base for base in "ACGT" if base != bases[at]]))
    read = pysam.AlignedSegment()
    read.reference_start, read.mapping_quality, read.is_reverse = start, 60, bool(rng.integers(2))
    read.query_sequence, read.cigarstring = "".join(bases), f"{_READ_LENGTH}M"
    read.query_qualities = array("B", qualities.tolist())
    for change, share in variants:
        if start - 3 < change.position < start + _READ_LENGTH and rng.random() < share:
            spiking.apply(read, change)
    return read


def main() -> None:
    rng = np.random.default_rng(1)
    bases = random_sequence(20_000, rng)
    changes = list(filter(None, (spiking.draw(bases, start, 300, rng) for start in range(300, 19_400, 400))))
    somatic = list(
        zip(changes[::2], np.resize([0.45, 0.25, 0.06, 0.95, 0.12, 0.35], len(changes)), strict=False)
    )
    # The rest are inherited, or recur in a few reads of both samples as errors of one place do.
    shared = list(zip(changes[1::2], np.resize([0.5, 0.04, 1.0, 0.03], len(changes)), strict=False))
    write_pair(FOLDER, {CONTIG: bases}, [(50, {CONTIG: somatic + shared}), (35, {CONTIG: shared})])
    records = [
        f"{CONTIG}\t{position}\t.\t{ref}\t{alt}\t.\tPASS\t."
        for change, _ in somatic
        for position, ref, alt in change.records()
    ]
    header = "##fileformat=VCFv4.2", "##source=simulated", "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO"
    (FOLDER / "truth.vcf").write_text("\n".join([*header, *records, ""]), encoding="utf-8")
    call(**vars(files()), out=FOLDER / "calls.vcf", min_probability=0)


if __name__ == "__main__":
    main()
