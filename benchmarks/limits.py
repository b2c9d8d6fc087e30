"""Simulated input past each stated limit, and a very large tumor, under caps on memory and time."""

import gzip
import resource
import shlex
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pysam

from benchmarks.common import GENOMIL, print_table
from benchmarks.reading import simulate
from genomil.caller.reads.observations import MAX_DEPTH
from genomil.io import limits

MEMORY, SECONDS = 6 * 2**30, 120
HEADER, ROW = b"sample\tchrom\tstart\tref\talt\n", b"a\t1\t1000\tC\tT\n"


def _table(path: Path, rows: int, tumors: int) -> None:
    numbers = np.arange(rows)
    columns = {"sample": numbers % tumors, "chrom": 1, "start": 10 * numbers + 1}
    pd.DataFrame(columns).assign(ref="C", alt="T").to_parquet(path)


def _stack(path: Path, depth: int) -> None:
    header = pysam.AlignmentHeader.from_references(["c"], [400])
    read = pysam.AlignedSegment.fromstring(f"r\t0\tc\t101\t60\t40M\t*\t0\t0\t{'ACGT' * 10}\t*", header)
    with pysam.AlignmentFile(str(path), "wb", header=header) as file:
        for _ in range(depth):
            file.write(read)
    pysam.index(str(path))


def _commands(folder: Path) -> Iterator[tuple[str, str]]:
    """Each is a shell line, to be run in `folder` before the next is prepared."""
    file, genomil = folder / "input", shlex.quote(str(GENOMIL))
    read = f"{genomil} read input"
    yield "A pipe of 3 GB", f"head -c 3000000000 /dev/zero | {genomil} read /dev/stdin"
    with file.open("wb") as sparse:
        sparse.truncate(limits.UNPACKED_BYTES + 1)
    yield "A file of 32 GiB and a byte", read
    file.write_bytes(gzip.compress(HEADER) + gzip.compress(ROW * 10_000_000) * 300)
    yield "A gzip that unpacks to 39 GB", read
    file.write_bytes(HEADER + ROW + b"A" * 100 * limits.LINE_BYTES)
    yield "A line of 800 MiB", read
    _table(file, limits.MUTATIONS_PER_TUMOR + 1, 1)
    yield "One mutation too many in a tumor", read
    _table(file, limits.TUMORS_PER_FILE + 1, limits.TUMORS_PER_FILE + 1)
    yield "One tumor too many in a file", read
    (folder / "c.fa").write_text(f">c\n{'ACGT' * 100}\n")
    _stack(folder / "tumor.bam", MAX_DEPTH + 1)
    _stack(folder / "normal.bam", 30)
    pair = "--tumor tumor.bam --normal normal.bam --reference c.fa"
    yield "One read too many in a stack", f"{genomil} call {pair} --out calls.vcf"
    simulate(folder / "tumor.vcf", 5_000_000)
    yield "One tumor of 5 million coding SNVs, to `predict`", f"{genomil} predict tumor.vcf --out ."


def _capped(command: str, folder: str) -> list[str]:
    start = time.perf_counter()
    result = subprocess.run(
        command,
        shell=True,
        cwd=folder,
        capture_output=True,
        text=True,
        timeout=SECONDS,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY)),
    )
    return [f"{time.perf_counter() - start:.1f}", str(result.returncode), result.stderr.splitlines()[-1]]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        rows = ([words, *_capped(command, folder)] for words, command in _commands(Path(folder)))
        print_table([f"Within {MEMORY >> 30} GB and {SECONDS} s", "Seconds", "Exit", "Last words"], rows)


if __name__ == "__main__":
    main()
