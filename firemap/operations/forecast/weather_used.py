"""The weather that a forecast goes by: the readings that pass their checks, and forecasts where there are none."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from firemap.analyses.occurrence.fitting.operational_models import OperationalModels
from firemap.inputs.weather.rows import values_among
from firemap.names import FORECAST_DAYS
from firemap.operations.forecast.input_log import InputLog, as_verdicts
from firemap.operations.forecast.weather_log import standing_rows
from firemap.seasons import DAY
from firemap.weather.checks.network import in_km
from firemap.weather.checks.readings import FORECAST_REACH_KM, Checked, check_readings
from firemap.weather.checks.record import SAME_PLACE_KM

ACTIVE_DAYS = 366  # since its last report, for a station to be expected again
MOSTLY = 0.5  # of a past day's forecast values: if more are left, its weather counts as a forecast


@dataclass(frozen=True)
class UsedWeather:
    checked: Checked
    forecast_dates: dict[str, str]  # for each day whose weather is still mostly a forecast, the morning of that


def every_row(log: InputLog, models: OperationalModels) -> pd.DataFrame:
    """From the end of the last fitted season to the last day that is forecast."""
    return standing_rows(log, models, models.last_fitted_day + DAY, log.issued + (FORECAST_DAYS - 1) * DAY)


def used_weather(log: InputLog, models: OperationalModels) -> UsedWeather:
    rows = every_row(log, models)
    forecasts = rows[rows["is_forecast"]]
    is_ahead = forecasts["date"] >= log.issued
    verdicts = as_verdicts(models.summary.verdicts) + log.verdicts
    readings = check_readings(rows[~rows["is_forecast"]], models.station_record, verdicts, forecasts)
    ahead = check_readings(forecasts[is_ahead], models.station_record, verdicts, are_forecasts=True)
    past = check_readings(forecasts[~is_ahead], models.station_record, verdicts, are_forecasts=True).rows

    # A forecast of a past day stands only where no reading has replaced it.
    kinds = values_among(rows.columns)
    stations = _active_stations(readings.rows, models)
    is_mostly_forecast = np.zeros(len(past), bool)
    for kind in kinds:
        was_forecast = past[kind].notna()
        past[kind] = past[kind].mask(_is_replaced(past, kind, readings.rows, stations))
        is_left = past[kind].notna()
        share_left_that_day = is_left.where(was_forecast).astype(float).groupby(past["date"]).transform("mean")
        if kind in models.weather_readings:
            is_mostly_forecast |= (is_left & (share_left_that_day > MOSTLY)).to_numpy()

    used = pd.concat([readings.rows, past.dropna(subset=kinds, how="all"), ahead.rows], ignore_index=True)
    suspects = pd.concat([readings.suspects, ahead.suspects], ignore_index=True)
    ahead_in_use = ahead.rows.dropna(subset=models.weather_readings, how="all")
    still_forecast = pd.concat([past[is_mostly_forecast], ahead_in_use])
    return UsedWeather(Checked(used, suspects), _oldest_morning_by_date(still_forecast))


def _active_stations(readings: pd.DataFrame, models: OperationalModels) -> pd.DataFrame:
    reports = pd.concat([models.stations, readings])
    is_recent = reports["date"] >= reports["date"].max() - ACTIVE_DAYS * DAY
    return reports[is_recent].drop_duplicates(["lon", "lat"])


def _oldest_morning_by_date(forecasts: pd.DataFrame) -> dict[str, str]:
    mornings = forecasts.groupby("date")["origin"].min()
    return {f"{date:%Y-%m-%d}": f"{morning:%Y-%m-%d}" for date, morning in mornings.items()}


def _is_replaced(forecasts: pd.DataFrame, kind: str, readings: pd.DataFrame, stations: pd.DataFrame) -> np.ndarray:
    """A station speaks for its surroundings: the forecasts near it, and those that it is the nearest station to."""
    is_replaced = np.zeros(len(forecasts), bool)
    if forecasts[kind].isna().all():
        return is_replaced
    points = in_km(forecasts["lon"], forecasts["lat"])
    reach_km = np.maximum(FORECAST_REACH_KM, _km_to_nearest(points, stations) + SAME_PLACE_KM)
    rows_by_date = forecasts.groupby("date").indices
    on_those_dates = readings[readings[kind].notna() & readings["date"].isin(forecasts["date"])]
    for date, reporting in on_those_dates.groupby("date"):
        rows = rows_by_date[date]
        is_replaced[rows] = _km_to_nearest(points[rows], reporting) <= reach_km[rows]
    return is_replaced


def _km_to_nearest(points: np.ndarray, stations: pd.DataFrame) -> np.ndarray:
    km, _nearest = KDTree(in_km(stations["lon"], stations["lat"])).query(points)
    return km
