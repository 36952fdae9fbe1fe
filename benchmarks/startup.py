"""From starting the server to a painted map, against a bare `st_folium` page."""

import statistics
import sys
import time
from pathlib import Path

from playwright.sync_api import Browser

from benchmarks.common import report, sized
from benchmarks.map import new_page
from tests.browser.driver import chromium, server

BARE = (sys.executable, "-m", "streamlit", "run", Path(__file__).with_name("baselines") / "bare_map.py")
STARTS = sized(7, 1)
PAINTED = "selector => document.querySelector('iframe')?.contentDocument?.querySelector(selector)"


def time_start(browser: Browser, command: tuple, port_option: str, painted: str) -> float:
    with new_page(browser) as page:
        began = time.perf_counter()
        with server(*command, port_option=port_option) as address:
            page.goto(address, wait_until="commit")
            page.wait_for_function(PAINTED, arg=painted)
            return time.perf_counter() - began


def main(*folders: str) -> None:
    """Any results folders are served in place of the demo."""
    serve = (sys.executable, "-m", "firemap", "serve", *folders)
    ours = []
    bare = []
    with chromium() as browser:
        for _ in range(STARTS):
            ours.append(time_start(browser, serve, "--port", "[data-shows]"))
            bare.append(time_start(browser, BARE, "--server.port", ".leaflet-control-zoom"))
    goal = "goal: at least 0.67x, which is 1.5 times as long"
    report("Start to painted map", statistics.median(ours), statistics.median(bare), goal)


if __name__ == "__main__":
    main(*sys.argv[1:])
