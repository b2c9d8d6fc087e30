"""Run a network in chunks of two shapes: new tumors compile nothing, and memory is bounded."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial, wraps
from itertools import compress
from typing import Any, TypeVar, cast

import numpy as np
from joblib import cpu_count
from scipy.sparse import csr_array

from genomil.core.backend import compiled, device, keras, ops, out_of_memory
from genomil.mil.bags import BLOCK, Bags, Blocks, Samples, gather
from genomil.mil.network import Network
from genomil.mil.pooling import Instances, Sums
from genomil.mil.settings import Bag

Weights = list[Any]
"""One fold's values for `Network.named_weights()`, in that order, as tensors."""

SAMPLES_AT_ONCE = 512
ON_GPU = device().startswith("GPU")
CHUNK_BLOCKS, CHUNK_SAMPLES = (2048, 512) if ON_GPU else (256, 128)
PIECE_BLOCKS = CHUNK_BLOCKS if ON_GPU else 32
SMALL_BLOCKS = 16
"""One ordinary exome gets small shapes of its own, since a page waits for it."""
# More than the cores, since each thread also waits for the interpreter.
_threads = ThreadPoolExecutor(min(8, 2 * cpu_count()))


def _padded(values: np.ndarray, start: int, length: int) -> np.ndarray:
    part = values[start : start + length]
    spare = length - len(part)
    return np.concatenate([part, np.zeros((spare, *part.shape[1:]), part.dtype)]) if spare else part


def _in_pieces(method: Callable[..., Any], bag: Bag) -> Callable[..., Any]:
    """Loop within the graph: a piece's features fit a core's cache, and no piece costs a call from Python."""
    # Embeddings make too few temporaries to repay the longer compilation.
    if all(feature.kind != "sequence" for feature in bag.features):
        return method

    def looped(inputs: list[Any], counts: Any, summary: Any) -> Any:
        if counts.shape[0] <= PIECE_BLOCKS:
            return method(inputs, counts, summary)
        whole = [inputs, counts] if summary is None else [inputs, counts, summary]
        pieces = keras.tree.map_structure(lambda x: ops.reshape(x, (-1, PIECE_BLOCKS, *x.shape[1:])), whole)
        results = ops.map(lambda piece: method(*piece), pieces)
        return keras.tree.map_structure(lambda x: ops.reshape(x, (-1, *x.shape[2:])), results)

    return looped


Method = TypeVar("Method", bound=Callable[..., Any])


def _halving(method: Method) -> Method:
    """Try again with chunks of half the size, from then on, when the device runs out of memory."""

    @wraps(method)
    def retried(runner: "Runner", *arguments: Any) -> Any:
        while True:
            try:
                return method(runner, *arguments)
            except Exception as error:
                if not out_of_memory(error) or runner.blocks == 1:
                    raise
                runner.blocks, runner.samples = runner.blocks // 2, max(1, runner.samples // 2)

    return cast(Method, retried)


class Runner:
    """Weights are an argument of each compiled function, so that one compilation serves every fold."""

    def __init__(self, network: Network) -> None:
        self.network, self.blocks, self.samples = network, CHUNK_BLOCKS, CHUNK_SAMPLES
        self._variables = list(network.named_weights().values())
        self._block_sums = [self._compile(_in_pieces(p.block_sums, p.bag), [p]) for p in network.poolings]
        self._looks = [self._compile(_in_pieces(p.look, p.bag), [p]) for p in network.poolings]
        self._logits = self._compile(network.logits, network.stack)
        self._shares = self._compile(network.shares, network.stack)

    def _using(self, weights: Weights) -> keras.StatelessScope:
        return keras.StatelessScope(list(zip(self._variables, weights, strict=True)))

    def _compile(self, method: Callable[..., Any], layers: list[keras.Layer]) -> Callable[..., Any]:
        """Each argument adds to the cost of a call, so a graph gets only the weights of its own `layers`."""
        own = {id(variable) for layer in layers for variable in layer.trainable_weights}
        used = [id(variable) in own for variable in self._variables]

        def with_weights(weights: Weights, *arguments: Any) -> Any:
            with keras.StatelessScope(list(zip(compress(self._variables, used), weights, strict=True))):
                return method(*arguments)

        small, large = compiled(with_weights, xla=False), compiled(with_weights)

        def run(weights: Weights, *arguments: Any) -> Any:
            graph = small if len(arguments[1]) <= SMALL_BLOCKS else large
            return graph(list(compress(weights, used)), *arguments)

        return run

    def current(self) -> Weights:
        """The weights that the network holds now."""
        return [ops.convert_to_tensor(variable.numpy()) for variable in self._variables]

    @staticmethod
    def _chunks(work: Callable[[slice], Any], total: int, size: int) -> Iterator[Any]:
        chunks = [slice(start, start + size) for start in range(0, total, size)]
        return (_threads.map if len(chunks) > 1 else map)(work, chunks)

    def _pack(self, bags: Bags) -> tuple[Blocks, np.ndarray | slice]:
        """The blocks, and each member's place among their filled slots."""
        rows, owners, counts, places = bags.distinct()
        small = len(bags) == 1 and len(rows) <= SMALL_BLOCKS * BLOCK
        multiple = min(SMALL_BLOCKS, self.blocks) if small else self.blocks
        return Blocks.pack(rows, owners, counts, multiple=multiple), places

    def _add_up(
        self,
        graph: Callable[..., Any],
        weights: Weights,
        which: int,
        bags: Bags,
        blocks: Blocks,
        summary: Any,
    ) -> tuple[Sums, list[list[np.ndarray]]]:
        """The bags' sums, and for each chunk whatever else the graph says of its instances."""

        def work(chunk: slice) -> tuple[slice, list[np.ndarray], list[np.ndarray]]:
            owners, counts = blocks.owners[chunk], blocks.counts[chunk]
            inputs = [gather(values, blocks.rows[chunk]) for values in bags.inputs]
            parts, seen = graph(weights, inputs, counts, None if summary is None else summary[owners])
            edges = np.searchsorted(owners, np.arange(owners[0], owners[-1] + 2))
            adder = csr_array((np.ones(len(owners), np.float32), np.arange(len(owners)), edges))
            added = [(adder @ part.reshape(len(owners), -1)).reshape(-1, *part.shape[1:]) for part in parts]
            return slice(owners[0], owners[-1] + 1), added, [part[counts > 0] for part in seen]

        design = self.network.design
        width, heads, outputs = design.bags[which].width, design.heads, design.outputs
        shapes = (heads, width), (heads,), (outputs,), (1,)
        totals = Sums(*(np.zeros((len(bags), *shape), np.float32) for shape in shapes))
        if not blocks.counts.any():
            return totals, [[np.zeros((0, size), np.float32) for size in (width, heads, outputs)]]
        chunks = []
        for span, parts, seen in self._chunks(work, len(blocks.owners), self.blocks):
            chunks.append(seen)
            for total, part in zip(totals, parts, strict=True):
                total[span] += part
        return totals, chunks

    def _summary(self, weights: Weights, which: int, bags: Bags, blocks: Blocks) -> np.ndarray | None:
        if self.network.design.bags[which].pooling != "dynamic":
            return None
        first_round, _ = self._add_up(self._block_sums[which], weights, which, bags, blocks, None)
        with self._using(weights):
            return ops.convert_to_numpy(self.network.poolings[which].summarize(lambda _: first_round))

    @_halving
    def sums(self, weights: Weights, which: int, bags: Bags) -> Sums:
        """Each bag's sums, for bag number `which` of the network."""
        blocks, _ = self._pack(bags)
        summary = self._summary(weights, which, bags, blocks)
        return self._add_up(self._block_sums[which], weights, which, bags, blocks, summary)[0]

    @_halving
    def look(self, weights: Weights, which: int, bags: Bags) -> tuple[Sums, Instances]:
        """`sums`, with the features, attention and linear terms of `bags.members()`."""
        blocks, places = self._pack(bags)
        summary = self._summary(weights, which, bags, blocks)
        sums, chunks = self._add_up(self._looks[which], weights, which, bags, blocks, summary)
        return sums, Instances(*(np.concatenate(parts)[places] for parts in zip(*chunks, strict=True)))

    @_halving
    def _per_sample(self, graph: Callable[..., Any], weights: Weights, *arguments: Any) -> Any:
        total = len(arguments[-1])
        size = 1 if total == 1 else self.samples

        def work(chunk: slice) -> Any:
            pad = partial(_padded, start=chunk.start, length=size)
            return graph(weights, *keras.tree.map_structure(pad, arguments))

        chunks = self._chunks(work, max(1, total), size)
        return keras.tree.map_structure(lambda *parts: np.concatenate(parts)[:total], *chunks)

    def head(self, weights: Weights, sums: list[Sums], covariates: np.ndarray) -> np.ndarray:
        """`Network.logits` for any number of samples."""
        return self._per_sample(self._logits, weights, sums, covariates)

    def shares(self, weights: Weights, sums: list[Sums], covariates: np.ndarray) -> list[np.ndarray]:
        """`Network.shares` for any number of samples."""
        return self._per_sample(self._shares, weights, sums, covariates)

    def logits(self, weights: Weights, samples: Samples) -> np.ndarray:
        """`[samples, outputs]`"""
        logits = []
        for start in range(0, max(1, len(samples)), SAMPLES_AT_ONCE):
            part = samples.select(slice(start, start + SAMPLES_AT_ONCE))
            sums = [self.sums(weights, which, bags) for which, bags in enumerate(part.bags)]
            logits.append(self.head(weights, sums, part.covariates))
        return np.concatenate(logits)
