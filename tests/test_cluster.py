"""One real Dask scheduler with two workers, all on loopback. The last test to use it kills a worker."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pandas as pd
import pytest

import genomil
from genomil import executor
from genomil.caller import example
from genomil.core.errors import InputError
from tests.mil.simulated import RECIPE, write_cohort

LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
SMALL = {
    "cohort": RECIPE["cohort"],
    "targets": [{"column": "tissue"}],
    "bags": [{"name": "genes", "width": 4, "features": [{"columns": ["gene"], "min_patients": 4}]}],
    "head": {"hidden": []},
    "fit": {"steps": 10, "batch": 16, "learning_rate": 0.05, "validation": 0},
}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A real Dask scheduler's address, and the processes of its two workers, all on loopback."""
    from distributed import Client

    folder = tmp_path_factory.mktemp("dask")
    with ExitStack() as stack:

        def start(*arguments):
            command = [Path(sys.executable).with_name("dask"), *arguments, *LOOPBACK]
            process = stack.enter_context(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        scheduler, found = start("scheduler", "--port", "0", "--scheduler-file", "s.json"), folder / "s.json"
        while not (found.exists() and found.read_text().rstrip().endswith("}")):
            assert scheduler.poll() is None
            time.sleep(0.1)
        address = json.loads(found.read_text())["address"]
        workers = [
            start("worker", address, "--nthreads", "1", "--no-nanny", "--local-directory", ".")
            for _ in range(2)
        ]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, workers


def test_tasks_are_shared_out_and_errors_come_back(cluster):
    address, workers = cluster
    results = list(executor.run(lambda n: time.sleep(0.05) or (n, os.getpid()), range(12), scheduler=address))
    assert [n for n, _ in results] == list(range(12))
    assert {pid for _, pid in results} == {worker.pid for worker in workers}
    with pytest.raises(ValueError, match="invalid literal"):
        list(executor.run(int, ["1", "x"], scheduler=address))


def test_folds_and_tumors_on_a_cluster_equal_local_ones(cluster, tmp_path, monkeypatch):
    address, _ = cluster
    write_cohort(tmp_path, 48)
    here = genomil.train(SMALL, tmp_path / "here", data=tmp_path)
    there = genomil.train(SMALL, tmp_path / "there", data=tmp_path, scheduler=address)
    pd.testing.assert_frame_equal(
        *(pd.read_parquet(m / "predictions.parquet") for m in (here, there)), rtol=1e-3
    )

    monkeypatch.setattr("genomil.scoring.run.MUTATIONS_AT_ONCE", 500)
    local = genomil.predict(tmp_path / "cohort.maf", model=there)
    shared_out = genomil.predict(
        tmp_path / "cohort.maf", model=there, scheduler=address, out=tmp_path / "out"
    )
    pd.testing.assert_frame_equal(shared_out, local, atol=1e-5)


def test_calls_equal_local_ones_through_a_stop_and_a_killed_worker(cluster, tmp_path):
    address, workers = cluster
    options = vars(example.files()) | {"min_probability": 0, "chunk": 1000}
    genomil.call(**options, out=tmp_path / "local.vcf", workers=1)

    def stop(stage, done, total):
        if done == 4:
            raise KeyboardInterrupt

    def kill(stage, done, total):
        if done == 7:
            workers[0].kill()

    with pytest.raises(KeyboardInterrupt):
        genomil.call(**options, out=tmp_path / "dask.vcf", scheduler=address, progress=stop)
    assert len(list(tmp_path.glob("dask.vcf.partial/*/*.parquet"))) == 4
    genomil.call(**options, out=tmp_path / "dask.vcf", scheduler=address, progress=kill)
    assert workers[0].wait() == -signal.SIGKILL
    assert (tmp_path / "dask.vcf").read_text() == (tmp_path / "local.vcf").read_text()


def test_no_scheduler_gives_a_plain_message(monkeypatch):
    monkeypatch.setattr(executor, "CONNECT_SECONDS", 0.2)
    with socket.socket() as closed, pytest.raises(InputError, match="No Dask scheduler answers"):
        closed.bind(("127.0.0.1", 0))
        list(executor.run(abs, [1], scheduler=f"tcp://127.0.0.1:{closed.getsockname()[1]}"))
