import re
import sys

import numpy as np
import pandas as pd
import pytest
import shapely
from playwright.sync_api import expect

import firemap
from tests.browser.driver import Map, pick, server, settle
from tests.tiny import write_shapes


def test_a_click_says_why_and_the_days_ahead_can_be_shown(page, site, demo):
    page.goto(site)
    shown, hottest = Map(page), firemap.table(demo, "day").nlargest(1, "probability").iloc[0]
    settle(page)
    shown.element.click(position=shown.point(hottest["lat"], hottest["lon"]))
    strongest = firemap.table(demo, "reasons", cell=int(hottest["cell"])).iloc[0]
    expect(page.locator(".why tr").nth(1)).to_contain_text(re.compile(f"{strongest['reason']}.*raises"))
    expect(page.get_by_text("× normal")).to_be_visible()
    shown.slider.press("ArrowRight")
    expect(page.locator("h1")).to_have_text("Thursday 13 August 2026")


@pytest.mark.parametrize(
    ("layer", "column"), [("Compared with normal", "times_normal"), ("Change since yesterday", "change")]
)
def test_the_comparing_layers_are_reddest_where_they_are_highest(page, site, demo, layer, column):
    page.goto(f"{site}/map")
    pick(page, "Show", layer)
    Map(page).shows("Adaptive: chance compared" if column == "times_normal" else "Adaptive: change in")
    cells = firemap.table(demo, "day").sort_values(column).iloc[[0, -1]]
    low, high = (bytes.fromhex(colour[1:]) for colour in Map(page).colours(cells["lat"], cells["lon"]))
    assert high[0] / high[2] > 1.2 * low[0] / low[2]


def test_an_open_page_shows_a_new_forecast_and_a_browser_prints_a_crowded_sheet_with_page_one_whole(page, tiny):
    column, row = np.divmod(np.arange(20), 4)
    names = [f"The long-named forest district number {number}" for number in range(20)]
    write_shapes(tiny.folder / "zones.gpkg", shapely.box(column, row, column + 1, row + 1), name=names)
    tiny.build()
    weather = tiny.season_after()[0]
    weather = weather[~weather["date"].str.endswith(("03", "06", "09", "12", "15")) & (weather["station"] == "A")]
    weather.to_csv(tiny.folder / "new.csv", index=False)
    with server(sys.executable, "-m", "firemap", "serve", tiny.out) as address:
        page.goto(address)
        Map(page).on("2020-06-30")
        firemap.forecast(tiny.out, weather=tiny.folder / "new.csv", issued="2021-05-20")
        expect(page.locator("h1")).to_have_text("Thursday 20 May 2021")
        Map(page).on("2021-05-20")
        with page.expect_download() as download:
            page.get_by_role("button", name="Web page").click()
        page.goto("about:blank")
    page.set_content(download.value.path().read_text(encoding="utf-8"))
    expect(page.locator(".day-map svg")).to_be_visible()
    for name in names:
        expect(page.locator(".zones:visible").get_by_text(name, exact=True)).to_be_visible()
    page.add_style_tag(content=".further { display: none !important; }")
    for paper in ("A4", "Letter"):
        assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format=paper))) == 1


def top_of(page, selector):
    return page.locator(selector).first.bounding_box()["y"]


def test_on_a_phone_the_zones_come_first_and_only_tables_slide(page, site):
    page.set_viewport_size({"width": 390, "height": 844})
    page.goto(site)
    expect(page.locator(".ahead")).to_be_attached()
    settle(page)
    zones = top_of(page, ".st-key-side_panel table")
    assert top_of(page, ".opening") < zones < min(600, top_of(page, ".figures"), top_of(page, ".st-key-pane_left"))
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth") <= 390

    with page.expect_download() as download:
        page.get_by_role("button", name="Web page").click()
    page.goto("about:blank")
    page.set_content(download.value.path().read_text(encoding="utf-8"))
    assert top_of(page, ".zones") < min(600, top_of(page, ".figures"), top_of(page, ".day-map"))
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_the_page_offers_a_pdf_and_small_maps_and_a_hot_spot_opens_its_map(page, site):
    page.goto(site)
    settle(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Sheet to print").click()
    assert download.value.suggested_filename.endswith(".pdf")
    assert download.value.path().read_bytes().startswith(b"%PDF")
    page.get_by_text("Maps of the next days").click()
    expect(page.locator(".next-maps img")).to_have_count(6)
    page.locator(".hot-spots a").first.click()
    page.wait_for_url("**/map?*")
    Map(page).on("2026-08-12")


def test_instability_is_a_reason_of_its_own_with_its_readings(page, site, demo):
    cells = range(0, len(demo.table("cells")), 8)
    reasons = pd.concat(firemap.table(demo, "reasons", cell=cell, cause="lightning") for cell in cells)
    strongest = reasons[reasons["reason"] == "Instability of the air"].nlargest(1, "factor").iloc[0]
    page.goto(f"{site}/?cause=lightning&cell={strongest['cell']}")
    expect(page.locator(".why tr").filter(has_text="Instability")).to_contain_text(re.compile(r"K index \d+.*raises"))
    assert reasons[reasons["reason"] == "Wind"]["factor"].max() < strongest["factor"]
