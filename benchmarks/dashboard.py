"""The dashboard: its first page and uploads in Chromium, and each control on the server."""

import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.common import DATA, print_table
from tests.browser import driver, wire

OPEN = "Or a file on the server"
SAMPLE_TABS = ["Why this call", "Why not another", "What if", "Is it typical", "MSI", "What was read"]
COHORT_TABS = ["Calls", "Map", "Oncoplot"]
RESEARCH = {
    "clusters": (
        [
            "class=LUAD",
            "class=COAD&fold=2",
            "k=10",
            "heights=Bits",
            "model=tumor-type&bag=locus",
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
    drawn = sizes[sizes < 500].sample(10_000, replace=True, random_state=0).index
    names = pd.Series([f"tumor{number}" for number in range(len(drawn))], drawn, name="name")
    cohort = table.join(names, on="Tumor_Sample_Barcode", how="inner")
    cohort.assign(Tumor_Sample_Barcode=cohort.pop("name")).to_parquet(folder / "cohort.parquet", index=False)


def _drawn(page: Any, heading: str) -> None:
    """Polled closely: a locator's own waiting backs off to half a second."""
    page.wait_for_function(
        """name => document.querySelector('h3')?.textContent.startsWith(name)
            && document.querySelector('.st-key-figure-spectrum:not([data-stale=true]) .barlayer .point')""",
        arg=heading,
        polling=30,
    )


def in_browser(browser: Any, server: driver.Server, start: float) -> Iterator[list[str]]:
    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        page = context.new_page()
        page.goto(server.url)
        page.wait_for_function("document.querySelector('.st-key-call h2')", polling=50)
        yield ["From `genomil app` to the first page's answer", f"{time.perf_counter() - start:.1f} s", ""]
        _drawn(page, "Simulated")
        yield ["From `genomil app` to its figures too", f"{time.perf_counter() - start:.1f} s", "4 s"]
        driver.upload(page, server.data_dir / "exome.maf")
        _drawn(page, "exome")
        yield [
            "From `genomil app` to a first upload's explanation",
            f"{time.perf_counter() - start:.1f} s",
            "",
        ]
        for name, words, target in ("exome", "200 mutations", "1 s"), ("large", "20,000 mutations", "3 s"):
            times, maf = [], (server.data_dir / f"{name}.maf").read_bytes()
            for again in range(3):
                driver.settle(page)
                file = f"{name}.maf", maf.replace(name.encode(), f"{name}{again}".encode())
                begun = time.perf_counter()
                driver.upload(page, file)
                _drawn(page, f"{name}{again}")
                times.append(time.perf_counter() - begun)
            yield [f"Upload to explanation, {words}", f"{statistics.median(times):.2f} s", target]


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
        start = time.perf_counter()
        with driver.serving(Path(folder), stdout=subprocess.DEVNULL) as server:
            print_table(["In Chromium", "Time", "Target"], in_browser(browser, server, start))
            rows = chain(on_server(server), research_pages(server))
            print_table(["On the server", "Median", "Slowest", "Largest message"], rows)


if __name__ == "__main__":
    main()
