"""The district's seasons as they truly happened."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import shapely

from firemap.geography.grid import Grid, cell_grid
from firemap.geography.layers import distance_km, length_km
from firemap.simulate import fires
from firemap.simulate.land import PIXEL_M, PROJECTION, Cover, Land, pixel_of, smooth_noise
from firemap.simulate.weather import Arrays, season_weather
from firemap.weather.fire_weather import fire_weather
from firemap.weather.variables import UPPER_AIR

CELL_M = 10_000
STATIONS = 12
SOUNDINGS = ("W01", "W02", "W03", "W04")  # the stations that also measure the air aloft
READING_ERRORS = {"temp": 0.03, "rh": 0.04, "wind": 0.12, "rain": 0.2}  # the spread of ln(reading / truth)
STRIKE_MINUTES = (12 * 60, 23 * 60)  # of the day
# How readily each kind of cover burns.
HUMAN_FUEL = {Cover.GRASS: 1.5, Cover.ASPEN: 1, Cover.SPRUCE: 0.8, Cover.MUSKEG: 0.3}
LIGHTNING_FUEL = {Cover.GRASS: 0.2, Cover.ASPEN: 0.4, Cover.SPRUCE: 1.3, Cover.MUSKEG: 0.6}
LEAST_WEIGHT = 1e-9  # of a pixel, so that a fire has somewhere to start in every cell


@dataclass(frozen=True)
class Season:
    fires: pd.DataFrame
    readings: pd.DataFrame
    strikes: pd.DataFrame
    dates: np.ndarray
    # The truth, as days x cells.
    human_probability: np.ndarray
    lightning_probability: np.ndarray
    ffmc: np.ndarray


class History:
    def __init__(self, random: np.random.Generator, land: Land, troubles: bool) -> None:
        self.random = random
        self.land = land
        self.troubles = troubles
        self.grid = cell_grid(land.boundary, PROJECTION, CELL_M)

        # Cells x pixels: the centres of the square kilometres in each cell, where a fire may start.
        offsets = np.arange(PIXEL_M / 2 - CELL_M / 2, CELL_M / 2, PIXEL_M)
        self.pixel_x = self.grid.x[:, None] + np.tile(offsets, len(offsets))
        self.pixel_y = self.grid.y[:, None] + np.repeat(offsets, len(offsets))
        pixels = shapely.points(self.pixel_x, self.pixel_y)
        self.road_distance_km = shapely.distance(pixels, shapely.multilinestrings(land.roads)) / 1000
        is_inside = shapely.contains_xy(land.boundary, self.pixel_x, self.pixel_y)
        cover = land.cover[pixel_of(self.pixel_x, self.pixel_y)]
        human_fuel = _fuel(HUMAN_FUEL, cover, is_inside)
        access = 0.15 + np.exp(-self.road_distance_km / 1.5)
        self.human_weights = human_fuel * access + LEAST_WEIGHT
        self.lightning_weights = _fuel(LIGHTNING_FUEL, cover, is_inside) + LEAST_WEIGHT

        unexplained = 0.25 * smooth_noise(random, 12)[pixel_of(self.grid.x, self.grid.y)]
        self.place_effect = (
            fires.road_effect(length_km(np.array(land.roads), self.grid))
            + fires.town_effect(distance_km(shapely.points(land.towns), self.grid))
            + np.log(human_fuel.mean(axis=1) + 0.01)
            + unexplained
        )
        self.stations = _place_stations(random, self.grid, is_inside.all(axis=1))

    def season(self, year: int, years_from_middle: float) -> Season:
        dates = pd.date_range(f"{year}-03-01", f"{year}-10-31")
        cell_count = len(self.grid)
        places = np.vstack([np.column_stack([self.grid.x, self.grid.y]), self.stations])
        elevation = self.land.elevation[pixel_of(*places.T)]
        everywhere = season_weather(self.random, dates.day_of_year.to_numpy(), places, elevation)
        at_cells = {name: field[:, :cell_count] for name, field in everywhere.readings.items()}
        at_stations = {name: field[:, cell_count:] for name, field in everywhere.readings.items()}
        strike_counts = self.random.poisson(everywhere.expected_strikes[:, :cell_count])
        _, lat = self.grid.lon_lat
        codes, _ = fire_weather(at_cells, dates.to_numpy(), lat, {})

        human = fires.human_danger(
            self.random, dates, codes["ffmc"], self.place_effect, years_from_middle, self.troubles
        )
        lightning = fires.lightning_danger(strike_counts, codes, self.lightning_weights.mean(axis=1))
        drawn = self._human_fires(dates, human, codes["isi"])
        lightning_counts = fires.draw_counts(self.random, lightning.probability)
        drawn.append(
            self._fires_of(self.random, dates, fires.LIGHTNING, lightning_counts, lightning.busy, codes["isi"])
        )

        strikes = self._scatter_strikes(dates, strike_counts)
        readings = self._take_readings(dates, at_stations)
        strikes["date"] += pd.to_timedelta(self.random.integers(*STRIKE_MINUTES, len(strikes)), "min")
        return Season(
            fires=pd.concat(drawn).sort_values("date", kind="stable"),
            readings=readings,
            strikes=strikes,
            dates=dates.to_numpy(),
            human_probability=human.probability,
            lightning_probability=lightning.probability,
            ffmc=codes["ffmc"],
        )

    def _located(self, dates: pd.DatetimeIndex, x: np.ndarray, y: np.ndarray) -> pd.DataFrame:
        lon, lat = self.grid.to_degrees(x, y)
        return pd.DataFrame({"date": dates, "lat": lat.round(4), "lon": lon.round(4)})

    def _human_fires(self, dates: pd.DatetimeIndex, danger: fires.FireDanger, isi: np.ndarray) -> list[pd.DataFrame]:
        counts = fires.draw_counts(self.random, danger.probability)
        drawn = [self._fires_of(self.random, dates, fires.HUMAN, counts, danger.busy, isi)]
        if self.troubles:
            (random,) = self.random.spawn(1)  # so that a change to outbreaks leaves the weather of a seed as it is
            outbreaks = fires.draw_outbreaks(random, counts, danger.busy)
            drawn.append(self._fires_of(random, dates, fires.HUMAN, outbreaks, danger.busy, isi))
        return drawn

    def _fires_of(
        self,
        random: np.random.Generator,
        dates: pd.DatetimeIndex,
        cause: fires.Cause,
        counts: np.ndarray,
        busy: np.ndarray,
        isi: np.ndarray,
    ) -> pd.DataFrame:
        """A row for each counted fire, with its position, size and aircraft."""
        day, cell = _events(counts)
        pixel_weights = self.human_weights if cause is fires.HUMAN else self.lightning_weights
        # With Gumbel noise added, the largest log weight is a draw in proportion to the weights.
        log_weights = np.log(pixel_weights[cell])
        pixel = (log_weights + random.gumbel(size=log_weights.shape)).argmax(axis=1)
        x = self.pixel_x[cell, pixel] + random.uniform(-0.48, 0.48, len(cell)) * PIXEL_M
        y = self.pixel_y[cell, pixel] + random.uniform(-0.48, 0.48, len(cell)) * PIXEL_M
        outcomes = fires.sizes_and_aircraft(
            random, cause, isi[day, cell], self.road_distance_km[cell, pixel], busy[day]
        )
        return self._located(dates[day], x, y).assign(cause=random.choice(cause.labels, len(day)), **outcomes)

    def _scatter_strikes(self, dates: pd.DatetimeIndex, counts: np.ndarray) -> pd.DataFrame:
        day, cell = _events(counts)
        x = self.grid.x[cell] + self.random.uniform(-0.5, 0.5, len(cell)) * CELL_M
        y = self.grid.y[cell] + self.random.uniform(-0.5, 0.5, len(cell)) * CELL_M
        return self._located(dates[day], x, y)

    def _take_readings(self, dates: pd.DatetimeIndex, weather: Arrays) -> pd.DataFrame:
        names = [f"W{number:02}" for number in range(1, len(self.stations) + 1)]
        x, y = np.tile(self.stations, (len(dates), 1)).T
        table = self._located(dates.repeat(len(names)), x, y)
        table.insert(0, "station", np.tile(names, len(dates)))
        for name, error in READING_ERRORS.items():
            table[name] = (weather[name].ravel() * self.random.lognormal(0, error, len(table))).round(1)
        has_sounding = table["station"].isin(SOUNDINGS)
        for name in UPPER_AIR:
            table[name] = np.where(has_sounding, weather[name].ravel().round(1), np.nan)
        return table.assign(rh=table["rh"].clip(upper=100))


def _fuel(by_cover: dict[Cover, float], cover: np.ndarray, is_inside: np.ndarray) -> np.ndarray:
    """Water does not burn, and nor does land outside the district."""
    fuel = np.zeros(cover.shape)
    for kind, readiness in by_cover.items():
        fuel[is_inside & (cover == kind)] = readiness
    return fuel


def _events(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The day and cell of each counted event."""
    day, cell = np.nonzero(counts)
    repeats = counts[day, cell]
    return day.repeat(repeats), cell.repeat(repeats)


def _place_stations(random: np.random.Generator, grid: Grid, is_eligible: np.ndarray) -> np.ndarray:
    """Each is as far as can be from those before it, but the last stands beside the first, as at an airport."""
    candidates = np.column_stack([grid.x, grid.y])[is_eligible]
    sites = [candidates[len(candidates) // 2]]
    while len(sites) < STATIONS - 1:
        to_nearest_site = np.min([np.hypot(*(candidates - site).T) for site in sites], axis=0)
        sites.append(candidates[to_nearest_site.argmax()] + random.uniform(-3000, 3000, 2))
    return np.array([*sites, sites[0] + 900])
