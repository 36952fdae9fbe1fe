"""The parts of the Stations page."""

import math
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from firemap.analyses.occurrence.views import pictures
from firemap.language import tr, trn
from firemap.language.units import shown_unit
from firemap.operations import stations as stored
from firemap.operations.station_words import SHORT_NAMES, with_unit
from firemap.store.results import Results
from firemap.ui import address, layout, plots, text
from firemap.ui.charts import DAY_AND_MONTH, OBSERVED, translucent
from firemap.ui.map import view
from firemap.ui.markup import Column
from firemap.ui.templating import render
from firemap.weather.variables import FIRE_WEATHER, READINGS, weather_variable

# Classes in stations.css.
LOOK_OF_STATUS = {
    stored.REPORTING: "reporting",
    stored.DOUBTED: "doubted",
    stored.SILENT: "silent",
    stored.CLOSED: "closed",
}
SHOWN_IN_TENTHS = ("temp", "wind", "rain", "ffmc", "isi")
MOST_LISTED = 300
CHARTED_PERIOD = pd.Timedelta(days=30)


def summary(stations: pd.DataFrame, set_aside: pd.DataFrame) -> str:
    open_stations = stations[stations["status"] != stored.CLOSED]
    reporting = (open_stations["status"] != stored.SILENT).sum()
    reported = trn(
        "{reporting} of {count} station reported.",
        "{reporting} of {count} stations reported.",
        len(open_stations),
        reporting=text.number(reporting),
    )
    if set_aside.empty:
        doubts = tr("No reading of the last {days} days was set aside.", days=stored.RECENT_DAYS)
    else:
        doubts = trn(
            "{count} reading of the last {days} days was set aside.",
            "{count} readings of the last {days} days were set aside.",
            len(set_aside),
            days=stored.RECENT_DAYS,
        )
    return f"{reported} {doubts}"


def _label(stored_words: str) -> str:
    return text.capitalised(tr(stored_words))


def show_map(results: Results, stations: pd.DataFrame) -> None:
    most_urgent_last = stations[::-1]  # so that they are drawn on top
    marks = [_mark(station) for _, station in most_urgent_last.iterrows()]
    view.show("stations", results, view.CELLS, [pictures.of_station_distance(results)], height=470, stations=marks)
    st.html(render("operations/templates/station_key.html", look_of_status=LOOK_OF_STATUS))


def _mark(station: pd.Series) -> dict[str, Any]:
    """As pane.js reads it."""
    reported = [name for name in READINGS if name in station and not math.isnan(station[name])]
    readings = ", ".join(with_unit(name, station[name]) for name in reported)
    return {
        "place": [station["lat"], station["lon"]],
        "name": station["station"],
        "look": LOOK_OF_STATUS[station["status"]],
        "words": f"{_label(station['status'])}. {text.named(text.day(station['last_report']), readings)}",
    }


def one_station(stations: pd.DataFrame, days: pd.DataFrame, suspects: pd.DataFrame) -> None:
    """A chart of one reading or code, beside the other stations' range."""
    if stations.empty:
        return
    variables = {name: text.weather_label(name) for name in (*READINGS, *FIRE_WEATHER) if name in days}
    with layout.controls():
        station = _choose_station(stations)
        before_chart = station.last_report - CHARTED_PERIOD
        doubts = suspects[_is_at(suspects, station) & (suspects["date"] > before_chart)]
        last_doubted = next((name for name in doubts["reading"] if name in variables), None)
        variable = address.select(tr("Show"), "reading", variables, last_doubted, width=240)

    days = days[days["date"].between(before_chart, station.last_report, inclusive="right")]
    set_aside = doubts[(doubts["reading"] == variable) & (doubts["outcome"] == "set aside") & ~doubts["is_forecast"]]
    _station_chart(station, variable, days, set_aside)


def _choose_station(stations: pd.DataFrame) -> Any:
    """Its row. The address has its position, since names need not be distinct."""
    by_position = {f"{station.lat:.4f},{station.lon:.4f}": station for station in stations.itertuples()}
    names = {position: station.station for position, station in by_position.items()}
    return by_position[address.select(tr("Station"), "station", names, width=220)]


def _is_at(rows: pd.DataFrame, station: Any) -> pd.Series:
    return (rows["lat"] == station.lat) & (rows["lon"] == station.lon)


def _station_chart(station: Any, variable: str, days: pd.DataFrame, set_aside: pd.DataFrame) -> None:
    unit = shown_unit(weather_variable(variable).unit)
    days = days.assign(**{variable: unit.of(days[variable].to_numpy())})
    set_aside = set_aside.assign(value=unit.of(set_aside["value"].to_numpy()))
    is_here = _is_at(days, station)
    here = days[is_here].set_index("date")[variable].asfreq("D")  # a missing day breaks the line
    others = days[~is_here].groupby("date")[variable].agg(["min", "max"]).dropna()
    edge = {"x": others.index, "mode": "lines", "line": {"width": 0}}
    name = text.escape(station.station)
    traces = [
        go.Scatter(y=others["min"], name=text.escape(tr("Lowest of the others")), showlegend=False, **edge),
        go.Scatter(
            y=others["max"],
            name=text.escape(tr("The other stations")),
            fill="tonexty",
            fillcolor=translucent(OBSERVED),
            **edge,
        ),
        go.Scatter(x=here.index, y=here, name=name, mode="lines+markers", line={"color": plots.COOL}),
    ]
    if not set_aside.empty:
        cross = {"color": plots.WARM, "symbol": "x", "size": 11}
        traces.append(
            go.Scatter(
                x=set_aside["date"],
                y=set_aside["value"],
                name=text.escape(_label("set aside")),
                mode="markers",
                marker=cross,
            )
        )
    y_axis = {"title": text.escape(text.term_name(variable, logged=False))}
    layout.chart(
        plots.plot(traces, {"tickformat": DAY_AND_MONTH}, y_axis, height=440, hovermode="x unified"), "station"
    )


def last_reports(stations: pd.DataFrame) -> None:
    readings = [name for name in READINGS if name in stations]
    codes = [name for name in FIRE_WEATHER if name in stations]
    columns = [
        Column("station", tr("Station"), words=True),
        Column("status", tr("Status"), _label, words=True, look="look"),
        Column("last_report", tr("Last report"), text.day),
    ]
    if stations["elevation"].notna().any():
        columns.append(
            Column("elevation", text.titled(tr("Height"), "m"), partial(text.amount, metric_unit="m", with_unit=False))
        )
    for name in readings:
        columns.append(_weather_column(name, text.titled(_label(SHORT_NAMES[name]), weather_variable(name).unit)))
    for name in codes:
        columns.append(_weather_column(name, text.code_name(name)))
    columns.append(Column("set_aside", tr("Set aside in {days} days", days=stored.RECENT_DAYS), text.number))

    is_amiss = stations["status"].isin([stored.DOUBTED, stored.SILENT])
    layout.table(stations.assign(look=np.where(is_amiss, "worse", "")), columns, height=520, tight=True)
    note = tr("Readings are noon’s, with the rain of the 24 hours before.")
    if codes:
        note += " " + tr("Where one is blank, the station’s codes go on with its neighbours’.")
    layout.note(note)


def _weather_column(name: str, title: str) -> Column:
    places = 1 if name in SHOWN_IN_TENTHS else 0
    unit = weather_variable(name).unit
    return Column(name, title, partial(text.amount, metric_unit=unit, places=places, with_unit=False))


def doubted(suspects: pd.DataFrame) -> None:
    if suspects.empty:
        layout.note(tr("No reading has been doubted."))
        return
    shown = suspects[:MOST_LISTED]
    kinds = shown["reading"].map(SHORT_NAMES).map(_label)
    shown = shown.assign(
        kind=kinds.mask(shown["is_forecast"], kinds.map(lambda kind: tr("{reading} (forecast)", reading=kind))),
        value=list(map(with_unit, shown["reading"], shown["value"])),
        expected=list(map(_with_unit_if_known, shown["reading"], shown["expected"])),
    )
    columns = [
        Column("date", tr("Date"), text.day),
        Column("station", tr("Station"), words=True),
        Column("kind", tr("Reading"), words=True),
        Column("value", tr("Value")),
        Column("expected", tr("Expected value")),
        Column("reason", tr("Why"), _label, words=True),
        Column("outcome", tr("Outcome"), _label, words=True),
    ]
    layout.table(shown, columns, height=420)

    latest = suspects.iloc[0]
    example = stored.as_typed(latest["station"], latest["date"], latest["reading"])
    note = tr(
        'If a reading was real, give firemap forecast --accept "{example}". To set another aside, give --reject. '
        "For the study’s own seasons, list them in the study file as accept or reject, under [weather].",
        example=example,
    )
    if len(suspects) > MOST_LISTED:
        cut = tr("These are the latest {shown} of {all}.", shown=MOST_LISTED, all=text.number(len(suspects)))
        note = f"{cut} {note}"
    layout.note(note)


def _with_unit_if_known(reading: str, value: float) -> str:
    return text.UNKNOWN if math.isnan(value) else with_unit(reading, value)
