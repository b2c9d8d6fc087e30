"""Processes for calls that may take long or much memory. Each call gets one of its own, up to a few."""

from collections.abc import Callable
from functools import partial
from queue import LifoQueue
from typing import ParamSpec, TypeVar

from genomil.core.arrays import on_device
from genomil.core.progress import Progress
from genomil.dashboard import settings
from genomil.dashboard.process import ChildProcess

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
MOST = 4

# The last one back is the first one out, so a second process starts only while the first is busy.
_idle: LifoQueue[ChildProcess | None] = LifoQueue()
for _ in range(MOST):
    _idle.put(None)


def _on_device(work: Callable[[], Result], progress: Progress) -> Result:
    with on_device(settings.device()):
        return work()


def call(function: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
    """Run a module-level function in a worker, and wait. Its module should not import Streamlit."""
    process = _idle.get()
    try:
        if process and not process.alive:
            process.close()
        process = process if process and process.alive else ChildProcess()
        process.send(partial(_on_device, partial(function, *args, **kwargs)))
        return process.result()
    finally:
        _idle.put(process)
