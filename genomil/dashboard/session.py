"""Results kept for one browser session, and gone with it."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any, TypeVar

import streamlit as st

from genomil.dashboard import settings, worker
from genomil.mutations import Cohort
from genomil.scoring.options import ScoringOptions
from genomil.scoring.parts import PER_TUMOR

Result = TypeVar("Result")
_SHORT = 20_000
"""Mutations that are scored in a fraction of a second."""
_one_at_a_time = threading.Lock()


def remember(name: str, key: Hashable, compute: Callable[[], Result], *, keep: int = 1) -> Result:
    """`compute()`, reused while `key` is among the last `keep` under this name. No other session sees it."""
    results: dict[Hashable, Any] = st.session_state.setdefault("remembered", {}).setdefault(name, {})
    results[key] = result = results.pop(key) if key in results else compute()
    for old in list(results)[:-keep]:
        results.pop(old, None)
    return result


def forget() -> None:
    st.session_state.pop("remembered", None)


def in_worker(function: Callable[..., Result], *args: Any, doing: str = "Scoring…", **kwargs: Any) -> Result:
    """`worker.call`, with a spinner."""
    # Scoring takes its device from its options, whatever the worker's.
    given = [replace(it, device=settings.device()) if isinstance(it, ScoringOptions) else it for it in args]
    with st.spinner(doing, show_time=True):
        return worker.call(function, *given, **kwargs)


def score(
    task: Callable[[Cohort, ScoringOptions], Result], cohort: Cohort, options: ScoringOptions
) -> Result:
    """For a task of one pass over the tumors. A short one is done here, where no long call holds it up."""
    if len(cohort.table) + PER_TUMOR * len(cohort.samples) > _SHORT:
        return in_worker(task, cohort, options)
    # Threads would only take turns at the interpreter, each with its own copy of what it loads.
    with _one_at_a_time:
        return task(cohort, replace(options, device="cpu"))
