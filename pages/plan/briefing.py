"""The morning briefing: where are fires likely today and in the days ahead, and how many?"""

import streamlit as st

from firemap.analyses.occurrence.results import outlook
from firemap.analyses.occurrence.results.status import forecast_status
from firemap.analyses.occurrence.views import cell_panel, day_panel, map_links, pickers, pictures
from firemap.operations.briefing import figures, mornings, parts, past_views, sheet_download, zone_tables
from firemap.operations.briefing.content import Briefing
from firemap.ui import address, day_pickers, downloads, layout, studies, text
from firemap.ui.map import view

results = studies.current().current
cell = pickers.chosen_cell(results)
past_issue = past_views.chosen_issue(results)

title, choices = st.columns([5, 9], vertical_alignment="bottom")
with choices, layout.controls("right"):
    if past_issue:
        past_views.pickers(results, past_issue)
        morning = mornings.past(results, past_issue)
        day = past_views.chosen_day(morning)
        layers = past_views.LAYERS
    else:
        status = forecast_status(results)
        morning = mornings.latest(results, status, pickers.model(results, mornings.models_on_offer(results, status)))
        day = max(day_pickers.chosen_day(results), status.span.start)  # never a past one
        layers = {"classes": "Chance of fire", **pictures.COMPARISONS}
    cause = pickers.cause(results)
    layer = address.select("Show", "layer", layers, width=215)
    more_than = pickers.more_than(default=outlook.usual_threshold(results, cause))
briefing = Briefing(results, morning, day, cause, more_than)
model = briefing.model
span = briefing.span
title.html(parts.heading(briefing))
with st.container(gap="xsmall"):
    past_views.warn_of_unknown_morning(past_issue)
    st.html(parts.status_line(briefing))
    if past_issue:
        past_views.ways_on(results, past_issue)
st.html(figures.headline(briefing))

map_column, side = st.columns([6, 5], gap="medium")
with map_column:
    if past_issue:
        picture = past_views.picture(briefing, layer)
    else:
        picture = pictures.of_days(results, model, cause, span.start, span.stop, layer)
    timeline = view.Timeline.of_days(results, span, shown=day)
    view.show("briefing", results, view.CELLS, [picture], 500, timeline, cell, on_report=lambda: None)
with side, st.container(key="side_panel"):
    if cell is None:
        st.html(zone_tables.of_day(briefing, height=500))
        layout.note(
            "Click a cell to see its chance." if past_issue else "Click a cell to see why its chance is what it is."
        )
        with layout.controls():
            sheet_download.print_version(briefing)
            if past_issue:
                past_views.downloads(briefing)
            else:
                day_panel.day_downloads(results, day, model, cause, briefing.zones)
    elif past_issue:
        past_views.cell_panel(briefing, cell)
    else:
        cell_panel.show(results, day, cell, [model], cause, with_season=False)

if briefing.has_days_ahead:
    st.subheader("The days ahead", anchor=False)
    st.html(zone_tables.days_ahead(briefing, height=620))
    downloads.table("Days ahead", "outlook", lambda: briefing.ahead, morning.status.issued)
for note in parts.notes(briefing):
    layout.note(note)
onward = "See what happened on {}, on the daily map" if past_issue else "Open {} on the daily map"
map_links.link(onward.format(text.day(briefing.date)), briefing.date, icon="arrow_forward")
if results.has_issues and not past_issue:
    st.subheader("Earlier briefings", anchor=False)
    past_views.pickers(results, None)
studies.watch(results)
