"""What the address holds, and what a page says when it cannot show what was asked for."""

from itertools import pairwise

import pytest
from playwright.sync_api import expect

import firemap
from tests.browser.driver import Map, pick, query, settle

BRIEFING_DAY = "2026-08-12"


def type_date(page, date):
    settle(page)
    page.locator('.st-key-choice_date [role="spinbutton"]').first.click()
    page.keyboard.type(date.replace("-", ""))
    page.keyboard.press("Enter")


def test_a_link_keeps_the_zoom_and_the_whole_region_is_one_click_away(page, site):
    page.goto(f"{site}/map")
    shown = Map(page)
    whole = shown.view()
    settle(page)
    shown.frame.get_by_role("button", name="Zoom in").click()
    zoomed = shown.view()
    page.wait_for_url("**at=*")
    assert "date" not in query(page)
    page.reload()
    shown = Map(page)
    assert shown.view() == pytest.approx(zoomed, abs=0.01)
    shown.frame.get_by_role("button", name="Show the whole region").click()
    page.wait_for_url(lambda address: "at=" not in address)
    assert shown.view() == pytest.approx(whole, abs=0.01)


def test_enter_applies_a_date_keeps_the_focus_and_one_press_of_back_undoes_it(page, site):
    page.goto(f"{site}/map?date=2026-05-26")
    shown = Map(page)
    type_date(page, "2024-06-15")
    shown.on("2024-06-15")
    settle(page)
    assert page.evaluate("!!document.activeElement.closest('.st-key-side_panel')")
    page.go_back()
    shown.on("2026-05-26")


@pytest.mark.parametrize("path", ["map", "totals", "scores"])
def test_one_press_of_back_undoes_a_change_of_season(page, site, path):
    page.goto(f"{site}/{path}?cause=human")
    if path == "map":
        Map(page)
        settle(page)
        page.get_by_role("combobox", name="Busiest days").click()
        page.get_by_role("option").filter(has_not_text="2026").first.click()
    else:
        pick(page, "Season", "2024" if path == "scores" else "2024 (test)")
    page.wait_for_url(lambda address: not address.endswith("human"))
    page.wait_for_timeout(1000)
    settle(page)
    page.go_back()
    page.wait_for_timeout(500)
    settle(page)
    assert query(page) == {"cause": "human"}
    if path == "map":
        Map(page).on(BRIEFING_DAY)


def test_a_date_out_of_season_is_explained(page, site):
    page.goto(f"{site}/map")
    shown = Map(page)
    type_date(page, "2024-11-15")
    shown.on("2024-10-31")
    expect(page.get_by_text("There is no map for 15 Nov 2024, so this is the nearest")).to_be_visible()


def test_a_past_day_is_marked_and_the_briefing_leaves_it_behind(page, site):
    page.goto(f"{site}/aircraft?date=2025-07-20")
    expect(page.locator(".past")).to_contain_text("20 Jul 2025, 388 days before")
    page.get_by_role("link", name="Briefing").click()
    expect(page.locator("h1")).to_have_text("Wednesday 12 August 2026")
    page.get_by_role("link", name="Aircraft", exact=False).first.click()
    expect(page.locator("h1")).to_have_text("Aircraft")
    Map(page).on(BRIEFING_DAY)
    expect(page.locator(".past")).to_have_count(0)

    page.goto(f"{site}/?date=2025-07-20")
    expect(page.get_by_role("link", name="Daily map", exact=False).first).to_have_attribute("href", "map")


def test_models_are_kept_by_name_and_the_last_stays_chosen(page, site):
    page.goto(f"{site}/totals?models=gam&models=bagged_trees")
    expect(page.get_by_role("table").first.locator("td:first-child")).to_have_text(["GAM", "Bagged trees"])
    page.goto(f"{site}/evidence?layers=roads")
    Map(page)
    settle(page)
    page.get_by_role("button", name="roads", exact=True).click()
    expect(page.get_by_text("At least one must stay chosen")).to_be_visible()
    assert query(page) == {"layers": "roads"}


def test_the_ratio_typed_is_the_ratio_used(page, site):
    page.goto(f"{site}/scores?alpha=20&beta=200")
    ratio = page.get_by_role("spinbutton", name="A missed fire")
    expect(ratio).to_have_value("10")
    settle(page)
    ratio.fill("9999")
    ratio.press("Enter")
    expect(page.get_by_role("spinbutton", name="β")).to_have_value("9999")
    expect(ratio).to_have_value("9999")


def test_a_click_on_a_map_without_days_writes_no_date(page, site, demo):
    page.goto(f"{site}/size")
    shown = Map(page)
    cell = demo.table("cells").iloc[100]
    settle(page)
    shown.element.click(position=shown.point(cell["lat"], cell["lon"]))
    expect(page.get_by_role("link", name="Scores")).to_have_attribute("href", "scores?cell=100")
    assert query(page) == {"cell": "100"}


def test_on_a_phone_a_tap_brings_the_reasons_into_view_and_legends_do_not_overprint(page, site, demo):
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(f"{site}/map?layer=log")
    shown = Map(page)
    settle(page)
    boxes = [tick.bounding_box() for tick in page.locator(".legend .ticks span").all()]
    assert all(left["x"] + left["width"] < right["x"] for left, right in pairwise(boxes))
    hottest = firemap.table(demo, "day").nlargest(1, "probability").iloc[0]
    shown.element.click(position=shown.point(hottest["lat"], hottest["lon"]))
    expect(page.locator(".why tr").nth(1)).to_be_in_viewport()
    page.get_by_role("button", name="Back to zones").click()
    expect(shown.element).to_be_focused()
