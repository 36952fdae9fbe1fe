"""Which days the reports fed to forecasts cover. The rule for quiet days is in `firemap.sources.known.silence`."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.fitting.operational import OperationalModels
from firemap.analyses.occurrence.fitting.strikes import Strikes, strikes_by_day
from firemap.operations.forecast.fires import reaches_beyond
from firemap.operations.forecast.input_log import InputLog, day
from firemap.seasons import DAY, Calendar
from firemap.sources.known.silence import UNVOUCHED_LIMIT, Hole, Silences, count_by_zone, mostly_unplaced, runs

HOLES_NAMED = 10


def of_run(
    before: InputLog,
    refit: OperationalModels,
    new: pd.DataFrame,
    standing: pd.DataFrame,
    issued: np.datetime64,
    stated: np.datetime64 | None,
    replaced: list[list[str]],
) -> dict[str, Any]:
    """A run's `fires_through`, the days that its file has `covered`, and those that --replace has `vouched` for."""
    yesterday = issued - DAY
    earlier_runs = [run for run in before.runs if day(run["issued"]) <= issued]
    through = day(earlier_runs[-1]["fires_through"] if earlier_runs else refit.summary.fires_through)
    covered, vouched = [], []
    if len(new):
        # A quiet day after the last fire looks just like a late export.
        placed = standing.dropna(subset=["lat", "lon"])
        placed = placed[refit.land.in_grid(placed["lon"].to_numpy(), placed["lat"].to_numpy())]
        reported = placed["reported"].to_numpy("datetime64[D]")
        through = reported[reported <= issued].max(initial=through)
        dates = new["date"].dropna().to_numpy("datetime64[D]")
        if reaches_beyond(new, issued):
            through = max(through, issued)
        else:
            dates = dates[dates <= issued]
        if len(dates):
            covered.append([str(dates.min()), str(dates.max())])
    for first, last in (map(day, dates) for dates in replaced):
        vouched.append([str(first), str(min(last, yesterday))])
        if first <= through + DAY:
            through = max(through, last)
    through = min(through, yesterday) if stated is None else stated
    return {"fires_through": str(through), "covered": covered, "vouched": vouched}


def _blank_holes(silences: Silences, known: np.ndarray, doubted: np.ndarray, covered: np.ndarray) -> list[Hole]:
    """A file with records before and after a quiet spell is good evidence of it. Anything less is weak."""
    holes = silences.in_region(doubted & ~covered, UNVOUCHED_LIMIT)
    for hole in holes:
        hole.blank(known)
    return holes + silences.blank_enclosed(known, doubted)


@dataclass(frozen=True)
class KnownFires:
    known: np.ndarray  # days x zones
    through: np.datetime64  # the last day that the reports can be believed to reach
    notes: list[str]


def known_fires(
    fed: InputLog,
    refit: OperationalModels,
    reports: pd.DataFrame,
    counted: pd.DataFrame,
    conditions: np.ndarray,
    calendar: Calendar,
) -> KnownFires:
    dates, land = calendar.dates, refit.land
    studys_last = day(refit.summary.fires_through)
    through = min(max(studys_last, day(fed.runs[-1]["fires_through"])), fed.issued - DAY)
    covered, vouched = fed.within("covered", dates), fed.within("vouched", dates)
    counts = count_by_zone(counted["day"].to_numpy(), land.zone[counted["cell"]], len(dates), len(land.zone_names))

    of_study = refit.known_in(dates) & (dates <= through)[:, None]
    claimed = (dates <= through) & ((dates > studys_last) | covered) & ~of_study.all(axis=1)
    known = np.repeat(claimed[:, None], counts.shape[1], axis=1)
    silences = Silences.of(counts, refit.usual_fires, conditions, calendar)
    holes = _blank_holes(silences, known, claimed & ~vouched, covered)
    for season in map(calendar.span, calendar.used):
        if claimed[season].all() and not counts[season].any():  # nobody fed anything in, however few fires are usual
            known[season] = False
    known |= of_study | (fed.within("replaced", dates) & vouched)[:, None]

    notes = [
        f"{hole.describe('fire', calendar, land.zone_names)}, so those days are unknown. Feed their fires in, or "
        "vouch for them with --replace."
        for hole in sorted(holes, key=lambda hole: hole.days.stop)[-HOLES_NAMED:]
    ]
    lacking = known.any(axis=1) & mostly_unplaced(counts, _unplaced(reports, len(counted), calendar))
    if lacking.any():
        known[lacking] = False
        notes.append(
            f"Half or more of the fires have no position yet on {lacking.sum():,} days, the last of them "
            f"{dates[lacking][-1]}. Those days are unknown until they have."
        )
    for incomplete in runs(claimed & ~np.all(known, axis=1)):
        if dates[incomplete][-1] == through:
            through = dates[incomplete.start] - DAY
    return KnownFires(known, through, notes)


def _unplaced(reports: pd.DataFrame, counted: int, calendar: Calendar) -> np.ndarray:
    """By day, the fires with no position that are likely to be the region's."""
    reports = reports[reports["withdrawn"] == 0]
    days = calendar.locate(reports["date"].to_numpy())
    is_unplaced = (reports["lat"].isna() | reports["lon"].isna()).to_numpy()
    share_in_region = (counted + 1) / (np.count_nonzero(~is_unplaced & (days >= 0)) + 1)
    return share_in_region * np.bincount(days[is_unplaced & (days >= 0)], minlength=len(calendar.dates))


def of_strikes_file(before: InputLog, new: pd.DataFrame, issued: np.datetime64) -> dict[str, list[list[str]]]:
    """The days of which a run's file tells the `strikes`, and those of them that it has `strikes_covered`."""
    dates = new["date"].to_numpy("datetime64[D]")
    yesterday = issued - DAY
    if not len(dates):
        return {"strikes": [[str(yesterday), str(yesterday)]], "strikes_covered": []}
    first, last = dates.min(), min(dates.max(), yesterday)
    # Strikes that were all here already are what a file that has stopped updating holds.
    is_fresh = dates.max() >= yesterday or not new["key"].isin(before.strikes["key"]).all()
    told = [str(min(first, yesterday)), str(yesterday if is_fresh else last)]
    return {"strikes": [told], "strikes_covered": [[str(first), str(last)]]}


def known_strikes(fed: InputLog, refit: OperationalModels, conditions: np.ndarray, calendar: Calendar) -> Strikes:
    dates = calendar.dates
    table = pd.concat([refit.table("strikes"), fed.strikes]).drop_duplicates("key")
    table = table[table["date"] <= fed.issued]
    claimed = fed.within("strikes", dates)
    known = claimed[:, None].copy()
    if usual := refit.usual_strikes:
        silences = Silences.of(strikes_by_day(table, calendar), usual, conditions.mean(axis=1, keepdims=True), calendar)
        _blank_holes(silences, known, claimed, fed.within("strikes_covered", dates))
    of_study = np.isin(dates, refit.strike_arrays["known_dates"])
    return Strikes(table, (known[:, 0] | of_study) & (dates < fed.issued))
