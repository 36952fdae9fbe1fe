"""An archive of past weather forecasts, for a replay."""

import datetime as dt
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.fitting.operational_models import OperationalModels
from firemap.errors import InputError
from firemap.inputs import headers
from firemap.inputs.audit import Audit
from firemap.inputs.records import EARLIEST_DATE
from firemap.inputs.sheets import TABLES, read_sheets
from firemap.inputs.weather import is_gridded
from firemap.inputs.weather.forecast_columns import MORNING_NAMES
from firemap.inputs.weather.grid_files import ENDINGS as GRIDS
from firemap.inputs.weather.members import refuse_too_many
from firemap.inputs.weather.rows import MEMBER, MORNING, by_place_and_day, completed
from firemap.names import FORECAST_DAYS
from firemap.operations.forecast.ensembles import checked_forecasts, is_ensemble
from firemap.operations.forecast.input_log import InputLog, as_day
from firemap.operations.forecast.weather_files import from_files
from firemap.seasons import DAY

# As in gefs_2021-06-02.csv or 2021060200.nc, where the hour of the run follows.
DATE_IN_NAME = re.compile(r"(?<!\d)(\d{4})([-_.]?)(\d\d)\2(\d\d)(?:\d\d){0,2}(?!\d)")
NAME_BY_MORNING = "Name each morning's file or folder as in 2021-06-02"


def read_archive(models: OperationalModels, paths: Sequence[Path]) -> dict[np.datetime64, pd.DataFrame]:
    """By morning of issue, in order: the checked rows of its days ahead. Only an ensemble's have a `member`.

    A table says in a column which morning each row is of. Any other file is named by its morning, or its folder is.
    """
    if not (models.study.weather and models.weather_readings):
        raise InputError(
            "This study was built without weather, so its models take no weather forecasts.", remedy="Leave them out."
        )
    tables: list[Path] = []
    files_by_morning: dict[np.datetime64, list[Path]] = {}
    for given in map(Path, paths):
        for path in _files_in(given):
            if _has_column_of_mornings(path, models.study.weather.encoding):
                tables.append(path)
            else:
                files_by_morning.setdefault(_morning_of(path, given), []).append(path)

    forecasts = _days_ahead(_read(models, tables, files_by_morning))
    if forecasts.empty:
        raise InputError(
            f"The archive has no forecast for the {FORECAST_DAYS} days from its morning of issue.",
            remedy="Check the dates of its rows, and the mornings that they are said to be of.",
        )
    checked = checked_forecasts(forecasts, models.station_record)
    return {as_day(morning): _of_one_morning(rows) for morning, rows in checked.groupby(MORNING)}


def _files_in(path: Path) -> list[Path]:
    """A file, or the tables and grids in a folder and its subfolders."""
    if not path.exists():
        raise InputError("no such file or folder.", file=path)
    if path.is_file() or is_gridded(path):
        return [path]
    files = []
    for entry in sorted(path.rglob("*")):
        *folders, name = entry.relative_to(path).parts
        is_hidden = any(part.startswith((".", "~$")) for part in (*folders, name))
        is_in_grid = any(folder.lower().endswith(GRIDS) for folder in folders)  # a Zarr store is a folder
        is_note = name.lower().startswith("readme")
        if name.lower().endswith((*TABLES, *GRIDS, ".zip")) and not (is_hidden or is_in_grid or is_note):
            files.append(entry)
    if not files:
        raise InputError("there is no table or grid of weather in it.", file=path)
    return files


def _has_column_of_mornings(path: Path, encoding: str | None) -> bool:
    if is_gridded(path):
        return False
    return any(headers.first_of(MORNING_NAMES, sheet.header) for sheet in read_sheets(path, None, encoding, []))


def _morning_of(path: Path, given: Path) -> np.datetime64:
    """The outermost folder's name goes first, since a morning's files may be named by the days that they forecast."""
    inner_names = path.relative_to(given).parts
    # A folder that holds many mornings may bear the date on which it was made, so its own name goes last.
    for name in (*inner_names, given.name):
        written = DATE_IN_NAME.search(name)
        if written:
            year, _separator, month, day = written.groups()
            with suppress(ValueError):
                return as_day(dt.date(int(year), int(month), int(day)))
    remedy = f"{NAME_BY_MORNING}."
    if not is_gridded(path):
        remedy = f"{NAME_BY_MORNING}, or give the table a column `issued`, or `lead` in days."
    raise InputError("nothing says on which morning its forecast was issued.", file=path, remedy=remedy)


def _read(
    models: OperationalModels, tables: list[Path], files_by_morning: dict[np.datetime64, list[Path]]
) -> pd.DataFrame:
    """The rows, each with its `MORNING`. A morning's own files outrank the tables."""
    log = InputLog.empty()  # what has been fed in since has no bearing on them
    # Every row of such a table is a forecast, however early.
    of_tables = from_files(models, log, tables, EARLIEST_DATE, models.new_files(), Audit(), is_archive=True)
    parts = [of_tables[~of_tables[MORNING].isin(list(files_by_morning))]] if len(of_tables) else []
    for morning, paths in files_by_morning.items():
        rows = from_files(models, log, paths, morning, models.new_files(), Audit())
        if len(rows):
            parts.append(rows.assign(**{MORNING: morning.astype("M8[s]")}))
    if not parts:
        raise InputError("The archive has no rows of weather.")
    return completed(pd.concat(parts, ignore_index=True))


def _days_ahead(rows: pd.DataFrame) -> pd.DataFrame:
    lead_days = (rows["date"] - rows[MORNING]) // DAY
    return rows[lead_days.between(0, FORECAST_DAYS - 1)]


def _of_one_morning(rows: pd.DataFrame) -> pd.DataFrame:
    """An ensemble outranks a plain forecast."""
    rows = rows.drop(columns=MORNING)
    if is_ensemble(rows):
        members = rows[rows[MEMBER] != ""].reset_index(drop=True)
        refuse_too_many(members[MEMBER].nunique())
        return members
    if MEMBER in rows:
        return by_place_and_day(rows.drop(columns=MEMBER))
    return rows.reset_index(drop=True)
