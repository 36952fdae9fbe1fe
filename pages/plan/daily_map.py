"""Where were fires likely on any day, and where did they start?"""

import streamlit as st

from firemap.analyses.fire_size.views import large_fire_panel, size_pictures
from firemap.analyses.occurrence.naming import model_name
from firemap.analyses.occurrence.views import day_panel, notices, pickers, pictures
from firemap.ui import address, day_pickers, layout, shell, studies
from firemap.ui.map import view

PANEL = "panel"

results = studies.current().current
layout.heading(results, "Daily map")
weather = pictures.weather_layers(results)
with layout.controls():
    model, cause = pickers.model(results), pickers.cause(results)
    views = {"classes": "Chance, in classes", "log": "Chance, log scale", **pictures.COMPARISONS}
    views |= size_pictures.large_layers(results) | weather
    layer = address.select("Show", "layer", views, width=250)
    others = {"none": "Nothing", **pickers.model_names(results), **weather}
    beside = address.select("Side by side with", "beside", others, width=200)
    pickers.busiest(results, cause)
    view.base_map_switch()

shown = [layer if layer in weather else model, *([] if beside == "none" else [beside])]
notices.fit_warnings(results, [model, beside], cause)
day = day_pickers.chosen_day(results)
season = results.span(int(results.season[day]))


def picture_of(name: str) -> view.Picture:
    is_of_large_fires = name in results.models and layer in size_pictures.large_layers(results)
    draw = size_pictures.of_large_fires if is_of_large_fires else pictures.of_days
    return draw(results, name, cause, season.start, season.stop, layer)


@st.fragment(key=PANEL)
def panel() -> None:
    day, cell = day_pickers.chosen_day(results), pickers.chosen_cell(results)
    day_pickers.date(results, day)
    notices.about_day(results, day, model)
    if cell is None:
        day_panel.zones(results, day, model, cause)
        layout.note(f"Expected by {model_name(model)}. Click a cell to see why, and its season.")
    else:
        day_panel.cell(results, day, cell, list(dict.fromkeys([model, *shown])), cause)
    if layer in size_pictures.large_layers(results):
        large_fire_panel.large_fires(results, day, cell, model, cause)


maps, side = st.columns([2, 1], gap="medium") if beside == "none" else (st.container(), st.container(width=640))
with maps:
    view.show(
        "daily",
        results,
        view.CELLS,
        [picture_of(name) for name in shown],
        560 if beside == "none" else 440,
        view.Timeline(results.dates[season.start], results.dates[season.stop - 1], results.dates[day]),
        pickers.chosen_cell(results),
        on_report=lambda: st.rerun([PANEL, shell.MENU]),
    )
with side, st.container(key="side_panel"):
    panel()
layout.note(f"{notices.about_weather(results, model)} The legend’s shares are of the training seasons’ fires.")
notices.about_land(results)
