"""From checked readings to a `StationWeather`: for a study's seasons, and for the days that follow them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from firemap.geography.grid import Grid
from firemap.inputs.audit import Audit
from firemap.seasons import DAY, Calendar
from firemap.study import Weather
from firemap.weather.checks.readings import Checked
from firemap.weather.fields import Series, StationWeather
from firemap.weather.fire_weather import Arrays
from firemap.weather.heights import site_heights
from firemap.weather.interpolation import (
    METHODS,
    PLAIN_METHODS,
    Method,
    Places,
    choose_method,
    with_coarse_heights,
    with_heights,
)
from firemap.weather.sites import Reach, Sites, centres, donor_days, fill_short_gaps, merge_stations, with_stand_ins
from firemap.weather.variables import MOISTURE_CODES, weather_variable

# A reading that covers less of the days that the best one covers would blank too much of the study.
LEAST_COVERAGE = 0.8


@dataclass(frozen=True)
class Terrain:
    grid: Grid
    heights: np.ndarray | None  # by cell, in metres
    is_coarse: bool = False  # then the heights are used only for readings that they make more accurate

    def places(self, sites: Sites, training_days: np.ndarray) -> tuple[Places, Places]:
        """Those of the sites, and of the cells."""
        heights = None if self.heights is None else site_heights(sites, self.grid, self.heights, training_days)
        return Places.at(sites.xy, heights), Places.at(centres(self.grid), self.heights)


def days_before(calendar: Calendar, season: int) -> np.ndarray:
    """Those between the season before and this one. In a study of whole years, there are none."""
    return np.arange(calendar.days_of(season - 1)[-1] + DAY, calendar.days_of(season)[0])


def every_day(calendar: Calendar, settings: Weather) -> np.ndarray:
    """Through the last season. Unless the codes' start is fixed, a year before the first one spins them up."""
    first = calendar.dates[0] if settings.start_codes else calendar.days_of(calendar.seasons[0] - 1)[0]
    return np.arange(first, calendar.dates[-1] + DAY)


def training_days(calendar: Calendar) -> np.ndarray:
    """The training seasons, with the days before each."""
    spans = []
    for season in calendar.train:
        spans += [days_before(calendar, season), calendar.days_of(season)]
    return np.concatenate(spans)


def plan_weather(
    checked: Checked, terrain: Terrain, settings: Weather, calendar: Calendar, audit: Audit
) -> StationWeather:
    """Decide, from the training seasons alone, which readings to use and how to interpolate each."""
    dates = every_day(calendar, settings)
    training = np.isin(dates, training_days(calendar))
    in_training_season = np.isin(dates, calendar.dates[calendar.is_train])
    sites = merge_stations(checked.rows, terrain.grid, dates[training])
    site_places, cell_places = terrain.places(sites, dates[training])
    reach = Reach(sites, terrain.grid)

    tables = {name: sites.table(name, dates) for name in sites.variables}
    days_reported = {name: _days_with_any(table[in_training_season]) for name, table in tables.items()}
    series = {}
    for name, table in tables.items():
        if days_reported[name] < max(LEAST_COVERAGE * max(days_reported.values()), 1):
            audit.notes.append(
                f"{weather_variable(name).label} is reported on only {days_reported[name]:,} of "
                f"{in_training_season.sum():,} training days, so it is not used."
            )
            continue
        sample = table[in_training_season][:, sites.trained]
        places = site_places[sites.trained]
        candidates = _candidates(settings, checked.rows)
        if terrain.is_coarse:
            candidates = with_coarse_heights(name, sample, places, candidates)
        elif terrain.heights is not None:
            candidates = with_heights(name, sample, places, candidates)
        method, error = choose_method(sample, places, candidates)

        reported = reach.reported(table, usual_sites=~np.isnan(table[training]).all(axis=0))
        table = reach.without_far_sites(table, reported)
        table, filled = fill_short_gaps(table, name, settings.max_gap_days, reported)
        missing = ~(reported | filled)
        series[name] = Series(with_stand_ins(table, dates, missing, training), filled, missing, method, error)
    codes = _official_codes(sites, dates)
    return StationWeather(sites, site_places, cell_places, dates, series, codes, checked.suspects, training)


def _days_with_any(table: np.ndarray) -> int:
    return int((~np.isnan(table)).any(axis=1).sum())


def _candidates(settings: Weather, rows: pd.DataFrame) -> list[Method]:
    if settings.interpolation == "plain":
        return list(PLAIN_METHODS)
    is_grid = rows["modelled"].all() and not settings.source
    return [Method("grid")] if is_grid else list(METHODS)


def _official_codes(sites: Sites, dates: np.ndarray) -> Arrays:
    if not any(code in sites.rows and sites.rows[code].notna().any() for code in MOISTURE_CODES):
        return {}
    return {code: sites.table(code, dates) for code in MOISTURE_CODES}


def lasting_rows(weather: StationWeather, before: np.datetime64) -> pd.DataFrame:
    """The few training rows that later weather needs: those that fix the sites, and those that stand in."""
    training = weather.training & (weather.dates < before)
    rows = weather.sites.rows[weather.sites.rows["date"].isin(weather.dates[training])]
    eligible = [training & ~series.missing & ~series.filled for series in weather.series.values()]
    donors = np.concatenate([donor_days(weather.dates, days) for days in eligible])
    stand_in_days = weather.dates[np.unique(donors[~np.isnan(donors)]).astype(int)]
    fixes_site = ~rows.duplicated(["lon", "lat", "elevation"], keep="last")
    return rows[rows["date"].isin(stand_in_days) | fixes_site].drop(columns=["site", *MOISTURE_CODES], errors="ignore")


def following_weather(
    lasting: pd.DataFrame, later: Checked, methods: dict[str, Method], terrain: Terrain, dates: np.ndarray, max_gap: int
) -> StationWeather:
    """The weather on `dates`, after a study's seasons, at the study's sites and spread by its methods."""
    earlier = np.unique(lasting["date"].to_numpy("M8[D]"))
    sites = merge_stations(pd.concat([lasting, later.rows], ignore_index=True), terrain.grid, earlier)
    reach = Reach(sites, terrain.grid)
    both = np.r_[earlier, dates]
    series = {}
    for name, method in methods.items():
        past = sites.table(name, earlier)
        table = sites.table(name, dates)
        usual_sites = ~np.isnan(past).all(axis=0)
        reported = reach.reported(table, usual_sites)
        table = reach.without_far_sites(table, reported)
        table, filled = fill_short_gaps(table, name, max_gap, reported)
        missing = ~(reported | filled)
        missing_in_both = np.r_[~reach.reported(past, usual_sites), missing]
        table = with_stand_ins(np.vstack([past, table]), both, missing_in_both, training=both < dates[0])
        series[name] = Series(table[len(earlier) :], filled, missing, method)
    codes = _official_codes(sites, dates)
    site_places, cell_places = terrain.places(sites, earlier)
    training = np.zeros(len(dates), bool)
    return StationWeather(sites, site_places, cell_places, dates, series, codes, later.suspects, training)
