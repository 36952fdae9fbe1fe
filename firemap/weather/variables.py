"""The weather variables. Each is a row of one table, and the rest of firemap looks it up there.

The dashboard imports this module as it starts, so it imports nothing heavy.
"""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from enum import Enum, auto
from typing import Literal, NamedTuple

from firemap.language import mark
from firemap.names import REASON_LABELS, VARIANT, Reason

EXTRA = f"extra{VARIANT}"  # starts the name of a column that a study adds under `weather.extra`
DECIMALS_ON_ANY_SCALE = 6  # of such a column


class Kind(Enum):
    NOON_READING = auto()  # one of the four that the FWI System takes
    FURTHER_READING = auto()  # any other daily column, which is taken as it is
    STABILITY_INDEX = auto()  # a further reading that may also be worked out from the upper air
    MOISTURE_CODE = auto()
    BEHAVIOUR_INDEX = auto()  # follows from the moisture codes and the wind
    RAIN_MEMORY = auto()  # takes the place of the codes in a study that has none
    UPPER_AIR = auto()  # a temperature or dew point at some pressure
    COMPANION = auto()  # helps to bring a noon reading to its standard form


class Range(NamedTuple):
    low: float
    high: float


@dataclass(frozen=True)
class Variable:
    label: str
    unit: str
    _: KW_ONLY
    possible: Range | None = None  # a value outside it is set aside
    reason: Reason = Reason.OTHER_WEATHER  # that it speaks for in a day's chance: this, HEAT, DRYNESS or WIND
    usual_names: tuple[str, ...] = ()  # of its column besides its own, the likeliest first
    grid_names: tuple[str, ...] = ()  # the same in a NetCDF file, where they differ: the producers' own, and CF's
    stops: tuple[float, ...] = ()  # of its map's colours. Without any, each map gets a scale of its own
    ramp: Literal["fire", "blue", "purple"] = "purple"
    decimals: int = 1  # in the `map` table
    kind: Kind = Kind.FURTHER_READING
    logged: bool = False  # it enters models as ln(1 + mm), since the first millimetres matter most
    unit_kind: str | None = None  # its key in `weather.units`, if that is not its own name

    @property
    def highest(self) -> float:
        return self.possible.high if self.possible else float("inf")


# fmt: off
WEATHER = {
    "temp": Variable(
        mark("Temperature"), "°C", kind=Kind.NOON_READING, possible=Range(-70, 58), reason=Reason.HEAT,
        usual_names=(
            "temperature", "air temperature", "air temp", "noon temp", "tmax", "max temp", "max temperature",
            "temp max", "temperatura", "tmean", "mean temp", "temp mean", "tavg",
        ),
        grid_names=(
            "t2m", "2t", "tasmax", "tmax", "tx", "tmmx", "mx2t", "tas", "tg", "air_temperature", "temperature_2m",
            "2m_temperature",
        ),
        stops=(-10, 5, 15, 22, 28, 34, 42), ramp="fire",
    ),
    "rh": Variable(
        mark("Relative humidity"), "%", kind=Kind.NOON_READING, reason=Reason.DRYNESS,
        possible=Range(0, 105),  # sensors overshoot a little in fog
        usual_names=(
            "relative humidity", "rel hum", "humidity", "rh min", "min rh", "rh mean", "mean rh", "humidite", "humedad",
        ),
        grid_names=("hursmin", "rmin", "hurs", "hu", "r2", "relative_humidity"),
        stops=(0, 20, 30, 45, 65, 100), ramp="blue",
    ),
    "wind": Variable(
        mark("Wind speed"), "km/h", kind=Kind.NOON_READING, possible=Range(0, 250), reason=Reason.WIND,
        usual_names=("wind speed", "ws", "wind spd", "wind mean", "mean wind", "wind max", "vent", "viento"),
        grid_names=("sfcwind", "si10", "ws", "vs", "fg", "wind_speed"),
        stops=(0, 10, 20, 30, 50, 80), ramp="purple",
    ),
    "rain": Variable(
        mark("Rain in 24 hours"), "mm", kind=Kind.NOON_READING, possible=Range(0, 750),
        reason=Reason.DRYNESS, logged=True,
        usual_names=("precip", "precipitation", "prec", "prcp", "rainfall", "total precip", "pluie", "lluvia"),
        grid_names=(
            "tp", "pr", "rr", "prcp", "precip", "precipitation", "total_precipitation", "precipitation_amount",
            "precipitation_flux",
        ),
        stops=(0, 1, 5, 10, 25, 50, 100), ramp="blue",
    ),
    "recent_rain": Variable(
        mark("Rain of the last days"), "mm a day", kind=Kind.RAIN_MEMORY, possible=Range(0, 750), reason=Reason.DRYNESS,
        logged=True, stops=(0, 0.5, 2, 5, 10, 25), ramp="blue",
    ),
    "long_rain": Variable(
        mark("Rain of the last weeks"), "mm a day", kind=Kind.RAIN_MEMORY, possible=Range(0, 750),
        reason=Reason.DRYNESS,
        logged=True, stops=(0, 0.5, 2, 5, 10, 25), ramp="blue",
    ),
    "ffmc": Variable(
        mark("Fine Fuel Moisture Code (FFMC)"), "", kind=Kind.MOISTURE_CODE, possible=Range(0, 101),
        reason=Reason.DRYNESS,
        stops=(0, 70, 80, 85, 89, 92, 100), ramp="fire",
    ),
    "dmc": Variable(
        mark("Duff Moisture Code (DMC)"), "", kind=Kind.MOISTURE_CODE, possible=Range(0, 1500), reason=Reason.DRYNESS,
        stops=(0, 20, 40, 60, 100, 200, 400), ramp="fire",
    ),
    "dc": Variable(
        mark("Drought Code (DC)"), "", kind=Kind.MOISTURE_CODE, possible=Range(0, 3000), reason=Reason.DRYNESS,
        stops=(0, 100, 200, 300, 500, 800, 1400), ramp="fire",
    ),
    "isi": Variable(
        mark("Initial Spread Index (ISI)"), "", kind=Kind.BEHAVIOUR_INDEX, possible=Range(0, 3000), reason=Reason.WIND,
        stops=(0, 2, 5, 10, 15, 30, 60), ramp="fire",
    ),
    "bui": Variable(
        mark("Buildup Index (BUI)"), "", kind=Kind.BEHAVIOUR_INDEX, possible=Range(0, 3000), reason=Reason.DRYNESS,
        stops=(0, 25, 40, 60, 100, 200, 400), ramp="fire",
    ),
    "fwi": Variable(
        mark("Fire Weather Index (FWI)"), "", kind=Kind.BEHAVIOUR_INDEX, possible=Range(0, 3000), reason=Reason.DRYNESS,
        stops=(0, 5, 10, 20, 30, 50, 100), ramp="fire",
    ),
    "k_index": Variable(
        mark("K index"), "", kind=Kind.STABILITY_INDEX, possible=Range(-120, 70), reason=Reason.OTHER_WEATHER,
        grid_names=("kx",), stops=(-10, 15, 20, 25, 30, 35, 45), ramp="purple",
    ),
    "total_totals": Variable(
        mark("Total Totals index"), "", kind=Kind.STABILITY_INDEX, possible=Range(-60, 90), reason=Reason.OTHER_WEATHER,
        grid_names=("totalx", "total_totals_index"), stops=(20, 40, 44, 48, 52, 56, 65), ramp="purple",
    ),
    "c_haines": Variable(
        mark("Continuous Haines index"), "", kind=Kind.STABILITY_INDEX, possible=Range(-30, 25),
        reason=Reason.OTHER_WEATHER,
        stops=(-2, 2, 4, 6, 8, 10, 14), ramp="fire",
    ),
}

# The fire danger indices that agencies publish. A study reads one, as an `extra` column, only if it asks for it,
# because its forecasts then need that column too.
AGENCY_INDICES = {
    "erc": Variable(mark("Energy Release Component (ERC)"), "", possible=Range(0, 1000)),
    "bi": Variable(mark("Burning Index (BI)"), "", possible=Range(0, 1000)),
    "kbdi": Variable(mark("Keetch-Byram Drought Index (KBDI)"), "", possible=Range(0, 800)),
    "ffdi": Variable(mark("Forest Fire Danger Index (FFDI)"), "", possible=Range(0, 1000)),
    "gfdi": Variable(mark("Grassland Fire Danger Index (GFDI)"), "", possible=Range(0, 1000)),
    "fwi": Variable(mark("Published Fire Weather Index (FWI)"), "", possible=Range(0, 3000)),
}

# Columns that are read only to work out a variable. They reach no model and no map.
INGREDIENTS = {
    "temp_min": Variable(
        mark("Temperature"), "°C", kind=Kind.COMPANION, possible=Range(-80, 45), unit_kind="temp",
        usual_names=(
            "tmin", "min temp", "min temperature", "minimum temperature", "temperature 2m min", "t2m min", "mint",
        ),
        grid_names=("tasmin", "tmin", "tn", "tmmn", "mn2t"),
    ),
    "rain_24h": Variable(mark("Rain in 24 hours"), "mm", kind=Kind.COMPANION, possible=Range(0, 750), unit_kind="rain"),
    **{
        name: Variable(name, "°C", kind=Kind.UPPER_AIR, possible=Range(-110, 45), unit_kind="upper_air")
        for name in ("t850", "t700", "t500", "td850", "td700")  # the temperature or dew point at so many hPa
    },
}
# fmt: on


def names_of(*kinds: Kind) -> tuple[str, ...]:
    """Kind by kind, and within each in the table's order."""
    rows = WEATHER | INGREDIENTS
    return tuple(name for kind in kinds for name, variable in rows.items() if variable.kind is kind)


READINGS = names_of(Kind.NOON_READING)
UPPER_AIR = names_of(Kind.UPPER_AIR)
STABILITY = names_of(Kind.STABILITY_INDEX)
MOISTURE_CODES = names_of(Kind.MOISTURE_CODE)
FIRE_WEATHER = names_of(Kind.MOISTURE_CODE, Kind.BEHAVIOUR_INDEX)
RAIN_MEMORIES = names_of(Kind.RAIN_MEMORY)
LOGGED = tuple(name for name, variable in WEATHER.items() if variable.logged)


def further_readings() -> tuple[str, ...]:
    """Those of the table, beyond the four of the FWI System."""
    return names_of(Kind.STABILITY_INDEX, Kind.FURTHER_READING)


def column_roles() -> tuple[str, ...]:
    """All that a column of a weather file may hold."""
    return names_of(Kind.NOON_READING, Kind.COMPANION, Kind.MOISTURE_CODE, Kind.UPPER_AIR) + further_readings()


def weather_variable(name: str) -> Variable:
    """Its row. An `extra` column that is no agency's index has none, and gets one that is labelled by its name."""
    row = WEATHER.get(name) or INGREDIENTS.get(name) or AGENCY_INDICES.get(name.removeprefix(EXTRA))
    if row:
        return row
    return Variable(name.removeprefix(EXTRA).replace("_", " ").capitalize(), "", decimals=DECIMALS_ON_ANY_SCALE)


def is_weather(name: str) -> bool:
    return name in WEATHER or name.startswith(EXTRA)


def is_further(name: str) -> bool:
    """Whether it names a reading beyond the four of the FWI System."""
    return is_weather(name) and weather_variable(name).kind in (Kind.STABILITY_INDEX, Kind.FURTHER_READING)


def may_be_rounded(name: str) -> bool:
    """A further reading could be on any scale, so it is stored with all its digits."""
    return weather_variable(name).kind is not Kind.FURTHER_READING


def readings_among(names: Iterable[str]) -> list[str]:
    """The four of the FWI System in their order, and then any further ones by name."""
    names = list(names)
    return [name for name in READINGS if name in names] + sorted(filter(is_further, names))


def reason_of(name: str) -> Reason:
    return weather_variable(name).reason


def reason_labels(weather: Iterable[str]) -> list[str]:
    """By `Reason`. The last is there only if one of the variables in `weather` speaks for it."""
    labels = list(REASON_LABELS.values())
    others = {name for name in weather if is_weather(name) and reason_of(name) is Reason.OTHER_WEATHER}
    if others:
        labels.append(mark("Instability of the air") if others <= set(STABILITY) else mark("Other weather"))
    return labels
