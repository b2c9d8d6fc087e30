"""What the page Call from reads asks of the worker and of jobs. Nothing here imports Streamlit."""

import tempfile
from pathlib import Path

import pysam

from genomil.caller import call
from genomil.caller.reads.alignments import alignment_format
from genomil.caller.reads.pairs import AlignedPair, PileupPair
from genomil.core.errors import InputError
from genomil.core.progress import Progress


def index(*bams: Path) -> None:
    for path in bams:
        # A CRAM's header can point htslib at other files, so a visitor's is not opened.
        if alignment_format(path) != "BAM":
            raise InputError(f"{path.name} is a CRAM. Upload BAM files, or put it in the data folder.")
        try:
            pysam.index(str(path))
        except pysam.SamtoolsError as error:
            raise InputError(
                f"{path.name} is cut off, or not sorted by position: run samtools sort."
            ) from error


def call_small(pair: AlignedPair | PileupPair, model: Path, force: bool) -> bytes:
    """A VCF of every candidate."""
    with tempfile.TemporaryDirectory(prefix="genomil-calls-") as folder:
        out = Path(folder, "calls.vcf")
        call(**vars(pair), out=out, model=model, min_probability=0, force=force, workers=1)
        return out.read_bytes()


def call_large(
    pair: AlignedPair, regions: Path | None, model: Path, force: bool, out: Path, _: Path, progress: Progress
) -> Path:
    return call(**vars(pair), out=out, regions=regions, model=model, force=force, progress=progress).path
