"""The morning briefing: where are fires likely today and in the days ahead, and how many?"""

import streamlit as st

from firemap.analyses.occurrence.results import outlook
from firemap.analyses.occurrence.results.status import forecast_status
from firemap.analyses.occurrence.views import day_panel, pickers, pictures
from firemap.operations.briefing import sheet_download
from firemap.operations.briefing.parts import Briefing, models_on_offer
from firemap.ui import address, day_pickers, downloads, layout, studies, text
from firemap.ui.map import view

results = studies.current().current
now = forecast_status(results)
cell = pickers.chosen_cell(results)
day = max(day_pickers.chosen_day(results), now.span.start)

title, choices = st.columns([5, 9], vertical_alignment="bottom")
with choices, layout.controls("right"):
    model, cause = pickers.model(results, models_on_offer(results, now)), pickers.cause(results)
    layer = address.select("Show", "layer", {"classes": "Chance of fire", **pictures.COMPARISONS}, width=215)
    more_than = pickers.more_than(outlook.usual_threshold(results, cause))
briefing = Briefing(results, now, day, model, cause, more_than)
title.html(briefing.heading())
st.html(briefing.status())
st.html(briefing.figures())

map_column, side = st.columns([6, 5], gap="medium")
with map_column:
    picture = pictures.of_days(results, model, cause, now.span.start, now.span.stop, layer)
    timeline = view.Timeline(*results.dates[[now.span.start, now.span.stop - 1, day]])
    view.show("briefing", results, view.CELLS, [picture], 500, timeline, cell, on_report=lambda: None)
with side, st.container(key="side_panel"):
    if cell is None:
        st.html(briefing.zone_table(height=500))
        layout.note("Click a cell to see why its chance is what it is.")
        with layout.controls():
            sheet_download.print_version(briefing)
            day_panel.day_downloads(results, day, model, cause, briefing.zones)
    else:
        day_panel.cell(results, day, cell, [model], cause, with_season=False)

if now.span.stop - now.span.start > 1:
    st.subheader("The days ahead", anchor=False)
    st.html(briefing.days_ahead(height=620))
    downloads.table("Days ahead", "outlook", lambda: briefing.ahead, now.issued)
for note in briefing.notes():
    layout.note(note)
st.page_link(
    "pages/plan/daily_map.py",
    label=f"Open {text.day(briefing.date)} on the daily map",
    icon=":material/arrow_forward:",
    query_params=address.carried(date=briefing.date),
)
studies.watch(results)
