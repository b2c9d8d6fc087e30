"""freebayes and bcftools as somatic callers: every allele that they count, and the filters tried on those."""

import subprocess
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.call_pairs import Case
from genomil.caller import truth
from genomil.caller.reads.pairs import AlignedPair
from genomil.caller.reads.regions import inside
from genomil.caller.truth import SITE


def shell(*command: object, out: Path | None = None) -> None:
    with (out or Path("/dev/null")).open("wb") as file:
        subprocess.run(list(map(str, command)), stdout=file, stderr=subprocess.DEVNULL, check=True)


def _named(pair: AlignedPair, folder: Path) -> list[Path]:
    """Copies whose samples are `tumor` and `normal`, whatever their read groups said."""
    paths = [folder / f"{name}.named.bam" for name in ("tumor", "normal")]
    for name, source, path in zip(("tumor", "normal"), (pair.tumor, pair.normal), paths, strict=True):
        shell("samtools", "addreplacerg", "-r", f"ID:{name}\tSM:{name}", "-u", "-o", path, source)
    return paths


def freebayes(pair: AlignedPair, out: Path) -> None:
    options = "--pooled-continuous", "--haplotype-length", 0, "-F", 0.03, "-C", 2, "-m", 10, "-q", 20
    shell("freebayes", "-f", pair.reference, *options, *_named(pair, out.parent), out=out)


def bcftools(pair: AlignedPair, out: Path) -> None:
    options = "-B", "-q", 10, "-Q", 20, "-a", "AD,DP,INFO/ADF,INFO/ADR", "-Ou", "-o", out.with_suffix(".bcf")
    shell("bcftools", "mpileup", "-f", pair.reference, *options, *_named(pair, out.parent))
    shell("bcftools", "view", "-i", "FMT/AD[0:1-]>1", out.with_suffix(".bcf"), out=out)
    out.with_suffix(".bcf").unlink()


PEERS = {"freebayes": freebayes, "bcftools": bcftools}


def alleles(peer: str, case: Case) -> pd.DataFrame:
    """SITE, the reads that the peer counts there, and whether the allele is `true`."""
    out = case.folder / f"{peer}.vcf"
    if not out.exists():
        PEERS[peer](case.pair, draft := out.with_suffix(".draft"))
        draft.rename(out)
    rows = []
    for site, number, record in truth.variants(out, case.pair.reference):
        samples = [truth.genotype(record, name) for name in ("tumor", "normal")]
        reads = [truth.reads_with(sample, number) or 0 for sample in samples]
        depths = [int(sample.get("DP", "").replace(".", "") or 0) for sample in samples]
        info = dict(item.partition("=")[::2] for item in record["INFO"].split(";"))
        keys, index = (("SAF", "SAR"), number - 1) if peer == "freebayes" else (("ADF", "ADR"), number)
        rows.append((*site, *reads, *depths, min(int(info[key].split(",")[index]) for key in keys)))
    counts = ["tumor_alt", "normal_alt", "tumor_depth", "normal_depth", "rarer_strand"]
    table = pd.DataFrame(rows, columns=[*SITE, *counts])
    table = table[inside(table, case.regions) & (table["normal_alt"] <= 1)].drop_duplicates(SITE)
    return table.assign(true=truth.among(table, case.truth))


def filters(table: pd.DataFrame) -> Iterator[np.ndarray]:
    """Which alleles pass, for each of 672 settings."""
    count, in_normal, depth, normal_depth, rarer = table.iloc[:, len(SITE) : -1].to_numpy(float).T
    indel = truth.is_indel(table)
    for reads, more_for_indels, fraction, stray, least_depth, strand in product(
        range(2, 9), (0, 1, 3), (0, 0.1, 0.15, 0.25), (0, 1), (8, 15), (0, 1)
    ):
        enough = (count >= reads + more_for_indels * indel) & (count >= fraction * depth) & (rarer >= strand)
        yield enough & (in_normal <= stray) & (normal_depth >= least_depth)
