"""Writing a results folder's Parquet tables and JSON documents."""

import json
from pathlib import Path

import pandas as pd

ZSTD_LEVEL = 6


def write_table(table: pd.DataFrame, folder: Path, name: str, rising: str | None = None) -> None:
    """A GeoDataFrame becomes GeoParquet. `rising` names a column that is best stored as differences."""
    options = {}
    if rising:
        others = [column for column in table.columns if column != rising]
        options = {"column_encoding": {rising: "DELTA_BINARY_PACKED"}, "use_dictionary": others}
    table.to_parquet(
        folder / f"{name}.parquet", index=False, compression="zstd", compression_level=ZSTD_LEVEL, **options
    )


def write_document(document: object, folder: Path, name: str) -> None:
    (folder / f"{name}.json").write_bytes(json.dumps(document, separators=(",", ":"), allow_nan=False).encode())
