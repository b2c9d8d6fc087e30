"""Start the app and use it in Chromium, as a visitor does. The benchmark and the screenshots use this too."""

import io
import os
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import expect, sync_playwright

GENOMIL = Path(sys.executable).with_name("genomil")
PATIENCE = 180_000
NO_FIGURES = "?view=What+was+read"
"""The Sample page's quickest tab: loading Plotly takes the browser seconds."""
QUIET = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]
expect.set_options(timeout=PATIENCE)


class Server(NamedTuple):
    url: str
    data_dir: Path
    process: subprocess.Popen


@contextmanager
def serving(data_dir, *options, command=(GENOMIL, "app"), **popen):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    flags = ["--port", str(port), "--data-dir", data_dir, "--no-browser", *options]
    with subprocess.Popen([*command, *flags], process_group=0, **popen) as process:
        try:
            while True:
                assert process.poll() is None, "the app ended"
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.05)
            yield Server(f"http://127.0.0.1:{port}/", data_dir, process)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


@contextmanager
def chromium(path):
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path, args=QUIET) as it:
        yield it


@contextmanager
def visiting(browser, url, *, theme="light", width=1366, height=900):
    """A new session. Requests to any other host are stopped, and are a failure."""
    home, strays = "/".join(url.split("/")[:3]), []
    with browser.new_context(
        viewport={"width": width, "height": height}, color_scheme=theme, reduced_motion="reduce"
    ) as context:
        context.set_default_timeout(PATIENCE)
        context.route(
            re.compile(f"^(?!{re.escape(home)}/)"),
            lambda route: (strays.append(route.request.url), route.abort()),
        )
        page = context.new_page()
        page.goto(url)
        page.get_by_text("For research, not diagnosis.").first.wait_for(state="attached")
        settle(page)
        yield page
        assert not strays, strays
        assert page.is_closed() or not page.get_by_test_id("stException").count()


def settle(page):
    """Wait until the page's script has run, and has stayed at rest for a moment."""
    page.evaluate("window.busyAt = performance.now()")
    page.wait_for_function(
        """() => {
            const busy = '[data-test-script-state]:not([data-test-script-state=notRunning]),'
                + '[data-stale=true], [data-testid=stSkeleton]';
            if (document.querySelector(busy)) window.busyAt = performance.now();
            return performance.now() - window.busyAt > 300;
        }""",
        polling=60,
    )


def choose(page, label, option):
    """Pick from a select box by typing the option's start."""
    box = page.get_by_role("combobox", name=label).first
    box.click()
    box.fill(option)
    page.get_by_role("option", name=option).first.click()
    settle(page)


def upload(page, *files, label="Mutation files"):
    """Files are paths, or (name, bytes). Follow with an `expect` of what they should bring."""
    pairs = [(file.name, file.read_bytes()) if isinstance(file, Path) else file for file in files]
    box = page.get_by_test_id("stFileUploader").filter(has_text=label).first
    box.locator("input[type=file]").set_input_files(
        [{"name": name, "mimeType": "application/octet-stream", "buffer": data} for name, data in pairs]
    )


def download(page, button):
    """The bytes that a button gives."""
    with page.expect_download() as started:
        button.click()
    return Path(started.value.path()).read_bytes()


def click_first_row(page, x):
    """In the page's one table. It is a canvas, and takes a click only where it has seen the pointer."""
    grid, place = page.locator(".dvn-scroller"), {"x": x, "y": 50}
    grid.hover(position=place)
    settle(page)
    grid.click(position=place)


def open_tab(page, name):
    page.get_by_role("tab", name=name, exact=True).click()
    settle(page)


def table_under(page, name):
    """The table that downloads with the figure or table of this name."""
    import pandas as pd

    button = page.locator(f".st-key-download-{name}-tsv").get_by_role("button").first
    return pd.read_csv(io.BytesIO(download(page, button)), sep="\t")


def go_to(page, name):
    """Open a page by the top bar, which keeps the session."""
    from genomil.dashboard.page import GROUPS, PAGES

    if group := next(group for group, pages in GROUPS.items() if name in pages):
        page.get_by_test_id("stTopNavSection").filter(has_text=group).locator("visible=true").last.click()
    page.locator("a:visible").filter(has_text=PAGES[name]).last.click()
    settle(page)
