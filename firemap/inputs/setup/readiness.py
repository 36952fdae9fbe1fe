"""What would stop a build, or leave it with nothing to score, and can be told without one."""

import pandas as pd

from firemap.errors import InputError, listing
from firemap.inputs.fires import named_causes
from firemap.inputs.setup import period
from firemap.inputs.setup.infer import Proposal
from firemap.inputs.setup.settings import validated
from firemap.seasons import Calendar
from firemap.study import Study
from firemap.study.limits import require_few_cell_days, require_few_cells


def require_ready(proposal: Proposal) -> None:
    study = validated(Study, proposal.settings)
    calendar = Calendar(study.period)
    cell_m = study.region.cell_km * 1000
    require_few_cells(proposal.land.area, proposal.land.bounds, cell_m)
    if study.has_daily_maps:
        fewest_cells = int(proposal.land.area / cell_m**2)
        require_few_cell_days(fewest_cells, len(calendar.dates))

    fires = proposal.survey.fires
    stations = proposal.survey.stations
    _require_records("fires", fires["date"], calendar)
    _require_tests_within(fires["date"], calendar)
    if len(stations):
        _require_records("weather readings", stations["date"], calendar)
    if study.fires.causes and "cause" in fires:
        _require_causes(fires, study.fires.causes, calendar)


def _require_causes(fires: pd.DataFrame, causes: dict[str, list[str]], calendar: Calendar) -> None:
    is_training = fires["date"].isin(calendar.dates[calendar.is_train])
    absent = causes.keys() - set(named_causes(fires["cause"][is_training], causes))
    if absent:
        cause = min(absent)
        problem = f"No training fire has any of the {cause} causes, {listing(causes[cause])}."
        raise InputError(problem, setting="fires.causes", action="Check")


def _require_records(what: str, dates: pd.Series, calendar: Calendar) -> None:
    for key, word, days in (("train", "training", calendar.is_train), ("test", "test", ~calendar.is_train)):
        if not dates.isin(calendar.dates[days]).any():
            problem = f"There are no {what} in the {word} seasons. {period.span(what, dates)}."
            raise InputError(problem, setting=f"period.{key}", action="Check")


def _require_tests_within(dates: pd.Series, calendar: Calendar) -> None:
    """A season amid the records may truly have had no fire. One beyond them is not on record."""
    first, last = dates.min(), dates.max()
    beyond = [year for year in calendar.test if calendar.days_of(year)[-1] < first or calendar.days_of(year)[0] > last]
    if beyond:
        years = f"season {beyond[0]}" if len(beyond) == 1 else f"seasons from {beyond[0]} to {beyond[-1]}"
        problem = f"There are no records for the test {years}. {period.span('fires', dates)}."
        raise InputError(problem, setting="period.test", action="Check")
