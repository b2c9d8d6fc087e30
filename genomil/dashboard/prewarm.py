"""Load what pages will need while the visitor is busy with something else."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import import_module

from genomil.dashboard import worker

_PAGES = ["clusters", "genome", "folds.training", "variants.candidates"]
UNVISITED_SECONDS, LULL_SECONDS = 5, 15


def _later(seconds: float, work: Callable[[], object]) -> None:
    timer = threading.Timer(seconds, work)
    timer.daemon = True
    timer.start()


def first_page() -> None:
    """While the browser loads its own part. The models wait, so as to leave the cores to the page."""

    def load() -> None:
        from genomil import examples

        import_module("genomil.dashboard.page")
        import_module("genomil.dashboard.sample.what_if")
        sample = next(iter(examples.NAMES.values()))
        examples.stored(sample)
        examples.tumor(sample)

    _later(0, load)
    _later(UNVISITED_SECONDS, worker.start)


@cache
def the_rest() -> None:
    """Once a page is drawn: the models, and then what the other pages use."""
    models = worker.start()

    def load() -> None:
        from genomil.dashboard import tasks

        for name in *(f"genomil.dashboard.{page}" for page in _PAGES), "sklearn.cluster":
            import_module(name)
        with suppress(OSError):
            for step in tasks.calls, tasks.evidence:
                # A step takes seconds, so it waits for a lull.
                while not models.ready.done() or time.monotonic() < models.busy_at + LULL_SECONDS:
                    time.sleep(1)
                worker.call(tasks.rehearse, step)

    _later(4, load)
