import sys

from playwright.sync_api import expect

import firemap
from firemap.ui import text
from tests.browser.driver import Map, pick, server, settle
from tests.test_burned_area import bare_fires, build_table


def visit_tabs(page):
    tabs = page.get_by_test_id("stButtonGroup").first.locator("button")
    expect(tabs.first).to_be_visible()
    for number in range(1, tabs.count()):
        settle(page)
        tabs.nth(number).click()
        expect(page.get_by_test_id("stDownloadButton").first).to_be_attached()
        settle(page)
        assert page.get_by_test_id("stException").count() == 0
    return tabs.count()


def test_every_part_of_the_size_pages_opens(page, site):
    for path, parts in (("burned-area", 5), ("count-and-size", 6)):
        page.goto(f"{site}/{path}")
        assert visit_tabs(page) == parts
    page.goto(f"{site}/map")
    pick(page, "Show", "Chance of a fire over 40 ha")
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


def test_the_placement_follows_the_fleet_and_the_day(page, site, demo):
    def covered(date, **fleet):
        totals = firemap.table(demo, "basing_totals", aircraft="airtanker", date=date, fleet=fleet).iloc[0]
        return f"covers {totals['covered_suggested']:.2f} of {totals['expected']:.2f}"

    page.goto(f"{site}/aircraft?date=2025-07-20")
    shown = Map(page)
    expect(page.locator(".finding")).to_contain_text(covered("2025-07-20"))
    expect(shown.frame.locator(".base")).to_have_text(["1", "0", "1", "0", "0"])
    page.get_by_role("spinbutton", name="Flint Ridge").fill("3")
    page.keyboard.press("Enter")
    expect(shown.frame.locator(".base")).to_have_text(["1", "3", "1", "0", "0"])
    shown.slider.press("ArrowRight")
    expect(page.locator(".finding")).to_contain_text(covered("2025-07-21", **{"Flint Ridge": 3}))

    page.get_by_role("link", name="Scores").click()
    pick(page, "Predictions of", "Helicopter targets")
    for score in firemap.table(demo, "scores", aircraft="helicopter")["beta_score"]:
        expect(page.get_by_role("table").first).to_contain_text(f"{score:.3e}")
    page.get_by_role("link", name="Briefing").click()
    today = firemap.table(demo, "target_zones", aircraft="airtanker")["expected"][0]
    expect(page.locator(".figures")).to_contain_text(f"Airtanker targets{text.fires(today)}")
