"""Sessions apart, a killed worker, and a locked-down server reached by a direct link."""

import os
import re
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect

from tests import tumors
from tests.browser import driver, wire
from tests.browser.driver import NO_FIGURES, choose, go_to, open_tab, upload


def test_sessions_keep_their_own_files_even_of_one_name(visit):
    pages = {"Melanoma, cutaneous": visit(NO_FIGURES), "Lower-grade glioma": visit(NO_FIGURES)}
    for page, stem in zip(pages.values(), ("melanoma", "glioma"), strict=True):
        maf = tumors.maf(stem).read_bytes().replace(tumors.NAMES[stem].encode(), b"patient")
        upload(page, ("tumor.maf", maf))
    for call, page in pages.items():
        expect(page.locator(".st-key-call")).to_contain_text(call)
    first, second = pages.values()
    first.get_by_role("button", name="Close and delete").click()
    expect(first.get_by_text("Simulated: no patient's data")).to_be_visible()
    expect(first.get_by_text("tumor.maf")).to_have_count(0)
    choose(second, "Assay", "Exome")
    expect(second.get_by_text("Assay: exome or genome.")).to_be_visible()
    expect(second.get_by_text("SHA-256 of tumor.maf")).to_be_visible()


def test_twenty_sessions_at_once_get_their_own_answers(server):
    kinds = [("melanoma", "Melanoma, cutaneous"), ("glioma", "glioma"), ("panel", "Colorectal")]
    together = Barrier(20)

    def visitor(number):
        stem, call = kinds[number % 3]
        file = server.data_dir / f"visitor{number}.maf"
        file.write_text(tumors.maf(stem).read_text().replace(tumors.NAMES[stem], f"patient{number}"))
        with wire.session(server) as session:
            session.run("?view=What was read")
            together.wait(300)
            session.run("?view=What was read", "Or a file on the server", file.name)
        file.unlink()
        [answer] = re.findall("<h2.*?</h2>", "".join(part.body for part in session.of("html")), re.DOTALL)
        assert session.of("heading")[0].body == f"patient{number}" and call in answer

    with ThreadPoolExecutor(20) as visitors:
        list(visitors.map(visitor, range(20)))


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("locked")
    shutil.copy(tumors.maf("glioma"), folder)
    environment = os.environ | {"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "2"}
    with driver.serving(folder, "--allow", "none", env=environment) as server:
        yield server


def test_a_fresh_locked_server_by_direct_link_through_a_killed_worker(visit, locked):
    page = visit("models?view=Train+your+own", server=locked)
    expect(page.get_by_text("Training is off on this shared server")).to_be_visible()
    open_tab(page, "Add a model")
    expect(page.get_by_text("Adding and removing models is off")).to_be_visible()
    go_to(page, "sample")
    expect(page.locator(".st-key-call")).to_be_visible()
    expect(page.get_by_text("Or a file on the server")).to_have_count(0)

    app = psutil.Process(locked.process.pid)
    while not app.children():
        time.sleep(0.1)
    (worker,) = app.children()
    worker.suspend()
    # A tumor too large to be scored in the server itself.
    rows = tumors.maf("glioma").read_text(encoding="utf-8").splitlines()
    more = (
        pd.read_csv(tumors.maf("glioma"), sep="\t", comment="#")
        .iloc[[0] * 21_000]
        .assign(Start_Position=range(10**6, 10**6 + 210_000, 10))
    )
    more = more.assign(
        Reference_Allele="C", Tumor_Seq_Allele2="T", CONTEXT="", Variant_Classification="Intron"
    )
    upload(
        page,
        ("large.maf", ("\n".join(rows) + "\n" + more.to_csv(sep="\t", index=False, header=False)).encode()),
    )
    other = visit(NO_FIGURES, server=locked)
    upload(other, tumors.maf("melanoma"))
    expect(other.locator(".st-key-call")).to_contain_text("Melanoma, cutaneous")
    worker.kill()
    # If it was still loading, the call went to another worker, and none is lost.
    answer, again = (
        page.locator(".st-key-call").get_by_text("glioma"),
        page.get_by_role("button", name="Try again"),
    )
    expect(answer.or_(again).first).to_be_visible()
    if again.count():
        expect(page.get_by_text("The work stopped")).to_be_visible()
        again.click()
    expect(answer.first).to_be_visible()
    assert not any("tensorflow" in region.path for region in app.memory_maps())


def test_an_upload_never_reaches_the_disk_and_leaves_memory_once_its_tab_is_closed(visit, locked, tmp_path):
    page, app = visit(NO_FIGURES, server=locked), psutil.Process(locked.process.pid)
    (tmp_path / "scan.pdf").write_bytes(b"%PDF-1.7\n" + bytes(80 * 2**20))
    written = app.io_counters().write_chars
    page.locator("input[type=file]").set_input_files(tmp_path / "scan.pdf")
    expect(page.get_by_text("This file cannot be read")).to_be_visible()
    assert app.io_counters().write_chars - written < 20 * 2**20
    held = app.memory_info().rss
    page.close()
    for _ in range(300):
        if app.memory_info().rss < held - 60 * 2**20:
            return
        time.sleep(0.1)
    pytest.fail("the upload is still in memory")
