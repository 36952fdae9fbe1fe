"""How large one fire may grow, at a chosen place and in chosen weather."""

import datetime as dt
import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from firemap.analyses.fire_size.results import large, monotone, stored
from firemap.analyses.fire_size.results.distribution import INITIAL, Distribution, Term
from firemap.analyses.occurrence.results import days
from firemap.dates import days_between
from firemap.errors import InputError, choose
from firemap.names import DAY_OF_SEASON
from firemap.store import mapped_days
from firemap.store.results import Results
from firemap.store.today import today
from firemap.weather.variables import (
    FIRE_WEATHER,
    MOISTURE_CODES,
    RAIN_MEMORIES,
    READINGS,
    is_weather,
    weather_variable,
)

DERIVED = (*FIRE_WEATHER, *RAIN_MEMORIES)
POSSIBLE = {
    "temp": (-70, 58),
    "rh": (0, 100),
    "wind": (0, 250),
    **dict.fromkeys(("rain", *RAIN_MEMORIES), (0, 750)),
    "ffmc": (0, 101),
    "dmc": (0, 1500),
    "dc": (0, 3000),
    **dict.fromkeys(("isi", "bui", "fwi"), (0, 3000)),
    "k_index": (-120, 70),
    "total_totals": (-60, 90),
    "c_haines": (-30, 25),
    INITIAL: (0, 10_000_000),
    DAY_OF_SEASON: (0, 365),
}
# A usual fire has no date, so its codes dry as on a July day in the latitudes of the FWI System's own tables.
USUAL_DATE = np.datetime64("2001-07-15")
USUAL_LATITUDE = 46.0
FRIDAY = 4  # the models' weekend starts with it
CHANCE_DECIMALS = 10  # beyond these, rounding errors could make a level curve dip
KM_PER_DEGREE = 111.2
HALF_DIAGONAL = 0.75  # of a cell, in sides, with a little to spare for the map's projection

GIVEN, FOLLOWS, OF_DAY, USUAL = "given", "follows what is given", "the day's", "a usual fire's"


def usual_model(results: Results) -> str:
    return stored.ASSESSED if stored.ASSESSED in results.analysis(stored.FOLDER)["distributions"] else stored.BEFORE


def usual_cell(results: Results) -> int | None:
    """The one with the most training fires. A bare table has none."""
    fires = stored.fires(results, True)
    return int(fires["cell"].mode()[0]) if "cell" in fires else None


def cell_at(results: Results, lat: float, lon: float) -> int:
    cells = results.table("cells")
    east = ((cells["lon"] - lon + 180) % 360 - 180) * np.cos(np.radians(cells["lat"]))
    km = KM_PER_DEGREE * np.hypot(cells["lat"] - lat, east).to_numpy()
    if not km.min() <= HALF_DIAGONAL * results.study["region"]["cell_km"]:
        raise InputError(f"Latitude {lat:g}, longitude {lon:g} is outside {results.name}.")
    return int(km.argmin())


def opening_day(results: Results, date: str | dt.date | None) -> int | None:
    """The date's position in `results.dates`; by default today's forecast, or the latest. None without a forecast."""
    if date is not None:
        return mapped_days.find_day(results, date)
    if not results.forecast or not mapped_days.has_map(results).any():
        return None
    todays = np.flatnonzero((results.dates == today(results)) & mapped_days.has_map(results))
    return int(todays[0]) if len(todays) else mapped_days.latest_day(results)


def daily_weather(results: Results) -> list[str]:
    """The variables that are stored for every day and cell."""
    return days.weather_variables(results) if results.has_daily_maps else []


def checked(term: Term, value: Any) -> float | str:
    if term.levels:
        return choose(term.name, str(value), term.levels)
    try:
        number = float(value)
    except (TypeError, ValueError):
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"{term.name} must be a number, but is {value!r}.")
    low, high = POSSIBLE.get(term.name, (-math.inf, math.inf))
    if not low <= number <= high:
        label, unit = weather_variable(term.name)
        limits = f"from {low:,} to {high:,} {unit}".strip()
        raise InputError(f"{label.replace('_', ' ')} must be {limits}, but is {number:g}.")
    return number


@dataclass(frozen=True)
class Fire:
    """One fire, imagined in each of some cells. What is not given is as on `day` there, or else as for a usual fire."""

    results: Results
    model_name: str
    cells: np.ndarray | None  # None for a bare table
    day: int | None
    given: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def model(self) -> Distribution:
        return monotone.made_monotone(stored.distribution(self.results, self.model_name))

    @cached_property
    def terms(self) -> dict[str, Term]:
        """Those that can be given: all but the place's."""
        places = large.places(self.results)
        return {term.name: term for term in self.model.terms if term.name not in places}

    @cached_property
    def of_day(self) -> dict[str, np.ndarray]:
        """What the day says of each variable. Missing weather is NaN."""
        if self.day is None:
            return {}
        day_of_season = self.day - np.searchsorted(self.results.season, self.results.season[self.day])
        is_weekend = self.results.dates[self.day].item().weekday() >= FRIDAY
        values = {DAY_OF_SEASON: np.array([float(day_of_season)]), "weekend": np.array(["yes" if is_weekend else "no"])}
        values |= {name: self._stored(name, self.day) for name in daily_weather(self.results) if name in self.terms}
        return {name: value for name, value in values.items() if name in self.terms}

    @cached_property
    def start(self) -> dict[str, np.ndarray]:
        """Every variable before anything is given, by cell."""
        count = 1 if self.cells is None else len(self.cells)
        values = {}
        for name, term in self.terms.items():
            value = self.of_day.get(name, np.array([term.usual]))
            values[name] = np.broadcast_to(np.where(pd.isna(value), term.usual, value), count)
        return values

    @cached_property
    def values(self) -> dict[str, np.ndarray]:
        given = {
            name: checked(self.terms[choose("condition", name, self.terms)], value)
            for name, value in self.given.items()
        }
        values = self.start | {name: np.full(self.start[name].shape, value) for name, value in given.items()}
        weather = {name: float(value) for name, value in given.items() if name in (*READINGS, *DERIVED)}
        if weather and self.terms.keys() & set(DERIVED):
            values |= self._changed_weather(weather)
        return values | {name: by_cell[self.cells] for name, by_cell in large.places(self.results).items()}

    def _stored(self, name: str, day: int) -> np.ndarray:
        return self.results.part(f"daily/{name}", day)[self.cells].astype(float)

    def _changed_weather(self, given: dict[str, float]) -> dict[str, np.ndarray]:
        from firemap.weather import changed_day  # the FWI System needs xclim, which takes seconds to load

        weather = {name: value for name, value in self.start.items() if name in (*READINGS, *DERIVED)}
        if self.day is None:
            lat = np.full(len(next(iter(weather.values()))), USUAL_LATITUDE)
            return changed_day.changed(changed_day.Day(weather, {}, USUAL_DATE, lat), given)
        dates = self.results.dates
        codes_before = {}  # where the day before is not stored, the day's own codes stand in
        if self.day > 0 and days_between(dates[self.day - 1], dates[self.day]) == 1:
            for code in set(MOISTURE_CODES) & weather.keys() & set(daily_weather(self.results)):
                before = self._stored(code, self.day - 1)
                codes_before[code] = np.where(np.isnan(before), weather[code], before)
        lat = self.results.table("cells")["lat"].to_numpy(float)[self.cells]
        return changed_day.changed(changed_day.Day(weather, codes_before, dates[self.day], lat), given)

    def exceedance(self, up_to: float = np.inf) -> np.ndarray:
        """Sizes x cells. It is unknown where the fire records do not reach."""
        values = dict(self.values)
        if INITIAL in self.terms:  # nothing is known of sizes under the smallest that crews write
            values[INITIAL] = np.maximum(values[INITIAL], self.terms[INITIAL].knots[0])
        chance = self.model.exceedance(values, up_to).round(CHANCE_DECIMALS)
        if self.cells is None:
            return chance
        return np.where(self.results.table("cells")["covered"].to_numpy()[self.cells], chance, np.nan)

    def chances(self) -> pd.DataFrame:
        """The chance that the first cell's fire passes each size, beside the share of the training fires that did."""
        sizes = self.model.rungs
        past = stored.fires(self.results, True)["size"].to_numpy()
        historical = (past > sizes[:, None]).mean(axis=1)
        return pd.DataFrame({"over_ha": sizes, "chance": self.exceedance()[:, 0], "historical": historical})

    def conditions(self) -> pd.DataFrame:
        """What the first cell's fire was taken to have, and where each value came from."""
        rows = []
        for name, term in self.terms.items():
            value = self.values[name][0]
            number, category = (math.nan, str(value)) if term.levels else (float(value), "")
            rows.append((name, number, category, self.source(name)))
        return pd.DataFrame(rows, columns=["variable", "value", "category", "source"])

    def source(self, name: str) -> str:
        if name in self.given:
            return GIVEN
        if self.values[name][0] != self.start[name][0]:
            return FOLLOWS
        return OF_DAY if name in self.of_day and not pd.isna(self.of_day[name][0]) else USUAL

    @property
    def knows_weather(self) -> bool:
        return any(map(is_weather, self.terms))


def one_fire(
    results: Results, model: str | None, cell: int | None, date: str | dt.date | None, given: dict[str, Any] | None
) -> Fire:
    """From a table's choices, where None is the default."""
    fitted = results.analysis(stored.FOLDER)["distributions"]
    name = choose("size distribution", model or usual_model(results), fitted)
    count = len(stored.table(results, "places"))
    if cell is not None and not 0 <= cell < count:
        advice = f"Cells are numbered from 0 to {count - 1}." if count else "A bare table has no cells."
        raise InputError(f"There is no cell {cell}. {advice}")
    cell = usual_cell(results) if cell is None else cell
    cells = None if cell is None else np.array([cell])
    return Fire(results, name, cells, opening_day(results, date), given or {})
