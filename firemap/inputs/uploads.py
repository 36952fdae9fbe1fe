"""Keeping a file that came through the browser. Its name is made safe, and it may refer to nothing outside itself."""

import filecmp
import itertools
import json
import re
import shutil
import tempfile
import unicodedata
import warnings
import zipfile
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import rasterio

from firemap.errors import InputError
from firemap.inputs.packed import unpack
from firemap.inputs.sheets import MAPS, SHAPEFILE_PARTS, TABLES

GRIDS = (".nc", ".nc4")
RASTERS = (".tif", ".tiff")
# A shapefile has several parts, so it comes in a zip.
ENDINGS = (*(ending for ending in TABLES if ending != ".shp"), ".zip")
MAP_ENDINGS = (*(ending for ending in MAPS if ending != ".shp"), ".zip")
# GDAL goes by a file's content and not its ending, and some of its formats are lists of other files or addresses.
STARTS = {".shp": b"\0\0\x27\x0a", ".gpkg": b"SQLite format 3\0", ".fgb": b"fgb\x03fgb\0"}
TIFF_STARTS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")  # both byte orders, of TIFF and of BigTIFF
MOST_JSON_BYTES = 200 * 10**6
MOST_NAME_BYTES = 120
LONGEST_ENDING = 10
NOT_IN_NAMES = '<>:"|?*'
ADDRESS_MARKS = "!#;"  # the readers of maps and grids take a path with these for an address
WINDOWS_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)\s*(\.|$)")
CRS_CODE = re.compile(r"(urn:ogc:def:crs:)?(EPSG|OGC|ESRI):[\d.]*:?\w+")


def keep(name: str, content: IO[bytes], folder: Path) -> Path:
    """Store a file in `folder`, beside any others. One that is there already is not stored twice."""
    wanted = safe_name(name)
    ending = Path(wanted).suffix
    if ending not in (*ENDINGS, *GRIDS, *RASTERS):
        raise InputError(f"files must end in one of {', '.join(ENDINGS + GRIDS + RASTERS)}.", file=wanted)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as scratch:
        path = Path(scratch, f"upload{ending}")
        content.seek(0)
        with path.open("wb") as file:
            shutil.copyfileobj(content, file)
        try:
            if ending == ".zip":
                _repack(path)
            else:
                _vet(path)
        except InputError as error:
            raise replace(error, file=wanted) from None
        for other in folder.iterdir():
            if filecmp.cmp(path, other, shallow=False):
                return other
        taken = [other.stem for other in folder.iterdir() if other.suffix == ending]
        stem = _unused(Path(wanted).stem, taken)
        return path.rename(folder / f"{stem}{ending}")


def safe_name(name: str) -> str:
    """As near to the user's name as any system can store, and never a path.

    >>> safe_name("../2020/Forêt: <b>.CSV"), safe_name(".nul.csv")
    ('Forêt_ _b_.csv', '_nul.csv')
    """
    name = unicodedata.normalize("NFC", name).replace("\\", "/").rpartition("/")[2]
    stem, dot, ending = name.rpartition(".") if "." in name else (name, "", "")
    ending = dot + re.sub(r"\W", "_", ending.lower())[:LONGEST_ENDING]
    forbidden = NOT_IN_NAMES + ADDRESS_MARKS if ending in (*MAP_ENDINGS, *GRIDS, *RASTERS, ".shp") else NOT_IN_NAMES
    stem = "".join("_" if letter in forbidden or not letter.isprintable() else letter for letter in stem)
    stem = stem.encode()[:MOST_NAME_BYTES].decode(errors="ignore")
    stem = stem.strip(". ").removeprefix("~$") or "file"  # Office marks its lock files with ~$
    return f"_{stem}{ending}" if WINDOWS_DEVICE.match(stem) else f"{stem}{ending}"


def _unused(stem: str, taken: Iterable[str]) -> str:
    """Some systems take names that differ only in letter case for one."""
    folded = {name.casefold() for name in taken}
    numbered = (f"{stem} ({number})" for number in itertools.count(2))
    return next(name for name in itertools.chain([stem], numbered) if name.casefold() not in folded)


def _repack(path: Path) -> None:
    """Only what has been vetted goes back in, with no folders."""
    with tempfile.TemporaryDirectory() as scratch:
        members = unpack(path, Path(scratch), TABLES + SHAPEFILE_PARTS + GRIDS)
        stems: dict[str, str] = {}  # a shapefile's parts keep one stem
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, member in members.items():
                _vet(member)
                if member.stem not in stems:
                    stems[member.stem] = _unused(Path(safe_name(name)).stem, stems.values())
                # Undated, the same upload gives the same bytes.
                packed = zipfile.ZipInfo(stems[member.stem] + member.suffix)
                packed.compress_type = zipfile.ZIP_DEFLATED
                packed.file_size = member.stat().st_size
                with member.open("rb") as source, archive.open(packed, "w") as target:
                    shutil.copyfileobj(source, target)


def _vet(path: Path) -> None:
    with path.open("rb") as file:
        start = file.read(16)
    start = start.replace(b"fgb\x03fgb\x01", STARTS[".fgb"])  # the last byte is a version
    if not start.startswith(STARTS.get(path.suffix, b"")) or (path.suffix == ".fgb" and b"<" in start):
        raise InputError(f"it is not what its ending {path.suffix} says.")
    if path.suffix in (".geojson", ".json"):
        _rewrite_geojson(path)
    elif path.suffix in GRIDS and not start.startswith(b"CDF"):
        _refuse_links(path)
    elif path.suffix in RASTERS:
        _vet_geotiff(path, start)


def _vet_geotiff(path: Path, start: bytes) -> None:
    """A GeoTIFF may name another file as its coarser copies."""
    if not start.startswith(TIFF_STARTS):
        raise InputError(f"it is not what its ending {path.suffix} says.")
    try:
        with warnings.catch_warnings(action="ignore"), rasterio.open(path, driver="GTiff") as raster:
            names_other_file = bool(raster.tags(ns="OVERVIEWS"))
    except rasterio.errors.RasterioError:
        raise InputError("the file is damaged.", remedy="Save it again as a GeoTIFF.") from None
    if names_other_file:
        raise InputError("it refers to other files.", remedy="Save it with its values inside it.")


def _rewrite_geojson(path: Path) -> None:
    """As a plain collection of features, in which GDAL can find no sign of another format."""
    if path.stat().st_size > MOST_JSON_BYTES:
        raise InputError(f"GeoJSON may be up to {MOST_JSON_BYTES // 10**6} MB.", remedy="Save it as a GeoPackage.")
    try:
        content = json.loads(path.read_bytes(), object_hook=_with_crs_as_code)
        text = json.dumps(_as_collection(content))
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError("it is not GeoJSON.") from None
    path.write_text(text.replace("<", "\\u003c").replace("gdal_streamed", "gdal\\u005fstreamed"))


def _with_crs_as_code(json_object: dict[str, Any]) -> dict[str, Any]:
    """Any other kind of CRS may be a link."""
    crs_keys = [key for key, value in json_object.items() if key.casefold() == "crs" and isinstance(value, dict)]
    for key in crs_keys:
        properties = json_object.pop(key).get("properties")
        code = properties.get("name") if isinstance(properties, dict) else None
        if not (isinstance(code, str) and CRS_CODE.fullmatch(code)):
            raise InputError("its CRS is not given by a code.", remedy="Save it again in WGS84.")
        json_object["crs"] = {"type": "name", "properties": {"name": code}}
    return json_object


def _as_collection(content: dict[str, Any]) -> dict[str, Any]:
    """Of a collection, a feature or a bare geometry."""
    as_feature = content if content["type"] == "Feature" else {"type": "Feature", "geometry": content}
    collection = {"type": "FeatureCollection"}
    if "crs" in content:
        collection["crs"] = content["crs"]
    return collection | {"features": content.get("features", [as_feature])}


def _refuse_links(path: Path) -> None:
    """An HDF5 file may take its values from other files."""
    import h5py

    def leads_outside(name: str, link: object) -> bool | None:
        """h5py goes on visiting only while the answer is None."""
        if not isinstance(link, h5py.HardLink):
            return True
        target = file[name]
        if isinstance(target, h5py.Dataset) and (target.is_virtual or target.external):
            return True
        return None

    try:
        with h5py.File(path) as file:
            if file.visititems_links(leads_outside):
                raise InputError("it refers to other files.", remedy="Save it with its values inside it.")
    except OSError:
        raise InputError("it is not NetCDF.") from None
