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
from firemap.weather.variables import EXTRA

MOST_CELL_DAYS_AT_ONCE = 12_000_000  # of weather being worked out, at about 200 bytes each
STATE, BEFORE, AFTER = "state_", "before_", "after_"


class Fields:
    def __init__(
        self, sources: Record, stages: Stages, report: Callable[[str], None], carried: Arrays | None = None
    ) -> None:
        """`carried` has the moisture codes after the season before the calendar's first."""
        self.sources = sources
        self.files: dict[int, Path] = {}
        self.state: Arrays = {}  # after the last day with weather
        self.starts: dict[int, Arrays] = {}  # by season: the state before its first day
        self.carried: dict[int, Arrays] = {}  # by season: what the next one follows on from
        weather, calendar = sources.weather, sources.calendar
        if not weather:
            return
        if calendar.year_round:
            self._run_in_turn(
                stages, report, carried or self._start_up(stages, calendar.seasons[:1], {})[calendar.seasons[0]]
            )
        else:
            self.starts = self._start_up(stages, calendar.used, carried or {})
            self._run_side_by_side(stages, report)
        for season in self.files:
            dates = calendar.days_of(season)
            if (usable := weather.usable(dates, weather.variables)).any():
                self.state = self._state_after(season) | {"date": dates[usable][-1:]}

    def _start_up(self, stages: Stages, seasons: list[int], carried: Arrays) -> dict[int, Arrays]:
        weather, spec, grid = self.sources.weather, self.sources.study.weather, self.sources.land.grid
        assert weather
        assert spec
        if not weather.has_codes:
            return {season: {} for season in seasons}
        if spec.start_codes:
            fixed = {code: np.full(len(grid), start) for code, start in spec.start_codes}
            return dict.fromkeys(seasons, fixed)
        days = [self.sources.calendar.days_of(season) for season in seasons]

        def compute() -> Arrays:
            spun_up = start_up.spin_up(weather, grid, days, spec, carried)
            return prefixed(BEFORE, start_up.at_cells(spun_up.before, weather, grid)) | prefixed(AFTER, spun_up.after)

        inputs = [self._inputs(weather.dates), weather.training, days, spec.winter_rain_mm, carried]
        arrays = load(stages.run("start_up", inputs, compute))
        for number, season in enumerate(seasons):
            self.carried[season] = {name: values[number] for name, values in section(AFTER, arrays).items()}
        before = section(BEFORE, arrays)
        return {
            season: {code: values[number] for code, values in before.items()} for number, season in enumerate(seasons)
        }

    def _run_in_turn(self, stages: Stages, report: Callable[[str], None], state: Arrays) -> None:
        for season in self.sources.calendar.seasons:
            report(f"Weather for {season}")
            self.starts[season] = state
            self.files[season] = self._stage(stages, season, state)
            state = self.carried[season] = self._state_after(season)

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
        weather, grid = self.sources.weather, self.sources.land.grid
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
        halves = {
            name: field.astype(np.float32 if name.startswith(EXTRA) else np.float16) for name, field in fields.items()
        }
        return halves | prefixed(STATE, state)

    def site_codes(self, stages: Stages, season: int) -> Arrays:
        """The FWI System's codes at the sites, as the season's days x sites."""
        weather, dates, state = self.sources.weather, self.sources.calendar.days_of(season), self.starts[season]
        assert weather

        def compute() -> Arrays:
            return SiteCodes(weather, self.sources.land.grid, dates, state).followed()

        return load(stages.run("site_codes", [self._inputs(dates), state], compute))

    def fields(self, season: int, names: list[str]) -> Arrays:
        return load(self.files[season], names) if names else {}

    def at(self, day: np.ndarray, cell: np.ndarray) -> Arrays:
        """Every weather variable on some of the calendar's cell-days."""
        calendar, names = self.sources.calendar, self.sources.weather.variables if self.sources.weather else []
        found = {name: np.full(len(day), np.nan) for name in names}
        for season in calendar.used:
            here = calendar.season[day] == season
            for name, field in self.fields(season, names).items():
                found[name][here] = field[calendar.day_of_season[day[here]], cell[here]]
        return found
