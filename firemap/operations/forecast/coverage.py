"""Which days the input log's fires and strikes cover. The rule for quiet days is in `firemap.sources.known.silence`."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.fitting.operational_models import OperationalModels
from firemap.analyses.occurrence.fitting.strikes import Strikes, strikes_by_day
from firemap.operations.forecast.fires import is_replay
from firemap.operations.forecast.input_log import InputLog, as_day
from firemap.operations.forecast.request import RunDates
from firemap.seasons import DAY, Calendar
from firemap.sources.known.silence import UNVOUCHED_LIMIT, Hole, Silences, count_by_zone, mostly_unplaced
from firemap.sources.known.silence import runs as spells
from firemap.store.runs import DateRange, in_ranges

HOLES_NAMED = 10


@dataclass(frozen=True)
class FireCoverage:
    """What one run says of the days that its fire reports cover."""

    through: np.datetime64  # the last day on which they are complete
    covered: list[DateRange]  # from its file's first fire to its last
    vouched: list[DateRange]  # by --replace


def of_fires_file(
    before: InputLog, models: OperationalModels, new: pd.DataFrame, standing: pd.DataFrame, dates: RunDates
) -> FireCoverage:
    """`standing` has each fire's latest report, with the `new` ones merged in."""
    earlier_runs = [run for run in before.runs if run.morning <= dates.issued]
    through = as_day(earlier_runs[-1].fires_through if earlier_runs else models.summary.fires_through)
    covered = []
    if len(new):
        # A quiet day after the last report looks just like a late export.
        report_dates = _report_dates_in_region(standing, models)
        through = np.append(report_dates[report_dates <= dates.issued], through).max()
        fire_dates = new["date"].dropna().to_numpy("datetime64[D]")
        if is_replay(new, dates.issued):
            through = max(through, dates.issued)
        else:
            fire_dates = fire_dates[fire_dates <= dates.issued]
        if len(fire_dates):
            covered.append(DateRange.of(fire_dates.min(), fire_dates.max()))

    vouched = []
    for span in dates.replaced:
        vouched.append(DateRange.of(span.first_day, min(span.last_day, dates.yesterday)))
        if span.first_day <= through + DAY:
            through = max(through, span.last_day)
    if dates.stated_through is not None:
        through = dates.stated_through
    return FireCoverage(min(through, dates.yesterday), covered, vouched)


def _report_dates_in_region(reports: pd.DataFrame, models: OperationalModels) -> np.ndarray:
    placed = reports.dropna(subset=["lat", "lon"])
    is_in_region = models.land.in_grid(placed["lon"].to_numpy(), placed["lat"].to_numpy())
    return placed.loc[is_in_region, "reported"].to_numpy("datetime64[D]")


@dataclass(frozen=True)
class StrikeCoverage:
    """What one run says of the days that its strikes cover."""

    told: list[DateRange]  # the days on which no strike in its file means none
    covered: list[DateRange]  # from its first strike to its last


def of_strikes_file(before: InputLog, new: pd.DataFrame | None, dates: RunDates) -> StrikeCoverage:
    yesterday = dates.yesterday
    if new is None:
        return StrikeCoverage(told=[], covered=[])
    if new.empty:
        return StrikeCoverage(told=[DateRange.of(yesterday, yesterday)], covered=[])
    strike_dates = new["date"].to_numpy("datetime64[D]")
    first = strike_dates.min()
    last = min(strike_dates.max(), yesterday)
    # A file that has stopped updating holds only strikes that are in the log already.
    is_stuck = new["key"].isin(before.strikes["key"]).all()
    told = DateRange.of(min(first, yesterday), last if is_stuck else yesterday)
    return StrikeCoverage(told=[told], covered=[DateRange.of(first, last)])


@dataclass(frozen=True)
class KnownFires:
    known: np.ndarray  # days x zones
    through: np.datetime64  # the last day that the reports can be believed to reach
    notes: list[str]


def known_fires(
    log: InputLog,
    models: OperationalModels,
    reports: pd.DataFrame,
    counted: pd.DataFrame,
    conditions: np.ndarray,
    calendar: Calendar,
) -> KnownFires:
    """`reports` has each fire's latest, and `counted` those of them that lie in the calendar and on covered land."""
    dates = calendar.dates
    zones = models.land.zone_names
    study_through = as_day(models.summary.fires_through)
    through = min(max(study_through, as_day(log.last_run.fires_through)), log.issued - DAY)
    is_covered = in_ranges(dates, log.ranges(lambda run: run.covered))
    is_vouched = in_ranges(dates, log.ranges(lambda run: run.vouched))
    is_replaced = in_ranges(dates, log.ranges(lambda run: run.replaced))
    counts = count_by_zone(counted["day"].to_numpy(), models.land.zone[counted["cell"]], len(dates), len(zones))

    # The days that the runs claim to be complete are known, but for the silences that cannot be believed.
    known_by_study = models.fires_known_on(dates) & (dates <= through)[:, None]
    is_claimed = (dates <= through) & ((dates > study_through) | is_covered) & ~known_by_study.all(axis=1)
    known = np.repeat(is_claimed[:, None], len(zones), axis=1)
    silences = Silences.of(counts, models.usual_fires, conditions, calendar)
    holes = _blank_holes(silences, known, is_claimed & ~is_vouched, is_covered)
    _blank_empty_seasons(known, is_claimed, counts, calendar)
    known |= known_by_study
    known[is_replaced & is_vouched] = True
    notes = _notes_on_holes(holes, calendar, zones)

    unplaced = _unplaced_by_day(reports, len(counted), calendar)
    lacks_positions = known.any(axis=1) & mostly_unplaced(counts, unplaced)
    if lacks_positions.any():
        known[lacks_positions] = False
        notes.append(_note_on_unplaced(dates[lacks_positions]))
    for incomplete in spells(is_claimed & ~np.all(known, axis=1)):
        if dates[incomplete][-1] == through:
            through = dates[incomplete.start] - DAY
    return KnownFires(known, through, notes)


def _note_on_unplaced(dates: np.ndarray) -> str:
    if len(dates) == 1:
        return f"Half or more of the fires of {dates[0]} have no position yet. That day is unknown until they have."
    return (
        f"Half or more of the fires have no position yet on {len(dates):,} days, the last of them {dates[-1]}. "
        "Those days are unknown until they have."
    )


def _blank_holes(silences: Silences, known: np.ndarray, is_doubted: np.ndarray, is_covered: np.ndarray) -> list[Hole]:
    """A file with records before and after a quiet spell is good evidence of it. Anything less is weak."""
    holes = silences.in_region(is_doubted & ~is_covered, UNVOUCHED_LIMIT)
    for hole in holes:
        hole.blank(known)
    return holes + silences.blank_enclosed(known, is_doubted)


def _blank_empty_seasons(known: np.ndarray, is_claimed: np.ndarray, counts: np.ndarray, calendar: Calendar) -> None:
    """Of a whole season with no fire, nothing was fed in, however few fires are usual."""
    for season in calendar.used:
        days = calendar.span(season)
        if is_claimed[days].all() and not counts[days].any():
            known[days] = False


def _notes_on_holes(holes: list[Hole], calendar: Calendar, zones: list[str]) -> list[str]:
    latest = sorted(holes, key=lambda hole: hole.days.stop)[-HOLES_NAMED:]
    remedy = "Feed their fires in, or vouch for them with --replace."
    return [f"{hole.describe('fire', calendar, zones)}, so those days are unknown. {remedy}" for hole in latest]


def _unplaced_by_day(reports: pd.DataFrame, counted_fires: int, calendar: Calendar) -> np.ndarray:
    """The fires with no position that are likely to be the region's."""
    reports = reports[reports["withdrawn"] == 0]
    days = calendar.locate(reports["date"].to_numpy())
    is_in_calendar = days >= 0
    is_unplaced = (reports["lat"].isna() | reports["lon"].isna()).to_numpy()
    placed_fires = np.count_nonzero(is_in_calendar & ~is_unplaced)
    share_in_region = (counted_fires + 1) / (placed_fires + 1)  # all of them, until any has a position
    return share_in_region * np.bincount(days[is_in_calendar & is_unplaced], minlength=len(calendar.dates))


def known_strikes(log: InputLog, models: OperationalModels, conditions: np.ndarray, calendar: Calendar) -> Strikes:
    dates = calendar.dates
    strikes = pd.concat([models.table("strikes"), log.strikes]).drop_duplicates("key")
    strikes = strikes[strikes["date"] <= log.issued]
    is_claimed = in_ranges(dates, log.ranges(lambda run: run.strikes))
    known = is_claimed[:, None].copy()  # strikes are judged for the whole region, as if it were one zone
    usual = models.usual_strikes
    if usual:
        conditions_of_region = conditions.mean(axis=1, keepdims=True)
        silences = Silences.of(strikes_by_day(strikes, calendar), usual, conditions_of_region, calendar)
        is_covered = in_ranges(dates, log.ranges(lambda run: run.strikes_covered))
        _blank_holes(silences, known, is_claimed, is_covered)
    is_known = known[:, 0] | models.strikes_known_on(dates)
    return Strikes(strikes, is_known & (dates < log.issued))
