"""The moisture codes, carried on from a morning through weather that has yet to come."""

import numpy as np

from firemap.weather.fire_weather import Arrays, fire_weather, rain_memory
from firemap.weather.variables import MOISTURE_CODES, READINGS


def state_before(day: int, fields: Arrays, start: Arrays, cells: np.ndarray) -> Arrays:
    """At some cells, from a season's fields and the state that it started with."""
    start = {name: values[..., cells] for name, values in start.items()}
    if "dc" in fields:
        days_with_codes = np.flatnonzero(~np.isnan(fields["dc"][:day, 0]))
        if not len(days_with_codes):
            return start
        return {code: fields[code][days_with_codes[-1], cells].astype(float) for code in MOISTURE_CODES}
    if "rain" in fields:
        _, state = rain_memory(fields["rain"][:day, cells].astype(float), start)
        return state
    return start


def carried_on(readings: Arrays, dates: np.ndarray, lat: np.ndarray, state: Arrays) -> Arrays:
    """Every weather variable. `readings` and the result are scenarios x days x places, and `state` is by place."""
    scenarios, days, places = next(iter(readings.values())).shape
    side_by_side = {name: np.hstack(list(values)).astype(float) for name, values in readings.items()}
    state = {name: np.tile(values, scenarios) for name, values in state.items()}
    following: Arrays = {}
    if readings.keys() >= set(READINGS):
        following, _ = fire_weather(side_by_side, dates, np.tile(lat, scenarios), state)
    elif "rain" in readings:
        following, _ = rain_memory(side_by_side["rain"], state)
    for name, values in following.items():
        following[name] = values.reshape(days, scenarios, places).swapaxes(0, 1).astype(np.float32)
    return readings | following
