"""The human genome: chromosome names, gene models on both builds, and reference sequence."""

from genomil.genome.models import bins, chromosome_sizes, coding_positions, genes
from genomil.genome.names import BUILDS, CHROMOSOMES, build_name, chromosome_name
from genomil.genome.reference import Reference
from genomil.genome.sequence import reverse_complement, translate

__all__ = [
    "BUILDS",
    "CHROMOSOMES",
    "Reference",
    "bins",
    "build_name",
    "chromosome_name",
    "chromosome_sizes",
    "coding_positions",
    "genes",
    "reverse_complement",
    "translate",
]
