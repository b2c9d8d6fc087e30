"""Retake the docs' pictures: `python -m scripts.take_screenshot`. It needs Chromium on the path."""

import shutil
import tempfile
from pathlib import Path

from tests.browser import driver

IMAGES = Path(__file__).resolve().parents[1] / "docs" / "images"


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        driver.serving(folder) as server,
        driver.chromium(shutil.which("chromium")) as browser,
        driver.visiting(browser, server.url, height=900) as page,
    ):
        page.get_by_text("Tumors like this one").wait_for()
        page.screenshot(path=IMAGES / "sample.png")
        report = driver.download(page, page.get_by_role("button", name="Report"))
        with browser.new_page(viewport={"width": 960, "height": 600}) as paper:
            paper.set_content(report.decode())
            paper.screenshot(path=IMAGES / "report.png", full_page=True)


if __name__ == "__main__":
    main()
