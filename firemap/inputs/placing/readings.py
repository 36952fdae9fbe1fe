"""The ways in which a table's positions may have been meant, and where each way puts them."""

from dataclasses import replace
from itertools import product
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from firemap.inputs.positions import DECIMALS_KEPT, EARTH_KM, on_sphere
from firemap.study.degrees import Reading

SAMPLE_SIZE = 1000
SAME_PLACE_DEGREES = 0.001
NO_VALUE_CODES = [999, 9999, 99_999, 999_999]
# Decimals pass for minutes, or for seconds, with a chance of 0.6 each. So this many positions rule chance out.
FEWEST_TO_SHOW_SECONDS = 12
FEWEST_TO_SHOW_MINUTES = 100
LEAST_SHARE_UNDER_60 = 0.98


class Points(NamedTuple):
    lon: np.ndarray
    lat: np.ndarray

    def at(self, rows: np.ndarray | slice) -> Self:
        return type(self)(self.lon[rows], self.lat[rows])

    @property
    def size(self) -> int:
        return len(self.lon)

    @property
    def is_given(self) -> np.ndarray:
        """0, 0 stands for no position."""
        return np.isfinite(self.lon + self.lat) & ((self.lon != 0) | (self.lat != 0))

    @property
    def is_on_earth(self) -> np.ndarray:
        return (np.abs(self.lat) <= 90) & (np.abs(self.lon) <= 360)

    def distinct(self) -> tuple[np.ndarray, Self]:
        """Each point's number among the distinct ones, and those."""
        numbers, places = pd.factorize(self.lon + 1j * self.lat, use_na_sentinel=False)
        return numbers, type(self)(places.real, places.imag)

    def sample(self) -> Self:
        """Evenly spaced among those that are given."""
        return self.at(sample_of(self.is_given))

    def km_to(self, other: Self) -> np.ndarray:
        """From each point to its counterpart, in a straight line."""
        return EARTH_KM * np.linalg.norm(on_sphere(*self) - on_sphere(*other), axis=1)

    def is_same_as(self, other: Self) -> np.ndarray:
        same_lon, same_lat = np.isclose(self, other, rtol=0, atol=SAME_PLACE_DEGREES, equal_nan=True)
        return same_lon & same_lat


def sample_of(is_wanted: np.ndarray) -> np.ndarray:
    """The numbers of evenly spaced rows."""
    rows = np.flatnonzero(is_wanted)
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), SAMPLE_SIZE)).astype(int)]


def read(written: Points, reading: Reading) -> Points:
    """Numbers that are run together or lack their point are changed only where they cannot be degrees already.

    >>> read(Points(np.array([73000.0, -7.5]), np.array([411500.0, 41.25])), Reading.parse("DDMMSS, west"))
    Points(lon=array([-7.5, -7.5]), lat=array([41.25, 41.25]))
    """
    points = Points(written.lat, written.lon) if reading.swapped else written
    near_lat, near_lon = reading.near or (None, None)
    is_impossible = ~points.is_on_earth
    lon = _decimal(points.lon, reading, near_lon, is_impossible)
    lat = _decimal(points.lat, reading, near_lat, is_impossible)
    if reading.lon_side:
        counts_to_360 = lon > 180
        lon = np.where(counts_to_360, lon, np.copysign(lon, -1 if reading.lon_side == "west" else 1))
    if reading.lat_side:
        lat = np.copysign(lat, -1 if reading.lat_side == "south" else 1)
    return Points(lon, lat)


def _decimal(written: np.ndarray, reading: Reading, near: float | None, is_impossible: np.ndarray) -> np.ndarray:
    if not reading.form and not reading.lacks_point:
        return written
    size = np.abs(written)
    if reading.form:
        decimal = _from_minutes(size, reading.form)
        is_changed = is_impossible | reading.form.startswith("DD.")
    else:
        with np.errstate(divide="ignore", invalid="ignore"):
            decimal = size / (10 ** np.round(np.log10(size / near)) if near else reading.divisor)
        is_changed = is_impossible & (size == np.floor(size)) & (size > 0)
    is_changed &= ~np.isin(size, NO_VALUE_CODES)
    return np.where(is_changed, np.copysign(decimal, written).round(DECIMALS_KEPT), written)


def _from_minutes(size: np.ndarray, form: str) -> np.ndarray:
    """NaN where the minutes or the seconds pass 60."""
    to_ddmmss = {"DDMMSS": 1, "DDMM.mm": 100, "DD.MMSS": 10_000, "DD.MMmm": 10_000}[form]
    with np.errstate(invalid="ignore"):
        degrees, rest = np.divmod((size * to_ddmmss).round(4), 10_000)
        minutes, last_part = np.divmod(rest, 100)
    parts_a_minute = 60 if form.endswith("SS") else 100
    decimal = degrees + (minutes + last_part / parts_a_minute) / 60
    return np.where((minutes < 60) & (last_part <= parts_a_minute), decimal, np.nan)


def suits(written: Points, form: str) -> bool:
    """Whether the digits allow a form that holds minutes."""
    return bool(np.isfinite(_from_minutes(np.abs(written), form)).all(axis=0).mean() >= LEAST_SHARE_UNDER_60)


def form_after_the_point(written: Points) -> str:
    """DD.MMSS or DD.MMmm, if the decimals stop at 60 where those of true degrees would run on to 99. Or else ""."""
    _, distinct = written.at(written.is_on_earth).distinct()
    if distinct.size < FEWEST_TO_SHOW_SECONDS or not suits(distinct, "DD.MMmm"):
        return ""
    ddmmss = (np.abs(distinct) * 10_000).round(4)
    # Coarse or gridded positions have few distinct endings, which may all be low by chance.
    has_varied_seconds = len(np.unique(np.floor(ddmmss % 100))) >= FEWEST_TO_SHOW_SECONDS
    if has_varied_seconds and suits(distinct, "DD.MMSS"):
        return "DD.MMSS"
    # A small region may lie wholly in the first 0.6 of a degree, so the gap must show between whole degrees.
    spans_degrees = all(np.ptp(np.quantile(coordinate // 10_000, [0.1, 0.9])) >= 1 for coordinate in ddmmss)
    has_varied_minutes = len(np.unique(ddmmss // 100 % 100)) >= 50
    return "DD.MMmm" if distinct.size >= FEWEST_TO_SHOW_MINUTES and spans_degrees and has_varied_minutes else ""


def candidates(written: Points, plain: Reading) -> dict[Reading, Points]:
    """Each reading that puts most of these somewhere else on Earth than `plain` does, the simplest first."""
    found = {plain: read(written, plain)}
    for swapped in (False, True):
        points = Points(written.lat, written.lon) if swapped else written
        for form in _forms(points, plain):
            for reading in with_each_sign(replace(form, swapped=swapped)):
                placed = read(written, reading)
                is_new = not any(placed.is_same_as(earlier).all() for earlier in found.values())
                if is_new and placed.is_on_earth.mean() > 0.5:
                    found[reading] = placed
    del found[plain]
    return found


def with_each_sign(reading: Reading) -> list[Reading]:
    """Those with fewer changes come first."""
    sides = product(("", "west", "east"), ("", "south", "north"))
    signed = [replace(reading, lon_side=lon_side, lat_side=lat_side) for lon_side, lat_side in sides]
    return sorted(signed, key=lambda reading: len(reading.sides))


def _forms(points: Points, plain: Reading) -> list[Reading]:
    """The forms that the digits allow."""
    if np.median(np.maximum(np.abs(points.lon), np.abs(points.lat))) <= 360:
        keeps_form = plain.form.startswith("DD.") and suits(points, plain.form)
        return [Reading(form=plain.form if keeps_form else "")]
    usual_lat = np.median(np.abs(points.lat))
    forms = []
    for form, degree in (("DDMMSS", 10_000), ("DDMM.mm", 100)):
        if 1 <= usual_lat / degree <= 90 and suits(points, form):
            forms.append(Reading(form=form))
    if forms and points.distinct()[1].size >= FEWEST_TO_SHOW_SECONDS:
        return forms
    divisors = [10**digits for digits in range(2, 10) if 1 <= usual_lat / 10**digits <= 90]
    nears = product(_possible_sizes(points.lat, 90), _possible_sizes(points.lon, 180))
    # Trailing zeros are often lost with the point, so that no one divisor serves.
    return forms + [Reading(near=near) for near in nears] + [Reading(divisor=divisor) for divisor in divisors]


def _possible_sizes(written: np.ndarray, greatest: float) -> list[float]:
    """Of degrees that have lost their point: 73 and 7.3, for numbers that mostly start with 73."""
    size = np.abs(written[written != 0])
    if not len(size):
        return []
    # Leading digits lie on a circle, on which 99 is next to 10.
    turn = np.angle(np.exp(2j * np.pi * np.log10(size)).mean()) / (2 * np.pi) % 1
    sizes = [float(f"{10 ** (turn + digits):.2g}") for digits in range(3)]
    return [size for size in sizes if size <= greatest]
