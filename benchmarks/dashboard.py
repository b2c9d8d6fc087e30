"""The dashboard: its first page and uploads in Chromium, and each control on the server."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd
import psutil

from benchmarks.common import DATA, print_table
from tests.browser import driver, wire

OPEN = "Or a file on the server"
SAMPLE_TABS = ["Why this call", "Why not another", "What if", "Is it typical", "MSI", "What was read"]
COHORT_TABS = ["Calls", "Map", "Oncoplot"]
TYPED = ["KRAS G12D", "TP53 R175H", "CDKN2A deletion", "SMAD4 R361H", "ERBB2 amp", "APC R1450*"]
BARS = ".barlayer .point"
PLAIN = """import plotly.graph_objects as go, streamlit as st
st.subheader("Plain")
st.plotly_chart(go.Figure(go.Bar(y=[1, 2])))
"""
LAUNCH = (
    "import sys; from streamlit.web import cli; "
    "cli.main(['run', sys.argv[1], '--server.port', sys.argv[3], '--server.headless=true', "
    "'--server.address=127.0.0.1', '--browser.gatherUsageStats=false'])"
)
RESEARCH = {
    "clusters": (
        [
            "class=LUAD",
            "class=COAD&fold=2",
            "k=10",
            "heights=Bits",
            "model=sequence",
            "model=msi",
        ],
        ["Each head's top 5%", "Repeats"],
    ),
    "genome": (
        ["class=SKCM", "fold=2", "model=genes"],
        ["Embeddings", "Attention and mutation count", "Bins and genes"],
    ),
    "folds": (
        ["fold=2", "model=genes"],
        ["Models side by side", "Classes", "Confusion", "Learning curves", "Do the folds agree?"],
    ),
    "variants": ([], ["Accuracy", "Mean attention", "Sites"]),
    "models": (["model=msi"], ["Train your own"]),
}
"""For each page: the controls to change, which live in its address, and the tabs to open."""


def write_inputs(folder: Path) -> None:
    """Real mutations under new names, so that all five folds score them."""
    table = pd.read_parquet(DATA / "tcga" / "gdc.parquet")
    sizes = table["Tumor_Sample_Barcode"].value_counts()
    exome = table[table["Tumor_Sample_Barcode"] == (sizes - 200).abs().idxmin()]
    for name, rows in {"exome": exome, "large": table.sample(20_000, random_state=0)}.items():
        rows.assign(Tumor_Sample_Barcode=name).to_csv(folder / f"{name}.maf", sep="\t", index=False)
    table.sample(500_000, random_state=0).assign(Tumor_Sample_Barcode="huge").to_parquet(
        folder / "huge.parquet"
    )
    drawn = sizes[sizes < 500].sample(10_000, replace=True, random_state=0).index
    names = pd.Series([f"tumor{number}" for number in range(len(drawn))], drawn, name="name")
    cohort = table.join(names, on="Tumor_Sample_Barcode", how="inner")
    cohort.assign(Tumor_Sample_Barcode=cohort.pop("name")).to_parquet(folder / "cohort.parquet", index=False)


def _drawn(page: Any, heading: str, what: str = ".case .ruled") -> None:
    """Polled closely: a locator's own waiting backs off to half a second."""
    page.wait_for_function(
        """([name, what]) => document.querySelector('h3')?.textContent.startsWith(name)
            && document.querySelector(what) && !document.querySelector('[data-stale=true]')""",
        arg=[heading, what],
        polling=30,
    )


def _plain_page(browser: Any, folder: Path) -> float:
    """Seconds from starting Streamlit to one Plotly chart."""
    (folder / "plain.py").write_text(PLAIN, encoding="utf-8")
    command = sys.executable, "-c", LAUNCH, str(folder / "plain.py")
    start = time.perf_counter()
    with (
        driver.serving(folder, command=command, stdout=subprocess.DEVNULL) as server,
        browser.new_page() as page,
    ):
        page.goto(server.url)
        _drawn(page, "Plain", BARS)
        return time.perf_counter() - start


def _first_upload(browser: Any, folder: Path) -> list[float]:
    """Seconds from `genomil app` to the first page, to an upload's answer, and to its Plotly figures."""
    marks = [time.perf_counter()]
    with driver.serving(folder, stdout=subprocess.DEVNULL) as server, browser.new_page() as page:
        page.goto(server.url)
        _drawn(page, "Simulated")
        marks.append(time.perf_counter())
        driver.upload(page, folder / "exome.maf")
        _drawn(page, "exome")
        marks.append(time.perf_counter())
        page.get_by_role("tab", name="Why not another").click()
        _drawn(page, "exome", BARS)
        marks.append(time.perf_counter())
    return [mark - marks[0] for mark in marks[1:]]


def from_the_start(browser: Any, folder: Path) -> Iterator[list[str]]:
    runs = [[_plain_page(browser, folder), *_first_upload(browser, folder)] for _ in range(3)]
    plain, *ours = map(statistics.median, zip(*runs, strict=True))
    yield ["A Streamlit page with one Plotly chart", f"{plain:.1f} s", ""]
    steps = "the first page", "an upload's answer and table of evidence", "its charts, on the next tab"
    for step, seconds in zip(steps, ours, strict=True):
        yield [f"From `genomil app` to {step}", f"{seconds:.1f} s", f"{seconds / plain:.1f}"]


def uploads(browser: Any, server: driver.Server) -> Iterator[list[str]]:
    with driver.visiting(browser, server.url) as page:
        for name, words in ("exome", "200 mutations"), ("large", "20,000 mutations"):
            times, maf = [], (server.data_dir / f"{name}.maf").read_bytes()
            for again in range(3):
                driver.settle(page)
                file = f"{name}.maf", maf.replace(name.encode(), f"{name}{again}".encode())
                begun = time.perf_counter()
                driver.upload(page, file)
                _drawn(page, f"{name}{again}")
                times.append(time.perf_counter() - begun)
            yield [f"Upload to explanation, {words}", f"{statistics.median(times):.2f} s"]


def _open(server: driver.Server, file: str) -> float:
    with wire.session(server) as session:
        return session.run().run("", OPEN, file).seconds


def shared(server: driver.Server) -> Iterator[list[str]]:
    yield ["Opening an exome", f"{_open(server, 'exome.maf'):.2f} s"]
    with ThreadPoolExecutor(1) as other:
        long, waits = other.submit(_open, server, "huge.parquet"), []
        while not long.done():
            waits.append(_open(server, "exome.maf"))
    yield ["The slowest such, while another visitor opens 500,000 mutations", f"{max(waits):.2f} s"]
    yield ["Opening those 500,000", f"{long.result():.1f} s"]


def memory(folder: Path) -> list[str]:
    """The server's, after each twenty sessions that came, opened an exome and went."""
    brief, sizes = os.environ | {"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "2"}, []
    with driver.serving(folder, stdout=subprocess.DEVNULL, env=brief) as server:
        for _ in range(5):
            with ThreadPoolExecutor(20) as visitors:
                list(visitors.map(partial(_open, server), ["exome.maf"] * 20))
            time.sleep(5)
            sizes.append(psutil.Process(server.process.pid).memory_info().rss / 2**20)
    return ["The server's MB, after each twenty sessions", ", ".join(f"{size:.0f}" for size in sizes)]


def _row(words: str, session: wire.Session, steps: list[tuple]) -> list[str]:
    runs = [(session.run(*step).seconds, session.largest) for step in steps]
    times, sizes = zip(*runs, strict=True)
    return [words, f"{statistics.median(times):.2f} s", f"{max(times):.2f} s", f"{max(sizes) / 1e6:.2f} MB"]


def on_server(server: driver.Server) -> Iterator[list[str]]:
    with wire.session(server) as session:
        for name, words in ("exome", "200 mutations"), ("large", "20,000 mutations"):
            session.run().run("", OPEN, f"{name}.maf")
            tabs = [("", "Tabs", tab) for tab in SAMPLE_TABS]
            yield _row(f"Sample, {words}: each tab", session, tabs)
            session.run("", "Tabs", "What if")
            edits: list[tuple] = [("", "Untick the strongest", True)] * 3
            edits += [("", "Lowest allele", floor) for floor in (3, 6)]
            yield _row(f"Sample, {words}: what if", session, edits)
            session.run("", "Tabs", SAMPLE_TABS[0])
            yield _row(f"Sample, {words}: sex", session, [("", "Sex", sex) for sex in ("male", "female")])
        lists = [("", "Type the alterations", ", ".join(TYPED[: count + 1])) for count in range(len(TYPED))]
        session.run("", "Close and delete", True).run(*lists[0])
        yield _row("Sample, a typed list: one more variant", session, lists[1:])
        session.run("cohort")
        yield _row(
            "Cohort, 10,000 tumors: reading and scoring", session, [("cohort", OPEN, "cohort.parquet")]
        )
        tabs = [("cohort", "Tabs", tab) for tab in COHORT_TABS]
        yield _row("Cohort: each tab, first time", session, tabs)
        yield _row("Cohort: each tab, again", session, tabs)
        session.run()
        yield _row(
            "Sample: another of the 10,000", session, [("", "Sample (of", f"tumor{n}") for n in (1, 2, 3)]
        )


def research_pages(server: driver.Server) -> Iterator[list[str]]:
    with wire.session(server) as session:
        for page, (changes, tabs) in RESEARCH.items():
            yield _row(f"{page.title()}: opening it", session, [(page,)])
            steps: list[tuple] = [(f"{page}?{change}",) for change in changes]
            yield _row(
                f"{page.title()}: each control", session, steps + [(page, "Tabs", tab) for tab in tabs]
            )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, driver.chromium(shutil.which("chromium")) as browser:
        write_inputs(Path(folder))
        print_table(["In Chromium", "Time", "Times the plain page"], from_the_start(browser, Path(folder)))
        with driver.serving(Path(folder), stdout=subprocess.DEVNULL) as server:
            print_table(["In Chromium, once started", "Time"], uploads(browser, server))
            rows = chain(on_server(server), research_pages(server))
            print_table(["On the server", "Median", "Slowest", "Largest message"], rows)
            print_table(["Shared by visitors", ""], [*shared(server), memory(Path(folder))])


if __name__ == "__main__":
    main()
