"""Opening NetCDF and Zarr files, and finding the weather in them."""

import tempfile
import textwrap
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from firemap.errors import InputError, listing, suggest
from firemap.inputs import units
from firemap.inputs.packed import open_zip, unpack
from firemap.inputs.weather.grid_members import by_member
from firemap.inputs.weather.grid_names import names_by_role
from firemap.inputs.weather.members import in_order, refuse_too_many
from firemap.study import Weather
from firemap.weather.variables import EXTRA

NETCDF = (".nc", ".nc4", ".cdf")
ENDINGS = (*NETCDF, ".zarr")
MOST_GRID_POINTS = 10**8


def is_gridded(path: Path) -> bool:
    if path.suffix.lower() == ".zip" and path.is_file():
        with open_zip(path) as archive:
            return any(name.lower().endswith(NETCDF) for name in archive.namelist())
    return path.suffix.lower() in ENDINGS


@dataclass(frozen=True)
class Field:
    """One variable of one file. Its values stay there until they are read."""

    path: Path
    variable: Any  # an xarray DataArray over time and the dimensions of the positions
    times: pd.DatetimeIndex  # as stamped
    ends: pd.DatetimeIndex | None  # of what each value covers, where the file says
    member: str = ""  # of an ensemble

    @property
    def name(self) -> str:
        return str(self.variable.name)

    @property
    def written_unit(self) -> str:
        return str(self.variable.attrs.get("units") or "")

    @property
    def ends_or_times(self) -> pd.DatetimeIndex:
        return self.times if self.ends is None else self.ends

    def during(self, span: slice) -> "Field":
        ends = None if self.ends is None else self.ends[span]
        return replace(self, variable=self.variable[span], times=self.times[span], ends=ends)


@dataclass(frozen=True)
class GridFiles:
    lon: np.ndarray
    lat: np.ndarray
    # By an ensemble's member, or else under "" alone. Then by role, in order of time.
    fields_by_member: dict[str, dict[str, list[Field]]]

    @property
    def fields(self) -> dict[str, list[Field]]:
        """The first member's, if there are several."""
        return next(iter(self.fields_by_member.values()))


@contextmanager
def open_grids(
    paths: list[Path], settings: Weather, last_stands: bool = False, may_be_ensemble: bool = False
) -> Iterator[GridFiles]:
    """With `last_stands`, a time that several files have is taken from the last of them."""
    import xarray as xr

    fields: dict[str, list[Field]] = {}
    positions = None
    with ExitStack() as stack, warnings.catch_warnings(action="ignore"):
        for path, stored in _unpacked(paths, stack):
            with readable(path):
                engine = "zarr" if stored.is_dir() else None
                dataset = stack.enter_context(xr.open_dataset(stored, engine=engine, cache=False))
                variables = _variables(dataset, settings, path)
                lon, lat = _positions(dataset, variables.pop("lon"), variables.pop("lat"), path)
                these_positions = np.array([lon.values, lat.values], float).round(4)
                if positions is not None and not np.array_equal(these_positions, positions, equal_nan=True):
                    raise InputError(
                        "their grids differ.", file=f"{path} and {paths[0].name}", remedy="Give files on one grid."
                    )
                positions = these_positions
                for role, variable in variables.items():
                    members = by_member(variable, lat.dims, path) if may_be_ensemble else {"": variable}
                    for member, of_member in members.items():
                        field = _field(dataset, of_member, lat.dims, path)
                        fields.setdefault(role, []).append(replace(field, member=member))
        assert positions is not None
        every_lon, every_lat = positions
        yield GridFiles(every_lon, every_lat, _sorted_by_member(fields, last_stands, paths[0]))


def _sorted_by_member(
    fields: dict[str, list[Field]], last_stands: bool, path: Path
) -> dict[str, dict[str, list[Field]]]:
    """A variable that is of no member belongs to them all, at the times for which they have nothing of their own."""
    members = in_order({field.member for found in fields.values() for field in found} - {""})
    refuse_too_many(len(members), path)
    if len(members) < 2:  # ERA5 numbers its one member too
        return {"": {role: _in_time_order(found, last_stands) for role, found in fields.items()}}
    fields_by_member: dict[str, dict[str, list[Field]]] = {member: {} for member in members}
    for role, found in fields.items():
        shared = [field for field in found if not field.member]
        for member in members:
            of_member = shared + [field for field in found if field.member == member]
            if of_member:
                fields_by_member[member][role] = _in_time_order(of_member, last_stands)
    return fields_by_member


def _in_time_order(fields: list[Field], last_stands: bool) -> list[Field]:
    standing = _without_replaced(fields) if last_stands else fields
    return sorted(standing, key=lambda field: field.times[0])


def _without_replaced(fields: list[Field]) -> list[Field]:
    """The stretches of each that no later one has."""
    kept = []
    for number, field in enumerate(fields):
        is_replaced = np.zeros(len(field.times), bool)
        for later in fields[number + 1 :]:
            is_replaced |= field.times.isin(later.times)
        steps = np.flatnonzero(~is_replaced)
        stretches = np.split(steps, np.flatnonzero(np.diff(steps) > 1) + 1)
        kept += [field.during(slice(stretch[0], stretch[-1] + 1)) for stretch in stretches if len(stretch)]
    return kept


def unit_of(field: Field, kind: str, settings: Weather) -> str:
    """Arithmetic on a variable often drops its `units`, so a producer's name says nothing of them."""
    stated = getattr(settings.units, kind)
    if stated:
        return stated
    written = field.written_unit
    if written:
        unit = units.named(kind, written)
        if unit:
            return unit
        raise InputError(
            f"{field.name} is in {written!r}, which is not known.",
            file=field.path,
            setting=f"weather.units.{kind}",
            remedy=f"Set weather.units.{kind}.",
            file_remedy=f"Make its `units` attribute one of {', '.join(units.UNITS[kind])}.",
        )
    if kind in ("wind", "rain") and field.name.casefold() != kind:
        raise InputError(
            f"{field.name} has no `units` attribute, and could be in any of {', '.join(units.UNITS[kind])}.",
            file=field.path,
            setting=f"weather.units.{kind}",
            remedy=f"Give it one, or set weather.units.{kind}.",
            file_remedy="Give it one.",
        )
    return units.standard(kind)


@contextmanager
def readable(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (ValueError, OSError, KeyError, TypeError, ImportError) as error:
        raise InputError(
            "not readable as NetCDF or Zarr.",
            file=path,
            wording=f"not readable as NetCDF or Zarr ({textwrap.shorten(str(error), 150)}).",
        ) from None


def _unpacked(paths: list[Path], stack: ExitStack) -> Iterator[tuple[Path, Path]]:
    """Each grid's name in messages, and where it can be read."""
    for path in paths:
        if path.suffix.lower() == ".zip":
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            for member, stored in unpack(path, folder, NETCDF).items():
                yield Path(f"{path} ({member})"), stored
        else:
            yield path, path


def _variables(dataset: Any, settings: Weather, path: Path) -> dict[str, Any]:
    """By role. A variable is known by its name, or else by CF's standard name."""
    called = {str(variable.attrs.get("standard_name")): name for name, variable in dataset.variables.items()}
    called |= {str(name).casefold(): name for name in dataset.variables}
    usual = names_by_role()
    stated = {role: getattr(settings.columns, role, None) for role in usual}
    stated |= {EXTRA + name: variable for name, variable in settings.extra.items()}
    found = {}
    for role, stated_name in stated.items():
        candidates = [stated_name.casefold()] if stated_name else usual.get(role, ())
        present = [called[candidate] for candidate in candidates if candidate in called]
        if present:
            found[role] = dataset[present[0]]
        elif stated_name and role in ("lat", "lon"):
            remedy = suggest(stated_name, map(str, dataset.variables))
            raise InputError(f"it has no variable {stated_name!r}.", file=path, remedy=remedy)
    if "temp" in found and "temp_min" in found and found["temp"].name == found["temp_min"].name:
        del found["temp"]  # the standard name is the same for all of a day's temperatures
    if not {"lat", "lon"} < found.keys():
        raise InputError(
            "it needs latitudes, longitudes and some weather.",
            file=path,
            setting="weather.columns",
            remedy=f"Name them in weather.columns; its variables are {listing(dataset.variables, 30)}.",
            file_remedy="Give its variables their CF standard names.",
        )
    return found


def _positions(dataset: Any, lon: Any, lat: Any, path: Path) -> tuple[Any, Any]:
    """Each over all the dimensions of place."""
    dimensions = {*lat.dims, *lon.dims}
    if not dimensions:
        raise InputError("it holds a single place.", file=path, remedy="Give a grid, or save that place as a table.")
    if np.prod([dataset.sizes[dimension] for dimension in dimensions], dtype=float) > MOST_GRID_POINTS:
        raise InputError(
            f"its grid has over {MOST_GRID_POINTS:,} points.", file=path, remedy="Cut out the region first."
        )
    lon = lon.reset_coords(drop=True)
    lat = lat.reset_coords(drop=True)
    # Adding 0 times the other spreads each over both their dimensions, in the same order.
    every_lon = 0 * lat + lon
    every_lat = lat + 0 * lon
    return (every_lon + 180) % 360 - 180, every_lat


def _field(dataset: Any, variable: Any, places: tuple[str, ...], path: Path) -> Field:
    time = next((dimension for dimension in variable.dims if variable[dimension].dtype.kind == "M"), None)
    single = [name for name in variable.dims if variable.sizes[name] == 1 and name not in (time, *places)]
    variable = variable.squeeze(single)
    dimensions = set(variable.dims) - {"expver"}  # ERA5 has its preliminary months along that one
    if dimensions != {time, *places} or not variable.size:
        raise InputError(
            f"{variable.name} runs over {listing(variable.dims)}. It must have one value for each time and "
            "place, in the usual calendar.",
            file=path,
        )
    order = np.argsort(variable[time].values, kind="stable")
    if (np.diff(order) != 1).any():
        variable = variable.isel({time: order})
    bounds = variable[time].attrs.get("bounds") or variable[time].encoding.get("bounds")
    ends = None
    if bounds in dataset.variables and dataset[bounds].dtype.kind == "M":
        ends = pd.DatetimeIndex(dataset[bounds].transpose(time, ...).values[order, -1])
    return Field(path, variable.transpose(time, *places, ...), pd.DatetimeIndex(variable[time].values), ends)
