"""Merging new fire reports with the old, and settling which days they cover."""

from collections import defaultdict

import numpy as np
import pandas as pd

from firemap.build.forecast.fed import Fed, day
from firemap.build.refit import Refit
from firemap.cube.known import IMPLAUSIBLE_SEASON, runs
from firemap.inputs.fires import named_causes
from firemap.inputs.reports import same_row
from firemap.seasons import DAY, Calendar

SAME_ID_WITHIN = 180 * DAY  # farther apart, the numbering has started again
FEWEST_LATER_FIRES = 3  # dated after the morning of issue; fewer may be slips
VALUES = ["date", "reported", "lat", "lon", "size_ha", "cause", "id"]


def _places(fires: pd.DataFrame) -> list[tuple]:
    lat, lon = (fires[name].round(5).fillna(999).tolist() for name in ("lat", "lon"))
    return list(zip(fires["date"].to_numpy("datetime64[D]").tolist(), lat, lon, strict=True))


def match(old: pd.DataFrame, new: pd.DataFrame) -> np.ndarray:
    """For each new report, the position of the old one of the same fire, or -1: by id, or else by the whole row."""
    by_id, by_place, found, taken = defaultdict(list), defaultdict(list), np.full(len(new), -1), set()
    old_ids, old_rows, old_dates = old["id"].tolist(), old["row"].tolist(), old["date"].to_numpy()
    for position, place in enumerate(_places(old)):
        by_id[old_ids[position]].append(position)
        by_place[place].append(position)

    def take(position: int, candidates: list[int]) -> None:
        if found[position] < 0 and (free := [own for own in candidates if own not in taken]):
            found[position] = free[0]
            taken.add(free[0])

    new_ids = new["id"].tolist()
    for position, (name, date) in enumerate(zip(new_ids, new["date"].to_numpy(), strict=True)):
        if name:
            take(position, [own for own in by_id[name] if abs(old_dates[own] - date) <= SAME_ID_WITHIN])
    for position, (name, place, row) in enumerate(zip(new_ids, _places(new), new["row"], strict=True)):
        take(position, [own for own in by_place[place] if not (name and old_ids[own]) and same_row(old_rows[own], row)])
    return found


def _unchanged(old: pd.DataFrame, new: pd.DataFrame, found: np.ndarray) -> np.ndarray:
    same = found >= 0
    before, after = (table[VALUES].reset_index(drop=True) for table in (old.iloc[found[same]], new[same]))
    equal = (before == after) | (before.isna() & after.isna())
    same[same.copy()] = equal.drop(columns="id").all(axis=1) & (equal["id"] | (after["id"] == ""))
    return same


def merge(fed: Fed, refit: Refit, new: pd.DataFrame, replace: list[list[str]]) -> tuple[pd.DataFrame, list[str]]:
    """The stored reports with one more run's, and notes on what changed."""
    run, log, before = len(fed.runs) + 1, fed.fires.copy(), current(fed, refit)
    found = match(before, new)
    same, listed = _unchanged(before, new, found), np.isin(np.arange(len(before)), found)
    in_range = np.zeros(len(before), bool)
    for first, last in replace:
        in_range |= before["date"].between(day(first), day(last)).to_numpy()
    gone = in_range & ~listed
    # A range takes the study's own fires out, so those that stay must be fed in.
    same[same.copy()] = ~(in_range & (before["logged"] < 0).to_numpy())[found[same]]
    outdated = before["logged"].to_numpy()[np.r_[found[(found >= 0) & ~same], np.flatnonzero(gone)]]
    log.loc[outdated[outdated >= 0], "replaced_in"] = run

    added, unlisted = new[found < 0], set(_places(before[~listed & ~gone & (before["id"] == "").to_numpy()]))
    corrected = int(((found >= 0) & ~_unchanged(before, new, found)).sum())
    notes = [
        f"Fires: {len(added):,} new, {corrected:,} corrected, {len(new) - len(added) - corrected:,} known already"
        + f", {gone.sum():,} taken out" * bool(replace)
        + "."
    ]
    if twins := sum(place in unlisted for place in _places(added.dropna(subset="lat"))):
        notes.append(
            f"{twins:,} of the new fires have the date and place of a stored one but differ elsewhere, so both count. "
            "If they are corrections, run again with --replace FIRST LAST."
        )
    if early := int((added["date"] < refit.start).sum()):
        notes.append(
            f"{early:,} of the new fires are from before {refit.start}. They are kept, but the models take those "
            "seasons from the study's own file."
        )
    return pd.concat([log, new[~same].assign(run=run, replaced_in=0)], ignore_index=True), notes


def current(fed: Fed, refit: Refit) -> pd.DataFrame:
    """The reports that stand, with their row in `fed.fires` as `logged`, or -1 for those of the study itself."""
    own, log = refit.table("fires"), fed.fires.assign(logged=np.arange(len(fed.fires)))
    standing = log[log["replaced_in"] == 0]
    superseded = np.isin(np.arange(len(own)), match(own, pd.concat([standing, log[log["replaced_in"] > 0]])))
    own = own[~superseded & ~fed.within("replaced", own["date"].to_numpy())]
    return pd.concat([own.assign(logged=-1), standing.drop(columns=["run", "replaced_in"])], ignore_index=True)


def counted(reports: pd.DataFrame, refit: Refit, calendar: Calendar) -> pd.DataFrame:
    """Those that lie in the calendar and on covered land, in the form of a study's fires."""
    land, reports = refit.land, reports.dropna(subset=["lat", "lon"])
    fires = reports[["date", "lat", "lon", "size_ha", "reported"]].assign(
        day=calendar.locate(reports["date"].to_numpy()),
        cause=named_causes(reports["cause"], refit.study.fires.causes),
        cell=land.grid.locate(reports["lon"].to_numpy(), reports["lat"].to_numpy()),
    )
    fires = fires[(fires["day"] >= 0) & (fires["cell"] >= 0) & land.covered[fires["cell"]]]
    return fires.sort_values(list(fires.columns), ignore_index=True)


def evident_through(reports: pd.DataFrame, issued: np.datetime64) -> np.datetime64 | None:
    """How far the reports show themselves to reach. A quiet day after the last fire looks like a late export."""
    dates = reports["reported"].to_numpy("datetime64[D]")
    if (dates > issued).sum() >= FEWEST_LATER_FIRES:
        return issued - DAY
    return min(dates[dates <= issued].max(), issued - DAY) if (dates <= issued).any() else None


def known_days(
    fed: Fed, refit: Refit, fires: pd.DataFrame, through: np.datetime64, calendar: Calendar
) -> tuple[np.ndarray, list[str]]:
    """Which days the reports cover. A silence far longer than any on record is a hole in them."""
    dates, vouched = calendar.dates, fed.within("replaced", calendar.dates)
    later = (dates > day(refit.summary["fires_through"])) & (dates <= through)
    usual, holes = refit.arrays["usual_fires"][calendar.day_of_season], np.zeros(len(dates), bool)
    for silence in runs(later & ~vouched & (np.bincount(fires["day"], minlength=len(dates)) == 0)):
        if usual[silence].sum() > refit.summary["silence_limit"]:
            opening = calendar.span(calendar.season[silence.stop - 1]).start
            quiet_start = opening > silence.start and usual[opening : silence.stop].sum() <= IMPLAUSIBLE_SEASON
            holes[silence.start : opening if quiet_start else silence.stop] = True
    notes = [
        f"No fire is reported from {dates[hole][0]} to {dates[hole][-1]}, where {usual[hole].sum():,.0f} are usual, so "
        "those days are unknown. Feed their fires in, or vouch for them with --replace."
        for hole in runs(holes)
    ]
    return (np.isin(dates, refit.arrays["known_dates"]) | (later & ~holes) | vouched) & (dates <= through), notes
