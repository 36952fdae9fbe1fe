"""Tables as files."""

import io
import os
from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

from firemap.errors import InputError
from firemap.exports import gis, json_files, netcdf, overwriting
from firemap.store.results import Results

# A spreadsheet runs a cell that starts with one of these as a formula, unless it is just a number.
_FORMULA = r"^([=@\t\r]|[+-].*[^0-9.]|[+-]$)"


def csv_bytes(table: pd.DataFrame) -> bytes:
    buffer = io.BytesIO()
    _write([table], buffer, ".csv")
    return buffer.getvalue()


def save(results: Results, parts: Iterable[pd.DataFrame], path: Path, overwrite: bool = False) -> None:
    """Write a table that comes in parts."""
    ending = path.suffix.lower()
    if ending == ".gpkg" and path.is_file() and path.stat().st_size:
        gis.put_in_geopackage(results, next(iter(parts)), path, overwrite)
    elif ending in gis.ENDINGS:
        content = gis.gis_bytes(results, next(iter(parts)), ending)
        write_whole(results, path, lambda file: file.write(content), overwrite)
    elif ending in (".csv", ".parquet"):
        write_whole(results, path, lambda file: _write(parts, file, ending), overwrite)
    elif ending == ".json":
        write_whole(results, path, lambda file: json_files.write_json(parts, file), overwrite)
    elif ending == ".geojson":
        write_whole(results, path, lambda file: json_files.write_geojson(results, parts, file), overwrite)
    elif ending == ".nc":
        content = netcdf.netcdf_bytes(netcdf.table_cube(results, pd.concat(parts, ignore_index=True)))
        write_whole(results, path, lambda file: file.write(content), overwrite)
    else:
        raise InputError(
            "the ending chooses the format, so end the name with .csv or .parquet, or .json, "
            "or for a map .tif, .gpkg, .geojson or .nc.",
            file=path,
        )


def write_whole(results: Results, path: Path, write: Callable[[BinaryIO], object], overwrite: bool = False) -> None:
    """An existing file is replaced only by a whole one, and only if it is firemap's own."""
    if path.resolve().is_relative_to(results.contents.resolve()):
        raise InputError(
            "it lies among the stored results, which must not change.",
            file=path,
            setting="--out",
            remedy="Choose another --out.",
        )
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                write(file)
            if not overwrite:
                overwriting.check(results, path, draft)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"the file cannot be written ({error.strerror}).",
            file=path,
            setting="--out",
            remedy="Choose another --out.",
        ) from None
    overwriting.remember(path)


def _write(parts: Iterable[pd.DataFrame], file: BinaryIO, ending: str) -> None:
    tables = (_to_arrow(part, for_spreadsheet=ending == ".csv") for part in parts)
    first = next(tables)
    if ending == ".csv":
        writer = pyarrow.csv.CSVWriter(file, first.schema, write_options=pyarrow.csv.WriteOptions(batch_size=65536))
    else:
        labels = [field.name for field in first.schema if field.type != pa.float32()]
        writer = pyarrow.parquet.ParquetWriter(file, first.schema, use_dictionary=labels)
    with writer:
        for table in chain([first], tables):
            writer.write_table(table)


def _to_arrow(frame: pd.DataFrame, for_spreadsheet: bool) -> pa.Table:
    def as_text(values: pa.Array) -> pa.Array:
        return pc.replace_substring_regex(values, f"(?s){_FORMULA}", r"'\1") if for_spreadsheet else values

    columns = []
    for column in pa.Table.from_pandas(frame, preserve_index=False).columns:
        values = column.combine_chunks()
        if pa.types.is_timestamp(values.type):
            values = values.cast(pa.date32())
        elif pa.types.is_dictionary(values.type):
            values = as_text(values.dictionary).take(values.indices)
        elif pa.types.is_string(values.type) or pa.types.is_large_string(values.type):
            values = as_text(values)
        columns.append(values)
    return pa.table(columns, names=as_text(pa.array(list(frame.columns))).to_pylist())
