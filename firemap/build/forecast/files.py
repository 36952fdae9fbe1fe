"""Reading one run's files: in the study's own form, or else with the standard column names."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd

from firemap.build.forecast.fed import STRIKE_COLUMNS
from firemap.build.refit import Refit
from firemap.errors import InputError
from firemap.inputs import headers, open_meteo, units
from firemap.inputs.audit import Audit
from firemap.inputs.files import Files
from firemap.inputs.gridded import is_gridded
from firemap.inputs.records import NoRows
from firemap.inputs.reports import read_reports
from firemap.inputs.sheets import read_sheets
from firemap.inputs.strikes import read_strikes
from firemap.inputs.weather import read_days
from firemap.names import FORECAST_DAYS, STABILITY, UPPER_AIR
from firemap.seasons import DAY, Calendar
from firemap.study.inputs import Fires, Lightning, Weather

OPTIONAL = ("station", "size", "time", *UPPER_AIR, *STABILITY)
Spec = TypeVar("Spec", Fires, Weather, Lightning)


def _spec_for(path: Path, spec: Spec) -> Spec:
    if not path.exists():
        raise InputError(f"{path}: no such file.")
    if is_gridded(path):
        return (
            spec.model_copy(update={"path": str(path.resolve())})
            if is_gridded(Path(str(spec.path)))
            else spec.model_validate({"path": str(path.resolve())})
        )
    header = [name for sheet in read_sheets(path, None, spec.encoding, []) for name in sheet.header]

    def has_columns(names: Sequence[str]) -> bool:
        return all(headers.matches(name, header) for name in names)

    # A file of another known export keeps nothing of the study's own form.
    table, stated = type(spec).__name__.lower(), spec.columns.model_dump(exclude_none=True)
    named = all(has_columns([own] if isinstance(own, str) else own) for own in stated.values())
    preset = headers.recognise(table, header)
    if (preset != spec.preset and (spec.preset or (stated and not named and preset))) or is_gridded(
        Path(str(spec.path))
    ):
        kept = spec.model_dump(
            include={"causes", "places", "position", "extra", "hot_spots"} if preset else {"causes", "extra"}
        )
        return type(spec).model_validate(kept | {"path": str(path.resolve())})
    columns = {}
    for role, given in stated.items():
        own = has_columns([given] if isinstance(given, str) else given)
        # Under a standard name, a reading would be in the standard unit, and not surely in the study's.
        converted = getattr(getattr(spec, "units", None), role, None) not in (None, units.standard(role))
        standard = has_columns([role]) and not converted
        columns[role] = given if own or not (standard or role in OPTIONAL) else None
    changes: dict[str, object] = {"path": str(path.resolve()), "columns": type(spec.columns)(**columns)}
    changes |= {"sheet": None, "skip": {name: own for name, own in spec.skip.items() if has_columns([name])}}
    changes |= {"crs": None} if "lat" in columns and not columns["lat"] else {}
    changes |= {"times_in": None} if "date" in columns and not columns["date"] else {}
    if isinstance(spec, Weather):  # a further reading may come in a file of its own
        changes["extra"] = {name: given for name, given in spec.extra.items() if has_columns([given])}
    form = None if "date" in columns and not columns["date"] else spec.date_format
    return spec.model_copy(update=changes | {"date_format": form})


@contextmanager
def _remedy() -> Iterator[None]:
    """The readers' messages name settings, but a forecast has no study file to change."""
    try:
        yield
    except InputError as error:
        if re.search(r"\[(fires|weather)\]|(fires|weather)\.(columns|units)|study file", str(error)):
            raise InputError(
                f"{error} That takes a new build. Or save this file as the study's was, with dates like 2021-06-02."
            ) from None
        raise


def new_fires(refit: Refit, path: Path, files: Files, audit: Audit) -> pd.DataFrame:
    with _remedy():
        return read_reports(_spec_for(path, refit.study.fires), refit.study, files, refit.land.in_grid, audit, "last")


def new_strikes(refit: Refit, path: Path, files: Files, audit: Audit) -> pd.DataFrame:
    if not (spec := refit.study.lightning):
        raise InputError("This study was built without [lightning], so no model takes strikes. Leave --lightning out.")
    with _remedy():
        try:
            return read_strikes(_spec_for(path, spec), files, refit.land.grid.locate, audit, refit.study.timezone)
        except NoRows:
            return pd.DataFrame(columns=list(STRIKE_COLUMNS)).astype(STRIKE_COLUMNS)


def new_weather(refit: Refit, paths: Sequence[Path], issued: np.datetime64, files: Files, audit: Audit) -> pd.DataFrame:
    """Where several files give a place and date, the last one stands."""
    study, tables = refit.study, []
    if not (study.weather and refit.results.analysis("occurrence")["weather"]):
        if paths:
            raise InputError("This study was built without weather, so its models take none. Leave --weather out.")
        return pd.DataFrame()
    if study.weather.source and not paths:
        calendar, points = Calendar(study.period), refit.table("stations")[["lon", "lat"]].sort_values(["lon", "lat"])
        # The last weeks of the season before may still be waiting for their readings.
        dates = np.concatenate([calendar.days_of(calendar.season_from(issued) + step) for step in (-1, 0, 1)])
        first = max(min(calendar.days_of(calendar.season_from(issued))[0], issued - 45 * DAY), refit.start)
        dates = dates[(dates >= first) & (dates < issued + FORECAST_DAYS * DAY)]
        return open_meteo.noon_weather(points.to_numpy(), dates, study.timezone)
    for number, path in enumerate(paths):
        spec = _spec_for(path, study.weather)
        try:
            with _remedy():
                tables.append(read_days(spec, files, refit.land.km_outside, audit, study.timezone).assign(file=number))
        except NoRows:
            continue
    if not tables:
        return pd.DataFrame()
    rows = pd.concat(tables, ignore_index=True)
    return rows[rows["file"] == rows.groupby(["date", "lat", "lon"])["file"].transform("max")]
