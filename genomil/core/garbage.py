"""Python's garbage collector, in the processes that are genomil's own."""

import atexit
import gc
from functools import cache


def collect_rarely() -> None:
    """By default it walks all that is imported again and again: while importing more, and on the way out."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


@cache
def keep_what_is_loaded() -> None:
    """Once, after a worker's first task: loky collects after tasks, which would walk numba's many objects."""
    gc.freeze()
