"""Deciding how a new study's fires are placed, with or without a region to judge them by."""

from collections.abc import Callable

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from firemap.errors import InputError
from firemap.inputs.areas import read_boundary
from firemap.inputs.audit import Audit
from firemap.inputs.files import Files
from firemap.inputs.maps import read_polygons
from firemap.inputs.placing import choosing, evidence, readings
from firemap.inputs.placing.checking import PositionCheck
from firemap.inputs.placing.choosing import Verdict
from firemap.inputs.placing.readings import Points
from firemap.inputs.placing.words import place_of
from firemap.inputs.records import Records, Within, read_records
from firemap.inputs.setup.settings import Settings, validated, without_withdrawn
from firemap.study import Weather
from firemap.study.degrees import Reading
from firemap.study.inputs import Region

FIRES_FOR_NEIGHBOURS = 20_000


def stated_boundary(stated: Settings, files: Files) -> gpd.GeoDataFrame | None:
    """In WGS84."""
    if not stated.get("region", {}).get("boundary"):
        return None
    return read_boundary(_region(stated), files, Audit()).to_crs(4326)


def _region(stated: Settings) -> Region:
    return validated(Region, {"boundary": "to be drawn"} | without_withdrawn(stated.get("region", {})), "region")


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
    records: Records,
    stated: Settings,
    boundary: gpd.GeoDataFrame | None,
    weather_settings: Callable[[], Settings],
    remarks: dict[str, str],
) -> Settings:
    """Put the records' positions right. Returns the fires' settings that say how, and adds to `remarks`."""
    check = PositionCheck(records, is_real=not stated.get("simulated"), can_ask=True)
    areas = boundary
    if areas is None and "path" in stated.get("region", {}).get("zones", {}) and (zones := _region(stated).zones):
        areas = read_polygons(zones.path, "region.zones", records.files, where=zones.where).to_crs(4326)
    if areas is not None:
        verdict = check.settle_by_region(within_areas(areas))
    else:
        has_weather = "path" in stated.get("weather", {})
        verdict = _settle_by_land(check, lambda: _stations(weather_settings, records.files) if has_weather else None)
    reading = verdict.reading
    if check.is_stated or reading is None or reading == Reading():
        return {}
    grounds = verdict.grounds or "their digits show it"
    remarks["fires.degrees"] = f"read {reading.in_words}, since {grounds}: {place_of(*check.placed.sample())}"
    return {"degrees": str(reading)}


def _settle_by_land(check: PositionCheck, read_stations: Callable[[], Points | None]) -> Verdict:
    records = check.records
    whole = slice(None)
    sample = check.sample(whole)
    if not sample.count:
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
    fires = fires.at(slice(None, None, fires.count // FIRES_FOR_NEIGHBOURS + 1))
    fires = fires.at(check.is_ashore(fires))
    quarter = 2 * (fires.lon < 0) + (fires.lat < 0)
    fires = fires.at(quarter == np.bincount(quarter, minlength=1).argmax())
    if fires.count:  # a row with swapped columns may have the same signs
        middle = fires.at(np.argsort(fires.lat)[[fires.count // 2]])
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
