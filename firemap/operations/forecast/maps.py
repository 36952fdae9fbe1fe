"""The maps and totals of the forecast period."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from firemap.analyses.contexts import ForecastContext
from firemap.analyses.occurrence.fitting import strikes
from firemap.analyses.occurrence.fitting.fitted import Fitted
from firemap.analyses.occurrence.fitting.leads import widened_for_missing_reports
from firemap.analyses.occurrence.fitting.operational_models import OperationalModels
from firemap.analyses.occurrence.fitting.predictors import Predictors
from firemap.analyses.occurrence.fitting.recording import Recorder
from firemap.analyses.occurrence.fitting.totals import ALL_CAUSES, FireTotals, TotalsFit
from firemap.analyses.outlook import Blocks, Outlook
from firemap.analyses.registry import ANALYSES
from firemap.inputs.reports import target_columns
from firemap.names import OTHER, STRIKES
from firemap.operations.forecast.period import ForecastPeriod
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
        writer = _ModelWriter(models, period, predictors, recorder, stages, COMPACT_BITS if compact else None)
        totals = writer.write_all(report)
        outlook = _outlook(
            period, predictors, recorder, writer._fits_of(models.summary.model), totals[models.summary.model]
        )
        parts = {}
        for analysis in ANALYSES:
            if analysis.key not in results.manifest:
                continue
            issuer = analysis.issuer(results, held_out=False)
            if issuer and outlook:
                parts[analysis.key] = issuer(outlook)
            issued = parts.get(analysis.key, {})
            analysis.forecast(ForecastContext(results, predictors, daily, folder, first_day, outlook, issued))
    _write_totals(recorder, period, totals, folder)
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


def _outlook(
    period: ForecastPeriod, predictors: Predictors, recorder: Recorder, fits: dict[str, Fitted], totals: FireTotals
) -> Outlook | None:
    calendar = period.calendar
    is_ahead = (calendar.dates >= period.issued) & period.plan.has_weather
    if not is_ahead.any():
        return None
    is_past = calendar.dates < period.issued
    blocks = Blocks.of_single_cells(period.land.zone, period.land.covered)
    by_cause = [[fit.probability(fit.output(season)) for season in calendar.used] for fit in fits.values()]
    probability = np.array([np.concatenate(by_season) for by_season in by_cause])
    probability[:, ~period.plan.has_weather] = np.nan
    names = period.weather.variables if period.weather else []
    by_season = [predictors.weather.fields(season, names) for season in calendar.used]
    weather = {name: np.concatenate([fields[name] for fields in by_season])[:, blocks.cell] for name in names}
    return Outlook(
        morning=period.issued,
        dates=calendar.dates[is_ahead],
        causes=period.causes,
        probability=probability[:, is_ahead],
        blocks=blocks,
        burning=probability[None, :, is_ahead][..., blocks.cell],
        weather={name: field[None, is_ahead].astype(np.float32) for name, field in weather.items()},
        fires=period.fires,
        past_dates=calendar.dates[is_past],
        past_known=period.known[is_past],
        past_burning=np.array([recorder.totals.by_zone(maps[is_past]) for maps in probability]),
        past_weather={name: field[is_past].astype(np.float32) for name, field in weather.items()},
        totals={name: values[:, is_ahead] for name, values in totals._asdict().items()},
    )


def _write_days(recorder: Recorder, period: ForecastPeriod) -> None:
    recorder.write_days(period.issued)
    recorder.write_counts()
    recorder.write_weather()


class _ModelWriter:
    """Writes each operational model's maps, and works out its totals."""

    def __init__(
        self,
        models: OperationalModels,
        period: ForecastPeriod,
        predictors: Predictors,
        recorder: Recorder,
        stages: Stages,
        bits: int | None,
    ) -> None:
        """`bits` are the binary places kept of the expected fires; by default all."""
        self.models = models
        self.period = period
        self.predictors = predictors
        self.recorder = recorder
        self.stages = stages
        self.bits = bits
        self._fits: dict[str, dict[str, Fitted]] = {}

    def write_all(self, report: Callable[[str], None]) -> dict[str, FireTotals]:
        """Returns the totals by model."""
        results = self.models.results
        totals: dict[str, FireTotals] = {}
        sums_of_other = self._write_probabilities("probability_of_other", self._fits_of(OTHER))
        for name in self.models.summary.models:
            if name == OTHER:
                continue
            report(f"Maps of {name}")
            fits = self._fits_of(name)
            sums = np.fmax(self._write_probabilities(name, fits), sums_of_other)  # each is NaN for the other's causes
            totals_fit = TotalsFit.from_arrays(results.totals_fit(name))
            totals[name] = self.recorder.totals.predict(sums, totals_fit, self.bits)
            if name == results.occurrence.explained:
                self._write_reasons(fits)
                totals[name] = self._widened_for_late_reports(totals[name], name, sums)
            if name == STRIKES and self.period.strikes:
                # Without a day's strikes, its total is as uncertain as the base model's.
                base_totals = totals[self.models.summary.model]
                totals[name] = totals[name].with_dispersion_on(~self.period.strikes.known, base_totals)
        return totals

    def _fits_of(self, name: str) -> dict[str, Fitted]:
        """By cause. There are none of `OTHER` if the study had no such fire."""
        if name not in self._fits:
            if name == STRIKES and self.period.strikes:
                self._fits[name] = self._with_strikes(self._fits_of(self.models.summary.model), self.period.strikes)
            else:
                causes = self.models.summary.models.get(name, {})
                self._fits[name] = {cause: self._restore(name, cause) for cause in causes}
        return self._fits[name]

    def _restore(self, name: str, cause: str) -> Fitted:
        stored = self.models.fit(name, cause)
        fitted = Fitted(stored.candidate, self.predictors, stored.arrays, calibration=stored.calibration)
        return stored.candidate.model.resume(fitted, cause, self.stages)

    def _with_strikes(self, base: dict[str, Fitted], observed: strikes.Strikes) -> dict[str, Fitted]:
        return strikes.follow(base, observed, [self.models.strike_arrays], self.stages)

    def _write_probabilities(self, name: str, fits: dict[str, Fitted]) -> np.ndarray:
        """Returns their sums, as parts x days x zones."""
        return self.recorder.write_model(name, fits, None).zone_sums

    def _write_reasons(self, fits: dict[str, Fitted]) -> None:
        self.recorder.write_reasons(fits, self.models.results.occurrence.reasons)

    def _widened_for_late_reports(self, totals: FireTotals, name: str, sums: np.ndarray) -> FireTotals:
        """A model that follows recent fires is less sure the older its last reports are."""
        fitted = self._fits_of(name)[self.period.causes[0]]
        bands = self.models.results.arrays(f"models/{name}/bands")
        return widened_for_missing_reports(totals, self.recorder, fitted, sums, bands, self.bits)


def _write_totals(recorder: Recorder, period: ForecastPeriod, by_model: dict[str, FireTotals], folder: Path) -> None:
    """A cause that the study never had, such as one under investigation, still counts among all fires."""
    unlisted = period.fires[~period.fires["cause"].isin(period.parts)]
    with_unlisted = recorder.fires.copy()
    any_part = with_unlisted[0]  # only the sum over the parts is used
    np.add.at(any_part, (unlisted["day"], period.land.zone[unlisted["cell"]]), 1)
    observed = recorder.totals.with_sums(recorder.fires)
    observed[ALL_CAUSES] = recorder.totals.with_sums(with_unlisted)[ALL_CAUSES]
    recorder.totals.write(folder, observed, by_model)


def _write_fires(period: ForecastPeriod, folder: Path) -> None:
    zone_of_cell = np.array(period.land.zone_names)[period.land.zone]
    fires = period.fires.assign(zone=zone_of_cell[period.fires["cell"]])
    write_table(fires.drop(columns=["day", *target_columns(fires)]), folder, "fires")
