"""Keeping a file that came through the browser. It gets a name of our own, and may refer to nothing outside itself."""

import json
import re
import shutil
import tempfile
from pathlib import Path
from typing import IO, Any

from firemap.errors import InputError
from firemap.inputs.packed import unpack
from firemap.inputs.sheets import MAPS, SHAPEFILE_PARTS, TABLES

GRIDS = (".nc", ".nc4")
ENDINGS = (*(own for own in TABLES if own != ".shp"), ".zip")
MAP_ENDINGS = (*(own for own in MAPS if own != ".shp"), ".zip")
# GDAL goes by a file's content and not its ending, and some of its formats are lists of other files or addresses.
STARTS = {".shp": b"\0\0\x27\x0a", ".gpkg": b"SQLite format 3\0", ".fgb": b"fgb\x03fgb\0"}
MOST_JSON_BYTES = 200 * 10**6


def keep(files: list[tuple[str, IO[bytes]]], folder: Path) -> str:
    """Store files in a new `folder`, and return the pattern that finds them."""
    folder.mkdir(parents=True)
    for number, (name, content) in enumerate(files):
        if (ending := Path(name).suffix.lower()) not in (*ENDINGS, *GRIDS):
            raise InputError(f"{name}: files must end in one of {', '.join(ENDINGS + GRIDS)}.")
        content.seek(0)
        with (path := folder / f"file{number + 1}{ending}").open("wb") as file:
            shutil.copyfileobj(content, file)
        try:
            _repack(path) if ending == ".zip" else _vet(path)
        except InputError as error:
            shutil.rmtree(folder)
            raise InputError(f"{name}: {str(error).removeprefix(f'{path}: ')}") from None
    return str(next(folder.iterdir())) if len(list(folder.iterdir())) == 1 else str(folder / "file*")


def _repack(path: Path) -> None:
    """Only what has been vetted goes back in."""
    with tempfile.TemporaryDirectory() as scratch:
        members = list(unpack(path, Path(scratch), TABLES + SHAPEFILE_PARTS + GRIDS).values())
        for member in members:
            _vet(member)
        path.unlink()
        shutil.make_archive(str(path.with_suffix("")), "zip", scratch)


def _vet(path: Path) -> None:
    with path.open("rb") as file:
        start = file.read(16).replace(b"fgb\x03fgb\x01", STARTS[".fgb"])
    if not start.startswith(STARTS.get(path.suffix, b"")) or (path.suffix == ".fgb" and b"<" in start):
        raise InputError(f"it is not what its ending {path.suffix} says.")
    if path.suffix in (".geojson", ".json"):
        _rewrite_geojson(path)
    elif path.suffix in GRIDS and not start.startswith(b"CDF"):
        _refuse_links(path)


def _rewrite_geojson(path: Path) -> None:
    def without_links(own: dict[str, Any]) -> dict[str, Any]:
        for key in [key for key in own if key.casefold() == "crs" and isinstance(own[key], dict)]:
            name = own.pop(key).get("properties")
            name = name.get("name") if isinstance(name, dict) else None
            if not (isinstance(name, str) and re.fullmatch(r"(urn:ogc:def:crs:)?(EPSG|OGC|ESRI):[\d.]*:?\w+", name)):
                raise InputError("its CRS is not given by a code. Save it again in WGS84.")
            own["crs"] = {"type": "name", "properties": {"name": name}}
        return own

    if path.stat().st_size > MOST_JSON_BYTES:
        raise InputError(f"GeoJSON may be up to {MOST_JSON_BYTES // 10**6} MB. Save it as a GeoPackage.")
    try:
        content = json.loads(path.read_bytes(), object_hook=without_links)
        shapes = [content] if content["type"] == "Feature" else [{"type": "Feature", "geometry": content}]
        kept = {"type": "FeatureCollection", **{key: content[key] for key in ("crs",) if key in content}}
        text = json.dumps(kept | {"features": content.get("features", shapes)})
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError("it is not GeoJSON.") from None
    path.write_text(text.replace("<", "\\u003c").replace("gdal_streamed", "gdal\\u005fstreamed"))


def _refuse_links(path: Path) -> None:
    """An HDF5 file may take its values from other files."""
    import h5py

    def outside(name: str, link: object) -> bool | None:
        if not isinstance(link, h5py.HardLink):
            return True
        return (isinstance(own := file[name], h5py.Dataset) and bool(own.is_virtual or own.external)) or None

    try:
        with h5py.File(path) as file:
            if file.visititems_links(outside):
                raise InputError("it refers to other files. Save it with its values inside it.")
    except OSError:
        raise InputError("it is not NetCDF.") from None
