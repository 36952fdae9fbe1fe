"""The files that the district's duty officer would get on the mornings after its records end."""

from pathlib import Path

import numpy as np
import pandas as pd

from firemap.names import FORECAST_DAYS
from firemap.simulate.records import Records
from firemap.simulate.weather import persistent_noise
from firemap.weather.variables import READINGS, UPPER_AIR

MORNINGS = 27
DAY = pd.Timedelta(days=1)
DAYS_OF_SKILL = 9  # in which a weather forecast's skill falls by a factor of e
ERROR_MEMORY = 0.6  # the correlation of a forecast's errors from one day to the next
USUAL_WITHIN = 30 * DAY  # of the morning: the days that show what weather is usual
SILENT_STATION = "W07"
SILENT_AFTER = 24 * DAY  # from the end of the records


def write_mornings(
    random: np.random.Generator, records: Records, true_readings: pd.DataFrame, last_day: pd.Timestamp, folder: Path
) -> None:
    """Each has the last days' readings, fires and strikes, some of them seen before, and a weather forecast."""
    readings = records.readings
    is_silent = (readings["station"] == SILENT_STATION) & (readings["date"] >= last_day + SILENT_AFTER)
    readings = readings[~is_silent]
    for issued in pd.date_range(last_day + DAY, periods=MORNINGS):
        yesterday = issued - DAY
        observed = _between(readings, issued - 2 * DAY, yesterday)
        morning = Records(
            fires=_between(records.fires, issued - 3 * DAY, yesterday),
            readings=pd.concat([observed, _weather_forecast(random, true_readings, issued)]),
            strikes=_between(records.strikes, issued - 2 * DAY, issued),
        )
        morning.write(folder / f"{issued:%Y-%m-%d}")


def _between(table: pd.DataFrame, first: pd.Timestamp, last: pd.Timestamp) -> pd.DataFrame:
    return table[table["date"].between(first, last)]


def _weather_forecast(random: np.random.Generator, truth: pd.DataFrame, issued: pd.Timestamp) -> pd.DataFrame:
    """The truth, fading with the lead into the season's usual weather, and with errors that last some days."""
    forecast = _between(truth, issued, issued + (FORECAST_DAYS - 1) * DAY).copy()
    usual = _between(truth, issued - USUAL_WITHIN, issued + USUAL_WITHIN)
    lead_days = ((forecast["date"] - issued) // DAY).to_numpy()
    skill = np.exp(-(lead_days + 0.5) / DAYS_OF_SKILL)

    def faded(name: str) -> pd.Series:
        return skill * forecast[name] + (1 - skill) * usual[name].mean()

    for name in ("temp", "rh", "wind"):
        noise = persistent_noise(random, FORECAST_DAYS, ERROR_MEMORY)[lead_days, 0]
        forecast[name] = faded(name) + noise * usual[name].std() * np.sqrt(skill * (1 - skill))
    for name in UPPER_AIR:
        forecast[name] = faded(name)
    forecast["rain"] *= random.lognormal(0, 1 - skill)
    forecast["rh"] = forecast["rh"].clip(5, 100)
    forecast["wind"] = forecast["wind"].clip(lower=0)
    return forecast.round(dict.fromkeys(READINGS + UPPER_AIR, 1))
