"""Why a cell has its chance, and how that compares with normal and with the day before."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.results import days
from firemap.errors import InputError
from firemap.names import ALL, BASELINE, REASON_STEP, REASONS
from firemap.seasons import DAY
from firemap.store import places
from firemap.store.results import Results

RECENT_DAYS = 7
# A fire is near a cell if it is within either of these.
NEARBY_KM = 30
NEARBY_CELLS = 3
EARTH_RADIUS_KM = 6371


class RecentFires(NamedTuple):
    """The fires of the week before a day."""

    nearby: int
    radius_km: float  # of what counts as nearby
    in_region: int


class _DayReasons(NamedTuple):
    steps: np.ndarray  # causes x reasons x cells: what each reason adds to the logit, in steps of REASON_STEP
    probability: np.ndarray  # causes x cells


def times_normal(results: Results, model: str, cause: str, span: slice) -> np.ndarray:
    """The chance over climatology's for the same place and date, as days x cells."""
    return results.probability(model, cause, span) / results.probability(BASELINE, cause, span)


def change(results: Results, model: str, cause: str, span: slice) -> np.ndarray:
    """The chance less the day before's, as days x cells. NaN where that day has no map."""
    if days.follows_a_day(results, span.start):
        from_day_before = slice(span.start - 1, span.stop)
        return np.diff(results.probability(model, cause, from_day_before), axis=0)
    return np.diff(results.probability(model, cause, span), axis=0, prepend=np.float32(np.nan))


def day_table(results: Results, day: int, model: str, cause: str = ALL) -> pd.DataFrame:
    """One model's map of one day, as a GIS wants it."""
    cells = days.cell_table(results, day, cause)
    probability = days.probability_on(results, day, model, cause)
    normal = days.probability_on(results, day, BASELINE, cause)
    columns = {
        "model": model,
        "issued": results.array("daily/issued")[day].astype("datetime64[D]"),
        "probability": probability,
        "class": days.class_of(results, probability),
        "normal": normal,
        "times_normal": probability / normal,
        "change": change(results, model, cause, slice(day, day + 1)).ravel(),
        "fires": cells["fires"],
        "near": places.describe_cells(results.built),
    }
    return cells[["date", "cell", "lat", "lon", "zone", "cause"]].assign(**columns)


@lru_cache(maxsize=16)
def _reasons_on(results: Results, day: int) -> _DayReasons:
    model = results.occurrence.explained
    if not model:
        raise InputError(
            "Only the adaptive model gives reasons.",
            setting="occurrence.models",
            remedy="Add it to occurrence.models, and build again.",
        )
    steps = results.part(f"daily/{REASONS}", np.s_[:, :, day])
    probability = results.part(f"daily/{model}", np.s_[:, day])
    return _DayReasons(steps, probability)


def reasons(results: Results, day: int, cell: int, cause: str = ALL) -> pd.DataFrame:
    """By how much each reason multiplies the odds. The likeliest cause comes first."""
    days.check_cell(results, cell)
    of_day = _reasons_on(results, day)
    probability = of_day.probability[:, cell]
    labels = results.occurrence.reasons

    entries = []
    for cause_number in np.argsort(-probability):
        cause_name = results.causes[cause_number]
        steps = of_day.steps[cause_number, :, cell]
        if cause_name not in results.parts_of(cause) or not steps.any():
            continue
        for reason in np.argsort(-steps, kind="stable"):
            factor = np.exp(REASON_STEP * steps[reason])
            entries.append((cause_name, probability[cause_number], labels[reason], factor))
    table = pd.DataFrame(entries, columns=["cause", "probability", "reason", "factor"])
    return table.assign(date=results.dates[day], cell=cell)[["date", "cell", *table.columns]]


def recent_fires(results: Results, day: int, cell: int, cause: str) -> RecentFires:
    fires = days.fires_of(results, slice(max(day - RECENT_DAYS, 0), day), cause)
    fires = fires[fires["date"] >= results.dates[day] - RECENT_DAYS * DAY]  # not the end of the season before
    place = results.table("cells").iloc[cell]
    distance_km = _great_circle_km(
        place["lat"], place["lon"], fires["lat"].to_numpy(float), fires["lon"].to_numpy(float)
    )
    radius_km = max(NEARBY_KM, NEARBY_CELLS * results.study["region"]["cell_km"])
    return RecentFires(nearby=int((distance_km <= radius_km).sum()), radius_km=radius_km, in_region=len(fires))


def _great_circle_km(lat: float, lon: float, other_lat: np.ndarray, other_lon: np.ndarray) -> np.ndarray:
    """From degrees, by the spherical law of cosines.

    >>> _great_circle_km(50, 10, np.array([51.0]), np.array([10.0])).round(1).tolist()
    [111.2]
    """
    north = np.radians(lat)
    other_north = np.radians(other_lat)
    apart = np.radians(lon - other_lon)
    cosine = np.sin(north) * np.sin(other_north) + np.cos(north) * np.cos(other_north) * np.cos(apart)
    return EARTH_RADIUS_KM * np.arccos(cosine.clip(-1, 1))
