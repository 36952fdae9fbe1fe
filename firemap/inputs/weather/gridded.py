"""Gridded weather, such as ERA5's. Its points in and around the region take the place of stations."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from firemap.dates import standard_offset
from firemap.errors import InputError
from firemap.inputs import units
from firemap.inputs.audit import Audit
from firemap.inputs.records import MOST_UNREADABLE
from firemap.inputs.weather import noon
from firemap.inputs.weather.grid_files import Field, open_grids
from firemap.inputs.weather.grid_names import PART_OF, names_by_role, reading_of
from firemap.inputs.weather.grid_noon import GridVariable
from firemap.inputs.weather.grid_points import Points, choose_points
from firemap.inputs.weather.grid_rain import GridRain
from firemap.inputs.weather.grid_times import step_hours
from firemap.inputs.weather.meanings import describe, height_in
from firemap.inputs.weather.request import WeatherRequest
from firemap.inputs.weather.rows import MEMBER, WeatherFiles, completed
from firemap.inputs.weather.stability import stability_indices
from firemap.study import Weather
from firemap.weather.variables import EXTRA, READINGS, UPPER_AIR, may_be_rounded, readings_among, weather_variable

FieldsByRole = dict[str, list[Field]]


@dataclass(frozen=True)
class _Days:
    tables: dict[str, pd.DataFrame]  # by role: dates x points
    statistics: dict[str, noon.Statistic]  # of the readings that are not noon's
    cut_days: set[np.datetime64]


def read_grid(paths: list[Path], request: WeatherRequest, audit: Audit) -> WeatherFiles:
    file = str(paths[0])
    corrected_units = {name: unit for (source, name), unit in request.files.true_units.items() if source == file}
    settings = request.settings.model_copy(update={"units": request.settings.units.model_copy(update=corrected_units)})
    with open_grids(paths, settings, bool(request.paths), may_be_ensemble=request.issued is not None) as grid:
        _require_named(grid.fields, settings, paths[0])
        stamps = np.concatenate([field.times for fields in grid.fields.values() for field in fields])
        day_count = len(np.unique(stamps.astype("M8[D]")))
        points = choose_points(grid, request, days=day_count * len(grid.fields_by_member))
        middle_lon = float(points.lon[len(points.lon) // 2])
        utc_offset_h = standard_offset(request.timezone, middle_lon) / 60
        days_by_member = {
            member: _read_days(fields, points, settings, utc_offset_h, audit)
            for member, fields in grid.fields_by_member.items()
        }
        wind_height_m = _wind_height(grid.fields, settings)
        assumed = _assumed_units(grid.fields, settings)

    days = next(iter(days_by_member.values()))
    rows = _with_readings(_rows_of_members(days_by_member, points, request), paths[0])
    audit.add("weather", "read", "", len(rows))
    _set_aside_impossible(rows, grid.fields, audit)
    audit.add("weather", "used", "", len(rows))

    for name, statistic in days.statistics.items():
        if name in rows:
            label = weather_variable(name).label
            audit.note(f"{label} is taken to be {describe(statistic)}, and is converted to noon's.")
    rows = noon.to_noon(rows, days.statistics, utc_offset_h)
    if "wind" in rows and wind_height_m not in (None, noon.STANDARD_WIND_HEIGHT_M):
        rows["wind"] = noon.wind_at_ten_metres(rows["wind"].to_numpy(), wind_height_m).round(2)
        audit.note(f"The wind is at {wind_height_m:g} m, and is converted to 10 m.")
    audit.note(_summary(points))

    # Only a unit that its metadata leaves out is open to correction.
    read_as = {name: units.standard(name) for name in assumed if name in rows} | corrected_units
    rows = completed(rows.assign(modelled=True)).assign(file=file)
    return WeatherFiles(rows, {file: read_as}, assumed, cut_days=days.cut_days)


def form_of_grid(path: Path, request: WeatherRequest) -> dict[str, object]:
    """Its points, how each variable is stored, and what its rain shows itself to be."""
    with open_grids([path], request.settings, may_be_ensemble=True) as grid:
        form: dict[str, object] = {"points": (grid.lon.tobytes(), grid.lat.tobytes())}
        for role, fields in grid.fields.items():
            field = fields[0]
            form[role] = (field.name, field.variable.attrs.get("units"))
            if len(field.times) > 1:
                form[f"{role} step"] = step_hours(field.times).min()
        if "rain" in grid.fields:
            points = choose_points(grid, request, days=1)
            rain = GridRain(grid.fields["rain"], points, request.settings, utc_offset_h=0, audit=Audit())
            kind = rain.sample().evident_kind()
            if kind:
                form["rain kind"] = kind
    return form


def _read_days(fields: FieldsByRole, points: Points, settings: Weather, utc_offset_h: float, audit: Audit) -> _Days:
    tables = {}
    cut_days = set()
    midnight_is_instant = False
    if "rain" in fields:
        rain = GridRain(fields["rain"], points, settings, utc_offset_h, audit)
        tables["rain"], tables["rain_hours"] = rain.by_day()
        cut_days = rain.cut_days()
        midnight_is_instant = rain.runs_from_utc_midnight

    statistics: dict[str, noon.Statistic] = {}
    for role in fields:
        if role == "rain":
            continue
        variable = GridVariable(role, fields[role], points, settings, utc_offset_h)
        statistic = variable.statistic(midnight_is_instant)
        tables[role] = variable.by_day(is_instant=isinstance(statistic, float))
        is_spare_part = role in PART_OF and PART_OF[role] in fields
        if statistic and not is_spare_part:
            statistics[reading_of(role)] = statistic
    if "temp" in statistics and "dew" in fields and "rh" not in fields:  # the humidity follows from that temperature
        statistics["rh"] = "min" if statistics["temp"] == "max" else statistics["temp"]
    return _Days(tables, statistics, cut_days)


def _assumed_units(fields: FieldsByRole, settings: Weather) -> set[str]:
    unstated = [name for name in READINGS if name in fields and not getattr(settings.units, name)]
    return {name for name in unstated if not any(field.written_unit for field in fields[name])}


def _require_named(fields: FieldsByRole, settings: Weather, path: Path) -> None:
    roles = names_by_role()
    named = {role: name for role, name in settings.columns if name and role in roles}
    named |= {EXTRA + role: name for role, name in settings.extra.items()}
    for role, name in named.items():
        if role not in (*fields, "lat", "lon"):
            setting = "weather.extra" if role.startswith(EXTRA) else "weather.columns"
            raise InputError(
                f"it has no variable {name!r}.",
                file=path,
                setting=setting,
                wording=f"it has no variable {name!r}, which {setting} names.",
            )


def _wind_height(fields: FieldsByRole, settings: Weather) -> float | None:
    """In metres."""
    wind_fields = fields.get("wind") or fields.get("east")
    if not wind_fields or not settings.to_noon:
        return None
    if settings.wind_height_m:
        return settings.wind_height_m
    wind = wind_fields[0]
    variable = wind.variable
    # A file's one `height` is shared by all its variables, so it is the wind's only if the wind names it.
    names_height = "height" in variable.encoding.get("coordinates", "").split() and "height" in variable.coords
    is_shared = any(field.path == wind.path for field in fields.get("temp", ()))
    if names_height and not is_shared and variable["height"].size == 1:
        return float(variable["height"].item())
    return height_in(wind.name) or height_in(str(variable.attrs.get("long_name", "")))


def _rows_of_members(days_by_member: dict[str, _Days], points: Points, request: WeatherRequest) -> pd.DataFrame:
    rows = {member: _as_rows(days.tables, points, request) for member, days in days_by_member.items()}
    if "" in rows:
        return rows[""]
    return pd.concat([of_member.assign(**{MEMBER: member}) for member, of_member in rows.items()], ignore_index=True)


def _as_rows(tables: dict[str, pd.DataFrame], points: Points, request: WeatherRequest) -> pd.DataFrame:
    dates = np.unique(np.concatenate([table.index.to_numpy("M8[D]") for table in tables.values()]))
    wanted = request.days_for({reading_of(role) for role in tables})
    if wanted is not None:
        dates = dates[np.isin(dates, wanted)]
    index = pd.DatetimeIndex(dates.astype("M8[s]"))
    columns = {role: table.reindex(index).to_numpy().ravel() for role, table in tables.items()}
    places = {"lat": np.tile(points.lat, len(dates)), "lon": np.tile(points.lon, len(dates))}
    return pd.DataFrame({"date": index.repeat(len(points.lon)), **places, **columns})


def _with_readings(rows: pd.DataFrame, path: Path) -> pd.DataFrame:
    """With the readings that follow from other variables, and without the rows that have none."""
    if "rh" not in rows and "temp" in rows and "dew" in rows:
        rows["rh"] = noon.humidity_from_dew_point(rows["temp"].to_numpy(), rows["dew"].to_numpy())
    if "wind" not in rows and "east" in rows and "north" in rows:
        rows["wind"] = np.hypot(rows["east"], rows["north"])
    aloft = {name: rows[name].to_numpy() for name in UPPER_AIR if name in rows}
    for name, index in stability_indices(aloft, str(path)).items():
        if name not in rows:
            rows[name] = index
    names = readings_among(rows.columns)
    if not names:
        raise InputError(
            "none of its variables gives a reading.",
            file=path,
            setting="weather.columns",
            remedy="Name them in weather.columns.",
            file_remedy="Give its variables their CF standard names.",
        )
    decimals = {name: 3 for name in names if may_be_rounded(name)}
    return rows.dropna(subset=names, how="all").round(decimals)


def _file_of(reading: str, dates: pd.Series, fields: FieldsByRole) -> Path:
    """The file that gives a reading on most of these dates."""
    roles = [role for role in fields if reading_of(role) == reading] or list(fields)
    candidates = [field for role in roles for field in fields[role]]
    return max(candidates, key=lambda field: dates.isin(field.times.normalize()).sum()).path


def _set_aside_impossible(rows: pd.DataFrame, fields: FieldsByRole, audit: Audit) -> None:
    for name in readings_among(rows.columns):
        possible = weather_variable(name).possible
        if possible is None:
            continue
        is_impossible = rows[name].notna() & ~rows[name].between(possible.low, possible.high)
        if is_impossible.sum() > MOST_UNREADABLE * rows[name].count():
            setting = f"weather.units.{name}" if name in units.UNITS else ""
            remedy = f"Set {setting} to the file's unit." if setting else "Check the variable."
            path = _file_of(name, rows["date"][is_impossible], fields)
            raise InputError(f"many values of {name} are impossible.", file=path, setting=setting, remedy=remedy)
        if is_impossible.any():
            audit.add("weather", "value set aside", f"impossible {name}", int(is_impossible.sum()))
        rows[name] = rows[name].mask(is_impossible)
    if "rh" in rows:
        rows["rh"] = rows["rh"].clip(upper=100)


def _summary(points: Points) -> str:
    count = len(points.lon)
    if count == points.members.nnz:
        return f"The weather is gridded: {count:,} of its points take the place of stations."
    square = "cell" if points.cells_a_side == 1 else f"square of {points.cells_a_side} by {points.cells_a_side} cells"
    return f"The weather is gridded: each {square} gets the mean of its share of {points.members.nnz:,} points."
