import sys

from playwright.sync_api import expect

import firemap
from firemap.ui import text
from tests.analyses.large_fires.test_large_fires import hot_study
from tests.browser import driver


def test_the_page_agrees_with_its_tables(page, tmp_path):
    tiny = hot_study(tmp_path)
    tiny.build()
    weather, _ = tiny.season_after()
    weather.to_csv(tmp_path / "new.csv", index=False)
    results = firemap.forecast(tiny.out, weather=tmp_path / "new.csv", issued="2021-05-02")
    ahead = firemap.table(results, "large_fire_outlook").set_index(["date", "zone"])["chance"]

    with driver.server(sys.executable, "-m", "firemap", "serve", str(tiny.out)) as site:
        page.goto(f"{site}/large-fires?date=2021-05-05")
        in_region = text.whole_percent(ahead["2021-05-05", "Whole region"])
        expect(page.locator(".finding")).to_contain_text(
            f"5 May: the chance of a new fire that reaches 10 ha is {in_region}"
        )
        east = page.get_by_role("row").filter(has_text="East")
        expect(east.get_by_role("cell").nth(1)).to_have_text(text.whole_percent(ahead["2021-05-05", "East"]))
        expect(page.locator(".alert")).to_contain_text("Stale")

        page.get_by_text("Test days", exact=True).click()
        expect(page.locator(".past")).to_contain_text("This is not a forecast")
        page.goto(f"{site}/large-fires?view=scores")
        for skill in firemap.table(results, "large_fire_scores")["log_skill"]:
            expect(page.get_by_role("cell", name=text.signed_percent(skill)).first).to_be_visible()
