"""Merging new fire reports with the old, and settling which days they cover."""

import datetime as dt
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from firemap.build.forecast.fed import Fed, day
from firemap.build.refit import Refit
from firemap.inputs.fires import DOUBTFUL, named_causes
from firemap.inputs.reports import same_row
from firemap.seasons import Calendar

SAME_ID_DAYS = 180  # farther apart, the numbering has started again
FEWEST_LATER_DAYS = 3  # with fires after the morning of issue; fewer may be slips
VALUES = ["date", "reported", "lat", "lon", "size_ha", "cause", "id"]
Place = tuple[dt.date, float, float]


def _places(fires: pd.DataFrame) -> list[Place]:
    lat, lon = (fires[name].fillna(999).tolist() for name in ("lat", "lon"))
    return list(zip(fires["date"].to_numpy("datetime64[D]").tolist(), lat, lon, strict=True))


def _same_place(one: Place, other: Place) -> bool:
    """Also if one position is the other rounded, to three decimals or more, as a spreadsheet saves what it shows."""
    apart = max(abs(one[1] - other[1]), abs(one[2] - other[2]))
    return (
        apart <= 0.51e-3
        and any(
            apart <= 0.51 * 10**-places and all(round(degrees, places) == degrees for degrees in own[1:])
            for places in range(3, 16)
            for own in (one, other)
        )
    ) or apart == 0


def match(old: pd.DataFrame, new: pd.DataFrame) -> np.ndarray:
    """For each new report, the position of the old one of the same fire, or -1: by id, or else by the whole row."""
    by_id, by_place, by_date = (defaultdict[object, list[int]](list) for _ in range(3))
    old_ids, old_rows, old_places = old["id"].tolist(), old["row"].tolist(), _places(old)
    for position, place in enumerate(old_places):
        for index, key in ((by_id, old_ids[position]), (by_place, place), (by_date, place[0])):
            index[key].append(position)

    def same_id(name: str, place: Place, row: bytes) -> Iterator[int]:
        reach = 0.1 if re.fullmatch(DOUBTFUL, name) else np.inf
        for own in by_id[name] if name else ():
            if (
                abs((old_places[own][0] - place[0]).days) <= SAME_ID_DAYS
                and math.dist(old_places[own][1:], place[1:]) < reach
            ):
                yield own

    def alike(candidates: Iterable[int], name: str, row: bytes) -> Iterator[int]:
        return (own for own in candidates if not (name and old_ids[own]) and same_row(old_rows[own], row))

    def identical(name: str, place: Place, row: bytes) -> Iterator[int]:
        return alike(by_place[place], name, row)

    def rounded(name: str, place: Place, row: bytes) -> Iterator[int]:
        return alike((own for own in by_date[place[0]] if _same_place(old_places[own], place)), name, row)

    found, taken, reports = [-1] * len(new), set[int](), list(zip(new["id"], _places(new), new["row"], strict=True))
    for candidates in (same_id, identical, rounded):
        for position in [at for at, own in enumerate(found) if own < 0]:
            found[position] = next((own for own in candidates(*reports[position]) if own not in taken), -1)
            taken.add(found[position])
    return np.array(found, int)


def _unchanged(old: pd.DataFrame, new: pd.DataFrame, found: np.ndarray) -> np.ndarray:
    same = found >= 0
    before, after = (table[VALUES].reset_index(drop=True) for table in (old.iloc[found[same]], new[same]))
    equal = (before == after) | (before.isna() & after.isna())
    same[same.copy()] = equal.drop(columns="id").all(axis=1) & (equal["id"] | (after["id"] == ""))
    return same


def merge(
    fed: Fed, refit: Refit, new: pd.DataFrame, replace: list[list[str]], issued: np.datetime64
) -> tuple[pd.DataFrame, list[str]]:
    """The stored reports with one more run's, and notes on what changed."""
    run, log, before = len(fed.runs) + 1, fed.fires.copy(), current(fed, refit)
    slips = new[:0] if reaches_beyond(new, issued) else new[new["date"] > issued]
    new = new.drop(slips.index).reset_index(drop=True)
    found = match(before, new)
    # An update with no position leaves the fire where it was.
    for name in ("lat", "lon"):
        new[name] = new[name].fillna(before[name].reindex(found).set_axis(new.index))
    same, listed = _unchanged(before, new, found), np.isin(np.arange(len(before)), found)
    gone = ~listed & np.any(
        [np.zeros(len(before), bool), *(before["date"].between(*map(day, own)) for own in replace)], axis=0
    )
    outdated = before["logged"].to_numpy()[np.r_[found[(found >= 0) & ~same], np.flatnonzero(gone)]]
    log.loc[outdated[outdated >= 0], "replaced_in"] = run
    # The study's own fires are taken out by logging them as replaced.
    struck = before[gone & (before["logged"] < 0)].drop(columns="logged").assign(run=run, replaced_in=run)
    aside = slips[match(log[log["replaced_in"] == log["run"]], slips) < 0].assign(run=run, replaced_in=run)

    placed = new.dropna(subset=["lat", "lon"])
    added = placed[(found[placed.index] < 0) & refit.land.in_grid(placed["lon"].to_numpy(), placed["lat"].to_numpy())]
    counts = f"{len(added):,} new, {((found >= 0) & ~same).sum():,} corrected, {same.sum():,} known already"
    notes = [f"Fires: {counts}" + f", {gone.sum():,} taken out" * bool(replace) + "."]
    unlisted = before[~listed & ~gone & (before["id"] == "").to_numpy()]
    if twins := int((match(unlisted.assign(row=b""), added.assign(row=b"")) >= 0).sum()):
        notes.append(
            f"{twins:,} of the new fires have the date and place of a stored one but differ elsewhere, so both count. "
            "If they are corrections, run again with --replace FIRST LAST."
        )
    if len(slips):
        notes.append(
            f"{len(slips):,} fires are dated after {issued}, so they are kept but not counted. Feed them in again."
        )
    if early := int((added["date"] < refit.start).sum()):
        notes.append(
            f"{early:,} of the new fires are from before {refit.start}. They are kept, but the models take those "
            "seasons from the study's own file."
        )
    return pd.concat([log, struck, aside, new[~same].assign(run=run, replaced_in=0)], ignore_index=True), notes


def reaches_beyond(reports: pd.DataFrame, issued: np.datetime64) -> bool:
    """Whether this is a past morning, replayed with a file that goes on after it."""
    return reports["date"][reports["date"] > issued].nunique() >= FEWEST_LATER_DAYS


def current(fed: Fed, refit: Refit) -> pd.DataFrame:
    """The reports that stand, with their row in `fed.fires` as `logged`, or -1 for those of the study itself."""
    own, log = refit.table("fires"), fed.fires.assign(logged=np.arange(len(fed.fires)))
    standing = log[log["replaced_in"] == 0]
    superseded = np.isin(np.arange(len(own)), match(own, pd.concat([standing, log[log["replaced_in"] > 0]])))
    return pd.concat(
        [own[~superseded].assign(logged=-1), standing.drop(columns=["run", "replaced_in"])], ignore_index=True
    )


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
