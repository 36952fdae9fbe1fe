"""Whether a file may be replaced: only if firemap wrote it, and nobody has changed it since."""

import csv
import hashlib
import json
from contextlib import suppress
from pathlib import Path

import pyarrow.parquet

from firemap.errors import InputError
from firemap.store.results import Results
from firemap.store.workspace import cache_folder

LONGEST_ROW = 10_000_000  # characters, with a zone's outline
MARKS_OF_A_PAGE = (b'<meta name="generator" content="firemap">', b"Made by firemap on ")  # the second is of 0.1.0


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _receipt(path: Path) -> Path:
    return cache_folder() / "exports" / hashlib.sha256(bytes(path.resolve())).hexdigest()[:32]


def remember(path: Path) -> None:
    """Without a receipt the file can still be known by its form."""
    with suppress(OSError):
        receipt = _receipt(path)
        receipt.parent.mkdir(parents=True, exist_ok=True)
        receipt.write_text(digest_of(path))


def check(results: Results, path: Path, replacement: Path) -> None:
    if not path.is_file() or not path.stat().st_size:
        return
    digest = digest_of(path)
    receipt = _receipt(path)
    if digest in results.manifest["inputs"].values():
        problem = "it is one of the study's own inputs"
    elif receipt.is_file():
        if receipt.read_text() == digest:
            return
        problem = "it has been changed since firemap wrote it"
    elif _has_same_form(path, replacement):  # written on another computer, or by another user
        return
    else:
        problem = "it exists, and firemap did not write it"
    raise refusal(path, problem)


def refusal(path: Path, problem: str) -> InputError:
    return InputError(f"{problem}.", file=path, setting="--out", remedy="Choose another --out, or add --overwrite.")


def _has_same_form(path: Path, replacement: Path) -> bool:
    ending = path.suffix.lower()
    try:
        if ending in (".csv", ".parquet"):
            columns = _columns(path, ending)
            return len(columns) > 1 and set(columns) <= set(_columns(replacement, ending))
        if ending in (".tif", ".tiff"):
            return _tag_names(path) == _tag_names(replacement)
        if ending in (".json", ".geojson", ".nc"):
            fields = _fields(path, ending)
            return len(fields) > 1 and fields == _fields(replacement, ending)
        content = path.read_bytes()
        return any(mark in content for mark in MARKS_OF_A_PAGE)
    except (OSError, ValueError, csv.Error):
        return False


def _columns(path: Path, ending: str) -> list[str]:
    """A CSV's keep their quotes, which a spreadsheet drops when it saves."""
    if ending == ".parquet":
        return pyarrow.parquet.read_schema(path).names
    with path.open(encoding="utf-8") as file:
        return file.readline(100_000).rstrip("\n").split(",")


def _fields(path: Path, ending: str) -> list[str]:
    """The names of a NetCDF file's variables, or those of the first row, which firemap puts on the second line."""
    if ending == ".nc":
        import h5py

        with h5py.File(path) as cube:
            return list(cube) if cube.attrs.get("source") == b"firemap" else []
    with path.open(encoding="utf-8") as file:
        file.readline(100)
        row = json.loads(file.readline(LONGEST_ROW).rstrip(",\n"))
    return list(row.get("properties", row)) if isinstance(row, dict) else []


def _tag_names(path: Path) -> set[str]:
    import rasterio

    with rasterio.open(path) as raster:
        return set(raster.tags())
