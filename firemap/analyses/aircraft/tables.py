"""The tables of the aircraft pages."""

from collections.abc import Callable

import pandas as pd

from firemap.analyses.aircraft.results import basing, scores, stored
from firemap.analyses.aircraft.results.demand import Demand
from firemap.analyses.occurrence.results.status import forecast_status
from firemap.exports.choices import Choices, Table


def _of_aircraft(takes: str, make: Callable[[Choices, str], pd.DataFrame], with_forecasts: bool = False) -> Table:
    """For the chosen type, or for each."""

    def table(choices: Choices) -> pd.DataFrame:
        types = [choices.aircraft] if choices.aircraft else stored.types(choices.results)
        return pd.concat([make(choices, name) for name in types], ignore_index=True)

    return Table(f"aircraft {takes}", table, with_forecasts)


def _demand(choices: Choices, name: str, ahead: bool = False) -> Demand:
    span = forecast_status(choices.results).span if ahead and not choices.date else slice(choices.day, choices.day + 1)
    return Demand(choices.results, name, choices.one_model, choices.conditional, span, choices.cause)


def _targets(make: Callable[[Demand], pd.DataFrame], ahead: bool) -> Table:
    def table(choices: Choices, name: str) -> pd.DataFrame:
        return make(_demand(choices, name, ahead)).drop(columns="dispersion", errors="ignore")

    return _of_aircraft("date model conditional cause", table, True)


def _basing(make: Callable[[basing.Plan], pd.DataFrame]) -> Table:
    def table(c: Choices, name: str) -> pd.DataFrame:
        return make(basing.plan(_demand(c, name), basing.fleet_of(c.results, name, c.fleet, c.given))).assign(
            aircraft=name
        )

    return _of_aircraft("date model conditional fleet given", table, True)


def _against_observed(part: int) -> Table:
    return _of_aircraft(
        "model conditional",
        lambda c, name: scores.against_observed(c.results, name, c.one_model, c.conditional)[part],
    )


def _replay(choices: Choices, name: str) -> pd.DataFrame:
    stored.bases(choices.results)
    return stored.table(choices.results, "replay", name)


TABLES = {
    "aircraft_scores": _of_aircraft("", lambda c, name: scores.of_type(c.results, name)),
    "aircraft_importance": _of_aircraft("", lambda c, name: stored.table(c.results, "importance", name)),
    "aircraft_daily": _against_observed(0),
    "aircraft_residuals": _against_observed(1),
    "targets": _of_aircraft("", lambda c, name: stored.table(c.results, "targets", name)),
    "target_map": _targets(Demand.by_cell, False),
    "target_zones": _targets(Demand.by_zone, True),
    "target_bases": _targets(Demand.by_base, True),
    "basing": _basing(lambda plan: plan.bases),
    "basing_moves": _basing(lambda plan: plan.moves),
    "basing_totals": _basing(lambda plan: pd.DataFrame([plan.totals])),
    "basing_replay": _of_aircraft("", _replay),
}
