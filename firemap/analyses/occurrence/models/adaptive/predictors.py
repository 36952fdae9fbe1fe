"""A season's days in order, each with all that was known of it on its own morning or an earlier one."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from firemap.analyses.occurrence.models.adaptive import windows
from firemap.analyses.occurrence.models.adaptive.background import Background, kinds_of_weather_in, weather_effects
from firemap.analyses.occurrence.models.adaptive.memory import EVERY_CELL, CalendarDay, Memory, Morning
from firemap.analyses.occurrence.models.adaptive.reports import Reports
from firemap.analyses.occurrence.models.adaptive.state import State
from firemap.analyses.occurrence.models.dataset import weather_of
from firemap.names import DAY_OF_SEASON, Reason
from firemap.seasons import DAY
from firemap.weather.variables import reason_of


class Change(NamedTuple):
    """Today's value of a variable, less its mean over about so many days before."""

    variable: str
    days: int


CHANGES = (
    Change("temp", 1),
    Change("temp", 7),
    Change("rh", 1),
    Change("wind", 1),
    Change("rain", 1),
    Change("ffmc", 1),
)
LONGEST_GAP = 40  # after so many days with no records, more make no difference
NO_MORNING = -1
SATURDAY = 5
# Of `_same_in_every_cell`.
SAME_IN_EVERY_CELL_REASONS = (Reason.SEASON, *[Reason.CALENDAR] * 3, Reason.REGION, Reason.REGION)


def predictor_reasons(cube: xr.Dataset) -> np.ndarray:
    """What each predictor speaks of, in the order that `Walk` gives them."""
    weather = list(weather_of(cube))
    of_background = [Reason.PLACE, Reason.SEASON, *kinds_of_weather_in(cube)]
    of_weather = [reason_of(name) for name in weather]
    of_changes = [reason_of(change.variable) for change in CHANGES if change.variable in weather]
    of_layers = [Reason.PLACE] * cube.sizes["feature"]
    return np.array(
        [*windows.memory_reasons(), *of_background, *of_weather, *of_changes, *of_layers, *SAME_IN_EVERY_CELL_REASONS]
    )


class TermPlaces(NamedTuple):
    """Where a layer, the day of the season or a weather variable enters the predictors."""

    value: int
    background: int  # the background's effect that it is a part of
    changes: list[int]  # from the days before


def term_places(cube: xr.Dataset) -> dict[str, TermPlaces]:
    """By term, in the order that `Walk` gives the predictors."""
    weather = list(weather_of(cube))
    kinds = kinds_of_weather_in(cube)
    changing = [change.variable for change in CHANGES if change.variable in weather]
    place_effect = windows.MEMORY_PREDICTORS
    season_effect = place_effect + 1
    first_kind = season_effect + 1
    first_weather = first_kind + len(kinds)
    first_change = first_weather + len(weather)
    first_layer = first_change + len(changing)

    places = {}
    for place, layer in enumerate(cube["feature"].values, start=first_layer):
        places[str(layer)] = TermPlaces(place, place_effect, [])
    places[DAY_OF_SEASON] = TermPlaces(first_layer + cube.sizes["feature"], season_effect, [])
    for place, name in enumerate(weather, start=first_weather):
        changes = [number for number, variable in enumerate(changing, start=first_change) if variable == name]
        places[name] = TermPlaces(place, first_kind + kinds.index(reason_of(name)), changes)
    return places


def starting_predictors(has_other_weather: bool) -> list[int]:
    """Those that add up to the starting logit: the cell's record, and the effects of place, season and weather."""
    kinds_of_weather = 4 if has_other_weather else 3
    first_effect = windows.MEMORY_PREDICTORS
    return [windows.RECORD, *range(first_effect, first_effect + 2 + kinds_of_weather)]


@dataclass(frozen=True)
class View:
    """A day, as seen from one morning."""

    predictors: np.ndarray  # predictors x cells
    days_unreported: int  # just before the day


class Walk:
    def __init__(self, background: Background, cube: xr.Dataset, reports: Reports, state: State | None) -> None:
        self._background = background
        self._cube = cube
        self._reports = reports
        self._memory = Memory(cube, state, reports.share_by_delay)
        self._weather = weather_of(cube)
        self._changes = [change for change in CHANGES if change.variable in self._weather]
        if state and self._memory.morning.date == cube["date"].values[0]:  # with no winter between
            self._recent_weather = state.recent_weather.copy()
        else:
            self._recent_weather = np.zeros((len(self._changes), 2, cube.sizes["cell"]), np.float32)

    def state(self, level_sums: np.ndarray | None = None) -> State:
        """After the last day."""
        morning = self._memory.morning
        return State(
            date=np.array(morning.date),
            days_unreported=np.array(morning.days_unreported),
            sums=morning.sums,
            by_time_of_year=self._memory.by_time_of_year,
            recent_weather=self._recent_weather,
            level_sums=level_sums,
            expected_lately=self._memory.expected_lately,
        )

    def days(self, mornings: np.ndarray, mixed: np.ndarray | None = None) -> Iterator[tuple[int, list[View]]]:
        """Each day that has weather, as seen from each of `mornings`: views x days of day numbers, or NO_MORNING.

        `mixed` has further mornings in the same form. They give one last view, whose cells are dealt out among them.
        """
        background = self._background
        static = self._cube["static"].values
        effects = weather_effects(background, self._cube, background.kinds_of_weather)
        place_effect = background.cell_effect.astype(np.float32)
        mornings_by_day = mornings.T.tolist()
        every_morning = mornings if mixed is None else np.vstack([mornings, mixed])
        last_use = {morning: number for number, wanted in enumerate(every_morning.T.tolist()) for morning in wanted}
        kept: dict[int, Morning] = {}

        for number, day in enumerate(_calendar_days(self._cube)):
            kept = {morning: known for morning, known in kept.items() if last_use.get(morning, -1) >= number}
            kept[number] = self._memory.morning
            season_effect = np.full_like(place_effect, background.day_effect[day.day_of_season])
            weather = [field[number] for field in self._weather.values()]
            if any(np.isnan(values[0]) for values in weather):
                # Its fires still count towards the memory, against the usual for the date.
                weather_effect = np.float32(background.usual_weather[day.day_of_season])
            else:
                weather_effect = effects[:, number].sum(axis=0)
                today = [self._weather[change.variable][number] for change in self._changes]
                changes = _weather_changes(today, self._recent_weather)
                wanted = [morning for morning in mornings_by_day[number] if morning != NO_MORNING]
                of_day = [place_effect, season_effect, *effects[:, number], *weather, *changes, *static]
                conditions = np.array(of_day, np.float32)
                views = [self._view(day, conditions, kept[morning], number - morning) for morning in wanted]
                if mixed is not None and mixed[0, number] != NO_MORNING:
                    seen_from = [(kept[morning], number - morning) for morning in mixed[:, number].tolist()]
                    views.append(self._mixed_view(day, conditions, seen_from))
                yield number, views
                self._recent_weather = _with_day(today, self._recent_weather, self._changes)
            self._memory.add(day, self._reports.of_day(number), np.exp(place_effect + season_effect + weather_effect))

    def views_ahead(self, cube: xr.Dataset) -> Iterator[View]:
        """A cube `with_scenarios` from the morning that `days` has come to. A view has every scenario's cells."""
        background = self._background
        scenarios = cube.attrs["scenarios"]
        cells = cube["cell"].values

        def by_day(table: np.ndarray) -> np.ndarray:
            """From predictors x (scenarios, days) x cells to days x predictors x (scenarios, cells)."""
            table = table.reshape(len(table), scenarios, -1, len(cells))
            return table.transpose(2, 0, 1, 3).reshape(table.shape[2], len(table), scenarios * len(cells))

        effects = by_day(weather_effects(background, cube, background.kinds_of_weather))
        weather = by_day(cube["weather"].values)
        changing = [list(self._weather).index(change.variable) for change in self._changes]
        static = np.tile(cube["static"].values, scenarios)
        place_effect = np.tile(background.cell_effect[cells], scenarios)
        recent_weather = np.tile(self._recent_weather[..., cells], scenarios)
        known = self._memory.morning
        for day, day_effects, day_weather in zip(_calendar_days(cube), effects, weather, strict=False):
            season_effect = np.full_like(place_effect, background.day_effect[day.day_of_season])
            today = list(day_weather[changing])
            changes = _weather_changes(today, recent_weather)
            conditions = np.array(
                [place_effect, season_effect, *day_effects, *day_weather, *changes, *static], np.float32
            )
            days_ahead = max(int((day.date - cube["date"].values[0].astype("M8[D]")) / DAY), 0)
            yield self._view(day, conditions, known, days_ahead, cells)
            recent_weather = _with_day(today, recent_weather, self._changes)

    def _view(
        self,
        day: CalendarDay,
        conditions: np.ndarray,
        known: Morning,
        days_ahead: int,
        cells: np.ndarray | slice = EVERY_CELL,
    ) -> View:
        days_unreported = known.days_unreported + days_ahead
        numbers = _same_in_every_cell(day, days_unreported)
        everywhere = np.broadcast_to(numbers[:, None], (len(numbers), conditions.shape[1]))
        of_memory = self._memory.predictors(known, day, cells)
        of_memory = np.tile(of_memory, conditions.shape[1] // of_memory.shape[1])  # for each scenario
        return View(np.concatenate([of_memory, conditions, everywhere]), days_unreported)

    def _mixed_view(self, day: CalendarDay, conditions: np.ndarray, seen_from: list[tuple[Morning, int]]) -> View:
        """`seen_from` has mornings, each with the days from it to `day`. The cells take them in turn."""
        sums = np.empty_like(self._memory.morning.sums)
        of_day = np.empty((len(SAME_IN_EVERY_CELL_REASONS), conditions.shape[1]), np.float32)
        gaps = []
        for turn, (known, days_ahead) in enumerate(seen_from):
            cells = slice(turn, None, len(seen_from))
            gaps.append(known.days_unreported + days_ahead)
            sums[..., cells] = replace(known, sums=known.sums[..., cells]).sums_on(day.date)
            of_day[:, cells] = _same_in_every_cell(day, gaps[-1])[:, None]
        mixed = Morning(day.date, sums, min(gaps))
        return View(np.concatenate([self._memory.predictors(mixed, day), conditions, of_day]), mixed.days_unreported)


def _weather_changes(today: list[np.ndarray], recent_weather: np.ndarray) -> list[np.ndarray]:
    """`recent_weather` is as in `State`."""
    changes = []
    for values, (total, weight) in zip(today, recent_weather, strict=True):
        has_earlier_days = weight[0] > 0
        changes.append(values - total / weight if has_earlier_days else np.zeros_like(values))
    return changes


def _with_day(today: list[np.ndarray], recent_weather: np.ndarray, changes: list[Change]) -> np.ndarray:
    """The fading means, with a day added."""
    fading = np.array([np.exp(-1 / change.days) for change in changes], np.float32)
    added = recent_weather * fading[:, None, None]
    for values, (total, weight) in zip(today, added, strict=True):
        total += values
        weight += 1
    return added


def _calendar_days(cube: xr.Dataset) -> Iterator[CalendarDay]:
    dates = cube["date"].values.astype("datetime64[D]")
    days_of_season = cube["day_of_season"].values.tolist()
    weekdays = pd.DatetimeIndex(dates).day_of_week.tolist()
    holidays = cube["holiday"].values.tolist()
    for date, day_of_season, weekday, is_holiday in zip(dates, days_of_season, weekdays, holidays, strict=True):
        yield CalendarDay(date, day_of_season, weekday, is_holiday, is_day_off=is_holiday or weekday >= SATURDAY)


def _same_in_every_cell(day: CalendarDay, days_unreported: int) -> np.ndarray:
    gap = min(days_unreported, LONGEST_GAP)
    numbers = [day.day_of_season, day.weekday, day.is_holiday, day.is_day_off, np.log1p(gap), 1 / (1 + gap)]
    return np.array(numbers, np.float32)
