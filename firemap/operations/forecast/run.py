"""One run of `firemap forecast`."""

import datetime as dt
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from firemap.analyses.occurrence.fitting.operational import OperationalModels
from firemap.dates import read_date
from firemap.errors import InputError
from firemap.inputs.audit import Audit
from firemap.inputs.reports import no_reports
from firemap.names import FORECAST_DAYS, STATIONS
from firemap.operations.forecast import coverage, files, fires, weather_files, weather_log, weather_notes
from firemap.operations.forecast.input_log import InputLog, day
from firemap.operations.forecast.period import ForecastPeriod, assemble
from firemap.operations.forecast.storing import store
from firemap.operations.forecast.weather_used import every_row
from firemap.seasons import DAY, Calendar
from firemap.store.current import FORECAST
from firemap.store.folder import drafting, whole_manifest
from firemap.store.results import Results
from firemap.store.stages import digest
from firemap.store.today import real_today
from firemap.weather.checks import verdicts

Date = str | dt.date
MOST_SEASONS = 30  # between the study's last and a forecast


@dataclass(frozen=True)
class Request:
    weather: Sequence[Path] = ()
    fires: Path | None = None
    issued: Date | None = None
    fires_through: Date | None = None
    replace: tuple[Date, Date] | None = None
    allow_gaps: bool = False
    lightning: Path | None = None
    accept: Sequence[str] = ()
    reject: Sequence[str] = ()


def forecast(folder: Path, request: Request, report: Callable[[str], None]) -> bool:
    """Returns whether anything changed."""
    whole_manifest(folder)
    with drafting(folder) as draft, threadpool_limits(1):
        results = Results(folder, whole_manifest(folder))
        refit = OperationalModels(results)
        report("Reading the new weather and fires")
        if not (fed := feed(refit, InputLog.of(results), request)):
            return False
        later = _check_gaps(refit, fed, request.allow_gaps)
        draft.share(results.contents, but=FORECAST)
        summary = store(results, draft, refit, fed, later, True, report)
        # A copy of the demo lives in real time from its first forecast on.
        manifest = {key: value for key, value in results.manifest.items() if key != "today"}
        if summary.get(STATIONS):
            manifest[STATIONS] = True
        draft.publish(manifest | {FORECAST: summary})
        return True


def feed(refit: OperationalModels, before: InputLog, request: Request) -> InputLog | None:
    """What has been fed in, with this run; or None if it brings nothing new."""
    today = real_today(refit.results)  # once, since a run may go on past midnight
    issued = read_date(request.issued, "--issued") if request.issued else today
    replaced, stated = _replaced(request), _stated_through(request, issued)
    _check_issued(refit, issued)
    found, audit = refit.files(), Audit()
    new_weather = weather_files.new_weather(refit, before, request.weather, issued, today, found, audit)
    weather_digests = list(found.digests.values())
    new_fires = files.new_fires(refit, request.fires, found, audit) if request.fires else no_reports()
    strikes = before.strikes
    struck: dict[str, list[list[str]]] = {"strikes": [], "strikes_covered": []}
    if request.lightning:
        new = files.new_strikes(refit, request.lightning, found, audit)
        strikes = pd.concat([strikes, new[new["date"] <= issued]]).drop_duplicates("key", ignore_index=True)
        struck = coverage.of_strikes_file(before, new, issued)

    signature = digest(str(issued), list(found.digests.values()), replaced, str(stated))
    if latest := _issued_since(refit, before, issued, today):
        if any(run["signature"] == signature for run in before.runs):
            return None
        raise InputError(
            f"A forecast has been issued for {latest}, so none can now be issued for {issued}. To correct earlier "
            f"readings or fires, feed them in with --issued {latest} or later."
        )

    fed_fires, notes = fires.merge(before, refit, new_fires, replaced, issued)
    fed = InputLog(weather_log.merge(before, new_weather, issued), fed_fires, strikes)
    run = {"issued": str(issued)} | coverage.of_run(
        before, refit, new_fires, fires.current(fed, refit), issued, stated, replaced
    )
    new_verdicts = _new_verdicts(refit, replace(fed, runs=[*before.runs, run]), request)
    same = (
        not new_verdicts
        and len(fed.weather) == len(before.weather)
        and fed.fires["replaced_in"].equals(before.fires["replaced_in"])
    )
    same &= len(strikes) == len(before.strikes) and all(told in before.ranges("strikes") for told in struck["strikes"])
    if same and _says_nothing_new(before, run, refit):
        return None
    details = {
        "replaced": replaced,
        **struck,
        "in_real_time": bool(abs(issued - today) <= DAY),
        "allowed_gaps": [],
        "inputs": {Path(name).name: own for name, own in found.digests.items()},
        "weather_files": weather_digests,
        "weather_notes": [note for note in audit.notes if any(Path(file).name in note for file, _ in found.true_units)],
        "verdicts": [vars(verdict) for verdict in new_verdicts],
        "signature": signature,
        "audit": [line for line in audit.lines if line[1] not in ("read", "used")],
        "notes": notes if request.fires else [],
    }
    return replace(fed, runs=[*before.runs, run | details])


def _issued_since(
    refit: OperationalModels, before: InputLog, issued: np.datetime64, today: np.datetime64
) -> str | None:
    """A later morning whose forecast stands in the way, since an earlier one would now be made with hindsight.

    A morning that has not come yet was a slip, and so was one to which a replay jumped. Neither locks the true one out.
    """
    if not refit.results.has_issues:
        return None
    mornings = [day(run["issued"]) for run in before.runs]
    later = [run for run in before.runs if issued < day(run["issued"]) <= today + DAY]
    is_passed_over = issued not in mornings and issued > mornings[0]
    if is_passed_over or issued >= before.issued:
        later = [run for run in later if run.get("in_real_time", True)]
    return max((run["issued"] for run in later), default=None)


def _new_verdicts(refit: OperationalModels, fed: InputLog, request: Request) -> list[verdicts.Verdict]:
    """Those of this run that say something else than the last on the same value."""
    if not (request.accept or request.reject):
        return []
    if not refit.results.occurrence.weather:
        raise InputError("This study was built without weather, so it has no readings to accept or reject.")
    rows = every_row(fed, refit)
    given = verdicts.resolve(request.accept, True, rows, "--accept") + verdicts.resolve(
        request.reject, False, rows, "--reject"
    )
    standing = {replace(verdict, accepted=True): verdict for verdict in fed.verdicts}.values()
    return [verdict for verdict in given if verdict not in standing]


def _says_nothing_new(before: InputLog, run: dict[str, Any], refit: OperationalModels) -> bool:
    calendar, issued = Calendar(refit.study.period), day(run["issued"])
    opening = calendar.days_of(calendar.season_from(issued))[0]
    if opening >= issued + FORECAST_DAYS * DAY:  # in winter only the season that has ended can gain anything
        end = str(calendar.days_of(calendar.season_from(issued) - 1)[-1])
        through = before.runs[-1]["fires_through"] if before.runs else refit.summary.fires_through
        return min(run["fires_through"], end) <= through and all(first > end for first, _ in run["vouched"])
    if not before.runs or any(before.runs[-1][key] != run[key] for key in ("issued", "fires_through")):
        return False
    ranges = [
        (name, np.arange(day(first), day(last) + DAY)) for name in ("covered", "vouched") for first, last in run[name]
    ]
    return all(before.within(name, dates).all() for name, dates in ranges)


def _check_issued(refit: OperationalModels, issued: np.datetime64) -> None:
    first, last = refit.summary.seasons
    if int(str(issued)[:4]) > last + MOST_SEASONS:
        raise InputError(f"{issued} is over {MOST_SEASONS} years after the study's last season. Correct --issued.")
    if issued <= refit.end:
        raise InputError(
            f"The forecast models have learned from the seasons {first} to {last}, so a forecast for {issued} would "
            f"know its own fires. Give --issued a date from {refit.start} on; the daily map has the earlier days."
        )


def _replaced(request: Request) -> list[list[str]]:
    if not request.replace:
        return []
    first, last = (read_date(date, "--replace") for date in request.replace)
    if not request.fires:
        raise InputError("--replace puts the fires of --fires in the place of those stored. Give --fires too.")
    if first > last:
        raise InputError(f"--replace runs backwards. Write --replace {last} {first}.")
    return [[str(first), str(last)]]


def _stated_through(request: Request, issued: np.datetime64) -> np.datetime64 | None:
    if request.fires_through is None:
        return None
    if str(request.fires_through).casefold() == "yesterday":
        return issued - DAY
    return min(read_date(request.fires_through, "--fires-through"), issued - DAY)


def _check_gaps(refit: OperationalModels, fed: InputLog, allowed: bool) -> ForecastPeriod:
    later = assemble(refit, fed)
    if later.weather and refit.summary.weather:
        for gap in weather_notes.long_gaps(later.weather, refit, fed, later.calendar):
            if not allowed or gap[-1] == fed.issued:
                raise weather_notes.refusal(later.weather, gap, fed.issued, later.calendar)
            fed.runs[-1]["allowed_gaps"].append([str(gap[0]), str(gap[-1])])
    return later
