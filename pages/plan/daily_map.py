"""Where were fires likely on any day, and where did they start?"""

import streamlit as st

from firemap.analyses.fine_map.views import hot_spot_list, sharp_picture
from firemap.analyses.fire_size.views import large_fire_panel, size_pictures
from firemap.analyses.occurrence.naming import model_name
from firemap.analyses.occurrence.views import cell_panel, day_panel, notices, pickers, pictures
from firemap.language import mark, tr, translated
from firemap.operations.forecaster.views import overrides_notice
from firemap.ui import address, day_pickers, layout, menu, studies
from firemap.ui.map import view

PANEL = "panel"
HOT_SPOTS = "hot_spot_list"
NOTHING = "none"
CHANCE_LAYERS = {"classes": mark("Chance, in classes"), "log": mark("Chance, log scale"), **pictures.COMPARISONS}

results = studies.current().current
layout.heading(results, tr("Daily map"))
weather_layers = pictures.weather_layers(results)
large_fire_layers = size_pictures.large_layers(results)
with layout.controls():
    model = pickers.model(results)
    cause = pickers.cause(results)
    layer = address.select(
        tr("Show"), "layer", translated(CHANCE_LAYERS) | large_fire_layers | weather_layers, width=250
    )
    second_maps = {NOTHING: tr("Nothing"), **pickers.model_names(results), **weather_layers}
    beside = address.select(tr("Side by side with"), "beside", second_maps, width=200)
    pickers.busiest(results, cause)
    view.base_map_switch()
notices.fit_warnings(results, [model, beside], cause)

day = day_pickers.chosen_day(results)
season = results.span(int(results.season[day]))
mapped = [layer if layer in weather_layers else model]
if beside == NOTHING:
    maps, side = st.columns([2, 1], gap="medium")
    height = 560
else:
    mapped.append(beside)
    maps = st.container()
    side = st.container(width=640)
    height = 440


def picture_of(name: str) -> view.Picture:
    if name in results.models and layer in large_fire_layers:
        return size_pictures.of_large_fires(results, name, cause, season.start, season.stop, layer)
    return pictures.of_days(results, name, cause, season.start, season.stop, layer)


@st.fragment(key=PANEL)
def panel() -> None:
    """This runs alone when the map's day or cell changes, so it reads them afresh."""
    day = day_pickers.chosen_day(results)
    cell = pickers.chosen_cell(results)
    day_pickers.date(results, day)
    notices.about_day(results, day, model)
    overrides_notice(results, results.dates[day])
    if cell is None:
        day_panel.zones(results, day, model, cause)
        layout.note(tr("Expected by {model}. Click a cell to see why, and its season.", model=model_name(model)))
    else:
        cell_panel.show(results, day, cell, list(dict.fromkeys([model, *mapped])), cause)
    if layer in large_fire_layers:
        large_fire_panel.large_fires(results, day, cell, model, cause)


@st.fragment(key=HOT_SPOTS)
def hot_spots() -> None:
    hot_spot_list.show(results, day_pickers.chosen_day(results), model, cause)


with maps:
    view.show(
        "daily",
        results,
        view.CELLS,
        [picture_of(name) for name in mapped],
        height=height,
        timeline=view.Timeline.of_days(results, season, shown=day),
        cell=pickers.chosen_cell(results),
        on_report=lambda: st.rerun([PANEL, HOT_SPOTS, menu.MENU]),
        sharpening=sharp_picture.sharpening(results, mapped, cause, season, layer, [PANEL, HOT_SPOTS]),
    )
    hot_spots()
with side, st.container(key="side_panel"):
    panel()
about_legend = tr("The legend’s shares are of the training seasons’ fires.")
layout.note(f"{notices.about_weather(results, model)} {about_legend}")
layout.note(hot_spot_list.about_pixels(results, cause))
notices.about_land(results)
