"""Fitting large-fire potential on some of a study's seasons, and running it through all of them."""

from functools import cached_property

import numpy as np

from firemap.analyses.large_fires.fitting.history import History, learned_days
from firemap.analyses.large_fires.models import surroundings
from firemap.analyses.large_fires.models.growth import Expected, Growth, TrainingFires, Weather, fit_growth
from firemap.analyses.large_fires.models.memory import Memory, ReportedFires
from firemap.analyses.large_fires.models.potential import Chances, Evidence, Potential
from firemap.analyses.large_fires.models.whole import LargeFireModel
from firemap.names import REGION


class Training:
    """It learns how fires grow at once. It is then shown each season's maps in turn, and learns the rest from those."""

    def __init__(self, history: History, seasons: list[int]) -> None:
        self.history = history
        self.calendar = history.record.calendar
        self.seasons = seasons
        self._is_learned_day = learned_days(self.calendar, seasons) & history.has_map
        self._fire_season = self.calendar.season[history.fire_day]
        self._is_learned_fire = self._is_learned_day[history.fire_day] & ~np.isnan(history.fires.is_large)
        self._surroundings = {season: self._surroundings_without(season) for season in self.calendar.used}
        self._expected_by_season: list[Expected] = []

    @property
    def large_fires(self) -> int:
        """Those that it learns from."""
        return int(self.history.fires.is_large[self._is_learned_fire].sum())

    def _surroundings_without(self, season: int | None) -> np.ndarray:
        """A season's own fires must not vouch for their places."""
        fires = self.history.fires
        is_used = self._is_learned_fire & (self._fire_season != season)
        return surroundings.log_ratio(self.history.record.land.grid, fires.cell[is_used], fires.is_large[is_used] == 1)

    def _at_fires(self, by_season: dict[int, np.ndarray]) -> np.ndarray:
        """From each season's values by cell."""
        season_number = np.searchsorted(list(by_season), self._fire_season)
        return np.array(list(by_season.values()))[season_number, self.history.fires.cell]

    @cached_property
    def _growth(self) -> Growth:
        history = self.history
        is_learned = self._is_learned_fire
        fires = TrainingFires(
            is_large=history.fires.is_large[is_learned],
            cause=history.fires.cause[is_learned],
            cell=history.fires.cell[is_learned],
            weather={name: values[is_learned] for name, values in history.fire_weather.items()},
            surroundings=self._at_fires(self._surroundings)[is_learned],
        )
        return fit_growth(fires, len(history.record.causes), history.layers)

    @cached_property
    def _place_effects(self) -> dict[int, np.ndarray]:
        return {season: self._growth.place_effect(around) for season, around in self._surroundings.items()}

    @cached_property
    def _chance_by_fire(self) -> np.ndarray:
        history = self.history
        return self._growth.chance(history.fires.cause, self._at_fires(self._place_effects), history.fire_weather)

    def add_season(self, season: int, chance_of_fire: np.ndarray, weather: Weather) -> None:
        place_effect = np.tile(self._place_effects[season], (len(chance_of_fire), 1))
        self._expected_by_season.append(
            self._growth.expected(chance_of_fire, weather, place_effect, self.history.membership)
        )

    @cached_property
    def _expected(self) -> Expected:
        by_field = zip(*self._expected_by_season, strict=True)
        return Expected(*(np.concatenate(by_season, axis=-2) for by_season in by_field))

    @cached_property
    def outcomes(self) -> tuple[np.ndarray, np.ndarray]:
        """Of the zones and of the region, on the days that it learns from. A fire with no size counts by its chance."""
        is_large = self.history.fires.is_large
        in_zones, in_region = self.history.outcomes(np.where(np.isnan(is_large), self._chance_by_fire, is_large))
        is_learned = self._is_learned_day[:, None]
        return np.where(is_learned, in_zones, np.nan), np.where(is_learned, in_region, np.nan)

    def _memory_of(self, seasons: list[int]) -> Memory:
        history = self.history
        is_remembered_day = np.isin(self.calendar.season, seasons)
        # Without its day's weather, nothing can be said of what was to be expected of a fire.
        is_large = np.where(history.has_map[history.fire_day], history.fires.is_large, np.nan)
        fires = ReportedFires(history.fires.reported, history.fire_zone, is_large, self._chance_by_fire)
        remembered = ReportedFires(*(values[is_remembered_day[history.fire_day]] for values in fires))
        is_unreported = is_remembered_day[:, None] & ~history.record.known
        return Memory.of(remembered, self.calendar.dates, np.where(is_unreported, self._expected.fires, 0))

    @cached_property
    def model(self) -> LargeFireModel:
        dates = self.calendar.dates
        is_recorded = self.history.cells_by_zone > 0
        memory = self._memory_of(self.seasons)
        recent_fires = memory.recent_fires(dates, len(is_recorded))
        in_zones, in_region = Evidence.of_zones_and_region(dates, self._expected, recent_fires, memory)
        zone_outcomes, region_outcomes = self.outcomes
        return LargeFireModel(
            growth=self._growth,
            place_effect=self._growth.place_effect(self._surroundings_without(None)),
            of_zones=Potential.fit(in_zones, zone_outcomes),
            of_region=Potential.fit(in_region, region_outcomes),
            memory=memory.lasting_after(self.calendar.days_of(max(self.seasons))[-1]),
            is_recorded=is_recorded,
            has_zones=np.array(self.history.record.land.zone_names != [REGION]),
        )

    def chances(self) -> Chances:
        """For each of the study's days, from its weather and what was known of earlier fires on its morning."""
        dates = self.calendar.dates
        memory = self._memory_of(self.calendar.used)
        recent_fires = memory.recent_fires(dates, len(self.model.is_recorded))
        return self.model.predict(dates, self._expected, recent_fires, memory)


def show_seasons(history: History, trainings: list[Training]) -> None:
    """Each season's maps and weather are read once, for all the `trainings`."""
    calendar = history.record.calendar
    land = history.record.land
    for season in calendar.used:
        has_map = history.has_map[calendar.span(season), None] & land.covered
        chance_of_fire = np.zeros((len(history.record.causes), *has_map.shape), np.float32)
        if has_map.any():
            np.copyto(chance_of_fire, history.chance_of_fire(season), where=has_map)
        weather = history.weather.fields(season, history.variables)
        for training in trainings:
            training.add_season(season, chance_of_fire, weather)
