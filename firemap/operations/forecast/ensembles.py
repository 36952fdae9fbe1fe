"""An ensemble in a run's weather. Its mean takes the place of a plain forecast, and its members are kept beside it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.fitting.operational_models import OperationalModels
from firemap.inputs.audit import Audit
from firemap.inputs.weather.members import refuse_too_many
from firemap.inputs.weather.rows import MEMBER, PLACE, by_place_and_day, values_among
from firemap.names import FORECAST_DAYS
from firemap.operations.forecast.input_log import InputLog, no_members
from firemap.seasons import DAY
from firemap.weather.checks.readings import check_readings
from firemap.weather.checks.record import StationRecord
from firemap.weather.variables import MOISTURE_CODES

STATION_AND_DAY = ["date", *PLACE]
MOST = 0.5  # of the members


@dataclass(frozen=True)
class NewWeather:
    rows: pd.DataFrame  # one per place and day: the readings, the members' mean, and a plain forecast beyond that
    members: pd.DataFrame  # checked, from the morning on. It is empty without an ensemble


def is_ensemble(rows: pd.DataFrame) -> bool:
    """Whether any place and day has more than one member."""
    return MEMBER in rows and bool(rows[rows[MEMBER] != ""].duplicated(STATION_AND_DAY).any())


def with_mean(rows: pd.DataFrame, issued: np.datetime64, models: OperationalModels, audit: Audit) -> NewWeather:
    """`rows` have one for each place, day and member."""
    if MEMBER not in rows:
        return NewWeather(rows, no_members())
    is_member = rows[MEMBER] != ""
    is_ahead = rows["date"] >= issued
    ahead = rows[is_member & is_ahead]
    refuse_too_many(ahead[MEMBER].nunique())
    members = no_members()
    if is_ensemble(ahead):
        ahead = _without_strays(ahead, models.station_record, audit)
        members = ahead[ahead["date"] < issued + FORECAST_DAYS * DAY]

    mean = by_place_and_day(ahead.drop(columns=MEMBER))
    plain = _without_days_of(mean, rows[~is_member].drop(columns=MEMBER))
    repeated = _repeated_readings(rows[is_member & ~is_ahead], plain, audit)
    return NewWeather(by_place_and_day(pd.concat([plain, repeated, mean], ignore_index=True)), members)


def checked_forecasts(rows: pd.DataFrame, record: StationRecord) -> pd.DataFrame:
    """Without the suspect values, by each member and morning alone, and without an agency's own codes."""
    readings = rows.drop(columns=list(MOISTURE_CODES), errors="ignore")
    return check_readings(readings, record, [], are_forecasts=True).rows


def _without_strays(members: pd.DataFrame, record: StationRecord, audit: Audit) -> pd.DataFrame:
    """Where most members are suspect they stay. Their mean is then judged as any forecast is, and can be accepted."""
    members = members.reset_index(drop=True)
    checked = checked_forecasts(members, record)
    station_and_day = members.groupby(STATION_AND_DAY).ngroup()
    stray_count = 0
    for reading in values_among(checked.columns):
        is_suspect = checked[reading].isna().astype(float).where(members[reading].notna())
        is_stray = (is_suspect == 1) & (is_suspect.groupby(station_and_day).transform("mean") <= MOST)
        members[reading] = members[reading].mask(is_stray)
        stray_count += int(is_stray.sum())
    if stray_count:
        audit.add("weather", "value set aside", "suspect in one of an ensemble's members", stray_count)
    return members


def _without_days_of(newer: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """`rows`, without each kind of reading on the dates for which `newer` has it."""
    rows = rows.copy()
    readings = values_among(rows.columns)
    for reading in newer.columns.intersection(readings):
        rows[reading] = rows[reading].mask(rows["date"].isin(newer["date"][newer[reading].notna()]))
    return rows.dropna(subset=readings, how="all")


def _repeated_readings(past: pd.DataFrame, plain: pd.DataFrame, audit: Audit) -> pd.DataFrame:
    """Members that agree on a past day repeat its readings. Where they differ, they are an old forecast."""
    by_station_and_day = past.groupby(STATION_AND_DAY)[values_among(past.columns)]
    is_forecast = (by_station_and_day.transform("max") > by_station_and_day.transform("min")).any(axis=1)
    if is_forecast.any():
        audit.add("weather", "dropped", "a member's forecast of a day before the morning", int(is_forecast.sum()))
    has_reading = pd.MultiIndex.from_frame(past[STATION_AND_DAY]).isin(pd.MultiIndex.from_frame(plain[STATION_AND_DAY]))
    return past[~is_forecast & ~has_reading].drop(columns=MEMBER)


def merge(log: InputLog, new: NewWeather, issued: np.datetime64) -> pd.DataFrame:
    """The members to keep. A new ensemble replaces the last, and a plain forecast replaces it on its own days."""
    if len(new.members):
        return new.members.assign(issued=issued.astype("M8[s]")).reset_index(drop=True)
    if log.members.empty or new.rows.empty:
        return log.members
    return _without_days_of(new.rows[new.rows["date"] >= issued], log.members).reset_index(drop=True)


def are_the_same(before: pd.DataFrame, after: pd.DataFrame) -> bool:
    """In their values, since a table may come back from its file with other types."""
    if before.shape != after.shape:
        return before.empty and after.empty
    is_same = (before == after.reindex(columns=before.columns)) | (before.isna() & after.isna())
    return bool(is_same.all(axis=None))
