"""What a newcomer meets first: the tour, and the pages that Python writes as files."""

import pandas as pd
import shapely
from playwright.sync_api import expect

import firemap
from tests.browser.driver import Map, query, settle
from tests.tiny import COLUMNS, ROWS, write_shapes


def test_the_tour_leads_through_the_four_views_of_the_worst_week(page, site, demo):
    totals = firemap.table(demo, "daily_totals").set_index("date")
    in_week_to = totals["observed"].rolling("7D").sum()
    week = totals[in_week_to.idxmax() - pd.Timedelta(days=6) : in_week_to.idxmax()]
    worst_day = week["observed"].idxmax()
    stop = page.locator(".tour-stop")

    def go_on(label, heading):
        settle(page)
        page.get_by_role("link", name=label).click()
        expect(page.locator(".heading h1")).to_contain_text(heading)

    page.goto(f"{site}/?model=gam&zone=Alder")
    Map(page)
    go_on("Tour a bad week", "Daily map")
    Map(page).on(worst_day)
    assert not {"model", "zone"} & set(query(page))
    cells = firemap.table(demo, "day", date=worst_day)
    in_likeliest = cells.nlargest(len(cells) // 4, "probability")["fires"].sum()
    expect(stop).to_contain_text(f"Of its {week['observed'].max():.0f} fires, {in_likeliest} started")

    go_on("Next:", "Observed and predicted")
    expect(stop).to_contain_text(f"{week['observed'].sum():.0f} fires started")
    expect(stop).to_contain_text(f"expected {week['adaptive'].sum():.0f}.")
    go_on("Next:", "Belief and uncertainty")
    go_on("Next:", "Scores")
    expect(stop).to_contain_text("4 of 4")
    expect(page.locator(".decision")).to_contain_text("In an average test season")
    go_on("Finish:", "")
    expect(stop).to_have_count(0)
    expect(page.get_by_role("link", name="Tour a bad week")).to_be_visible()


def test_the_tour_can_be_left_on_the_spot(page, site):
    page.goto(f"{site}/totals?tour=on&season=2024")
    page.get_by_role("link", name="Leave the tour").click()
    expect(page.locator(".tour-stop")).to_have_count(0)
    assert query(page) == {"season": "2024"}


def test_the_review_draws_every_chart_with_no_network(page, demo, tmp_path):
    firemap.review(demo, tmp_path / "review.html")
    page.set_content((tmp_path / "review.html").read_text(encoding="utf-8"))
    charts = page.locator("figure").count()
    assert charts > 10
    expect(page.locator("figure .js-plotly-plot")).to_have_count(charts)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_the_explored_map_needs_no_network_and_keeps_names_as_text(page, tiny):
    name = "`${1}` <b>{{ 2 }}</b>"
    write_shapes(tiny.folder / "zones.gpkg", [shapely.box(0, 0, COLUMNS, ROWS)], name=[name])
    page.set_content(tiny.build().explore(date="2019-06-01").get_root().render())
    expect(page.locator(".about-day")).to_contain_text("1 June 2019")
    page.locator(".folium-map").hover(position={"x": 650, "y": 380})
    expect(page.locator(".leaflet-tooltip")).to_contain_text(name.replace("{", "{\u2060"))
