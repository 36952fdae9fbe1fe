import shutil
import sys

from playwright.sync_api import expect

import firemap
from tests.browser.driver import Map, pick, query, server, settle


def test_filters_change_the_leaderboard_the_verdict_and_the_pairs(page, site, demo):
    page.goto(f"{site}/scores")
    pick(page, "Season", "2024")
    page.wait_for_url("**season=2024")
    pick(page, "Zone", "Merganser")
    filters = {"cause": "human", "season": 2024, "zone": "Merganser"}
    for entry in (
        firemap.table(demo, "leaderboard", **filters)
        .query("model not in ('climatology', 'observed_lightning')")
        .itertuples()
    ):
        expect(page.get_by_role("table").first).to_contain_text(
            f"{entry.beta_skill_low:+.1%} to {entry.beta_skill_high:+.1%}"
        )
    expect(page.locator(".finding")).to_contain_text("no clear difference")
    pairs = firemap.table(demo, "pairs", **filters)
    expect(page.get_by_role("table").nth(3).locator(".better, .worse")).to_have_count(sum(pairs["clear"]))
    expect(page.get_by_role("table").nth(4).locator(".better, .worse")).to_have_count(sum(pairs["t_p_value"] < 0.05))


def test_residuals_are_red_where_fires_were_missed_and_a_worst_day_opens_its_map(page, site, demo):
    page.goto(f"{site}/misses?model=constant")
    sums = firemap.table(demo, "cell_sums", cause="human")
    ends = sums.iloc[(sums["observed"] - sums["constant"]).argsort().iloc[[0, -1]]]
    over, missed = (bytes.fromhex(colour[1:]) for colour in Map(page).colours(ends["lat"], ends["lon"]))
    assert over[2] > over[0]
    assert missed[0] > missed[2]
    Map(page, "right").shows("Constant minus Climatology")
    page.get_by_role("link", name="were expected").first.click()
    Map(page).shows("Constant: daily chance of human fire")
    assert query(page)["date"] == str(
        firemap.table(demo, "worst_days", cause="human", model="constant")["date"][0].date()
    )


def test_each_kind_of_model_shows_what_it_learned_and_the_lesson_is_drawn(page, site):
    page.goto(f"{site}/learned?model=gam")
    expect(page.locator(".js-fill").first).to_be_attached()
    for model, heading in (("Logistic", "Coefficients"), ("Random forest", "Importance")):
        pick(page, "Model", model)
        expect(page.get_by_role("heading", name=heading)).to_be_visible()
    page.get_by_role("link", name="Calibration and ranking").click()
    expect(page.locator(".js-plotly-plot")).to_have_count(8)
    expect(page.locator(".finding").first).to_contain_text("the days of worst fire weather")
    expect(page.get_by_role("cell", name="Random forest (before calibration)")).to_be_visible()


def test_an_added_model_appears_on_every_page_that_has_models(page, tiny_results, tmp_path):
    folder = shutil.copytree(tiny_results.folder, tmp_path / "copy")
    firemap.table(folder, "predictions").eval("p = 0.01 + cell / 200").to_csv(tmp_path / "p.csv")
    firemap.add_model(folder, tmp_path / "p.csv", name="From R")
    with server(sys.executable, "-m", "firemap", "serve", folder) as address:
        for path, place in (
            ("?", ".legend"),
            ("map?cell=3", "td"),
            ("totals?", "td"),
            ("scores?", "td"),
            ("curves?", ".legendtext"),
            ("misses?", ".legend"),
            ("data?", "p"),
        ):
            page.goto(f"{address}/{path}&model=From+R")
            expect(page.locator(place).filter(has_text="From R").first).to_be_attached()
            settle(page)
            assert page.get_by_test_id("stException").count() == 0
        for path, words in (
            ("learned?", "fitted elsewhere"),
            ("map?date=2016-06-01", "test seasons only"),
            ("totals?season=2016&cumulative=on", "Over 61 days with data"),
        ):
            page.goto(f"{address}/{path}&model=From+R")
            expect(page.get_by_text(words)).to_be_visible()


def test_the_verdict_is_among_models_that_a_morning_can_run(page, site):
    page.goto(f"{site}/scores?cause=lightning")
    expect(page.get_by_role("table").nth(1)).to_contain_text("With observed lightning")
    expect(page.locator(".finding")).not_to_contain_text("observed lightning")
    expect(page.get_by_role("table").first).not_to_contain_text("observed lightning")


def test_days_ahead_has_the_briefings_totals(page, site, demo):
    page.goto(f"{site}/ahead")
    expected = firemap.table(demo, "outlook").query("zone == 'Whole region'")["expected"]
    cells = page.get_by_role("row").filter(has_text="Revision 1").get_by_role("cell")
    expect(cells).to_contain_text(["Revision 1", *(f"{fires:.1f}" for fires in expected)])
