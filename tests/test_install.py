"""Installed outside the checkout. The dependencies are borrowed from this environment."""

import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pandas as pd
import pytest

from genomil.core.paths import ROOT
from tests import tumors
from tests.browser import driver

UV = sys.executable, "-m", "uv", "--quiet"


def run(*command, cwd):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def install(source, home):
    """The files that it put in site-packages."""
    run(sys.executable, "-m", "venv", "--without-pip", home, cwd=home.parent)
    run(*UV, "pip", "install", "--no-deps", "--python", home, source, cwd=home.parent)
    (site,) = home.glob("lib/*/site-packages")
    files = {path.relative_to(site) for path in site.rglob("*") if path.is_file()}
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return {path for path in files if not path.parts[0].endswith(".dist-info")}


@pytest.fixture
def repository(tmp_path, program):
    """A repository of the working tree's package, so that uncommitted work is tested too."""
    git, copy = program("git"), tmp_path / "repository"
    junk = shutil.ignore_patterns("__pycache__", "*.partial")
    for name in "genomil", "pages", "assets", ".streamlit":
        shutil.copytree(ROOT / name, copy / name, ignore=junk)
    for name in "app.py", "pyproject.toml", "requirements.txt", "README.md", "LICENSE":
        shutil.copy(ROOT / name, copy)
    author = "-c", "user.name=test", "-c", "user.email=test@example.invalid"
    for step in ["init", "-q"], ["add", "."], ["commit", "-qm", "Copy"]:
        run(git, *author, *step, cwd=copy)
    return copy


def test_a_wheel_and_a_git_url_install_the_same_working_app(repository, tmp_path, program):
    run(*UV, "build", "--wheel", "--out-dir", tmp_path, cwd=repository)
    files = install(next(tmp_path.glob("*.whl")), tmp_path / "wheel")
    assert files == install(f"git+{repository.as_uri()}", tmp_path / "git")
    assert {path.parts[0] for path in files} == {"genomil"}
    assert Path("genomil/.streamlit/config.toml") in files
    shutil.rmtree(repository)

    run(tmp_path / "git/bin/genomil", "predict", tumors.maf("glioma"), "--out", "calls", cwd=tmp_path)
    assert pd.read_csv(tmp_path / "calls/predictions.tsv", sep="\t")["call"].tolist() == ["LGG"]

    app = tmp_path / "wheel/bin/genomil", "app"
    with driver.serving(tmp_path / "data", command=app, cwd=tmp_path) as server:
        visit = "from tests.test_install import first_page; import sys; first_page(*sys.argv[1:])"
        # A process can drive one Playwright, and the browser tests may hold this one's.
        run(sys.executable, "-c", visit, program("chromium"), server.url, cwd=ROOT)


def first_page(chromium, url):
    with driver.chromium(chromium) as browser, driver.visiting(browser, url) as page:
        driver.expect(page.locator(".st-key-call")).to_contain_text("Biliary tract carcinoma")
        assert b"FGFR2::BICC1" in driver.download(page, page.get_by_role("button", name="Report"))
