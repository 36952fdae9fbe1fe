"""The parts of the Stations page."""

import math

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from firemap.analyses.occurrence.views import pictures
from firemap.operations import stations as stored
from firemap.operations.stations import SHORT_NAMES
from firemap.store.results import Results
from firemap.ui import address, layout, plots, text
from firemap.ui.charts import translucent
from firemap.ui.map import view
from firemap.ui.markup import Column
from firemap.weather.variables import FIRE_WEATHER, READINGS, weather_variable

MARKS = {stored.REPORTING: "reporting", stored.DOUBTED: "doubted", stored.SILENT: "silent", stored.CLOSED: "closed"}
MOST_LISTED = 300
DAYS_CHARTED = 30


def summary(table: pd.DataFrame, set_aside: pd.DataFrame) -> str:
    open_stations = table[table["status"] != stored.CLOSED]
    reporting = (open_stations["status"] != stored.SILENT).sum()
    words = f"{reporting:,} of {text.counted(len(open_stations), 'station')} reported. "
    if set_aside.empty:
        return words + f"No reading of the last {stored.RECENT_DAYS} days was set aside."
    verb = "was" if len(set_aside) == 1 else "were"
    return words + f"{text.counted(len(set_aside), 'reading')} of the last {stored.RECENT_DAYS} days {verb} set aside."


def show_map(results: Results, table: pd.DataFrame) -> None:
    readings = [name for name in READINGS if name in table]
    marks = [
        {
            "place": [station["lat"], station["lon"]],
            "name": station["station"],
            "look": MARKS[station["status"]],
            "words": f"{station['status'].capitalize()}. {_day(station['last_report'])}: "
            + ", ".join(stored.with_unit(name, station[name]) for name in readings if not math.isnan(station[name])),
        }
        for _, station in table[::-1].iterrows()
    ]
    view.show("stations", results, view.CELLS, [pictures.of_station_distance(results)], 470, stations=marks)
    keys = "".join(
        f'<span><i class="station {look}"></i>{status.capitalize()}</span>' for status, look in MARKS.items()
    )
    st.html(f'<p class="station-key">{keys}</p>')


def one_station(table: pd.DataFrame, days: pd.DataFrame, suspects: pd.DataFrame) -> None:
    """A chart of one reading or code, beside the other stations' range."""
    if table.empty:
        return
    by_key = {f"{row.lat:.4f},{row.lon:.4f}": row for row in table.itertuples()}
    variables = {name: weather_variable(name).label for name in (*READINGS, *FIRE_WEATHER) if name in days}
    with layout.controls():
        station = by_key[
            address.select("Station", "station", {key: row.station for key, row in by_key.items()}, width=220)
        ]
        doubts = suspects[(suspects["lat"] == station.lat) & (suspects["lon"] == station.lon)]
        doubts = doubts[doubts["date"] > station.last_report - pd.Timedelta(days=DAYS_CHARTED)]
        latest_doubt = next((name for name in doubts["reading"] if name in variables), None)
        name = address.select("Show", "reading", variables, latest_doubt, width=240)

    days = days[days["date"].between(station.last_report - pd.Timedelta(days=DAYS_CHARTED - 1), station.last_report)]
    is_station = (days["lat"] == station.lat) & (days["lon"] == station.lon)
    others = days[~is_station].groupby("date")[name].agg(["min", "max"]).dropna()
    here = days[is_station].set_index("date")[name].asfreq("D")
    doubts = doubts[(doubts["reading"] == name) & (doubts["outcome"] == "set aside") & ~doubts["is_forecast"]]
    edge = {"x": others.index, "mode": "lines", "line": {"width": 0}}
    cross = {"color": plots.WARM, "symbol": "x", "size": 11}
    traces = [
        go.Scatter(y=others["min"], name="Lowest of the others", showlegend=False, **edge),
        go.Scatter(
            y=others["max"], name="The other stations", fill="tonexty", fillcolor=translucent(plots.OBSERVED), **edge
        ),
        go.Scatter(
            x=here.index, y=here, name=text.escape(station.station), mode="lines+markers", line={"color": plots.COOL}
        ),
    ]
    if len(doubts):
        traces.append(go.Scatter(x=doubts["date"], y=doubts["value"], name="Set aside", mode="markers", marker=cross))
    title = text.term_name(name, logged=False)
    plots.plot(traces, "station", {"tickformat": "%e %b"}, {"title": title}, 440, hovermode="x unified")


def last_reports(table: pd.DataFrame) -> None:
    columns = [
        Column("station", "Station", words=True),
        Column("status", "Status", str.capitalize, words=True, look="look"),
        Column("last_report", "Last report", _day),
    ]
    if table["elevation"].notna().any():
        columns.append(Column("elevation", "Height (m)", text.fixed(0)))
    for name in READINGS:
        if name in table:
            title = f"{SHORT_NAMES[name].capitalize()} ({weather_variable(name).unit})"
            columns.append(Column(name, title, text.fixed(0 if name == "rh" else 1)))
    codes = [name for name in FIRE_WEATHER if name in table]
    columns += [Column(name, name.upper(), text.fixed(1 if name in ("ffmc", "isi") else 0)) for name in codes]
    columns.append(Column("set_aside", f"Set aside in {stored.RECENT_DAYS} days", "{:,}".format))
    needs_look = table["status"].isin([stored.DOUBTED, stored.SILENT])
    layout.table(table.assign(look=np.where(needs_look, "worse", "")), columns, height=520, tight=True)
    note = "Readings are noon’s, with the rain of the 24 hours before."
    if codes:
        note += " Where one is blank, the station’s codes go on with its neighbours’."
    layout.note(note)


def doubted(suspects: pd.DataFrame) -> None:
    if suspects.empty:
        layout.note("No reading has been doubted.")
        return
    shown = suspects[:MOST_LISTED]
    kinds = shown["reading"].map(SHORT_NAMES).str.capitalize()
    shown = shown.assign(
        kind=kinds.mask(shown["is_forecast"], kinds + " (forecast)"),
        value=list(map(stored.with_unit, shown["reading"], shown["value"])),
        expected=[
            "–" if math.isnan(value) else stored.with_unit(name, value)
            for name, value in zip(shown["reading"], shown["expected"], strict=True)
        ],
    )
    columns = [
        Column("date", "Date", _day),
        Column("station", "Station", words=True),
        Column("kind", "Reading", words=True),
        Column("value", "Value"),
        Column("expected", "Expected"),
        Column("reason", "Why", lambda reason: reason[0].upper() + reason[1:], words=True),
        Column("outcome", "Outcome", str.capitalize, words=True),
    ]
    layout.table(shown, columns, height=420)
    latest = suspects.iloc[0]
    typed = stored.as_typed(latest["station"], latest["date"], latest["reading"])
    more = f"These are the latest {MOST_LISTED} of {len(suspects):,}. " if len(suspects) > MOST_LISTED else ""
    layout.note(
        f'{more}If a reading was real, give firemap forecast --accept "{typed}". To set another aside, give --reject. '
        "For the study’s own seasons, list them in the study file as accept or reject, under [weather]."
    )


def _day(date: pd.Timestamp) -> str:
    return text.day(np.datetime64(date))
