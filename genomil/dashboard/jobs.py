"""Long work in a process of its own: it shows progress, can be cancelled, and outlives the browser tab."""

import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from genomil.core.errors import InputError
from genomil.core.progress import Progress
from genomil.dashboard.worker import answers_pipe, python

Work = Callable[[Path, Progress], Any]
"""A module-level function, or a partial of one. It gets a private folder that is deleted when it ends."""

STOPPED = "The process stopped before it finished, most likely for lack of memory."


class Job:
    def __init__(self, title: str, work: Work) -> None:
        self.title = title
        self.state: Literal["running", "done", "failed", "cancelled"] = "running"
        self.stages: dict[str, tuple[int, int]] = {}
        self.result: Any = None
        """What the work returned, or why it failed."""
        self.scratch = Path(tempfile.mkdtemp(prefix="genomil-job-"))
        self._cancelled = False
        self.process = subprocess.Popen(
            python(serve), stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
        )
        self.thread = threading.Thread(target=self._follow, args=[[work]], daemon=True)
        self.thread.start()

    def _follow(self, work: list[Work]) -> None:
        assert self.process.stdin and self.process.stdout
        state, result = "failed", STOPPED
        with suppress(EOFError, OSError, pickle.UnpicklingError), self.process:
            # Popped, so that this process lets go of any upload in it.
            pickle.dump((self.scratch, work.pop()), self.process.stdin)
            self.process.stdin.flush()
            while (message := pickle.load(self.process.stdout))[0] == "progress":
                self.stages = self.stages | {message[1]: message[2:]}
            state, result = message
        shutil.rmtree(self.scratch, ignore_errors=True)
        self.result = result
        self.state = "done" if state == "done" else "cancelled" if self._cancelled else "failed"

    def cancel(self) -> None:
        self._cancelled = True
        if self.process.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.thread.join(5)


def _end_with_app(scratch: Path) -> None:
    os.read(0, 1)
    shutil.rmtree(scratch, ignore_errors=True)
    os.killpg(0, signal.SIGKILL)


def serve() -> None:
    answers = answers_pipe()
    # The pages come first.
    os.nice(5)
    scratch, work = pickle.load(sys.stdin.buffer)
    watcher = threading.Thread(target=_end_with_app, args=[scratch])
    watcher.start()

    def send(*message: object) -> None:
        with suppress(BrokenPipeError):
            answers.write(pickle.dumps(message))
            answers.flush()

    try:
        send("done", work(scratch, lambda *step: send("progress", *step)))
    except (InputError, OSError) as error:
        send("failed", str(error))
    except MemoryError:
        send("failed", STOPPED)
    except BaseException:
        traceback.print_exc()
        send("failed", "It met a fault of its own. The server's log has the details.")
    watcher.join()
