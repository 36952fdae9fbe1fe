"""Every table, page, choice and command that reads results: `python -m benchmarks.actions [RESULTS [PART ...]]`.

It lists the slowest of each, beside a baseline: the smallest table, the plainest page, or importing pandas.
By default it takes the demo.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Generator
from contextlib import closing, suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import Locator, Page

import firemap
from benchmarks.common import DEMO, seconds, sized
from benchmarks.map import new_page
from firemap.exports.catalogue import every_table
from tests.browser.driver import chromium, server, settle, unfold_menu


class Timing(NamedTuple):
    name: str
    seconds: float


Timings = Generator[Timing, None, None]  # the baseline comes first
MOST_TIMINGS = sized(None, 4)  # of each part
SLOWEST = 12
WARM_UP_SECONDS = sized(5, 0)
TABLES_OF_A_CELL = ("reasons", "cell_season")
EXPORTS = [("zones", "csv"), ("day", "tif"), ("day", "gpkg"), ("leaderboard", "csv"), ("daily_totals", "csv")]
CONTROLS = "[role=combobox], [role=radio], [role=tab], [data-testid=stCheckbox] label, details > summary"
# The name of each control, or a false value if it is hidden or disabled.
CONTROL_NAMES = """controls => controls.map(
    control => control.offsetParent && !control.disabled && (control.ariaLabel || control.innerText.trim()))"""
# From the next click until the script has run, and a frame is painted. Zero if it does not run.
STOPWATCH = """() => { window.took = new Promise((resolve) => addEventListener("pointerup", () => {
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
    yield Timing("audit", seconds(partial(firemap.table, folder, "audit"), 3))
    for name in every_table():
        choices = {"cell": 0} if name in TABLES_OF_A_CELL else {}
        with suppress(firemap.InputError):  # the table of an analysis that the study lacks
            yield Timing(name, seconds(partial(firemap.table, folder, name, **choices), 1))


def commands(folder: Path) -> Timings:
    def run_python(*words: object) -> None:
        subprocess.run([sys.executable, *map(str, words)], check=True, capture_output=True)

    def time_command(name: str, command: str, *arguments: object) -> Timing:
        return Timing(name, seconds(partial(run_python, "-m", "firemap", command, folder, *arguments), 1))

    yield Timing("import pandas", seconds(partial(run_python, "-c", "import pandas"), 3))
    yield time_command("score", "score")
    with tempfile.TemporaryDirectory() as out:
        yield time_command("briefing", "briefing", "--out", Path(out, "briefing.html"))
        for table, ending in EXPORTS:
            yield time_command(f"export {table} as {ending}", "export", table, "--out", Path(out, f"{table}.{ending}"))


def pages(folder: Path) -> Timings:
    with chromium() as browser, server(sys.executable, "-m", "firemap", "serve", folder) as address:
        page = new_page(browser, height=2400)
        page.goto(f"{address}/data")
        links = page.get_by_test_id("stPageLink-NavLink")
        links.first.wait_for()
        time.sleep(WARM_UP_SECONDS)
        unfold_menu(page)
        titles = [title.splitlines()[-1] for title in links.all_inner_texts() if "New study" not in title]
        plainest = titles[-1]
        for title in [plainest, *titles]:
            unfold_menu(page)
            took = _time_click(page, links.filter(has=page.get_by_text(title, exact=True)))
            yield Timing(title, took)
            for choice in _choices(page):
                yield Timing(f"{title}: {choice.name}", choice.seconds)


def _time_click(page: Page, target: Locator) -> float:
    settle(page)
    page.evaluate(STOPWATCH)
    target.click()
    took = page.evaluate("took")
    assert not page.get_by_test_id("stException").count()
    return took


def _choices(page: Page) -> Timings:
    """Each of a page's buttons and switches, and one other option of each of its lists."""
    controls = page.get_by_test_id("stMain").locator(CONTROLS)
    tried: set[str] = set()
    while True:
        names = controls.evaluate_all(CONTROL_NAMES)  # anew, since a choice may bring further controls
        name = next((name for name in names if name and name not in tried), None)
        if name is None:
            return
        tried.add(name)
        target = controls.nth(names.index(name))
        if target.get_attribute("role") == "combobox":
            target.click()
            page.wait_for_timeout(200)
            target = page.get_by_role("option", selected=False).last
        if target.count():
            yield Timing(name.splitlines()[-1], _time_click(page, target))
        page.keyboard.press("Escape")


def print_slowest(part: str, baseline: Timing, timings: list[Timing]) -> None:
    median = statistics.median(timing.seconds for timing in timings)
    print(f"{len(timings)} {part}: median {median:.2f} s, baseline {baseline.seconds:.3f} s")
    for timing in sorted(timings, key=lambda timing: -timing.seconds)[:SLOWEST]:
        multiple = f"{timing.seconds / baseline.seconds:5.1f}x" if baseline.seconds else "     ?"
        print(f"  {timing.seconds:6.2f} s, {multiple}: {timing.name}", flush=True)


def main(folder: str | Path = DEMO, *chosen_parts: str) -> None:
    parts = {"tables": tables, "commands": commands, "pages": pages}
    for name in chosen_parts or parts:
        with closing(parts[name](Path(folder))) as all_timings:
            baseline, *timings = islice(all_timings, MOST_TIMINGS)
        print_slowest(name, baseline, timings)


if __name__ == "__main__":
    main(*sys.argv[1:])
