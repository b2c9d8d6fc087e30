"""Every use of Streamlit's and Starlette's internals. requirements.txt caps both: check these to lift it."""

import asyncio
import gc
import sys
from typing import NoReturn, cast

import streamlit as st
from starlette.formparsers import MultiPartParser
from streamlit import net_util
from streamlit.delta_generator import DeltaGenerator
from streamlit.navigation.page import StreamlitPage
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import ScriptRunContext, get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile
from streamlit.web import cli

__all__ = ["DeltaGenerator", "StreamlitPage", "UploadedFile", "close_when_left", "release", "serve"]

# Streamlit would ask a public service for this machine's address, to judge a request from another origin.
net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]
# Its server would pass every upload of over 1 MB through a file on disk.
MultiPartParser.spool_max_size = 0


def serve(script: str, flags: list[str]) -> NoReturn:
    sys.exit(cli.main(["run", script, *flags], "streamlit"))


def release(file: UploadedFile) -> None:
    """Take an upload out of Streamlit's own store."""
    context = get_script_run_ctx()
    file.truncate(0)
    context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[union-attr]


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
