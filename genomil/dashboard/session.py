"""Results kept for one browser session, and gone with it."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import streamlit as st

from genomil.dashboard import worker

Result = TypeVar("Result")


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
    loading = not worker.start().ready.done()
    with st.spinner("Loading the models. This happens once…" if loading else doing, show_time=True):
        return worker.call(function, *args, **kwargs)
