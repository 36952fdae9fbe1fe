"""Which of a grid's points a study takes, and reading their values a few times at once."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from firemap.errors import InputError
from firemap.inputs.weather.grid_files import Field, GridFiles, readable
from firemap.inputs.weather.request import Request
from firemap.inputs.weather.rows import STATION_REACH_KM

KM_A_DEGREE = 111
VALUES_AT_ONCE = 10**7
MOST_VALUES = 10**11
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
        if size * len(steps) > MOST_VALUES or size > 10 * VALUES_AT_ONCE:
            raise InputError(
                f"{field.name} has {size * len(steps):,} values in the region, which is past the limit.",
                file=field.path,
            )
        at_once = max(VALUES_AT_ONCE // size, 1)
        for start in range(0, len(steps), at_once):
            some = steps[start : start + at_once]
            with readable(field.path):
                part = field.variable[(some, *self.box)]
                if "expver" in part.dims:  # ERA5 and its preliminary months, side by side
                    part = part.mean("expver")
                values = part.to_numpy().reshape(len(some), size).astype(float)
            known = ~np.isnan(values)
            counts = known @ self.members.T
            yield some, np.where(known, values, 0) @ self.members.T / np.where(counts > 0, counts, np.nan)


def choose_points(grid: GridFiles, request: Request, days: int) -> Points:
    """Those in the region and a step beyond it."""
    km_outside = request.km_outside(grid.lon.ravel(), grid.lat.ravel()).reshape(grid.lon.shape)
    steps = [np.nanmedian(np.abs(np.diff(grid.lat, axis=axis))) for axis, size in enumerate(grid.lat.shape) if size > 1]
    step_degrees = float(max(steps, default=0))
    near = km_outside <= min(max(KM_A_DEGREE * step_degrees, np.nanmin(km_outside)), STATION_REACH_KM)
    if not near.any():
        path = next(iter(grid.fields.values()))[0].path
        raise InputError(f"none of its points is within {STATION_REACH_KM} km of the region.", file=path)
    box = tuple(slice(indices.min(), indices.max() + 1) for indices in np.nonzero(near))
    lon, lat = grid.lon[near], grid.lat[near]

    cells_a_side = 1
    while True:
        centre_lon, centre_lat = request.squares(lon, lat, cells_a_side)
        centres, square = np.unique((centre_lon + 1j * centre_lat).round(4), return_inverse=True)
        if len(centres) * days <= MOST_POINT_DAYS:
            break
        cells_a_side += 1
    if len(centres) > 0.7 * len(lon) and len(lon) * days <= MOST_POINT_DAYS:  # no finer than the cells
        square = np.arange(len(lon))
    else:
        lon, lat = centres.real, centres.imag
    in_box = near[box].ravel()
    members = csr_array((np.ones(len(square)), (square, np.flatnonzero(in_box))), (len(lon), len(in_box)))
    return Points(lon, lat, box, members, step_degrees, cells_a_side)
