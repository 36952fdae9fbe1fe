"""The aircraft analysis's part of a forecast."""

from firemap.analyses.aircraft.fitting.maps import write_conditional
from firemap.analyses.aircraft.fitting.reported import write_reported_targets
from firemap.analyses.aircraft.fitting.training import TypeFit
from firemap.analyses.aircraft.results import stored
from firemap.analyses.contexts import ForecastContext


def write_forecast(context: ForecastContext) -> None:
    period = context.predictors.sources
    write_reported_targets(period, context.folder)
    fits = [
        TypeFit.from_arrays(context.results.arrays(f"{stored.FOLDER}/fit-{number}"))
        for number in range(len(stored.types(context.results)))
    ]
    write_conditional(context.predictors, fits, period.calendar.used, context.daily, context.first_day)
