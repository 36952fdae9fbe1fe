"""What users have said of readings, which outranks the checks."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from firemap.errors import InputError, suggest
from firemap.study.weather import NamedReadings

SAME_PLACE_DEGREES = 1e-3
SAME_VALUE = 0.051  # a value may come again rounded to a tenth


@dataclass(frozen=True)
class Verdict:
    """On one value. If the reading is corrected later, the new value is checked afresh."""

    date: str
    lat: float
    lon: float
    reading: str
    value: float
    accepted: bool


class Ruling(NamedTuple):
    """By row, for one reading."""

    accepted: np.ndarray
    rejected: np.ndarray


def station_labels(rows: pd.DataFrame) -> pd.Series:
    """What each row's station is called: its name, or else its id, or else its position."""
    labels = rows["name"].where(rows["name"] != "", rows["station"])
    unnamed = labels == ""
    return labels.mask(unnamed, _positions(rows[unnamed])) if unnamed.any() else labels


def _positions(rows: pd.DataFrame) -> pd.Series:
    lat = rows["lat"].map("{:.2f}".format).astype("str")
    lon = rows["lon"].map("{:.2f}".format).astype("str")
    return lat + "," + lon


def resolve(texts: Iterable[str], accepted: bool, rows: pd.DataFrame, source: str) -> list[Verdict]:
    """The verdicts on the values that `texts` name among `rows`. `source` is where the user wrote them."""
    verdicts = []
    for text in texts:
        named = NamedReadings.parse(text)
        on_dates = rows[rows["date"].between(pd.Timestamp(named.first), pd.Timestamp(named.last))]
        (station,) = _plain(pd.Series([named.station]))
        is_station = (_plain(station_labels(on_dates)) == station) | (_plain(on_dates["station"]) == station)
        on_text = _verdicts_on(on_dates[is_station], named.readings, accepted)
        if not on_text:
            is_unknown_station = not is_station.any() and not on_dates.empty
            remedy = suggest(named.station, station_labels(on_dates)) if is_unknown_station else "Check the date."
            raise InputError(
                f"There is no such reading as {text!r}.",
                remedy=remedy,
                wording=f"{source}: there is no such reading as {text!r}. {remedy}",
            )
        verdicts += on_text
    return verdicts


def _verdicts_on(rows: pd.DataFrame, readings: Iterable[str], accepted: bool) -> list[Verdict]:
    verdicts = []
    for row in rows.itertuples():
        for reading in readings:
            value = getattr(row, reading, np.nan)
            if not np.isnan(value):
                verdicts.append(Verdict(f"{row.date:%Y-%m-%d}", row.lat, row.lon, reading, value, accepted))
    return verdicts


def _plain(labels: pd.Series) -> pd.Series:
    """Without letter case, spaces or leading zeros."""
    return labels.astype("str").str.casefold().str.replace(r"\s+|^0+(?=\d)", "", regex=True)


def ruled(rows: pd.DataFrame, reading: str, verdicts: list[Verdict]) -> Ruling:
    """The last verdict on a value stands."""
    ruling = Ruling(accepted=np.zeros(len(rows), bool), rejected=np.zeros(len(rows), bool))
    verdicts = [verdict for verdict in verdicts if verdict.reading == reading]
    on_dates = np.flatnonzero(rows["date"].isin(pd.to_datetime([verdict.date for verdict in verdicts])))
    dates = rows["date"].to_numpy("M8[D]")[on_dates]
    lon, lat = rows["lon"].to_numpy()[on_dates], rows["lat"].to_numpy()[on_dates]
    values = rows[reading].to_numpy()[on_dates]
    for verdict in verdicts:
        is_same_date = dates == np.datetime64(verdict.date)
        is_same_place = np.hypot(lat - verdict.lat, lon - verdict.lon) < SAME_PLACE_DEGREES
        is_same_value = np.abs(values - verdict.value) < SAME_VALUE
        meant = on_dates[is_same_date & is_same_place & is_same_value]
        ruling.accepted[meant] = verdict.accepted
        ruling.rejected[meant] = not verdict.accepted
    return ruling
