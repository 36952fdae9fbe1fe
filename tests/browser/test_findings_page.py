import re
import sys

import pandas as pd
from playwright.sync_api import expect

import firemap
from tests.browser.driver import Map, pick, query, server, settle


def test_a_replay_opens_on_its_findings_which_lead_to_each_mornings_briefing(page, replay_with_known_forecasts):
    replay = replay_with_known_forecasts
    said = firemap.table(replay, "issued_busiest_days").query("rank == 1 and lead == 3").iloc[0]
    with server(sys.executable, "-m", "firemap", "serve", replay.folder) as address:
        page.goto(address)
        expect(page.locator("h1")).to_have_text("Findings of the replay of 2020")
        for finding in firemap.table(replay, "findings")["finding"]:
            expect(page.get_by_text(finding)).to_be_visible()
        expect(page.locator(".barlayer").first).to_be_attached()

        page.locator(f'td a[href*="issued={said["issued"].date()}&date={said["date"].date()}"]').first.click()
        Map(page).on(str(said["date"].date()))
        expect(page.get_by_text("A replay, not a live forecast")).to_be_visible()
        expect(page.locator(".figures b").first).to_have_text(f"{said['expected']:.1f}")
        expect(page.get_by_role("columnheader", name="Fire of 8 ha or more")).to_be_visible()
        assert page.locator(".alert").count() == 0

        settle(page)
        page.get_by_role("button", name="The morning after").click()
        next_morning = said["issued"] + pd.Timedelta(days=1)
        Map(page).on(str(next_morning.date()))
        settle(page)
        with page.expect_download() as download:
            page.get_by_role("button", name="Web page").click()
        page.goto("about:blank")
    page.set_content(download.value.path().read_text(encoding="utf-8"))
    expect(page.get_by_text(f"the morning of {next_morning.day} {next_morning:%b}")).to_be_visible()
    assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format="Letter"))) == 1


def test_a_live_studys_past_morning_is_kept_in_the_link_and_left_by_the_menu(page, site, demo):
    page.goto(site)
    Map(page).on("2026-08-12")
    page.get_by_role("combobox", name="Issued on").hover()  # a list closes if the page scrolls as it opens
    pick(page, "Issued on", "10 Aug 2026")
    Map(page).on("2026-08-10")
    assert query(page)["issued"] == "2026-08-10"
    page.reload()
    expect(page.get_by_text("A past issue, not the live forecast")).to_be_visible()
    hottest = firemap.table(demo, "issued_day", issued="2026-08-10").nlargest(1, "probability").iloc[0]
    shown = Map(page)
    settle(page)
    shown.element.click(position=shown.point(hottest["lat"], hottest["lon"]))
    expect(page.get_by_text(f"{100 * hottest['probability']:.3g}% ({hottest['class']})")).to_be_visible()
    settle(page)
    page.get_by_role("link", name="Briefing").first.click()
    expect(page.locator("h1")).to_have_text("Wednesday 12 August 2026")
    expect(page.get_by_text("A past issue")).to_have_count(0)
