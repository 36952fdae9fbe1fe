"""A download is of what is on screen, and says so in its name."""

import codecs

import pandas as pd
import pytest
from playwright.sync_api import expect

import firemap
from tests.browser.driver import Map, settle


def download(page, label):
    with page.expect_download() as started:
        page.get_by_role("button", name=label).first.click()
    return started.value


def test_a_number_typed_without_enter_is_in_the_file(page, site):
    page.goto(f"{site}/aircraft")
    Map(page)
    settle(page)
    for count in (3, 5):
        page.get_by_role("spinbutton", name="Flint Ridge").fill(str(count))
        file = download(page, "Placement")
        assert pd.read_csv(file.path()).set_index("base").loc["Flint Ridge", "aircraft_now"] == count
        assert f"airtanker-at-Flint-Ridge-{count}" in file.suggested_filename
        expect(page.get_by_role("spinbutton", name="Flint Ridge")).to_have_value(str(count))


def test_a_file_names_its_study_date_and_choices_and_is_marked_as_utf8(page, site):
    page.goto(f"{site}/map?date=2025-06-01&model=gam&cause=human&layer=log")
    Map(page)
    file = download(page, "Zones")
    assert file.suggested_filename == "Merganser-District_zones_2025-06-01_model-gam_cause-human.csv"
    assert file.path().read_bytes().startswith(codecs.BOM_UTF8)


def test_the_cumulative_download_is_the_curve_shown(page, site, demo):
    page.goto(f"{site}/totals?season=2026&models=gam&cumulative=on")
    curves = page.locator(".js-plotly-plot")
    expect(curves.locator(".lines").first).to_be_attached()
    sums = pd.read_csv(download(page, "Cumulative totals").path()).dropna()
    daily = firemap.table(demo, "daily_totals", season=2026).dropna(subset=["observed", "gam"])
    assert list(sums.columns[-2:]) == ["observed", "gam"]
    assert sums["gam"].tolist() == pytest.approx(daily["gam"].astype(float).cumsum().tolist())
    assert curves.evaluate("plot => Math.max(...plot._fullData[0].y.filter(isFinite))") == sums["observed"].max()
