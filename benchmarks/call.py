"""`genomil call` beside samtools, bcftools and freebayes, on copies of one real 40x/40x pair."""

import shutil
import subprocess
import tempfile
import time
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import psutil
import pysam

import genomil
from benchmarks.call_pairs import CACHE, READS, write_bam
from benchmarks.call_peers import freebayes, shell
from benchmarks.common import GENOMIL, print_table
from genomil.caller.reads.pairs import AlignedPair
from genomil.caller.reads.regions import read_bed, total

SOURCE = READS / "hg002_hiseqx"
CASES = (1, 0), (84, 0), (1, 3 * 10**9)
"""Tiles, and the length that the reference is padded to: the last is like a panel without its BED."""


def tiled(tiles: int, folder: Path, genome: int = 0) -> AlignedPair:
    """HG002 parted by read name, with each contig repeated under new names."""
    pair = AlignedPair(folder / "tumor.bam", folder / "normal.bam", folder / "ref.fa")
    if Path(f"{pair.normal}.bai").exists():
        return pair
    folder.mkdir(parents=True, exist_ok=True)
    with pysam.FastaFile(str(SOURCE / "ref.fa")) as source:
        contigs = [(f"{name}_{tile}", source[name]) for tile in range(tiles) for name in source.references]
    least = genome // len(contigs)
    with pair.reference.open("w", encoding="utf-8") as fasta:
        fasta.writelines(f">{name}\n{bases.ljust(least, 'N')}\n" for name, bases in contigs)
    pysam.faidx(str(pair.reference))
    lengths = {name: max(least, len(bases)) for name, bases in contigs}
    with (
        pysam.AlignmentFile(str(SOURCE / "HG002.bam")) as reads,
        pysam.BGZFile(str(SOURCE / "HG002.bam"), "rb", None) as raw,
    ):
        raw.seek(reads.tell())
        data, halves, at = raw.read(), ([], []), 0  # type: ignore[var-annotated]
    while at < len(data):
        record = data[at : at + 4 + int.from_bytes(data[at : at + 4], "little")]
        halves[zlib.crc32(record[36 : 36 + record[12]]) % 2].append(record)
        at += len(record)

    def copies(records: list[bytes]) -> Iterator[bytes]:
        body = np.frombuffer(bytearray().join(records), np.uint8)
        starts = np.cumsum([0, *map(len, records[:-1])])
        fields = (starts[:, None] + np.r_[4:8, 24:28]).ravel()  # the contigs of the read and of its mate
        numbers = body[fields].view("<i4")
        for tile in range(tiles):
            moved = np.where(numbers < 0, numbers, numbers + tile * (len(contigs) // tiles))
            body[fields] = moved.astype("<i4").view(np.uint8)
            yield body.tobytes()

    for path, records in zip((pair.tumor, pair.normal), halves, strict=True):
        write_bam(path, lengths, copies(records))
    return pair


def command(pair: AlignedPair, out: Path) -> float:
    """Run the whole command. Returns the most memory that its processes held together, in GB."""
    options = [f"--{name}={path}" for name, path in vars(pair).items()]
    peak = 0
    with psutil.Popen(
        [GENOMIL, "call", *options, f"--out={out}"],
        stderr=subprocess.DEVNULL,
    ) as process:
        while True:
            try:
                peak = max(
                    peak, sum(it.memory_info().rss for it in (process, *process.children(recursive=True)))
                )
                if process.wait(0.25):
                    raise RuntimeError("genomil call failed")
                return peak / 2**30
            except (psutil.TimeoutExpired, psutil.NoSuchProcess):
                continue


def rows(tiles: int, genome: int, scratch: Path) -> Iterator[list[str]]:
    """The slow peers run on one tile only."""
    pair = tiled(tiles, CACHE / f"tiles{tiles}-{genome}", genome)
    out = scratch / "calls.vcf.gz"
    options = "-B", "-q", 10, "-f", pair.reference, pair.tumor, pair.normal
    tools: dict[str, Callable[[], object]] = {
        "samtools mpileup": lambda: shell("samtools", "mpileup", *options),
        "genomil call": lambda: command(pair, out),
    }
    if tiles == 1 and not genome:
        tools["genomil.call(), model loaded"] = lambda: genomil.call(**vars(pair), out=out, workers=1)
        tools["genomil.call(), model loaded"]()
        tools["bcftools mpileup"] = lambda: shell("bcftools", "mpileup", "-Ou", *options)
        if shutil.which("freebayes"):
            tools["freebayes"] = lambda: freebayes(pair, scratch / "freebayes.vcf")
    size, seconds = tiles * total(read_bed(SOURCE / "callable.bed")) / 1e6, []
    for name, tool in tools.items():
        start = time.perf_counter()
        result = tool()
        seconds.append(time.perf_counter() - start)
        memory = f"{result:.1f} GB" if isinstance(result, float) else ""
        yield [
            f"{size:.1f} of {genome / 1e6:,.0f}" if genome else f"{size:.1f}",
            name,
            f"{seconds[-1]:.1f}",
            f"{seconds[0] / seconds[-1]:.2f}×",
            memory,
        ]


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        header = ["Mb", "Tool", "Seconds", "Speed against samtools mpileup", "Memory"]
        print_table(header, (row for case in CASES for row in rows(*case, Path(scratch))))


if __name__ == "__main__":
    main()
