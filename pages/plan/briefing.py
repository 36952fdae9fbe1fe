"""The morning briefing: where are fires likely today and in the days ahead, and how many?"""

import streamlit as st

from firemap.analyses.occurrence.results import outlook
from firemap.analyses.occurrence.results.status import forecast_status
from firemap.analyses.occurrence.views import cell_panel, day_panel, map_links, pickers, pictures
from firemap.operations.briefing import figures, parts, sheet_download, zone_tables
from firemap.operations.briefing.content import Briefing, models_on_offer
from firemap.ui import address, day_pickers, downloads, layout, studies, text
from firemap.ui.map import view

results = studies.current().current
status = forecast_status(results)
span = status.span
cell = pickers.chosen_cell(results)
day = max(day_pickers.chosen_day(results), span.start)  # never a past one

title, choices = st.columns([5, 9], vertical_alignment="bottom")
with choices, layout.controls("right"):
    model = pickers.model(results, among=models_on_offer(results, status))
    cause = pickers.cause(results)
    layer = address.select("Show", "layer", {"classes": "Chance of fire", **pictures.COMPARISONS}, width=215)
    more_than = pickers.more_than(default=outlook.usual_threshold(results, cause))
briefing = Briefing(results, status, day, model, cause, more_than)
title.html(parts.heading(briefing))
st.html(parts.status_line(briefing))
st.html(figures.headline(briefing))

map_column, side = st.columns([6, 5], gap="medium")
with map_column:
    picture = pictures.of_days(results, model, cause, span.start, span.stop, layer)
    timeline = view.Timeline.of_days(results, span, shown=day)
    view.show("briefing", results, view.CELLS, [picture], 500, timeline, cell, on_report=lambda: None)
with side, st.container(key="side_panel"):
    if cell is None:
        st.html(zone_tables.of_day(briefing, height=500))
        layout.note("Click a cell to see why its chance is what it is.")
        with layout.controls():
            sheet_download.print_version(briefing)
            day_panel.day_downloads(results, day, model, cause, briefing.zones)
    else:
        cell_panel.show(results, day, cell, [model], cause, with_season=False)

if briefing.has_days_ahead:
    st.subheader("The days ahead", anchor=False)
    st.html(zone_tables.days_ahead(briefing, height=620))
    downloads.table("Days ahead", "outlook", lambda: briefing.ahead, status.issued)
for note in parts.notes(briefing):
    layout.note(note)
map_links.link(f"Open {text.day(briefing.date)} on the daily map", briefing.date, icon="arrow_forward")
studies.watch(results)
