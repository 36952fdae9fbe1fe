"""The district's records of fires, weather and lightning, and the flaws that an agency's would have."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from firemap.simulate.history import Season
from firemap.weather.variables import READINGS

# As shares of the fires.
UNDETERMINED_CAUSES = 0.03
MISSING_POSITIONS = 0.004
ENTERED_TWICE = 0.002

MISSING_READINGS = 0.02
MISSING_STATION_MONTHS = 0.04
MISTYPED_RAINS = 2
MISTYPED_RAIN_MM = 888.8
NETWORK_OUTAGES = (("2025-04-09", "2025-04-10"), ("2025-09-08", "2025-09-13"))


@dataclass(frozen=True)
class Records:
    fires: pd.DataFrame
    readings: pd.DataFrame
    strikes: pd.DataFrame

    def through(self, last_day: pd.Timestamp) -> "Records":
        def cut(table: pd.DataFrame) -> pd.DataFrame:
            return table[table["date"].dt.normalize() <= last_day]

        return Records(cut(self.fires), cut(self.readings), cut(self.strikes))

    def write(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for name, table in (("fires", self.fires), ("weather", self.readings), ("lightning", self.strikes)):
            table.to_csv(folder / f"{name}.csv", index=False, lineterminator="\n")


def perfect_records(seasons: list[Season]) -> Records:
    fires = pd.concat([season.fires for season in seasons], ignore_index=True)
    year = fires["date"].dt.year
    number_in_year = fires.groupby(year).cumcount() + 1
    fires.insert(0, "id", year.astype(str) + "-" + number_in_year.astype(str).str.zfill(3))
    readings = pd.concat([season.readings for season in seasons], ignore_index=True)
    strikes = pd.concat([season.strikes for season in seasons], ignore_index=True)
    return Records(fires, readings, strikes)


def with_flaws(random: np.random.Generator, records: Records) -> Records:
    fires = _flawed_fires(random, records.fires)
    readings = _flawed_readings(random, records.readings)
    return Records(fires, readings, records.strikes)


def _flawed_fires(random: np.random.Generator, fires: pd.DataFrame) -> pd.DataFrame:
    fires = fires.copy()
    fires.loc[random.random(len(fires)) < UNDETERMINED_CAUSES, "cause"] = "Undetermined"
    fires.loc[random.random(len(fires)) < MISSING_POSITIONS, ["lat", "lon"]] = np.nan
    duplicates = fires[random.random(len(fires)) < ENTERED_TWICE]
    return pd.concat([fires, duplicates]).sort_index(kind="stable")


def _flawed_readings(random: np.random.Generator, readings: pd.DataFrame) -> pd.DataFrame:
    readings = readings.copy()
    for name in READINGS:
        readings.loc[random.random(len(readings)) < MISSING_READINGS, name] = np.nan
    readings.loc[random.integers(len(readings), size=MISTYPED_RAINS), "rain"] = MISTYPED_RAIN_MM

    station_month = readings.groupby(["station", readings["date"].dt.to_period("M")]).ngroup()
    is_missing_month = random.random(station_month.max() + 1) < MISSING_STATION_MONTHS
    is_lost = is_missing_month[station_month]
    for first, last in NETWORK_OUTAGES:
        is_lost |= readings["date"].between(first, last).to_numpy()
    return readings[~is_lost]
