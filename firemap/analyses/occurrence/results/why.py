"""Why a cell has its chance, and how that compares with normal and with the day before."""

from functools import lru_cache

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.results import days
from firemap.errors import InputError
from firemap.names import ALL, BASELINE, REASON_STEP, REASONS
from firemap.seasons import DAY
from firemap.store.results import Results

RECENT_DAYS = 7


def times_normal(results: Results, model: str, cause: str, span: slice) -> np.ndarray:
    """The chance over climatology's for the same place and date, as days x cells."""
    return results.probability(model, cause, span) / results.probability(BASELINE, cause, span)


def change(results: Results, model: str, cause: str, span: slice) -> np.ndarray:
    """The chance less the day before's, as days x cells. NaN where that day has no map."""
    follows = span.start > 0 and results.dates[span.start - 1] + DAY == results.dates[span.start]
    probability = results.probability(model, cause, slice(span.start - follows, span.stop))
    return np.diff(probability, axis=0) if follows else np.diff(probability, axis=0, prepend=np.float32(np.nan))


def day_table(results: Results, day: int, model: str, cause: str = ALL) -> pd.DataFrame:
    """One model's map of one day, as a GIS wants it."""
    span, cells = slice(day, day + 1), days.cell_table(results, day, cause)
    probability = results.probability(model, cause, span)[0]
    return cells[["date", "cell", "lat", "lon", "zone", "cause"]].assign(
        model=model,
        issued=results.array("daily/issued")[day].astype("datetime64[D]"),
        probability=probability,
        **{"class": days.class_of(results, probability)},
        normal=results.probability(BASELINE, cause, span)[0],
        times_normal=times_normal(results, model, cause, span)[0],
        change=change(results, model, cause, span)[0],
        fires=cells["fires"],
    )


@lru_cache(maxsize=16)
def _of_day(results: Results, day: int) -> tuple[np.ndarray, np.ndarray]:
    """Causes x reasons x cells of steps, and causes x cells of probabilities."""
    if not (model := results.occurrence.explained):
        raise InputError("Only the adaptive model gives reasons. Add it to occurrence.models, and build again.")
    return results.part(f"daily/{REASONS}", (slice(None), slice(None), day)), results.part(
        f"daily/{model}", (slice(None), day)
    )


def reasons(results: Results, day: int, cell: int, cause: str = ALL) -> pd.DataFrame:
    """By how much each reason multiplies the odds. The likeliest cause comes first."""
    days.check_cell(results, cell)
    steps, probability = (table[..., cell] for table in _of_day(results, day))
    labels = results.occurrence.reasons
    entries = [
        (results.causes[at], probability[at], labels[reason], np.exp(REASON_STEP * steps[at, reason]))
        for at in np.argsort(-probability)
        if results.causes[at] in results.parts_of(cause) and steps[at].any()
        for reason in np.argsort(-steps[at], kind="stable")
    ]
    table = pd.DataFrame(entries, columns=["cause", "probability", "reason", "factor"])
    return table.assign(date=results.dates[day], cell=cell)[["date", "cell", *table.columns]]


def fires_before(results: Results, day: int, cell: int, cause: str) -> tuple[int, int, float]:
    """The fires of the week before: within some km of a cell, in the whole region, and that distance."""
    fires, cells = days.fires_of(results, slice(max(day - RECENT_DAYS, 0), day), cause), results.table("cells")
    fires = fires[fires["date"] >= results.dates[day] - RECENT_DAYS * DAY]
    (lat, lon), km = np.radians(cells[["lat", "lon"]].to_numpy()[cell]), max(30, 3 * results.study["region"]["cell_km"])
    other_lat, other_lon = np.radians(fires[["lat", "lon"]].to_numpy(float).T)
    cosine = np.sin(lat) * np.sin(other_lat) + np.cos(lat) * np.cos(other_lat) * np.cos(lon - other_lon)
    return int((6371 * np.arccos(cosine.clip(-1, 1)) <= km).sum()), len(fires), km
