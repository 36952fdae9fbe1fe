"""Whether a feed that has gone quiet is stuck. It is, once that much quiet is implausible for the date and weather."""

import numpy as np

from firemap.analyses.occurrence.fitting.operational_models import OperationalModels
from firemap.operations.forecast.input_log import InputLog
from firemap.operations.forecast.period import assemble
from firemap.sources.conditions import zone_conditions
from firemap.sources.known.silence import UNVOUCHED_LIMIT, Hole, Silences


def implausible_silence(
    models: OperationalModels, first: np.datetime64, last: np.datetime64, of_strikes: bool
) -> Hole | None:
    """Of the days from `first` to `last`, as far as they lie in the season that is going on."""
    usual = models.usual_strikes if of_strikes else models.usual_fires
    if first > last or not usual:
        return None
    period = assemble(models, InputLog.of(models.results))
    calendar = period.calendar
    conditions = zone_conditions(period.weather, models.land, calendar.dates)
    if of_strikes:  # they are judged for the whole region, as if it were one zone
        conditions = conditions.mean(axis=1, keepdims=True)
    silences = Silences.of(np.zeros(conditions.shape[:2]), usual, conditions, calendar)
    holes = silences.in_region((calendar.dates >= first) & (calendar.dates <= last), UNVOUCHED_LIMIT)
    return next((hole for hole in holes if last in calendar.dates[hole.days]), None)
