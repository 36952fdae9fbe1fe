"""One season's weather and codes, in the cells and at the sites."""

import numpy as np

from firemap.geography.grid import Grid
from firemap.weather.fields import StationWeather
from firemap.weather.fire_weather import Arrays, fire_weather, rain_memory, with_indices
from firemap.weather.interpolation import Method, interpolate
from firemap.weather.sites import nearest
from firemap.weather.variables import MOISTURE_CODES, READINGS, WEATHER


def season_fields(weather: StationWeather, grid: Grid, dates: np.ndarray, state: Arrays) -> tuple[Arrays, Arrays]:
    """Every weather variable as days x cells, and the state after the last day."""
    fields = {name: weather.at(name, dates, weather.cell_places) for name in weather.series}
    if weather.has_codes:
        _, lat = grid.lon_lat
        codes, state_after = fire_weather(fields, dates, lat, state)
        days_with_codes = np.flatnonzero(~np.isnan(codes["dc"][:, 0]))
        if weather.official_codes and days_with_codes.size:
            codes = with_indices(_made_official(codes, weather, grid, dates, state), fields["wind"])
            state_after = {code: codes[code][days_with_codes[-1]] for code in MOISTURE_CODES}
        fields |= codes
    elif "rain" in fields:
        memories, state_after = rain_memory(fields["rain"], state)
        fields |= memories
    else:
        state_after = state
    for name, field in fields.items():  # stand-ins carry the codes through a gap, but are never shown or used
        field[~weather.usable(dates, [name])] = np.nan
    return fields, state_after


class SiteCodes:
    """The FWI System at the sites themselves. A silent site has the weather of those around it."""

    def __init__(self, weather: StationWeather, grid: Grid, dates: np.ndarray, cell_state: Arrays) -> None:
        self.dates = dates
        days = weather.positions(dates)
        self.readings = {}
        for name in READINGS:
            table = weather.series[name].table[days]
            self.readings[name] = np.where(np.isnan(table), weather.at(name, dates, weather.site_places), table)
        self.official = {code: table[days] for code, table in weather.official_codes.items()}
        _, self.lat = grid.to_degrees(*weather.sites.xy.T)
        nearest_cell = nearest(weather.cell_places.xy, weather.sites.xy)
        self.start = {code: values[nearest_cell] for code, values in cell_state.items()}

    def computed(self) -> Arrays:
        """From the readings alone."""
        codes, _ = self._run(slice(None), self.start)
        return codes

    def followed(self) -> Arrays:
        """The agency's own on the days that it gives them, and carried on from those."""
        if not self.official:
            return self.computed()
        is_given = np.any([~np.isnan(table).all(axis=1) for table in self.official.values()], axis=0)
        codes = {code: np.full((len(self.dates), len(self.lat)), np.nan) for code in MOISTURE_CODES}
        state = self.start
        first = 0
        for last in np.union1d(np.flatnonzero(is_given), [len(self.dates) - 1]):
            days = slice(first, last + 1)
            computed, state = self._run(days, state)
            for code, official in self.official.items():
                codes[code][days] = np.where(np.isnan(official[days]), computed[code], official[days])
                state[code] = np.where(np.isnan(official[last]), state[code], official[last])
            first = last + 1
        return with_indices(codes, self.readings["wind"])

    def _run(self, days: slice, state: Arrays) -> tuple[Arrays, Arrays]:
        readings = {name: table[days] for name, table in self.readings.items()}
        return fire_weather(readings, self.dates[days], self.lat, state)


def _made_official(codes: Arrays, weather: StationWeather, grid: Grid, dates: np.ndarray, state: Arrays) -> Arrays:
    """The cells' moisture codes, moved by as much as the stations' official ones differ from ours."""
    sites = SiteCodes(weather, grid, dates, state)
    computed = sites.computed()
    followed = sites.followed()
    moved = {}
    for code in MOISTURE_CODES:
        is_station = weather.sites.trained | ~np.isnan(sites.official[code]).all(axis=0)
        difference = (followed[code] - computed[code])[:, is_station]
        shift = interpolate(difference, weather.site_places[is_station], weather.cell_places, Method())
        highest = WEATHER["ffmc"].highest if code == "ffmc" else None  # the other two have no top to their scale
        moved[code] = (codes[code] + shift).clip(0, highest)
    return moved
