"""The briefing's words: its heading, its warnings, what it rests on, and its notes."""

from typing import NamedTuple

import pandas as pd
from markupsafe import Markup

from firemap.analyses.occurrence.naming import model_name
from firemap.analyses.occurrence.results.status import ForecastStatus
from firemap.dates import days_between
from firemap.language import mark, tr, trn
from firemap.names import ALL
from firemap.operations.briefing.content import Briefing
from firemap.operations.briefing.facts import Inputs
from firemap.operations.station_words import in_words
from firemap.store.issues import Issue, issues_of
from firemap.store.results import Results
from firemap.ui import markup, text
from firemap.ui.templating import render

MOST_NAMED = 6  # stations or readings in one entry
REPLAYED_WEATHER = {
    "archived": mark("archived forecast"),
    "simulated": mark("simulated forecast"),
    "none": mark("none used"),
}


class StatusEntry(NamedTuple):
    name: str
    words: str
    is_amiss: bool = False


def heading(briefing: Briefing) -> Markup:
    return markup.heading(briefing.results, text.day(briefing.date, weekday=True), lead(briefing))


def lead(briefing: Briefing) -> str:
    """The line under the date, which says what kind of briefing it is."""
    morning = briefing.morning
    if briefing.results.replay:
        kind = tr("A replayed forecast")
    elif morning.is_past and not briefing.as_then:
        kind = tr("A past forecast")
    elif morning.status.issued is None:
        kind = tr("The latest map")
    else:
        kind = tr("Fire occurrence forecast")
    labels = [kind]
    if briefing.cause != ALL:
        labels.append(tr("{cause} fires", cause=briefing.cause))
    days_ahead = days_between(morning.status.today, briefing.date)
    if days_ahead >= 0 and briefing.is_read_today:
        later = trn("for {count} day ahead", "for {count} days ahead", days_ahead)
        labels.append({0: tr("for today"), 1: tr("for tomorrow")}.get(days_ahead, later))
    return f"{', '.join(labels)}."


def mark_of_the_past(briefing: Briefing) -> str:
    """So that it is never taken for a live forecast. One that reads `as_then` has its mark in the status line."""
    issued = briefing.morning.status.issued
    if not briefing.morning.is_past or issued is None:
        return ""
    date = text.day(issued)
    if briefing.results.replay:
        return tr("A replay, not a live forecast: what firemap would have issued on the morning of {date}.", date=date)
    if briefing.as_then:
        return ""
    sentences = [tr("A past issue, not the live forecast: the briefing as it was issued on {date}.", date=date)]
    if Issue(issued, briefing.morning.status.revision + 1) in issues_of(briefing.results):
        sentences.append(tr("A later revision took its place."))
    return " ".join(sentences)


def freshness(results: Results, status: ForecastStatus) -> list[str]:
    """Warnings that the latest maps are not for today."""
    found = []
    if status.next_season is not None:
        found.append(tr("Out of season: the next one starts on {date}.", date=text.day(status.next_season)))
    if status.issued is None:
        age = days_between(results.dates[status.span.start], status.today)
        if age > 0:
            found.append(
                trn(
                    "This is not a forecast for today: the map is {count} day old.",
                    "This is not a forecast for today: the map is {count} days old.",
                    age,
                )
            )
        return found

    age = days_between(status.issued, status.today)
    if age > 0:
        found.append(
            trn(
                "Stale: this forecast was issued {count} day ago, and none has been issued today.",
                "Stale: this forecast was issued {count} days ago, and none has been issued today.",
                age,
            )
        )
    elif age < 0:
        found.append(
            tr("This forecast is dated {date}, a morning that has not come yet.", date=text.day(status.issued))
        )
    return found


def warnings(briefing: Briefing) -> list[str]:
    results = briefing.results
    status = briefing.morning.status
    found = [] if briefing.morning.is_past else [*freshness(results, status), *status.revision_notes]
    if briefing.zones["model_expected"].isna().all():
        found.append(tr("No usable weather on this day, so there is no prediction. That is not low risk."))
    causes = [ALL, *results.parts_of(briefing.cause)]
    for warning in dict.fromkeys(warned.warning for warned in briefing.facts.warnings if warned.cause in causes):
        found.append(f"{model_name(briefing.model)}: {warning}")
    return found


def status_entries(briefing: Briefing) -> list[StatusEntry]:
    """What the forecast rests on."""
    morning = briefing.morning
    inputs = briefing.facts.inputs
    entries = [_issued(briefing), _weather(briefing), _fire_reports(inputs)]
    knows_stations = morning.is_as_issued or not morning.is_past
    if morning.status.issued is not None and briefing.weather_names and knows_stations and not briefing.results.replay:
        entries.append(_silent_stations(inputs))
    if inputs.doubts:
        entries.append(_readings_set_aside(inputs))
    if morning.is_past and not briefing.as_then:
        entries.append(StatusEntry(tr("Model"), model_name(briefing.model)))
    return entries


def status_line(briefing: Briefing) -> Markup:
    """Any warnings, and then what the forecast rests on."""
    return render(
        "operations/briefing/templates/status.html",
        past=mark_of_the_past(briefing),
        warnings=warnings(briefing),
        entries=status_entries(briefing),
    )


def _issued(briefing: Briefing) -> StatusEntry:
    status = briefing.morning.status
    if status.issued is None:
        return StatusEntry(tr("Issued"), tr("no current forecast"))
    words = text.day(status.issued)
    if status.revision > 1:
        words = tr("{date}, revision {number}", date=words, number=status.revision)
    if briefing.as_then and issues_of(briefing.results)[-1] != Issue(status.issued, status.revision):
        words = tr("{issue} (a past issue)", issue=words)
    return StatusEntry(tr("Issued"), words)


def _weather(briefing: Briefing) -> StatusEntry:
    results = briefing.results
    forecast_on = briefing.facts.inputs.weather_forecast_on[briefing.lead]
    if not results.occurrence.predictors.weather and not results.study["weather"]:
        words = tr("none used")
    elif results.replay:
        words = tr(REPLAYED_WEATHER[results.replay.weather])
    elif briefing.morning.is_past and not briefing.morning.is_as_issued:
        words = tr("as known that morning")
    elif forecast_on:
        words = tr("forecast, of {date}", date=text.day(forecast_on))
    else:
        words = tr("observed")
    return StatusEntry(tr("Weather"), words)


def _fire_reports(inputs: Inputs) -> StatusEntry:
    if inputs.fires_through is None:
        words = tr("None")
    elif inputs.unreported_days:
        words = trn(
            "complete through {date} ({count} day unknown)",
            "complete through {date} ({count} days unknown)",
            inputs.unreported_days,
            date=text.day(inputs.fires_through),
        )
    else:
        words = tr("complete through {date}", date=text.day(inputs.fires_through))
    return StatusEntry(tr("Fire reports"), words, is_amiss=inputs.unreported_days > 0)


def _silent_stations(inputs: Inputs) -> StatusEntry:
    named = []
    for silent in inputs.silent[:MOST_NAMED]:
        station = silent.station or text.position(silent.lat, silent.lon)
        named.append(tr("{station} (last {date})", station=station, date=text.day(silent.last)))
    if len(inputs.silent) > MOST_NAMED:
        named.append(trn("{count} more station", "{count} more stations", len(inputs.silent) - MOST_NAMED))
    return StatusEntry(tr("Silent stations"), text.listed(named) if named else tr("none"), is_amiss=bool(named))


def _readings_set_aside(inputs: Inputs) -> StatusEntry:
    named = [in_words(pd.Series(doubt.model_dump())) for doubt in inputs.doubts[:MOST_NAMED]]
    if unnamed := len(inputs.doubts) - len(named) + inputs.earlier_doubts:
        named.append(trn("and {count} more", "and {count} more", unnamed))
    return StatusEntry(tr("Readings set aside"), "; ".join(named), is_amiss=True)


def notes(briefing: Briefing) -> list[str]:
    inputs = briefing.facts.inputs
    records = briefing.facts.records
    reads_as_past = briefing.morning.is_past and not briefing.as_then
    sentences = list(inputs.notes)
    if inputs.after_gap[briefing.lead]:
        sentences.append(tr("After a gap in the weather, the moisture codes are partly estimated."))
    if reads_as_past:
        sentences.append(tr("Fires are counted as they had been reported by that morning."))
    elif inputs.has_late_reports and briefing.morning.status.issued is not None:
        sentences.append(tr("Fires that are reported late will still add to the last days’ counts."))
    if records.covered_cells < records.cells:
        counts = {"covered": text.number(records.covered_cells), "cells": text.number(records.cells)}
        sentences.append(tr("Totals are of the {covered} of {cells} cells that the records cover.", **counts))
    for caution in records.cautions:
        sentences.append(tr("Low may mean unrecorded. {caution}", caution=caution))
    return sentences


def about_weather(briefing: Briefing) -> str:
    """What the table's weather and percentiles are. Empty if it has none."""
    seasons = briefing.facts.weather.seasons
    if not seasons:
        return ""
    first, last = seasons
    return tr(
        "Weather is the mean over the zone. Percentiles rank it among that zone’s days in the seasons of {first} to "
        "{last}.",
        first=first,
        last=last,
    )
