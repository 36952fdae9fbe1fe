"""From starting the server to a painted map, against a bare `st_folium` page."""

import statistics
import sys
import time
from pathlib import Path

from playwright.sync_api import Browser

from benchmarks.common import report
from tests.browser.driver import chromium, server

BARE = (sys.executable, "-m", "streamlit", "run", Path(__file__).with_name("baselines") / "bare_map.py")
PAINTED = "selector => document.querySelector('iframe')?.contentDocument?.querySelector(selector)"


def start(browser: Browser, command: tuple, port_option: str, painted: str) -> float:
    with browser.new_page(viewport={"width": 1440, "height": 900}) as page:
        began = time.perf_counter()
        with server(*command, port_option=port_option) as address:
            page.goto(address, wait_until="commit")
            page.wait_for_function(PAINTED, arg=painted)
            return time.perf_counter() - began


def main() -> None:
    """Any arguments are results folders to serve in place of the demo."""
    serve = (sys.executable, "-m", "firemap", "serve", *sys.argv[1:])
    ways = ((serve, "--port", "[data-shows]"), (BARE, "--server.port", ".leaflet-control-zoom"))
    with chromium() as browser:
        times = [[start(browser, *way) for way in ways] for _ in range(7)]
    ours, baseline = map(statistics.median, zip(*times, strict=True))
    report("Start to painted map", ours, baseline, "goal: at least 0.67x, which is 1.5 times as long")


if __name__ == "__main__":
    main()
