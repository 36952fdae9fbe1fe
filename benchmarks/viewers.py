"""Twenty browsers on one server: `python -m benchmarks.viewers RESULTS [ACTIONS] [PAUSE]`. Needs Linux.

Each viewer acts at random moments, `PAUSE` seconds apart on average. The baseline is the same action by one viewer.
"""

import random
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count, cycle
from pathlib import Path

import pandas as pd
import psutil
from playwright.sync_api import Browser

import firemap
from benchmarks.comparison import TABLE
from benchmarks.map import CELL, SHOWN, STOPWATCH
from firemap.analyses.occurrence.naming import model_name
from firemap.store.results import Results
from tests.browser.driver import Map, chromium, server

VIEWERS, ALONE = 20, 20
KINDS = ("cell", "cell", "model", "cost")


class Viewer:
    def __init__(self, browser: Browser, address: str, results: Results, number: int) -> None:
        self.kind, self.random, self.results = KINDS[number % len(KINDS)], random.Random(number), results
        self.page, self.acting = browser.new_page(viewport={"width": 1280, "height": 800}), False
        date = self.random.choice(results.dates[results.span(self.random.choice(results.test_seasons))])
        self.page.goto(f"{address}/scores" if self.kind == "cost" else f"{address}/map?date={date}")
        if self.kind == "cost":
            self.page.get_by_role("table").nth(2).wait_for()
        else:
            self.map = Map(self.page)
        self.actions = getattr(self, f"_{self.kind}s")()

    def _cells(self) -> Iterator[tuple[str, Callable[[], None]]]:
        cells = self.results.table("cells").query("inside == 1")
        for cell in cells.sample(frac=1, random_state=self.random.randrange(999)).itertuples():
            corner, point = self.map.element.bounding_box(), self.map.point(cell.lat, cell.lon)
            yield CELL, partial(self.page.mouse.click, corner["x"] + point["x"], corner["y"] + point["y"])

    def _models(self) -> Iterator[tuple[str, Callable[[], None]]]:
        box = self.page.get_by_role("combobox", name="Model")
        for model in cycle(map(model_name, self.results.models)):
            if model != box.input_value():
                box.fill(model)
                yield SHOWN, partial(self.page.get_by_role("option", name=model, exact=True).click, force=True)

    def _costs(self) -> Iterator[tuple[str, Callable[[], None]]]:
        for turn in count():
            self.page.get_by_role("spinbutton", name="β").fill(str(self.random.randrange(20, 99) * 10 ** (turn % 2)))
            yield TABLE, partial(self.page.keyboard.press, "Enter")

    def act(self) -> None:
        state, action = next(self.actions)
        self.page.evaluate(STOPWATCH % state)
        action()
        self.acting = True

    def answer(self) -> list[tuple[str, float]]:
        """What the last action took, once it is done."""
        acted, self.acting = self.acting, False
        timings = [(self.kind, self.page.evaluate("took"))] if acted else []
        assert not self.page.get_by_test_id("stException").count()
        return timings


def run(viewers: list[Viewer], actions: int, pause: float, each_hundred: Callable[[int], None]) -> pd.DataFrame:
    timings, chance, due = [], random.Random(1), time.perf_counter()
    for number in range(1, actions + 1):
        due += chance.expovariate(len(viewers) / pause)
        viewers[0].page.wait_for_timeout(1000 * max(due - time.perf_counter(), 0))
        timings += (viewer := viewers[number % len(viewers)]).answer()
        viewer.act()
        if not number % 100:
            each_hundred(number)
    return pd.DataFrame(timings + [last for own in viewers for last in own.answer()], columns=["kind", "seconds"])


def main(folder: str, actions: str = "1000", pause: str = "10") -> None:
    results = firemap.open_results(Path(folder))
    with chromium() as browser, server(sys.executable, "-m", "firemap", "serve", folder) as address:
        serving = next(child for child in psutil.Process().children() if "serve" in child.cmdline())
        viewers = [Viewer(browser, address, results, number) for number in range(1, len(KINDS))]
        alone = pd.concat([run([viewer], ALONE, 1, print) for viewer in viewers]).groupby("kind")["seconds"].median()
        viewers += [Viewer(browser, address, results, number) for number in range(len(KINDS), VIEWERS + 1)]

        def memory(done: int) -> None:
            print(f"{done} actions in {time.perf_counter() - start:.0f} s: {serving.memory_info().rss / 1e6:.0f} MB")

        start = time.perf_counter()
        timings = run(viewers, int(actions), float(pause), memory)
    timings["ratio"] = timings["seconds"] / timings["kind"].map(alone)
    print(timings.groupby("kind")["ratio"].quantile([0.5, 0.95]).unstack().assign(alone=alone).round(3))
    print(f"{(timings['ratio'] <= 3).mean():.1%} of actions took at most 3x the single viewer's time (goal 95%)")


if __name__ == "__main__":
    main(*sys.argv[1:])
