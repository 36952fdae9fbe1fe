"""Can the forecasts be trusted? How those of a replay did, or the live ones."""

import streamlit as st

from firemap.analyses.occurrence.views import pickers
from firemap.names import REGION
from firemap.operations.findings import alarms, event_views, forecasts, views, wording
from firemap.ui import layout, studies, text

results = studies.current()
title = f"Findings of the replay of {results.replay.season}" if results.replay else "Findings of the issued forecasts"
layout.heading(results, title, wording.what_was_issued(results))
views.in_words(results)

if len(forecasts.scored_totals(results)):
    area = views.season(results)
    large_fire_rule = wording.large_fire_rule(results)

    st.subheader("The busiest days, and what was said before", anchor=False)
    layout.note("Expected fires, with their 90% range and level. ▲ marks an alarm. Each opens that morning’s briefing.")
    event_views.busiest_days(results, area)
    st.subheader("The largest fires, and what was said before", anchor=False)
    said = (
        "The chance of a large fire"
        if large_fire_rule
        else "Large fires were not forecast, so these are all fires expected"
    )
    layout.note(f"{said} in its zone, on the day that it started.")
    event_views.largest_fires(results)

    panel = layout.panels()
    with panel(text.plain(f"Busy days: {area}"), wording.busy_rule(results, area)):
        views.alarms_by_lead(results, alarms.BUSY_DAY, area)
    if large_fire_rule:
        large_fire_area = wording.area_of_large_fires(results) if area == REGION else area
        with panel(text.plain(f"Large fires: {large_fire_area}"), large_fire_rule):
            views.alarms_by_lead(results, alarms.LARGE_FIRE, large_fire_area)

    st.subheader("Did the ranges hold?", anchor=False)
    layout.note(
        "A 90% range should hold on nine days in ten, and more often where fires are few, since it has whole numbers. "
        "The interval score is its width, plus 20 for each fire by which it missed. Less is better."
    )
    views.ranges_by_lead(results, area, pickers.cause(results))
