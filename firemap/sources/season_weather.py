"""Each season's weather in the cells, kept as a stage so that only the seasons in use are in memory."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from firemap.sources.reading import Record
from firemap.store.stages import Arrays, Stages, load, prefixed, section
from firemap.threads import in_parallel
from firemap.weather import start_up
from firemap.weather.seasons import SiteCodes, season_fields
from firemap.weather.variables import may_be_rounded

MOST_CELL_DAYS_AT_ONCE = 12_000_000  # of weather being worked out, at about 200 bytes each
# The starts of the names of stored arrays
STATE = "state_"
BEFORE = "before_"
AFTER = "after_"


class SeasonWeather:
    """Every weather variable as days x cells, season by season."""

    def __init__(
        self, sources: Record, stages: Stages, report: Callable[[str], None], carried: Arrays | None = None
    ) -> None:
        """`carried` has the moisture codes after the season before the calendar's first."""
        self.sources = sources
        self.files: dict[int, Path] = {}
        self.state: Arrays = {}  # after the last day with weather
        self.starts: dict[int, Arrays] = {}  # by season: the state before its first day
        self.carried: dict[int, Arrays] = {}  # by season: what the next one follows on from
        weather = sources.weather
        calendar = sources.calendar
        if not weather:
            return
        if calendar.year_round:
            first = calendar.seasons[0]
            start = carried or self._start_up(stages, [first], {})[first]
            self._run_in_turn(stages, report, start)
        else:
            self.starts = self._start_up(stages, calendar.used, carried or {})
            self._run_side_by_side(stages, report)
        for season in self.files:
            dates = calendar.days_of(season)
            usable = weather.usable(dates, weather.variables)
            if usable.any():
                self.state = self._state_after(season) | {"date": dates[usable][-1:]}

    def _start_up(self, stages: Stages, seasons: list[int], carried: Arrays) -> dict[int, Arrays]:
        """By season, the codes that it starts from."""
        weather = self.sources.weather
        settings = self.sources.study.weather
        grid = self.sources.land.grid
        assert weather
        assert settings
        if not weather.has_codes:
            return {season: {} for season in seasons}
        if settings.start_codes:
            fixed = {code: np.full(len(grid), start) for code, start in settings.start_codes}
            return dict.fromkeys(seasons, fixed)
        days = [self.sources.calendar.days_of(season) for season in seasons]

        def compute() -> Arrays:
            spun_up = start_up.spin_up(weather, grid, days, settings, carried)
            return prefixed(BEFORE, start_up.at_cells(spun_up.before, weather, grid)) | prefixed(AFTER, spun_up.after)

        inputs = [self._inputs(weather.dates), weather.training, days, settings.winter_rain_mm, carried]
        arrays = load(stages.run("start_up", inputs, compute))
        self.carried |= _by_season(section(AFTER, arrays), seasons)
        return _by_season(section(BEFORE, arrays), seasons)

    def _run_in_turn(self, stages: Stages, report: Callable[[str], None], state: Arrays) -> None:
        for season in self.sources.calendar.seasons:
            report(f"Weather for {season}")
            self.starts[season] = state
            self.files[season] = self._stage(stages, season, state)
            state = self._state_after(season)
            self.carried[season] = state

    def _run_side_by_side(self, stages: Stages, report: Callable[[str], None]) -> None:
        calendar = self.sources.calendar
        stages.ahead("Weather", self._stage, [(stages, season, state) for season, state in self.starts.items()])

        def stage(season: int) -> Path:
            report(f"Weather for {season}")
            return self._stage(stages, season, self.starts[season])

        at_once = MOST_CELL_DAYS_AT_ONCE // (calendar.longest_season * len(self.sources.land.grid))
        self.files = dict(zip(calendar.used, in_parallel(stage, calendar.used, at_once), strict=True))

    def _state_after(self, season: int) -> Arrays:
        with np.load(self.files[season]) as file:
            return {name.removeprefix(STATE): file[name] for name in file.files if name.startswith(STATE)}

    def _inputs(self, dates: np.ndarray) -> list[object]:
        """All that the weather of these days rests on."""
        weather = self.sources.weather
        grid = self.sources.land.grid
        assert weather
        days = weather.positions(dates)
        readings = {
            name: (series.table[days], series.missing[days], series.method) for name, series in weather.series.items()
        }
        codes = {code: table[days] for code, table in weather.official_codes.items()}
        places = [vars(weather.site_places), vars(weather.cell_places), weather.sites.trained, grid.lon_lat]
        return [readings, codes, places, dates]

    def _stage(self, stages: Stages, season: int, state: Arrays) -> Path:
        dates = self.sources.calendar.days_of(season)
        return stages.run("weather", [self._inputs(dates), state], partial(self._compute, dates, state))

    def _compute(self, dates: np.ndarray, state: Arrays) -> Arrays:
        assert self.sources.weather
        fields, state = season_fields(self.sources.weather, self.sources.land.grid, dates, state)
        # Half precision is far finer than any interpolation between stations.
        stored = {
            name: field.astype(np.float16 if may_be_rounded(name) else np.float32) for name, field in fields.items()
        }
        return stored | prefixed(STATE, state)

    def site_codes(self, stages: Stages, season: int) -> Arrays:
        """The FWI System's codes at the sites, as the season's days x sites."""
        weather = self.sources.weather
        dates = self.sources.calendar.days_of(season)
        state = self.starts[season]
        assert weather

        def compute() -> Arrays:
            return SiteCodes(weather, self.sources.land.grid, dates, state).followed()

        return load(stages.run("site_codes", [self._inputs(dates), state], compute))

    def fields(self, season: int, names: list[str]) -> Arrays:
        return load(self.files[season], names) if names else {}

    def at(self, day: np.ndarray, cell: np.ndarray) -> Arrays:
        """Every weather variable on some of the calendar's cell-days."""
        calendar = self.sources.calendar
        names = self.sources.weather.variables if self.sources.weather else []
        values = {name: np.full(len(day), np.nan) for name in names}
        for season in calendar.used:
            in_season = calendar.season[day] == season
            day_of_season = calendar.day_of_season[day[in_season]]
            for name, field in self.fields(season, names).items():
                values[name][in_season] = field[day_of_season, cell[in_season]]
        return values


def _by_season(arrays: Arrays, seasons: list[int]) -> dict[int, Arrays]:
    """From arrays whose first axis is `seasons`."""
    by_season = {}
    for number, season in enumerate(seasons):
        by_season[season] = {name: values[number] for name, values in arrays.items()}
    return by_season
