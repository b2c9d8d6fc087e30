"""numba's compiler, with a cache wherever one can be kept."""

import os
import stat
import tempfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])
_SOURCES = zlib.crc32(b"".join(map(Path.read_bytes, sorted(Path(__file__).parents[1].rglob("*.py")))))
"""A checksum of the caller's code. A compiled function holds types and functions of other files too."""


def jit(**options: Any) -> Callable[[Function], Function]:
    """`numba.njit`. Where the install and the home are read-only, its cache is a temporary folder."""

    def decorate(function: Function) -> Function:
        compiled = numba.njit(**options)(function)
        # numba names its cache after the function, and would trip over that of an earlier release.
        name, function.__qualname__ = function.__qualname__, f"{function.__qualname__}.{_SOURCES}"
        try:
            compiled.enable_caching()
        except RuntimeError:
            with suppress(OSError, RuntimeError):
                numba.config.CACHE_DIR = _private_folder()  # type: ignore[attr-defined]
                compiled.enable_caching()
        function.__qualname__ = name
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
