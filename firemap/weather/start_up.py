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
from firemap.weather.fire_weather import START_UP, Arrays, fire_weather, overwintered
from firemap.weather.interpolation import Method, interpolate
from firemap.weather.planning import days_before
from firemap.weather.variables import MOISTURE_CODES, READINGS

MOST_PROBES = 400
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
    return chosen if len(chosen) >= MOST_PROBES / 10 else np.arange(0, len(grid), len(grid) // MOST_PROBES + 1)


def spin_up(weather: StationWeather, grid: Grid, seasons: list[np.ndarray], spec: Weather, carried: Arrays) -> SpunUp:
    """`seasons` has the days of each. `carried` is an earlier `after`, of the day before the weather's first."""
    cells = probes(grid)
    dates = weather.dates[weather.dates <= seasons[-1][-1]]
    readings = {name: weather.at(name, dates, weather.cell_places[cells]) for name in READINGS}
    usual_rain = carried.get(USUAL_RAIN)
    if usual_rain is None:
        measured = weather.training & ~weather.series["rain"].missing
        usual_rain = weather.at("rain", weather.dates[measured], weather.cell_places[cells]).mean(axis=0)

    before_day = {code: np.full((len(dates), len(cells)), np.nan) for code in MOISTURE_CODES}
    after_day = {code: np.full((len(dates), len(cells)), np.nan) for code in MOISTURE_CODES}
    state = {code: carried.get(code, np.full(len(cells), start)) for code, start in START_UP.items()}
    has_history = "dc" in carried
    stretch_end = 0
    for stretch in _stretches(~np.any([np.isnan(field[:, 0]) for field in readings.values()], axis=0)):
        gap = slice(stretch_end, stretch.start)
        for code in MOISTURE_CODES:
            after_day[code][gap] = state[code]
        if has_history and gap.stop - gap.start >= SHORTEST_WINTER_DAYS:
            state = overwintered(state["dc"], _winter_rain(readings["rain"][gap], usual_rain, spec))
        some = {name: field[stretch] for name, field in readings.items()}
        computed, next_state = fire_weather(some, dates[stretch], grid.lon_lat[1][cells], state)
        for code in MOISTURE_CODES:
            before_day[code][gap.start : stretch.start + 1] = state[code]
            after_day[code][stretch] = _waiting(computed[code])
            before_day[code][stretch.start + 1 : stretch.stop] = after_day[code][stretch][:-1]
        state, has_history, stretch_end = next_state, True, stretch.stop
    for code in MOISTURE_CODES:
        before_day[code][stretch_end:] = after_day[code][stretch_end:] = state[code]

    first_days = weather.positions(np.array([days[0] for days in seasons]))
    last_days = weather.positions(np.array([days[-1] for days in seasons]))
    after = {code: after_day[code][last_days] for code in MOISTURE_CODES}
    before = {code: before_day[code][first_days] for code in MOISTURE_CODES}
    return SpunUp(before, after | {USUAL_RAIN: np.tile(usual_rain, (len(seasons), 1))})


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


def _winter_rain(rain: np.ndarray, usual_rain: np.ndarray, spec: Weather) -> np.ndarray:
    """In mm, from days x probes. A day that was not measured has the usual rain."""
    measured = ~np.isnan(rain[:, 0])
    if spec.winter_rain_mm is not None and measured.mean() < LEAST_WINTER_MEASURED:
        return np.full(rain.shape[1], spec.winter_rain_mm)
    return rain[measured].sum(axis=0) + usual_rain * (~measured).sum()


def note_start_up(weather: StationWeather, spec: Weather, calendar: Calendar, audit: Audit) -> None:
    if weather.official_codes:
        audit.notes.append("The file's own moisture codes are used where it has them, and carried on from there.")
    if spec.start_codes or calendar.year_round:
        return
    spun_up = sum(
        weather.usable(days_before(calendar, season)[-SHORTEST_WINTER_DAYS:], ["dc"]).mean() > 0.5
        for season in calendar.used
    )
    if spun_up:
        audit.notes.append(
            f"The moisture codes are spun up on the weather before {spun_up} of {len(calendar.used)} seasons."
        )
    if spun_up == len(calendar.used):
        return
    if spun_up:
        audit.notes.append("Before the other seasons, a training year's weather stands in.")
        return
    winters = np.concatenate([days_before(calendar, season) for season in calendar.used])
    rain = "the rain that was measured"
    if weather.usable(winters, ["rain"]).mean() < LEAST_WINTER_MEASURED / 2:
        rain = "as much rain a day as the training seasons have, unless weather.winter_rain_mm says"
        if spec.winter_rain_mm is not None:
            rain = f"{spec.winter_rain_mm:g} mm of rain"
    audit.notes.append(f"Between seasons there is no full weather, so the Drought Code is overwintered with {rain}.")
