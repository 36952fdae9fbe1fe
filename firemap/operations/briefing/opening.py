"""The briefing's first sentences: how the day compares with normal, where, why, and what has changed.

They are made from the table of zones as it is shown, so they cannot disagree with it. They name dates and never say
"today", so they read the same on any later day.
"""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.results import outlook
from firemap.language import tr
from firemap.names import ALL
from firemap.operations.briefing import weather_words
from firemap.operations.briefing.drivers import driver
from firemap.operations.briefing.facts import RECENT_FIRES
from firemap.operations.briefing.since import what_changed
from firemap.operations.briefing.zone_lists import named, zone_rows
from firemap.ui import text

if TYPE_CHECKING:
    from firemap.operations.briefing.content import Briefing

NEAR_NORMAL = 1.25  # times more, or fewer
FAR_ABOVE_NORMAL = 1.75
LEAST_DIFFERENCE = 0.2  # fires. A smaller one is nothing to act on, whatever the ratio
LEAST_NORMAL = 0.1  # fires, for a ratio to it to be stated
WETTING_RAIN_MM = 2


def opening(briefing: "Briefing") -> list[str]:
    """Two or three sentences."""
    lack = _lack_of_forecast(briefing)
    if np.isnan(briefing.zones["expected"].iloc[0]):
        date = text.short_day(briefing.date, weekday=True)
        sentences = [
            lack,
            tr("There is no usable weather for {date}, so the model cannot say how many fires to expect.", date=date),
            _without_prediction(briefing),
        ]
    else:
        sentences = [lack, _against_normal(briefing), _where_and_why(briefing), "" if lack else what_changed(briefing)]
    return [sentence for sentence in sentences if sentence]


def _lack_of_forecast(briefing: "Briefing") -> str:
    status = briefing.morning.status
    date = text.day(briefing.date)
    if status.next_season is not None and briefing.date < status.today:
        return tr(
            "It is out of season until {start}, so these are the figures of {date}.",
            start=text.day(status.next_season),
            date=date,
        )
    if status.issued is None:
        return tr("There is no current forecast, so these are the figures of {date}, the last day mapped.", date=date)
    return ""


def _without_prediction(briefing: "Briefing") -> str:
    normal = briefing.zones["normal"].iloc[0]
    if np.isnan(normal):
        clauses = [tr("the risk is unknown")]
    else:
        clauses = [tr("the risk is unknown, and {fires} would be normal for the date", fires=_fires(briefing, normal))]
    return _sentence([*clauses, _overrides(briefing)])


def _fires(briefing: "Briefing", expected: float) -> str:
    if briefing.cause == ALL:
        return tr("{number} fires", number=text.fires(expected))
    return tr("{number} fires of the cause “{cause}”", number=text.fires(expected), cause=briefing.cause)


def _against_normal(briefing: "Briefing") -> str:
    region = briefing.zones.iloc[0]
    expected, normal = outlook.as_shown(region[["expected", "normal"]].to_numpy())
    values = {
        "date": text.short_day(briefing.date, weekday=True),
        "fires": _fires(briefing, region["expected"]),
        "range": text.between(region["low"], region["high"]),
        "normal": text.fires(region["normal"]),
    }
    if np.isnan(normal):
        return tr("The outlook for {date} is {fires} (90% range: {range}).", **values)
    is_near = normal / NEAR_NORMAL < expected < normal * NEAR_NORMAL
    if is_near or round(abs(expected - normal), 1) < LEAST_DIFFERENCE:
        return tr("The outlook for {date} is {fires} (90% range: {range}), close to the normal {normal}.", **values)
    if expected < normal:
        return tr("The outlook for {date} is {fires} (90% range: {range}), below the normal {normal}.", **values)
    if normal < LEAST_NORMAL or expected < FAR_ABOVE_NORMAL * normal:
        return tr("The outlook for {date} is {fires} (90% range: {range}), above the normal {normal}.", **values)
    times = text.significant(expected / normal)
    return tr(
        "The outlook for {date} is {fires} (90% range: {range}), {times} times the normal {normal}.",
        times=times,
        **values,
    )


def _sentence(clauses: list[str]) -> str:
    """Each clause could stand alone."""
    first, *further = [clause for clause in clauses if clause]
    for clause in further:
        first = tr("{clause}; {next_clause}", clause=first, next_clause=clause)
    return f"{text.capitalised(first)}."


def _where_and_why(briefing: "Briefing") -> str:
    zones = zone_rows(briefing.zones)
    rank = pd.Index(briefing.level_names).get_indexer(zones["level"])
    if rank.max() < 0:  # the zones have gone in a rebuild
        return ""
    highest = zones[rank == rank.max()]
    leader = highest.iloc[0]  # the table runs from the busiest down
    has_zones = len(briefing.zones) > 1
    if not has_zones:
        where = tr("the level is {level}", level=leader["level"])
    elif rank.max() > 0:
        where = tr("the highest level is {level}, in {zones}", level=leader["level"], zones=named(highest["zone"]))
    else:
        where = tr("no zone is above the lowest level")
        leader = briefing.zones.iloc[0]
    unknown = zones["zone"][rank < 0]
    without = tr("there is no prediction for {zones}", zones=named(unknown)) if len(unknown) else ""
    return _sentence(
        [where, _why(briefing, leader, is_zone=has_zones and rank.max() > 0), without, _overrides(briefing)]
    )


def _why(briefing: "Briefing", row: pd.Series, is_zone: bool) -> str:
    """What drives a bad day. On any other, just how the weather stands."""
    if row["override_reason"]:  # the forecaster's reason stands beside the figure
        return ""
    zone = row["zone"]
    if name := row["driver"]:
        weather = _driver_in_words(briefing, name, row)
        if is_zone:
            return tr("the main weather driver in {zone} is {weather}", zone=zone, weather=weather)
        return tr("the main weather driver is {weather}", weather=weather)
    if briefing.driver_of(zone) == RECENT_FIRES:
        if is_zone:
            return tr("recent fires raise the numbers in {zone}, where no weather stands out", zone=zone)
        return tr("recent fires raise the numbers, and no weather stands out")

    name = "rain" if row.get("rain", 0) >= WETTING_RAIN_MM else briefing.facts.weather.index
    if not name or np.isnan(row[name]):
        return ""
    weather = weather_words.as_reading(name, row)
    if is_zone:
        return tr("{zone} has {weather}", zone=zone, weather=weather)
    return tr("the region as a whole has {weather}", weather=weather)


def _driver_in_words(briefing: "Briefing", name: str, row: pd.Series) -> str:
    """An index says little by itself, so the worst of the readings goes with it."""
    words = weather_words.as_driver(name, row)
    readings = [reading for reading in briefing.weather_names if reading in weather_words.AS_DRIVER]
    if name in readings:
        return words
    worst = driver({reading: row[f"{reading}_percentile"] for reading in readings}, reasons=None)
    return tr("{index}, with {reading}", index=words, reading=weather_words.as_driver(worst, row)) if worst else words


def _overrides(briefing: "Briefing") -> str:
    table = briefing.zones
    overridden = table[table["override_reason"] != ""]
    if overridden.empty:
        return ""
    if len(overridden) > 1:
        return tr("the forecaster has overridden the model in {zones}", zones=named(overridden["zone"]))
    row = overridden.iloc[0]
    if np.isnan(row["model_expected"]):
        return tr("the forecaster has set level {level} for {zones}", level=row["level"], zones=named([row["zone"]]))
    return tr(
        "the forecaster has overridden the model in {zone}, where it gives level {level} and {fires}",
        zone=named([row["zone"]]),
        level=row["model_level"],
        fires=_fires(briefing, row["model_expected"]),
    )
