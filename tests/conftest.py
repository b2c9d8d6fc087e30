import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"
LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


def _missing(what):
    if os.environ.get("CI"):
        pytest.fail(f"CI must have {what}")
    pytest.skip(f"needs {what}")


@pytest.fixture(scope="session")
def data():
    """The folder of real public data."""
    if not (SHARED / "data").is_dir():
        _missing("../shared/data")
    return SHARED / "data"


@pytest.fixture(scope="session")
def program():
    """Gives the path of a program such as samtools or chromium."""
    return lambda name: shutil.which(name) or _missing(name)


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


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Run side by side, a folder's tests stay in one process: they share servers and compiled models."""
    for item in items:
        item.add_marker(pytest.mark.xdist_group(item.path.parent.name))


def pytest_make_parametrize_id(val, argname):
    """Bytes name no test: gzip and zip put the time in theirs, and all processes must agree on the names."""
    return argname if isinstance(val, bytes) else None
