"""numba's compiler, with a cache wherever one can be kept."""

import os
import stat
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def jit(**options: Any) -> Callable[[Function], Function]:
    """`numba.njit`. Where the install and the home are read-only, its cache is a temporary folder."""

    def decorate(function: Function) -> Function:
        compiled = numba.njit(**options)(function)
        try:
            compiled.enable_caching()
        except RuntimeError:
            with suppress(OSError, RuntimeError):
                numba.config.CACHE_DIR = _private_folder()  # type: ignore[attr-defined]
                compiled.enable_caching()
        return cast(Function, compiled)

    return decorate


def _private_folder() -> str:
    """The cache holds code that is run, so nobody else may be able to write there."""
    folder = Path(tempfile.gettempdir(), f"genomil-numba-{os.getuid()}")
    folder.mkdir(0o700, exist_ok=True)
    found = folder.lstat()
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid() or found.st_mode & 0o077:
        raise PermissionError(folder)
    return str(folder)
