"""Results kept for one browser session, and gone with it."""

import asyncio
import gc
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

import streamlit as st
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import ScriptRunContext, get_script_run_ctx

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


def _close(runtime: Runtime, context: ScriptRunContext) -> None:
    if not runtime.is_active_session(context.session_id):
        # Streamlit keeps a reference to the last session even when it is closed.
        for key in context.session_state.filtered_state:
            del context.session_state[key]
        runtime.close_session(context.session_id)
        asyncio.get_running_loop().call_later(1, gc.collect)


def _left(context: ScriptRunContext) -> None:
    runtime, grace = Runtime.instance(), 0.9 * st.get_option("server.disconnectedSessionTTL")
    loop = cast(asyncio.Future, runtime.stopped).get_loop()
    loop.call_soon_threadsafe(loop.call_later, grace, _close, runtime, context)


@st.cache_resource(scope="session", on_release=_left, show_spinner=False)
def close_when_left() -> ScriptRunContext | None:
    """Free the session, uploads and all, once its tab has been gone for longer than a network blip.

    Streamlit alone would hold it until other visitors push it out.
    """
    return get_script_run_ctx()


def in_worker(function: Callable[..., Result], *args: Any, doing: str = "Scoring…", **kwargs: Any) -> Result:
    """`worker.call`, with a spinner."""
    loading = not worker.start().ready.done()
    with st.spinner("Loading the models. This happens once…" if loading else doing, show_time=True):
        return worker.call(function, *args, **kwargs)
