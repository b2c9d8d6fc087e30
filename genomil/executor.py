"""Independent tasks, run in this process, in local processes or on a Dask cluster."""

import multiprocessing
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from typing import TypeVar

from genomil.core.errors import InputError
from genomil.core.garbage import collect_rarely, keep_what_is_loaded

Task = TypeVar("Task")
Result = TypeVar("Result")

CONNECT_SECONDS = 10
_THREAD_LIMITS = "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "TF_NUM_INTRAOP_THREADS"


class WorkerLost(OSError):
    """A worker died, and its task could not be finished."""

    def __init__(self, message: str = "") -> None:
        super().__init__(
            message or "A worker process died, most likely for lack of memory. Run again with fewer workers."
        )


def cores() -> int:
    """The cores that this process may use, within a container's or a batch job's limits."""
    from joblib import cpu_count

    return cpu_count()


def run(
    function: Callable[[Task], Result],
    tasks: Iterable[Task],
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    ahead: int = 0,
) -> Generator[Result, None, None]:
    """Yield `function(task)` for each task, in order.

    Tasks are drawn only a little ahead of the results, so memory does not grow with their number. `workers`
    defaults to all cores; with one worker or one task no process is started. `scheduler` is the address of
    a Dask scheduler, which reruns the tasks of a lost worker, so a task must be safe to repeat. `ahead`
    keeps at least so many tasks under way, for a caller that is slow to take the first results.
    """
    waiting = iter(tasks)
    if scheduler:
        pool, work = _cluster(scheduler), function
    else:
        first = list(islice(waiting, workers or cores()))
        waiting = chain(first, waiting)
        # A worker of the user's own pool may start no process.
        if len(first) < 2 or multiprocessing.current_process().daemon:
            yield from map(function, waiting)
            return
        pool, work = _processes(len(first)), partial(_in_worker, function)
        del first
    with pool as (executor, slots):
        running: deque[Future[Result]] = deque()
        for task in waiting:
            running.append(executor.submit(work, task))
            while len(running) > max(ahead, 2 * slots()):
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


@contextmanager
def _processes(count: int) -> Iterator[tuple[Executor, Callable[[], int]]]:
    # Unlike multiprocessing, loky neither forks a process that holds threads nor reruns the user's script.
    from joblib.externals.loky import ProcessPoolExecutor

    threads = str(max(1, cores() // count))
    limits = {name: os.environ.get(name, threads) for name in _THREAD_LIMITS}
    executor = ProcessPoolExecutor(count, initializer=_start_worker, initargs=(os.getpid(),), env=limits)
    try:
        yield executor, lambda: count
    except BrokenExecutor:
        raise WorkerLost from None
    finally:
        executor.shutdown(kill_workers=True)


def _in_worker(function: Callable[[Task], Result], task: Task) -> Result:
    result = function(task)
    keep_what_is_loaded()
    return result


def _start_worker(parent: int) -> None:
    collect_rarely()

    def watch() -> None:
        """End this worker when its parent is gone, even if that was killed outright."""
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[tuple[Executor, Callable[[], int]]]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError("A scheduler needs Dask: in genomil's checkout, pip install '.[dask]'.") from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}.") from error
    with client:
        try:
            # A batch system's workers arrive late, so their number is asked for again as the work goes on.
            yield client.get_executor(pure=False), lambda: max(1, sum(client.nthreads().values()))
        except CancelledError:
            raise WorkerLost(f"The Dask scheduler at {address} was lost. Run again to go on.") from None
        except KilledWorker:
            raise WorkerLost(
                "One task killed several Dask workers, most likely for lack of memory."
            ) from None
