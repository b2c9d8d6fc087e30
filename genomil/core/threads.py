"""Arrow, NumPy and hashlib let go of the interpreter's lock, so threads put a second core to work."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
_THREADS = 2
# On less, handing work over takes longer than doing it.
_LEAST_ROWS = 50_000
_LEAST_ITEMS = 2


def ahead(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`, but past the first few items it works ahead of whoever takes the results."""
    items = iter(items)
    yield from map(function, islice(items, _LEAST_ITEMS))
    waiting: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(_THREADS) as pool:
        for item in items:
            waiting.append(pool.submit(function, item))
            if len(waiting) > _THREADS:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


def each(function: Callable[[Item], Result], items: Iterable[Item], *, rows: int) -> list[Result]:
    """`function` of each item, where the work is on a table of so many rows."""
    if rows < _LEAST_ROWS:
        return list(map(function, items))
    with ThreadPoolExecutor(_THREADS) as pool:
        return list(pool.map(function, items))


def together(*jobs: Callable[[], Any], rows: int) -> list[Any]:
    return each(lambda job: job(), jobs, rows=rows)
