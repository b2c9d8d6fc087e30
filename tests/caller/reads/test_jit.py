import tempfile

import numba
import pytest

from genomil.caller.reads.jit import jit


def double(number):
    return 2 * number


@pytest.mark.parametrize(("mode", "cached"), [(0o700, True), (0o777, False)])
def test_a_read_only_install_and_home_leave_a_private_cache_or_none(tmp_path, monkeypatch, mode, cached):
    mkdir = type(tmp_path).mkdir
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setattr(numba.config, "CACHE_LOCATOR_CLASSES", "UserProvidedCacheLocator")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(type(tmp_path), "mkdir", lambda path, *_, **__: mkdir(path) or path.chmod(mode))
    assert jit()(double)(4) == 8 and any(tmp_path.rglob("*.nbi")) == cached


def test_a_cache_that_other_code_left_is_not_read(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    jit()(double)(4)
    [index] = tmp_path.rglob("*.nbi")
    index.write_bytes(b"of an earlier release")
    monkeypatch.setattr("genomil.caller.reads.jit._SOURCES", 0)
    assert jit()(double)(4) == 8
