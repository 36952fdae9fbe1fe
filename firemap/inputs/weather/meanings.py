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
_HEIGHT = re.compile(r"(?i)(?<![\d.])(\d{1,3})[ _-]?(m|ft)(?![a-z/]|\W?s\b)")
_HOURS = re.compile(r"(?i)(?<![\d.])(1|3|6|12|24)[ _-]?h")


@dataclass(frozen=True)
class Meaning:
    statistic: Statistic | None = None  # of a file with one row a day
    height_m: float | None = None
    rain_hours: float | None = None  # that one value covers
    day_ends_utc: float | None = None  # hours from the start of the row's date, in UTC, to the end of what it covers


def meaning_of(reading: str, column: str, spec: Weather, preset: Mapping[str, Any]) -> Meaning:
    listed = preset.get("meanings", {})
    known: Mapping[str, Any] = next(
        (meaning for names, meaning in listed.items() if headers.first_of(names, [column])), {}
    )
    if reading == "rain":
        in_name = _HOURS.search(column)
        hours = spec.rain_hours or known.get("rain_hours") or (int(in_name[1]) if in_name else None)
        return Meaning(rain_hours=hours, day_ends_utc=known.get("day_ends_utc") if spec.to_noon else None)
    if not spec.to_noon:
        return Meaning()
    statistic = getattr(spec.daily, reading) or known.get("statistic") or statistic_in(reading, column)
    height = None
    if reading == "wind":
        height = spec.wind_height_m or known.get("height_m") or height_in(column)
    return Meaning(statistic, height, day_ends_utc=known.get("day_ends_utc"))


def statistic_in(reading: str, name: str) -> str | None:
    """
    >>> statistic_in("temp", "MAX_TEMPERATURE"), statistic_in("rh", "hrMin"), statistic_in("wind", "wind_kmh")
    ('max', 'min', None)
    """
    name = re.sub(r"\d+[ _-]?min", "", name.casefold())  # the span of one reading, as in a 10 min mean
    return next((kind for kind, words in STATISTIC_IN_NAME[reading].items() if re.search(words, name)), None)


def height_in(name: str) -> float | None:
    """In metres.

    >>> height_in("WS2M"), height_in("Wind (20 ft)"), height_in("wind_10min (m/s)")
    (2.0, 6.1, None)
    """
    found = _HEIGHT.search(name)
    if not found or int(found[1]) == 0:
        return None
    return float(found[1]) if found[2].lower() == "m" else int(found[1]) * TWENTY_FEET_M / 20


def daily_statistics(meanings: Mapping[str, Meaning], spec: Weather) -> dict[str, Statistic]:
    """Those of the readings that are not noon's. What the temperature is says something of the others."""
    statistics = {name: meaning.statistic for name, meaning in meanings.items() if name in STATISTIC_IN_NAME}
    if statistics.get("temp") == "mean":
        statistics = {name: statistic or "mean" for name, statistic in statistics.items()}
    beside_noon_temp = "temp" in statistics and statistics["temp"] in (None, "noon")
    if beside_noon_temp and statistics.get("wind") == "mean" and not spec.daily.wind:
        del statistics["wind"]  # every reading of wind is a mean, of some minutes
    return {name: statistic for name, statistic in statistics.items() if statistic not in (None, "noon")}


def describe(statistic: Statistic) -> str:
    if isinstance(statistic, str):
        return STATISTIC_LABELS[statistic]
    return f"the reading at {int(statistic):02}:{round(statistic % 1 * 60):02} local standard time"
