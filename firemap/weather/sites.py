"""Stations as sites, their readings as days x sites, and the days on which they leave the region without weather."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from firemap.geography.grid import Grid
from firemap.weather.checks.network import mean_table
from firemap.weather.variables import readings_among

MERGE_WITHIN_M = 3000
SAME_GRID_POINT_M = 100
LEAST_REACH_M = 100_000
LEAST_SHARE_REACHED = 0.1  # of the land, for a day to have weather
CELLS_TO_REACH = 400


@dataclass(frozen=True)
class Sites:
    """Stations, with those that stand within 3 km of each other merged."""

    xy: np.ndarray  # sites x 2, in metres
    trained: np.ndarray  # which sites the training seasons have
    rows: pd.DataFrame  # the stations' own, each with its `site`

    @property
    def variables(self) -> list[str]:
        return readings_among(self.rows.columns)

    @cached_property
    def _dates(self) -> np.ndarray:
        return self.rows["date"].to_numpy("M8[D]")

    def table(self, name: str, dates: np.ndarray) -> np.ndarray:
        """Dates x sites, with NaN where a site is silent. `dates` must be in order."""
        day = np.searchsorted(dates, self._dates).clip(max=len(dates) - 1)
        values = self.rows[name].to_numpy(float) if name in self.rows else np.nan
        values = np.where(dates[day] == self._dates, values, np.nan)
        return mean_table(values, day, self.rows["site"].to_numpy(), (len(dates), len(self.xy)))

    def nearest_km(self, grid: Grid) -> np.ndarray:
        """By cell."""
        metres, _ = KDTree(self.xy).query(centres(grid))
        return metres / 1000


def centres(grid: Grid) -> np.ndarray:
    return np.column_stack([grid.x, grid.y])


def nearest(candidates: np.ndarray, points: np.ndarray) -> np.ndarray:
    """For each of `points`, the number of the nearest candidate."""
    _, numbers = KDTree(candidates).query(points)
    return numbers


def merge_stations(weather: pd.DataFrame, grid: Grid, training_days: np.ndarray) -> Sites:
    """The training seasons' stations fix the sites. A later station joins a site near it, but never moves one."""
    by_place = weather.assign(trained=weather["date"].isin(training_days)).groupby(["lon", "lat"])
    places = by_place[["trained", "modelled"]].any().reset_index()
    xy = np.column_stack(grid.to_metres(places["lon"].to_numpy(), places["lat"].to_numpy()))
    trained = places["trained"].to_numpy()
    modelled = places["modelled"].to_numpy()

    trained_site = _clusters(xy[trained], modelled[trained])
    metres, nearest_trained = KDTree(xy[trained]).query(xy)
    site = trained_site[nearest_trained]
    new = metres > np.where(modelled, SAME_GRID_POINT_M, MERGE_WITHIN_M)
    if new.any():
        site[new] = trained_site.max() + 1 + _clusters(xy[new], modelled[new])
    fixing = trained | new
    site_xy = pd.DataFrame(xy[fixing]).groupby(site[fixing]).mean().to_numpy()
    is_trained = np.arange(len(site_xy)) <= trained_site.max()
    return Sites(site_xy, is_trained, weather.assign(site=site[by_place.ngroup()]))


def _clusters(xy: np.ndarray, modelled: np.ndarray) -> np.ndarray:
    """The number of each place's cluster. A grid's points stay apart, however near."""
    stations = np.flatnonzero(~modelled)
    close = stations[KDTree(xy[stations]).query_pairs(MERGE_WITHIN_M, output_type="ndarray")]
    links = coo_array((np.ones(len(close)), tuple(close.T)), shape=(len(xy), len(xy)))
    _, cluster = connected_components(links, directed=False)
    return cluster


class Reach:
    """The land that each site speaks for: within 100 km, or twice as far as a cell usually is from its nearest."""

    def __init__(self, sites: Sites, grid: Grid) -> None:
        cells = centres(grid)[:: len(grid) // CELLS_TO_REACH + 1]
        to_nearest_m, _ = KDTree(sites.xy[sites.trained]).query(cells)
        reach_m = max(LEAST_REACH_M, 2 * float(np.median(to_nearest_m)))
        pairs = KDTree(sites.xy).sparse_distance_matrix(KDTree(cells), reach_m, output_type="ndarray")
        shape = len(sites.xy), len(cells)
        self._reaches = csr_array((np.ones(len(pairs), np.float32), (pairs["i"], pairs["j"])), shape)
        self._trained = sites.trained

    def reported(self, table: np.ndarray, usual_sites: np.ndarray) -> np.ndarray:
        """The days on which the reporting sites reach enough of the land that the `usual_sites` do."""
        reached = self._cells_reached(~np.isnan(table))
        usual = self._cells_reached(usual_sites)
        if not usual.any():  # then far sites are all that this reading has ever had
            return ~np.isnan(table).all(axis=1)
        return reached.sum(axis=1) >= LEAST_SHARE_REACHED * usual.sum()

    def _cells_reached(self, is_reporting: np.ndarray) -> np.ndarray:
        return is_reporting.astype(np.float32) @ self._reaches > 0

    def without_far_sites(self, table: np.ndarray, reported: np.ndarray) -> np.ndarray:
        """On a day that is not `reported`, a site that speaks for none of the land would be left to speak for all."""
        is_far = self._reaches.sum(axis=1) == 0
        if is_far[self._trained].all():
            return table
        return np.where(~reported[:, None] & is_far, np.nan, table)


def fill_short_gaps(table: np.ndarray, name: str, longest: int, reported: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Fill runs of up to `longest` consecutive days that are not `reported`; also return those days.

    The last day's readings persist, and rain is taken to be none, so a gap never dampens the forecast.
    Days after the last reading are not a gap.
    """
    days = np.flatnonzero(reported)
    lengths = np.diff(days) - 1
    is_short = (lengths > 0) & (lengths <= longest)
    table = table.copy()
    filled = np.zeros(len(table), bool)
    for before, length in zip(days[:-1][is_short], lengths[is_short], strict=True):
        gap = slice(before + 1, before + 1 + length)
        filling = table[before]
        if name == "rain":
            filling = np.where(np.isnan(filling), np.nan, 0)
        table[gap] = np.where(np.isnan(table[gap]), filling, table[gap])
        filled[gap] = True
    return table, filled


def donor_days(dates: np.ndarray, eligible: np.ndarray) -> np.ndarray:
    """For each date, the position of the latest eligible one with its month and day, or NaN."""
    month_day = pd.DatetimeIndex(dates).strftime("%m-%d")
    latest = pd.Series(np.flatnonzero(eligible)).groupby(month_day[eligible]).last()
    return latest.reindex(month_day).to_numpy(float)


def with_stand_ins(table: np.ndarray, dates: np.ndarray, missing: np.ndarray, training: np.ndarray) -> np.ndarray:
    """Give each missing day before the last reading the same date's readings in the latest training year with any.

    Moisture codes that merely waited through a long gap would come out of a dry summer looking like spring.
    """
    donor = donor_days(dates, ~missing & training)
    readings_to_come = np.cumsum(~missing[::-1])[::-1]
    has_donor = missing & (readings_to_come > 0) & ~np.isnan(donor)
    table = np.where(missing[:, None], np.nan, table)
    table[has_donor] = table[donor[has_donor].astype(int)]
    return table
