"""Keeping a file that came through the browser. Its name is made safe, and it may refer to nothing outside itself."""

import filecmp
import itertools
import json
import re
import shutil
import tempfile
import unicodedata
import zipfile
from collections.abc import Iterable
from dataclasses import replace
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
MOST_NAME_BYTES = 120
NOT_IN_NAMES = '<>:"|?*'
ADDRESS_MARKS = "!#;"  # the readers of maps and grids take a path with these for an address
WINDOWS_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)\s*(\.|$)")


def keep(name: str, content: IO[bytes], folder: Path) -> Path:
    """Store a file in `folder`, beside any others. One that is there already is not stored twice."""
    wanted = safe_name(name)
    ending = Path(wanted).suffix
    if ending not in (*ENDINGS, *GRIDS):
        raise InputError(f"files must end in one of {', '.join(ENDINGS + GRIDS)}.", file=wanted)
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
        stem = _unused(Path(wanted).stem, [other.stem for other in folder.iterdir() if other.suffix == ending])
        return path.rename(folder / f"{stem}{ending}")


def safe_name(name: str) -> str:
    """As near to the user's name as any system can store, and never a path.

    >>> safe_name("../2020/Forêt: <b>.CSV"), safe_name(".nul.csv")
    ('Forêt_ _b_.csv', '_nul.csv')
    """
    name = unicodedata.normalize("NFC", name).replace("\\", "/").rpartition("/")[2]
    stem, dot, ending = name.rpartition(".") if "." in name else (name, "", "")
    ending = dot + re.sub(r"\W", "_", ending.lower())[:10]
    forbidden = NOT_IN_NAMES + ADDRESS_MARKS if ending in (*MAP_ENDINGS, *GRIDS, ".shp") else NOT_IN_NAMES
    stem = "".join("_" if letter in forbidden or not letter.isprintable() else letter for letter in stem)
    stem = stem.encode()[:MOST_NAME_BYTES].decode(errors="ignore").strip(". ").removeprefix("~$") or "file"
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
                # With no date of its own, the same upload gives the same bytes.
                packed = zipfile.ZipInfo(stems[member.stem] + member.suffix)
                packed.compress_type = zipfile.ZIP_DEFLATED
                packed.file_size = member.stat().st_size
                with member.open("rb") as source, archive.open(packed, "w") as target:
                    shutil.copyfileobj(source, target)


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
