"""The manual's pictures, from the demo: `python -m docs.pictures [RESULTS]`.

With the results of `examples/chile.toml`, it also takes the README's picture of a real region.
"""

import io
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page

import firemap
from tests.browser import driver

IMAGES = Path(__file__).with_name("images")
WINDOW = {"width": 1440, "height": 900}
DRAWN = ".js-plotly-plot, .st-key-pane_left iframe"
PAINTING_MS = 2500  # labels and charts are drawn after the page has run
OF_THE_DEMO = {
    "briefing": "/",
    "totals": "/totals?season=2025",
    "evidence": "/evidence?cause=human",
    "scores": "/scores",
}
OF_CHILE = {"map": "/map?date=2017-01-26&at=-36.9,-72.5,8"}


def save(png: bytes, name: str) -> None:
    """With a palette, a picture is a third of the size."""
    picture = Image.open(io.BytesIO(png)).convert("RGB")
    picture.quantize(method=Image.Quantize.FASTOCTREE).save(IMAGES / f"{name}.png", optimize=True)


def of_pages(page: Page, folder: Path, paths: dict[str, str]) -> None:
    with driver.server(sys.executable, "-m", "firemap", "serve", folder) as address:
        for name, path in paths.items():
            page.goto(address + path)
            page.locator(DRAWN).first.wait_for()
            driver.settle(page)
            page.wait_for_timeout(PAINTING_MS)
            save(page.screenshot(), name)


def of_files(page: Page, results: firemap.Results, scratch: Path) -> None:
    firemap.review(results, scratch / "review.html")
    page.goto((scratch / "review.html").as_uri())
    page.get_by_role("link", name="Scores").click()
    save(page.screenshot(), "review")

    firemap.briefing(results, scratch / "briefing.pdf")
    first_page = subprocess.check_output(["pdftoppm", "-png", "-r", "110", "-singlefile", scratch / "briefing.pdf"])
    save(first_page, "sheet")


def main(chile: str | None = None) -> None:
    demo = firemap.open_demo()
    with driver.chromium() as browser, tempfile.TemporaryDirectory() as scratch:
        page = browser.new_page(viewport=WINDOW)
        of_pages(page, demo.folder, OF_THE_DEMO)
        of_files(page, demo, Path(scratch))
        if chile:
            of_pages(page, Path(chile), OF_CHILE)


if __name__ == "__main__":
    main(*sys.argv[1:])
