"""How large one fire may grow, at a chosen place and in chosen weather."""

import datetime as dt
import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from firemap.analyses.fire_size.distribution import Distribution, Term
from firemap.analyses.fire_size.results import fire_choices, levels, monotone, stored
from firemap.analyses.fire_size.summary import FireSizeSummary
from firemap.analyses.fire_size.variables import FRIDAY, INITIAL_SIZE
from firemap.analyses.occurrence.results import days
from firemap.dates import days_between
from firemap.errors import choose
from firemap.names import DAY_OF_SEASON
from firemap.store.results import Results
from firemap.weather.variables import FIRE_WEATHER, MOISTURE_CODES, RAIN_MEMORIES, READINGS, is_weather

DERIVED_WEATHER = (*FIRE_WEATHER, *RAIN_MEMORIES)  # these follow from the readings
CHANGEABLE_WEATHER = (*READINGS, *DERIVED_WEATHER)
# A usual fire has no date, so its codes dry as on a July day in the latitudes that the FWI System's tables are for.
USUAL_DATE = np.datetime64("2001-07-15")
USUAL_LATITUDE = 46.0
CHANCE_DECIMALS = 10  # beyond these, rounding errors could make a level curve dip

# Where a value came from
GIVEN = "given"
FOLLOWS = "follows what is given"
OF_DAY = "the day's"
USUAL = "a usual fire's"


def daily_weather(results: Results) -> list[str]:
    """The variables that are stored for every day and cell."""
    return days.weather_variables(results) if results.has_daily_maps else []


@dataclass(frozen=True)
class ImaginedFire:
    """One fire, imagined in each of some cells. What is not given is as on `day` there, or else as for a usual fire."""

    results: Results
    model_name: str
    cells: np.ndarray | None  # None for a bare table
    day: int | None  # a position in `results.dates`
    given: dict[str, Any] = field(default_factory=dict)  # by variable, and not yet checked

    @cached_property
    def model(self) -> Distribution:
        return monotone.made_monotone(stored.distribution(self.results, self.model_name))

    @cached_property
    def terms(self) -> dict[str, Term]:
        """Those that can be given: all but the place's."""
        places = stored.places(self.results)
        return {term.name: term for term in self.model.terms if term.name not in places}

    @property
    def knows_weather(self) -> bool:
        return any(map(is_weather, self.terms))

    @property
    def _dates(self) -> np.ndarray | None:
        return None if self.day is None else self.results.dates[[self.day]]

    @property
    def last_followed(self) -> np.datetime64 | None:
        """The date of the last fire in the level of sizes that it has."""
        return levels.last_followed(self.results, self.model_name, self._dates)

    @cached_property
    def _values_of_day(self) -> dict[str, np.ndarray]:
        """Missing weather is NaN."""
        if self.day is None:
            return {}
        is_weekend = self.results.dates[self.day].item().weekday() >= FRIDAY
        calendar = {
            DAY_OF_SEASON: levels.day_of_season(self.results, np.array([self.day])),
            "weekend": np.array(["yes" if is_weekend else "no"]),
        }
        values = {name: value for name, value in calendar.items() if name in self.terms}
        for name in daily_weather(self.results):
            if name in self.terms:
                values[name] = self._stored_weather(name, self.day)
        return values

    @cached_property
    def starting_values(self) -> dict[str, np.ndarray]:
        """Of each of `terms` by cell, before anything is given."""
        cell_count = 1 if self.cells is None else len(self.cells)
        values = {}
        for name, term in self.terms.items():
            value = self._values_of_day.get(name, np.array([term.usual]))
            filled = np.where(pd.isna(value), term.usual, value)
            values[name] = np.broadcast_to(filled, cell_count)
        return values

    @cached_property
    def values(self) -> dict[str, np.ndarray]:
        """Of every variable by cell: with what is given, and what follows from that."""
        values = dict(self.starting_values)
        given_weather = {}
        for name, written in self.given.items():
            term = self.terms[choose("condition", name, self.terms)]
            value = fire_choices.checked_value(term, written)
            values[name] = np.full(values[name].shape, value)
            if name in CHANGEABLE_WEATHER:
                given_weather[name] = float(value)
        if given_weather and any(name in self.terms for name in DERIVED_WEATHER):
            values |= self._changed_weather(given_weather)
        return values | {name: by_cell[self.cells] for name, by_cell in stored.places(self.results).items()}

    def _stored_weather(self, name: str, day: int) -> np.ndarray:
        return self.results.part(f"daily/{name}", day)[self.cells].astype(float)

    def _changed_weather(self, given: dict[str, float]) -> dict[str, np.ndarray]:
        from firemap.weather import changed_day  # the FWI System needs xclim, which takes seconds to load

        weather = {name: value for name, value in self.starting_values.items() if name in CHANGEABLE_WEATHER}
        if self.day is None:
            lat = np.full(1 if self.cells is None else len(self.cells), USUAL_LATITUDE)
            unchanged = changed_day.Day(weather, {}, USUAL_DATE, lat)
        else:
            lat = self.results.table("cells")["lat"].to_numpy(float)[self.cells]
            unchanged = changed_day.Day(weather, self._codes_before(self.day), self.results.dates[self.day], lat)
        return changed_day.changed(unchanged, given)

    def _codes_before(self, day: int) -> dict[str, np.ndarray]:
        """The moisture codes of the day before. Where those are not stored, the day's stand in."""
        dates = self.results.dates
        if day == 0 or days_between(dates[day - 1], dates[day]) != 1:
            return {}
        codes = {}
        for code in MOISTURE_CODES:
            if code in self._values_of_day:
                before = self._stored_weather(code, day - 1)
                codes[code] = np.where(np.isnan(before), self.starting_values[code], before)
        return codes

    def exceedance(self, up_to_ha: float = np.inf) -> np.ndarray:
        """Thresholds x cells. It is unknown where the fire records do not reach."""
        values = dict(self.values)
        if INITIAL_SIZE in self.terms:  # nothing is known of sizes under the smallest that crews write
            values[INITIAL_SIZE] = np.maximum(values[INITIAL_SIZE], min(self.terms[INITIAL_SIZE].knots))
        shifts = levels.shifts(self.results, self.model_name, self._dates)
        chance = self.model.exceedance(values, up_to_ha, shifts).round(CHANCE_DECIMALS)
        if self.cells is None:
            return chance
        is_covered = self.results.table("cells")["covered"].to_numpy()[self.cells]
        return np.where(is_covered, chance, np.nan)

    # The rest are for a fire in one cell.

    def value(self, name: str) -> Any:
        return self.values[name].item()

    def starting_value(self, name: str) -> Any:
        return self.starting_values[name].item()

    def source(self, name: str) -> str:
        if name in self.given:
            return GIVEN
        if self.value(name) != self.starting_value(name):
            return FOLLOWS
        if name in self._values_of_day and not pd.isna(self._values_of_day[name].item()):
            return OF_DAY
        return USUAL

    def chances(self) -> pd.DataFrame:
        """The chance of passing each threshold, beside the share of the training fires that did."""
        thresholds = self.model.thresholds
        training_hectares = stored.fires_in_training(self.results)["size"].to_numpy()
        historical = (training_hectares > thresholds[:, None]).mean(axis=1)
        return pd.DataFrame({"over_ha": thresholds, "chance": self.exceedance().ravel(), "historical": historical})

    def conditions(self) -> pd.DataFrame:
        """What the fire was taken to have, and where each value came from."""
        rows = []
        for name, term in self.terms.items():
            number = math.nan if term.levels else float(self.value(name))
            category = str(self.value(name)) if term.levels else ""
            rows.append((name, number, category, self.source(name)))
        return pd.DataFrame(rows, columns=["variable", "value", "category", "source"])


def one_fire(
    results: Results, model: str | None, cell: int | None, date: str | dt.date | None, given: dict[str, Any] | None
) -> ImaginedFire:
    """From a table's choices, where None is the default."""
    fitted = results.summary(FireSizeSummary).distributions
    model = choose("size distribution", model or fire_choices.usual_model(results), fitted)
    cell = fire_choices.usual_cell(results) if cell is None else fire_choices.checked_cell(results, cell)
    cells = None if cell is None else np.array([cell])
    return ImaginedFire(results, model, cells, fire_choices.opening_day(results, date), given or {})
