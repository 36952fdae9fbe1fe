"""The aircraft analysis's tables. Each is of the chosen type of aircraft, or of every type."""

from dataclasses import asdict
from typing import Annotated, Any

import pandas as pd

from firemap.analyses.aircraft.results import issued, stored
from firemap.analyses.aircraft.results import scores as target_scores
from firemap.analyses.aircraft.results.basing import Suggestion, suggest_basing
from firemap.analyses.aircraft.results.demand import Demand
from firemap.analyses.aircraft.results.fleet import fleet_of
from firemap.analyses.aircraft.results.targets import as_targets
from firemap.analyses.occurrence.results.scores import ALPHA, BETA
from firemap.analyses.occurrence.results.status import forecast_status
from firemap.analyses.occurrence.tables import comparing
from firemap.errors import InputError
from firemap.exports.choices import Alpha, Beta, Cause, Date, Given, Model, Season, Zone
from firemap.exports.tables import Choice, Tables
from firemap.names import ALL, REGION
from firemap.store.mapped_days import find_day
from firemap.store.results import Results

AircraftType = Annotated[str | None, Choice("A type of aircraft; with it, scores are of its targets.")]
Conditional = Annotated[str | None, Choice("The model of aircraft use; by default the best.")]
FleetCounts = Annotated[dict[str, Any] | None, Choice("For basing, as BASE=COUNT; repeat it.", form="pairs")]
TABLES = Tables()


def _types(results: Results, aircraft: str | None) -> list[str]:
    return [aircraft] if aircraft else stored.types(results)


def _one_day(results: Results, date: Date) -> slice:
    day = find_day(results, date)
    return slice(day, day + 1)


def _day_or_forecast(results: Results, date: Date) -> slice:
    return _one_day(results, date) if date else forecast_status(results).span


def _demands(
    results: Results, aircraft: str | None, span: slice, model: str | None, conditional: str | None, cause: str = ALL
) -> list[Demand]:
    model = model or results.occurrence.default_model
    return [Demand(results, name, model, conditional, span, cause) for name in _types(results, aircraft)]


def _suggestions(demands: list[Demand], counts: FleetCounts, given: Given) -> dict[str, Suggestion]:
    """By type of aircraft."""
    suggestions = {}
    for demand in demands:
        fleet = fleet_of(demand.results, demand.aircraft, counts, given)
        suggestions[demand.aircraft] = suggest_basing(demand, fleet)
    return suggestions


def _outcome(results: Results, cause: str, aircraft: str | None) -> tuple[Results, str]:
    """What the occurrence models are scored on: the fires of a cause, or the targets of an aircraft."""
    if not aircraft:
        return results, cause
    if cause != ALL:
        raise InputError("Targets are scored over all causes. Leave out the cause or the aircraft.")
    return as_targets(results), stored.choose_type(results, aircraft)


@TABLES.add()
def aircraft_scores(results: Results, aircraft: AircraftType = None) -> pd.DataFrame:
    return pd.concat(target_scores.of_type(results, name) for name in _types(results, aircraft))


@TABLES.add()
def aircraft_importance(results: Results, aircraft: AircraftType = None) -> pd.DataFrame:
    return pd.concat(stored.table(results, "importance", name) for name in _types(results, aircraft))


@TABLES.add()
def aircraft_daily(
    results: Results, aircraft: AircraftType = None, model: Model = None, conditional: Conditional = None
) -> pd.DataFrame:
    model = model or results.occurrence.default_model
    return pd.concat(
        target_scores.against_observed(results, name, model, conditional).by_day for name in _types(results, aircraft)
    )


@TABLES.add()
def aircraft_residuals(
    results: Results, aircraft: AircraftType = None, model: Model = None, conditional: Conditional = None
) -> pd.DataFrame:
    model = model or results.occurrence.default_model
    return pd.concat(
        target_scores.against_observed(results, name, model, conditional).by_cell for name in _types(results, aircraft)
    )


@TABLES.add()
def targets(results: Results, aircraft: AircraftType = None) -> pd.DataFrame:
    return pd.concat(stored.table(results, "targets", name) for name in _types(results, aircraft))


@TABLES.add(with_forecasts=True)
def target_map(
    results: Results,
    aircraft: AircraftType = None,
    date: Date = None,
    model: Model = None,
    conditional: Conditional = None,
    cause: Cause = ALL,
) -> pd.DataFrame:
    demands = _demands(results, aircraft, _one_day(results, date), model, conditional, cause)
    return pd.concat(demand.by_cell() for demand in demands)


@TABLES.add(with_forecasts=True)
def target_zones(
    results: Results,
    aircraft: AircraftType = None,
    date: Date = None,
    model: Model = None,
    conditional: Conditional = None,
    cause: Cause = ALL,
) -> pd.DataFrame:
    demands = _demands(results, aircraft, _day_or_forecast(results, date), model, conditional, cause)
    return pd.concat(demand.by_zone() for demand in demands).drop(columns="dispersion")


@TABLES.add(with_forecasts=True)
def target_bases(
    results: Results,
    aircraft: AircraftType = None,
    date: Date = None,
    model: Model = None,
    conditional: Conditional = None,
    cause: Cause = ALL,
) -> pd.DataFrame:
    demands = _demands(results, aircraft, _day_or_forecast(results, date), model, conditional, cause)
    return pd.concat(demand.by_base() for demand in demands).drop(columns="dispersion")


@TABLES.add(with_forecasts=True)
def basing(
    results: Results,
    aircraft: AircraftType = None,
    date: Date = None,
    model: Model = None,
    conditional: Conditional = None,
    fleet: FleetCounts = None,
    given: Given = None,
) -> pd.DataFrame:
    demands = _demands(results, aircraft, _one_day(results, date), model, conditional)
    suggestions = _suggestions(demands, fleet, given)
    return pd.concat(suggestion.bases.assign(aircraft=name) for name, suggestion in suggestions.items())


@TABLES.add(with_forecasts=True)
def basing_moves(
    results: Results,
    aircraft: AircraftType = None,
    date: Date = None,
    model: Model = None,
    conditional: Conditional = None,
    fleet: FleetCounts = None,
    given: Given = None,
) -> pd.DataFrame:
    demands = _demands(results, aircraft, _one_day(results, date), model, conditional)
    suggestions = _suggestions(demands, fleet, given)
    return pd.concat(suggestion.moves.assign(aircraft=name) for name, suggestion in suggestions.items())


@TABLES.add(with_forecasts=True)
def basing_totals(
    results: Results,
    aircraft: AircraftType = None,
    date: Date = None,
    model: Model = None,
    conditional: Conditional = None,
    fleet: FleetCounts = None,
    given: Given = None,
) -> pd.DataFrame:
    demands = _demands(results, aircraft, _one_day(results, date), model, conditional)
    suggestions = _suggestions(demands, fleet, given)
    return pd.concat(
        pd.DataFrame([asdict(suggestion.totals)]).assign(aircraft=name) for name, suggestion in suggestions.items()
    )


@TABLES.add()
def issued_targets(results: Results, aircraft: AircraftType = None, zone: Zone = REGION) -> pd.DataFrame:
    return pd.concat(issued.against_observed(results, name, zone) for name in _types(results, aircraft))


@TABLES.add()
def issued_target_skill(results: Results, aircraft: AircraftType = None, zone: Zone = REGION) -> pd.DataFrame:
    return pd.concat(issued.skill_by_lead(results, name, zone) for name in _types(results, aircraft))


@TABLES.add()
def basing_replay(results: Results, aircraft: AircraftType = None) -> pd.DataFrame:
    stored.bases(results)  # refuses a study that has none
    return pd.concat(stored.table(results, "replay", name) for name in _types(results, aircraft))


@TABLES.add()
def scores(
    results: Results,
    cause: Cause = ALL,
    season: Season = None,
    zone: Zone = REGION,
    alpha: Alpha = ALPHA,
    beta: Beta = BETA,
    aircraft: AircraftType = None,
) -> pd.DataFrame:
    return comparing.scores(*_outcome(results, cause, aircraft), season, zone, alpha, beta)


@TABLES.add()
def leaderboard(
    results: Results,
    cause: Cause = ALL,
    season: Season = None,
    zone: Zone = REGION,
    alpha: Alpha = ALPHA,
    beta: Beta = BETA,
    aircraft: AircraftType = None,
) -> pd.DataFrame:
    return comparing.leaderboard(*_outcome(results, cause, aircraft), season, zone, alpha, beta)


@TABLES.add()
def verdict(
    results: Results,
    cause: Cause = ALL,
    season: Season = None,
    zone: Zone = REGION,
    alpha: Alpha = ALPHA,
    beta: Beta = BETA,
    aircraft: AircraftType = None,
) -> pd.DataFrame:
    return comparing.verdict(*_outcome(results, cause, aircraft), season, zone, alpha, beta)


@TABLES.add()
def pairs(
    results: Results,
    cause: Cause = ALL,
    season: Season = None,
    zone: Zone = REGION,
    alpha: Alpha = ALPHA,
    beta: Beta = BETA,
    aircraft: AircraftType = None,
) -> pd.DataFrame:
    return comparing.pairs(*_outcome(results, cause, aircraft), season, zone, alpha, beta)


@TABLES.add()
def decisions(
    results: Results,
    cause: Cause = ALL,
    season: Season = None,
    zone: Zone = REGION,
    alpha: Alpha = ALPHA,
    beta: Beta = BETA,
    aircraft: AircraftType = None,
) -> pd.DataFrame:
    return comparing.decisions(*_outcome(results, cause, aircraft), season, zone, alpha, beta)


@TABLES.add()
def skill_by_cost(
    results: Results,
    cause: Cause = ALL,
    season: Season = None,
    zone: Zone = REGION,
    alpha: Alpha = ALPHA,
    aircraft: AircraftType = None,
) -> pd.DataFrame:
    return comparing.skill_by_cost(*_outcome(results, cause, aircraft), season, zone, alpha)
