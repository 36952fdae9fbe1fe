"""Running a dashboard and driving it in a real Chromium, for the tests and the benchmarks."""

import os
import random
import re
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from urllib.parse import parse_qsl, urlsplit

import numpy as np
from playwright.sync_api import TimeoutError as BrowserTimeoutError
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=20_000)
LIST_OPENS_MS = 5_000


def chromium_path():
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium():
    """A browser in which no name resolves, so that only this computer can be reached."""
    arguments = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path(), args=arguments)
        yield browser
        browser.close()


def free_port():
    """Below the range that the system hands to clients, one of which could take it before the server starts."""
    while True:
        port = random.SystemRandom().randrange(20_000, 30_000)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


@contextmanager
def server(*command, port_option="--port", port=None, **options):
    """Run a command that serves on a free port, and yield its address."""
    port = port or free_port()
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen([*map(str, command), port_option, str(port)], stdout=log, stderr=log, **options)
        try:
            for _ in range(6000):
                with socket.socket() as client:
                    if process.poll() is not None or client.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.01)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()
            process.wait()
            log.seek(0)
            output = log.read()
        assert "Traceback" not in output, output


def query(page):
    return dict(parse_qsl(urlsplit(page.evaluate("location.href")).query))


def settle(page):
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def is_headed(page, words):
    """Given a list, `expect` waits for the heading of the page before to go."""
    expect(page.locator(".heading")).to_have_text([re.compile(re.escape(words))])


def pick(page, label, option):
    settle(page)
    box = page.get_by_role("combobox", name=label).first
    choice = page.get_by_role("option", name=option, exact=True)
    box.click()
    try:
        choice.click(timeout=LIST_OPENS_MS)
    except BrowserTimeoutError:  # a late scroll closes the list, and a user would open it again
        if not choice.is_visible():
            box.click()
        choice.click()


def unfold_menu(page):
    """Open every folded group of the menu."""
    settle(page)
    for group in page.get_by_test_id("stSidebar").locator("details").all():
        if group.get_attribute("open") is None:
            group.locator("summary").click()


class Map:
    """One of a page's maps, once it is painted."""

    def __init__(self, page, side="left"):
        self.page = page
        self.frame = page.frame_locator(f".st-key-pane_{side} iframe")
        self.element = self.frame.locator("#map_div[data-shows]")
        expect(self.element).to_be_visible()
        self.slider = self.frame.get_by_role("slider")

    def shows(self, title):
        expect(self.frame.locator(f'#map_div[data-shows^="{title}"]')).to_be_visible()

    def on(self, date):
        expect(self.element).to_have_attribute("data-day", str(np.datetime64(date, "D").astype(int)))

    def view(self):
        return self.element.evaluate("() => [map.getZoom(), map.getCenter().lat, map.getCenter().lng]")

    def point(self, lat, lon):
        return self.element.evaluate("(_, place) => ({...map.latLngToContainerPoint(place)})", [lat, lon])

    def colours(self, lat, lon):
        """The painted colour at each place, found by Leaflet's projection and not by the map's own index."""
        script = """(element, places) => places.map((place) => {
            const { x, y } = map.latLngToContainerPoint(place);
            const pixel = element.querySelector("canvas.cells").getContext("2d").getImageData(x, y, 1, 1).data;
            return "#" + [...pixel.slice(0, 3)].map((value) => value.toString(16).padStart(2, "0")).join("");
        })"""
        return self.element.evaluate(script, np.column_stack([lat, lon]).tolist())
