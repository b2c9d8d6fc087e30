"""Arrow, NumPy and hashlib let go of the interpreter's lock, so threads put a second core to work."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from contextvars import copy_context
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")
_THREADS = 2
# On less, handing work over takes longer than doing it.
_LEAST_ROWS = 50_000
_LEAST_ITEMS = 2


@cache
def _libraries() -> "ThreadpoolController":
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def without_blas_threads() -> AbstractContextManager:
    """Where our own threads or processes fill the cores, those of BLAS would spin beside them."""
    return _libraries().limit(limits=1, user_api="blas")


def in_threads(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`, but it works a few items ahead of whoever takes the results."""
    waiting: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(_THREADS) as pool:
        for item in items:
            # The context holds the choice of device.
            waiting.append(pool.submit(copy_context().run, function, item))
            if len(waiting) > _THREADS:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


def ahead(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """`in_threads`, past the first few items."""
    items = iter(items)
    yield from map(function, islice(items, _LEAST_ITEMS))
    yield from in_threads(function, items)


def each(function: Callable[[Item], Result], items: Iterable[Item], *, rows: int) -> list[Result]:
    """`function` of each item, where the work is on a table of so many rows."""
    if rows < _LEAST_ROWS:
        return list(map(function, items))
    with ThreadPoolExecutor(_THREADS) as pool:
        return list(pool.map(function, items))


def together(*jobs: Callable[[], Any], rows: int) -> list[Any]:
    return each(lambda job: job(), jobs, rows=rows)
