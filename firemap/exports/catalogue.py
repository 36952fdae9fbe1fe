"""Every table that a page shows, by the name that `firemap export` takes."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from firemap.analyses.registry import ANALYSES
from firemap.errors import InputError, choose
from firemap.exports import files, netcdf, study_tables
from firemap.exports.tables import Choice, Table
from firemap.operations import weather_errors
from firemap.operations.briefing import tables as briefing_tables
from firemap.operations.findings import tables as findings_tables
from firemap.operations.forecaster import tables as forecaster_tables
from firemap.store.results import Results

GEOTIFF_ENDINGS = (".tif", ".tiff")


def every_table() -> dict[str, Table]:
    """An analysis may offer a table of one that it rests on again, with further choices."""
    tables = study_tables.TABLES | briefing_tables.TABLES | findings_tables.TABLES | weather_errors.TABLES
    for analysis in ANALYSES:
        tables |= analysis.tables()
    return tables | forecaster_tables.TABLES  # last, since forecasters have the last word on some of the above


def every_choice() -> dict[str, Choice]:
    return {name: choice for table in every_table().values() for name, choice in table.choices.items()}


def _chosen(results: Results, name: str, choices: dict[str, Any]) -> tuple[Table, Results, dict[str, Any]]:
    """The table, and what to make it of. A choice of None is the default."""
    tables = every_table()
    table = tables[choose("table", name, tables)]
    given = {choice: value for choice, value in choices.items() if value is not None}
    for choice in given:
        if choice not in table.choices:
            offered = ", ".join(table.choices) or "none"
            raise InputError(f"The table {name} has no choice of {choice}. Its choices are: {offered}.")
    return table, results.current if table.with_forecasts else results.built, given


def table_parts(results: Results, name: str, choices: dict[str, Any]) -> Iterator[pd.DataFrame]:
    table, source, given = _chosen(results, name, choices)
    rows = table.make(source, **given)
    return iter([rows.reset_index(drop=True)]) if isinstance(rows, pd.DataFrame) else rows


def export(results: Results, name: str, path: Path, choices: dict[str, Any], overwrite: bool) -> None:
    table, source, given = _chosen(results, name, choices)
    write_geotiff = table.write_geotiff
    if write_geotiff and path.suffix.lower() in GEOTIFF_ENDINGS:
        files.write_whole(results, path, lambda file: write_geotiff(source, file, **given), overwrite)
    elif write_geotiff and path.suffix.lower() == ".nc":
        geotiff = io.BytesIO()
        write_geotiff(source, geotiff, **given)
        content = netcdf.netcdf_bytes(netcdf.geotiff_cube(geotiff.getvalue()))
        files.write_whole(results, path, lambda file: file.write(content), overwrite)
    else:
        files.save(results.current, table_parts(results, name, choices), path, overwrite)
