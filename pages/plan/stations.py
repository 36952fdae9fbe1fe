"""Which stations report, what do they say, and which of their readings were not believed?"""

import streamlit as st

from firemap.explore import stations as stored
from firemap.ui import downloads, layout, stations, studies, text

results = studies.current()
table = stored.stations(results)
suspects = stored.suspect_readings(results)

layout.heading(results, "Stations", f"The weather behind the maps, up to {text.day(stored.last_day(results))}.")
layout.finding(stations.summary(table, stored.lately_set_aside(results)))

map_column, side = st.columns([6, 5], gap="medium")
with map_column:
    stations.show_map(results, table)
with side:
    stations.one_station(table, stored.station_days(results), suspects)

st.subheader("Last reports", anchor=False)
stations.last_reports(table)
with layout.controls():
    downloads.table("Stations", "stations", lambda: table)
    downloads.table("Their last days", "station_days", lambda: stored.station_days(results))

st.subheader("Doubted readings", anchor=False)
stations.doubted(suspects)
downloads.table("Doubted readings", "suspect_readings", lambda: suspects)
studies.watch(results.current)
