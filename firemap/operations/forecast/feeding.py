"""Adding one run's files to the input log, unless they bring nothing new or come too late."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path

import pandas as pd

from firemap.analyses.occurrence.fitting.operational_models import OperationalModels
from firemap.errors import InputError
from firemap.inputs.audit import Audit
from firemap.inputs.files import Files
from firemap.inputs.reports import no_reports
from firemap.names import FORECAST_DAYS
from firemap.operations.forecast import coverage, ensembles, files, fires, weather_files, weather_log
from firemap.operations.forecast.input_log import InputLog
from firemap.operations.forecast.request import Request, RunDates
from firemap.operations.forecast.weather_used import every_row
from firemap.seasons import DAY
from firemap.store.runs import RowsLeftOut, Run, in_ranges
from firemap.store.stages import digest
from firemap.store.summaries import StoredVerdict
from firemap.weather.checks import verdicts


@dataclass(frozen=True)
class _NewInputs:
    """What one run's files hold."""

    weather: ensembles.NewWeather
    fires: pd.DataFrame
    strikes: pd.DataFrame | None  # None without a file, since an empty one says that there were none
    weather_digests: list[str]
    files: Files
    audit: Audit


def feed(models: OperationalModels, before: InputLog, request: Request) -> InputLog | None:
    """The log with this run, or None if it brings nothing new."""
    dates = RunDates.of(request, models)
    new = _read(request, dates, models, before)
    signature = digest(str(dates.issued), list(new.files.digests.values()), dates.replaced, str(dates.stated_through))
    later_morning = _later_morning_in_the_way(models, before, dates)
    if later_morning:
        if any(run.signature == signature for run in before.runs):
            return None
        raise InputError(
            f"A forecast has been issued for {later_morning}, so none can now be issued for {dates.issued}.",
            setting="--issued",
            remedy=f"To correct earlier readings or fires, feed them in with --issued {later_morning} or later.",
        )

    fire_log, fire_notes = fires.merge(before, models, new.fires, dates.replaced, dates.issued)
    after = InputLog(
        weather=weather_log.merge(before, new.weather.rows, dates.issued),
        members=ensembles.merge(before, new.weather, dates.issued),
        fires=fire_log,
        strikes=_merged_strikes(before, new.strikes, dates),
    )
    of_fires = coverage.of_fires_file(before, models, new.fires, fires.standing_reports(after, models), dates)
    of_strikes = coverage.of_strikes_file(before, new.strikes, dates)
    run = Run(
        issued=str(dates.issued),
        fires_through=str(of_fires.through),
        covered=of_fires.covered,
        vouched=of_fires.vouched,
        replaced=dates.replaced,
        strikes=of_strikes.told,
        strikes_covered=of_strikes.covered,
        in_real_time=dates.in_real_time,
        allowed_gaps=[],
        inputs={Path(name).name: sha256 for name, sha256 in new.files.digests.items()},
        weather_files=new.weather_digests,
        weather_notes=[*_notes_on_units(new), *new.audit.cautions],
        verdicts=[],
        signature=signature,
        audit=_rows_left_out(new.audit),
        notes=fire_notes if request.fires else [],
    )
    # A verdict may be on a reading that this very run brings.
    new_verdicts = _new_verdicts(request, models, replace(after, runs=[*before.runs, run]))
    run = run.model_copy(update={"verdicts": new_verdicts})
    if new_verdicts or _has_new_rows(before, after) or _completes_more_days(run, before, models):
        return replace(after, runs=[*before.runs, run])
    return None


def _read(request: Request, dates: RunDates, models: OperationalModels, log: InputLog) -> _NewInputs:
    found = models.new_files()
    audit = Audit()
    rows = weather_files.new_weather(models, log, request.weather, dates.issued, dates.today, found, audit)
    weather = ensembles.with_mean(rows, dates.issued, models, audit)
    weather_digests = list(found.digests.values())
    reports = files.new_fires(models, request.fires, found, audit) if request.fires else no_reports()
    strikes = files.new_strikes(models, request.lightning, found, audit) if request.lightning else None
    return _NewInputs(weather, reports, strikes, weather_digests, found, audit)


def _merged_strikes(log: InputLog, new: pd.DataFrame | None, dates: RunDates) -> pd.DataFrame:
    if new is None:
        return log.strikes
    so_far = new[new["date"] <= dates.issued]
    return pd.concat([log.strikes, so_far]).drop_duplicates("key", ignore_index=True)


def _notes_on_units(new: _NewInputs) -> list[str]:
    """The audit's notes on files that had to be read in another unit."""
    names = [Path(file).name for file, _reading in new.files.true_units]
    return [note for note in new.audit.notes if any(name in note for name in names)]


def _rows_left_out(audit: Audit) -> list[RowsLeftOut]:
    lines = [RowsLeftOut(*line) for line in audit.lines]
    return [line for line in lines if line.outcome not in ("read", "used")]


def _later_morning_in_the_way(models: OperationalModels, log: InputLog, dates: RunDates) -> str | None:
    """The latest issued morning after this one, since this forecast would now be made with hindsight.

    A morning that has not come yet was a slip, and so was one to which a replay jumped. Neither locks the true one out.
    """
    if not models.results.has_issues:
        return None
    mornings = [run.morning for run in log.runs]
    later_runs = [run for run in log.runs if dates.issued < run.morning <= dates.today + DAY]
    was_jumped_over = dates.issued not in mornings and dates.issued > mornings[0]
    goes_on_from_last_run = dates.issued >= log.issued
    if was_jumped_over or goes_on_from_last_run:
        later_runs = [run for run in later_runs if run.in_real_time]
    return max((run.issued for run in later_runs), default=None)


def _new_verdicts(request: Request, models: OperationalModels, log: InputLog) -> list[StoredVerdict]:
    """Those of this run that say something else than the last on the same value."""
    if not (request.accept or request.reject):
        return []
    if not models.weather_readings:
        raise InputError("This study was built without weather, so it has no readings to accept or reject.")
    rows = every_row(log, models)
    accepted = verdicts.resolve(request.accept, True, rows, "--accept")
    rejected = verdicts.resolve(request.reject, False, rows, "--reject")
    # The key is the same for an acceptance and a rejection of one value.
    last_by_value = {replace(verdict, accepted=True): verdict for verdict in log.verdicts}
    changed = [verdict for verdict in accepted + rejected if verdict not in last_by_value.values()]
    return [StoredVerdict(**asdict(verdict)) for verdict in changed]


def _has_new_rows(before: InputLog, after: InputLog) -> bool:
    return (
        len(after.weather) != len(before.weather)
        or not ensembles.are_the_same(before.members, after.members)
        or len(after.strikes) != len(before.strikes)
        or not after.fires["replaced_in"].equals(before.fires["replaced_in"])
    )


def _completes_more_days(run: Run, before: InputLog, models: OperationalModels) -> bool:
    """Whether a run with no new rows still says something: a new morning, or days that are now known to be quiet."""
    strikes_told = before.ranges(lambda earlier: earlier.strikes)
    if any(span not in strikes_told for span in run.strikes):
        return True

    calendar = models.calendar
    season = calendar.season_from(run.morning)
    is_winter = calendar.days_of(season)[0] >= run.morning + FORECAST_DAYS * DAY
    if is_winter:  # only the season that has ended can gain anything
        season_end = str(calendar.days_of(season - 1)[-1])
        complete_through = before.last_run.fires_through if before.runs else models.summary.fires_through
        reaches_further = min(run.fires_through, season_end) > complete_through
        return reaches_further or any(span.first <= season_end for span in run.vouched)

    if not before.runs or run.issued != before.last_run.issued or run.fires_through != before.last_run.fires_through:
        return True
    covered = before.ranges(lambda earlier: earlier.covered)
    vouched = before.ranges(lambda earlier: earlier.vouched)
    was_covered = all(in_ranges(span.days, covered).all() for span in run.covered)
    was_vouched = all(in_ranges(span.days, vouched).all() for span in run.vouched)
    return not (was_covered and was_vouched)
