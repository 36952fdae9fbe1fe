"""Which stations report, what do they say, and which of their readings were not believed?"""

import streamlit as st

from firemap.language import tr
from firemap.operations import station_views
from firemap.operations import stations as stored
from firemap.ui import downloads, layout, studies, text

results = studies.current()
stations = stored.stations(results)
suspects = stored.suspect_readings(results)

lead = tr("The weather behind the maps, up to {date}.", date=text.day(stored.last_day(results)))
layout.heading(results, tr("Stations"), lead)
layout.finding(station_views.summary(stations, stored.lately_set_aside(results)))

map_column, side = st.columns([6, 5], gap="medium")
with map_column:
    station_views.show_map(results, stations)
with side:
    station_views.one_station(stations, stored.station_days(results), suspects)

st.subheader(text.label(tr("Last reports")), anchor=False)
station_views.last_reports(stations)
with layout.controls():
    downloads.table(tr("Stations"), "stations", lambda: stations)
    downloads.table(tr("Their last days"), "station_days", lambda: stored.station_days(results))

st.subheader(text.label(tr("Doubted readings")), anchor=False)
station_views.doubted(suspects)
downloads.table(tr("Doubted readings"), "suspect_readings", lambda: suspects)
studies.watch(results.current)
