import http.client
import re
import socket
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pandas as pd
import pytest
import shapely
from playwright.sync_api import expect

import firemap
from firemap.store.folder import drafting
from tests.browser.driver import Map, is_headed, pick, query, server, settle
from tests.conftest import ROOT
from tests.tiny import write_shapes

SERVE = (sys.executable, "-m", "firemap", "serve")
DRAWN = {
    "": "iframe",
    "map": "iframe",
    "evidence": "iframe",
    "totals": ".barlayer",
    "scores": ".lines",
    "data": "iframe",
}
DRAWN |= {"curves": ".lines", "misses": "iframe", "learned": "table", "ahead": ".lines", "findings": ".lines"}
DRAWN |= {
    "size": "iframe",
    "aircraft": "iframe",
    "targets": "iframe",
    "burned-area": ".points",
    "count-and-size": ".points",
}


@pytest.mark.parametrize("width", [1440, 800])
def test_each_page_draws_fits_and_is_marked_simulated(page, site, width):
    page.set_viewport_size({"width": width, "height": 1000})
    for path, drawn in DRAWN.items():
        page.goto(f"{site}/{path}")
        expect(page.locator(drawn).first).to_be_attached()
        if drawn == "iframe":
            Map(page)
        settle(page)
        expect(page.get_by_text("Simulated data")).to_be_visible()
        assert page.get_by_test_id("stException").count() == 0
        assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")


def test_the_first_page_and_its_download_agree_with_the_export(page, site, demo):
    page.goto(site)
    zones = firemap.table(demo, "zones")
    for zone in zones.itertuples():
        expect(page.get_by_role("row").filter(has_text=zone.zone).first).to_contain_text(f"{zone.expected:.1f}")
    with page.expect_download() as download:
        page.get_by_role("button", name="Zones").click()
    assert pd.read_csv(download.value.path())["expected"].tolist() == pytest.approx(zones["expected"].tolist())


def test_choices_survive_a_page_change_a_reload_and_going_back(page, site):
    page.goto(f"{site}/map?date=2024-06-01&cause=human")
    pick(page, "Model", "Logistic")
    Map(page).shows("Logistic")
    Map(page).slider.press("ArrowRight")
    expect(page.get_by_role("link", name="Scores")).to_have_attribute("href", re.compile("2024-06-02"))
    page.get_by_role("link", name="Scores").click()
    page.get_by_text("999", exact=True).click()
    expect(page.get_by_role("link", name="Daily map")).to_have_attribute("href", re.compile("beta=999"))
    page.get_by_role("link", name="Daily map").click()
    for _ in range(2):
        Map(page).shows("Logistic: daily chance of human")
        Map(page).on("2024-06-02")
        assert query(page) == {"date": "2024-06-02", "cause": "human", "model": "logistic", "alpha": "1", "beta": "999"}
        page.reload()
    Map(page)
    page.go_back()
    expect(page.get_by_role("spinbutton", name="β")).to_have_value("999")


def test_a_new_cost_rescores_every_model(page, site, demo):
    page.goto(f"{site}/scores?cause=human")
    for name, typed, shape in (("A missed fire", "250", (1, 250)), ("α", "0", (0, 250))):
        settle(page)
        page.get_by_role("spinbutton", name=name).fill(typed)
        page.keyboard.press("Enter")
        for score in firemap.score(demo, alpha=shape[0], beta=shape[1]).query("cause == 'human'")["beta_score"]:
            expect(page.get_by_role("table").first).to_contain_text(f"{score:.3e}")


def test_a_day_in_the_series_links_to_its_map(page, site):
    page.goto(f"{site}/totals?season=2025&models=gam")
    bar = page.locator(".barlayer .trace").nth(0).locator(".point").nth(80)
    expect(bar).to_be_attached()
    settle(page)
    box = bar.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] - 5)
    expect(page.locator(".hoverlayer")).to_contain_text("20 May 2025")
    page.mouse.down()
    page.mouse.up()
    page.get_by_role("link", name="Open the map of 20 May 2025").click()
    Map(page).on("2025-05-20")
    Map(page).shows("GAM")


def test_nonsense_in_the_address_falls_back(page, site):
    nonsense = "date=x&model=x&cause=x&cell=1e9&alpha=nan&beta=-7&season=1&layers=9&discount=-1&study=x"
    nonsense += "&at=9,x&pixel=1e11&masses=x&over=-3&layer=x&aircraft=x&use=x"
    nonsense += "&airtanker+at+Flint+Ridge=-1&of=9&part=x&view=x&year=1&issued=x&revision=x&lead=x"
    for path in DRAWN:
        page.goto(f"{site}/{path}?{nonsense}")
        expect(page.locator(DRAWN[path]).first).to_be_attached()
        settle(page)
        assert page.get_by_test_id("stException").count() == 0


def test_several_studies_get_a_picker_and_names_stay_text(page, tiny, demo):
    name = "<img src=x> **a** :red[b] $c$"
    write_shapes(tiny.folder / "zones.gpkg", [shapely.box(0, 0, 5, 4)], name=[name])
    tiny.edit('"Tiny"', f'"{name}"')
    tiny.edit("human =", f'"{name}" =')
    cell = tiny.build().table("cells").iloc[7]
    with server(*SERVE, demo.folder, tiny.out) as address:
        page.goto(f"{address}/map")
        Map(page).on("2026-08-12")
        pick(page, "Study", name)
        shown = Map(page)
        shown.on("2020-06-30")
        shown.element.hover(position=shown.point(cell["lat"], cell["lon"]))
        expect(shown.frame.locator(".hover")).to_contain_text(name)
        expect(page.get_by_role("cell", name=name)).to_be_visible()
        page.get_by_role("link", name="Scores").click()
        expect(page.get_by_role("combobox", name="Cause")).to_have_value(name)
        expect(page.get_by_role("link", name="Belief and uncertainty")).to_have_count(0)
        page.get_by_role("link", name="Briefing").click()
        expect(page.get_by_text("not a forecast")).to_be_visible()

        tiny.edit(f'name = "{name}"', 'name = "Rebuilt"')
        tiny.build()
        page.reload()
        is_headed(page, "Rebuilt")


@pytest.mark.parametrize("way", ["serve", "streamlit"])
def test_either_way_of_starting_is_private_and_takes_a_cold_deep_link(page, tmp_path, way):
    streamlit = (sys.executable, "-m", "streamlit", "run", ROOT / "app.py")
    command, option = (SERVE, "--port") if way == "serve" else (streamlit, "--server.port")
    with server(*command, port_option=option, cwd=tmp_path) as address:
        page.goto(f"{address}/evidence")
        Map(page).shows("Belief")
        assert page.get_by_text("Page not found").count() == 0

        port = urlsplit(address).port
        if Path("/proc/net/tcp").exists():
            listening = re.findall(rf"(\w+):{port:04X} \w+:\w+ 0A", Path("/proc/net/tcp").read_text())
            assert listening == [socket.inet_aton("127.0.0.1")[::-1].hex().upper()]
        upgrade = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
        for host, status in (("localhost", 101), ("elsewhere.example", 403)):
            connection = http.client.HTTPConnection("127.0.0.1", port)
            connection.request(
                "GET", "/_stcore/stream", headers=upgrade | {"Host": host, "Sec-WebSocket-Key": "A" * 22 + "=="}
            )
            assert connection.getresponse().status == status
            connection.close()


def test_a_crash_shows_no_traceback(browser, tiny):
    results = tiny.build()
    with drafting(tiny.out) as draft:  # published, or the damage is found before any page runs
        draft.copy(results.contents)
        pd.DataFrame({"secret_column": [1]}).to_parquet(draft.contents / "audit.parquet")
        draft.publish(results.manifest)
    with (
        pytest.raises(AssertionError, match="Traceback"),
        server(*SERVE, tiny.out) as address,
        browser.new_page() as page,
    ):
        page.goto(f"{address}/data")
        shown = page.get_by_test_id("stException").inner_text()
    assert not re.search(r"KeyError|\.py", shown)
