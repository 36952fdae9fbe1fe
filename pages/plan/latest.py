"""Where are fires likely on the latest day, and how many?"""

import numpy as np
import streamlit as st

from firemap.explore import days
from firemap.names import BASELINE
from firemap.ui import address, day_panel, layout, notices, pickers, studies, text
from firemap.ui.map import pictures, view

results = studies.current()
if "occurrence" not in results.manifest:
    st.switch_page("pages/plan/evidence.py", query_params=address.carried())
day = days.latest_day(results)
date = results.dates[day]

title, choices = st.columns([3, 2], vertical_alignment="bottom")
with title:
    layout.heading(results, text.day(date, weekday=True), "The latest day in these results.", notices.age(results, day))
with choices, layout.controls():
    model, cause = pickers.model(results), pickers.cause(results)
notices.fit_warnings(results, [model], cause)

zones = days.zone_table(results, day, model, cause)
region = zones.iloc[0]
classes = days.class_of(results, results.probability(model, cause, slice(day, day + 1))[0])
figures = [
    ("Expected fires", text.fires(region["expected"]), f"90% range: {text.between(region['low'], region['high'])}"),
    ("Reported", text.count(region["observed"]), "fires that started this day"),
    (
        "Cells High or above",
        f"{np.isin(classes, days.CLASS_NAMES[2:]).sum():,}",
        f"of {(classes != days.NO_DATA).sum():,} with data",
    ),
]
if BASELINE in results.models:
    usual = days.totals(results, "expected", cause, BASELINE)[day, 0]
    figures.insert(1, ("Usual for the date", text.fires(usual), "fires, from past seasons"))
layout.figures(figures)

map_column, side = st.columns([3, 2], gap="medium")
with map_column:
    picture = pictures.of_days(results, model, cause, day, day + 1)
    view.show("latest", results, view.CELLS, [picture], 520, view.Timeline(date, date, date))
with side:
    st.subheader("Fires by zone", anchor=False)
    notices.about_day(results, day, model)
    day_panel.zones(results, day, model, cause)
    layout.note(notices.about_weather(results, model))
    notices.about_land(results)
    st.page_link(
        "pages/plan/daily_map.py",
        label="Open this day on the daily map",
        icon=":material/arrow_forward:",
        query_params=address.carried(date=date),
    )
