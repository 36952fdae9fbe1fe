"""Where will aircraft be needed, and where should they stand?"""

import numpy as np
import streamlit as st

from firemap.analyses.aircraft.results import stored
from firemap.analyses.aircraft.results.demand import Demand
from firemap.analyses.aircraft.views import panels, target_pictures
from firemap.analyses.occurrence.results.status import forecast_status
from firemap.analyses.occurrence.views import notices, pickers
from firemap.errors import InputError
from firemap.operations.briefing.parts import freshness
from firemap.ui import day_pickers, layout, shell, studies, text
from firemap.ui.map import view

PANEL = "panel"

results = studies.current().current
layout.heading(results, "Aircraft", "Where new fires may need aircraft, and where to base them.")
results.analysis(stored.FOLDER)
has_map = stored.has_map(results)
if not has_map.any():
    raise InputError("The test seasons have no weather or fire records, so there is no day to show.")
with layout.controls():
    kind, model = panels.pick_type(results), pickers.model(results)
    conditional = panels.pick_conditional(results, kind)
    view.base_map_switch()
fleet = panels.chosen_fleet(results, kind) if len(stored.table(results, "bases")) else None


@st.fragment(key=PANEL)
def panel() -> None:
    day = day_pickers.chosen_day(results, has_map)
    day_pickers.date(results, day, has_map)
    now = forecast_status(results)
    for warning in freshness(results, now) if day >= now.span.start else ():
        st.warning(warning)
    notices.about_day(results, day, model)
    demand = Demand(results, kind, model, conditional, slice(day, day + 1))
    if fleet and not np.isnan(demand.expected).all():
        panels.placement(demand, fleet)
    panels.zones(demand)
    panels.about_reported(demand)
    if (cell := pickers.chosen_cell(results)) is not None:
        own = demand.by_cell().iloc[cell]
        layout.note(f"The chance of a target in cell {cell}, {own['zone']}: {text.chance(own['probability'])}.")


day = day_pickers.chosen_day(results, has_map)
season = results.span(int(results.season[day]))
maps, side = st.columns(2, gap="medium")
with maps:
    picture = target_pictures.of_targets(results, kind, model, conditional, season.start, season.stop)
    timeline = view.Timeline(*results.dates[[season.start, season.stop - 1, day]])
    bases, cell = panels.base_marks(results, fleet) if fleet else None, pickers.chosen_cell(results)
    view.show(
        "aircraft", results, view.CELLS, [picture], 470, timeline, cell, lambda: st.rerun([PANEL, shell.MENU]), bases
    )
    if fleet:
        layout.note("Squares are bases, with their aircraft. Dashed lines part the areas that are nearest to each.")
        panels.edit_fleet(results, kind, fleet)
    else:
        layout.note("With bases under [aircraft] in the study file, this page also suggests where to put a fleet.")
with side, st.container(key="side_panel"):
    panel()
notices.about_land(results)
