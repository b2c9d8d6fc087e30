"""A real Dask scheduler with two workers, all on loopback."""

import os
import signal
import socket
import time

import pytest

import genomil
from genomil import executor
from genomil.errors import InputError


def test_tasks_are_shared_out_and_errors_come_back(cluster):
    address, workers = cluster
    results = list(executor.run(lambda n: time.sleep(0.05) or (n, os.getpid()), range(12), scheduler=address))
    assert [n for n, _ in results] == list(range(12))
    assert {pid for _, pid in results} == {worker.pid for worker in workers}
    with pytest.raises(ValueError, match="invalid literal"):
        list(executor.run(int, ["1", "x"], scheduler=address))


def test_calls_equal_local_ones_through_a_stop_and_a_killed_worker(cluster, simulated, tmp_path):
    address, workers = cluster
    options = vars(simulated) | {"min_probability": 0, "chunk": 1000}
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
