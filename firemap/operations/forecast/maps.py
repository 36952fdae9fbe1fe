"""The maps and totals of the forecast period."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from firemap.analyses.contexts import ForecastContext
from firemap.analyses.occurrence.fitting.operational_models import OperationalModels
from firemap.analyses.occurrence.fitting.predictors import Predictors
from firemap.analyses.occurrence.fitting.recording import Recorder
from firemap.analyses.occurrence.fitting.totals import ALL_CAUSES, FireTotals
from firemap.analyses.registry import ANALYSES
from firemap.inputs.reports import target_columns
from firemap.operations.forecast.model_writer import ModelWriter
from firemap.operations.forecast.morning import issuers
from firemap.operations.forecast.period import ForecastPeriod
from firemap.operations.forecast.this_morning import this_morning
from firemap.sources.season_weather import SeasonWeather
from firemap.sources.stations import write_stations
from firemap.store.arrays import COMPACT_BITS, writing_arrays
from firemap.store.stages import Arrays, Stages
from firemap.store.summaries import ForecastSummary
from firemap.store.tables import write_table


def write_maps(
    models: OperationalModels, period: ForecastPeriod, folder: Path, stages: Stages, report: Callable[[str], None]
) -> tuple[ForecastSummary, dict[str, Arrays]]:
    """Returns the summary, and each analysis's part of the issued forecast."""
    results = models.results
    calendar = period.calendar
    compact = results.study["occurrence"]["compact"]
    predictors = Predictors(SeasonWeather(period, stages, report, models.moisture), period.plan)
    first_day = int(np.searchsorted(calendar.dates, period.first_changed))

    coordinates = {"cause": np.array(period.causes), "date": calendar.dates, "cell": np.arange(len(period.land.grid))}
    with writing_arrays(folder / "daily.zarr", coordinates, compact) as daily:
        recorder = Recorder(predictors, daily, compact, first_day)
        _write_days(recorder, period)
        morning = this_morning(models, period, predictors, folder)
        writer = ModelWriter(models, period, recorder, morning, stages, COMPACT_BITS if compact else None)
        totals = writer.write_all(report)
        outlook = writer.outlook(totals[models.summary.model])
        analyses = [analysis for analysis in ANALYSES if analysis.key in results.manifest]
        parts = morning.issued_parts(outlook, issuers(results, held_out=False)) if morning and outlook else {}
        for analysis in analyses:
            issued = parts.get(analysis.key, {})
            analysis.forecast(ForecastContext(results, predictors, daily, folder, first_day, outlook, issued))
    _write_totals(recorder, period, totals, folder, compact)
    _write_fires(period, folder)
    has_stations = write_stations(predictors.weather, stages, folder, period.issued)

    is_shown = calendar.dates >= period.first_changed
    mapped_dates = calendar.dates[is_shown & period.plan.has_weather]
    seasons = np.unique(calendar.season[is_shown & (period.plan.has_weather | period.known_days)]).tolist()
    summary = ForecastSummary(
        issued=str(period.issued),
        first=str(period.first_changed),
        last=str(mapped_dates[-1]) if len(mapped_dates) else None,
        model=models.summary.model,
        seasons=seasons,
        mapped_seasons=[season for season in seasons if season in recorder.predicted],
        fires_through=str(period.fires_through),
        forecast_weather=period.forecast_weather,
        silent=period.silent,
        notes=period.notes,
        stations=has_stations,
        has_targets=True,
    )
    return summary, parts


def _write_days(recorder: Recorder, period: ForecastPeriod) -> None:
    recorder.write_days(period.issued)
    recorder.write_counts()
    recorder.write_weather()


def _write_totals(
    recorder: Recorder, period: ForecastPeriod, by_model: dict[str, FireTotals], folder: Path, compact: bool
) -> None:
    """A cause that the study never had, such as one under investigation, still counts among all fires."""
    unlisted = period.fires[~period.fires["cause"].isin(period.parts)]
    with_unlisted = recorder.fires.copy()
    any_part = with_unlisted[0]  # only the sum over the parts is used
    np.add.at(any_part, (unlisted["day"], period.land.zone[unlisted["cell"]]), 1)
    observed = recorder.totals.with_sums(recorder.fires)
    observed[ALL_CAUSES] = recorder.totals.with_sums(with_unlisted)[ALL_CAUSES]
    recorder.totals.write(folder, observed, by_model, compact)


def _write_fires(period: ForecastPeriod, folder: Path) -> None:
    zone_of_cell = np.array(period.land.zone_names)[period.land.zone]
    fires = period.fires.assign(zone=zone_of_cell[period.fires["cell"]])
    write_table(fires.drop(columns=["day", *target_columns(fires)]), folder, "fires")
