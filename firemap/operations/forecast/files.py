"""Reading one run's files: in the study's own form, or else with the standard column names."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import pandas as pd

from firemap.analyses.occurrence.fitting.operational import OperationalModels
from firemap.errors import InputError
from firemap.inputs import headers, units
from firemap.inputs.audit import Audit
from firemap.inputs.files import Files
from firemap.inputs.records import NoRows
from firemap.inputs.reports import read_reports
from firemap.inputs.sheets import read_sheets
from firemap.inputs.strikes import read_strikes
from firemap.inputs.weather import is_gridded
from firemap.operations.forecast.input_log import STRIKE_COLUMNS
from firemap.operations.forecast.weather_columns import with_other_names
from firemap.study import Fires, Lightning, Weather
from firemap.weather.variables import MOISTURE_CODES, READINGS, STABILITY, UPPER_AIR

# A run's file need not have these, even if the study's did.
OPTIONAL = (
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
    *STABILITY,
)
# These hold whatever form a file has.
LASTING = {"causes", "extra", "to_noon", "official_codes"}
# A file can say these of itself, in a name or an attribute.
SAID_IN_THE_FILE = ("weather.units", "fires.units", "weather.running_total")
Spec = TypeVar("Spec", Fires, Weather, Lightning)


def spec_for(path: Path, spec: Spec, other_paths: Sequence[Path] = ()) -> Spec:
    """The settings to read a run's file by. `other_paths` are the run's other files of the same kind."""
    if not path.exists():
        raise InputError(f"{path}: no such file.")
    here = {"path": str(path.resolve())}
    study_is_gridded = is_gridded(Path(str(spec.path)))
    if is_gridded(path):
        if study_is_gridded:
            return spec.model_copy(update=here)
        return spec.model_validate(spec.model_dump(include=LASTING - {"extra"}) | here)

    header = _header(path, spec)
    stated = spec.columns.model_dump(exclude_none=True)
    has_all_stated = all(_has(header, columns) for columns in stated.values())
    export = headers.recognise(type(spec).__name__.lower(), header)
    is_other_form = export != spec.preset if spec.preset else bool(export) and not has_all_stated
    tables = [other for other in other_paths if other.is_file() and not is_gridded(other)]
    elsewhere = [name for other in tables for name in _header(other, spec)]
    is_afresh = is_other_form or study_is_gridded
    if is_afresh:
        kept = LASTING | ({"places", "position", "hot_spots"} if export else set())
        spec = type(spec).model_validate(spec.model_dump(include=kept) | here)
    if isinstance(spec, Weather) and not export:
        spec = with_other_names(spec, path, header, elsewhere)
    if not is_afresh:
        spec = _in_studys_form(spec, header, elsewhere).model_copy(update=here)
    if isinstance(spec, Weather):  # a further reading may come in a file of its own
        return spec.model_copy(
            update={"extra": {name: given for name, given in spec.extra.items() if _has(header, given)}}
        )
    return spec


def _header(path: Path, spec: Spec) -> list[str]:
    return [name for sheet in read_sheets(path, None, spec.encoding, []) for name in sheet.header]


def _has(header: list[str], columns: str | list[str]) -> bool:
    return all(headers.matches(name, header) for name in ([columns] if isinstance(columns, str) else columns))


def _in_studys_form(spec: Spec, header: list[str], elsewhere: list[str]) -> Spec:
    """A column that the file lacks may have its standard name, or be in another of the run's files."""
    stated = spec.columns.model_dump(exclude_none=True)
    readings_here = [role for role in READINGS if _has(header, stated.get(role, role))]
    columns = {}
    for role, given in stated.items():
        # Under a standard name, a reading would be in the standard unit, and not surely in the study's.
        is_converted = getattr(getattr(spec, "units", None), role, None) not in (None, units.standard(role))
        has_standard_name = _has(header, role)
        is_apart = role in READINGS and not has_standard_name and (len(readings_here) == 1 or _has(elsewhere, given))
        may_lack = (has_standard_name and not is_converted) or is_apart or role in OPTIONAL
        columns[role] = given if _has(header, given) or not may_lack else None
    renamed = {role for role, column in columns.items() if column is None}

    changes: dict[str, object] = {"columns": type(spec.columns)(**columns), "sheet": None}
    changes["skip"] = {name: unwanted for name, unwanted in spec.skip.items() if _has(header, name)}
    if "lat" in renamed:
        changes["crs"] = None
    if "date" in renamed:
        changes |= {"times_in": None, "date_format": None}
    if isinstance(spec, Weather):
        changes["daily"] = spec.daily.model_copy(update=dict.fromkeys(renamed & {"temp", "rh", "wind"}))
        if "wind" in renamed:
            changes["wind_height_m"] = None
    return spec.model_copy(update=changes)


@contextmanager
def remedy() -> Iterator[None]:
    """The readers' messages name settings, but a forecast has no study file to change."""
    try:
        yield
    except InputError as error:
        if not error.setting or error.setting.endswith(".path"):
            raise
        if error.file_remedy and error.setting.startswith(SAID_IN_THE_FILE):
            raise replace(error, setting="", remedy=error.file_remedy) from None
        advice = "That takes a new build. Or save this file as the study's was, with dates like 2021-06-02."
        raise replace(error, wording=f"{error.words} {advice}") from None


def new_fires(refit: OperationalModels, path: Path, files: Files, audit: Audit) -> pd.DataFrame:
    with remedy():
        return read_reports(
            spec_for(path, refit.study.fires), refit.study, files, refit.land.in_grid, audit, is_update=True
        )


def new_strikes(refit: OperationalModels, path: Path, files: Files, audit: Audit) -> pd.DataFrame:
    if not (spec := refit.study.lightning):
        raise InputError("This study was built without [lightning], so no model takes strikes. Leave --lightning out.")
    with remedy():
        try:
            return read_strikes(spec_for(path, spec), files, refit.land.grid.locate, audit, refit.study.timezone)
        except NoRows:
            return pd.DataFrame(columns=list(STRIKE_COLUMNS)).astype(STRIKE_COLUMNS)
