"""The planning pages in a viewer's language and units."""

import os
import re
import sys

import pandas as pd
import pytest
from playwright.sync_api import expect

import firemap
from firemap.analyses.susceptibility.results.maps import open_maps
from firemap.language.catalogue import FOLDER_VARIABLE
from tests.browser import driver
from tests.browser.driver import Map, pick, query, settle
from tests.browser.test_downloads import download
from tests.language.greek import english_in, in_greek, names_in, write_greek
from tests.operations.forecast_desk import Desk

MARKUP = "<b>β</b> **β** [β](β) $β$ :red[β]"
VIEWS = (
    "?maps=1",
    "?cell=300&cause=lightning",
    "?issued=2026-07-20",
    "map?date=2026-05-26&layer=over_10.0",
    "map?cell=300&layer=temp",
    "large-fires",
    "large-fires?view=scores",
    "evidence?pixel=20000",
    "evidence?details=classes",
    "evidence?details=logistic",
    "size?if_temp=45",
    "aircraft?cell=300",
    "stations",
)
SHOWN_WORDS = """(root) => {
    const skipped = "script, style, [data-testid=stIconMaterial], [data-testid=stHeader], [translate=no]";
    const walker = root.ownerDocument.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    const boxes = [...root.querySelectorAll("input")];
    const words = boxes.map((box) => (box.type === "checkbox" ? "" : box.value || box.placeholder));
    while (walker.nextNode()) {
        const { parentElement, data } = walker.currentNode;
        const isSeen = parentElement.checkVisibility() && parentElement.getBoundingClientRect().width > 1;
        if (isSeen && !parentElement.closest(skipped)) words.push(data);
    }
    return words.join(" ");
}"""


@pytest.fixture(scope="module")
def agency_site(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("languages")
    write_greek(folder, dict.fromkeys(["Side by side with", "Daily map", "Slow"], MARKUP))
    (folder / "de.po").write_text('msgid "at {town}"\nmsgstr "bei {stadt}"\n')
    environment = os.environ | {FOLDER_VARIABLE: str(folder)}
    with driver.server(sys.executable, "-m", "firemap", "serve", env=environment) as address:
        yield address


def test_no_english_is_left_on_a_planning_page(page, agency_site, demo):
    factors = open_maps(demo).stored.factors
    names = [*names_in(demo), *factors, *(factor.unit for factor in factors.values()), "temp rh wind rain red"]
    class_names = [name for factor in factors.values() for name in factor.class_names]
    names += [name for name in class_names if not re.search(r"\d", name)]

    unmarked = {}
    for view in VIEWS:
        page.goto(f"{agency_site}/{view}{'&' if '?' in view else '?'}lang=el")
        expect(page.locator("html")).to_have_attribute("lang", "el")
        words = "" if view.startswith("large") else Map(page).element.evaluate(SHOWN_WORDS)
        settle(page)
        assert page.get_by_test_id("stException").count() == 0, view
        words += page.locator("body").evaluate(SHOWN_WORDS)
        if english := english_in(words, names):
            unmarked[view] = english
    assert not unmarked, str(unmarked)


def test_no_english_is_left_in_the_forecasters_form(page, tmp_path):
    write_greek(tmp_path)
    desk = Desk.issued(tmp_path)
    desk.run(warmer=12)
    firemap.note(desk.out, "Σημείωση", who="Γραφείο")
    results = firemap.override(desk.out, "Whole region", level=4, reason="Λόγος", who="Γραφείο")
    environment = os.environ | {FOLDER_VARIABLE: str(tmp_path)}
    with driver.server(sys.executable, "-m", "firemap", "serve", desk.out, env=environment) as address:
        page.goto(f"{address}/?lang=el")
        form = page.locator(".st-key-forecaster")
        expect(page.locator(".ahead")).to_be_visible()
        settle(page)
        form.locator("summary").click()
        form.get_by_role("textbox").first.fill("Γραφείο")
        form.get_by_role("button", name=in_greek("Add the note")).click()
        expect(form.get_by_test_id("stAlert")).to_be_visible()
        settle(page)
        form.get_by_role("combobox").first.click()
        expect(page.get_by_role("option").first).to_be_visible()
        words = page.locator("body").evaluate(SHOWN_WORDS)
    assert english_in(words, names_in(results)) == []


def test_a_translation_stays_text_and_a_broken_one_is_reported(page, agency_site):
    page.goto(f"{agency_site}/map?lang=el")
    expect(Map(page).frame.locator("option").first).to_have_text(MARKUP)
    for place in (".heading h1", ".st-key-choice_beside label", "[data-testid=stPageLink] >> nth=1"):
        assert MARKUP in page.locator(place).inner_text().replace("\u2060", "")
    page.goto(f"{agency_site}/stations?lang=de")
    expect(page.get_by_test_id("stAlert")).to_contain_text("has {stadt}, which the English does not")
    expect(page.locator(".heading h1")).to_have_text("Stations")


def test_a_viewers_choice_lives_in_the_link_and_reaches_nobody_else(page, browser, agency_site):
    page.goto(f"{agency_site}/map?layer=temp")
    Map(page).shows("Temperature (°C)")
    pick(page, "Units", "US units")
    expect(page.locator(".st-key-legend_left")).to_contain_text("°F")
    expect(page.locator(".st-key-pane_left iframe")).to_have_count(1)
    Map(page).shows("Temperature (°F)")
    pick(page, "Language", "Français")
    expect(page.locator(".st-key-legend_left")).to_contain_text("Température")
    expect(page.locator(".st-key-pane_left iframe")).to_have_count(1)
    Map(page).shows("Température (°F)")
    assert query(page) == {"layer": "temp", "units": "us", "lang": "fr"}
    expect(Map(page).frame.locator(".leaflet-control-scale")).to_contain_text("mi")

    settle(page)
    Map(page).frame.get_by_role("button", name="Jour précédent").click()  # runs fragments alone
    expect(page.locator(".st-key-side_panel")).to_contain_text("Un jour passé")
    settle(page)
    near = pd.read_csv(download(page, "Mailles").path())["near"]
    assert near.str.contains(r"^at |^\d+ km [NESW]+ of ").all()

    other = browser.new_page()
    other.goto(f"{agency_site}/map?layer=temp")
    Map(other).shows("Temperature (°C)")
    other.close()

    page.get_by_role("link", name="Données").click()
    expect(page.locator("html")).to_have_attribute("lang", "en")
    page.get_by_role("link", name="Fire size").click()
    expect(page.locator("html")).to_have_attribute("lang", "fr")
    settle(page)
    box = page.locator(".st-key-choice_if_temp input")
    box.fill("95")
    box.press("Enter")
    page.wait_for_url("**if_temp=35*")
    expect(box).to_have_value("95")
