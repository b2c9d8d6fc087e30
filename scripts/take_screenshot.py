"""Retake the README's screenshot: `python -m scripts.take_screenshot`. It needs Chromium on the path."""

import shutil
import tempfile
from pathlib import Path

from tests.browser import driver

IMAGE = Path(__file__).resolve().parents[1] / "docs" / "images" / "sample.png"


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        driver.serving(folder) as server,
        driver.chromium(shutil.which("chromium")) as browser,
        driver.visiting(browser, server.url, height=1000) as page,
    ):
        page.locator(".st-key-figure-strongest-mutations .barlayer .point").first.wait_for()
        page.screenshot(path=IMAGE)


if __name__ == "__main__":
    main()
