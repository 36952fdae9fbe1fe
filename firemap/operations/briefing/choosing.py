"""The briefing that a command asks for."""

import datetime as dt
from dataclasses import replace

import numpy as np

from firemap.analyses.occurrence.results.status import forecast_status
from firemap.dates import read_date
from firemap.errors import InputError, choose, listing
from firemap.names import ALL
from firemap.operations.briefing import mornings
from firemap.operations.briefing.content import Briefing
from firemap.operations.briefing.mornings import Morning
from firemap.store.results import Results

Date = str | dt.date | None


def chosen_briefing(
    results: Results,
    *,
    issued: Date = None,
    revision: int | None = None,
    date: Date = None,
    model: str | None = None,
    cause: str | None = None,
    more_than: int | None = None,
    as_then: bool = False,
) -> Briefing:
    """The latest, unless a morning or a revision is named. A replay has only past mornings, by default `date`'s.

    With `as_then`, a past issue reads as it did that morning, but for one quiet mark.
    """
    if issued is None and results.replay:
        issued = date
    if issued is not None or revision is not None or results.replay:
        morning = _past_morning(results, issued, revision, model)
    else:
        morning = _latest_morning(results, model)
    cause = choose("cause", cause or ALL, results.cause_choices)
    as_then = as_then and morning.is_past
    if as_then:
        morning = replace(morning, status=replace(morning.status, today=morning.forecast.date[0]))
    return Briefing(results, morning, _chosen_day(morning, date), cause, more_than, as_then=as_then)


def _past_morning(results: Results, issued: Date, revision: int | None, model: str | None) -> Morning:
    morning = mornings.past(results, mornings.find_issue(results, issued, revision))
    if model not in (None, morning.forecast.model):
        raise InputError(
            f"The forecast of {morning.status.issued} was issued by the model {morning.forecast.model!r} alone.",
            remedy="Leave out --model.",
        )
    return morning


def _latest_morning(results: Results, model: str | None) -> Morning:
    status = forecast_status(results)
    on_offer = mornings.models_on_offer(results, status)
    if model in results.models and model not in on_offer:
        raise InputError(f"The model {model!r} makes no forecasts.", remedy=f"Choose from {listing(on_offer)}.")
    return mornings.latest(results, status, choose("model", model or results.occurrence.default_model, on_offer))


def _chosen_day(morning: Morning, date: Date) -> int:
    covered = morning.forecast.date
    wanted = covered[0] if date is None else read_date(date)
    if wanted not in covered:
        raise InputError(
            f"The briefing covers {covered[0]} to {covered[-1]}.",
            remedy=f"For {wanted}, use the daily map or export, or name an earlier morning with --issued.",
        )
    return morning.status.span.start + int(np.searchsorted(covered, wanted))
