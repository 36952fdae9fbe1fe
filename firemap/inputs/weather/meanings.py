"""What a column of weather holds. The study's settings say, or else a known export's preset, or else its name."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from firemap.inputs import headers
from firemap.inputs.weather.noon import TWENTY_FEET_M, Statistic
from firemap.study import Weather

_MAXIMUM = r"max|^t_?x|high|tmmx"
_MINIMUM = r"min(?!ute)|^mn_?rh|low"
_MEAN = r"mean|av(?:era)?g|med|moy|mittel|^t_?[gm](?![a-z])"
STATISTIC_IN_NAME = {
    "temp": {"max": _MAXIMUM, "mean": _MEAN},
    "rh": {"min": _MINIMUM, "mean": _MEAN},
    "wind": {"max": _MAXIMUM, "mean": _MEAN},
}
STATISTIC_LABELS = {"max": "the day's maximum", "min": "the day's minimum", "mean": "the day's mean"}
_HEIGHT = re.compile(r"(?i)(?<![\d.])(?P<number>\d{1,3})[ _-]?(?P<unit>m|ft)(?![a-z/]|\W?s\b)")
_HOURS = re.compile(r"(?i)(?<![\d.])(?P<hours>1|3|6|12|24)[ _-]?h")


@dataclass(frozen=True)
class Meaning:
    statistic: Statistic | None = None  # of a file with one row a day
    height_m: float | None = None
    rain_hours: float | None = None  # that one value covers
    day_ends_utc: float | None = None  # hours from the start of the row's date, in UTC, to the end of what it covers


def meaning_of(reading: str, column: str, settings: Weather, preset: Mapping[str, Any]) -> Meaning:
    by_preset = _meaning_in(preset, column)
    if reading == "rain":
        return Meaning(
            rain_hours=settings.rain_hours or by_preset.rain_hours or _hours_in(column),
            day_ends_utc=by_preset.day_ends_utc if settings.to_noon else None,
        )
    if not settings.to_noon:
        return Meaning()
    statistic = getattr(settings.daily, reading) or by_preset.statistic or statistic_in(reading, column)
    height_m = None
    if reading == "wind":
        height_m = settings.wind_height_m or by_preset.height_m or height_in(column)
    return Meaning(statistic, height_m, day_ends_utc=by_preset.day_ends_utc)


def _meaning_in(preset: Mapping[str, Any], column: str) -> Meaning:
    for names, meaning in preset.get("meanings", {}).items():
        if headers.first_of(names, [column]):
            return Meaning(**meaning)
    return Meaning()


def _hours_in(name: str) -> int | None:
    written = _HOURS.search(name)
    return int(written["hours"]) if written else None


def statistic_in(reading: str, name: str) -> str | None:
    """
    >>> statistic_in("temp", "MAX_TEMPERATURE"), statistic_in("rh", "hrMin"), statistic_in("wind", "wind_kmh")
    ('max', 'min', None)
    """
    name = re.sub(r"\d+[ _-]?min", "", name.casefold())  # the span of one reading, as in a 10 min mean
    for statistic, pattern in STATISTIC_IN_NAME[reading].items():
        if re.search(pattern, name):
            return statistic
    return None


def height_in(name: str) -> float | None:
    """In metres.

    >>> height_in("WS2M"), height_in("Wind (20 ft)"), height_in("wind_10min (m/s)")
    (2.0, 6.1, None)
    """
    written = _HEIGHT.search(name)
    if not written or int(written["number"]) == 0:
        return None
    if written["unit"].lower() == "ft":
        return int(written["number"]) * TWENTY_FEET_M / 20
    return float(written["number"])


def daily_statistics(meanings: Mapping[str, Meaning], settings: Weather) -> dict[str, Statistic]:
    """Those of the readings that are not noon's. What the temperature is says something of the others."""
    statistics = {name: meaning.statistic for name, meaning in meanings.items() if name in STATISTIC_IN_NAME}
    if statistics.get("temp") == "mean":
        statistics = {name: statistic or "mean" for name, statistic in statistics.items()}
    beside_noon_temp = "temp" in statistics and statistics["temp"] in (None, "noon")
    if beside_noon_temp and statistics.get("wind") == "mean" and not settings.daily.wind:
        del statistics["wind"]  # every reading of wind is a mean, of some minutes
    return {name: statistic for name, statistic in statistics.items() if statistic not in (None, "noon")}


def describe(statistic: Statistic) -> str:
    if isinstance(statistic, str):
        return STATISTIC_LABELS[statistic]
    hour = int(statistic)
    minute = round(statistic % 1 * 60)
    return f"the reading at {hour:02}:{minute:02} local standard time"
