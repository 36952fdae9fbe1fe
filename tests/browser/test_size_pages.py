import re
import sys

import pandas as pd
from playwright.sync_api import expect

import firemap
from firemap.ui import text
from tests.analyses.fire_size.test_burned_area import bare_fires, build_table
from tests.browser.driver import Map, pick, query, server, settle

NONSENSE = r"(?i)\binf\b|\bnan\b|[-+]0(?:\.0+)?%|the paper|the text\b|nothing is shown"


def box(page, label):
    return page.get_by_role("spinbutton", name=label)


def enter(page, label, value):
    settle(page)
    box(page, label).fill(str(value))
    page.keyboard.press("Enter")


def shows_chance(page, results, **choices):
    """Waits for the page to agree with the exported table, and returns the chance of passing 40 ha."""
    chance = firemap.table(results, "size_what_if", **choices).set_index("over_ha")["chance"][40]
    expect(page.locator(".figures").first).to_contain_text(f"Over 40 ha{text.chance(chance)}")
    return chance


def visit_tabs(page):
    tabs = page.get_by_test_id("stButtonGroup").first.locator("button")
    expect(tabs.first).to_be_visible()
    for number in [*range(1, tabs.count()), 0]:
        settle(page)
        tabs.nth(number).click()
        expect(page.locator("[class*=st-key-download]").first).to_be_attached()
        settle(page)
        assert page.get_by_test_id("stException").count() == 0
        assert not re.findall(NONSENSE, page.get_by_test_id("stMain").inner_text())
    return tabs.count()


def test_every_part_of_the_size_pages_opens_with_numbers_or_reasons(page, site):
    for path, parts in (("burned-area", 5), ("count-and-size", 6)):
        page.goto(f"{site}/{path}")
        assert visit_tabs(page) == parts
    page.goto(f"{site}/map")
    pick(page, "Show", "A fire here grows past 40 ha")
    expect(page.locator(".legend")).to_contain_text("grows past 40 ha")


def test_a_bare_table_opens_on_its_form_and_the_form_follows(page, tmp_path):
    results = build_table(tmp_path, bare_fires())
    with server(sys.executable, "-m", "firemap", "serve", results.folder) as address:
        page.goto(address)
        page.get_by_role("spinbutton", name="Temperature").fill("28")
        page.keyboard.press("Enter")
        chance = firemap.table(results, "size_what_if", given={"temp": 28}).set_index("over_ha")["chance"][40]
        expect(page.locator(".figures")).to_contain_text(f"Over 40 ha{text.chance(chance)}")
        page.get_by_role("link", name="Data").click()
        expect(page.get_by_role("table").first).to_contain_text("300")


def test_fire_size_opens_on_the_forecast_of_the_clicked_place_and_follows_the_weather(page, site, demo):
    page.goto(f"{site}/size")
    expect(page.get_by_text("forecast for today")).to_be_visible()
    shown = Map(page)
    place = firemap.table(demo, "map").iloc[250]
    settle(page)
    shown.element.click(position=shown.point(place["lat"], place["lon"]))
    expect(page.get_by_text("Cell 250,")).to_be_visible()
    expect(box(page, "Relative humidity")).to_have_value(f"{place['rh']:g}")
    expect(page.locator(".figures").last).to_contain_text(f"FFMC{place['ffmc']:.0f}")
    forecast = shows_chance(page, demo, cell=250)

    cells = firemap.table(demo, "cells").query("covered")
    assert len(set(shown.colours(cells["lat"], cells["lon"]))) > 100

    enter(page, "Temperature", 10)
    cool = shows_chance(page, demo, cell=250, given={"temp": 10})
    enter(page, "Temperature", 35)
    hot = shows_chance(page, demo, cell=250, given={"temp": 35})
    assert cool < forecast < hot
    settle(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Distribution").click()
    exported = firemap.table(demo, "size_what_if", cell=250, given={"temp": 35})
    pd.testing.assert_frame_equal(pd.read_csv(download.value.path()), exported, rtol=1e-4)
    page.get_by_role("button", name="Undo my changes").click()
    shows_chance(page, demo, cell=250)


def test_fire_size_refuses_impossible_weather_and_a_place_outside(page, site, demo):
    page.goto(f"{site}/size?cell=250")
    shows_chance(page, demo, cell=250)
    enter(page, "Relative humidity", 250)
    expect(page.get_by_role("alert")).to_contain_text("Relative humidity must be from 0 to 100 %, but is 250")
    expect(page.locator(".figures")).to_have_count(0)
    enter(page, "Relative humidity", 25)
    shows_chance(page, demo, cell=250, given={"rh": 25})

    enter(page, "Latitude", 10)
    expect(page.get_by_role("alert")).to_contain_text("is outside Merganser District")
    expect(page.locator(".figures")).to_have_count(0)
    enter(page, "Latitude", firemap.table(demo, "cells")["lat"][250])
    shows_chance(page, demo, cell=250, given={"rh": 25})
    assert "outside" not in query(page)


def test_this_season_has_one_answer_which_its_table_shares(page, site, demo):
    words = {"more": "more", "fewer": "fewer", "larger": "larger", "smaller": "smaller", "usual": "about the usual"}
    for now in firemap.table(demo, "season_kind").to_dict("records"):
        page.goto(f"{site}/count-and-size?view=now&cause={now['cause']}")
        answer = rf"has had {words[now['count']]} .*{now['cause']} fires.*They are (of )?{words[now['size']]}"
        expect(page.locator(".finding")).to_have_text(re.compile(answer))
        expect(page.locator(".figures").first).to_contain_text(f"Fires so far{now['fires']}")
        settle(page)
        assert not re.findall(r"(?i)clear link|busy days|not estimated", page.get_by_test_id("stMain").inner_text())
