"""Output files that appear only when they are whole, and work that a stopped run can take up again."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from genomil.core.errors import InputError


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Yield a scratch path of the same name, which moves to `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".writing-") as scratch:
        draft = Path(scratch, path.name)
        yield draft
        draft.replace(path)


@contextmanager
def resumable(partial: Path, key: str, *, writing: Path) -> Iterator[Path]:
    """Yield a folder under `partial` for finished parts. If the block fails, those stay.

    The next run gets it back if its `key`, a digest of the inputs and settings, is the same. Meanwhile a
    second run is refused, since both would be `writing` one result.
    """
    from filelock import FileLock, Timeout

    partial.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(partial / "lock").acquire(timeout=0)
    except Timeout:
        raise InputError(f"Another run is writing {writing.resolve().name} now.") from None
    with lock:
        (partial / key).mkdir(exist_ok=True)
        try:
            yield partial / key
        except BaseException:
            if not any(partial.glob("*/*")):
                shutil.rmtree(partial)
            raise
        shutil.rmtree(partial)
