"""A network's functions compiled by Keras, for cohorts and GPUs. One shape serves every fold."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from genomil.core.backend import ON_GPU, compiled, keras, ops
from genomil.mil.encoders import has_sequence
from genomil.mil.parameters import Weights
from genomil.mil.settings import Bag

CHUNK_BLOCKS, CHUNK_SAMPLES = (2048, 512) if ON_GPU else (256, 128)
PIECE_BLOCKS = CHUNK_BLOCKS if ON_GPU else 32


def _in_pieces(method: Callable[..., Any], weights: Weights, *arguments: Any) -> Any:
    """Loop within the graph: a piece's features fit a core's cache, and no piece costs a call from Python."""
    if arguments[1].shape[0] <= PIECE_BLOCKS:
        return method(weights, *arguments)
    whole = [argument for argument in arguments if argument is not None]
    pieces = keras.tree.map_structure(lambda x: ops.reshape(x, (-1, PIECE_BLOCKS, *x.shape[1:])), whole)
    results = ops.map(lambda piece: method(weights, *piece), pieces)
    return keras.tree.map_structure(lambda x: ops.reshape(x, (-1, *x.shape[2:])), results)


def _padded(values: np.ndarray, length: int) -> np.ndarray:
    spare = length - len(values)
    return np.concatenate([values, np.zeros((spare, *values.shape[1:]), values.dtype)]) if spare else values


class Graphs:
    def __init__(self) -> None:
        self.blocks, self.samples = CHUNK_BLOCKS, CHUNK_SAMPLES
        self._graph = cache(
            lambda method, looped: compiled(partial(_in_pieces, method) if looped else method)
        )

    def halve(self) -> bool:
        """Use smaller chunks from now on, if there are any."""
        self.blocks, self.samples, before = max(1, self.blocks // 2), max(1, self.samples // 2), self.blocks
        return before > 1

    def _bound(self, method: Callable[..., Any], weights: Weights, looped: bool) -> Callable[..., Any]:
        tensors = {name: ops.convert_to_tensor(weight) for name, weight in weights.items()}
        return partial(self._graph(method, looped), tensors)

    def of_blocks(self, method: Callable[..., Any], weights: Weights, bag: Bag) -> Callable[..., Any]:
        """A pooling's method with its weights, for chunks of `blocks` blocks."""
        # Embeddings make too few temporaries to repay the loop's longer compilation.
        return self._bound(method, weights, has_sequence(bag))

    def of_samples(self, method: Callable[..., Any], weights: Weights) -> Callable[..., Any]:
        """A method of the head with its weights, for up to `samples` samples."""
        graph = self._bound(method, weights, False)

        def run(*arguments: Any) -> Any:
            results = graph(*keras.tree.map_structure(partial(_padded, length=self.samples), arguments))
            return keras.tree.map_structure(lambda result: result[: len(arguments[-1])], results)

        return run
