from playwright.sync_api import expect

import firemap
from firemap.ui import text
from tests.browser.driver import Map, pick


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
        expect(page.get_by_role("cell", name=f"{score:.3e}").first).to_be_visible()
    page.get_by_role("link", name="Briefing").click()
    today = firemap.table(demo, "target_zones", aircraft="airtanker")["expected"][0]
    expect(page.locator(".figures")).to_contain_text(f"Airtanker targets{text.fires(today)}")


def test_a_day_whose_fires_came_with_a_forecast_shows_its_targets(page, site, demo):
    fed = firemap.table(demo, "fed_fires")
    counts = fed[fed["replaced_in"] == 0].groupby("date")["target of helicopter"].sum()
    page.goto(f"{site}/aircraft?aircraft=helicopter&date={counts.idxmax():%Y-%m-%d}")
    assert counts.max() > 0
    region = page.get_by_role("row").filter(has_text="Whole region")
    expect(region.get_by_role("cell").last).to_have_text(f"{counts.max():.0f}")
    assert Map(page).element.evaluate("() => pane.fires.length") == counts.max()
