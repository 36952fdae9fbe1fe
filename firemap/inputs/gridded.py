"""Gridded weather in NetCDF or Zarr, such as ERA5's. Its points near the region take the place of stations."""

import tempfile
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from firemap.dates import standard_offset
from firemap.errors import InputError, listing, suggest
from firemap.inputs import hourly, units
from firemap.inputs.audit import Audit
from firemap.inputs.packed import open_zip, unpack
from firemap.names import READINGS
from firemap.study import Weather

ENDINGS = (".nc", ".nc4", ".cdf", ".zarr")
MOST_POINTS, VALUES_AT_ONCE, MOST_VALUES = 500, 2 * 10**7, 10**11
NAMES = {
    "temp": "temp t2m 2t tas tasmax tmax tx tmmx air_temperature temperature_2m 2m_temperature",
    "rh": "rh hurs hursmin r2 rmin relative_humidity",
    "wind": "wind sfcwind si10 ws vs wind_speed",
    "rain": "rain tp pr rr prcp precip precipitation total_precipitation precipitation_amount precipitation_flux",
    "dew": "d2m 2d tdps dew_point_temperature 2m_dewpoint_temperature",
    "east": "u10 10u uas eastward_wind 10m_u_component_of_wind",
    "north": "v10 10v vas northward_wind 10m_v_component_of_wind",
    "lat": "lat latitude nav_lat xlat",
    "lon": "lon longitude nav_lon xlong",
}
KINDS = {"dew": "temp", "east": "wind", "north": "wind"}
COVERS = "Or say how many hours each value covers, as in rain_hours = 1 under [weather], to scale it up."
FLUX = ("kg m-2 s-1", "kg m**-2 s**-1", "kg/m2/s", "mm/s", "mm s-1")

Distance = Callable[[np.ndarray, np.ndarray], np.ndarray]


def is_gridded(path: Path) -> bool:
    if path.suffix.lower() == ".zip" and path.is_file():
        with open_zip(path) as archive:
            return any(name.lower().endswith(ENDINGS[:-1]) for name in archive.namelist())
    return path.suffix.lower() in ENDINGS


def _each_file(paths: list[Path]) -> Iterator[Path]:
    for path in paths:
        with tempfile.TemporaryDirectory() as folder:
            yield from unpack(path, Path(folder), ENDINGS[:-1]).values() if path.suffix.lower() == ".zip" else [path]


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    import xarray as xr

    try:
        with (
            warnings.catch_warnings(action="ignore"),
            xr.open_dataset(path, engine="zarr" if path.is_dir() else None) as data,
        ):
            yield data
    except InputError:
        raise
    except (ValueError, OSError, KeyError, TypeError, ImportError) as error:
        raise InputError(f"{path}: not readable as NetCDF or Zarr ({str(error).split('.')[0][:150]}).") from None


def _variables(data: Any, spec: Weather, path: Path) -> dict[str, Any]:
    called = {str(own.attrs.get("standard_name")): name for name, own in data.variables.items()}
    called |= {str(name).casefold(): name for name in data.variables}
    found = {}
    for role, names in NAMES.items():
        stated = getattr(spec.columns, role, None)
        if name := next(
            (called[own] for own in ([stated.casefold()] if stated else names.split()) if own in called), None
        ):
            found[role] = data[name]
        elif stated and role in ("lat", "lon"):
            raise InputError(f"{path}: it has no variable {stated!r}. {suggest(stated, map(str, data.variables))}")
    if len(found.keys() & {"lat", "lon"}) < 2 or len(found) < 3:
        raise InputError(
            f"{path}: it needs latitudes, longitudes and some weather. Name them in weather.columns; its variables are "
            f"{listing(data.variables, 30)}."
        )
    return found


def _points(lon: np.ndarray, lat: np.ndarray, km_outside: Distance, path: Path) -> np.ndarray:
    """Which to use: those in the region and a step beyond it, thinned evenly."""
    km = km_outside(lon.ravel(), lat.ravel()).reshape(lon.shape)
    step = 111 * max(
        float(np.median(np.abs(np.diff(lat, axis=axis)))) if lat.shape[axis] > 1 else 0 for axis in range(lat.ndim)
    )
    if not (near := km <= min(max(step, np.nanmin(km)), 300)).any():
        raise InputError(f"{path}: none of its points is within 300 km of the region.")
    places = np.indices(lon.shape)
    strides = (near & (places % stride == 0).all(axis=0) for stride in range(1, max(lon.shape) + 1))
    return next(own for own in strides if own.sum() <= MOST_POINTS)


def _series(
    variable: Any, role: str, spec: Weather, where: dict[str, np.ndarray], offset: int, path: Path
) -> pd.DataFrame:
    """Local standard times x points, in the standard unit."""
    time = next((dim for dim in variable.dims if variable[dim].dtype.kind == "M"), None)
    variable = variable.squeeze(
        [dim for dim in variable.dims if variable.sizes[dim] == 1 and dim not in (time, *where)]
    )
    if set(variable.dims) - {"expver"} != {time, *where}:
        raise InputError(
            f"{path}: {variable.name} runs over {listing(variable.dims)}. It must have one value for each time and "
            "place, in the usual calendar."
        )
    box = {dim: slice(own.min(), own.max() + 1) for dim, own in where.items()}
    variable, times = variable.isel(box), pd.DatetimeIndex(variable[time].values)
    if variable.size > MOST_VALUES or variable.size > VALUES_AT_ONCE * 10 * len(times):
        raise InputError(
            f"{path}: {variable.name} has {variable.size:,} values in the region, which is past the limit."
        )
    seconds = _seconds(times)
    if role == "rain" and variable.name == "tp" and not spec.rain_hours and (seconds[0] == 86_400 and times.hour.any()):
        raise InputError(f"{path}: ERA5's tp holds one hour's rain, and this has one a day. Give all hours. {COVERS}")
    times = times + pd.Timedelta(minutes=offset) if seconds.min() < 86_400 else times.normalize()
    away = np.abs(60 * times.hour + times.minute - hourly.NOON)
    needed = (role == "rain") | (seconds >= 86_400) | (away <= np.maximum(seconds / 120, 30))
    rows, parts = np.flatnonzero(needed), []
    for some in np.array_split(rows, 1 + min(variable.size // VALUES_AT_ONCE, len(rows) - 1)):
        own = variable.isel({time: some})
        own = own.mean("expver") if "expver" in own.dims else own  # ERA5 and its preliminary months, side by side
        parts.append(own.transpose(time, *where).to_numpy()[:, *(at - at.min() for at in where.values())])
    numbers, kind, written = (
        np.concatenate(parts).astype(float),
        KINDS.get(role, role),
        str(variable.attrs.get("units", "")),
    )
    if role == "rain" and written in FLUX:
        numbers, written = numbers * seconds[:, None], "mm"
    if not (unit := getattr(spec.units, kind) or units.named(kind, written or units.standard(kind))):
        raise InputError(f"{path}: {variable.name} is in {written!r}, which is not known. Set weather.units.{kind}.")
    found = pd.DataFrame(units.converted(numbers, kind, unit), times[rows])
    if role != "rain":
        return found
    if spec.rain_hours:
        return found.mul(seconds / 3600 / spec.rain_hours, axis=0)
    if seconds.min() < 86_400 and (hourly.is_running_total(numbers[:-1], numbers[1:]) or _adds_up_daily(found, offset)):
        return _since_last(found, offset)
    if variable.name == "tp" and 3600 < seconds.max() < 86_400:
        raise InputError(
            f"{path}: ERA5's tp holds one hour's rain, and hours are left out here. Give them all. {COVERS}"
        )
    return found


def _seconds(times: pd.DatetimeIndex) -> np.ndarray:
    """The step at each time."""
    gaps = np.diff(times.to_numpy()) / np.timedelta64(1, "s")
    return (
        np.minimum(np.r_[gaps[:1], gaps], np.r_[gaps, gaps[-1:]]).clip(max=86_400)
        if len(gaps)
        else np.full(len(times), 86_400)
    )


def _same_day(rain: pd.DataFrame, offset: int) -> np.ndarray:
    """Whether each time's rain fell on the same day in UTC as that of the time before."""
    day = (rain.index - pd.Timedelta(minutes=offset + 1)).normalize()
    return np.r_[False, day[1:] == day[:-1]]


def _adds_up_daily(rain: pd.DataFrame, offset: int) -> bool:
    """As ERA5-Land's does, from midnight UTC."""
    changes = rain.diff()[_same_day(rain, offset)]
    return bool((changes < -0.01).sum(axis=None) < 0.01 * (changes > 0.01).sum(axis=None))


def _since_last(rain: pd.DataFrame, offset: int) -> pd.DataFrame:
    before, within = rain.shift(), _same_day(rain, offset)
    if (rain.diff()[~within] < -0.01).sum(axis=None) > 0.5 * (before[~within] > 0.01).sum(axis=None):
        before[~within & ((rain.index - pd.Timedelta(minutes=offset + 1)).hour < 6)] = 0
    return pd.DataFrame(hourly.rises(before.to_numpy(), rain.to_numpy()), rain.index)


def read_gridded(
    paths: list[Path], spec: Weather, km_outside: Distance, audit: Audit, timezone: str | None
) -> pd.DataFrame:
    """Rows as a station file gives. Times are in UTC, unless there is just one a day."""
    series, places = dict[str, list[pd.DataFrame]](), None
    for path in _each_file(paths):
        with _opened(path) as data:
            found = _variables(data, spec, path)
            if len(dims := {*found["lat"].dims, *found["lon"].dims}) == 0:
                raise InputError(f"{path}: it holds a single place. Give a grid, or save that place as a table.")
            if np.prod([data.sizes[dim] for dim in dims], dtype=float) > 5 * VALUES_AT_ONCE:
                raise InputError(f"{path}: its grid has over {5 * VALUES_AT_ONCE:,} points. Cut out the region first.")
            lat, lon = found.pop("lat").reset_coords(drop=True), found.pop("lon").reset_coords(drop=True)
            lat, lon = lat + 0 * lon, (0 * lat + lon + 180) % 360 - 180
            used = _points(lon.values, lat.values, km_outside, path)
            own = np.array([lat.values[used], lon.values[used]], float).round(4)
            if places is not None and not np.array_equal(own, places):
                raise InputError(f"{path} and {paths[0].name}: their grids differ. Give files on one grid.")
            places, offset = own, standard_offset(timezone, float(own[1, own.shape[1] // 2]))
            for role, variable in found.items():
                where = dict(zip(lat.dims, np.nonzero(used), strict=True))
                series.setdefault(role, []).append(_series(variable, role, spec, where, offset, path))
    assert places is not None
    fields = {role: pd.concat(parts).groupby(level=0).last() for role, parts in series.items()}
    if "rh" not in fields and fields.keys() >= {"temp", "dew"}:  # Magnus's formula (Alduchov and Eskridge 1996)
        dew, temp = (17.625 * fields[role] / (243.04 + fields[role]) for role in ("dew", "temp"))
        fields["rh"] = (100 * np.exp(dew - temp)).clip(upper=100)
    if "wind" not in fields and fields.keys() >= {"east", "north"}:
        fields["wind"] = np.hypot(fields["east"], fields["north"])
    for role in READINGS:
        if getattr(spec.columns, role) and role not in fields:
            raise InputError(
                f"{paths[0]}: it has no variable {getattr(spec.columns, role)!r}, which weather.columns names."
            )
    days = {role: _by_day(fields[role], role).stack() for role in READINGS if role in fields}
    table = pd.DataFrame(days).dropna(how="all").round(3).rename_axis(["date", "point"]).reset_index()
    point = table.pop("point").to_numpy(int)
    audit.notes.append(f"The weather is gridded: {len(set(point)):,} of its points take the place of stations.")
    return table.assign(lat=places[0, point], lon=places[1, point], station="")


def _by_day(field: pd.DataFrame, role: str) -> pd.DataFrame:
    if role != "rain":
        nearest = np.argsort(np.abs(60 * field.index.hour + field.index.minute - hourly.NOON - 0.5), kind="stable")
        return field.iloc[nearest].groupby(field.index[nearest].normalize()).first()
    if (step := pd.to_timedelta(_seconds(field.index), "s")).min() < pd.Timedelta(days=1):
        ends = (field.index + pd.Timedelta(hours=12) - step / 2 - pd.Timedelta(minutes=1)).normalize()
        hours = field.notna().mul(step.total_seconds().to_numpy() / 3600, axis=0).groupby(ends).sum()
        field = field.groupby(ends).sum().where(hours >= hourly.RAIN_HOURS_NEEDED)
    return field.clip(lower=0)
