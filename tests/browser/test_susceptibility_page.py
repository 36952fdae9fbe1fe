import shutil
import sys

import numpy as np
import pytest
import rasterio
from playwright.sync_api import expect
from pyproj import Transformer

import firemap
from firemap.analyses.susceptibility.results.maps import open_maps
from firemap.analyses.susceptibility.results.stored import open_stored
from firemap.analyses.susceptibility.summary import SusceptibilitySummary
from firemap.geography.pixels import NO_DATA
from firemap.store.bands import LAND
from firemap.ui import text
from tests.analyses.susceptibility.landscape import FORMAT_1, landscape
from tests.browser.driver import Map, pick, query, server, settle
from tests.tiny import degrees, write_raster


def brightness(colours):
    return np.array([sum(bytes.fromhex(colour[1:])) for colour in colours])


def test_every_map_is_darkest_where_it_is_highest(page, site, demo):
    pixels = firemap.table(demo, "susceptibility_map")
    page.goto(f"{site}/evidence?and=none&colours=smooth")
    for name in ("belief", "disbelief", "uncertainty", "plausibility", "spread", "logistic", "ensemble", "boosted"):
        pick(page, "Map", name.capitalize())
        Map(page).shows(name.capitalize())
        ends = pixels.sort_values(name).iloc[[0, -1]]
        lowest, highest = brightness(Map(page).colours(ends["lat"], ends["lon"]))
        assert lowest > highest + 100


def test_the_two_way_map_follows_the_factors_and_downloads_as_it_is_drawn(page, site, demo):
    names = [name for name in demo.summary(SusceptibilitySummary).kept if name != "roads"]
    page.goto(f"{site}/evidence")
    Map(page, "right").shows("Belief against evidence")
    settle(page)
    page.get_by_role("button", name="roads", exact=True).click()
    breaks = open_maps(demo, factors=names).two_way_breaks
    for limit in (*breaks.belief, *breaks.relative_spread):
        expect(page.locator(".two-way")).to_contain_text(text.significant(limit, 3))
    settle(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Belief against evidence as a GeoTIFF").click()
    with rasterio.open(download.value.path()) as file:
        classes = file.read(1)
        assert file.tags()["factors"] == ", ".join(sorted(names))
        assert np.array(file.tags()["belief_breaks"].split(","), float) == pytest.approx(breaks.belief)
        to_degrees = Transformer.from_crs(file.crs, 4326, always_xy=True).transform
        shown = Map(page, "right")
        for number in range(9):
            row, column = np.argwhere(classes == number)[(classes == number).sum() // 2]
            lon, lat = to_degrees(*file.xy(row, column))
            shown.element.evaluate("(_, place) => { map.setView(place, 11, { animate: false }) }", [lat, lon])
            page.evaluate("() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
            assert shown.colours([lat], [lon]) == ["#" + bytes(file.colormap(1)[number][:3]).hex()]


def test_a_pixel_shows_its_interval_and_what_training_hardly_saw(page, site, demo):
    pixels = firemap.table(demo, "susceptibility_map")
    grid = open_stored(demo)
    numbers = np.flatnonzero(grid.read(LAND, grid.pixels.whole) != NO_DATA)
    for is_rare in (0, 1):
        here = pixels[pixels["hardly_seen"] == is_rare].iloc[0]
        page.goto(f"{site}/evidence?pixel={numbers[int(here['pixel'])]}")
        verdict = page.locator(".finding").filter(has_text="90% interval")
        low, high = (text.significant(here[name], 3) for name in ("belief_low", "belief_high"))
        expect(verdict).to_contain_text(f"{low} to {high}")
        assert ("training hardly saw" in verdict.inner_text()) == is_rare
        expect(page.get_by_text("not clearly better than chance")).to_have_count(0)


def test_switching_a_factor_moves_the_auc_and_the_download(page, site, demo):
    names = [name for name in demo.summary(SusceptibilitySummary).kept if name != "towns"]
    page.goto(f"{site}/evidence")
    Map(page)
    settle(page)
    page.get_by_role("button", name="towns", exact=True).click()
    for auc in firemap.table(demo, "susceptibility_scores", factors=names).query("split == 'validation'")["auc"]:
        expect(page.locator(".figures")).to_contain_text(f"{auc:.3f}")
    settle(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Belief as a GeoTIFF").click()
    with rasterio.open(download.value.path()) as file:
        assert file.tags()["factors"] == ", ".join(sorted(names))
    for tab, words in (
        ("Evidence by class", "spruce"),
        ("Logistic regression", "Nagelkerke"),
        ("Collinearity", "Tolerance"),
    ):
        page.get_by_role("radio", name=tab).click()
        expect(page.get_by_role("table").filter(has_text=words)).to_be_visible()


def test_zooming_in_brings_single_pixels_and_a_click_reads_one(page, tmp_path):
    tiny = landscape(tmp_path, ["cover"])
    chequers = (np.indices((1000, 1250)).sum(axis=0) % 2 + 1).astype("uint8")
    write_raster(tmp_path / "cover.tif", chequers, 40)
    tiny.edit("pixel_m = 500", "pixel_m = 40")
    beliefs = firemap.table(tiny.build(), "evidence_classes")["belief"]
    lon, lat = degrees((700.5 + np.arange(4)) / 250, np.full(4, 4 - 300.5 / 250))
    with server(sys.executable, "-m", "firemap", "serve", tiny.out) as address:
        page.goto(f"{address}/evidence?colours=smooth")
        shown = Map(page)
        settle(page)
        shown.element.evaluate("(_, place) => { map.setView(place, 15) }", [lat[0], lon[0]])
        for side in (shown, Map(page, "right")):
            expect(side.element).to_have_attribute("data-step", "1")
        settle(page)
        pine, grass, pine_again, grass_again = brightness(shown.colours(lat, lon))
        assert (pine, grass, pine < grass) == (pine_again, grass_again, beliefs[0] > beliefs[1])
        shown.element.click(position=shown.point(lat[1], lon[1]))
        expect(page.get_by_role("row").filter(has_text="cover")).to_contain_text(f"grass{beliefs[1]:.3f}")
        assert query(page)["pixel"] == str(300 * 1250 + 701)
        expect(page.get_by_text("not clearly better than chance")).to_be_visible()  # fires ignore the chequers
        page.goto("about:blank")


def test_results_of_the_first_release_show_their_evidence_and_their_last_day(page, tmp_path):
    shutil.unpack_archive(FORMAT_1, tmp_path)
    ends = firemap.table(tmp_path, "evidence_map").sort_values("belief").iloc[[0, -1]]
    with server(sys.executable, "-m", "firemap", "serve", tmp_path) as address:
        page.goto(f"{address}/evidence?pixel=3")
        lowest, highest = brightness(Map(page).colours(ends["lat"], ends["lon"]))
        assert lowest > highest + 100
        expect(page.get_by_role("button", name="Close")).to_be_visible()
        expect(page.locator(".finding").filter(has_text="90% interval")).to_be_visible()
        Map(page, "right").shows("Belief against evidence")
        page.goto(f"{address}/?cell=3")
        expect(page.get_by_text("× normal")).to_be_visible()
        page.goto("about:blank")
