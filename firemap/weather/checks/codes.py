"""Checking an agency's own moisture codes, by one step from the station's day before, or else by its neighbours."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from firemap.weather.checks.findings import Doubt, Finding
from firemap.weather.checks.network import Network, day_before, mean_table, neighbours_mean
from firemap.weather.fire_weather import START_UP, Arrays, fire_weather
from firemap.weather.variables import MOISTURE_CODES, READINGS


class Tolerance(NamedTuple):
    """A code is far from another if it differs by more than both of these."""

    points: float
    share: float  # of the smaller of the two

    def is_exceeded(self, one: np.ndarray, other: np.ndarray) -> np.ndarray:
        return np.abs(one - other) > np.maximum(self.points, self.share * np.minimum(one, other))


FAR_FROM_STEP = {"ffmc": Tolerance(20, 0), "dmc": Tolerance(20, 0.5), "dc": Tolerance(80, 0.3)}
FAR_FROM_NEIGHBOURS = {"ffmc": Tolerance(25, 0), "dmc": Tolerance(40, 2), "dc": Tolerance(150, 2)}
FEWEST_WITNESSES = 2


def check_codes(rows: pd.DataFrame, network: Network) -> dict[str, Finding]:
    """`rows` are the network's, with only the readings that have passed their checks."""
    codes = [code for code in MOISTURE_CODES if code in rows and rows[code].notna().any()]
    if not codes or not network.tables.keys() >= set(READINGS):
        return {}
    tables = {
        name: mean_table(rows[name].to_numpy(float), network.day_of_row, network.place_of_row, network.shape)
        for name in (*READINGS, *codes)
    }
    stepped = _stepped(tables, codes, network)
    readings = {name: _filled(tables[name], network) for name in READINGS}
    computed, _ = fire_weather(readings, network.dates, network.lat, {})
    return {code: _check_code(code, tables[code], stepped[code], computed[code], network) for code in codes}


def _check_code(code: str, given: np.ndarray, stepped: np.ndarray, computed: np.ndarray, network: Network) -> Finding:
    """`stepped` follows from the agency's code of the day before, and `computed` from the readings alone."""
    jumps = FAR_FROM_STEP[code].is_exceeded(given, stepped)
    # An agency may start or correct its codes at all its stations on one day.
    known_jumps = np.where(np.isnan(given + stepped), np.nan, jumps)
    jumps &= ~(neighbours_mean(known_jumps, network.neighbours.wide) > 0.5)
    stands_out = _stands_out(given, code, network) & FAR_FROM_NEIGHBOURS[code].is_exceeded(given, computed)
    stands_out &= given != START_UP[code]  # a station may open later than its neighbours

    flags = np.zeros(network.shape, bool)
    expected = neighbours_mean(given, network.neighbours.near)
    for day in np.flatnonzero(~np.isnan(given).all(axis=1)):
        has_step = ~np.isnan(stepped[day]) & ~flags[day - 1]
        flags[day] = np.where(has_step, jumps[day], stands_out[day])
        expected[day, has_step] = stepped[day, has_step]
    return Finding(Doubt.UNEXPLAINED, flags, expected)


def _stepped(tables: Arrays, codes: list[str], network: Network) -> Arrays:
    """What each day's readings make of the day before's codes."""
    before = {code: day_before(tables[code]) for code in codes}
    stepped = {code: np.full(before[code].shape, np.nan) for code in codes}
    has_readings = ~np.isnan(sum(tables[name] for name in READINGS))
    can_step = has_readings & ~np.isnan(list(before.values())).all(axis=0)
    month = pd.DatetimeIndex(network.dates).month.to_numpy()
    for number in np.unique(month):  # a step depends on the month alone, so all of a month's are taken at once
        day, place = np.nonzero(can_step & (month == number)[:, None])
        if not len(day):
            continue
        readings = {name: tables[name][day, place][None] for name in READINGS}
        state = {code: np.nan_to_num(before[code][day, place], nan=START_UP[code]) for code in codes}
        _, after = fire_weather(readings, network.dates[day[:1]], network.lat[place], state)
        for code in codes:
            stepped[code][day, place] = np.where(np.isnan(before[code][day, place]), np.nan, after[code])
    return stepped


def _filled(table: np.ndarray, network: Network) -> np.ndarray:
    """With the neighbours' readings where a station has none, or else the whole network's."""
    table = np.where(np.isnan(table), neighbours_mean(table, network.neighbours.near), table)
    network_mean = pd.DataFrame(table).mean(axis=1).to_numpy()
    return np.where(np.isnan(table), network_mean[:, None], table)


def _stands_out(given: np.ndarray, code: str, network: Network) -> np.ndarray:
    """Whether a code is far from those of all its nearest neighbours."""
    day, place = np.nonzero(~np.isnan(given))
    witnesses = network.neighbours.witnesses(given, day, place)
    count = (~np.isnan(witnesses)).sum(axis=1)
    far = FAR_FROM_NEIGHBOURS[code].is_exceeded(given[day, place][:, None], witnesses).sum(axis=1)
    flags = np.zeros(given.shape, bool)
    flags[day, place] = (count >= FEWEST_WITNESSES) & (far == count)
    return flags
