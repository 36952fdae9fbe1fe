"""A study's weather: which readings can be used, how they are spread over cells, and on which days."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from firemap.cube.fire_weather import Arrays, fire_weather, rain_memory
from firemap.cube.grid import Grid
from firemap.cube.interpolation import Method, choose_method, describe, interpolate
from firemap.cube.stations import Sites, donor_days, fill_short_gaps, merge_stations, with_stand_ins
from firemap.errors import InputError
from firemap.inputs.audit import Audit
from firemap.names import FIRE_WEATHER, RAIN_MEMORIES, READINGS, weather_variable
from firemap.seasons import DAY, Calendar
from firemap.study import Weather

# A reading that covers less of the days that the best one covers would blank too much of the study.
LEAST_COVERAGE = 0.8
LONGEST_MEMORY_DAYS = 53  # the Drought Code's time lag


@dataclass(frozen=True)
class StationWeather:
    sites: Sites
    dates: np.ndarray  # every day from the first season's start to the last season's end
    tables: Arrays  # dates x sites, gaps filled or stood in for
    methods: dict[str, Method]
    errors: dict[str, float | None]
    filled: Arrays  # by reading: the days in short gaps
    missing: Arrays  # and those in longer ones

    @property
    def variables(self) -> list[str]:
        if self.tables.keys() >= set(READINGS):
            return [*self.tables, *FIRE_WEATHER]
        return [*self.tables, *(RAIN_MEMORIES if "rain" in self.tables else ())]

    @property
    def usual_predictors(self) -> list[str]:
        return ["ffmc"] if "ffmc" in self.variables else [name for name in self.variables if name != "rain"]

    def positions(self, dates: np.ndarray) -> np.ndarray:
        return (dates - self.dates[0]) // DAY

    def _any(self, flags: Arrays, dates: np.ndarray, predictors: list[str]) -> np.ndarray:
        """The days that are flagged for a reading behind any of `predictors`."""
        needed = set(predictors) & set(self.tables) | (set(READINGS) if set(predictors) & set(FIRE_WEATHER) else set())
        needed |= {"rain"} if set(predictors) & set(RAIN_MEMORIES) else set()
        return np.any([np.zeros(len(dates), bool), *(flags[name][self.positions(dates)] for name in needed)], axis=0)

    def usable(self, dates: np.ndarray, predictors: list[str]) -> np.ndarray:
        return ~self._any(self.missing, dates, predictors)

    def filled_on(self, dates: np.ndarray, predictors: list[str]) -> np.ndarray:
        return self._any(self.filled, dates, predictors) & self.usable(dates, predictors)

    def after_gap(self, dates: np.ndarray) -> np.ndarray:
        """The days of a season on which the FWI codes still remember a long gap: for as long again as it lasted."""
        remembered, debt = np.zeros(len(dates), bool), 0
        for day, usable in enumerate(self.usable(dates, ["ffmc"]) if "ffmc" in self.variables else ()):
            remembered[day] = usable and debt > 0
            debt = max(debt - 1, 0) if usable else min(debt + 1, LONGEST_MEMORY_DAYS)
        return remembered

    def summary(self) -> dict[str, object]:
        return {
            "sites": len(self.sites.xy),
            "interpolation": {
                name: {"method": describe(method), "smoothing": method, "error": self.errors[name]}
                for name, method in self.methods.items()
            },
        }


def plan_weather(sites: Sites, spec: Weather, calendar: Calendar, audit: Audit) -> StationWeather:
    """Decide, from the training seasons alone, which readings to use and how to interpolate each."""
    dates = np.arange(calendar.dates[0], calendar.dates[-1] + DAY)
    training = np.isin(dates, calendar.dates[calendar.is_train])
    raw = {name: sites.table(name, dates) for name in sites.variables}
    days = {name: int((~np.isnan(table[training]).all(axis=1)).sum()) for name, table in raw.items()}
    tables, methods, errors, filled, missing = {}, {}, {}, {}, {}
    for name, table in raw.items():
        if days[name] < LEAST_COVERAGE * max(days.values()):
            audit.notes.append(
                f"{weather_variable(name).label} is reported on only {days[name]:,} of {training.sum():,} training "
                "days, so it is not used."
            )
            continue
        methods[name], errors[name] = choose_method(table[training], sites.xy)
        table, filled[name] = fill_short_gaps(table, name, spec.max_gap_days)
        missing[name] = np.isnan(table).all(axis=1)
        tables[name] = with_stand_ins(table, dates, training)
    return StationWeather(sites, dates, tables, methods, errors, filled, missing)


def lasting_rows(sites: Sites, training_days: np.ndarray) -> pd.DataFrame:
    """The few training rows that later weather needs: those that fix the sites, and those that stand in."""
    rows = sites.rows[sites.rows["date"].isin(training_days)]
    donors = [
        donor_days(training_days, np.isin(training_days, rows["date"][rows[name].notna()].to_numpy("datetime64[D]")))
        for name in sites.variables
    ]
    days = training_days[np.unique(np.concatenate([own[~np.isnan(own)] for own in donors])).astype(int)]
    return rows[rows["date"].isin(days) | ~rows.duplicated(["lon", "lat"], keep="last")].drop(columns="site")


def following_weather(
    lasting: pd.DataFrame, later: pd.DataFrame, methods: dict[str, Method], grid: Grid, dates: np.ndarray, max_gap: int
) -> StationWeather:
    """The weather on `dates`, after a study's seasons, at the study's sites and spread by its methods."""
    earlier = np.unique(lasting["date"].to_numpy("datetime64[D]"))
    sites, both = merge_stations(pd.concat([lasting, later], ignore_index=True), grid, earlier), np.r_[earlier, dates]
    tables, filled, missing = {}, {}, {}
    for name in methods:
        table, filled[name] = fill_short_gaps(sites.table(name, dates), name, max_gap)
        missing[name] = np.isnan(table).all(axis=1)
        table = with_stand_ins(np.vstack([sites.table(name, earlier), table]), both, both < dates[0])
        tables[name] = table[len(earlier) :]
    return StationWeather(sites, dates, tables, methods, {}, filled, missing)


def check_predictors(wanted: list[str], weather: StationWeather | None, table: str) -> None:
    available = weather.variables if weather else []
    if missing := [name for name in wanted if name not in available]:
        raise InputError(
            f"{table}.weather asks for {missing[0]!r}, which this study's weather cannot give. "
            f"It gives: {', '.join(available) or 'nothing'}."
        )


def season_fields(weather: StationWeather, grid: Grid, dates: np.ndarray, state: Arrays) -> tuple[Arrays, Arrays]:
    """Every weather variable as days x cells, and the state after the last day."""
    centres = np.column_stack([grid.x, grid.y])
    days = weather.positions(dates)
    fields = {
        name: interpolate(table[days], weather.sites.xy, centres, weather.methods[name])
        for name, table in weather.tables.items()
    }
    derived: Arrays = {}
    if "ffmc" in weather.variables:
        derived, state = fire_weather({name: fields[name] for name in READINGS}, dates, grid.lon_lat[1], state)
    elif "rain" in fields:
        derived, state = rain_memory(fields["rain"], state)
    fields |= derived
    for name, field in fields.items():  # stand-ins carry the codes through a gap, but are never shown or used
        field[~weather.usable(dates, [name])] = np.nan
    return fields, state
