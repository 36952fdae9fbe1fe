"""A day's codes, had its weather been different.

Each code moves by as much as the FWI System (Van Wagner and Pickett 1985) moves it, from the same evening before.
So a day whose weather is unchanged keeps its codes exactly, even if they are an agency's own.

The equations are xclim's. In three places they let a harsher day give a lower code, and here the code stays level:
- the FFMC of fuel that is taking up moisture, which heat and wind speed up (equation 7);
- the BUI, just past where its two equations meet (27);
- the FWI, just past a BUI of 80 (28).
"""

from dataclasses import dataclass

import numpy as np

from firemap.weather.fire_weather import START_UP, Arrays, fire_weather, rain_memory, xclim_fire
from firemap.weather.variables import FIRE_WEATHER, MOISTURE_CODES, RAIN_MEMORIES, READINGS, WEATHER

MILD_DAY = {"temp": 21.0, "rh": 45.0, "wind": 13.0, "rain": 0.0}  # stands in for readings that a study lacks
TEMPERATURE_STEP_C = 1.0
# Beyond these two, equations 4 and 5 can have the driest air leave fuel the moister.
HOTTEST_C = 50.0
DRIEST_FFMC_BEFORE = 100.0
DRY_SPELL_DAYS = 100  # enough for the memories of rain to have their lasting weights
BUI_JOINT = 0.4  # the DMC, as a share of the DC, at which equations 27a and 27b meet
FWI_JOINT = 80.0  # the BUI at which equations 28a and 28b meet


@dataclass(frozen=True)
class Day:
    """Each array has a value for every place."""

    weather: Arrays  # readings, and what follows from them
    codes_before: Arrays  # the moisture codes of the day before
    date: np.datetime64  # with the latitude, it gives the length of the day
    lat: np.ndarray


def changed(day: Day, given: dict[str, float]) -> Arrays:
    """The day's weather with `given` in its place. A code that is given is kept, and the indices follow it."""
    given_everywhere = {name: np.full(len(day.lat), value) for name, value in given.items()}
    stand_ins = {name: np.full(len(day.lat), value) for name, value in (MILD_DAY | START_UP).items()}
    actual = stand_ins | day.weather
    weather = actual | given_everywhere
    if day.weather.keys() & set(RAIN_MEMORIES):
        weather |= _moved(actual, _memories(actual["rain"]), _memories(weather["rain"]))
    if day.weather.keys() & set(FIRE_WEATHER):
        weather |= _moved(actual, _moisture_codes(day, actual, actual), _moisture_codes(day, actual, weather))
        weather["ffmc"] = np.minimum(weather["ffmc"], WEATHER["ffmc"].highest)
        weather |= given_everywhere
        indices = _isi_and_bui(actual)
        actual = indices | actual
        weather |= _moved(actual, indices, _isi_and_bui(weather))
        weather |= given_everywhere
        weather |= _moved(_fwi(actual) | actual, _fwi(actual), _fwi(weather))
    weather |= given_everywhere
    return {name: weather[name] for name in day.weather}


def _moved(actual: Arrays, computed: Arrays, computed_anew: Arrays) -> Arrays:
    """The actual values, each changed by as much as its computed one is."""
    return {name: np.maximum(actual[name] + (computed_anew[name] - computed[name]), 0) for name in computed}


def _memories(rain: np.ndarray) -> Arrays:
    """What one day's rain adds to each, well into a season."""
    after_dry_spell = np.vstack([np.zeros((DRY_SPELL_DAYS, len(rain))), rain])
    memories, _ = rain_memory(after_dry_spell, {})
    return {name: by_day[-1] for name, by_day in memories.items()}


def _one_day(day: Day, actual: Arrays, readings: Arrays) -> Arrays:
    """The moisture codes, for readings of any shape that ends in places."""
    before = {code: day.codes_before.get(code, actual[code]) for code in MOISTURE_CODES}
    inputs = {name: readings[name] for name in READINGS} | before | {"lat": day.lat}
    inputs["temp"] = np.minimum(inputs["temp"], HOTTEST_C)
    inputs["ffmc"] = np.minimum(inputs["ffmc"], DRIEST_FFMC_BEFORE)
    shape = np.broadcast_shapes(*(values.shape for values in inputs.values()))
    flat = {name: np.broadcast_to(values, shape).ravel() for name, values in inputs.items()}
    codes, _ = fire_weather({name: flat[name][None] for name in READINGS}, np.array([day.date]), flat["lat"], flat)
    return {code: codes[code].reshape(shape) for code in MOISTURE_CODES}


def _moisture_codes(day: Day, actual: Arrays, weather: Arrays) -> Arrays:
    """The FFMC is followed from the actual wind and temperature to the new ones, and may never turn back."""
    steps = (weather["temp"] - actual["temp"]) / TEMPERATURE_STEP_C
    direction = np.where(steps >= 0, 1, -1)
    whole_steps, part_step = np.divmod(np.abs(steps), 1)
    step_numbers = np.arange(whole_steps.max() + 2)[:, None]
    path = actual["temp"] + direction * TEMPERATURE_STEP_C * step_numbers  # steps x places

    in_new_wind = _one_day(day, actual, weather | {"temp": path})["ffmc"]
    in_actual_wind = _one_day(day, actual, weather | {"temp": path, "wind": actual["wind"]})["ffmc"]
    is_windier = weather["wind"] >= actual["wind"]
    ffmc = np.where(is_windier, np.maximum(in_new_wind, in_actual_wind), np.minimum(in_new_wind, in_actual_wind))
    ffmc = np.where(steps >= 0, np.maximum.accumulate(ffmc), np.minimum.accumulate(ffmc))

    place = np.arange(len(steps))
    reached = ffmc[whole_steps.astype(int), place]
    following = ffmc[whole_steps.astype(int) + 1, place]
    return _one_day(day, actual, weather) | {"ffmc": reached + part_step * (following - reached)}


def _isi_and_bui(weather: Arrays) -> Arrays:
    fire = xclim_fire()
    dmc, dc = weather["dmc"], weather["dc"]
    bui_up_to_joint = fire.build_up_index(np.minimum(dmc, BUI_JOINT * dc), dc)
    return {
        "isi": fire.initial_spread_index(weather["wind"], weather["ffmc"]),
        "bui": np.maximum(fire.build_up_index(dmc, dc), bui_up_to_joint),
    }


def _fwi(weather: Arrays) -> Arrays:
    fire = xclim_fire()
    fwi_up_to_joint = fire.fire_weather_index(weather["isi"], np.minimum(weather["bui"], FWI_JOINT))
    return {"fwi": np.maximum(fire.fire_weather_index(weather["isi"], weather["bui"]), fwi_up_to_joint)}
