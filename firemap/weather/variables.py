"""The weather variables. Each is a row of one table."""

from collections.abc import Iterable
from typing import NamedTuple

from firemap.names import REASON_LABELS, VARIANT, Reason


class Variable(NamedTuple):
    label: str
    unit: str


READINGS = ("temp", "rh", "wind", "rain")
UPPER_AIR = ("t850", "t700", "t500", "td850", "td700")  # temperatures and dew points at those pressures
STABILITY = ("k_index", "total_totals", "c_haines")
EXTRA = f"extra{VARIANT}"  # starts the name of any further daily column
MOISTURE_CODES = ("ffmc", "dmc", "dc")
FIRE_WEATHER = (*MOISTURE_CODES, "isi", "bui", "fwi")
RAIN_MEMORIES = ("recent_rain", "long_rain")
LOGGED = ("rain", *RAIN_MEMORIES)  # these enter models as ln(1 + mm): the first millimetres matter most
WEATHER = {
    "temp": Variable("Temperature", "°C"),
    "rh": Variable("Relative humidity", "%"),
    "wind": Variable("Wind speed", "km/h"),
    "rain": Variable("Rain in 24 hours", "mm"),
    "recent_rain": Variable("Rain of the last days", "mm a day"),
    "long_rain": Variable("Rain of the last weeks", "mm a day"),
    "ffmc": Variable("Fine Fuel Moisture Code (FFMC)", ""),
    "dmc": Variable("Duff Moisture Code (DMC)", ""),
    "dc": Variable("Drought Code (DC)", ""),
    "isi": Variable("Initial Spread Index (ISI)", ""),
    "bui": Variable("Buildup Index (BUI)", ""),
    "fwi": Variable("Fire Weather Index (FWI)", ""),
    "k_index": Variable("K index", ""),
    "total_totals": Variable("Total Totals index", ""),
    "c_haines": Variable("Continuous Haines index", ""),
}


def is_further(name: str) -> bool:
    """Whether it names a reading beyond the four of the FWI System."""
    return name in STABILITY or name.startswith(EXTRA)


def is_weather(name: str) -> bool:
    return name in WEATHER or name.startswith(EXTRA)


def readings_among(names: Iterable[str]) -> list[str]:
    names = list(names)
    return [name for name in READINGS if name in names] + sorted(filter(is_further, names))


def weather_variable(name: str) -> Variable:
    return WEATHER.get(name) or Variable(name.removeprefix(EXTRA).replace("_", " ").capitalize(), "")


def reason_labels(weather: Iterable[str]) -> list[str]:
    """By `Reason`. The last is there only if the weather has further readings."""
    further = list(filter(is_further, weather))
    labels = list(REASON_LABELS.values())
    if further:
        labels.append("Instability of the air" if set(further) <= set(STABILITY) else "Other weather")
    return labels


def reason_of(name: str) -> Reason:
    if name == "temp":
        return Reason.HEAT
    if name in ("wind", "isi"):
        return Reason.WIND
    return Reason.OTHER_WEATHER if is_further(name) else Reason.DRYNESS
