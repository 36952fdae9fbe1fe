import sys

import pytest
from playwright.sync_api import expect

import firemap
from firemap.analyses.fire_size.results.fire_choices import cell_at
from firemap.store import places
from tests.browser.driver import Map, query, server, settle

DAY = "2020-06-10"
OWN_TOWN = "<b>Moinho</b> & Água"
POSITIONS = {
    "-35.5, -71.25": [-35.5, -71.25],
    "−35,5; −71,25": [-35.5, -71.25],
    "35.5s 71.25w": [-35.5, -71.25],
    "O 71,25 S 35,5": [-35.5, -71.25],
    "35°30'S, 71°15.0′W": [-35.5, -71.25],
    "35 29 24 N 71 15 36 E": [35.49, 71.26],
    "-0 30 -71 15": [-0.5, -71.25],
    "35,71": [35, 71],
    "35 61 S 71 15 W": None,
    "35 S 71 N": None,
    "95 N 10 E": None,
    "100 Mile House": None,
    "35.5": None,
}


@pytest.fixture(scope="module")
def lisbon(lisbon_results):
    with server(sys.executable, "-m", "firemap", "serve", lisbon_results.folder) as site:
        yield f"{site}/map?date={DAY}"


def with_background(page):
    shown = Map(page)
    expect(shown.element).to_have_attribute("data-background", "drawn")
    settle(page)
    return shown


def named(shown):
    return set(shown.frame.locator("canvas.marks").get_attribute("aria-label").split(": ", 1)[1].split("; "))


def test_the_map_has_a_coast_and_credits_and_names_more_towns_when_zoomed_in(page, lisbon, lisbon_results):
    page.goto(lisbon)
    shown = with_background(page)
    expect(shown.frame.locator(".map-credit")).to_contain_text("GeoNames")
    ashore, at_sea = shown.colours([38.85, 38.6], [-9.2, -9.42])
    assert cell_at(lisbon_results, 38.6, -9.42) >= 0
    assert at_sea == "#000000" != ashore
    at_first = named(shown)
    assert {"West", "East", "Lisbon", "SINTRA", OWN_TOWN} <= at_first
    for _ in range(2):
        shown.frame.get_by_role("button", name="Zoom in").click()
    assert len(named(shown) - at_first) > 3

    for typed, position in POSITIONS.items():
        read = shown.element.evaluate("(_, typed) => readPosition(typed)[0] ?? null", typed)
        assert read == (position and pytest.approx(position)), typed


def test_a_search_selects_the_cell_and_is_kept_in_the_link(page, lisbon, lisbon_results):
    def find(typed):
        box.fill(typed)
        box.press("Enter")

    def expect_cell_at(lat, lon):
        cell = cell_at(lisbon_results, lat, lon)
        expect(page.get_by_role("table").filter(has_text=f"Cell {cell},")).to_be_visible()
        near = firemap.table(lisbon_results, "day", date=DAY)["near"][cell]
        expect(page.locator(".place")).to_have_text(near[0].upper() + near[1:])

    page.goto(lisbon)
    shown = with_background(page)
    box = shown.frame.get_by_role("combobox", name="Find a town or position")
    box.fill("b moinho b agua")
    shown.frame.get_by_role("option", name=OWN_TOWN).click()
    expect_cell_at(38.88, -9.27)
    assert query(page)["spot"] == f"38.88000,-9.27000,{OWN_TOWN}"

    page.reload()
    shown = with_background(page)
    expect(box).to_have_value(OWN_TOWN)
    assert shown.view()[1:] == pytest.approx([38.88, -9.27], abs=0.01)
    expect_cell_at(38.88, -9.27)

    find("38 39, 9 06")  # with no sign for west
    expect_cell_at(38.65, -9.1)
    setubal = places.towns(lisbon_results).set_index("name").loc["Setúbal"]
    find("setubal")
    expect(shown.frame.locator(".search p")).to_have_text("Setúbal is outside the study’s region.")
    assert shown.view()[1:] == pytest.approx([setubal["lat"], setubal["lon"]], abs=0.01)
    find("Atlantis")
    expect(shown.frame.locator(".search p")).to_contain_text("No town")
    box.fill("")
    page.wait_for_url(lambda address: "spot" not in address)
