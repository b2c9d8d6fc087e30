"""The worker and jobs, through their failures."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest

from genomil.core.errors import InputError
from genomil.dashboard import worker
from genomil.dashboard.jobs import Job
from genomil.executor import WorkerLost
from tests.dashboard import errands


@pytest.fixture(autouse=True)
def importable(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))


def until(condition):
    for _ in range(3600):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("it never happened")


def test_each_call_gets_its_own_answer_from_another_process():
    with ThreadPoolExecutor(2) as visitors:
        assert list(visitors.map(partial(worker.call, errands.chatter), range(20))) == list(range(20))
    assert worker.call(os.getpid) != os.getpid()


def test_a_short_call_does_not_wait_behind_a_long_one(tmp_path):
    with ThreadPoolExecutor(1) as other:
        long = other.submit(worker.call, errands.wait_for_leave, tmp_path)
        until((tmp_path / "started").exists)
        assert worker.call(errands.chatter, 7) == 7 and not long.done()
        (tmp_path / "leave").touch()


def test_bad_input_keeps_its_message_and_the_process():
    first = worker.call(os.getpid)
    with pytest.raises(InputError, match="no good"):
        worker.call(errands.refuse)
    assert worker.call(os.getpid) == first


@pytest.mark.parametrize("errand", [errands.die, errands.exhaust_memory])
def test_a_lost_worker_fails_one_call_and_serves_the_next(errand):
    with pytest.raises(WorkerLost, match="lack of memory"):
        worker.call(errand)
    assert worker.call(errands.chatter, 7) == 7


def test_a_worker_killed_at_rest_costs_no_call():
    os.kill(pid := worker.call(os.getpid), signal.SIGKILL)
    os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
    assert worker.call(errands.chatter, 7) == 7


def test_a_job_reports_progress_and_leaves_no_files():
    job = Job("Counting", errands.count)
    job.thread.join()
    assert (job.state, job.result, job.stages) == ("done", "three", {"Counting": (3, 3)})
    assert not job.scratch.exists()


@pytest.mark.parametrize(
    ("errand", "words"),
    [
        (errands.refuse, "no good"),
        (errands.die, "stopped before it finished"),
        (errands.exhaust_memory, "lack of memory"),
        (errands.fill_disk, "No space left"),
    ],
)
def test_a_failed_job_says_why(errand, words):
    job = Job("Failing", errand)
    job.thread.join()
    assert job.state == "failed" and words in job.result
    assert not job.scratch.exists()


def test_cancelling_ends_the_process_and_deletes_its_files():
    job = Job("Lingering", errands.linger)
    until(lambda: job.stages)
    job.cancel()
    assert job.state == "cancelled" and not job.process.alive
    assert not job.scratch.exists()


def test_a_job_deletes_its_files_when_the_app_is_killed():
    app = "from genomil.dashboard.jobs import Job; from tests.dashboard.errands import linger; "
    app += "job = Job('', linger); print(job.scratch, flush=True); job.thread.join()"
    with subprocess.Popen([sys.executable, "-c", app], stdout=subprocess.PIPE, text=True) as process:
        scratch = Path(process.stdout.readline().strip())
        until((scratch / "upload.maf").exists)
        process.kill()
    until(lambda: not scratch.exists())
