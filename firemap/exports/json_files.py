"""Tables as JSON, and as GeoJSON by RFC 7946. What is unknown is null."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
import shapely
from shapely.affinity import translate

from firemap.errors import InputError
from firemap.exports import shapes
from firemap.store.results import Results

ROWS_AT_ONCE = 50_000
MOST_FEATURES = 500_000
MOST_POINTS = 10_000_000  # in all the shapes of a file
DEGREE_DECIMALS = 5

Record = dict[str, Any]


def dumps(value: Any, indent: int | None = None) -> bytes:
    return json.dumps(value, ensure_ascii=False, allow_nan=False, indent=indent).encode()


def records(table: pd.DataFrame) -> list[Record]:
    """
    >>> records(pd.DataFrame({"date": pd.to_datetime(["2026-08-02", None]), "chance": np.float32([0.1, np.inf])}))
    [{'date': '2026-08-02', 'chance': 0.1}, {'date': None, 'chance': None}]
    """
    columns = [_plain_values(column) for _, column in table.items()]
    return [dict(zip(map(str, table.columns), row, strict=True)) for row in zip(*columns, strict=True)]


def _plain_values(column: pd.Series) -> list[Any]:
    is_known = column.notna()
    if pd.api.types.is_float_dtype(column):
        is_known &= ~column.isin([np.inf, -np.inf])
    if column.dtype == np.float32:  # by its shortest digits, or 0.1 would be 0.10000000149
        values = column.to_numpy().astype(str).astype(float).tolist()
    elif pd.api.types.is_datetime64_any_dtype(column):
        values = column.to_numpy("datetime64[D]").astype(str).tolist()
    elif column.dtype == object:
        values = list(map(_plain, column))
    else:
        values = column.tolist()
    return [value if known else None for value, known in zip(values, is_known.tolist(), strict=True)]


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    return value.isoformat() if hasattr(value, "isoformat") else value


def write_json(parts: Iterable[pd.DataFrame], file: BinaryIO) -> None:
    """A list with an object for each row."""
    batches = (part[start : start + ROWS_AT_ONCE] for part in parts for start in range(0, len(part), ROWS_AT_ONCE))
    _write_list((row for batch in batches for row in records(batch)), file)
    file.write(b"\n")


def _write_list(entries: Iterable[Record], file: BinaryIO) -> None:
    file.write(b"[")
    for number, entry in enumerate(entries):
        file.write((b",\n" if number else b"\n") + dumps(entry))
    file.write(b"\n]")


def write_geojson(results: Results, parts: Iterable[pd.DataFrame], file: BinaryIO) -> None:
    """Cells are squares, zones are their outlines, and anything else with a position is a point."""
    write_features(_features_of_parts(results, parts), file)


def write_features(entries: Iterable[Record], file: BinaryIO) -> None:
    file.write(b'{"type": "FeatureCollection", "features": ')
    _write_list(entries, file)
    file.write(b"}\n")


def _features_of_parts(results: Results, parts: Iterable[pd.DataFrame]) -> Iterator[Record]:
    row_count = 0
    for part in parts:
        row_count += len(part)
        if row_count > MOST_FEATURES:
            raise _too_large(f"{MOST_FEATURES:,} rows")
        yield from features(records(part), _shapes_of_rows(results, part))


def _too_large(limit: str) -> InputError:
    return InputError(f"A .geojson file holds at most {limit}.", remedy="Choose fewer rows, or use .parquet or .nc.")


def _shapes_of_rows(results: Results, table: pd.DataFrame) -> np.ndarray:
    if shapes.is_of_cells(results, table):
        return for_geojson(shapes.squares_in_degrees(results))[table["cell"].to_numpy(int)]
    if "lat" in table and "lon" in table:
        lon, lat = table[["lon", "lat"]].to_numpy(float).T
        points = shapely.points(np.column_stack([(lon + 180) % 360 - 180, lat]).round(DEGREE_DECIMALS))
        return np.where(np.isfinite(lon + lat), points, np.array(None))
    if "zone" in table and "region" in results.study:
        outlines = zone_shapes(results, table["zone"])
        if shapely.get_num_coordinates(outlines).sum() > MOST_POINTS:
            raise _too_large(f"{MOST_POINTS:,} points, and each row would repeat its zone's outline")
        return outlines
    raise InputError(
        "Only a table of cells, zones or positions, such as day, zones or fires, can be a .geojson file.",
        remedy="Use .json, .csv or .parquet.",
    )


def zone_shapes(results: Results, zones: Iterable[str]) -> np.ndarray:
    """None for a zone that the study no longer has."""
    outlines = shapes.zone_outlines(results.built)
    shape_of_zone = dict(zip(outlines, for_geojson(np.array(list(outlines.values()))), strict=True))
    return np.array([shape_of_zone.get(zone) for zone in zones], object)


def features(rows: Iterable[Record], geometries: Iterable[shapely.Geometry | None]) -> Iterator[Record]:
    for row, shape in zip(rows, geometries, strict=True):
        geometry = None if shape is None or shape.is_empty else json.loads(shapely.to_geojson(shape))
        yield {"type": "Feature", "properties": row, "geometry": geometry}


def for_geojson(areas: np.ndarray) -> np.ndarray:
    """Cut at the date line (RFC 7946, 3.1.9), with edges anticlockwise and holes clockwise (3.1.6)."""
    areas = areas.copy()
    west, _, east, _ = shapely.bounds(areas).T
    for number in np.flatnonzero((west < -180) | (east > 180)):
        areas[number] = _cut_at_date_line(areas[number])
    return shapely.orient_polygons(shapely.set_precision(areas, shapes.GRID_DEGREES))


def _cut_at_date_line(area: shapely.Geometry) -> shapely.Geometry:
    world = shapely.box(-180, -90, 180, 90)
    pieces = shapely.get_parts([translate(area, turn).intersection(world) for turn in (-360, 0, 360)])
    return shapely.multipolygons(pieces[shapely.area(pieces) > 0])
