"""The results that the Python calls return. Each method loads its libraries only when it is called."""

from __future__ import annotations

import datetime as dt
from typing import TYPE_CHECKING

from firemap.names import ALL
from firemap.store import results as stored

if TYPE_CHECKING:
    import folium
    import geopandas as gpd
    import pandas as pd
    import xarray as xr


class Results(stored.Results):
    """A built study, with any forecasts. `firemap.open_results` opens one.

    It stays the version that was opened. A forecast or a build returns the new one.

    Attributes:
        name: The study's name.
        folder: Where the results are stored.
        models: The models' names, as `model` takes them.
        causes: The causes that have models. `cause` takes one of them, or "all".
        zones: The zones' names.
        test_seasons: The seasons on which models are scored.
        study: The study's settings, with every default filled in.
    """

    def to_xarray(self) -> xr.Dataset:
        """Every day that has a map, on the study's grid, through the last day of the latest forecast.

        No map is read until its values are asked for. Whatever is unknown, or outside the region, is NaN.

        Returns:
            A Dataset of dask arrays by `date`, `y` and `x`, with its CRS in `spatial_ref`. `probability` is the
            default model's chance of at least one fire of any cause. `fires`, and each model under its name, are
            also by `cause`. Each weather variable has its `units`.

        Example:
            ```python
            maps = results.to_xarray()
            maps["gam"].sel(cause="human", date="2026-05-26").max().compute()
            ```
        """
        from firemap.library.dataset import dataset

        return dataset(self.current)

    def to_geodataframe(
        self, date: str | dt.date | None = None, *, model: str | None = None, cause: str = ALL
    ) -> gpd.GeoDataFrame:
        """One day's cells, as squares in the study's CRS.

        Args:
            date: By default, the morning of the latest forecast, or else the last day with a map.
            model: The one whose chance is `probability`. By default, the one that the dashboard opens with.
            cause: One of `causes`, or "all".

        Returns:
            A row per cell, with the columns of the table `day`, then each model's probability and the weather.

        Raises:
            InputError: There is no map for that date, or no such model or cause.
        """
        from firemap.library.cells import day_cells

        return day_cells(self.current, date, model, cause)

    def explore(
        self, date: str | dt.date | None = None, *, model: str | None = None, cause: str = ALL, tiles: str | None = None
    ) -> folium.Map:
        """One day's map in the dashboard's classes, with its legend and that day's fires.

        Args:
            date: By default, the morning of the latest forecast, or else the last day with a map.
            model: By default, the one that the dashboard opens with.
            cause: One of `causes`, or "all".
            tiles: A base map that folium knows, such as "OpenStreetMap". Without one, the map needs no network.

        Returns:
            A folium map. A notebook shows it, and `save("map.html")` writes it.

        Raises:
            InputError: There is no map for that date, or no such model or cause, or it has over 100,000 cells.
        """
        from firemap.library.day_map import day_map

        return day_map(self.current, date, model, cause, tiles)

    def series(
        self,
        town: str | None = None,
        *,
        lat: float | None = None,
        lon: float | None = None,
        cause: str = ALL,
        season: int | None = None,
    ) -> pd.DataFrame:
        """Day by day, the cell in which a town or a position lies.

        Args:
            town: A name that the dashboard's map finds. Letter case and accents do not matter.
            lat: In degrees north (WGS84), in the place of a town.
            lon: In degrees east.
            cause: One of `causes`, or "all".
            season: By default, every season that has maps, through the last day of the latest forecast.

        Returns:
            A row per `date`, with `cell`, `zone`, `period`, the default model's `probability`, the `fires`,
            each model's probability and the weather.

        Raises:
            InputError: The place is outside the region, or the name is that of no town, or of several.
        """
        from firemap.library.cells import cell_series
        from firemap.library.locating import cell_of_place

        return cell_series(self.current, cell_of_place(self.built, town, lat, lon), cause, season)

    def __repr__(self) -> str:
        from firemap.library.display import as_text

        return as_text(self)

    def _repr_html_(self) -> str:
        from firemap.library.display import as_html

        return as_html(self)
