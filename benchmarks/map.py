"""The map in Chromium, from a key press or click to the next painted frame. Give results to time those."""

import os
import statistics
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from playwright.sync_api import Page

import firemap
from benchmarks.common import report, square_study
from firemap.analyses.occurrence.naming import model_name
from firemap.store.results import Results
from tests.browser.driver import Map, chromium, server, settle

BASELINE = (sys.executable, "-m", "streamlit", "run", Path(__file__).with_name("baselines") / "feature_group.py")
# Starts a clock at the next key press or click, and stops it after the frame in which `state` changed.
STOPWATCH = """() => {
    const frame = document.querySelector("iframe")?.contentWindow ?? window, state = () => %s, before = state();
    let began;
    for (const target of [window, frame]) for (const name of ["keydown", "pointerup"]) {
        target.addEventListener(name, () => (began ??= performance.now()), { capture: true, once: true });
    }
    window.took = new Promise((resolve, reject) => {
        setTimeout(reject, 30000, new Error("the page did not change"));
        const check = () => state() === before
            ? requestAnimationFrame(check) : setTimeout(() => resolve((performance.now() - began) / 1000));
        check();
    });
}"""
CELL, SHOWN = "document.querySelector('th').textContent", "frame.map_div.getContainer().dataset.shows"
DAYS_IN_THREE_SECONDS = """async (map) => {
    const seen = new Set(), end = performance.now() + 3000;
    while (performance.now() < end) seen.add(await new Promise(requestAnimationFrame) && map.dataset.day);
    return seen.size;
}"""


def timed(page: Page, state: str, action: Callable[[], None]) -> float:
    page.wait_for_timeout(600)
    settle(page)
    page.evaluate(STOPWATCH % state)
    action()
    return page.evaluate("took")


def baseline_step(page: Page, results: Results) -> float:
    with server(*BASELINE, port_option="--server.port", env=os.environ | {"RESULTS": str(results.folder)}) as address:
        page.goto(address)
        page.wait_for_function("document.querySelector('iframe')?.contentWindow.feature_group?.length", timeout=120_000)
        page.get_by_role("button", name="Next day").focus()
        state = "frame.feature_group.at(-1)"
        return statistics.median(timed(page, state, partial(page.keyboard.press, "Enter")) for _ in range(7))


def measure(page: Page, results: Results) -> None:
    cells, baseline = results.table("cells"), baseline_step(page, results)
    print(f"{len(cells):,} cells")
    with server(sys.executable, "-m", "firemap", "serve", results.folder) as address:
        page.goto(f"{address}/map?date={results.test_seasons[0]}-05-01&model={results.models[-1]}")
        shown = Map(page)
        shown.slider.focus()
        step = partial(page.keyboard.press, "ArrowRight")
        steps = [timed(page, "frame.map_div.getContainer().dataset.day", step) for _ in range(15)]
        report("  Next day", statistics.median(steps), baseline, "goal 15x")

        shown.frame.get_by_role("combobox").select_option("Fast")
        shown.frame.get_by_role("button", name="Play").click()
        print(f"  Play: {shown.element.evaluate(DAYS_IN_THREE_SECONDS) / 3:.0f} days painted a second (goal 30)")
        shown.slider.press("End")

        clicks = []
        for cell in cells.sample(9, random_state=1).itertuples():
            click = partial(shown.element.click, position=shown.point(cell.lat, cell.lon))
            clicks.append(timed(page, CELL, click))
        report("  Click to panel", statistics.median(clicks), baseline, "goal 1x")

        switches, unseen = [], len(results.models) - 1
        for model in list(map(model_name, results.models)) * 2:
            page.get_by_role("combobox", name="Model").click()
            choose = page.get_by_role("option", name=model, exact=True).click
            switches.append(timed(page, SHOWN, choose))
        report("  Switch to a model not yet seen", statistics.median(switches[:unseen]), baseline, "goal 1x")
        report("  Switch back to one", statistics.median(switches[unseen:]), baseline, "goal 1x")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        made_up = (square_study(Path(folder, str(cells)), cells, test_seasons=1) for cells in (2600, 25_000))
        for results in map(firemap.open_results, sys.argv[1:]) if sys.argv[1:] else made_up:
            with browser.new_page(viewport={"width": 1440, "height": 900}) as page:
                measure(page, results)


if __name__ == "__main__":
    main()
