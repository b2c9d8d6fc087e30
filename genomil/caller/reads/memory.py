"""Bytes for compiled code, by the word or the run. Nothing is checked, and numba has no such calls."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.cpython.unsafe import numbers
from numba.extending import intrinsic

WORD_BYTES = 8


def _address(context: Any, builder: Any, kind: types.Array, array: Any, at: Any) -> Any:
    return builder.gep(context.make_array(kind)(context, builder, array).data, [at])


def _reader(kind: Any) -> Any:
    @intrinsic
    def read(_: Any, data: types.Array, at: types.Integer) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            address = _address(context, builder, data, *values)
            value = builder.load(builder.bitcast(address, ir.IntType(kind.bitwidth).as_pointer()), align=1)
            return context.cast(builder, value, kind, types.int64)

        return types.int64(data, types.int64), emit

    return read


byte, short, integer, word = map(_reader, (types.uint8, types.uint16, types.int32, types.int64))
"""`short(data, at)` is the number that starts at that byte, in the machine's order, which is BAM's."""


@intrinsic
def _move(_: Any, target: types.Array, to: types.Integer, source: types.Array, at: Any, size: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        into = _address(context, builder, target, *values[:2])
        cgutils.raw_memmove(builder, into, _address(context, builder, source, *values[2:4]), values[4], 1)

    return types.void(target, types.int64, source, types.int64, types.int64), emit


move = cast(Callable[[np.ndarray, int, np.ndarray, int, int], None], _move)
"""`target[to:][:size] = source[at:][:size]`, which numba would copy byte by byte."""
trailing_zeros = cast(Callable[[int], int], numbers.trailing_zeros)
