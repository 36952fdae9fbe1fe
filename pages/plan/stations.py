"""Which stations report, what do they say, and which of their readings were not believed?"""

import streamlit as st

from firemap.operations import station_views
from firemap.operations import stations as stored
from firemap.ui import downloads, layout, studies, text

results = studies.current()
stations = stored.stations(results)
suspects = stored.suspect_readings(results)

layout.heading(results, "Stations", f"The weather behind the maps, up to {text.day(stored.last_day(results))}.")
layout.finding(station_views.summary(stations, stored.lately_set_aside(results)))

map_column, side = st.columns([6, 5], gap="medium")
with map_column:
    station_views.show_map(results, stations)
with side:
    station_views.one_station(stations, stored.station_days(results), suspects)

st.subheader("Last reports", anchor=False)
station_views.last_reports(stations)
with layout.controls():
    downloads.table("Stations", "stations", lambda: stations)
    downloads.table("Their last days", "station_days", lambda: stored.station_days(results))

st.subheader("Doubted readings", anchor=False)
station_views.doubted(suspects)
downloads.table("Doubted readings", "suspect_readings", lambda: suspects)
studies.watch(results.current)
