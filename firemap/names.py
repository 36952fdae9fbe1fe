"""Names that the build and the dashboard must agree on."""

from enum import IntEnum

ALL = "all"  # every cause together; the only cause of a study that lists none
OTHER = "other"  # fires of a cause that the study does not list
DAY_OF_SEASON = "day of the season"
EVERY = -1  # in stored scores, for a season's or a zone's number: all of them
REGION = "Whole region"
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


MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")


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


CLASS_NAMES = ("Low", "Moderate", "High", "Very high", "Extreme")
