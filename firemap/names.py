"""Names that the build and the dashboard must agree on."""

from enum import IntEnum

from firemap.language import mark

# Causes, zones and seasons
ALL = "all"  # every cause together; the only cause of a study that lists none
OTHER = "other"  # fires of a cause that the study does not list
REGION = mark("Whole region")
EVERY = -1  # in stored scores, for a season's or a zone's number: all of them

# Occurrence models
BASELINE = "climatology"  # what skill is measured against
INDEX = "index"  # today's practice: a fire danger index times the usual rate
ADAPTIVE = "adaptive"
STRIKES = "observed_lightning"
HINDSIGHT_MODELS = (STRIKES,)  # scored with what no morning knows
VARIANT = "__"  # joins a model's name to the settings that tell its candidates apart
UNCALIBRATED = f"{VARIANT}before_calibration"  # ends the name of a model's scores before calibration

# Stored arrays, columns and keys
REASONS = f"{ADAPTIVE}{VARIANT}reasons"
TOTALS = ("expected", "low", "high", "dispersion")  # what is stored of a model's numbers of fires
DAY_OF_SEASON = "day of the season"
OUTLINE = "burn outline"  # the column of a fire's polygon
STATIONS = "stations"  # in a manifest: the study has tables of its weather stations

FORECAST_DAYS = 14
CLASS_NAMES = (mark("Low"), mark("Moderate"), mark("High"), mark("Very high"), mark("Extreme"))
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")


class Reason(IntEnum):
    """What the adaptive model's logit is split into. The numbers are stored in results."""

    PLACE = 0
    SEASON = 1
    HEAT = 2
    DRYNESS = 3
    WIND = 4
    CALENDAR = 5
    NEARBY = 6
    REGION = 7
    OTHER_WEATHER = 8  # its label depends on the study's readings


REASON_STEP = 0.1  # on the logit, as reasons are stored
MOST_REASON_STEPS = 127  # what a signed byte holds
REASON_LABELS = {
    Reason.PLACE: mark("This place and its fire record"),
    Reason.SEASON: mark("The time of year"),
    Reason.HEAT: mark("Temperature"),
    Reason.DRYNESS: mark("Dryness and rain"),
    Reason.WIND: mark("Wind"),
    Reason.CALENDAR: mark("The day of the week"),
    Reason.NEARBY: mark("Recent fires nearby"),
    Reason.REGION: mark("Recent fires farther off"),
}
