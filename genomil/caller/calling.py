"""`genomil.call`: scan the pair in parallel, score the candidates, and write the VCF."""

import hashlib
import shutil
from collections import Counter, deque
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from importlib.metadata import version
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from genomil import executor
from genomil.caller import pair_check, prior, vcf
from genomil.caller.model import Caller, load
from genomil.caller.reads import pileup
from genomil.caller.reads import regions as bed
from genomil.caller.reads.pairs import AlignedPair, PileupPair
from genomil.caller.reads.regions import Regions
from genomil.caller.recipe import RULES, Rules
from genomil.caller.scan import Candidates, megabases, scan
from genomil.core.errors import InputError
from genomil.core.notes import Note
from genomil.core.output import atomic_write, resumable
from genomil.core.progress import Progress, silent
from genomil.genome.reference import Reference

File = str | PathLike[str]
MAX_WORKERS = 6
"""By default. One process scores for all of them, and with more the run could pass 3 GB."""
CHUNK_BASES = 2_000_000
_AHEAD = 12  # enough tasks to keep the workers busy while Keras loads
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
    """Set on a cluster, whose workers score for themselves."""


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
    chunk: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Summary:
    """Call somatic SNVs and indels, and write them to the VCF `out`. An interrupted run resumes.

    Give `tumor`, `normal` and `reference`, or a `pileup`. Candidates below `min_probability` are not
    written. `rules` ("default" or "paper") replaces the model's own, and `mutation_rate`, per megabase, the
    rates estimated from the tumor. `force` calls a pair that looks swapped or unrelated. `chunk` is a
    task's size: bases, or bytes of a pileup. Neither it nor `workers` changes the result.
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
        genome = stack.enter_context(Reference(pair.reference)) if pair.reference else None
        if genome and not scheduler:
            # A read-only FASTA without an index is indexed once, not by every task.
            pair = replace(pair, reference=genome.indexed)
        names, wanted, pieces = _plan(pair, Path(regions) if regions else None, chunk)
        scratch = stack.enter_context(_scratch(out, _key(files, wanted, caller.version, chosen, chunk)))
        tasks = (
            (_Task(pair, *piece, chosen, caller.network.flank, caller if scheduler else None), reached)
            for piece, reached in pieces
        )
        workers = workers or min(executor.cores(), MAX_WORKERS)
        with closing(_parts(tasks, caller, scratch, workers, scheduler, progress)) as finished:
            parts, counts, histogram, seen = _totals(finished, force=force)
        notes = pair_check.check(counts, force=force)
        rates = prior.stated(mutation_rate) if mutation_rate else prior.estimate(histogram, megabases(counts))
        contigs = genome.contigs if genome else dict.fromkeys(seen)
        header = vcf.CallsHeader(vcf.sample_names(*names), contigs, caller.version, rates, notes)
        passing = vcf.write(
            out, header, vcf.in_order(_likely(part, rates, min_probability) for part in parts)
        )
    return Summary(out, counts["candidates"], passing, megabases(counts), notes)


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
    return hashlib.sha256(repr((version("genomil"), stamps, spans, settings)).encode()).hexdigest()[:16]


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

    with closing(
        executor.run(_work, unfinished(), workers=workers, scheduler=scheduler, ahead=_AHEAD)
    ) as results:
        for result in results:
            yield from ready()
            with atomic_write(queue[0][0]) as draft:
                (_score(result, caller) if isinstance(result, Candidates) else result).to_parquet(draft)
            yield from ready()
    yield from ready()


def _work(task: _Task) -> Candidates | pd.DataFrame:
    if isinstance(task.pair, AlignedPair):
        windows = task.pair.windows(task.regions or {}, min(task.rules.min_depth, pair_check.MIN_DEPTH))
    else:
        assert task.block
        windows = task.pair.windows(task.block, task.regions)
    found = scan(windows, rules=task.rules, flank=task.flank)
    return _score(found, task.scorer) if task.scorer else found


def _score(found: Candidates, caller: Caller) -> pd.DataFrame:
    log_odds = prior.unit_log_odds(found.table, caller.logits(found.features), caller.rates)
    table = found.table.assign(stratum=prior.strata(found.table), log_odds=log_odds)
    table.attrs = {"counts": dict(found.counts), "contigs": found.contigs}
    return table


def _totals(
    finished: Iterator[tuple[Path, pd.DataFrame]], *, force: bool
) -> tuple[list[Path], Counter[str], np.ndarray, list[str]]:
    """The parts, their counts for `pair_check`, their histogram for `prior`, and their contigs."""
    parts, counts, histogram = [], Counter[str](), prior.histogram(np.empty(0, int), np.empty(0))
    contigs: dict[str, None] = {}
    for part, scored in finished:
        parts.append(part)
        witnesses = scored[scored["tumor_alt"] >= prior.MIN_RATE_READS]
        histogram += prior.histogram(witnesses["stratum"].to_numpy(), witnesses["log_odds"].to_numpy())
        before = counts["either"]
        counts.update(scored.attrs["counts"], candidates=len(scored))
        if before < pair_check.ENOUGH_SITES <= counts["either"]:
            pair_check.check(counts, force=force)
        for contig in scored.attrs["contigs"]:
            if contig in contigs and contig != next(reversed(contigs)):
                raise InputError(f"The pileup is not sorted: contig {contig} comes in several pieces.")
            contigs[contig] = None
    return parts, counts, histogram, list(contigs)


def _likely(part: Path, rates: np.ndarray, least: float) -> pd.DataFrame:
    table = pd.read_parquet(part)
    table["probability"] = prior.probability(table["stratum"].to_numpy(), table["log_odds"].to_numpy(), rates)
    return table[table["probability"] >= least]
