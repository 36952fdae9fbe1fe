"""The map in Chromium, from a key press or click to the next painted frame. Give results to time those."""

import os
import statistics
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from playwright.sync_api import Browser, Page, expect

import firemap
from benchmarks.common import FEWEST_CELLS, report, sized, square_study
from firemap.analyses.occurrence.naming import model_name
from firemap.store.results import Results
from tests.browser.driver import Map, chromium, server, settle

BASELINE = (sys.executable, "-m", "streamlit", "run", Path(__file__).with_name("baselines") / "feature_group.py")
CELL_COUNTS = sized([2600, 25_000], [FEWEST_CELLS])
BASELINE_STEPS = sized(7, 1)
STEPS = sized(15, 2)
CLICKS = sized(9, 2)
PATIENCE_MS = 120_000
PLAY_SECONDS = sized(3, 0.5)
# Starts a clock at the next key press or click, and stops it after the frame in which `state` changed.
STOPWATCH = """() => {
    const frame = document.querySelector("iframe")?.contentWindow ?? window, state = () => %s, before = state();
    let began;
    for (const target of [window, frame]) for (const name of ["keydown", "pointerup"]) {
        target.addEventListener(name, () => (began ??= performance.now()), { capture: true, once: true });
    }
    window.took = new Promise((resolve, reject) => {
        setTimeout(reject, 30000, new Error("the page did not change"));
        const check = () => (state() ?? before) === before
            ? requestAnimationFrame(check) : setTimeout(() => resolve((performance.now() - began) / 1000));
        check();
    });
}"""
IS_CLICKABLE = """(_, { x, y }) =>
    pane.cellAt({ x, y }) >= 0 && !document.elementFromPoint(x, y).closest(".leaflet-control, .search, .day-slider")"""
# The states that an action changes. A table is missing for a moment while another takes its place.
CELL = "document.querySelector('th')?.textContent"
SHOWN = "frame.map_div.getContainer().dataset.shows"
DAY = "frame.map_div.getContainer().dataset.day"
BASELINE_LAYER = "frame.feature_group.at(-1)"
COUNT_PAINTED_DAYS = """async (map, seconds) => {
    const seen = new Set(), end = performance.now() + 1000 * seconds;
    while (performance.now() < end) seen.add(await new Promise(requestAnimationFrame) && map.dataset.day);
    return seen.size;
}"""


def new_page(browser: Browser, width: int = 1440, height: int = 900) -> Page:
    """One that waits long: on a slow machine a benchmark should give slow figures, and not fail."""
    expect.set_options(timeout=PATIENCE_MS)
    page = browser.new_page(viewport={"width": width, "height": height})
    page.set_default_timeout(PATIENCE_MS)
    return page


def timed(page: Page, state: str, action: Callable[[], None]) -> float:
    """The seconds from `action` to the frame in which the JavaScript expression `state` has changed."""
    page.wait_for_timeout(600)
    settle(page)
    page.evaluate(STOPWATCH % state)
    action()
    return page.evaluate("took")


def time_baseline_step(page: Page, results: Results) -> float:
    with server(*BASELINE, port_option="--server.port", env=os.environ | {"RESULTS": str(results.folder)}) as address:
        page.goto(address)
        page.wait_for_function("document.querySelector('iframe')?.contentWindow.feature_group?.length")
        page.get_by_role("button", name="Next day").focus()
        step = partial(page.keyboard.press, "Enter")
        return statistics.median(timed(page, BASELINE_LAYER, step) for _ in range(BASELINE_STEPS))


def time_step(shown: Map) -> float:
    shown.slider.focus()
    step = partial(shown.page.keyboard.press, "ArrowRight")
    return statistics.median(timed(shown.page, DAY, step) for _ in range(STEPS))


def days_played_a_second(shown: Map) -> float:
    shown.frame.get_by_role("combobox", name="Speed of play").select_option("Fast")
    shown.frame.get_by_role("button", name="Play").click()
    days = shown.element.evaluate(COUNT_PAINTED_DAYS, PLAY_SECONDS)
    shown.slider.press("End")
    return days / PLAY_SECONDS


def clickable_points(shown: Map, results: Results, seed: int) -> Iterator[dict[str, float]]:
    """The middles of the cells in a random order, but for those under water or under one of the map's controls."""
    for cell in results.table("cells").sample(frac=1, random_state=seed).itertuples():
        point = shown.point(cell.lat, cell.lon)
        if shown.element.evaluate(IS_CLICKABLE, point):
            yield point


def time_click(shown: Map, results: Results) -> float:
    times = []
    for point in islice(clickable_points(shown, results, seed=1), CLICKS):
        click = partial(shown.element.click, position=point)
        times.append(timed(shown.page, CELL, click))
    return statistics.median(times)


def time_switch(page: Page, models: list[str]) -> float:
    times = []
    for model in models:
        page.get_by_role("combobox", name="Model").click()
        times.append(timed(page, SHOWN, page.get_by_role("option", name=model_name(model), exact=True).click))
    return statistics.median(times)


def measure(page: Page, results: Results) -> None:
    print(f"{len(results.table('cells')):,} cells")
    baseline = time_baseline_step(page, results)
    *other_models, first_shown = results.models
    with server(sys.executable, "-m", "firemap", "serve", results.folder) as address:
        page.goto(f"{address}/map?date={results.test_seasons[0]}-05-01&model={first_shown}")
        shown = Map(page)
        report("  Next day", time_step(shown), baseline, "goal 15x")
        print(f"  Play: {days_played_a_second(shown):.0f} days painted a second (goal 30)")
        report("  Click to panel", time_click(shown, results), baseline, "goal 1x")
        report("  Switch to a model not yet seen", time_switch(page, other_models), baseline, "goal 1x")
        report("  Switch back to one", time_switch(page, [first_shown, *results.models]), baseline, "goal 1x")


def main(*folders: str) -> None:
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        studies = [firemap.open_results(folder) for folder in folders]
        if not studies:
            studies = [square_study(Path(scratch, str(cells)), cells, test_seasons=1) for cells in CELL_COUNTS]
        for results in studies:
            with new_page(browser) as page:
                measure(page, results)


if __name__ == "__main__":
    main(*sys.argv[1:])
