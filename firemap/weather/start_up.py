"""The moisture codes that each season starts from.

They are carried on through all the weather between the seasons. Across a stretch with none, the Drought Code is
overwintered. This is worked out at a few hundred of the cells, so that no season has to wait for the one before.
"""

from dataclasses import dataclass

import numpy as np

from firemap.geography.grid import Grid
from firemap.inputs.audit import Audit
from firemap.seasons import Calendar
from firemap.study import Weather
from firemap.weather.fields import StationWeather
from firemap.weather.fire_weather import Arrays, fire_weather, overwintered, start_up_codes
from firemap.weather.interpolation import Method, interpolate
from firemap.weather.planning import days_before
from firemap.weather.variables import MOISTURE_CODES, READINGS

MOST_PROBES = 400
FEWEST_PROBES = 40
SHORTEST_WINTER_DAYS = 30  # the codes simply wait through a shorter stretch with no weather
LEAST_WINTER_MEASURED = 0.8
USUAL_RAIN = "usual_rain"  # mm a day in training, which is carried along with the codes


@dataclass(frozen=True)
class SpunUp:
    """Each array is seasons x probes."""

    before: Arrays  # the codes before each season's first day
    after: Arrays  # and on its last, with USUAL_RAIN


def probes(grid: Grid) -> np.ndarray:
    """Every cell of a small region, or else those of every few rows and columns."""
    step = int(np.ceil(np.sqrt(len(grid) / MOST_PROBES)))
    chosen = np.flatnonzero((grid.row % step == 0) & (grid.column % step == 0))
    if len(chosen) >= FEWEST_PROBES:
        return chosen
    return np.arange(0, len(grid), len(grid) // MOST_PROBES + 1)


def spin_up(
    weather: StationWeather, grid: Grid, seasons: list[np.ndarray], settings: Weather, carried: Arrays
) -> SpunUp:
    """`seasons` has the days of each. `carried` is an earlier `after`, of the day before the weather's first."""
    cells = probes(grid)
    dates = weather.dates[weather.dates <= seasons[-1][-1]]
    readings = {name: weather.at(name, dates, weather.cell_places[cells]) for name in READINGS}
    usual_rain = carried.get(USUAL_RAIN)
    if usual_rain is None:
        measured = weather.training & ~weather.series["rain"].missing
        usual_rain = weather.at("rain", weather.dates[measured], weather.cell_places[cells]).mean(axis=0)

    _, lat = grid.lon_lat
    daily = _DailyCodes(len(dates), len(cells))
    state = start_up_codes(len(cells)) | {code: carried[code] for code in MOISTURE_CODES if code in carried}
    has_history = "dc" in carried
    has_weather = ~np.any([np.isnan(field[:, 0]) for field in readings.values()], axis=0)
    gap_start = 0
    for stretch in _stretches(has_weather):
        gap = slice(gap_start, stretch.start)
        last_state = state
        if has_history and gap.stop - gap.start >= SHORTEST_WINTER_DAYS:
            state = overwintered(state["dc"], _winter_rain(readings["rain"][gap], usual_rain, settings))
        daily.wait(gap, last_state, next_start=state)

        in_stretch = {name: field[stretch] for name, field in readings.items()}
        computed, state_after = fire_weather(in_stretch, dates[stretch], lat[cells], state)
        daily.follow(stretch, state, computed)
        state = state_after
        has_history = True
        gap_start = stretch.stop
    daily.wait(slice(gap_start, None), state, next_start=state)

    first_days = weather.positions(np.array([days[0] for days in seasons]))
    last_days = weather.positions(np.array([days[-1] for days in seasons]))
    before = {code: daily.before[code][first_days] for code in MOISTURE_CODES}
    after = {code: daily.after[code][last_days] for code in MOISTURE_CODES}
    return SpunUp(before, after | {USUAL_RAIN: np.tile(usual_rain, (len(seasons), 1))})


class _DailyCodes:
    """The moisture codes before and after each day, as days x probes."""

    def __init__(self, days: int, places: int) -> None:
        self.before = {code: np.full((days, places), np.nan) for code in MOISTURE_CODES}
        self.after = {code: np.full((days, places), np.nan) for code in MOISTURE_CODES}

    def wait(self, gap: slice, last_state: Arrays, next_start: Arrays) -> None:
        """A season that ends in a gap keeps the last codes. One that starts in it takes those of the next weather."""
        for code in MOISTURE_CODES:
            self.before[code][gap] = next_start[code]
            self.after[code][gap] = last_state[code]

    def follow(self, stretch: slice, start: Arrays, computed: Arrays) -> None:
        for code in MOISTURE_CODES:
            after = _waiting(computed[code])
            self.after[code][stretch] = after
            self.before[code][stretch.start] = start[code]
            self.before[code][stretch.start + 1 : stretch.stop] = after[:-1]


def at_cells(codes: Arrays, weather: StationWeather, grid: Grid) -> Arrays:
    """From seasons x probes to seasons x cells."""
    cells = weather.cell_places
    return {code: interpolate(values, cells[probes(grid)], cells, Method("grid")) for code, values in codes.items()}


def _stretches(has_weather: np.ndarray) -> list[slice]:
    """Of days with weather, each with no gap in it as long as a winter."""
    days = np.flatnonzero(has_weather)
    parts = np.split(days, np.flatnonzero(np.diff(days) > SHORTEST_WINTER_DAYS) + 1)
    return [slice(part[0], part[-1] + 1) for part in parts if len(part)]


def _waiting(codes: np.ndarray) -> np.ndarray:
    """A day with no codes keeps those of the day before."""
    known = np.where(np.isnan(codes[:, 0]), 0, np.arange(len(codes)))
    return codes[np.maximum.accumulate(known)]


def _winter_rain(rain: np.ndarray, usual_rain: np.ndarray, settings: Weather) -> np.ndarray:
    """In mm, from days x probes. A day that was not measured has the usual rain."""
    measured = ~np.isnan(rain[:, 0])
    if settings.winter_rain_mm is not None and measured.mean() < LEAST_WINTER_MEASURED:
        return np.full(rain.shape[1], settings.winter_rain_mm)
    return rain[measured].sum(axis=0) + usual_rain * (~measured).sum()


def note_start_up(weather: StationWeather, settings: Weather, calendar: Calendar, audit: Audit) -> None:
    if weather.official_codes:
        audit.notes.append("The file's own moisture codes are used where it has them, and carried on from there.")
    if settings.start_codes or calendar.year_round:
        return
    spun_up = sum(_has_weather_before(season, weather, calendar) for season in calendar.used)
    if not spun_up:
        rain = _describe_winter_rain(weather, settings, calendar)
        audit.notes.append(
            f"Between seasons there is no full weather, so the Drought Code is overwintered with {rain}."
        )
        return
    audit.notes.append(
        f"The moisture codes are spun up on the weather before {spun_up} of {len(calendar.used)} seasons."
    )
    if spun_up < len(calendar.used):
        audit.notes.append("Before the other seasons, a training year's weather stands in.")


def _has_weather_before(season: int, weather: StationWeather, calendar: Calendar) -> bool:
    last_month = days_before(calendar, season)[-SHORTEST_WINTER_DAYS:]
    return bool(weather.usable(last_month, ["dc"]).mean() > 0.5)


def _describe_winter_rain(weather: StationWeather, settings: Weather, calendar: Calendar) -> str:
    winters = np.concatenate([days_before(calendar, season) for season in calendar.used])
    is_unmeasured = weather.usable(winters, ["rain"]).mean() < LEAST_WINTER_MEASURED / 2
    if not is_unmeasured:
        return "the rain that was measured"
    if settings.winter_rain_mm is not None:
        return f"{settings.winter_rain_mm:g} mm of rain"
    return "as much rain a day as the training seasons have, unless weather.winter_rain_mm says"
