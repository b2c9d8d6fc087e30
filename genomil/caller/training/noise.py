"""Errors added to real reads: sequencing errors that the qualities do not show, and damage to the DNA."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pysam

from genomil.caller.reads.observations import CODES, UNKNOWN

_LETTERS = np.frombuffer(b"ACGTN", np.uint8)
_A, _C, _G, _T = range(4)
_SPOT_FRACTIONS = 0.05, 0.4


@dataclass(frozen=True)
class Noise:
    errors: float = 0.0
    """The share of both samples' bases that are misread."""
    formalin: float = 0.0
    """The share of Cs that the tumor's F1R2 reads show as T, and of Gs that its F2R1 reads show as A."""
    oxidation: float = 0.0
    """Likewise, for G as T and for C as A."""
    unevenness: float = 0.0
    """The standard deviation of the log of a factor on those shares, between contexts of three bases."""
    spots: float = 0.0
    """The share of Cs and Gs where a damage strikes many reads, as it does when few molecules are copied."""

    def chances(self, sequence: str, seed: int) -> np.ndarray:
        """(tumor and normal, orientation, position, base read): the chance of each error."""
        rng, bases = np.random.default_rng(seed), CODES[np.frombuffer(sequence.encode(), np.uint8)]
        factors = rng.lognormal(-(self.unevenness**2) / 2, self.unevenness, (5, 5, 5, 4))
        factor = factors[np.roll(bases, 1), bases, np.roll(bases, -1)]
        other = (bases[:, None] != np.arange(4)) & (bases[:, None] != UNKNOWN)
        chances = np.tile((self.errors / 3 * factor * other).astype(np.float32), (2, 2, 1, 1))
        for share, base, variant in (self.formalin, _C, _T), (self.oxidation, _G, _T):
            for orientation, (old, new) in enumerate(((base, variant), (_T - base, _T - variant))):
                spots = rng.uniform(*_SPOT_FRACTIONS, len(bases)) * (rng.random(len(bases)) < self.spots)
                if share:
                    chances[0, orientation, :, new] += (bases == old) * (share * factor[:, new] + spots)
        return chances


def add_errors(reads: list[pysam.AlignedSegment], chances: np.ndarray, rng: np.random.Generator) -> None:
    """Change aligned bases by one sample's `Noise.chances`. Overlapping mates err alike."""
    limits, salt = chances.cumsum(axis=-1), np.asarray(rng.uniform(1e3, 1e6, chances.shape[1]))
    total = limits[..., -1].copy()
    lots: dict[str | None, float] = defaultdict(rng.random)
    for read in reads:
        start, end = read.reference_start, min(read.reference_end or 0, len(salt))
        orientation = int(read.is_reverse != read.is_read2)
        draws = lots[read.query_name] * salt[start:end] % 1
        hits = np.flatnonzero(draws < total[orientation, start:end])
        if len(hits) and read.query_sequence:
            bases, qualities = bytearray(read.query_sequence.encode()), read.query_qualities
            indices = {position: index for index, position in read.get_aligned_pairs(matches_only=True)}
            for hit in hits.tolist():
                if (index := indices.get(start + hit)) is not None:
                    bases[index] = _LETTERS[
                        limits[orientation, start + hit].searchsorted(draws[hit], "right")
                    ]
            read.query_sequence, read.query_qualities = bases.decode(), qualities
