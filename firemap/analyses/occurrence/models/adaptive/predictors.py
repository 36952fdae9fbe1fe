"""A season's days in order, each with all that was known of it on its own morning or an earlier one."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr

from firemap.analyses.occurrence.models.adaptive import background, memory
from firemap.analyses.occurrence.models.additive import weather_of
from firemap.analyses.occurrence.models.base import Arrays
from firemap.names import Reason
from firemap.weather.variables import reason_of

# Today's value is set against its mean over about so many days before.
CHANGES = (("temp", 1), ("temp", 7), ("rh", 1), ("wind", 1), ("rain", 1), ("ffmc", 1))
LONGEST_GAP = 40  # after so many days with no records, more make no difference
SATURDAY = 5


def starting_predictors(has_other_weather: bool) -> list[int]:
    """Those that add up to the starting logit: the cell's record, and the effects of place, season and weather."""
    effects = 6 if has_other_weather else 5
    return [memory.RECORD, *range(len(memory.REASONS), len(memory.REASONS) + effects)]


@dataclass(frozen=True)
class Day:
    predictors: np.ndarray  # x cells
    unreported: int


def reasons(cube: xr.Dataset) -> np.ndarray:
    """What each predictor speaks of."""
    weather = list(weather_of(cube))
    return np.array(
        [
            *memory.REASONS,
            *(Reason.PLACE, Reason.SEASON, *background.kinds_in(cube)),
            *map(reason_of, [*weather, *(name for name, _ in CHANGES if name in weather)]),
            *[Reason.PLACE] * cube.sizes["feature"],
            *(Reason.SEASON, *[Reason.CALENDAR] * 3, Reason.REGION, Reason.REGION),
        ]
    )


class Walk:
    def __init__(self, fitted: Arrays, cube: xr.Dataset, reported: np.ndarray, state: Arrays) -> None:
        """`reported` has the fires by the day on which they became known."""
        self.fitted, self.cube, self.reported = fitted, cube, reported
        self.memory, self.weather = memory.Memory(cube, state), weather_of(cube)
        self.changes = [(name, days) for name, days in CHANGES if name in self.weather]
        follows = bool(state) and self.memory.morning.date == cube["date"].values[0]
        self.lately = state["lately"] if follows else np.zeros((len(self.changes), 2, cube.sizes["cell"]), np.float32)

    @property
    def state(self) -> Arrays:
        return self.memory.state | {"lately": self.lately}

    def days(self, mornings: np.ndarray) -> Iterator[tuple[int, list[Day]]]:
        """Each day that has weather, as seen from each of `mornings`: views x days of day numbers, or -1 for none."""
        cube, fitted, static = self.cube, self.fitted, self.cube["static"].values
        dates, day_of_season = cube["date"].values.astype("datetime64[D]"), cube["day_of_season"].values
        weekday, holiday = pd.DatetimeIndex(dates).day_of_week.to_numpy(), cube["holiday"].values
        days_off = (holiday | (weekday >= SATURDAY)).tolist()
        effects, place = (
            background.weather_effects(fitted, cube, background.kinds_of_weather(fitted)),
            fitted["cell_effect"].astype(np.float32),
        )
        last_use = {morning: day for day, wanted in enumerate(mornings.T.tolist()) for morning in wanted}
        kept: dict[int, memory.Morning] = {}
        for day, (date, at, day_off) in enumerate(zip(dates, day_of_season.tolist(), days_off, strict=True)):
            kept = {number: morning for number, morning in kept.items() if last_use.get(number, -1) >= day}
            kept[day] = self.memory.morning
            by_kind = effects[:, day]
            season, today = np.full_like(place, fitted["day_effect"][at]), [v[day] for v in self.weather.values()]
            if has_weather := not any(np.isnan(values[0]) for values in today):
                common = np.array([place, season, *by_kind, *today, *self._changes(day), *static], np.float32)
                views = []
                for morning in mornings[:, day][mornings[:, day] >= 0].tolist():
                    unreported = kept[morning].unreported + day - morning
                    gap = min(unreported, LONGEST_GAP)
                    numbers = np.array([at, weekday[day], holiday[day], day_off, np.log1p(gap), 1 / (1 + gap)], "f4")
                    history = self.memory.predictors(kept[morning], date, at, day_off)
                    everywhere = np.broadcast_to(numbers[:, None], (len(numbers), len(place)))
                    views.append(Day(np.concatenate([history, common, everywhere]), unreported))
                yield day, views
            # Fires count towards the memory even on a day with no weather, against the usual for the date.
            weather = by_kind.sum(axis=0) if has_weather else np.float32(fitted["usual_weather"][at])
            self.memory.add(date, at, day_off, self.reported[day], np.exp(place + season + weather))

    def _changes(self, day: int) -> list[np.ndarray]:
        changes, self.lately = [], self.lately.copy()
        for (name, days), (total, weight) in zip(self.changes, self.lately, strict=True):
            today, fading = self.weather[name][day], np.float32(np.exp(-1 / days))
            changes.append(today - total / weight if weight[0] else np.zeros_like(today))
            total[:], weight[:] = total * fading + today, weight * fading + 1
        return changes
