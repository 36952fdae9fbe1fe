"""Names that the build and the dashboard must agree on."""

import re
from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

from firemap.errors import InputError

ALL = "all"  # every cause together; the only cause of a study that lists none
OTHER = "other"  # fires of a cause that the study does not list
DAY_OF_SEASON = "day of the season"
EVERY = -1  # in stored scores, for a season's or a zone's number: all of them
REGION = "Whole region"
ANALYSES = ("occurrence", "susceptibility", "burned_area", "count_and_size", "aircraft")
BASELINE = "climatology"
ADAPTIVE = "adaptive"
STRIKES = "observed_lightning"
STATIONS = "stations"  # in a manifest: the study has tables of its weather stations
FORECAST_DAYS = 14
TOTALS = ("expected", "low", "high", "dispersion")  # what is stored of a model's numbers of fires
OUTLINE = "burn outline"  # the column of a fire's polygon
VARIANT = "__"  # joins a model's name to the settings that tell its candidates apart
REASONS = f"{ADAPTIVE}{VARIANT}reasons"
UNCALIBRATED = f"{VARIANT}before_calibration"
HINDSIGHT_MODELS = (STRIKES,)  # scored with what no morning knows
MODEL_LABELS = {
    "constant": "Constant",
    "climatology": "Climatology",
    "logistic": "Logistic",
    "gam": "GAM",
    "bagged_trees": "Bagged trees",
    "random_forest": "Random forest",
    "neural_nets": "Neural nets",
    "adaptive": "Adaptive",
    STRIKES: "With observed lightning",
    "base_rate": "Base rate",
    "lasso": "Lasso ensemble",
    "boosted": "Boosted",
}


class Variable(NamedTuple):
    label: str
    unit: str


MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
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


class Reason(IntEnum):
    """What the adaptive model's logit is split into."""

    PLACE, SEASON, HEAT, DRYNESS, WIND, CALENDAR, NEARBY, REGION, OTHER_WEATHER = range(9)


REASON_STEP = 0.1  # on the logit, as reasons are stored
REASON_LABELS = {
    Reason.PLACE: "This place and its fire record",
    Reason.SEASON: "The time of year",
    Reason.HEAT: "Temperature",
    Reason.DRYNESS: "Dryness and rain",
    Reason.WIND: "Wind",
    Reason.CALENDAR: "The day of the week",
    Reason.NEARBY: "Recent fires nearby",
    Reason.REGION: "Recent fires farther off",
}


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


PREDICTION_COLUMNS = ("date", "cell", "lat", "lon", "zone", "cause", "fire")
# A model's name is also a column and an array, beside these.
COLUMNS = (
    *PREDICTION_COLUMNS,
    *("fires", "season", "observed", "issued", "lead", "none", "days", "station_km", "zarr.json", OTHER),
    *("out_of_fold", "fires_known", "has_weather", "weather_filled", "after_gap"),
    *("fires_of_other", "probability_of_other", *WEATHER),
)


def check_model_name(name: str, taken: Iterable[str]) -> None:
    if not re.fullmatch(r"[^\W_]([\w .-]{0,38}[^\W_])?", name) or VARIANT in name or name.endswith(("_low", "_high")):
        raise InputError(
            f"{name!r} cannot name a model. Use up to 40 letters, digits, spaces, dots, dashes and single "
            "underscores, with a letter or digit at each end, and do not end in _low or _high."
        )
    if name.casefold().replace(" ", "_") in {other.casefold().replace(" ", "_") for other in (*taken, *COLUMNS)}:
        raise InputError(f"The name {name!r} is taken by another model or a column. Choose another.")
