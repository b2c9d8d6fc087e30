"""A child process that runs functions for the app, and ends with it. Workers and jobs are both made of this.

Arguments and results travel over a private pipe, and the child keeps neither.
"""

import os
import pickle
import shutil
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import Any

from genomil.core.arrays import out_of_memory
from genomil.core.errors import InputError
from genomil.core.progress import Progress, silent
from genomil.executor import WorkerLost

LOST = "The work stopped before it finished, most likely for lack of memory. Your files are kept."
Work = Callable[[Progress], Any]
"""A module-level function, or a partial of one."""


class ChildProcess:
    def __init__(self, scratch: Path | None = None) -> None:
        """`scratch` is a folder that the child deletes if the app is killed."""
        self._pipe, theirs = Pipe()
        code = f"from {__name__} import serve; serve({theirs.fileno()}, {str(scratch or '')!r})"
        with theirs:
            self.child = subprocess.Popen(
                [sys.executable, "-P", "-c", code],
                stdin=subprocess.PIPE,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )

    @property
    def alive(self) -> bool:
        return self.child.poll() is None

    def send(self, work: Work) -> None:
        # If the child is gone, `result` says so.
        with suppress(OSError):
            self._pipe.send(work)

    def result(self, progress: Progress = silent) -> Any:
        """Wait for what was sent. Bad input and a full disk are raised as they were there."""
        try:
            while (message := self._pipe.recv())[0] == "progress":
                progress(*message[1])
        except (EOFError, OSError):
            self.close()
            raise WorkerLost(LOST) from None
        if message[0] == "failed":
            raise message[1]
        return message[1]

    def kill(self) -> None:
        """With any processes of its own."""
        if self.alive:
            with suppress(ProcessLookupError):
                os.killpg(self.child.pid, signal.SIGKILL)

    def close(self) -> None:
        self.kill()
        self.child.communicate()
        self._pipe.close()


def _answer(pipe: Connection, work: Work) -> bytes:
    try:
        return pickle.dumps(("done", work(lambda *step: pipe.send(("progress", step)))))
    except (InputError, OSError) as error:
        return pickle.dumps(("failed", error))
    except Exception as error:
        if isinstance(error, MemoryError) or out_of_memory(error):
            os._exit(1)
        return pickle.dumps(("failed", RuntimeError(traceback.format_exc())))


def _end_with_app(scratch: str) -> None:
    os.read(0, 1)
    if scratch:
        shutil.rmtree(scratch, ignore_errors=True)
    os.killpg(0, signal.SIGKILL)


def serve(descriptor: int, scratch: str) -> None:
    # The pages come first.
    os.nice(5)
    threading.Thread(target=_end_with_app, args=[scratch]).start()
    pipe = Connection(descriptor)
    os.set_inheritable(descriptor, False)
    with suppress(EOFError, OSError):
        while True:
            pipe.send_bytes(_answer(pipe, pipe.recv()))
