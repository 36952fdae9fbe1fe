"""The district's seasons as they truly happened."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import shapely

from firemap.geography.grid import Grid, cell_grid
from firemap.geography.layers import distance_km, length_km
from firemap.simulate import fires
from firemap.simulate.land import PIXEL_M, PROJECTION, Land, pixel_of, smooth_noise
from firemap.simulate.weather import Arrays, season_weather
from firemap.weather.fire_weather import fire_weather
from firemap.weather.variables import UPPER_AIR

CELL_M = 10_000
STATIONS = 12
SOUNDINGS = ("W01", "W02", "W03", "W04")  # the stations that also measure the air aloft
# How readily each kind of cover burns, by its code.
HUMAN_FUEL = np.array([0, 0, 1.5, 1, 0.8, 0.3])
LIGHTNING_FUEL = np.array([0, 0, 0.2, 0.4, 1.3, 0.6])


@dataclass(frozen=True)
class Season:
    fires: pd.DataFrame
    readings: pd.DataFrame
    strikes: pd.DataFrame
    truth: Arrays  # days x cells: each cause's probability, and the FFMC


class History:
    def __init__(self, random: np.random.Generator, land: Land, troubles: bool) -> None:
        self.random, self.land, self.troubles = random, land, troubles
        self.grid = grid = cell_grid(land.boundary, PROJECTION, CELL_M)
        # Cells x spots: the centres of the square kilometres in each cell, where a fire may start.
        steps = np.arange(PIXEL_M / 2 - CELL_M / 2, CELL_M / 2, PIXEL_M)
        self.x = grid.x[:, None] + np.tile(steps, len(steps))
        self.y = grid.y[:, None] + np.repeat(steps, len(steps))
        self.road_km = shapely.distance(shapely.points(self.x, self.y), shapely.multilinestrings(land.roads)) / 1000
        inside, cover = (shapely.contains_xy(land.boundary, self.x, self.y), land.cover[pixel_of(self.x, self.y)])
        self.spots = {
            "human": inside * HUMAN_FUEL[cover] * (0.15 + np.exp(-self.road_km / 1.5)) + 1e-9,
            "lightning": inside * LIGHTNING_FUEL[cover] + 1e-9,
        }
        self.place = (
            fires.road_effect(length_km(np.array(land.roads), grid))
            + fires.town_effect(distance_km(shapely.points(land.towns), grid))
            + np.log((inside * HUMAN_FUEL[cover]).mean(axis=1) + 0.01)
            + 0.25 * smooth_noise(random, 12)[pixel_of(grid.x, grid.y)]
        )
        self.stations = _stations(random, grid, inside.all(axis=1))

    def season(self, year: int, years_from_middle: float) -> Season:
        random, grid = self.random, self.grid
        dates = pd.date_range(f"{year}-03-01", f"{year}-10-31")
        places = np.vstack([np.column_stack([grid.x, grid.y]), self.stations])
        everywhere = season_weather(
            random, dates.day_of_year.to_numpy(), places, self.land.elevation[pixel_of(*places.T)]
        )
        strikes = random.poisson(everywhere.pop("storminess")[:, : len(grid)])
        weather = {name: field[:, : len(grid)] for name, field in everywhere.items()}
        weather |= fire_weather(weather, dates.to_numpy(), grid.lon_lat[1], {})[0]
        human, busy = fires.human_probability(
            random, dates, weather["ffmc"], self.place, years_from_middle, self.troubles
        )
        truth = {
            "human": human,
            "lightning": fires.lightning_probability(strikes, weather, self.spots["lightning"].mean(axis=1)),
        }
        effects = {"human": busy, "lightning": np.log(truth["lightning"].sum(axis=1) / 4).clip(min=-2)}
        started = [self._fires(dates, cause, truth[cause], weather["isi"], effects[cause]) for cause in truth]
        day, cell = _events(strikes)
        struck = self._place(
            dates[day], *(c[cell] + random.uniform(-0.5, 0.5, len(cell)) * CELL_M for c in (grid.x, grid.y))
        )
        return Season(
            pd.concat(started).sort_values("date", kind="stable"),
            self._readings(dates, {name: field[:, len(grid) :] for name, field in everywhere.items()}),
            struck.assign(date=struck["date"] + pd.to_timedelta(random.integers(720, 1380, len(day)), "min")),
            truth | {"ffmc": weather["ffmc"], "date": dates.to_numpy()},
        )

    def _place(self, dates: pd.DatetimeIndex, x: np.ndarray, y: np.ndarray) -> pd.DataFrame:
        lon, lat = self.grid.to_degrees(x, y)
        return pd.DataFrame({"date": dates, "lat": lat.round(4), "lon": lon.round(4)})

    def _fires(
        self, dates: pd.DatetimeIndex, cause: str, probability: np.ndarray, isi: np.ndarray, busy: np.ndarray
    ) -> pd.DataFrame:
        random = self.random
        day, cell = _events(fires.draw_counts(random, probability))
        spot = (np.log(self.spots[cause][cell]) + random.gumbel(size=(len(cell), self.x.shape[1]))).argmax(axis=1)
        x, y = (at[cell, spot] + random.uniform(-0.48, 0.48, len(cell)) * PIXEL_M for at in (self.x, self.y))
        names = ["Lightning"] if cause == "lightning" else ["Recreation", "Resident", "Industry"]
        outcome = fires.sizes_and_aircraft(
            random, isi[day, cell], self.road_km[cell, spot], busy[day], cause == "lightning"
        )
        return self._place(dates[day], x, y).assign(cause=random.choice(names, len(day)), **outcome)

    def _readings(self, dates: pd.DatetimeIndex, weather: Arrays) -> pd.DataFrame:
        count = len(self.stations)
        table = self._place(dates.repeat(count), *np.tile(self.stations, (len(dates), 1)).T)
        table.insert(0, "station", np.tile([f"W{number + 1:02}" for number in range(count)], len(dates)))
        for name, error in (("temp", 0.03), ("rh", 0.04), ("wind", 0.12), ("rain", 0.2)):
            table[name] = (weather[name].ravel() * self.random.lognormal(0, error, len(table))).round(1)
        sounded = table["station"].isin(SOUNDINGS)
        for name in UPPER_AIR:
            table[name] = np.where(sounded, weather[name].ravel().round(1), np.nan)
        return table.assign(rh=table["rh"].clip(upper=100))


def _events(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The day and cell of each counted event."""
    day, cell = np.nonzero(counts)
    return day.repeat(counts[day, cell]), cell.repeat(counts[day, cell])


def _stations(random: np.random.Generator, grid: Grid, eligible: np.ndarray) -> np.ndarray:
    """Sites spread over the district; the last stands beside the first, as at an airport."""
    candidates = np.column_stack([grid.x, grid.y])[eligible]
    sites = [candidates[len(candidates) // 2]]
    for _ in range(STATIONS - 2):
        room = np.min([np.hypot(*(candidates - site).T) for site in sites], axis=0)
        sites.append(candidates[room.argmax()] + random.uniform(-3000, 3000, 2))
    return np.array([*sites, sites[0] + 900])
