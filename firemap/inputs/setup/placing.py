"""Deciding how a new study's fires are placed, with or without a region to judge them by."""

from collections.abc import Callable
from dataclasses import dataclass

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from firemap.errors import InputError
from firemap.inputs.areas import split_far_islands
from firemap.inputs.audit import Audit
from firemap.inputs.files import Files
from firemap.inputs.maps import read_polygons
from firemap.inputs.placing import choosing, evidence, readings
from firemap.inputs.placing.checking import BY_DIGITS, PositionCheck
from firemap.inputs.placing.choosing import Verdict
from firemap.inputs.placing.readings import Points
from firemap.inputs.placing.words import place_of
from firemap.inputs.records import Records, Within, read_records
from firemap.inputs.setup.settings import Settings, validated
from firemap.study import Weather
from firemap.study.degrees import Reading
from firemap.study.inputs import Areas

FIRES_FOR_NEIGHBOURS = 20_000
LEAST_ISLAND_SHARE = 0.02  # of the fires, for a boundary's far islands to stay


@dataclass(frozen=True)
class Placing:
    boundary: gpd.GeoDataFrame | None  # in WGS84, if one was given
    within: Within  # it, or else anywhere on Earth
    settings: Settings  # of the fires: how their positions are read


def within_areas(areas: gpd.GeoDataFrame) -> Within:
    """The areas are in WGS84. They may be invalid, and may count their longitudes past 180."""
    parts = shapely.get_parts(areas.geometry.array)
    shapely.prepare(parts)
    tree = shapely.STRtree(parts)
    west, _, east, _ = areas.total_bounds

    def within(lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        is_inside = np.zeros(len(lon), bool)
        for turn in (0, 360, -360):
            rows = np.flatnonzero((lon + turn >= west) & (lon + turn <= east) & np.isfinite(lat))
            row, part = tree.query(shapely.points(lon[rows] + turn, lat[rows]))
            row = rows[row]
            is_inside[row[shapely.intersects_xy(parts[part], lon[row] + turn, lat[row])]] = True
        return is_inside

    return within


def place_fires(
    records: Records, stated: Settings, weather_settings: Callable[[], Settings], remarks: dict[str, str]
) -> Placing:
    """Put the records' positions right. It adds to `remarks`."""
    check = PositionCheck(records, is_real=not stated.get("simulated"), can_ask=True)
    region = stated.get("region", {})
    boundary = None
    if region.get("boundary"):
        boundary = _areas(validated(Areas, as_areas(region["boundary"]), "region.boundary"), "boundary", records.files)
        verdict = check.settle_by_region(within_areas(boundary))
        boundary = _with_islands_that_burn(boundary, check.placed.sample(), region.get("far_islands"))
    elif isinstance(region.get("zones"), dict) and region["zones"].get("path"):
        zones = {key: value for key, value in region["zones"].items() if key in Areas.model_fields}
        verdict = check.settle_by_region(
            within_areas(_areas(validated(Areas, zones, "region.zones"), "zones", records.files))
        )
    else:
        has_weather = "path" in stated.get("weather", {})
        verdict = _settle_by_land(check, lambda: _stations(weather_settings, records.files) if has_weather else None)

    settings = {}
    if verdict.reading and verdict.reading != Reading() and not check.is_stated:
        settings["degrees"] = str(verdict.reading)
        grounds = verdict.grounds or BY_DIGITS
        place = place_of(*check.placed.sample())
        remarks["fires.degrees"] = f"the positions are read {verdict.reading.in_words}, since {grounds}: {place}"
    return Placing(boundary, _is_on_earth if boundary is None else within_areas(boundary), settings)


def as_areas(boundary: str | Settings) -> Settings:
    """A study's `region.boundary` as a table."""
    return boundary if isinstance(boundary, dict) else {"path": boundary}


def _areas(settings: Areas, key: str, files: Files) -> gpd.GeoDataFrame:
    return read_polygons(settings.path, f"region.{key}", files, where=settings.where).to_crs(4326)


def _is_on_earth(lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
    return Points(lon, lat).is_on_earth


def _with_islands_that_burn(boundary: gpd.GeoDataFrame, fires: Points, keeps_far: bool | None) -> gpd.GeoDataFrame:
    """`keeps_far` is the setting, if it is stated."""
    mainland, far_islands = split_far_islands(boundary)
    if keeps_far is None and len(far_islands):
        island_count = within_areas(gpd.GeoDataFrame(geometry=far_islands, crs=4326))(*fires).sum()
        keeps_far = island_count > LEAST_ISLAND_SHARE * within_areas(boundary)(*fires).sum()
    return boundary if keeps_far else mainland


def _settle_by_land(check: PositionCheck, read_stations: Callable[[], Points | None]) -> Verdict:
    records = check.records
    whole = slice(None)
    sample = check.sample(whole)
    if not sample.size:
        return Verdict(Reading())
    plain = check.plain_reading(sample)
    verdict = Verdict(plain)
    if check.is_real and not check.is_stated:
        if check.can_reread:
            witnesses = evidence.Witnesses(_words(records), records.date, read_stations)
            verdict = choosing.by_land(sample, plain, check.is_ashore, witnesses)
        elif check.is_ashore(sample).mean() < 0.5:
            verdict = Verdict(None)
    if verdict.reading is None:
        could_be_metres = sample.is_on_earth.mean() < 0.5 and all(reading.lacks_point for reading in verdict.rivals)
        if could_be_metres and not (verdict.rivals and np.less(sample, 0).all(axis=1).any()):
            return Verdict(plain)  # they are refused as impossible, with the advice to name their projection
        raise check.refusal(sample, plain, verdict.rivals, records.source)
    check.apply(verdict, whole, records.source)
    check.settle_slips(verdict.reading, _among_the_fires(check))
    return verdict


def _words(records: Records) -> pd.DataFrame:
    """The columns that may name places."""
    largest = max((sheet.frame for sheet in records.read.sheets), key=len)
    return largest.loc[:, ~largest.columns.duplicated()]


def _among_the_fires(check: PositionCheck) -> choosing.Test:
    """What stands in for a region: the surroundings of the fires on land that have the commonest signs."""
    fires = check.placed.at(check.placed.is_given & check.placed.is_on_earth)
    fires = fires.at(slice(None, None, fires.size // FIRES_FOR_NEIGHBOURS + 1))
    fires = fires.at(check.is_ashore(fires))
    quarter = 2 * (fires.lon < 0) + (fires.lat < 0)
    fires = fires.at(quarter == np.bincount(quarter, minlength=1).argmax())
    if fires.size:  # a row with swapped columns may have the same signs
        middle = fires.at(np.argsort(fires.lat)[[fires.size // 2]])
        km = fires.km_to(middle)
        fires = fires.at(km <= max(evidence.FAR_KM, 3 * np.quantile(km, 0.9)))
    return lambda points: evidence.is_near(points, fires, evidence.NEIGHBOUR_KM)


def _stations(weather_settings: Callable[[], Settings], files: Files) -> Points | None:
    """As their file has them. Whatever is wrong with that file is said later, when it is read for its weather."""
    try:
        settings = validated(Weather, weather_settings(), "weather")
        records = read_records(settings, "weather", [], files, Audit(), "Etc/GMT")
    except InputError:
        return None
    _, written = Points(records.lon, records.lat).distinct()
    stations = readings.read(written.sample(), Reading.parse(settings.degrees or str(Reading())))
    return stations if stations.is_on_earth.any() else None
