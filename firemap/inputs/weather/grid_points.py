"""Which of a grid's points a study takes, and reading their values a few times at once."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from firemap.errors import InputError
from firemap.inputs.weather.grid_files import Field, GridFiles, readable
from firemap.inputs.weather.request import WeatherRequest
from firemap.inputs.weather.rows import STATION_REACH_KM

KM_A_DEGREE = 111
VALUES_AT_ONCE = 10**7
MOST_VALUES = 10**11
MOST_VALUES_A_STEP = 10**8
LEAST_THINNING = 0.7  # a grid that keeps more of its points than this share is no finer than the cells
MOST_POINT_DAYS = 30_000_000  # past this, the points of neighbouring cells are averaged too


@dataclass(frozen=True)
class Points:
    """Where a grid is finer than the cells, a point is the mean of the grid's values in one cell."""

    lon: np.ndarray
    lat: np.ndarray
    box: tuple[slice, ...]  # the part of the grid that holds them
    members: csr_array  # points x the box's grid points, flattened
    step_degrees: float
    cells_a_side: int

    def read(self, field: Field, steps: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For some of `steps` at a time: those steps, and their values as steps x points."""
        size = self.members.shape[1]
        if size * len(steps) > MOST_VALUES or size > MOST_VALUES_A_STEP:
            raise InputError(
                f"{field.name} has {size * len(steps):,} values in the region, which is past the limit.",
                file=field.path,
            )
        at_once = max(VALUES_AT_ONCE // size, 1)
        for start in range(0, len(steps), at_once):
            batch = steps[start : start + at_once]
            with readable(field.path):
                part = field.variable[(batch, *self.box)]
                if "expver" in part.dims:  # ERA5 and its preliminary months, side by side
                    part = part.mean("expver")
                values = part.to_numpy().reshape(len(batch), size).astype(float)
            known = ~np.isnan(values)
            counts = known @ self.members.T
            sums = np.where(known, values, 0) @ self.members.T
            yield batch, sums / np.where(counts > 0, counts, np.nan)


def choose_points(grid: GridFiles, request: WeatherRequest, days: int) -> Points:
    """Those in the region and a step beyond it."""
    km_outside = request.km_outside(grid.lon.ravel(), grid.lat.ravel()).reshape(grid.lon.shape)
    step_degrees = _step_degrees(grid.lat)
    reach_km = max(KM_A_DEGREE * step_degrees, np.nanmin(km_outside))
    is_near = km_outside <= min(reach_km, STATION_REACH_KM)
    if not is_near.any():
        any_fields = next(iter(grid.fields.values()))
        raise InputError(f"none of its points is within {STATION_REACH_KM} km of the region.", file=any_fields[0].path)
    box = tuple(slice(indices.min(), indices.max() + 1) for indices in np.nonzero(is_near))
    lon, lat = grid.lon[is_near], grid.lat[is_near]

    cells_a_side = 1
    while True:
        centre_lon, centre_lat = request.squares(lon, lat, cells_a_side)
        centres, point_of_member = np.unique((centre_lon + 1j * centre_lat).round(4), return_inverse=True)
        if len(centres) * days <= MOST_POINT_DAYS:
            break
        cells_a_side += 1
    if len(centres) > LEAST_THINNING * len(lon) and len(lon) * days <= MOST_POINT_DAYS:
        point_of_member = np.arange(len(lon))
    else:
        lon, lat = centres.real, centres.imag

    is_member = is_near[box].ravel()
    ones = np.ones(len(point_of_member))
    members = csr_array((ones, (point_of_member, np.flatnonzero(is_member))), shape=(len(lon), len(is_member)))
    return Points(lon, lat, box, members, step_degrees, cells_a_side)


def _step_degrees(lat: np.ndarray) -> float:
    """The usual step in latitude, along whichever axis it changes most."""
    axes = [axis for axis, size in enumerate(lat.shape) if size > 1]
    steps = [np.nanmedian(np.abs(np.diff(lat, axis=axis))) for axis in axes]
    return float(max(steps, default=0))
