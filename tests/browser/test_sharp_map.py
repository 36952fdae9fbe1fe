import sys

import numpy as np
from playwright.sync_api import expect

import firemap
from firemap.ui.map.scales import FIRE
from tests.analyses.fine_map.villages import village_study
from tests.browser.driver import Map, pick, query, server, settle


def test_a_hot_spot_leads_to_pixels_that_agree_with_the_export_on_every_day(page, tmp_path):
    results = village_study(tmp_path).build()
    breaks = np.array(results.occurrence.legend) / 100

    def check(date):
        shown.on(date)
        pixels = firemap.table(results, "fine_day", date=date)
        pixels = pixels[(abs(pixels["lat"] - spot["lat"]) < 0.12) & (abs(pixels["lon"] - spot["lon"]) < 0.2)]
        is_clear = (abs(np.log(pixels[["probability"]].to_numpy() / breaks)) > 0.02).all(axis=1)
        pixels = pixels[is_clear]
        expected = [FIRE[number] for number in breaks.searchsorted(pixels["probability"])]
        assert len(set(expected)) >= 3
        assert shown.colours(pixels["lat"], pixels["lon"]) == expected

    spot = firemap.table(results, "hot_spots", date="2020-06-10").iloc[0]
    with server(sys.executable, "-m", "firemap", "serve", results.folder) as site:
        page.goto(f"{site}/map?date=2020-06-10")
        shown = Map(page)
        legend = page.locator(".legend:visible")
        expect(legend).to_contain_text("10 km cell")
        page.locator(".st-key-hot_spots").get_by_role("link").first.click()
        expect(legend).to_contain_text("1 km pixel")
        assert query(page)["at"].startswith(f"{spot['lat']:.3f}"[:-1])
        check("2020-06-10")
        shown.element.hover()
        expect(shown.frame.locator(".hover")).to_contain_text("The whole cell")
        shown.slider.press("End")
        check("2020-06-30")

        pick(page, "Cause", "Lightning")
        expect(legend).to_contain_text("lightning fire in a 10 km cell")
        pick(page, "Cause", "Human")
        expect(legend).to_contain_text("human fire in a 1 km pixel")
        settle(page)
        shown.frame.get_by_role("button", name="Show the whole region").click()
        expect(legend).to_contain_text("10 km cell")
