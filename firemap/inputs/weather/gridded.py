"""Gridded weather, such as ERA5's. Its points in and around the region take the place of stations."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from firemap.dates import standard_offset
from firemap.errors import InputError
from firemap.inputs import units
from firemap.inputs.audit import Audit
from firemap.inputs.records import MOST_UNREADABLE
from firemap.inputs.weather import hourly, noon
from firemap.inputs.weather.columns import KINDS
from firemap.inputs.weather.grid_files import Field, known, open_grids, unit_of
from firemap.inputs.weather.grid_points import Points, choose_points
from firemap.inputs.weather.grid_rain import GridRain, step_hours
from firemap.inputs.weather.meanings import STATISTIC_IN_NAME, describe, height_in, statistic_in
from firemap.inputs.weather.request import Request
from firemap.inputs.weather.rows import POSSIBLE, WHOLE_DAY_H, WeatherFiles, completed
from firemap.inputs.weather.stability import stability_indices
from firemap.study import Weather
from firemap.weather.variables import EXTRA, READINGS, UPPER_AIR, readings_among, weather_variable

# The reading that each of these is a part of, and has the unit of
PART_OF = {"dew": "rh", "east": "wind", "north": "wind"}
UNIT_KINDS = KINDS | {"dew": "temp", "east": "wind", "north": "wind"}
CELL_METHODS = {"maximum": "max", "minimum": "min", "mean": "mean"}


def read_grid(paths: list[Path], request: Request, audit: Audit) -> WeatherFiles:
    file = str(paths[0])
    corrected = {name: unit for (source, name), unit in request.files.true_units.items() if source == file}
    spec = request.spec.model_copy(update={"units": request.spec.units.model_copy(update=corrected)})
    with open_grids(paths, spec, last_stands=bool(request.paths)) as grid:
        _require_named(grid.fields, spec, paths[0])
        stamps = np.concatenate([field.times for fields in grid.fields.values() for field in fields])
        points = choose_points(grid, request, len(np.unique(stamps.astype("M8[D]"))))
        utc_offset_h = standard_offset(request.timezone, float(points.lon[len(points.lon) // 2])) / 60

        by_day = {}
        midnight_is_instant = False
        cut_days = set()
        if "rain" in grid.fields:
            rain = GridRain(grid.fields["rain"], points, spec, utc_offset_h, audit)
            by_day["rain"], by_day["rain_hours"] = rain.by_day()
            midnight_is_instant = rain.runs_from_utc_midnight
            cut_days = rain.cut_days()
        statistics: dict[str, noon.Statistic] = {}
        for role, fields in grid.fields.items():
            if role == "rain":
                continue
            statistic = _statistic(role, fields, spec, utc_offset_h, midnight_is_instant)
            by_day[role] = _at_noon(role, fields, points, spec, utc_offset_h, isinstance(statistic, float))
            if statistic and not (role in PART_OF and PART_OF[role] in grid.fields):
                statistics[PART_OF.get(role, role)] = statistic
        wind_height = _wind_height(grid.fields, spec)
        assumed = _assumed_units(grid.fields, spec)

    rows = _with_readings(_as_rows(by_day, points, request), paths[0])
    if "temp" in statistics and "dew" in by_day and "rh" not in by_day:
        statistics["rh"] = "min" if statistics["temp"] == "max" else statistics["temp"]
    audit.add("weather", "read", "", len(rows))
    _set_aside_impossible(rows, grid.fields, audit)
    audit.add("weather", "used", "", len(rows))
    for name, statistic in statistics.items():
        if name in rows:
            audit.note(
                f"{weather_variable(name).label} is taken to be {describe(statistic)}, and is converted to noon's."
            )
    rows = noon.to_noon(rows, statistics, utc_offset_h)
    if "wind" in rows and wind_height not in (None, 10):
        rows["wind"] = noon.wind_at_ten_metres(rows["wind"].to_numpy(), wind_height).round(2)
        audit.note(f"The wind is at {wind_height:g} m, and is converted to 10 m.")
    audit.note(_summary(points))
    # Only a unit that its metadata leaves out is open to correction.
    read_as = {name: units.standard(name) for name in assumed if name in rows} | corrected
    rows = completed(rows.assign(modelled=True)).assign(file=file)
    return WeatherFiles(rows, {file: read_as}, assumed, cut_days=cut_days)


def form_of_grid(path: Path, request: Request) -> dict[str, object]:
    """Its points, how each variable is stored, and what its rain shows itself to be."""
    with open_grids([path], request.spec) as grid:
        form: dict[str, object] = {"points": (grid.lon.tobytes(), grid.lat.tobytes())}
        for role, fields in grid.fields.items():
            form[role] = fields[0].name, fields[0].variable.attrs.get("units")
            if len(fields[0].times) > 1:
                form[f"{role} step"] = step_hours(fields[0].times).min()
        if "rain" in grid.fields:
            points = choose_points(grid, request, 1)
            if kind := GridRain(grid.fields["rain"], points, request.spec, 0, Audit()).evident_kind():
                form["rain kind"] = kind
    return form


def _assumed_units(fields: dict[str, list[Field]], spec: Weather) -> set[str]:
    unstated = [name for name in READINGS if name in fields and not getattr(spec.units, name)]
    return {name for name in unstated if not any(field.variable.attrs.get("units") for field in fields[name])}


def _require_named(fields: dict[str, list[Field]], spec: Weather, path: Path) -> None:
    named = {role: name for role, name in spec.columns if name and role in known()["names"]}
    named |= {EXTRA + role: name for role, name in spec.extra.items()}
    for role, name in named.items():
        if role not in (*fields, "lat", "lon"):
            setting = "weather.extra" if role.startswith(EXTRA) else "weather.columns"
            raise InputError(
                f"it has no variable {name!r}.",
                file=path,
                setting=setting,
                wording=f"it has no variable {name!r}, which {setting} names.",
            )


def _is_daily(fields: list[Field]) -> bool:
    times = pd.DatetimeIndex(np.unique(np.concatenate([field.times for field in fields])))
    return bool(step_hours(times).min() >= WHOLE_DAY_H)


def _statistic(
    role: str, fields: list[Field], spec: Weather, utc_offset_h: float, midnight_is_instant: bool
) -> noon.Statistic | None:
    """What a variable with one value a day holds, if that is not noon's reading."""
    reading = PART_OF.get(role, role)
    if reading not in STATISTIC_IN_NAME or not spec.to_noon or not _is_daily(fields):
        return None
    if stated := getattr(spec.daily, reading):
        return None if stated == "noon" else stated
    field = fields[0]
    name = field.name.casefold()
    attributes = field.variable.attrs
    # One method may follow several dimensions, as in "time: area: mean".
    method = re.search(r"time: *(?:\w+: *)*(maximum|minimum|mean)", str(attributes.get("cell_methods", "")))
    if method:
        return CELL_METHODS[method[1]]
    described = re.search(r"\b(max|min|mean|average)(?:imum)?\b", str(attributes.get("long_name", "")).casefold())
    if described and not re.search(r"(?i)ensemble|\d\W*min|noon", attributes["long_name"]):
        return described[1].replace("average", "mean")
    for statistic, names in known()["daily"].items():
        if name in names.split():
            return statistic
    if name not in known()["ecmwf"]["instants"].split():
        return statistic_in(reading, name)
    stamp = field.times[0]
    if stamp == stamp.normalize() and not midnight_is_instant:
        return "mean"  # the Climate Data Store's daily statistics bear their date alone
    return float((stamp.hour + stamp.minute / 60 + utc_offset_h) % 24)


def _at_noon(
    role: str, fields: list[Field], points: Points, spec: Weather, utc_offset_h: float, is_instant: bool
) -> pd.DataFrame:
    """Dates x points, in the standard unit: each day's value, or the one nearest to noon."""
    is_daily = _is_daily(fields)
    parts = []
    for field in fields:
        times = field.times
        if is_instant or not is_daily:
            times = times + pd.Timedelta(hours=utc_offset_h)
        wanted = np.ones(len(times), bool)
        if not is_daily:
            steps = 60 * step_hours(times)
            wanted = hourly.minutes_from_noon(times.to_numpy()) <= np.maximum(steps / 2, 30) + 0.5
        for steps_read, values in points.read(field, np.flatnonzero(wanted)):
            parts.append(pd.DataFrame(_in_standard_unit(values, role, field, spec), times[steps_read]))
    if not parts:
        return pd.DataFrame(np.empty((0, len(points.lon))), pd.DatetimeIndex([]))
    table = pd.concat(parts)
    table = table.iloc[np.argsort(hourly.minutes_from_noon(table.index.to_numpy()), kind="stable")]
    return table.groupby(pd.DatetimeIndex(table.index).normalize()).first()


def _in_standard_unit(values: np.ndarray, role: str, field: Field, spec: Weather) -> np.ndarray:
    kind = UNIT_KINDS.get(role, role)
    if kind not in units.UNITS:
        return values
    return units.converted(values, kind, unit_of(field, kind, spec))


def _wind_height(fields: dict[str, list[Field]], spec: Weather) -> float | None:
    wind = fields.get("wind") or fields.get("east")
    if not wind or not spec.to_noon:
        return None
    variable = wind[0].variable
    # A file's one `height` is shared by all its variables, so it is the wind's only if the wind names it.
    names_height = "height" in variable.encoding.get("coordinates", "").split() and "height" in variable.coords
    is_shared = any(field.path == wind[0].path for field in fields.get("temp", ()))
    if names_height and not is_shared and variable["height"].size == 1:
        return spec.wind_height_m or float(variable["height"].item())
    return spec.wind_height_m or height_in(wind[0].name) or height_in(str(variable.attrs.get("long_name", "")))


def _as_rows(by_day: dict[str, pd.DataFrame], points: Points, request: Request) -> pd.DataFrame:
    dates = np.unique(np.concatenate([table.index.to_numpy("M8[D]") for table in by_day.values()]))
    wanted = request.days_for({*by_day, *(PART_OF.get(role) for role in by_day if role in PART_OF)})  # type: ignore[arg-type]
    if wanted is not None:
        dates = dates[np.isin(dates, wanted)]
    index = pd.DatetimeIndex(dates.astype("M8[s]"))
    columns = {role: table.reindex(index).to_numpy().ravel() for role, table in by_day.items()}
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
    return rows.dropna(subset=names, how="all").round({name: 3 for name in names if name in POSSIBLE})


def _file_of(reading: str, dates: pd.Series, fields: dict[str, list[Field]]) -> Path:
    """The file that gives a reading on most of these dates."""
    parts = [role for role in fields if PART_OF.get(role, role) == reading] or list(fields)
    candidates = [field for role in parts for field in fields[role]]
    return max(candidates, key=lambda field: dates.isin(field.times.normalize()).sum()).path


def _set_aside_impossible(rows: pd.DataFrame, fields: dict[str, list[Field]], audit: Audit) -> None:
    for name in filter(POSSIBLE.__contains__, readings_among(rows.columns)):
        impossible = rows[name].notna() & ~rows[name].between(*POSSIBLE[name])
        if impossible.sum() > MOST_UNREADABLE * rows[name].count():
            setting = f"weather.units.{name}" if name in units.UNITS else ""
            remedy = f"Set {setting} to the file's unit." if setting else "Check the variable."
            path = _file_of(name, rows["date"][impossible], fields)
            raise InputError(f"many values of {name} are impossible.", file=path, setting=setting, remedy=remedy)
        if impossible.any():
            audit.add("weather", "value set aside", f"impossible {name}", int(impossible.sum()))
        rows[name] = rows[name].mask(impossible)
    if "rh" in rows:
        rows["rh"] = rows["rh"].clip(upper=100)


def _summary(points: Points) -> str:
    count = len(points.lon)
    if count == points.members.nnz:
        return f"The weather is gridded: {count:,} of its points take the place of stations."
    square = "cell" if points.cells_a_side == 1 else f"square of {points.cells_a_side} by {points.cells_a_side} cells"
    return f"The weather is gridded: each {square} gets the mean of its share of {points.members.nnz:,} points."
