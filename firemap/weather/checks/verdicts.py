"""What users have said of readings, which outranks the checks."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from firemap.errors import InputError, suggest
from firemap.study.weather import NamedReadings


@dataclass(frozen=True)
class Verdict:
    """On one value. If the reading is corrected later, the new value is checked afresh."""

    date: str
    lat: float
    lon: float
    reading: str
    value: float
    accepted: bool


def station_labels(rows: pd.DataFrame) -> pd.Series:
    """What each row's station is called: its name, or else its id, or else its position."""
    labels = rows["name"].where(rows["name"] != "", rows["station"])
    unnamed = labels == ""
    return labels.mask(unnamed, _positions(rows[unnamed])) if unnamed.any() else labels


def _positions(rows: pd.DataFrame) -> pd.Series:
    return rows["lat"].map("{:.2f}".format).astype("str") + "," + rows["lon"].map("{:.2f}".format).astype("str")


def resolve(texts: Iterable[str], accepted: bool, rows: pd.DataFrame, source: str) -> list[Verdict]:
    """The verdicts on the values that `texts` name among `rows`. `source` is where the user wrote them."""
    verdicts = []
    for text in texts:
        named = NamedReadings.parse(text)
        on_dates = rows[rows["date"].between(pd.Timestamp(named.first), pd.Timestamp(named.last))]
        wanted = _plain(pd.Series([named.station]))[0]
        is_station = (_plain(station_labels(on_dates)) == wanted) | (_plain(on_dates["station"]) == wanted)
        found = [
            Verdict(f"{row.date:%Y-%m-%d}", row.lat, row.lon, reading, getattr(row, reading), accepted)
            for row in on_dates[is_station].itertuples()
            for reading in named.readings
            if not np.isnan(getattr(row, reading, np.nan))
        ]
        if not found:
            remedy = (
                "Check the date."
                if is_station.any() or on_dates.empty
                else suggest(named.station, station_labels(on_dates))
            )
            raise InputError(f"{source}: there is no such reading as {text!r}. {remedy}")
        verdicts += found
    return verdicts


def _plain(labels: pd.Series) -> pd.Series:
    return labels.astype("str").str.casefold().str.replace(r"\s+|^0+(?=\d)", "", regex=True)


def ruled(rows: pd.DataFrame, reading: str, verdicts: list[Verdict]) -> tuple[np.ndarray, np.ndarray]:
    """The rows whose `reading` is accepted, and those where it is rejected. The last verdict on a value stands."""
    accepted, rejected = np.zeros((2, len(rows)), bool)
    verdicts = [verdict for verdict in verdicts if verdict.reading == reading]
    on_dates = np.flatnonzero(rows["date"].isin(pd.to_datetime([verdict.date for verdict in verdicts])))
    dates = rows["date"].to_numpy("M8[D]")[on_dates]
    lat, lon, values = (rows[name].to_numpy()[on_dates] for name in ("lat", "lon", reading))
    for verdict in verdicts:
        same_place = np.hypot(lat - verdict.lat, lon - verdict.lon) < 1e-3
        same = on_dates[(dates == np.datetime64(verdict.date)) & same_place & (np.abs(values - verdict.value) < 0.051)]
        accepted[same] = verdict.accepted
        rejected[same] = not verdict.accepted
    return accepted, rejected
