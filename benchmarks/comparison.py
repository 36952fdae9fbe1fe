"""From a change of cost or filter on the Scores page to the painted leaderboard, intervals included.

The baseline is the least that the same table could take without summaries: one exact score of every row.
Give a results folder to time it in place of a made-up study.
"""

import statistics
import sys
import tempfile
from functools import partial
from pathlib import Path

from playwright.sync_api import Page

import firemap
from benchmarks.common import CELLS, report, seconds, sized, square_study
from benchmarks.map import new_page, timed
from firemap.scoring import beta_score
from firemap.store.results import Results
from tests.browser.driver import chromium, server

TABLE = "document.querySelector('table')?.textContent"
MOST_CHANGES = sized(5, 1)  # of each control


def time_typing(page: Page, label: str, value: object) -> float:
    page.get_by_role("spinbutton", name=label).fill(str(value))
    return timed(page, TABLE, partial(page.keyboard.press, "Enter"))


def time_choosing(page: Page, label: str, option: object) -> float:
    page.get_by_role("combobox", name=label).click()
    return timed(page, TABLE, page.get_by_role("option", name=str(option), exact=True).click)


def measure(results: Results) -> None:
    rows = firemap.table(results, "predictions", cause=results.causes[0]).dropna()
    print(f"{len(rows):,} rows, {len(results.models)} models")
    baseline = seconds(lambda: [beta_score(rows["fire"], rows[name], alpha=1, beta=50) for name in results.models], 1)
    changes = [
        ("β", time_typing, [20, 50, 150, 300, 700]),
        ("α", time_typing, [2, 3, 0.5, 1.5, 1]),
        ("Season", time_choosing, results.test_seasons),
        ("Zone", time_choosing, results.zones),
    ]
    with chromium() as browser, server(sys.executable, "-m", "firemap", "serve", results.folder) as address:
        page = new_page(browser)
        page.goto(f"{address}/scores")
        page.get_by_role("table").nth(2).wait_for()
        for label, time_change, values in changes:
            times = [time_change(page, label, value) for value in values[:MOST_CHANGES]]
            report(f"  A new {label}", statistics.median(times), baseline, "aim: 300 ms")


def main(folder: str | None = None) -> None:
    if folder:
        measure(firemap.open_results(folder))
        return
    with tempfile.TemporaryDirectory() as scratch:
        measure(square_study(Path(scratch), CELLS, test_seasons=sized(4, 2)))


if __name__ == "__main__":
    main(*sys.argv[1:])
