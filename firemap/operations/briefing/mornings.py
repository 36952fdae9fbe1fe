"""The mornings that a briefing can be of: the latest, or any on which a forecast was issued."""

import datetime as dt
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.results.outlook import Thresholds
from firemap.analyses.occurrence.results.status import ForecastStatus, forecast_status
from firemap.dates import read_date
from firemap.errors import InputError, listing
from firemap.names import TOTALS
from firemap.operations.briefing.chances import UNLISTED
from firemap.operations.briefing.facts import Facts, Inputs
from firemap.operations.briefing.gathering import Gathering, study_digest
from firemap.operations.briefing.reports import reports_then
from firemap.store import change_log
from firemap.store.issues import Issue, IssuedForecast, issues_of, read_issue
from firemap.store.results import Results
from firemap.store.today import today


@dataclass(frozen=True, eq=False)
class Morning:
    """A forecast, and what it rested on."""

    forecast: IssuedForecast
    status: ForecastStatus
    facts: Facts
    is_past: bool = False

    @property
    def is_as_issued(self) -> bool:
        """Whether its facts are those that its issue kept, and not worked out since."""
        return Facts.key in self.forecast.parts


def models_on_offer(results: Results, status: ForecastStatus) -> list[str]:
    """For the latest morning. A forecast is made only by the models that were fitted again for it."""
    if not results.is_in_forecast_period(status.span.start):
        return results.models
    return [name for name in results.models if results.occurrence.makes_forecasts(name)]


def latest(results: Results, status: ForecastStatus, model: str) -> Morning:
    """From the stored maps, since they have every model's forecast, and are there before any is issued."""
    forecast, facts = _latest_with_facts(results, model)
    inputs = facts.inputs.model_copy(update={"notes": list(status.notes)})  # a later run may have had others
    return Morning(forecast, status, facts.model_copy(update={"inputs": inputs}))


@lru_cache(maxsize=8)
def _latest_with_facts(results: Results, model: str) -> tuple[IssuedForecast, Facts]:
    """The last issue's facts serve, unless they are another model's or the study has been built otherwise since."""
    status = forecast_status(results)
    span = status.span
    model_number = results.models.index(model)
    forecast = IssuedForecast(
        model=model,
        date=results.dates[span],
        probability=np.array([results.probability(model, cause, span) for cause in results.causes]),
        cause=results.array("totals/cause"),
        zone=results.array("totals/zone"),
        parts={},
        **{name: results.array(f"totals/{name}")[model_number, :, span] for name in TOTALS},
    )
    revisions = [issue for issue in issues_of(results) if issue.morning == status.issued]
    issued = read_issue(results, revisions[-1]) if revisions else None
    if issued and np.array_equal(issued.date, forecast.date):
        facts = Facts.kept_in(issued)
        has_same_numbers = np.array_equal(issued.expected, forecast.expected, equal_nan=True)
        still_stands = facts is not None and has_same_numbers and facts.study == study_digest(results)
        outdated = [UNLISTED, Thresholds.key] if still_stands else [UNLISTED, Thresholds.key, Facts.key]
        forecast = replace(forecast, parts={key: part for key, part in issued.parts.items() if key not in outdated})
    return forecast, Facts.kept_in(forecast) or Gathering(results, forecast, status).facts()


@lru_cache(maxsize=16)
def as_issued(results: Results, issue: Issue) -> IssuedForecast:
    """With any forecaster's levels under the names that they had then."""
    forecast = read_issue(results, issue)
    thresholds = Thresholds.kept_in(forecast)
    if not thresholds or change_log.PART not in forecast.parts:
        return forecast
    log = change_log.ChangeLog.from_part(forecast.parts[change_log.PART])
    log = log.model_copy(update={"levels": thresholds.level_names})
    return replace(forecast, parts=forecast.parts | {change_log.PART: log.as_part()})


@lru_cache(maxsize=8)
def past(results: Results, issue: Issue) -> Morning:
    """As it was issued. One that keeps no facts gets those that can still be known, which leaves out its weather."""
    forecast = as_issued(results, issue)
    days = pd.Index(results.dates).get_indexer(forecast.date)
    if (days < 0).any() or (np.diff(days) != 1).any():
        raise InputError(
            f"The study has been built again with other days than those forecast on {issue.morning}.",
            remedy="That forecast's totals are in the table issued.",
        )
    span = slice(int(days[0]), int(days[-1]) + 1)
    status = ForecastStatus(today(results), span, None, None, issued=issue.morning, revision=issue.revision)
    facts = Facts.kept_in(forecast)
    if not facts:
        reports = reports_then(results, issue)
        facts = Gathering(results, forecast, replace(status, fires_through=reports.complete_through), reports).facts()
    return Morning(forecast, _as_it_stood(status, forecast, facts.inputs), facts, is_past=True)


def _as_it_stood(status: ForecastStatus, forecast: IssuedForecast, inputs: Inputs) -> ForecastStatus:
    forecast_on = zip(forecast.date, inputs.weather_forecast_on, strict=True)
    return replace(
        status,
        fires_through=np.datetime64(inputs.fires_through, "D") if inputs.fires_through else None,
        forecast_weather={str(date): morning for date, morning in forecast_on if morning},
        silent=inputs.silent,
        notes=inputs.notes,
    )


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
