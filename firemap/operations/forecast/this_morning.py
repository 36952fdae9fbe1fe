"""The morning of a run of `firemap forecast`, from its forecast period and the forecasts issued before it."""

from pathlib import Path

import numpy as np

from firemap.analyses.occurrence.fitting.operational_models import OperationalModels
from firemap.analyses.occurrence.fitting.predictors import Predictors
from firemap.operations.forecast import issues
from firemap.operations.forecast.members import forecast_at
from firemap.operations.forecast.morning import Forecaster, Morning
from firemap.operations.forecast.period import ForecastPeriod
from firemap.weather.scenarios.drawing import MorningWeather


def this_morning(
    models: OperationalModels, period: ForecastPeriod, predictors: Predictors, folder: Path
) -> Morning | None:
    """None if no day from the morning on has a map. `folder` holds the earlier issues."""
    variables = period.weather.variables if period.weather else []
    forecaster = Forecaster(predictors, models.block_climate, variables)
    days = forecaster.days_ahead(period.issued)
    if not len(days):
        return None
    forecast = forecaster.weather_on(days, variables)
    made_on = np.array([period.forecast_weather.get(str(date), "NaT") for date in period.calendar.dates], "M8[D]")
    has_readings = np.isnat(made_on) & period.plan.has_weather
    if period.weather:
        has_readings &= ~period.weather.filled_on(period.calendar.dates, period.plan.weather)

    cells = forecaster.blocks.cell
    has_members = period.members is not None and forecaster.climates
    members = forecast_at(period.members, models, period.calendar.dates[days], cells) if has_members else {}
    weather = MorningWeather(
        morning=period.issued,
        forecast=forecaster.weather_days(days, {name: forecast[name][:, cells] for name in forecaster.climates}),
        members=members,
        made_on=made_on[days],
        observed=forecaster.observed_before(period.issued, has_readings),
    )
    return Morning.drawn(forecaster, days, weather, forecast, issues.weather_issued_before(period.issued, folder))
