"""The files that the district's duty officer would get on the mornings after its records end."""

from pathlib import Path

import numpy as np
import pandas as pd

from firemap.names import FORECAST_DAYS
from firemap.simulate.weather import persistent
from firemap.weather.variables import READINGS, UPPER_AIR

MORNINGS = 27
DAY = pd.Timedelta(days=1)
DAYS_OF_SKILL = 9  # in which a weather forecast's grasp of the truth falls by e
SILENT_STATION, SILENT_FROM = "W07", 24


def write_mornings(
    random: np.random.Generator,
    fires: pd.DataFrame,
    readings: pd.DataFrame,
    strikes: pd.DataFrame,
    truth: pd.DataFrame,
    last: pd.Timestamp,
    folder: Path,
) -> None:
    """Each has the last days' readings, fires and strikes, some of them seen before, and a weather forecast."""
    readings = readings[(readings["station"] != SILENT_STATION) | (readings["date"] < last + SILENT_FROM * DAY)]
    for issued in pd.date_range(last + DAY, periods=MORNINGS):
        own = folder / f"{issued:%Y-%m-%d}"
        own.mkdir(parents=True)
        weather = [readings[readings["date"].between(issued - 2 * DAY, issued - DAY)], _forecast(random, truth, issued)]
        pd.concat(weather).to_csv(own / "weather.csv", index=False, lineterminator="\n")
        reported = fires[fires["date"].between(issued - 3 * DAY, issued - DAY)]
        reported.to_csv(own / "fires.csv", index=False, lineterminator="\n")
        struck = strikes[strikes["date"].between(issued - 2 * DAY, issued)]
        struck.to_csv(own / "lightning.csv", index=False, lineterminator="\n")


def _forecast(random: np.random.Generator, truth: pd.DataFrame, issued: pd.Timestamp) -> pd.DataFrame:
    """The truth, fading with the lead into the season's usual weather, and with errors that last some days."""
    rows = truth[truth["date"].between(issued, issued + (FORECAST_DAYS - 1) * DAY)].copy()
    usual = truth[truth["date"].between(issued - 30 * DAY, issued + 30 * DAY)]
    lead = ((rows["date"] - issued) // DAY).to_numpy()
    grasp = np.exp(-(lead + 0.5) / DAYS_OF_SKILL)
    for name in ("temp", "rh", "wind"):
        error = persistent(random, FORECAST_DAYS, 0.6)[lead, 0] * usual[name].std() * np.sqrt(grasp * (1 - grasp))
        rows[name] = grasp * rows[name] + (1 - grasp) * usual[name].mean() + error
    for name in UPPER_AIR:
        rows[name] = grasp * rows[name] + (1 - grasp) * usual[name].mean()
    rows["rain"] *= random.lognormal(0, 1 - grasp)
    return rows.assign(rh=rows["rh"].clip(5, 100), wind=rows["wind"].clip(lower=0)).round(
        dict.fromkeys(READINGS + UPPER_AIR, 1)
    )
