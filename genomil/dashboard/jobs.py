"""Long work in a process of its own: it shows progress, can be cancelled, and outlives the browser tab."""

import logging
import shutil
import tempfile
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, Literal

from genomil.core.errors import InputError
from genomil.core.progress import Progress
from genomil.dashboard.process import ChildProcess


class Job:
    def __init__(self, title: str, work: Callable[[Path, Progress], Any]) -> None:
        """`work` is a module-level function or a partial. It gets a private folder, deleted when it ends."""
        self.title = title
        self.state: Literal["running", "done", "failed", "cancelled"] = "running"
        self.stages: dict[str, tuple[int, int]] = {}
        self.result: Any = None
        """What the work returned, or why it failed."""
        self.scratch = Path(tempfile.mkdtemp(prefix="genomil-job-"))
        self._cancelled = False
        self.process = ChildProcess(self.scratch)
        self.process.send(partial(work, self.scratch))
        self.thread = threading.Thread(target=self._follow, daemon=True)
        self.thread.start()

    def _progress(self, stage: str, done: int, total: int) -> None:
        self.stages = self.stages | {stage: (done, total)}

    def _follow(self) -> None:
        done = False
        try:
            self.result, done = self.process.result(self._progress), True
        except (InputError, OSError) as error:
            self.result = str(error)
        except Exception:
            logging.getLogger("genomil").exception(self.title)
            self.result = "It met a fault of its own. The server's log has the details."
        self.process.close()
        shutil.rmtree(self.scratch, ignore_errors=True)
        self.state = "done" if done else "cancelled" if self._cancelled else "failed"

    def cancel(self) -> None:
        self._cancelled = True
        self.process.kill()
        self.thread.join(5)
