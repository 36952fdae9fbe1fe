"""An ensemble's members for the days ahead, and any forecast's weather at the cells."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.fitting.operational_models import OperationalModels
from firemap.inputs.weather.members import in_order
from firemap.inputs.weather.rows import MEMBER, completed, distinct_positions, values_among
from firemap.operations.forecast.input_log import InputLog, as_verdicts
from firemap.operations.forecast.weather_used import every_row
from firemap.weather.checks.network import mean_table
from firemap.weather.checks.readings import check_readings
from firemap.weather.fields import stored_methods
from firemap.weather.interpolation import Method, Places, interpolate
from firemap.weather.sites import merge_stations

FORECAST_OF_PLACE_AND_DAY = ["date", "lat", "lon", "issued"]


def standing_members(log: InputLog, models: OperationalModels) -> pd.DataFrame | None:
    """The checked rows from the morning of issue on, each with its `member` and the morning that it was `issued`.

    A member's value stands only where the mean does: not if that was set aside, rejected or replaced.
    """
    if log.members.empty or not models.weather_readings:
        return None
    rows = every_row(log, models)
    ahead = rows[rows["is_forecast"] & (rows["date"] >= log.issued)]
    verdicts = as_verdicts(models.summary.verdicts) + log.verdicts
    mean = check_readings(ahead, models.station_record, verdicts, are_forecasts=True).rows

    members = log.members.copy()
    readings = values_among(members.columns)
    has_mean = mean.rename(columns={"origin": "issued"}).groupby(FORECAST_OF_PLACE_AND_DAY).count() > 0
    slots = pd.MultiIndex.from_frame(members[FORECAST_OF_PLACE_AND_DAY])
    is_standing = has_mean.reindex(index=slots, columns=readings, fill_value=False)
    members[readings] = members[readings].where(is_standing.to_numpy(bool))
    members = members.dropna(subset=readings, how="all", ignore_index=True)
    return members if len(members) else None


def forecast_at(
    rows: pd.DataFrame, models: OperationalModels, dates: np.ndarray, cells: np.ndarray
) -> dict[str, np.ndarray]:
    """By each reading that the study uses: members x `dates` x `cells`, with NaN where a member lacks a day.

    The members are in the order of their numbers. Rows without any are one member.
    """
    member, member_count = _member_numbers(rows)
    shape = (member_count, len(dates), len(cells))
    day = pd.Index(dates.astype("M8[s]")).get_indexer(rows["date"].to_numpy("M8[s]"))
    is_wanted = (day >= 0) & (member >= 0)
    fields = {reading: np.full(shape, np.nan) for reading in models.weather_readings}
    if not is_wanted.any():
        return fields

    point_of_row, lon, lat = distinct_positions(rows, sort=True)
    layout = _layout(models, _points(rows, point_of_row, lon, lat))
    member_day = (member * len(dates) + day)[is_wanted]
    site = layout.site_of_point[point_of_row[is_wanted]]
    for reading in fields.keys() & set(rows.columns):
        values = rows[reading].to_numpy(float)[is_wanted]
        table = mean_table(values, member_day, site, (member_count * len(dates), len(layout.sites)))
        field = _spread(table, layout.sites, layout.cells[cells], layout.methods[reading]).reshape(shape)
        fields[reading] = field.clip(0, 100) if reading == "rh" else field
    return fields


def _member_numbers(rows: pd.DataFrame) -> tuple[np.ndarray, int]:
    """Each row's, and how many there are. Among members, a row of none has -1."""
    if MEMBER in rows:
        name_of_row, names = pd.factorize(rows[MEMBER].fillna("").astype("str"))
        members = pd.Index(in_order(set(names) - {""}))
        if len(members):
            return members.get_indexer(names)[name_of_row], len(members)
    return np.zeros(len(rows), int), 1


def _spread(table: np.ndarray, sites: Places, cells: Places, method: Method) -> np.ndarray:
    has_values = ~np.isnan(table).all(axis=0)
    if not has_values.any():
        return np.full((len(table), len(cells)), np.nan)
    if method.kernel == "grid":  # a forecast on another grid would leave the study's nearest points silent
        return interpolate(table[:, has_values], sites[has_values], cells, method)
    return interpolate(table, sites, cells, method)


@dataclass(frozen=True)
class _Points:
    """A forecast's, in a form that a cache can tell apart."""

    lon: tuple[float, ...]
    lat: tuple[float, ...]
    elevation: tuple[float | None, ...]
    modelled: tuple[bool, ...]


def _points(rows: pd.DataFrame, point_of_row: np.ndarray, lon: np.ndarray, lat: np.ndarray) -> _Points:
    _, first_rows = np.unique(point_of_row, return_index=True)
    elevation = rows["elevation"].to_numpy(float)[first_rows] if "elevation" in rows else np.full(len(lon), np.nan)
    modelled = rows["modelled"].to_numpy(bool)[first_rows] if "modelled" in rows else np.zeros(len(lon), bool)
    known_elevation = tuple(None if np.isnan(metres) else metres for metres in elevation.tolist())
    return _Points(tuple(lon.tolist()), tuple(lat.tolist()), known_elevation, tuple(modelled.tolist()))


@dataclass(frozen=True)
class _Layout:
    sites: Places  # the study's, and any that the forecast adds
    site_of_point: np.ndarray
    cells: Places
    methods: dict[str, Method]  # by reading


@lru_cache(maxsize=2)
def _layout(models: OperationalModels, points: _Points) -> _Layout:
    """As in the forecast period's weather, a point near one of the study's sites takes its place and its height."""
    weather = models.results.occurrence.weather
    assert weather
    lasting = models.lasting_weather.drop_duplicates(["lon", "lat", "elevation"])
    training_days = np.unique(lasting["date"].to_numpy("M8[D]"))
    new = completed(pd.DataFrame(vars(points)).assign(date=models.period_start))
    sites = merge_stations(pd.concat([lasting, new], ignore_index=True), models.land.grid, training_days)
    site_places, cell_places = models.terrain.places(sites, training_days)
    site_of_point = sites.rows["site"].to_numpy()[len(lasting) :]
    return _Layout(site_places, site_of_point, cell_places, stored_methods(weather.as_json()))
