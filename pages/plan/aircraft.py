"""Where will aircraft be needed, and where should they stand?"""

import numpy as np
import streamlit as st

from firemap.analyses.aircraft.results import stored
from firemap.analyses.aircraft.results.demand import Demand
from firemap.analyses.aircraft.views import choices, day_panels, target_pictures
from firemap.analyses.occurrence.results.status import forecast_status
from firemap.analyses.occurrence.views import notices, pickers
from firemap.errors import InputError
from firemap.language import tr
from firemap.operations.briefing.parts import freshness
from firemap.ui import day_pickers, layout, menu, studies, text
from firemap.ui.map import view

PANEL = "panel"

results = studies.current().current
layout.heading(results, tr("Aircraft"), tr("Where new fires may need aircraft, and where to base them."))
stored.require_aircraft(results)
has_map = stored.has_map(results)
if not has_map.any():
    raise InputError(tr("The test seasons have no weather or fire records, so there is no day to show."))
with layout.controls():
    aircraft = choices.pick_type(results)
    model = pickers.model(results)
    conditional = choices.pick_conditional(results, aircraft)
    view.base_map_switch()
fleet = choices.chosen_fleet(results, aircraft) if stored.has_bases(results) else None


def show_map() -> None:
    day = day_pickers.chosen_day(results, has_map)
    season = results.span(int(results.season[day]))
    picture = target_pictures.of_targets(results, aircraft, model, conditional, season.start, season.stop)
    view.show(
        "aircraft",
        results,
        view.CELLS,
        [picture],
        height=470,
        timeline=view.Timeline(results.dates[season.start], results.dates[season.stop - 1], results.dates[day]),
        cell=pickers.chosen_cell(results),
        on_report=lambda: st.rerun([PANEL, menu.MENU]),
        bases=day_panels.base_marks(results, fleet) if fleet else None,
    )


@st.fragment(key=PANEL)
def show_day() -> None:
    day = day_pickers.chosen_day(results, has_map)
    day_pickers.date(results, day, has_map)
    status = forecast_status(results)
    if day >= status.span.start:
        for warning in freshness(results, status):
            st.warning(text.label(warning))
    notices.about_day(results, day, model)

    demand = Demand(results, aircraft, model, conditional, slice(day, day + 1))
    if fleet and not np.isnan(demand.expected).all():
        day_panels.placement(demand, fleet)
    day_panels.zones(demand)
    day_panels.about_reported(demand)
    cell = pickers.chosen_cell(results)
    if cell is not None:
        day_panels.about_cell(demand, cell)


map_column, side_column = st.columns(2, gap="medium")
with map_column:
    show_map()
    if fleet:
        layout.note(tr("Squares are bases, with their aircraft. Dashed lines part the areas that are nearest to each."))
        choices.edit_fleet(results, aircraft, fleet)
    else:
        layout.note(tr("With bases under [aircraft] in the study file, this page also suggests where to put a fleet."))
with side_column, st.container(key="side_panel"):
    show_day()
notices.about_land(results)
