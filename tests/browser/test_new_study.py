import os
import sys

from playwright.sync_api import expect

from tests.browser.driver import Map, pick, server, settle
from tests.test_init import as_an_agency_has_them


def upload(page, label, path):
    settle(page)
    page.get_by_test_id("stFileUploader").filter(has_text=label).first.locator("input").set_input_files(path)


def test_from_an_upload_to_a_painted_map(page, tiny):
    fires, weather = as_an_agency_has_them(tiny)
    environment = os.environ | {"FIREMAP_WORKSPACE": str(tiny.folder / "studies")}
    with server(sys.executable, "-m", "firemap", "serve", env=environment) as address:
        page.goto(f"{address}/new")
        upload(page, "Fires:", fires)
        expect(page.get_by_role("combobox", name="Cause", exact=True)).to_have_value("General Cause")
        upload(page, "Weather", weather)
        expect(page.get_by_text("temp in degF")).to_be_visible()
        expect(page.locator(".scatterlayer .trace")).to_have_count(3)
        pick(page, "Cause", "None")
        expect(page.get_by_text("All causes are taken as one.")).to_be_visible()
        page.get_by_role("textbox", name="Name").fill("../Coast <b>")
        page.keyboard.press("Enter")
        settle(page)
        page.get_by_role("button", name="Build", exact=True).click()
        page.get_by_role("button", name="Cancel").click()
        page.get_by_role("button", name="Build again").click()
        expect(page.get_by_text("Building:")).to_be_visible()
        page.reload()
        with page.expect_download(timeout=180_000) as download:
            page.get_by_role("button", name="Results", exact=False).filter(has_not_text="Browse").first.click(
                timeout=180_000
            )
        download.value.save_as(saved := tiny.folder / download.value.suggested_filename)
        assert saved.name == "coast-b-1.zip"
        page.get_by_role("link", name="Open").click()
        Map(page).on("2020-06-30")
        expect(page.locator(".heading")).to_contain_text("../Coast <b>")

        page.goto(f"{address}/new")
        page.get_by_text("Open a results zip").click()
        upload(page, "Results that", saved)
        Map(page).on("2020-06-30")
