"""The weather that a forecast goes by: the readings that pass their checks, and forecasts where there are none."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from firemap.analyses.occurrence.fitting.operational import OperationalModels
from firemap.inputs.weather.rows import values_among
from firemap.names import FORECAST_DAYS
from firemap.operations.forecast.input_log import InputLog
from firemap.operations.forecast.weather_log import standing_rows
from firemap.seasons import DAY
from firemap.weather.checks.network import in_km
from firemap.weather.checks.readings import FORECAST_REACH_KM, Checked, check_readings
from firemap.weather.checks.record import SAME_PLACE_KM

ACTIVE_DAYS = 366  # since its last report, for a station to be expected again


@dataclass(frozen=True)
class UsedWeather:
    checked: Checked
    forecast_dates: dict[str, str]  # for each day whose weather is still mostly a forecast, the morning of that


def every_row(fed: InputLog, refit: OperationalModels) -> pd.DataFrame:
    """From the end of the last fitted season to the last day that is forecast."""
    return standing_rows(fed, refit, refit.end + DAY, fed.issued + (FORECAST_DAYS - 1) * DAY)


def used_weather(fed: InputLog, refit: OperationalModels) -> UsedWeather:
    rows = every_row(fed, refit)
    forecasts = rows[rows["is_forecast"]]
    is_ahead = forecasts["date"] >= fed.issued
    verdicts = refit.verdicts + fed.verdicts
    readings = check_readings(rows[~rows["is_forecast"]], refit.record, verdicts, forecasts)
    ahead = check_readings(forecasts[is_ahead], refit.record, verdicts, are_forecasts=True)
    past = check_readings(forecasts[~is_ahead], refit.record, verdicts, are_forecasts=True).rows

    heard = pd.concat([refit.weather_rows("stations"), readings.rows])
    active = heard[heard["date"] >= heard["date"].max() - ACTIVE_DAYS * DAY].drop_duplicates(["lon", "lat"])
    names = values_among(rows.columns)
    mostly_forecast = np.zeros(len(past), bool)
    for name in names:
        given = past[name].notna()
        past[name] = past[name].mask(_is_replaced(past, name, readings.rows, active))
        share_left = past[name].notna().where(given).astype(float).groupby(past["date"]).transform("mean")
        if name in refit.weather_readings:
            mostly_forecast |= (past[name].notna() & (share_left > 0.5)).to_numpy()

    still_forecast = pd.concat([past[mostly_forecast], ahead.rows.dropna(subset=refit.weather_readings, how="all")])
    origins = still_forecast.groupby("date")["origin"].min()
    used = pd.concat([readings.rows, past.dropna(subset=names, how="all"), ahead.rows], ignore_index=True)
    suspects = pd.concat([readings.suspects, ahead.suspects], ignore_index=True)
    return UsedWeather(
        Checked(used, suspects), {f"{date:%Y-%m-%d}": f"{origin:%Y-%m-%d}" for date, origin in origins.items()}
    )


def _is_replaced(forecasts: pd.DataFrame, name: str, readings: pd.DataFrame, active: pd.DataFrame) -> np.ndarray:
    """A station speaks for its surroundings: the forecasts near it, and those that it is the nearest station to."""
    replaced = np.zeros(len(forecasts), bool)
    if forecasts[name].isna().all():
        return replaced
    points = in_km(forecasts["lon"], forecasts["lat"])
    usual_km = KDTree(in_km(active["lon"], active["lat"])).query(points)[0]
    reach_km = np.maximum(FORECAST_REACH_KM, usual_km + SAME_PLACE_KM)
    rows_by_date = forecasts.groupby("date").indices
    for date, reporting in readings[readings[name].notna() & readings["date"].isin(forecasts["date"])].groupby("date"):
        rows = rows_by_date[date]
        replaced[rows] = KDTree(in_km(reporting["lon"], reporting["lat"])).query(points[rows])[0] <= reach_km[rows]
    return replaced
