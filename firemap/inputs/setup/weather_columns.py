"""Which columns of a table of weather hold its station, its time of day and its readings."""

import numpy as np

from firemap.inputs import headers
from firemap.inputs.layout import BLOCK_TITLE
from firemap.inputs.setup.contents import Column, Roles, best
from firemap.weather.variables import READINGS, weather_variable

LEAST_SHARE_OF_NUMBERS = 0.1  # the rest may be codes for no reading
HOURS_A_DAY = 24
HIGHEST_HUMIDITY = 105
# The nearest to noon's reading comes first, and "" is a name that gives no statistic. Any other is of no use.
STATISTICS = {
    "temp": ("", "maximum", "mean"),
    "rh": ("", "minimum", "mean"),
    "wind": ("", "mean", "maximum"),
    "rain": ("",),
}
HARMLESS_WORDS = ("air", "relative", "speed", "total", "weather_unit", "maximum", "minimum", "mean")


def find_station(roles: Roles) -> None:
    """Its code, or else its name."""
    header = [column.title for column in roles.free]
    named = [
        column
        for column in roles.free
        if column.name.says("station") and not column.name.words_beyond("station", "code", "name")
    ]
    codes_first = [column.title for column in sorted(named, key=lambda column: column.name.says("name"))]
    likely = [*headers.usual("station", header), *codes_first, *headers.matches(BLOCK_TITLE, header)]
    if likely:
        roles.found["station"] = likely[0]


def find_time(roles: Roles) -> None:
    by_title = {column.title: column for column in roles.free}
    likely = [title for title in headers.usual("time", list(by_title)) if not _is_humidity(by_title[title])]
    if likely:
        roles.found["time"] = likely[0]


def _is_humidity(column: Column) -> bool:
    """HR is the hour in English, and the relative humidity in French, Spanish and Portuguese."""
    highest = np.nanmax(column.numbers, initial=0)
    return column.name.says("rh") and bool(HOURS_A_DAY < highest <= HIGHEST_HUMIDITY)


def find_readings(roles: Roles) -> None:
    for reading in READINGS:
        numeric = [column for column in roles.free if column.share_of_numbers >= LEAST_SHARE_OF_NUMBERS]
        usual = headers.usual(reading, [column.title for column in numeric])
        if usual:
            roles.found[reading] = reading if reading in usual else usual[0]
            continue
        wording = f"Which column has the {weather_variable(reading).label.lower()}?"
        roles.settle(reading, _best_for(reading, numeric), wording, lambda column: column.numbers)


def _best_for(reading: str, columns: list[Column]) -> list[Column]:
    def names_it(column: Column) -> bool:
        name = column.name
        is_other = name.says("no_reading", "time", "date", "code", "kind") or "°)" in column.title
        return name.says(reading) and not is_other and _statistic(column) in STATISTICS[reading]

    def rank(column: Column) -> tuple[int, int]:
        return column.name.words_beyond(reading, *HARMLESS_WORDS), STATISTICS[reading].index(_statistic(column))

    return best(list(filter(names_it, columns)), rank)


def _statistic(column: Column) -> str:
    return next(filter(column.name.says, ("maximum", "minimum", "mean")), "")
