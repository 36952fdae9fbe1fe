"""The menu, and the answer that each analyst's page leads with."""

import shutil
import sys

import pandas as pd
import pytest
from playwright.sync_api import expect

import firemap
from tests.browser.driver import pick, server, settle, unfold_menu
from tests.browser.test_downloads import download
from tests.stored.format_1 import ARCHIVE

PICTURES = ".js-plotly-plot, .st-key-pane_left iframe"
ANALYSTS_PAGES = ("totals", "scores", "ahead", "misses", "burned-area", "count-and-size", "targets", "findings", "data")


def test_the_main_views_stand_out_and_a_group_opens_with_its_page(page, site):
    page.goto(f"{site}/scores?beta=999")
    menu = page.get_by_test_id("stSidebar")
    main_views = ["Daily map", "Observed and predicted", "Belief and uncertainty", "Scores"]
    expect(menu.locator(".st-key-main_views a p")).to_have_text(main_views)
    expect(menu.get_by_role("link")).to_contain_text(["Tour a bad week", "Briefing", "Daily map"])
    expect(menu.get_by_role("link", name="Stations")).to_be_visible()
    expect(menu.get_by_role("link", name="Burned area")).to_be_hidden()

    unfold_menu(page)
    expect(menu.get_by_role("link")).to_have_count(20)  # with the tour's
    menu.get_by_role("link", name="Days ahead").click()
    page.wait_for_url("**/ahead?beta=999")

    page.goto(f"{site}/targets")
    expect(menu.get_by_role("link", name="Burned area")).to_be_visible()
    expect(menu.get_by_role("link", name="Days ahead")).to_be_hidden()


def test_each_page_of_format_1_leads_with_a_sentence_and_a_picture(page, tmp_path):
    shutil.unpack_archive(ARCHIVE, tmp_path)
    with server(sys.executable, "-m", "firemap", "serve", tmp_path) as address:
        for path in ANALYSTS_PAGES:
            page.goto(f"{address}/{path}")
            expect(page.locator(PICTURES).first).to_be_visible()
            settle(page)
            answer = page.locator(".finding, .findings").first.bounding_box()
            picture = page.locator(PICTURES).first.bounding_box()
            table = page.get_by_role("table").or_(page.get_by_role("button", name="Cells")).first.bounding_box()
            assert answer["y"] < picture["y"] < table["y"] + table["height"], path
            assert picture["y"] < 750, path
            assert page.get_by_test_id("stException").count() == 0


def test_the_weight_and_the_decision_follow_the_cost_and_the_filters(page, site, demo):
    def peak_is_at(logit):
        page.wait_for_function(
            """(logit) => {
                const shapes = document.querySelector(".st-key-weights .js-plotly-plot")?.layout?.shapes;
                return shapes?.length && Math.abs(shapes[0].x0 - logit) < 0.01;
            }""",
            arg=logit,
        )

    page.goto(f"{site}/scores?season=2024")
    expect(page.locator(".decision")).to_contain_text("above 1%")
    peak_is_at(-4.595)
    settle(page)
    page.get_by_text("999", exact=True).click()
    expect(page.locator(".decision")).to_contain_text("above 0.1%")
    peak_is_at(-6.907)

    pick(page, "Zone", "Merganser")
    exported = firemap.table(demo, "decisions", cause="human", season=2024, zone="Merganser", beta=999)
    row = exported.set_index("model").loc["adaptive"]
    expect(page.locator(".decision")).to_contain_text(f"caught {row['caught']:.0f} fires")
    expect(page.locator(".decision")).to_contain_text(f"{row['false_alarms']:,.0f} false alarms")
    settle(page)
    downloaded = pd.read_csv(download(page, "Decisions").path())
    assert downloaded["false_alarms"].tolist() == pytest.approx(exported["false_alarms"].tolist())

    page.goto(f"{site}/scores?alpha=0&beta=0")
    expect(page.locator(".decision")).to_contain_text("no one chance to act above")
    expect(page.locator(".st-key-weights .js-fill").first).to_be_attached()
