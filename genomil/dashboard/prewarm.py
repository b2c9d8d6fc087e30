"""Load what pages will need while the visitor is busy with something else."""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import import_module

from genomil.core.arrays import may_have_gpu
from genomil.dashboard import settings, worker

_FIRST_PAGE = ["page", "sample.tabs", "sample.typed", "sample.typical", "sample.what_if"]
_PAGES = ["clusters", "genome", "folds.training", "variants.candidates"]
_LULL_SECONDS = 8


def _later(seconds: float, work: Callable[[], object]) -> None:
    timer = threading.Timer(seconds, work)
    timer.daemon = True
    timer.start()


def _load_models() -> None:
    from genomil import examples, score

    score(examples.tumor(next(iter(examples.CASES)))).explain()


def _prepare_worker() -> None:
    _load_models()
    if may_have_gpu() and settings.device() != "cpu":
        import_module("genomil.core.backend")


def first_page() -> None:
    """While the server starts, and the browser loads its own part."""

    def load() -> None:
        _load_models()
        for name in _FIRST_PAGE:
            import_module(f"genomil.dashboard.{name}")

    _later(0, load)


@cache
def the_rest() -> None:
    """Once a page is drawn: a worker for large files, and what the other pages use."""

    def load() -> None:
        from genomil import examples

        examples.cohort()
        with suppress(OSError):
            worker.call(_prepare_worker)
        for name in *(f"genomil.dashboard.{page}" for page in _PAGES), "sklearn.cluster":
            import_module(name)

    _later(_LULL_SECONDS, load)
