"""Run a network chunk by chunk, so that memory is bounded: on NumPy, or for large jobs as compiled graphs."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property, partial, wraps
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

import numpy as np

from genomil.core.arrays import may_have_gpu, out_of_memory, uses_keras
from genomil.core.threads import in_threads, without_blas_threads
from genomil.executor import cores
from genomil.mil.bags import Bags, Blocks, Samples, gather
from genomil.mil.encoders import has_sequence
from genomil.mil.network import Network
from genomil.mil.parameters import Weights
from genomil.mil.pooling import Instances, Sums

if TYPE_CHECKING:
    from genomil.mil.graphs import Graphs

SAMPLES_AT_ONCE = 512
NUMPY_BLOCKS, NUMPY_SAMPLES = 64, 128
OVERLAP_FROM = 15_000
"""Instances. With fewer, two jobs would only take turns at the interpreter."""
SAVING = 3e-6
"""Seconds that graphs save on a mutation, over all folds. Embeddings gain nothing on the CPU."""

Method = TypeVar("Method", bound=Callable[..., Any])
Job = TypeVar("Job")
Result = TypeVar("Result")


class Look(NamedTuple):
    """What the network makes of some bags, with a bag's equal instances as one."""

    sums: Sums
    instances: Instances
    owners: np.ndarray
    """The bag of each of `instances`."""
    places: np.ndarray
    """For each of `Bags.members()`, its row of `instances`."""

    def members(self) -> Instances:
        return Instances(*(part.take(self.places, axis=0) for part in self.instances))


@cache
def _threads() -> ThreadPoolExecutor:
    # More than the cores, since each thread also waits for the interpreter.
    return ThreadPoolExecutor(min(8, 2 * cores()))


def overlapped(work: Callable[[Job], Result], jobs: Iterable[Job], *, instances: int) -> Iterator[Result]:
    """Like `map`, for jobs that use a `Runner`: one fills the cores while another packs its instances."""
    if instances < OVERLAP_FROM:
        yield from map(work, jobs)
        return
    with without_blas_threads():
        yield from in_threads(work, jobs)


def _chunks(work: Callable[[slice], Any], total: int, size: int) -> Iterator[Any]:
    chunks = [slice(start, start + size) for start in range(0, total, size)]
    if len(chunks) < 2:
        yield from map(work, chunks)
        return
    with without_blas_threads():
        yield from _threads().map(work, chunks)


def _by_owner(parts: Sums, owners: np.ndarray) -> list[np.ndarray]:
    """Blocks' sums added up, for each bag from the first owner to the last."""
    if owners[0] == owners[-1]:
        return [part.sum(axis=0, keepdims=True) for part in parts]
    from scipy.sparse import csr_array

    edges = np.searchsorted(owners, np.arange(owners[0], owners[-1] + 2))
    adder = csr_array((np.ones(len(owners), np.float32), np.arange(len(owners)), edges))
    return [(adder @ part.reshape(len(owners), -1)).reshape(-1, *part.shape[1:]) for part in parts]


def _halving(method: Method) -> Method:
    """Try again with chunks of half the size, from then on, when the device runs out of memory."""

    @wraps(method)
    def retried(runner: "Runner", *arguments: Any) -> Any:
        while True:
            try:
                return method(runner, *arguments)
            except Exception as error:
                if not out_of_memory(error) or not runner.graphs.halve():
                    raise

    return cast(Method, retried)


class Runner:
    """Weights are an argument of each method, so that one runner serves every fold."""

    def __init__(self, network: Network) -> None:
        self.network = network

    @cached_property
    def graphs(self) -> "Graphs":
        from genomil.mil.graphs import Graphs

        return Graphs()

    @_halving
    def _pool(
        self, method: Callable[..., Any], weights: Weights, which: int, bags: Bags, summary: Any
    ) -> tuple[Sums, list[np.ndarray], np.ndarray, np.ndarray]:
        """The parts of a `Look`, with as much of the instances as `method` gives."""
        design, pooling = self.network.design, self.network.poolings[which]
        own = {name: weights[name] for name in pooling.parameters}
        # Bags share their whole cohort's instances, so the choice is the same for each of its parts.
        if uses_keras(SAVING * len(bags.counts) if has_sequence(pooling.bag) or may_have_gpu() else 0):
            run, size = self.graphs.of_blocks(method, own, pooling.bag), self.graphs.blocks
            multiple = size
        else:
            run, size, multiple = partial(method, own), NUMPY_BLOCKS, 1
        width, heads, outputs = pooling.bag.width, design.heads, design.outputs
        shapes = (heads, width), (heads,), (outputs,), (1,)
        totals = Sums(*(np.zeros((len(bags), *shape), np.float32) for shape in shapes))
        rows, members, counts, merged = bags.distinct()
        places = np.arange(len(rows)) if isinstance(merged, slice) else merged
        if not len(rows):
            return totals, [np.zeros((0, n), np.float32) for n in (width, heads, outputs)], members, places
        blocks = Blocks.pack(rows, members, counts, multiple=multiple)

        def work(chunk: slice) -> tuple[slice, list[np.ndarray], list[np.ndarray]]:
            owners, counts = blocks.owners[chunk], blocks.counts[chunk]
            inputs = [gather(values, blocks.rows[chunk]) for values in bags.inputs]
            parts, seen = run(inputs, counts, None if summary is None else summary[owners])
            return slice(owners[0], owners[-1] + 1), _by_owner(parts, owners), [it[counts > 0] for it in seen]

        chunks = []
        for span, parts, seen in _chunks(work, len(blocks.owners), size):
            chunks.append(seen)
            for total, part in zip(totals, parts, strict=True):
                total[span] += part
        return totals, [np.concatenate(parts) for parts in zip(*chunks, strict=True)], members, places

    def _summary(self, weights: Weights, which: int, bags: Bags) -> np.ndarray | None:
        pooling = self.network.poolings[which]
        return pooling.summarize(
            weights, lambda _: self._pool(pooling.block_sums, weights, which, bags, None)[0]
        )

    def sums(self, weights: Weights, which: int, bags: Bags) -> Sums:
        """Each bag's sums, for bag number `which` of the network."""
        summary = self._summary(weights, which, bags)
        return self._pool(self.network.poolings[which].block_sums, weights, which, bags, summary)[0]

    def look_once(self, weights: Weights, which: int, bags: Bags) -> Look:
        """`look`, without repeating what is the same for a bag's equal instances."""
        summary = self._summary(weights, which, bags)
        sums, seen, *places = self._pool(self.network.poolings[which].look, weights, which, bags, summary)
        return Look(sums, Instances(*seen), *places)

    def look(self, weights: Weights, which: int, bags: Bags) -> tuple[Sums, Instances]:
        """`sums`, with the features, attention and linear terms of `bags.members()`."""
        found = self.look_once(weights, which, bags)
        return found.sums, found.members()

    @_halving
    def _per_sample(
        self, method: Callable[..., Any], weights: Weights, sums: list[Sums], covariates: np.ndarray
    ) -> list[Any]:
        """The results of `method`, for each chunk of samples."""
        own = {name: weights[name] for name in self.network.head}
        # The head is a few matrix products, which NumPy does as fast on the CPU.
        if uses_keras():
            run, size = self.graphs.of_samples(method, own), self.graphs.samples
        else:
            run, size = partial(method, own), NUMPY_SAMPLES

        def work(chunk: slice) -> Any:
            return run([Sums(*(part[chunk] for part in total)) for total in sums], covariates[chunk])

        return list(_chunks(work, max(1, len(covariates)), size))

    def head(self, weights: Weights, sums: list[Sums], covariates: np.ndarray) -> np.ndarray:
        """`Network.logits` for any number of samples."""
        return np.concatenate(self._per_sample(self.network.logits, weights, sums, covariates))

    def shares(self, weights: Weights, sums: list[Sums], covariates: np.ndarray) -> list[np.ndarray]:
        """`Network.shares` for any number of samples."""
        chunks = self._per_sample(self.network.shares, weights, sums, covariates)
        return [np.concatenate(parts) for parts in zip(*chunks, strict=True)]

    def logits(self, weights: Weights, samples: Samples) -> np.ndarray:
        """`[samples, outputs]`"""

        def of_part(start: int) -> np.ndarray:
            part = samples.select(slice(start, start + SAMPLES_AT_ONCE))
            sums = [self.sums(weights, which, bags) for which, bags in enumerate(part.bags)]
            return self.head(weights, sums, part.covariates)

        size = max(int((bags.stops - bags.starts).sum()) for bags in samples.bags)
        starts = range(0, len(samples), SAMPLES_AT_ONCE)
        logits = overlapped(of_part, starts, instances=size if len(starts) > 1 else 0)
        return np.concatenate([np.zeros((0, self.network.design.outputs), np.float32), *logits])
