"""Names that the build and the dashboard must agree on."""

from typing import NamedTuple

ALL = "all"  # every cause together; the only cause of a study that lists none
OTHER = "other"  # fires of a cause that the study does not list
REGION = "Whole region"
BASELINE = "climatology"


class Variable(NamedTuple):
    label: str
    unit: str


READINGS = ("temp", "rh", "wind", "rain")
FIRE_WEATHER = ("ffmc", "dmc", "dc", "isi", "bui", "fwi")
RAIN_MEMORIES = ("recent_rain", "long_rain")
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
}
