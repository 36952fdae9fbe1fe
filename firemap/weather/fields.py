"""A study's weather: which readings can be used, how they are spread over cells, and on which days."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from firemap.errors import InputError
from firemap.seasons import DAY
from firemap.weather.fire_weather import LONGEST_MEMORY_DAYS, Arrays
from firemap.weather.interpolation import Method, Places, interpolate
from firemap.weather.sites import Sites
from firemap.weather.variables import FIRE_WEATHER, RAIN_MEMORIES, READINGS


@dataclass(frozen=True)
class Series:
    """One reading at the sites, on every day."""

    table: np.ndarray  # days x sites, with gaps filled or stood in for
    filled: np.ndarray  # by day: whether it is in a short gap
    missing: np.ndarray  # or in a longer one
    method: Method
    error: float | None = None  # at a site that is left out


@dataclass(frozen=True)
class StationWeather:
    sites: Sites
    site_places: Places
    cell_places: Places
    dates: np.ndarray  # every day through the last season, from before the first where the codes are spun up
    series: dict[str, Series]  # by reading
    official_codes: Arrays  # an agency's own moisture codes, as days x sites
    suspects: pd.DataFrame  # the readings that the checks or the user have spoken of
    training: np.ndarray  # by day

    @property
    def has_codes(self) -> bool:
        return self.series.keys() >= set(READINGS)

    @property
    def variables(self) -> list[str]:
        if self.has_codes:
            return [*self.series, *FIRE_WEATHER]
        if "rain" in self.series:
            return [*self.series, *RAIN_MEMORIES]
        return list(self.series)

    @property
    def usual_predictors(self) -> list[str]:
        return ["ffmc"] if self.has_codes else [name for name in self.variables if name != "rain"]

    def positions(self, dates: np.ndarray) -> np.ndarray:
        """Where each of `dates` is in the tables."""
        return (dates - self.dates[0]) // DAY

    def at(self, name: str, dates: np.ndarray, places: Places) -> np.ndarray:
        """A reading as days x places, with the stand-ins of any gap."""
        series = self.series[name]
        field = interpolate(series.table[self.positions(dates)], self.site_places, places, series.method)
        return field.clip(0, 100) if name == "rh" else field

    def _series_behind(self, predictors: list[str]) -> list[Series]:
        return [series for name, series in self.series.items() if name in readings_behind(predictors)]

    def usable(self, dates: np.ndarray, predictors: list[str]) -> np.ndarray:
        """By date: whether no reading that the predictors need is in a long gap."""
        usable = np.ones(len(dates), bool)
        for series in self._series_behind(predictors):
            usable &= ~series.missing[self.positions(dates)]
        return usable

    def filled_on(self, dates: np.ndarray, predictors: list[str]) -> np.ndarray:
        """By date: whether it is usable only because a short gap was filled."""
        filled = np.zeros(len(dates), bool)
        for series in self._series_behind(predictors):
            filled |= series.filled[self.positions(dates)]
        return filled & self.usable(dates, predictors)

    def after_gap(self, dates: np.ndarray) -> np.ndarray:
        """The days of a season on which the FWI codes still remember a long gap: for as long again as it lasted."""
        remembered = np.zeros(len(dates), bool)
        if not self.has_codes:
            return remembered
        days_to_forget = 0
        for day, is_usable in enumerate(self.usable(dates, ["ffmc"])):
            if is_usable:
                remembered[day] = days_to_forget > 0
                days_to_forget = max(days_to_forget - 1, 0)
            else:
                days_to_forget = min(days_to_forget + 1, LONGEST_MEMORY_DAYS)
        return remembered

    def summary(self) -> dict[str, object]:
        """For the manifest. `stored_methods` reads it back."""
        methods = {
            name: {"method": series.method.describe(), "error": series.error, **vars(series.method)}
            for name, series in self.series.items()
        }
        return {"sites": len(self.sites.xy), "interpolation": methods, "variables": self.variables}


def readings_behind(predictors: list[str]) -> set[str]:
    """Those that any of `predictors` are worked out from, with the predictors themselves."""
    needed = set(predictors)
    if needed & set(FIRE_WEATHER):
        needed |= set(READINGS)
    if needed & set(RAIN_MEMORIES):
        needed.add("rain")
    return needed


def stored_methods(summary: dict) -> dict[str, Method]:
    """By reading."""
    methods = {}
    for name, entry in summary["interpolation"].items():
        parameters = {key: value for key, value in entry.items() if key not in ("method", "error")}
        methods[name] = Method(**parameters)
    return methods


def check_predictors(wanted: list[str], weather: StationWeather | None, table: str) -> None:
    available = weather.variables if weather else []
    missing = [name for name in wanted if name not in available]
    if missing:
        raise InputError(
            f"This study's weather cannot give {missing[0]!r}, which a model asks for.",
            setting=f"{table}.weather",
            wording=f"{table}.weather asks for {missing[0]!r}, which this study's weather cannot give. "
            f"It gives: {', '.join(available) or 'nothing'}.",
        )
