"""Which days the fire reports cover. A day with no report is fire-free only where something vouches for it."""

from typing import Any

import numpy as np
import pandas as pd

from firemap.build.forecast.fed import Fed, day
from firemap.build.forecast.fires import reaches_beyond
from firemap.build.refit import Refit
from firemap.cube.known import runs
from firemap.seasons import DAY, Calendar

QUIET_ENOUGH = 5  # usual fires, up to which days that no file covers are believed to have had none


def of_run(
    before: Fed,
    refit: Refit,
    new: pd.DataFrame | None,
    standing: pd.DataFrame,
    issued: np.datetime64,
    stated: np.datetime64 | None,
    replaced: list[list[str]],
) -> dict[str, Any]:
    """A run's `fires_through`, and the ranges of days that it has `covered` and `vouched` for."""
    yesterday, earlier = issued - DAY, [run for run in before.runs if day(run["issued"]) <= issued]
    through = day(earlier[-1]["fires_through"] if earlier else refit.summary["fires_through"])
    covered, vouched = [], [] if stated is None else [(stated, stated)]
    if new is not None:
        # A quiet day after the last fire looks just like a late export.
        placed = standing.dropna(subset=["lat", "lon"])
        placed = placed[refit.land.in_grid(placed["lon"].to_numpy(), placed["lat"].to_numpy())]
        dates = placed["reported"].to_numpy("datetime64[D]")
        through = max([through, *dates[dates <= issued], *[issued] * reaches_beyond(new, issued)])
        own = new["date"].to_numpy("datetime64[D]")
        covered = [(yesterday, yesterday)]
        if len(own := own if reaches_beyond(new, issued) else own[own <= issued]):
            covered.append((own.min(), own.max() if stated is None else max(own.max(), stated)))
    for first, last in (map(day, dates) for dates in replaced):
        vouched.append((first, min(last, yesterday)))
        through = max(through, last) if first <= through + DAY else through
    ranges = {
        name: [[str(first), str(last)] for first, last in own]
        for name, own in (("covered", covered), ("vouched", vouched))
    }
    return {"fires_through": str(min(through, yesterday) if stated is None else stated), **ranges}


def known_days(
    fed: Fed, refit: Refit, fires: pd.DataFrame, through: np.datetime64, calendar: Calendar
) -> tuple[np.ndarray, list[str]]:
    """Two kinds of silence are holes: one that no file covered, and one far longer than any on record."""
    dates, vouched = calendar.dates, fed.within("vouched", calendar.dates)
    later = (dates > day(refit.summary["fires_through"])) & (dates <= through)
    silent = later & ~vouched & (np.bincount(fires["day"], minlength=len(dates)) == 0)
    usual, holes = refit.arrays["usual_fires"][calendar.day_of_season], np.zeros(len(dates), bool)
    for span in map(calendar.span, calendar.used):
        holes[span] = silent[span].all()
        for flags, limit in (
            (silent & ~fed.within("covered", dates), QUIET_ENOUGH),
            (silent, refit.summary["silence_limit"]),
        ):
            for silence in runs(flags[span]):
                holes[span][silence] |= usual[span][silence].sum() > limit
    notes = [
        f"No fire is reported from {dates[hole][0]} to {dates[hole][-1]}, where {usual[hole].sum():,.0f} are usual, so "
        "those days are unknown. Feed their fires in, or vouch for them with --replace."
        for hole in runs(holes)
    ]
    known = np.isin(dates, refit.arrays["known_dates"]) & (dates <= through) | later & ~holes
    return known | (fed.within("replaced", dates) & vouched), notes
