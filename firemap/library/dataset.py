"""A study's days as a lazy xarray Dataset. Each dask chunk reads one stored chunk of days."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import dask.array as da
import numpy as np
import xarray as xr
from dask.base import tokenize

from firemap.analyses.occurrence.naming import model_name
from firemap.analyses.occurrence.results import days
from firemap.exports import netcdf
from firemap.exports.gridding import GRID_MAPPING, NO_CELL, CellRaster, Cube, Variable, Variables, cell_raster
from firemap.library.mapped import column_of, mapped_days, periods, spans_by_chunk
from firemap.names import ALL
from firemap.store.mapped_days import latest_day
from firemap.store.results import Results
from firemap.ui import text

Read = Callable[[slice], np.ndarray]  # from a span of days to days x cells
DIMENSIONS = ("date", "y", "x")


@dataclass(frozen=True)
class _LazyMaps:
    results: Results
    raster: CellRaster
    spans: list[slice]

    def array(self, read: Read, *what: str) -> da.Array:
        """`what` tells it from the other arrays of these results."""
        name = f"firemap-{tokenize(str(self.results.contents.absolute()), what)}"
        tasks = {(name, number, 0, 0): (partial(self._images, read, span),) for number, span in enumerate(self.spans)}
        rows, columns = self.raster.shape
        chunks = (tuple(span.stop - span.start for span in self.spans), (rows,), (columns,))
        return da.Array(tasks, name, chunks, meta=np.empty((0, 0, 0), np.float32))

    def _images(self, read: Read, span: slice) -> np.ndarray:
        return self.raster.image(read(span).astype(np.float32, copy=False))

    def of_model(self, model: str, cause: str) -> da.Array:
        return self.array(partial(self.results.probability, model, cause), "model", model, cause)

    def of_fires(self, cause: str) -> da.Array:
        return self.array(partial(days.fire_counts, self.results, cause=cause), "fires", cause)

    def of_weather(self, name: str) -> da.Array:
        return self.array(partial(days.weather_values, self.results, name), "weather", name)


def dataset(results: Results) -> xr.Dataset:
    shown_days = mapped_days(results)
    raster = cell_raster(results.built)
    coordinates = _by_day(results, shown_days) | raster.coordinates() | _by_square(results, raster)
    coordinates["cause"] = Variable(("cause",), np.array(results.cause_choices, object), {})
    maps = _LazyMaps(results, raster, spans_by_chunk(results, shown_days))

    whole = Cube(_variables(maps, taken=list(coordinates)), coordinates, _attributes(results)).to_xarray()
    whole["date"].encoding = dict(netcdf.DATE_ENCODING)
    for variable in whole.data_vars.values():
        variable.attrs["grid_mapping"] = GRID_MAPPING
        variable.encoding["zlib"] = True
    for name in ("x", "y", "lat", "lon"):
        whole[name].encoding["_FillValue"] = None  # by the CF conventions, a coordinate has no gaps
    return whole


def _variables(maps: _LazyMaps, taken: list[str]) -> Variables:
    results = maps.results

    def by_cause(array_of: Callable[[str], da.Array], attrs: dict[str, str]) -> Variable:
        return Variable(("cause", *DIMENSIONS), da.stack([array_of(cause) for cause in results.cause_choices]), attrs)

    default = results.occurrence.default_model
    variables = {
        "probability": Variable(DIMENSIONS, maps.of_model(default, ALL), _about_chance(default)),
        "fires": by_cause(maps.of_fires, {"long_name": "Fires that started", "units": "1"}),
    }
    for model in results.models:
        name = column_of(model, [*taken, *variables])
        variables[name] = by_cause(partial(maps.of_model, model), _about_chance(model))
    for name in days.weather_variables(results):
        variables[name] = Variable(DIMENSIONS, maps.of_weather(name), netcdf.weather_attrs(name))
    return variables


def _about_chance(model: str) -> dict[str, str]:
    return {"long_name": f"{model_name(model)}: chance of at least one fire", "units": "1", "model": model}


def _by_day(results: Results, shown_days: np.ndarray) -> Variables:
    about_dates = {"standard_name": "time", "axis": "T", "comment": netcdf.LOCAL_DAYS}
    return {
        "date": Variable(("date",), results.dates[shown_days].astype("datetime64[s]"), about_dates),
        "season": Variable(("date",), results.season[shown_days], {}),
        "period": Variable(("date",), periods(results, shown_days), {"long_name": "training, test or forecast"}),
    }


def _by_square(results: Results, raster: CellRaster) -> Variables:
    zone = np.where(raster.cell == NO_CELL, "", results.table("cells")["zone"].to_numpy(object)[raster.cell])
    return {
        "cell": Variable(("y", "x"), raster.cell.astype(np.int32), {"comment": f"{NO_CELL} outside the region"}),
        "zone": Variable(("y", "x"), zone, {"comment": "empty outside the region"}),
    }


def _attributes(results: Results) -> dict[str, Any]:
    attributes = {
        "Conventions": netcdf.CONVENTIONS,
        "source": netcdf.SOURCE,
        "title": results.name,
        "references": text.credit(results.study),
        "latest_day": str(results.dates[latest_day(results)]),
        "issued": results.forecast.issued if results.forecast else "",
        "warning": "Simulated data, not a real forecast." if results.study["simulated"] else "",
    }
    return {name: value for name, value in attributes.items() if value}
