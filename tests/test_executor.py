import itertools
import multiprocessing
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from genomil.core.errors import InputError
from genomil.executor import WorkerLost, run


def test_one_worker_or_one_task_starts_no_process():
    assert set(run(lambda _: os.getpid(), range(3), workers=1)) == {os.getpid()}
    assert list(run(lambda _: os.getpid(), [0], workers=2)) == [os.getpid()]
    assert list(run(abs, [], workers=2)) == []


def test_within_a_pool_of_the_users_own_tasks_run_in_place(monkeypatch):
    monkeypatch.setattr(multiprocessing.current_process(), "daemon", True)
    assert set(run(lambda _: os.getpid(), range(3), workers=2)) == {os.getpid()}


def test_results_keep_their_order_and_tasks_are_drawn_lazily():
    endless = itertools.count()
    results = run(lambda n: time.sleep(0.1 * (n == 0)) or (n * n, os.getpid()), endless, workers=2)
    first = list(itertools.islice(results, 6))
    results.close()
    assert [square for square, _ in first] == [0, 1, 4, 9, 16, 25]
    assert os.getpid() not in {pid for _, pid in first}
    assert next(endless) < 14


def test_a_tasks_error_reaches_the_caller():
    def refuse(task):
        raise InputError(f"task {task} is wrong")

    with pytest.raises(InputError, match="task 0 is wrong"):
        list(run(refuse, range(4), workers=2))


def test_a_dead_worker_gives_a_plain_message():
    with pytest.raises(WorkerLost, match="fewer workers"):
        list(run(lambda _: os.kill(os.getpid(), signal.SIGKILL), range(4), workers=2))


def test_workers_of_an_unguarded_script_end_when_it_is_killed(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import os, time\n"
        "from genomil.executor import run\n"
        "for pid in run(lambda n: time.sleep(600 * n) or os.getpid(), range(4), workers=2):\n"
        "    print(pid, flush=True)\n"
    )
    with subprocess.Popen(
        [sys.executable, script], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    deadline = time.monotonic() + 60
    while _alive(worker) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert not _alive(worker)


def _alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
