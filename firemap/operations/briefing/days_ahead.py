"""The briefing's table of zones by days."""

from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from firemap.language import tr
from firemap.names import REGION
from firemap.operations.briefing import readings, zone_tables
from firemap.operations.briefing.content import Briefing
from firemap.ui import text
from firemap.ui.templating import render

# The days that there is room to show in full. Any later ones have only their expected fires, shaded by level.
DAYS_IN_FULL_ON_SCREEN = 7
DAYS_IN_FULL = 6
DAYS_IN_FULL_OF_MANY = 4
MANY_DAYS = 10


class _Day(NamedTuple):
    """Of one zone. What is not shown is empty."""

    is_in_full: bool
    level: str
    look: str
    expected: str
    range: str
    large_fire: str
    reading: Markup | None
    by_model: Markup | None


def table(briefing: Briefing, height: int | None = None) -> Markup:
    """On screen it has every day. A sheet has those after its own."""
    dates = briefing.morning.forecast.date
    in_full = DAYS_IN_FULL_ON_SCREEN
    if briefing.printed:
        dates = dates[briefing.lead + 1 :]
        in_full = DAYS_IN_FULL if len(dates) < MANY_DAYS else DAYS_IN_FULL_OF_MANY

    rows = briefing.ahead[briefing.ahead["date"].isin(dates)]
    rows = rows.assign(look=zone_tables.looks(briefing.level_names, rows["level"]))
    days_of_zone: dict[str, list[_Day]] = {zone: [] for zone in briefing.zones["zone"]}
    for row in rows.to_dict("records"):
        days_so_far = days_of_zone[row["zone"]]
        days_so_far.append(_day(briefing, row, is_in_full=len(days_so_far) < in_full))
    return render(
        "operations/briefing/templates/days_ahead.html",
        headings=list(map(text.weekday_and_day, dates)),
        in_full=in_full,
        rows=[(text.zone_name(zone), days) for zone, days in days_of_zone.items()],
        height=height,
        levels=zip(briefing.level_names, zone_tables.looks(briefing.level_names, briefing.level_names), strict=True),
        key=_key(briefing),
    )


def _day(briefing: Briefing, row: readings.Row, is_in_full: bool) -> _Day:
    has_range = row["zone"] == REGION and not np.isnan(row["low"])
    shown_weather = row["driver"] or readings.leading_name(briefing.weather_names)
    return _Day(
        is_in_full=is_in_full,
        level=zone_tables.level_name(row["level"]),
        look=row["look"],
        expected=zone_tables.tenths(row["expected"]),
        range=f"{text.number(row['low'])}–{text.number(row['high'])}" if has_range else "",
        large_fire="" if briefing.large_fire_ha is None else text.whole_percent(row["large_fire_chance"]),
        reading=readings.reading(row, shown_weather, is_named=True) if shown_weather and is_in_full else None,
        by_model=zone_tables.by_model(zone_tables.model_level(row), zone_tables.model_expected(row)),
    )


def _key(briefing: Briefing) -> str:
    sentences = [tr("Each day has its level and expected fires, and for the region their 90% range.")]
    if briefing.large_fire_ha is not None:
        size = text.size(briefing.large_fire_ha)
        sentences.append(tr("The percentage is the chance of a fire of {size} or more.", size=size))
    if briefing.weather_names:
        sentences.append(readings.key())
    return " ".join(sentences)
