"""`genomil.call`: scan the pair in parallel, score the candidates, and write the VCF."""

import hashlib
import json
import shutil
from collections import Counter, deque
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from genomil import executor
from genomil.caller import error_model, pair_check, prior, vcf
from genomil.caller.candidates import ALLELE
from genomil.caller.error_counts import ErrorCounts
from genomil.caller.error_model import ErrorModel
from genomil.caller.model import Caller, load
from genomil.caller.reads import pileup
from genomil.caller.reads import regions as bed
from genomil.caller.reads.pairs import AlignedPair, PileupPair
from genomil.caller.reads.regions import Regions
from genomil.caller.recipe import RULES, Rules
from genomil.caller.scan import Candidates, megabases, scan
from genomil.core import arrays
from genomil.core.errors import InputError
from genomil.core.notes import Note
from genomil.core.output import atomic_write, resumable
from genomil.core.progress import Progress, silent
from genomil.core.threads import ahead
from genomil.genome.reference import Reference

File = str | PathLike[str]
MAX_WORKERS = 6
"""By default: with more, the run could pass 3 GB."""
CHUNK_BASES = 2_000_000
_SMALL_BYTES = 2**25  # a tumor of less is called sooner than a worker starts
_WORTH_KEEPING = 50  # finished tasks


@dataclass(frozen=True)
class Summary:
    path: Path
    candidates: int
    calls: int
    megabases: float
    """How much of the genome had enough reads in both samples."""
    notes: list[Note]


@dataclass(frozen=True)
class _Task:
    pair: AlignedPair | PileupPair
    regions: Regions | None
    block: pileup.PileupBlock | None
    rules: Rules
    flank: int
    scorer: Caller | None
    """None where this machine's GPU scores, which one process holds for all."""
    device: str


@dataclass
class _Totals:
    """What is kept of the finished tasks while their candidates lie on disk."""

    parts: list[Path] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    errors: ErrorCounts = field(default_factory=ErrorCounts.empty)
    oriented: np.ndarray = field(default_factory=error_model.no_orientation_counts)
    contigs: dict[str, None] = field(default_factory=dict)


def call(
    *,
    out: File,
    tumor: File | None = None,
    normal: File | None = None,
    reference: File | None = None,
    pileup: File | None = None,
    regions: File | None = None,
    model: str | Path | None = None,
    rules: str | Rules | None = None,
    min_probability: float = 0.01,
    mutation_rate: float | None = None,
    force: bool = False,
    device: str = "auto",
    chunk: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Summary:
    """Call somatic SNVs and indels, and write them to the VCF `out`. An interrupted run resumes.

    Give `tumor`, `normal` and `reference`, or a `pileup`. Candidates below `min_probability` are not
    written. `rules` ("default" or "paper") replaces the model's own, and `mutation_rate`, per megabase, the
    rates estimated from the tumor. `force` calls a pair that looks swapped or unrelated. `device` is "auto",
    "cpu" or "gpu". `chunk` is a task's size: bases, or bytes of a pileup. Neither it nor `workers` changes
    the result.
    """
    out, pair, caller = Path(out), open_pair(tumor, normal, reference, pileup), load(model)
    vcf.check_name(out)
    if isinstance(rules, str) and rules not in RULES:
        raise InputError(f"The rules are {rules!r}; they must be {' or '.join(RULES)}.")
    if not 0 <= min_probability <= vcf.THRESHOLD:
        raise InputError(f"The least probability to write must be from 0 to {vcf.THRESHOLD}.")
    if not (mutation_rate is None or 0 < mutation_rate <= 1e6) or (chunk is not None and chunk < 1):
        raise InputError("The mutation rate and the chunk size must be above 0.")
    chosen = RULES[rules] if isinstance(rules, str) else rules or caller.recipe.rules
    files = [Path(path) for path in (tumor, normal, reference, pileup) if path]

    with ExitStack() as stack:
        # A cluster's GPUs are on its workers.
        stack.enter_context(arrays.on_device("cpu" if scheduler and device == "gpu" else device))
        genome = stack.enter_context(Reference(pair.reference)) if pair.reference else None
        if genome and not scheduler:
            # A read-only FASTA without an index is indexed once, not by every task.
            pair = replace(pair, reference=genome.indexed)
        names, wanted, pieces = _plan(pair, Path(regions) if regions else None, chunk)
        scratch = stack.enter_context(_scratch(out, _key(files, wanted, caller.version, chosen, chunk)))
        scorer = None if arrays.uses_keras() and not scheduler else caller
        tasks = (
            (_Task(pair, *piece, chosen, caller.network.flank, scorer, device), reached)
            for piece, reached in pieces
        )
        small = files[0 if tumor else -1].stat().st_size < _SMALL_BYTES
        workers = workers or (1 if small else min(executor.cores(), MAX_WORKERS))
        with closing(_parts(tasks, caller, scratch, workers, scheduler, progress)) as finished:
            totals = _add_up(finished, force=force)
        notes, size = pair_check.check(totals.counts, force=force), megabases(totals.counts)
        errors = ErrorModel.fit(totals.errors, totals.oriented, size)
        notes += errors.notes()
        if mutation_rate:
            rates = prior.stated(mutation_rate)
        else:
            histograms = ahead(lambda part: _histogram(part, errors), totals.parts)
            rates = prior.estimate(sum(histograms, prior.empty_histogram()), size)
        contigs = genome.contigs if genome else totals.contigs
        header = vcf.CallsHeader(
            vcf.sample_names(*names), contigs, caller.version, chosen, rates, errors, notes
        )
        likely = ahead(lambda part: _likely(part, errors, rates, min_probability), totals.parts)
        passing = vcf.write(out, header, vcf.in_order(likely))
    return Summary(out, totals.counts["candidates"], passing, size, notes)


def open_pair(
    tumor: File | None, normal: File | None, reference: File | None, pileup: File | None
) -> AlignedPair | PileupPair:
    if pileup and not tumor and not normal:
        return PileupPair(Path(pileup).absolute(), Path(reference).absolute() if reference else None)
    if tumor and normal and reference and not pileup:
        return AlignedPair(*(Path(path).absolute() for path in (tumor, normal, reference)))
    raise InputError("Give a tumor, a normal and a reference, or else a pileup of the two.")


Piece = tuple[tuple[Regions | None, pileup.PileupBlock | None], tuple[int, int]]
"""A task's regions and pileup text, and how much of how much is done once it is."""


def _plan(
    pair: AlignedPair | PileupPair, regions: Path | None, chunk: int | None
) -> tuple[tuple[str | None, str | None], Regions | None, Iterator[Piece]]:
    if isinstance(pair, PileupPair):
        asked, size = pair.regions(regions), pair.pileup.stat().st_size
        blocks = pileup.blocks(pair.pileup, size=chunk or pileup.BLOCK_BYTES)
        return (None, None), asked, (((asked, block), (reached, size)) for block, reached in blocks)
    wanted, names = pair.plan(regions)
    # A panel is small but deep, so it is still worth dividing.
    size = chunk or min(CHUNK_BASES, max(bed.total(wanted) // 16, 2**17))
    parts = bed.divide(wanted, size)
    parts = parts if chunk else pair.merge_sparse(parts)
    return names, wanted, (((part, None), (done, len(parts))) for done, part in enumerate(parts, 1))


def _key(files: list[Path], regions: Regions | None, *settings: object) -> str:
    stamps = [(path.absolute(), path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    spans = regions and [(contig, spans.tobytes()) for contig, spans in regions.items()]
    described = repr((version("genomil"), ALLELE, stamps, spans, settings))
    return hashlib.sha256(described.encode()).hexdigest()[:16]


@contextmanager
def _scratch(out: Path, key: str) -> Iterator[Path]:
    """A folder for finished tasks, which a later run with the same key takes up again."""
    partial = out.with_name(f"{out.name}.partial")
    resumed = partial.exists()
    with resumable(partial, key, writing=out) as scratch:
        try:
            yield scratch
        except InputError:
            # Refused input leaves nothing behind, unless a long run could go on from it, as with `force`.
            if not resumed and not (scratch / f"{_WORTH_KEEPING}.parquet").exists():
                shutil.rmtree(scratch)
            raise


def _parts(
    tasks: Iterator[tuple[_Task, tuple[int, int]]],
    caller: Caller,
    scratch: Path,
    workers: int,
    scheduler: str | None,
    progress: Progress,
) -> Generator[tuple[Path, pd.DataFrame], None, None]:
    """Each task's scored candidates in order, from an earlier run or made and saved now."""
    queue: deque[tuple[Path, tuple[int, int]]] = deque()

    def unfinished() -> Iterator[_Task]:
        for number, (task, reached) in enumerate(tasks):
            queue.append((scratch / f"{number}.parquet", reached))
            if not queue[-1][0].exists():
                yield task

    def ready() -> Iterator[tuple[Path, pd.DataFrame]]:
        while queue and queue[0][0].exists():
            part, reached = queue.popleft()
            progress("Calling", *reached)
            yield part, pd.read_parquet(part)

    with closing(executor.run(_work, unfinished(), workers=workers, scheduler=scheduler)) as results:
        for result in results:
            yield from ready()
            with atomic_write(queue[0][0]) as draft:
                (score(result, caller) if isinstance(result, Candidates) else result).to_parquet(draft)
            yield from ready()
    yield from ready()


def _work(task: _Task) -> Candidates | pd.DataFrame:
    if isinstance(task.pair, AlignedPair):
        windows = task.pair.windows(task.regions or {}, min(task.rules.min_depth, pair_check.MIN_DEPTH))
    else:
        assert task.block
        windows = task.pair.windows(task.block, task.regions)
    found = scan(windows, rules=task.rules, flank=task.flank)
    if not task.scorer:
        return found
    with arrays.on_device(task.device):
        return score(found, task.scorer)


def score(found: Candidates, caller: Caller) -> pd.DataFrame:
    """The candidates with their `stratum` and `log_odds`. The scan's counts ride along in `attrs`."""
    log_odds = prior.unit_log_odds(found.table, caller.logits(found.features), caller.rates)
    table = found.table.assign(stratum=prior.strata(found.table), log_odds=log_odds)
    errors = [counts.tolist() for counts in found.errors]
    # As one string, since pandas copies `attrs` at every step.
    table.attrs = {"scan": json.dumps({"counts": found.counts, "errors": errors, "contigs": found.contigs})}
    return table


def _add_up(finished: Iterator[tuple[Path, pd.DataFrame]], *, force: bool) -> _Totals:
    totals = _Totals()
    for part, scored in finished:
        own, before = json.loads(scored.attrs["scan"]), totals.counts["either"]
        totals.parts.append(part)
        totals.oriented += error_model.orientation_counts(scored)
        totals.counts.update(own["counts"], candidates=len(scored))
        for total, counts in zip(totals.errors, own["errors"], strict=True):
            total += counts
        if before < pair_check.ENOUGH_SITES <= totals.counts["either"]:
            pair_check.check(totals.counts, force=force)
        for contig in own["contigs"]:
            if contig in totals.contigs and contig != next(reversed(totals.contigs)):
                raise InputError(f"The pileup is not sorted: contig {contig} comes in several pieces.")
            totals.contigs[contig] = None
    return totals


def _histogram(part: Path, errors: ErrorModel) -> np.ndarray:
    table = pd.read_parquet(part)
    return prior.histogram(table, errors.doubts(table))


def _likely(part: Path, errors: ErrorModel, rates: np.ndarray, least: float) -> pd.DataFrame:
    table = pd.read_parquet(part)
    table["probability"] = prior.probability(table, errors.doubts(table), rates)
    return table.loc[table["probability"] >= least, vcf.COLUMNS]
