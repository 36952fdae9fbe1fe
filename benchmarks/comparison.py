"""From a change of cost or filter on the Scores page to the painted leaderboard, intervals included.

The baseline is the least that the same table could take without summaries: one exact score of every row.
Give a results folder to time it in place of a made-up study.
"""

import statistics
import sys
import tempfile
from functools import partial
from pathlib import Path

import firemap
from benchmarks.common import report, seconds, square_study
from benchmarks.map import timed
from firemap.scoring import beta_score
from firemap.store.results import Results
from tests.browser.driver import chromium, server

TABLE = "document.querySelector('table').textContent"


def measure(results: Results) -> None:
    rows = firemap.table(results, "predictions", cause=results.causes[0]).dropna()
    baseline = seconds(lambda: [beta_score(rows["fire"], rows[m], alpha=1, beta=50) for m in results.models], 1)
    print(f"{len(rows):,} rows, {len(results.models)} models")
    with chromium() as browser, server(sys.executable, "-m", "firemap", "serve", results.folder) as address:
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.goto(f"{address}/scores")
        page.get_by_role("table").nth(2).wait_for()
        for label, options in (
            ("β", [20, 50, 150, 300, 700]),
            ("α", [2, 3, 0.5, 1.5, 1]),
            ("Season", results.test_seasons),
            ("Zone", results.zones[:5]),
        ):
            times = []
            for option in map(str, options):
                if label in "αβ":
                    page.get_by_role("spinbutton", name=label).fill(option)
                    action = partial(page.keyboard.press, "Enter")
                else:
                    page.get_by_role("combobox", name=label).click()
                    action = page.get_by_role("option", name=option, exact=True).click
                times.append(timed(page, TABLE, action))
            report(f"  A new {label}", statistics.median(times), baseline, "aim: 300 ms")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        measure(firemap.open_results(sys.argv[1]) if sys.argv[1:] else square_study(Path(folder), 2600, 4))


if __name__ == "__main__":
    main()
