"""The pairs that the caller is measured on. They are kept in the temporary folder, as making them is slow."""

import struct
import tempfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import deflate
import numpy as np
import pandas as pd
import pysam

from benchmarks.common import DATA
from genomil.caller import example, truth
from genomil.caller.reads.pairs import AlignedPair
from genomil.caller.reads.regions import Regions, read_bed
from genomil.caller.training.noise import Noise
from genomil.caller.training.simulate import PairDesign, ReadShare, make_pair
from genomil.caller.truth import SITE

READS = DATA / "reads"
CACHE = Path(tempfile.gettempdir(), "genomil-benchmark")
SEEDS = range(3)
_BLOCK = 65280
_READ_LENGTH = 100


class Case(NamedTuple):
    pair: AlignedPair
    regions: Regions
    truth: pd.DataFrame
    folder: Path
    """For what is worked out from the pair."""


def _bgzf_block(data: bytes) -> bytes:
    packed = deflate.deflate_compress(data, 1) if data else b"\3\0"  # the end marker has exactly this form
    header = bytes.fromhex("1f8b08040000000000ff060042430200") + struct.pack("<H", len(packed) + 25)
    return header + packed + struct.pack("<II", zlib.crc32(data), len(data))


def write_bam(path: Path, lengths: dict[str, int], records: Iterator[bytes]) -> None:
    """An indexed BAM from its records' bytes, which is far faster than building them one by one."""
    header = b"BAM\1" + struct.pack("<ii", 0, len(lengths))
    for name, length in lengths.items():
        header += struct.pack(f"<i{len(name) + 1}si", len(name) + 1, name.encode(), length)
    with path.open("wb") as file:
        for part in [header], records:
            for data in part:
                file.writelines(_bgzf_block(data[at : at + _BLOCK]) for at in range(0, len(data), _BLOCK))
        file.write(_bgzf_block(b""))
    pysam.index(str(path))


def _cached(name: str, reference: Path | None, make: Callable[[Path], pd.DataFrame]) -> Case:
    folder = CACHE / name
    if not (folder / "truth.parquet").exists():
        folder.mkdir(parents=True, exist_ok=True)
        make(folder).to_parquet(folder / "truth.parquet")
    pair = AlignedPair(
        folder / "tumor.bam", folder / "normal.bam", reference or example.files(folder).reference
    )
    regions = read_bed(reference.with_name("callable.bed")) if reference else pair.plan()[0]
    return Case(pair, regions, pd.read_parquet(folder / "truth.parquet"), folder)


def dream(name: str, noise: Noise | None = None, label: str = "") -> Case:
    source = READS / name

    def make(folder: Path) -> pd.DataFrame:
        tumor, normal = (ReadShare(source / f"{sample}.bam", 0, 1) for sample in ("tumor", "normal"))
        design = PairDesign((tumor,), normal, fraction=lambda _: 0, noise=noise)
        with pysam.FastaFile(str(source / "ref.fa")) as genome:
            whole = {
                contig: np.array([[0, genome.get_reference_length(contig)]]) for contig in genome.references
            }
        make_pair(design, source / "ref.fa", whole, folder, seed=0)
        return truth.read_truth(source / "truth.vcf")

    return _cached(f"{name}-{label}", source / "ref.fa", make)


def thinned_dream(seed: int) -> Case:
    """`dream1` without 70% of the fragments that carry a true SNV."""
    source = READS / "dream1"

    def make(folder: Path) -> pd.DataFrame:
        known, rng, dropped = truth.read_truth(source / "truth.vcf"), np.random.default_rng(seed), set[str]()
        with pysam.AlignmentFile(str(source / "tumor.bam")) as reads:
            for contig, position, _, alt in known[SITE].itertuples(index=False):
                carriers = {
                    read.query_name or ""
                    for read in reads.fetch(contig, position - 1, position)
                    for index, at in read.get_aligned_pairs(matches_only=True)
                    if at == position - 1 and (read.query_sequence or "")[index] == alt
                }
                dropped |= {name for name in sorted(carriers) if rng.random() < 0.7}
            with pysam.AlignmentFile(str(folder / "tumor.bam"), "wb0", template=reads) as kept:
                for read in reads.fetch():
                    if read.query_name not in dropped:
                        kept.write(read)
        pysam.index(str(folder / "tumor.bam"))
        for name in "normal.bam", "normal.bam.bai":
            (folder / name).symlink_to((source / name).resolve())
        return known

    return _cached(f"thinned-{seed}", source / "ref.fa", make)


def halves(
    sample: str,
    seed: int,
    fractions: tuple[float, float] = (0, 0),
    noise: Noise | None = None,
    label: str = "",
) -> Case:
    """One sample's reads parted by name, with mutations added at fractions in a range, unless that is 0."""
    reads = READS / f"{sample}.bam"

    def make(folder: Path) -> pd.DataFrame:
        shares = (ReadShare(reads, 0, 0.5),), ReadShare(reads, 0.5, 1)
        design = PairDesign(*shares, fraction=lambda rng: rng.uniform(*fractions), noise=noise)
        avoid = truth.read_truth(reads.with_name("germline.bcftools.vcf.gz")) if any(fractions) else None
        regions = read_bed(reads.with_name("callable.bed"))
        _, added = make_pair(design, reads.with_name("ref.fa"), regions, folder, seed=seed, avoid=avoid)
        return added[added["fraction"] > 0]

    return _cached(f"{sample}-{seed}-{fractions[1]}-{label}", reads.with_name("ref.fa"), make)


def write_synthetic(
    folder: Path,
    noise: Noise,
    *,
    length: int,
    mutations: int,
    depth: int = 40,
    fraction: float = 0.2,
    seed: int = 0,
) -> pd.DataFrame:
    """A random genome, and paired reads whose bases all claim quality 35. Returns the tumor's SNVs."""
    rng, pair = np.random.default_rng(seed), example.files(folder)
    letters, genome = np.array(list("ACGT")), rng.integers(4, size=length, dtype=np.uint8)
    pair.reference.write_text(f">c\n{(sequence := ''.join(letters[genome]))}\n", encoding="utf-8")
    sites, mutated = np.linspace(200, length - 200, mutations).astype(int), genome.copy()
    mutated[sites] = (genome[sites] + rng.integers(1, 4, mutations)) % 4
    limits = noise.chances(sequence, seed).cumsum(axis=-1)
    fields = [("size", "i4"), ("contig", "i4"), ("start", "i4"), ("name_length", "u1"), ("mapping", "u1")]
    fields += [(name, "u2") for name in ("bin", "operations", "flag")]
    fields += [(name, "i4") for name in ("length", "mate_contig", "mate", "insert")]
    fields += [("name", "S2"), ("cigar", "u4")]
    record = np.dtype([*fields, ("bases", "u1", _READ_LENGTH // 2), ("qualities", "u1", _READ_LENGTH)])

    def records(sample: int) -> Iterator[bytes]:
        count = depth * length // _READ_LENGTH
        for starts in np.array_split(
            np.sort(rng.integers(length - _READ_LENGTH, size=count)), 1 + count // 5000
        ):
            places, kind = starts[:, None] + np.arange(_READ_LENGTH), rng.integers(4, size=len(starts))
            carries = rng.random((len(starts), 1)) < (0 if sample else fraction)
            bases, draws = np.where(carries, mutated[places], genome[places]), rng.random(places.shape, "f")
            orientation = np.broadcast_to(kind[:, None] // 2, places.shape)
            wrong = draws < limits[sample, ..., -1][orientation, places]
            bases[wrong] = (draws[wrong, None] < limits[sample, orientation[wrong], places[wrong]]).argmax(
                axis=1
            )
            reads = np.zeros(len(starts), record)
            reads["size"], reads["start"], reads["mate"] = (
                record.itemsize - 4,
                starts,
                starts + 3 * _READ_LENGTH,
            )
            reads["name_length"], reads["name"], reads["mapping"], reads["qualities"] = 2, b"r", 60, 35
            reads["operations"], reads["cigar"], reads["length"] = 1, _READ_LENGTH << 4, _READ_LENGTH
            reads["flag"], reads["bases"] = (
                np.take([99, 147, 83, 163], kind),
                16 << bases[:, ::2] | 1 << bases[:, 1::2],
            )
            yield reads.tobytes()

    for sample, path in enumerate((pair.tumor, pair.normal)):
        write_bam(path, {"c": length}, records(sample))
    alleles = {"ref": letters[genome[sites]], "alt": letters[mutated[sites]]}
    return pd.DataFrame({"contig": "c", "position": sites + 1, **alleles})


def synthetic(label: str, noise: Noise, seed: int) -> Case:
    """1 Mb at 40x/40x, with 200 SNVs at a fraction of 0.2."""
    return _cached(
        f"synthetic-{label}-{seed}",
        None,
        lambda folder: write_synthetic(folder, noise, length=10**6, mutations=200, seed=seed),
    )
