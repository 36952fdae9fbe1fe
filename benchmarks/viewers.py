"""Twenty browsers on one server: `python -m benchmarks.viewers [RESULTS [ACTIONS [PAUSE]]]`. Needs Linux.

Each viewer acts at random moments, `PAUSE` seconds apart on average. The baseline is the same action by one viewer.
By default it serves the demo.
"""

import random
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count, cycle
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import psutil
from playwright.sync_api import Browser

import firemap
from benchmarks.common import DEMO, sized
from benchmarks.comparison import TABLE
from benchmarks.map import CELL, SHOWN, STOPWATCH, clickable_points, new_page
from firemap.analyses.occurrence.naming import model_name
from firemap.store.results import Results
from tests.browser.driver import Map, chromium, server

KINDS = ("cell", "cell", "model", "cost")  # of action. Viewers take them in turn, from the second on
VIEWERS = sized(20, 4)
ACTIONS_ALONE = sized(20, 1)
ACTIONS = sized(1000, 4)
PAUSE_SECONDS = sized(10, 1)
ACTIONS_A_REPORT = sized(100, 4)  # of the server's memory


class Action(NamedTuple):
    state: str  # what it changes on the page, in JavaScript
    perform: Callable[[], None]


class Timing(NamedTuple):
    kind: str
    seconds: float


class Viewer:
    def __init__(self, browser: Browser, address: str, results: Results, number: int) -> None:
        self.kind = KINDS[number % len(KINDS)]
        self.random = random.Random(number)
        self.results = results
        self.page = new_page(browser, 1280, 800)
        self.is_waiting = False
        season = self.random.choice(results.test_seasons)
        date = self.random.choice(results.dates[results.span(season)])
        if self.kind == "cost":
            self.page.goto(f"{address}/scores")
            self.page.get_by_role("table").nth(2).wait_for()
            self.actions = self._type_costs()
        else:
            self.page.goto(f"{address}/map?date={date}")
            shown = Map(self.page)
            self.actions = self._click_cells(shown) if self.kind == "cell" else self._switch_models()

    def _click_cells(self, shown: Map) -> Iterator[Action]:
        for point in clickable_points(shown, self.results, self.random.randrange(999)):
            corner = shown.element.bounding_box()
            yield Action(CELL, partial(self.page.mouse.click, corner["x"] + point["x"], corner["y"] + point["y"]))

    def _switch_models(self) -> Iterator[Action]:
        box = self.page.get_by_role("combobox", name="Model")
        for model in cycle(map(model_name, self.results.models)):
            if model != box.input_value():
                box.fill(model)
                yield Action(SHOWN, partial(self.page.get_by_role("option", name=model, exact=True).click, force=True))

    def _type_costs(self) -> Iterator[Action]:
        for turn in count():
            beta = self.random.randrange(20, 99) * 10 ** (turn % 2)  # never the same twice running
            self.page.get_by_role("spinbutton", name="β").fill(str(beta))
            yield Action(TABLE, partial(self.page.keyboard.press, "Enter"))

    def act(self) -> None:
        action = next(self.actions)
        self.page.evaluate(STOPWATCH % action.state)
        action.perform()
        self.is_waiting = True

    def await_answer(self) -> list[Timing]:
        """What the last action took, once it is done. Empty if there was none."""
        timings = [Timing(self.kind, self.page.evaluate("took"))] if self.is_waiting else []
        self.is_waiting = False
        assert not self.page.get_by_test_id("stException").count()
        return timings


def run(viewers: list[Viewer], actions: int, pause: float, report: Callable[[int], None] | None = None) -> pd.DataFrame:
    timings = []
    moments = random.Random(1)
    due = time.perf_counter()
    for number in range(1, actions + 1):
        due += moments.expovariate(len(viewers) / pause)
        viewer = viewers[number % len(viewers)]
        viewer.page.wait_for_timeout(1000 * max(due - time.perf_counter(), 0))
        timings += viewer.await_answer()
        viewer.act()
        if report and number % ACTIONS_A_REPORT == 0:
            report(number)
    for viewer in viewers:
        timings += viewer.await_answer()
    return pd.DataFrame(timings)


def main(folder: str | Path = DEMO, actions: str | int = ACTIONS, pause: str | float = PAUSE_SECONDS) -> None:
    results = firemap.open_results(Path(folder))
    with chromium() as browser, server(sys.executable, "-m", "firemap", "serve", folder) as address:
        serving = next(child for child in psutil.Process().children() if "serve" in child.cmdline())
        viewers = [Viewer(browser, address, results, number) for number in range(1, len(KINDS))]  # one of each kind
        timings_alone = pd.concat([run([viewer], ACTIONS_ALONE, pause=1) for viewer in viewers])
        alone = timings_alone.groupby("kind")["seconds"].median()
        viewers += [Viewer(browser, address, results, number) for number in range(len(KINDS), VIEWERS + 1)]
        start = time.perf_counter()

        def print_memory(done: int) -> None:
            print(f"{done} actions in {time.perf_counter() - start:.0f} s: {serving.memory_info().rss / 1e6:.0f} MB")

        timings = run(viewers, int(actions), float(pause), print_memory)
    timings["ratio"] = timings["seconds"] / timings["kind"].map(alone)
    print(timings.groupby("kind")["ratio"].quantile([0.5, 0.95]).unstack().assign(alone=alone).round(3))
    print(f"{(timings['ratio'] <= 3).mean():.1%} of actions took at most 3x the single viewer's time (goal 95%)")


if __name__ == "__main__":
    main(*sys.argv[1:])
