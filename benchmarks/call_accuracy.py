"""The shipped caller beside VarScan and freebayes, on reads that it never trained on."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pysam

import genomil
from benchmarks.common import DATA, print_table
from genomil.caller import truth, vcf
from genomil.caller.reads.pairs import AlignedPair
from genomil.caller.reads.regions import Regions, inside, read_bed, total
from genomil.caller.training.simulate import PairDesign, ReadShare, make_pair
from genomil.caller.truth import SITE

READS = DATA / "reads"
SEEDS = range(3)
FRACTIONS = [0.05, 0.1, 0.15, 0.2]
HALVES = "halves of one sample"
ADDED = "giab_chr20, mutations added"


class Case(NamedTuple):
    name: str
    pair: AlignedPair
    regions: Regions
    truth: pd.DataFrame


def shell(*command: object, out: Path | None = None) -> None:
    with (out or Path("/dev/null")).open("wb") as file:
        subprocess.run(list(map(str, command)), stdout=file, stderr=subprocess.DEVNULL, check=True)


def mpileup(pair: AlignedPair, out: Path) -> Path:
    """The pileup that VarScan reads, which has the normal first."""
    shell("samtools", "mpileup", "-B", "-q", 10, "-f", pair.reference, pair.normal, pair.tumor, out=out)
    return out


def varscan(pileup: Path, *options: object) -> list[Path]:
    shell("varscan", "somatic", pileup, pileup, "--mpileup", 1, "--output-vcf", 1, *options)
    return [Path(f"{pileup}.{kind}.vcf") for kind in ("snp", "indel")]


def freebayes(pair: AlignedPair, out: Path) -> Path:
    """Tumor and normal as pools, in a stream that names them so whatever their read groups say."""
    named = []
    for name, path in ("tumor", pair.tumor), ("normal", pair.normal):
        named.append(out.with_name(f"{name}.named.bam"))
        shell("samtools", "addreplacerg", "-r", f"ID:{name}\tSM:{name}", "-u", "-o", named[-1], path)
    options = "--pooled-continuous", "--haplotype-length", 0, "-F", 0.03, "-C", 2, "-m", 10, "-q", 20
    shell("freebayes", "-f", pair.reference, *options, *named, out=out)
    return out


def peers(pair: AlignedPair, scratch: Path) -> Iterator[tuple[str, list[tuple[str, int, str, str]]]]:
    if shutil.which("varscan"):
        pileup = mpileup(pair, scratch / "pair.pileup")
        for name, options in ("VarScan", ()), ("VarScan, 0.05", ("--min-var-freq", 0.05)):
            found = (
                variant
                for path in varscan(pileup, *options)
                for variant in truth.variants(path, pair.reference)
            )
            yield name, [site for site, _, record in found if "SS=2" in record["INFO"].split(";")]
    if shutil.which("freebayes"):
        counted = []
        for site, number, record in truth.variants(
            freebayes(pair, scratch / "freebayes.vcf"), pair.reference
        ):
            tumor, normal = (
                truth.reads_with(truth.genotype(record, it), number) for it in ("tumor", "normal")
            )
            if tumor and normal == 0:
                counted.append((site, tumor))
        for least in 2, 3:
            yield f"freebayes, {least} reads", [site for site, count in counted if count >= least]


def ours(pair: AlignedPair, scratch: Path) -> Iterator[tuple[str, pd.DataFrame]]:
    for name, rate in ("genomil", None), ("genomil, rate set to 10/Mb", 10):
        out = scratch / "calls.vcf"
        genomil.call(**vars(pair), out=out, mutation_rate=rate, workers=1)
        calls = vcf.read(out)[1]
        yield name, calls[calls["probability"] >= vcf.THRESHOLD]


def thinned(tumor: Path, sites: pd.DataFrame, out: Path, seed: int) -> Path:
    """The tumor without 70% of the fragments that carry a true SNV."""
    rng, dropped = np.random.default_rng(seed), set()
    with pysam.AlignmentFile(str(tumor)) as reads:
        for contig, position, _, alt in sites[SITE].itertuples(index=False):
            carriers = {
                read.query_name or ""
                for read in reads.fetch(contig, position - 1, position)
                for index, at in read.get_aligned_pairs(matches_only=True)
                if at == position - 1 and (read.query_sequence or "")[index] == alt
            }
            dropped |= {name for name in sorted(carriers) if rng.random() < 0.7}
        with pysam.AlignmentFile(str(out), "wb0", template=reads) as kept:
            for read in reads.fetch():
                if read.query_name not in dropped:
                    kept.write(read)
    pysam.index(str(out))
    return out


def cases(scratch: Path) -> Iterator[Case]:
    """Each is good until the next is drawn."""
    for name in "dream1_hard", "dream1":
        folder = READS / name
        pair = AlignedPair(folder / "tumor.bam", folder / "normal.bam", folder / "ref.fa")
        regions, known = read_bed(folder / "callable.bed"), truth.read_truth(folder / "truth.vcf")
        yield Case(name, pair, regions, known)
    for seed in SEEDS:
        tumor = thinned(pair.tumor, known, scratch / "thinned.bam", seed)
        yield Case(
            "dream1, 70% of variant reads removed",
            AlignedPair(tumor, pair.normal, pair.reference),
            regions,
            known,
        )

    def halves(name: str, reads: Path, seed: int) -> Case:
        regions, germline = (
            read_bed(reads.with_name("callable.bed")),
            reads.with_name("germline.bcftools.vcf.gz"),
        )
        design = PairDesign(
            (ReadShare(reads, 0, 0.5),),
            ReadShare(reads, 0.5, 1),
            fraction=lambda rng: rng.uniform(0.05, 0.2) * (name == ADDED),
        )
        avoid = truth.read_truth(germline) if name == ADDED else None
        pair, added = make_pair(design, reads.with_name("ref.fa"), regions, scratch, seed=seed, avoid=avoid)
        return Case(name, pair, regions, added[added["fraction"] > 0])

    for seed in SEEDS:
        yield halves(ADDED, READS / "giab_chr20" / "NA12878.bam", seed)
    for path in "giab_chr20/NA12878", "giab_chr20/HG002", "transssvs_test/normal", "dream1/normal":
        yield halves(HALVES, READS / f"{path}.bam", len(SEEDS))


def tally(case: Case, caller: str, calls: pd.DataFrame) -> dict[str, object]:
    calls, known = calls[inside(calls, case.regions)].drop_duplicates(SITE), case.truth
    row: dict[str, object] = {"set": case.name, "caller": caller, "Mb": total(case.regions) / 1e6}
    for kind, counts in truth.accuracy(calls, known).iterrows():
        row |= {f"{kind} {name}": counts[name] for name in ("true calls", "false calls", "missed")}
    if case.name == ADDED:
        found = pd.Series(truth.among(known, calls)).groupby(np.digitize(known["fraction"], FRACTIONS))
        row |= {
            f"{name} {level}": count
            for name, counts in (("found", found.sum()), ("added", found.size()))
            for level, count in counts.items()
        }
    return row


def report(rows: list[dict[str, object]]) -> None:
    sums = pd.DataFrame(rows).groupby(["set", "caller"], sort=False).sum()

    def f1(row: pd.Series, kind: str) -> str:
        right, false, missed = (
            int(row[f"{kind} {name}"]) for name in ("true calls", "false calls", "missed")
        )
        return f"{truth.scores(right, right + false, right + missed)['f1']:.3f}" if right + missed else "–"

    counts, kinds = ("All true calls", "All false calls", "All missed"), ("All", "SNVs", "Indels")
    print_table(
        ["Set", "Caller", "True", "False", "Missed", "F1", "SNV F1", "Indel F1"],
        (
            [*key, *(int(row[name]) for name in counts), *(f1(row, kind) for kind in kinds)]
            for key, row in sums.drop(HALVES).iterrows()
        ),
    )
    print_table(
        ["Recall by fraction added", "0.05–0.10", "0.10–0.15", "0.15–0.20"],
        (
            [caller, *(f"{row[f'found {k}'] / row[f'added {k}']:.2f}" for k in (1, 2, 3))]
            for caller, row in sums.loc[ADDED].iterrows()
        ),
    )
    false, size = sums.loc[HALVES, "All false calls"], sums.loc[HALVES, "Mb"].iloc[0]
    print_table(
        [f"Halves of one sample, {size:.2f} Mb", "False calls", "Per Mb"],
        ([caller, int(count), round(count / size)] for caller, count in false.items()),
    )


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for case in cases(scratch):
            rows += [tally(case, name, calls) for name, calls in ours(case.pair, scratch)]
            rows += [
                tally(case, name, pd.DataFrame(sites, columns=SITE))
                for name, sites in peers(case.pair, scratch)
            ]
    report(rows)


if __name__ == "__main__":
    main()
