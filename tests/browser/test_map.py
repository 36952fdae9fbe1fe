import numpy as np
import pytest
from playwright.sync_api import expect

import firemap
from firemap.ui.map.scales import FIRE
from tests.browser.driver import Map, pick, query, settle

DAY = "2026-05-26"


def class_colours(demo, probabilities):
    breaks = np.float32(demo.manifest["occurrence"]["legend"])
    return [FIRE[(breaks <= p).sum()] for p in probabilities]


def test_every_cell_has_the_colour_of_its_class_for_each_day_model_and_cause(page, site, demo):
    def check(date, model, cause):
        cells = firemap.table(demo, "map", date=date, cause=cause)
        expected = class_colours(demo, cells[model])
        assert len(set(expected)) >= 3
        assert shown.colours(cells["lat"], cells["lon"]) == expected

    page.goto(f"{site}/map?model=gam&date={DAY}")
    shown = Map(page)
    check(DAY, "gam", "all")
    shown.slider.press("ArrowRight")
    shown.on("2026-05-27")
    check("2026-05-27", "gam", "all")
    pick(page, "Model", "Logistic")
    shown.shows("Logistic")
    pick(page, "Cause", "Human")
    shown.shows("Logistic: daily chance of human")
    check("2026-05-27", "logistic", "human")


def test_a_day_without_weather_is_grey_and_says_so(page, site, demo):
    page.goto(f"{site}/map?date=2025-09-10")
    cells = demo.table("cells")
    assert set(Map(page).colours(cells["lat"], cells["lon"])) == {"#dfe1e4", "#9aa0a8"}
    expect(page.get_by_text("That is not low risk")).to_be_visible()


def test_zoom_survives_a_change_of_day_model_and_season_and_two_maps_move_together(page, site):
    page.goto(f"{site}/map?date={DAY}")
    left = Map(page)
    whole = left.view()
    left.element.dblclick(position={"x": 250, "y": 250})
    zoomed = left.view()
    assert zoomed[0] > whole[0]
    left.slider.press("ArrowLeft")
    pick(page, "Model", "Climatology")
    left.shows("Climatology")
    page.get_by_role("combobox", name="Busiest days").click()
    page.get_by_role("option").filter(has_not_text="2026").first.click()
    expect(left.frame.locator("output")).not_to_contain_text("2026")
    left.on(query(page)["date"])
    assert left.view() == zoomed

    pick(page, "Side by side with", "GAM")
    right = Map(page, "right")
    left = Map(page)
    right.shows("GAM")
    assert right.view() == pytest.approx(zoomed, abs=0.01)
    right.frame.get_by_role("button", name="Zoom in").click()
    assert left.view()[0] == right.view()[0] > zoomed[0]
    right.slider.press("Home")
    left.on(query(page)["date"][:4] + "-03-01")


def test_hover_gives_a_value_and_a_click_reaches_the_panel(page, site, demo):
    page.goto(f"{site}/map?model=gam&date={DAY}")
    shown = Map(page)
    fire = firemap.table(demo, "fires", date=DAY).iloc[0]
    cell = firemap.table(demo, "map", date=DAY).iloc[fire["cell"]]
    shown.element.hover(position=shown.point(fire["lat"], fire["lon"]))
    expect(shown.frame.locator(".hover")).to_contain_text(f"Fire, {fire['cause']}")
    about = shown.frame.locator(".hover b").inner_text()
    assert float(about.split()[-1][:-1]) == pytest.approx(100 * cell["gam"], rel=0.08)

    shown.element.click(position=shown.point(cell["lat"], cell["lon"]))
    panel = page.get_by_role("table").filter(has_text=f"Cell {cell['cell']}, {cell['zone']}")
    expect(panel).to_contain_text(f"{100 * cell['gam']:.3g}%")
    expect(page.locator(".js-plotly-plot")).to_be_visible()
    page.get_by_role("button", name="Back to zones").click()
    expect(page.get_by_text("Whole region")).to_be_visible()
    shown.element.click(position=shown.point(cell["lat"], cell["lon"]))
    expect(panel).to_be_visible()


def test_a_click_on_a_half_hidden_map_counts_and_does_not_move_it(page, site):
    page.set_viewport_size({"width": 1280, "height": 620})
    page.goto(f"{site}/map?date={DAY}")
    shown = Map(page)
    settle(page)
    box = shown.element.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(page.get_by_role("button", name="Back to zones")).to_be_visible()
    assert shown.element.bounding_box()["y"] == box["y"]


def test_a_cell_can_be_chosen_by_keyboard(page, site):
    page.goto(f"{site}/map?date={DAY}")
    shown, chosen = Map(page), []
    settle(page)
    shown.element.focus()
    for key in ("Shift", "Shift+ArrowLeft"):
        page.keyboard.press(key)
        page.wait_for_timeout(600)
        chosen.append(shown.frame.locator(".hover").inner_text().split()[-1])
        page.keyboard.press("Enter")
        expect(page.get_by_role("table").filter(has_text=f"Cell {chosen[-1]},")).to_be_visible()
    assert int(chosen[1]) < int(chosen[0])


def test_steps_add_no_history_and_a_change_of_model_stops_play_where_it_was(page, site):
    page.goto(f"{site}/map?date=2024-05-01")
    shown = Map(page)
    history = page.evaluate("history.length")
    for date in ("2024-05-02", "2024-05-03"):
        shown.frame.get_by_role("button", name="Next day").click()
        page.wait_for_url(f"**date={date}")
        expect(page.get_by_role("link", name="Scores")).to_have_attribute("href", f"scores?date={date}")
    assert page.evaluate("history.length") == history

    shown.frame.get_by_role("button", name="Play").click()
    expect(shown.frame.locator("output")).not_to_contain_text("3 May")
    expect(page.locator(".st-key-side_panel")).to_have_css("opacity", "0.15")
    pick(page, "Model", "Logistic")
    shown.shows("Logistic")
    expect(shown.frame.get_by_role("button", name="Play")).to_be_visible()
    page.wait_for_url(lambda address: "date=2024-05-03" not in address)
    settle(page)
    assert query(page)["date"] > "2024-05-03"
    shown.on(query(page)["date"])


def test_weather_layers_and_the_log_scale_draw(page, site, demo):
    page.goto(f"{site}/map?model=gam&date={DAY}&layer=log&beside=fwi")
    cells = firemap.table(demo, "map", date=DAY)
    for side, column in (("left", "gam"), ("right", "fwi")):
        ordered = cells.sort_values(column)
        lightness = [sum(bytes.fromhex(c[1:])) for c in Map(page, side).colours(ordered["lat"], ordered["lon"])]
        assert lightness == sorted(lightness, reverse=True)
        assert len(set(lightness)) > 5
