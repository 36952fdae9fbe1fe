"""The mornings that a briefing can be of: the latest, or any on which a forecast was issued."""

import datetime as dt
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.results.status import ForecastStatus
from firemap.dates import read_date
from firemap.errors import InputError, listing
from firemap.names import TOTALS
from firemap.operations.briefing.reports import ReportsThen, reports_then
from firemap.store.issues import Issue, IssuedForecast, issues_of, read_issue
from firemap.store.results import Results
from firemap.store.today import today


@dataclass(frozen=True, eq=False)
class Morning:
    """A forecast, and what it rested on."""

    forecast: IssuedForecast
    status: ForecastStatus
    reports: ReportsThen | None = None  # only of a past morning, since more have come in by now

    @property
    def is_past(self) -> bool:
        return self.reports is not None


def models_on_offer(results: Results, status: ForecastStatus) -> list[str]:
    """For the latest morning. A forecast is made only by the models that were fitted again for it."""
    if not results.is_in_forecast_period(status.span.start):
        return results.models
    return [name for name in results.models if results.occurrence.makes_forecasts(name)]


def latest(results: Results, status: ForecastStatus, model: str) -> Morning:
    """From the stored maps, since they have every model's forecast, and are there before any is issued."""
    return Morning(_stored_forecast(results, model, status.span.start, status.span.stop, status.issued), status)


@lru_cache(maxsize=8)
def _stored_forecast(
    results: Results, model: str, start: int, stop: int, issued: np.datetime64 | None
) -> IssuedForecast:
    span = slice(start, stop)
    dates = results.dates[span]
    parts = {}
    if revisions := [issue for issue in issues_of(results) if issue.morning == issued]:
        as_issued = read_issue(results, revisions[-1])
        if np.array_equal(as_issued.date, dates):
            parts = as_issued.parts
    model_number = results.models.index(model)
    return IssuedForecast(
        model=model,
        date=dates,
        probability=np.array([results.probability(model, cause, span) for cause in results.causes]),
        cause=results.array("totals/cause"),
        zone=results.array("totals/zone"),
        parts=parts,
        **{name: results.array(f"totals/{name}")[model_number, :, span] for name in TOTALS},
    )


@lru_cache(maxsize=8)
def past(results: Results, issue: Issue) -> Morning:
    """As it was issued."""
    forecast = read_issue(results, issue)
    days = pd.Index(results.dates).get_indexer(forecast.date)
    if (days < 0).any() or (np.diff(days) != 1).any():
        raise InputError(
            f"The study has been built again with other days than those forecast on {issue.morning}.",
            remedy="That forecast's totals are in the table issued.",
        )
    reports = reports_then(results, issue)
    status = ForecastStatus(
        today=today(results),
        span=slice(int(days[0]), int(days[-1]) + 1),
        fires_through=reports.complete_through,
        next_season=None,
        issued=issue.morning,
        revision=issue.revision,
    )
    return Morning(forecast, status, reports)


def find_issue(results: Results, morning: str | dt.date | None, revision: int | None = None) -> Issue:
    """By default the last morning, and its last revision."""
    issues = issues_of(results)
    if not issues:
        raise InputError(
            "No forecast has been issued from these results.", remedy="See firemap forecast, or firemap replay."
        )
    wanted = issues[-1].morning if morning is None else read_date(morning, "--issued")
    revisions = [issue.revision for issue in issues if issue.morning == wanted]
    if not revisions:
        nearest = min(issues, key=lambda issue: abs(issue.morning - wanted)).morning
        raise InputError(
            f"No forecast was issued on {wanted}. The first is of {issues[0].morning}, "
            f"the last of {issues[-1].morning}, and the nearest of {nearest}."
        )
    if revision is not None and revision not in revisions:
        raise InputError(
            f"The forecast of {wanted} has no revision {revision}.",
            remedy=f"Choose from {listing(map(str, revisions))}.",
        )
    return Issue(wanted, revision or revisions[-1])
