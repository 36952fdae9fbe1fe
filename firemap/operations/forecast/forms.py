"""The settings that a morning's file is read by. It has the study's form, or else the standard one.

In the study's form it is read by the study's settings, and a column that it lacks may have its standard name.
The standard form is what a study reads with no settings: the standard column names, a known export, or a grid.
"""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TypeVar

from firemap.errors import InputError
from firemap.inputs import headers, units
from firemap.inputs.sheets import read_sheets
from firemap.inputs.weather import is_gridded
from firemap.operations.forecast.reading_names import with_standard_readings
from firemap.study import Fires, Lightning, Weather
from firemap.weather.variables import MOISTURE_CODES, READINGS, UPPER_AIR, is_further

Settings = TypeVar("Settings", Fires, Weather, Lightning)

# A morning's file need not have these columns, even if the study's did.
OPTIONAL_ROLES = (
    "station",
    "size",
    "cause",
    "reported",
    "time",
    "name",
    "elevation",
    "temp_min",
    "rain_24h",
    *MOISTURE_CODES,
    *UPPER_AIR,
)
# The study's settings that still hold for the standard form
KEPT_FOR_GRID = {"to_noon", "official_codes"}
KEPT_FOR_TABLE = KEPT_FOR_GRID | {"causes", "extra"}
KEPT_FOR_EXPORT = KEPT_FOR_TABLE | {"places", "position", "hot_spots"}


def settings_for(
    path: Path, of_study: Settings, other_paths: Sequence[Path] = (), needed_readings: Collection[str] = ()
) -> Settings:
    """`other_paths` are the run's other files of weather, which may hold some of the `needed_readings`."""
    if not path.exists():
        raise InputError("no such file.", file=path)
    is_study_gridded = is_gridded(Path(str(of_study.path)))
    if is_gridded(path):
        return _at(path, of_study) if is_study_gridded else _standard_form(path, of_study, KEPT_FOR_GRID)

    header = _header(path, of_study)
    other_tables = [other for other in other_paths if other.is_file() and not is_gridded(other)]
    elsewhere = [column for other in other_tables for column in _header(other, of_study)]
    export = headers.recognise(type(of_study).__name__.lower(), header)
    has_studys_form = not is_study_gridded and not _is_other_export(export, header, of_study)

    if has_studys_form:
        settings = _at(path, of_study)
    else:
        settings = _standard_form(path, of_study, KEPT_FOR_EXPORT if export else KEPT_FOR_TABLE)
    if isinstance(settings, Weather) and not export:
        settings = with_standard_readings(settings, path, header, elsewhere, needed_readings)
    if has_studys_form:
        settings = _without_absent_columns(settings, header, elsewhere)
    if isinstance(settings, Weather):  # a further reading may come in another file
        extra = {name: column for name, column in settings.extra.items() if _has(header, column)}
        return settings.model_copy(update={"extra": extra})
    return settings


def _at(path: Path, settings: Settings) -> Settings:
    return settings.model_copy(update={"path": str(path.resolve())})


def _standard_form(path: Path, of_study: Settings, kept: set[str]) -> Settings:
    return of_study.model_validate(of_study.model_dump(include=kept) | {"path": str(path.resolve())})


def _header(path: Path, settings: Settings) -> list[str]:
    return [column for sheet in read_sheets(path, None, settings.encoding, []) for column in sheet.header]


def _has(header: list[str], columns: str | list[str]) -> bool:
    """A date may be given by several columns."""
    if isinstance(columns, str):
        columns = [columns]
    return all(headers.matches(column, header) for column in columns)


def _is_other_export(export: str | None, header: list[str], of_study: Settings) -> bool:
    """Whether the file is not the study's kind of export. `export` is None for a file that is none that is known."""
    if of_study.preset:
        return export != of_study.preset
    named_columns = of_study.columns.model_dump(exclude_none=True).values()
    return bool(export) and not all(_has(header, columns) for columns in named_columns)


def _without_absent_columns(settings: Settings, header: list[str], elsewhere: list[str]) -> Settings:
    """Forget each column that the file may lack and does, with all that the study says of it."""
    named = settings.columns.model_dump(exclude_none=True)
    absent = {role for role in named if not _has(header, named[role]) and _may_lack(role, settings, header, elsewhere)}
    changes: dict[str, object] = {
        "columns": settings.columns.model_copy(update=dict.fromkeys(absent)),
        "sheet": None,
        "skip": {column: unwanted for column, unwanted in settings.skip.items() if _has(header, column)},
    }
    if "lat" in absent:
        changes["crs"] = None
    if "date" in absent:
        changes |= {"times_in": None, "date_format": None}
    if isinstance(settings, Weather):
        changes["daily"] = settings.daily.model_copy(update=dict.fromkeys(absent & {"temp", "rh", "wind"}))
        if "wind" in absent:
            changes["wind_height_m"] = None
    return settings.model_copy(update=changes)


def _may_lack(role: str, settings: Settings, header: list[str], elsewhere: list[str]) -> bool:
    """Whether the file may lack the column that the study names for `role`."""
    if role in OPTIONAL_ROLES or is_further(role):
        return True
    if _has(header, role):
        # Under its standard name, a reading would be in the standard unit, and not surely in the study's.
        studys_unit = getattr(getattr(settings, "units", None), role, None)
        return studys_unit in (None, units.standard(role))
    if role not in READINGS:
        return False
    column_of = {reading: getattr(settings.columns, reading) or reading for reading in READINGS}
    readings_here = [reading for reading in READINGS if _has(header, column_of[reading])]
    is_file_of_one_reading = len(readings_here) == 1
    return is_file_of_one_reading or _has(elsewhere, column_of[role])
