"""The briefing's words: its heading, its warnings, what it rests on, and its notes."""

from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from firemap.analyses.occurrence.naming import model_name
from firemap.analyses.occurrence.results import fits
from firemap.analyses.occurrence.results.status import ForecastStatus
from firemap.dates import days_between
from firemap.names import ALL
from firemap.operations import stations
from firemap.operations.briefing.content import Briefing
from firemap.store.issues import Issue, issues_of
from firemap.store.results import Results
from firemap.ui import markup, text
from firemap.ui.templating import render

MOST_NAMED = 4  # stations or readings in one entry
REPLAYED_WEATHER = {"archived": "archived forecast", "simulated": "simulated forecast", "none": "none used"}


class _StatusEntry(NamedTuple):
    name: str
    words: str
    is_amiss: bool = False


def heading(briefing: Briefing) -> Markup:
    morning = briefing.morning
    if morning.is_past:
        lead = "A replayed forecast" if briefing.results.replay else "A past forecast"
    elif morning.status.issued is None:
        lead = "The latest map"
    else:
        lead = "Fire occurrence forecast"
    if briefing.cause != ALL:
        lead += f", {briefing.cause} fires"
    days_ahead = days_between(morning.status.today, briefing.date)
    if days_ahead >= 0 and briefing.is_read_today:
        when = {0: "today", 1: "tomorrow"}.get(days_ahead, f"{days_ahead:,} days ahead")
        lead += f", for {when}"
    return markup.heading(briefing.results, text.day(briefing.date, weekday=True), f"{lead}.")


def _mark_of_the_past(briefing: Briefing) -> str:
    """So that it is never taken for a live forecast."""
    issued = briefing.morning.status.issued
    if not briefing.morning.is_past or issued is None:
        return ""
    if briefing.results.replay:
        return f"A replay, not a live forecast: what firemap would have issued on the morning of {text.day(issued)}."
    words = f"A past issue, not the live forecast: the briefing as it was issued on {text.day(issued)}."
    if Issue(issued, briefing.morning.status.revision + 1) in issues_of(briefing.results):
        words += " A later revision took its place."
    return words


def freshness(results: Results, status: ForecastStatus) -> list[str]:
    """Warnings that the latest maps are not for today."""
    warnings = []
    if status.next_season is not None:
        warnings.append(f"Out of season: the next one starts on {text.day(status.next_season)}.")
    if status.issued is None:
        age = days_between(results.dates[status.span.start], status.today)
        if age > 0:
            warnings.append(f"This is not a forecast for today: the map is {text.counted(age, 'day')} old.")
        return warnings

    age = days_between(status.issued, status.today)
    if age > 0:
        warnings.append(
            f"Stale: this forecast was issued {text.counted(age, 'day')} ago, and none has been issued today."
        )
    elif age < 0:
        warnings.append(f"This forecast is dated {text.day(status.issued)}, a morning that has not come yet.")
    return warnings


def _warnings(briefing: Briefing) -> list[str]:
    results = briefing.results
    status = briefing.morning.status
    warnings = [] if briefing.morning.is_past else [*freshness(results, status), *status.revision_notes]
    if briefing.zones["expected"].isna().all():
        warnings.append("No usable weather on this day, so there is no prediction. That is not low risk.")
    for warning in fits.warnings_about(results, [briefing.model], briefing.cause)["warning"].unique():
        warnings.append(f"{model_name(briefing.model)}: {warning}")
    return warnings


def status_line(briefing: Briefing) -> Markup:
    """Any warnings, and then what the forecast rests on."""
    results = briefing.results
    status = briefing.morning.status
    entries = [_issued(status), _weather(briefing), _fire_reports(results, status)]
    if briefing.morning.is_past:  # how its stations stood is not kept
        entries.append(_StatusEntry("Model", model_name(briefing.model)))
    else:
        if status.issued is not None and results.occurrence.weather:
            entries.append(_silent_stations(status))
        if set_aside := _readings_set_aside(results):
            entries.append(set_aside)
    return render(
        "operations/briefing/templates/status.html",
        past=_mark_of_the_past(briefing),
        warnings=_warnings(briefing),
        entries=entries,
    )


def _issued(status: ForecastStatus) -> _StatusEntry:
    if status.issued is None:
        return _StatusEntry("Issued", "no current forecast")
    words = text.day(status.issued)
    if status.revision > 1:
        words += f", revision {status.revision}"
    return _StatusEntry("Issued", words)


def _weather(briefing: Briefing) -> _StatusEntry:
    results = briefing.results
    forecast_on = briefing.morning.status.forecast_weather.get(str(briefing.date))
    if not results.occurrence.predictors.weather and not results.study["weather"]:
        words = "none used"
    elif results.replay:
        words = REPLAYED_WEATHER[results.replay.weather]
    elif briefing.morning.is_past:
        words = "as known that morning"
    elif forecast_on:
        words = f"forecast, of {text.day(np.datetime64(forecast_on))}"
    else:
        words = "observed"
    return _StatusEntry("Weather", words)


def _fire_reports(results: Results, status: ForecastStatus) -> _StatusEntry:
    words = "None" if status.fires_through is None else f"complete through {text.day(status.fires_through)}"
    unreported_days = status.unreported_days(results)
    if unreported_days:
        words += f" ({text.counted(unreported_days, 'day')} unknown)"
    return _StatusEntry("Fire reports", words, is_amiss=unreported_days > 0)


def _silent_stations(status: ForecastStatus) -> _StatusEntry:
    named = []
    for silent in status.silent[:MOST_NAMED]:
        name = silent.station or text.position(silent.lat, silent.lon)
        named.append(f"{name} (last {text.day(np.datetime64(silent.last))})")
    words = ", ".join(named) or "none"
    if len(status.silent) > MOST_NAMED:
        words += f" and {len(status.silent) - MOST_NAMED} more"
    return _StatusEntry("Silent stations", words, is_amiss=bool(named))


def _readings_set_aside(results: Results) -> _StatusEntry | None:
    """A sensor that has been wrong for days is named once, by its latest reading."""
    suspects = stations.lately_set_aside(results)
    if suspects.empty:
        return None
    named = suspects.drop_duplicates(["station", "reading"])[:MOST_NAMED]
    words = "; ".join(stations.in_words(suspect) for _, suspect in named.iterrows())
    if len(suspects) > len(named):
        words += f"; and {len(suspects) - len(named):,} more"
    return _StatusEntry("Readings set aside", words, is_amiss=True)


def notes(briefing: Briefing) -> list[str]:
    results = briefing.results
    status = briefing.morning.status
    sentences = list(status.notes)
    if results.array("daily/after_gap")[briefing.day]:
        sentences.append("After a gap in the weather, the moisture codes are partly estimated.")
    if "reported" in results.table("fires") and status.issued is not None and not briefing.morning.is_past:
        sentences.append("Fires that are reported late will still add to the last days’ counts.")
    if briefing.morning.is_past:
        sentences.append("Fires are counted as they had been reported by that morning.")
    is_covered = results.table("cells")["covered"]
    if not is_covered.all():
        sentences.append(f"Totals are of the {is_covered.sum():,} of {len(is_covered):,} cells that the records cover.")
    for caution in results.manifest["cautions"]:
        sentences.append(f"Low may mean unrecorded. {caution}")
    return sentences
