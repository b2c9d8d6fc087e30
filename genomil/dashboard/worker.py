"""The one process that holds models. Keras takes seconds to load, and slows Streamlit once it has.

Calls queue in order. Arguments and results travel over the process's own pipes, and it keeps neither.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache, partial
from typing import Any, BinaryIO, ParamSpec, TypeVar

from genomil.core.errors import InputError
from genomil.executor import WorkerLost

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

LOST = "The scoring process stopped, most likely for lack of memory. It has restarted; your files are kept."


def python(function: Callable[[], None]) -> list[str]:
    """The command that runs a module-level function in a new process."""
    return [sys.executable, "-P", "-c", f"from {function.__module__} import {function.__name__} as f; f()"]


class Worker:
    def __init__(self, prepare: Callable[[], object] = int) -> None:
        self._prepare, self._queue = prepare, ThreadPoolExecutor(1, "worker")
        self.busy_at = time.monotonic()
        self._launch()
        self.ready = self._queue.submit(self._exchange, prepare)

    def _launch(self) -> None:
        # NumPy's idle threads spin, on the cores that the model and the pages need.
        environment = {"OPENBLAS_NUM_THREADS": "1", **os.environ}
        self.process = subprocess.Popen(
            python(serve), stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment
        )

    def _end(self) -> None:
        self.process.kill()
        with suppress(OSError):
            self.process.__exit__(None, None, None)

    def _exchange(self, work: Callable[[], Any]) -> Any:
        if self.process.poll() is not None:
            self._end()
            self._launch()
        assert self.process.stdin and self.process.stdout
        message = pickle.dumps(work, protocol=5)
        try:
            self.process.stdin.write(message)
            self.process.stdin.flush()
            failed, result = pickle.load(self.process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            self._end()
            if work is not self._prepare:
                self.ready = self._queue.submit(self._exchange, self._prepare)
            raise WorkerLost(LOST) from None
        self.busy_at = time.monotonic()
        if failed:
            raise result
        return result

    def submit(self, work: Callable[[], Result]) -> Future[Result]:
        return self._queue.submit(self._exchange, work)

    def close(self) -> None:
        self._queue.shutdown(cancel_futures=True)
        self._end()


def _answer(requests: BinaryIO) -> bytes:
    work = pickle.load(requests)
    try:
        return pickle.dumps((False, work()), protocol=5)
    except (InputError, OSError) as error:
        return pickle.dumps((True, error))
    except Exception as error:
        if isinstance(error, MemoryError) or "ResourceExhausted" in type(error).__name__:
            os._exit(1)
        return pickle.dumps((True, RuntimeError(traceback.format_exc())))


def answers_pipe() -> BinaryIO:
    """This process's standard output, for answers alone: whatever a library prints goes to the log."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    return answers


def serve() -> None:
    """Answer calls until the app goes away."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    answers = answers_pipe()
    with suppress(EOFError, BrokenPipeError):
        while True:
            answers.write(_answer(sys.stdin.buffer))
            answers.flush()
    os._exit(0)


def _warm_up() -> None:
    from genomil.dashboard.tasks import warm_up

    warm_up()


_starting = threading.Lock()


@cache
def _shared() -> Worker:
    return Worker(_warm_up)


def start() -> Worker:
    """The app's worker. The first call starts it, and it loads the shipped models in the background."""
    with _starting:
        return _shared()


def call(function: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
    """Run a module-level function in the worker, and wait. Its module should not import Streamlit."""
    return start().submit(partial(function, *args, **kwargs)).result()
