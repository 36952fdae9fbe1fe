"""The issued forecasts beside what happened. Every run writes this anew, since reports come late and are corrected."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.fitting.fitted import PROBABILITY_LIMITS
from firemap.names import BASELINE, TOTALS
from firemap.operations.forecast import issues
from firemap.scoring import log_score
from firemap.store.issues import Issue, IssuedForecast
from firemap.store.results import Results
from firemap.store.tables import write_table

DAYS_READ_AT_ONCE = 64


class MapScore(NamedTuple):
    """Of one issued map, over the cells whose fires are known."""

    issued: np.datetime64
    revision: int
    date: np.datetime64
    lead: int  # days after the morning of issue
    cause: str
    rows: int  # cells
    observed: int  # cells with a fire
    predicted: float  # the sum of their probabilities
    log_score: float
    usual_log_score: float  # climatology's


class _Outcome(NamedTuple):
    """Of one day, as causes x cells."""

    fires: np.ndarray  # NaN where unknown
    usual: np.ndarray  # climatology's probability


class _Outcomes:
    """Reads many days at once and keeps them, since the next mornings' forecasts are of the same days."""

    def __init__(self, current: Results) -> None:
        self._current = current
        self._by_day: dict[int, _Outcome] = {}

    def on(self, day: int) -> _Outcome:
        if day not in self._by_day:
            days = (slice(None), slice(day, day + DAYS_READ_AT_ONCE))
            fires = self._current.part("daily/fires", days)
            usual = self._current.part(f"daily/{BASELINE}", days)
            for offset in range(fires.shape[1]):
                self._by_day[day + offset] = _Outcome(fires[:, offset], usual[:, offset])
        return self._by_day[day]

    def forget_before(self, first_day: int) -> None:
        self._by_day = {day: outcome for day, outcome in self._by_day.items() if day >= first_day}


def write(current: Results, folder: Path) -> None:
    """Every issued total beside the fires reported, and each issued map's score where they are known."""
    totals = []
    scores: list[MapScore] = []
    outcomes = _Outcomes(current)
    for issue in issues.issues_in(folder):
        forecast = issues.read(folder, issue)
        days = pd.Index(current.dates).get_indexer(forecast.date)
        outcomes.forget_before(days[0])
        totals.append(_totals(issue, forecast, days, current))
        scores.extend(_map_scores(issue, forecast, days, current, outcomes))
    if totals:
        write_table(pd.concat(totals), folder, "issued")
        write_table(pd.DataFrame(scores, columns=list(MapScore._fields)), folder, "issued_scores")


def _totals(issue: Issue, forecast: IssuedForecast, days: np.ndarray, current: Results) -> pd.DataFrame:
    """A row per cause, day and zone. `days` are the forecast's positions in `current.dates`, or -1."""
    cause, day, zone = np.indices(forecast.expected.shape).reshape(3, -1)
    # A rebuild may have changed which causes and days there are.
    current_cause = pd.Index(current.array("totals/cause").tolist()).get_indexer(forecast.cause)[cause]
    current_day = days[day]
    current_zone = pd.Index(current.array("totals/zone").tolist()).get_indexer(forecast.zone)[zone]
    is_gone = (current_cause < 0) | (current_day < 0) | (current_zone < 0)
    observed = current.array("totals/observed")[current_cause, current_day, current_zone]
    return pd.DataFrame(
        {
            "issued": issue.morning,
            "revision": issue.revision,
            "date": forecast.date[day],
            "lead": (forecast.date - issue.morning).astype(int)[day],
            "model": forecast.model,
            "cause": forecast.cause[cause],
            "zone": forecast.zone[zone],
            **{name: getattr(forecast, name).ravel() for name in TOTALS},
            "observed": np.where(is_gone, np.nan, observed),
        }
    )


def _map_scores(
    issue: Issue, forecast: IssuedForecast, days: np.ndarray, current: Results, outcomes: _Outcomes
) -> Iterator[MapScore]:
    are_fires_known = current.array("daily/fires_known")
    maps_by_day = forecast.probability.swapaxes(0, 1)
    for date, day, maps in zip(forecast.date, days.tolist(), maps_by_day, strict=True):
        if day < 0 or not are_fires_known[day]:
            continue
        outcome = outcomes.on(day)
        for cause, fires, usual, probability in zip(current.causes, outcome.fires, outcome.usual, maps, strict=True):
            is_scored = ~np.isnan(fires + probability + usual)
            if not is_scored.any():
                continue
            has_fire = fires[is_scored] > 0
            predicted = probability[is_scored].clip(*PROBABILITY_LIMITS)
            yield MapScore(
                issued=issue.morning,
                revision=issue.revision,
                date=date,
                lead=(date - issue.morning).astype(int),
                cause=cause,
                rows=is_scored.sum(),
                observed=has_fire.sum(),
                predicted=predicted.sum(dtype=float),
                log_score=log_score(has_fire, predicted),
                usual_log_score=log_score(has_fire, usual[is_scored]),
            )
