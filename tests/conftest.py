import os
import shutil
from pathlib import Path

import pytest

pytest_plugins = ["tests.uploads"]

SHARED = Path(__file__).resolve().parents[2] / "shared"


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


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Run side by side, a folder's tests stay in one process: they share servers and compiled models."""
    for item in items:
        item.add_marker(pytest.mark.xdist_group(item.path.parent.name))


def pytest_make_parametrize_id(val, argname):
    """Bytes name no test: gzip and zip put the time in theirs, and all processes must agree on the names."""
    return argname if isinstance(val, bytes) else None
