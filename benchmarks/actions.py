"""Every table, page, choice and command that reads results: `python -m benchmarks.actions RESULTS [PART ...]`.

It lists the slowest of each, beside a baseline: the smallest table, the plainest page, or importing pandas.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from playwright.sync_api import Locator, Page

import firemap
from benchmarks.common import seconds
from firemap.exports.catalogue import TABLES
from tests.browser.driver import chromium, server, settle

Timings = Iterator[tuple[str, float]]
SLOWEST = 12
# From the next click until the script has run, and a frame is painted. Zero if it does not run.
RUN = """() => { window.took = new Promise((resolve) => addEventListener("pointerup", () => {
    const began = performance.now(), app = document.querySelector(".stApp");
    let ended = began, running = false;
    const check = () => {
        const now = performance.now(), was = running;
        running = app.dataset.testScriptState !== "notRunning";
        if (running || was) ended = now;
        now - ended > 400 ? resolve((ended - began) / 1000) : requestAnimationFrame(check);
    };
    check();
}, { capture: true, once: true })) }"""


def tables(folder: Path) -> Timings:
    """Each from newly opened results, so that only the imports are at hand."""

    def make(name: str) -> None:
        firemap.table(folder, name, **{"cell": 0} if name in ("reasons", "cell_season") else {})

    for name in ("audit", *TABLES):
        with suppress(firemap.InputError):
            yield name, seconds(partial(make, name), 1 if name != "audit" else 3)


def commands(folder: Path) -> Timings:
    def run(*words: object) -> Callable[[], object]:
        return partial(subprocess.run, [sys.executable, *map(str, words)], check=True, capture_output=True)

    yield "import pandas", seconds(run("-c", "import pandas"), 3)
    with tempfile.TemporaryDirectory() as out:
        exports = [("zones", "csv"), ("day", "tif"), ("day", "gpkg"), ("leaderboard", "csv"), ("daily_totals", "csv")]
        for command, *rest in (
            ("score",),
            ("briefing", "--out", f"{out}/a.html"),
            *(("export", table, "--out", f"{out}/a.{ending}") for table, ending in exports),
        ):
            yield " ".join([command, *rest]).replace(out, ""), seconds(run("-m", "firemap", command, folder, *rest), 1)


def pages(folder: Path) -> Timings:
    with chromium() as browser, server(sys.executable, "-m", "firemap", "serve", folder) as address:
        page = browser.new_page(viewport={"width": 1440, "height": 2400})
        page.set_default_timeout(120_000)
        page.goto(f"{address}/data")
        links = page.get_by_test_id("stPageLink-NavLink")
        links.first.wait_for()
        time.sleep(5)
        titles = [title.splitlines()[-1] for title in links.all_inner_texts() if "New study" not in title]
        for title in titles[-1:] + titles:
            yield title, _clicked(page, links.filter(has=page.get_by_text(title, exact=True)))
            yield from ((f"{title}: {choice}", took) for choice, took in _choices(page))
            assert not page.get_by_test_id("stException").count()


def _clicked(page: Page, target: Locator) -> float:
    settle(page)
    page.evaluate(RUN)
    target.click()
    return page.evaluate("took")


def _choices(page: Page) -> Timings:
    """Each of a page's buttons and switches, and one other option of each of its lists."""
    main, done = page.get_by_test_id("stMain"), set[str]()
    kinds = "[role=combobox], [role=radio], [role=tab], [data-testid=stCheckbox] label, details > summary"
    names = "all => all.map(own => own.offsetParent && !own.disabled && (own.ariaLabel || own.innerText.trim()))"
    while left := [
        (n, own) for n, own in enumerate(main.locator(kinds).evaluate_all(names)) if own and own not in done
    ]:
        control, name = main.locator(kinds).nth(left[0][0]), left[0][1]
        done.add(name)
        if control.get_attribute("role") == "combobox":
            control.click()
            page.wait_for_timeout(200)
            if not (control := page.get_by_role("option", selected=False).last).count():
                page.keyboard.press("Escape")
                continue
        yield name.splitlines()[-1], _clicked(page, control)
        page.keyboard.press("Escape")


def main(folder: str, *parts: str) -> None:
    for part in (tables, commands, pages):
        if part.__name__ in parts or not parts:
            (_, baseline), *timings = part(Path(folder))
            times = [took for _, took in timings]
            print(f"{len(times)} {part.__name__}: median {statistics.median(times):.2f} s, baseline {baseline:.3f} s")
            for name, took in sorted(timings, key=lambda timing: -timing[1])[:SLOWEST]:
                print(f"  {took:6.2f} s, {took / baseline:5.1f}x: {name}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
