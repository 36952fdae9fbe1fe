"""Station readings as day x site tables, with short gaps filled."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from firemap.cube.grid import Grid
from firemap.names import readings_among

MERGE_WITHIN_M = 3000


@dataclass(frozen=True)
class Sites:
    """Stations, with those that stand within 3 km of each other merged."""

    xy: np.ndarray  # sites x 2, in metres
    readings: pd.DataFrame  # a row per date and site
    rows: pd.DataFrame  # the stations' own, each with its `site`

    @property
    def variables(self) -> list[str]:
        return readings_among(self.readings.columns)

    def table(self, name: str, dates: np.ndarray) -> np.ndarray:
        """A dates x sites array, NaN where a site is silent."""
        rows = self.readings[self.readings["date"].between(dates[0], dates[-1])]
        wide = rows.pivot(index="date", columns="site", values=name)
        return wide.reindex(index=dates, columns=range(len(self.xy))).to_numpy(float, copy=True)

    def nearest_km(self, grid: Grid) -> np.ndarray:
        return KDTree(self.xy).query(np.column_stack([grid.x, grid.y]))[0] / 1000


def merge_stations(weather: pd.DataFrame, grid: Grid, training_days: np.ndarray) -> Sites:
    """The training seasons' stations fix the sites. A later station joins a site near it, but never moves one."""
    by_place = weather.assign(trained=weather["date"].isin(training_days)).groupby(["lon", "lat"])
    places = by_place["trained"].any().reset_index()
    xy = np.column_stack(grid.to_metres(places["lon"].to_numpy(), places["lat"].to_numpy()))
    trained, site = places["trained"].to_numpy(), np.zeros(len(xy), int)
    site[trained] = _clusters(xy[trained])
    distance, nearest = KDTree(xy[trained]).query(xy)
    site, new = site[trained][nearest], distance > MERGE_WITHIN_M
    if new.any():
        site[new] = site.max() + 1 + _clusters(xy[new])
    rows = weather.assign(site=site[by_place.ngroup()])
    readings = rows[["date", "site", *readings_among(rows.columns)]]
    centres = pd.DataFrame(xy[trained | new]).groupby(site[trained | new]).mean().to_numpy()
    return Sites(centres, readings.groupby(["date", "site"], as_index=False).mean(), rows)


def _clusters(xy: np.ndarray) -> np.ndarray:
    close = KDTree(xy).query_pairs(MERGE_WITHIN_M, output_type="ndarray")
    links = coo_array((np.ones(len(close)), tuple(close.T)), shape=(len(xy), len(xy)))
    return connected_components(links, directed=False)[1]


def fill_short_gaps(table: np.ndarray, name: str, longest: int) -> tuple[np.ndarray, np.ndarray]:
    """Fill runs of up to `longest` consecutive days on which no site reports; also return those days.

    The last day's readings persist, and rain is taken to be none, so a gap never dampens the forecast.
    Days after the last reading are not a gap.
    """
    reported = np.flatnonzero(~np.isnan(table).all(axis=1))
    table, filled = table.copy(), np.zeros(len(table), bool)
    lengths = np.diff(reported) - 1
    for before, length in zip(reported[:-1][lengths > 0], lengths[lengths > 0], strict=True):
        if length <= longest:
            gap = slice(before + 1, before + 1 + length)
            table[gap] = table[before] * (name != "rain")
            filled[gap] = True
    return table, filled


def donor_days(dates: np.ndarray, eligible: np.ndarray) -> np.ndarray:
    """For each date, the position of the latest eligible one with its month and day, or NaN."""
    month_day = pd.DatetimeIndex(dates).strftime("%m-%d")
    return pd.Series(np.flatnonzero(eligible)).groupby(month_day[eligible]).last().reindex(month_day).to_numpy(float)


def with_stand_ins(table: np.ndarray, dates: np.ndarray, training: np.ndarray) -> np.ndarray:
    """Give each silent day before the last reading the same date's readings in the latest training year with any.

    Moisture codes that merely waited through a long gap would come out of a dry summer looking like spring.
    """
    reported = ~np.isnan(table).all(axis=1)
    donor = donor_days(dates, reported & training)
    silent = ~reported & ~np.isnan(donor) & (np.arange(len(dates)) < np.flatnonzero(reported)[-1])
    table = table.copy()
    table[silent] = table[donor[silent].astype(int)]
    return table
