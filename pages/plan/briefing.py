"""The morning briefing: where are fires likely today and in the days ahead, how many, and why?"""

import streamlit as st

from firemap.analyses.occurrence.results.status import forecast_status
from firemap.analyses.occurrence.views import cell_panel, day_panel, map_links, pickers, pictures
from firemap.language import tr
from firemap.operations.briefing import (
    figures,
    forecasters_word,
    lists,
    masthead,
    mornings,
    page_parts,
    parts,
    past_views,
    sheet_download,
    zone_tables,
)
from firemap.operations.briefing.content import Briefing
from firemap.operations.forecaster.views import editor
from firemap.ui import address, day_pickers, layout, markup, studies, text
from firemap.ui.map import view

results = studies.current().current
cell = pickers.chosen_cell(results)
past_issue = past_views.chosen_issue(results)

st.html(markup.style(lists.STYLE))
first_screen = st.container(key="briefing")  # pages.css puts its parts in another order on a phone
title, choices = first_screen.columns([5, 9], vertical_alignment="bottom")
with choices, st.container(key="briefing_choices"), layout.controls("right"):
    if past_issue:
        past_views.pickers(results, past_issue)
        morning = mornings.past(results, past_issue)
        day = past_views.chosen_day(morning)
        layers = past_views.layers()
    else:
        status = forecast_status(results)
        morning = mornings.latest(results, status, pickers.model(results, mornings.models_on_offer(results, status)))
        day = max(day_pickers.chosen_day(results), status.span.start)  # never a past one
        layers = {"classes": tr("Chance of fire"), **{name: tr(words) for name, words in pictures.COMPARISONS.items()}}
    cause = pickers.cause(results)
    layer = address.select(tr("Show"), "layer", layers, width=215)
    more_than = page_parts.busy_threshold()
briefing = Briefing(results, morning, day, cause, more_than)
model = briefing.model
span = briefing.span
title.html(masthead.agency(results) + parts.heading(briefing))
with first_screen:
    past_views.warn_of_unknown_morning(past_issue)
    st.html(parts.status_line(briefing))
    if past_issue:
        past_views.ways_on(results, past_issue)
    st.html(lists.opening(briefing) + forecasters_word.notes(briefing.changes.notes))
    st.html(figures.headline(briefing))

map_column, side = first_screen.columns([6, 5], gap="medium")
with map_column:
    if past_issue:
        picture = past_views.picture(briefing, layer)
    else:
        picture = pictures.of_days(results, model, cause, span.start, span.stop, layer)
    timeline = view.Timeline.of_days(results, span, shown=day)
    view.show("briefing", results, view.CELLS, [picture], 500, timeline, cell, on_report=lambda: None)
with side, st.container(key="side_panel"):
    if cell is None:
        overrides = [override for override in briefing.changes.overrides if override.date == briefing.date]
        st.html(zone_tables.of_day(briefing, height=500) + forecasters_word.overrides(briefing, overrides))
        if past_issue:
            layout.note(tr("Click a cell to see its chance."))
        else:
            layout.note(tr("Click a cell to see why its chance is what it is."))
        with st.container(gap=None):
            with layout.controls():
                sheet_download.buttons(briefing)
            with layout.controls():
                if past_issue:
                    past_views.downloads(briefing)
                else:
                    day_panel.day_downloads(results, day, model, cause, briefing.zones)
    elif past_issue:
        past_views.cell_panel(briefing, cell)
    else:
        cell_panel.show(results, day, cell, [model], cause, with_season=False)

editor(results, briefing)
page_parts.weather_and_places(briefing)
if briefing.has_days_ahead:
    page_parts.the_days_ahead(briefing)
for note in [briefing.records, *parts.notes(briefing)]:
    layout.note(note)
if past_issue:
    onward = tr("See what happened on {date}, on the daily map", date=text.day(briefing.date))
else:
    onward = tr("Open {date} on the daily map", date=text.day(briefing.date))
map_links.link(onward, briefing.date, icon="arrow_forward")
if results.has_issues and not past_issue:
    st.subheader(text.label(tr("Earlier briefings")), anchor=False)
    past_views.pickers(results, None)
studies.watch(results)
