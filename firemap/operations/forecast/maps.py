"""The maps and totals of the later days."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from firemap.analyses.contexts import ForecastContext
from firemap.analyses.occurrence.fitting import adaptive, strikes
from firemap.analyses.occurrence.fitting.fitted import Fitted
from firemap.analyses.occurrence.fitting.leads import band_of
from firemap.analyses.occurrence.fitting.operational import OperationalModels
from firemap.analyses.occurrence.fitting.predictors import Predictors
from firemap.analyses.occurrence.fitting.recording import Recorder
from firemap.analyses.registry import ANALYSES
from firemap.inputs.reports import target_columns
from firemap.names import ADAPTIVE, OTHER, STATIONS, STRIKES
from firemap.operations.forecast.input_log import day
from firemap.operations.forecast.period import ForecastPeriod
from firemap.scoring.ranges import count_range
from firemap.sources.season_weather import Fields
from firemap.sources.stations import write_stations
from firemap.store.arrays import COMPACT_BITS, writing_arrays
from firemap.store.stages import Stages
from firemap.store.tables import write_table


def write_maps(
    refit: OperationalModels, later: ForecastPeriod, folder: Path, stages: Stages, report: Callable[[str], None]
) -> dict[str, Any]:
    """Returns the manifest's `forecast`."""
    calendar, results, land = later.calendar, refit.results, later.land
    predictors = Predictors(Fields(later, stages, report, refit.moisture), later.plan)
    compact, explained = results.study["occurrence"]["compact"], results.occurrence.explained

    @cache
    def fits(name: str) -> dict[str, Fitted]:
        if name == STRIKES and later.strikes:
            return strikes.follow(fits(refit.summary.model), later.strikes, [refit.strike_arrays], stages)
        by_cause = {}
        for cause in refit.summary.models.get(name, ()):
            candidate, arrays, calibration = refit.fit(name, cause)
            by_cause[cause] = fitted = Fitted(candidate, predictors, arrays, calibration=calibration)
            if candidate.kind == ADAPTIVE:
                by_cause[cause] = replace(fitted, outputs=dict(adaptive.follow(fitted, cause, calendar.used, stages)))
        return by_cause

    totals, first = {}, int(np.searchsorted(calendar.dates, day(later.summary["first"])))
    coordinates = {"cause": np.array(later.causes), "date": calendar.dates, "cell": np.arange(len(land.grid))}
    with writing_arrays(folder / "daily.zarr", coordinates, compact) as daily:
        recorder = Recorder(predictors, daily, compact, first)
        recorder.write_days(day(later.summary["issued"]))
        recorder.write_counts()
        recorder.write_weather()
        other_sums = recorder.write_model("probability_of_other", fits(OTHER), None)[0]
        for name in (name for name in refit.summary.models if name != OTHER):
            report(f"Maps of {name}")
            by_cause = fits(name)
            sums = np.fmax(recorder.write_model(name, by_cause, None)[0], other_sums)
            totals[name] = recorder.totals.of(sums, results.totals_fit(name), COMPACT_BITS * compact)
            if name == explained:
                recorder.write_reasons(by_cause, results.occurrence.reasons)
                own, bands = by_cause[later.causes[0]], results.arrays(f"models/{name}/bands")
                band = band_of(np.concatenate([own.staged(season, "unreported")[0] for season in calendar.used]))
                for number in np.unique(band[band > 0]):
                    fitted = {key: values[number] for key, values in bands.items()}
                    wider = recorder.totals.of(sums, fitted, COMPACT_BITS * compact)
                    totals[name][:, :, band == number] = wider[:, :, band == number]
            if name == STRIKES and later.strikes:
                # Without a day's own strikes, its total is as uncertain as the base model's.
                ahead, base = ~later.strikes.known, totals[refit.summary.model]
                totals[name][3][:, ahead] = base[3][:, ahead]
                totals[name][1:3] = count_range(*totals[name][[0, 3]].astype(float))
        for analysis in ANALYSES:
            if analysis.key in results.manifest:
                analysis.forecast(ForecastContext(results, predictors, daily, folder, first))

    # A cause that the study never had, such as one under investigation, still counts among all fires.
    strangers = later.fires[~later.fires["cause"].isin(later.parts)]
    counts = recorder.fires.copy()
    np.add.at(counts[0], (strangers["day"], land.zone[strangers["cell"]]), 1)
    observed = recorder.totals.with_sums(recorder.fires)
    observed[0] = recorder.totals.with_sums(counts)[0]
    recorder.totals.write(folder, observed, totals)
    fires = later.fires.assign(zone=np.array(land.zone_names)[land.zone[later.fires["cell"]]])
    write_table(fires.drop(columns=["day", *target_columns(fires)]), folder, "fires")

    mapped = calendar.dates[first:][later.plan.has_weather[first:]]
    shown = np.unique(calendar.season[first:][(later.plan.has_weather | later.known_days)[first:]]).tolist()
    return later.summary | {
        STATIONS: write_stations(predictors.weather, stages, folder, day(later.summary["issued"])),
        "model": refit.summary.model,
        "has_targets": True,
        "seasons": shown,
        "mapped_seasons": [season for season in shown if season in recorder.predicted],
        "last": str(mapped[-1]) if len(mapped) else None,
    }
