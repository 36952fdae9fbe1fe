"""Writing the operational models: those fitted again on every complete season, and all that forecasts start from.

They lie in `refit/`, apart from the scored models, and nothing that is scored reads them.
"""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.fitting import block_climate
from firemap.analyses.occurrence.fitting.block_climate import BlockClimate
from firemap.analyses.occurrence.fitting.candidates import Candidate
from firemap.analyses.occurrence.fitting.predictors import Predictors
from firemap.analyses.occurrence.fitting.strikes import Strikes, strikes_by_day
from firemap.analyses.occurrence.fitting.trainer import Trainer, fit_ahead
from firemap.inputs.audit import Audit
from firemap.inputs.reports import no_reports, read_reports
from firemap.names import BASELINE, OTHER, STRIKES
from firemap.seasons import DAY
from firemap.sources.known.silence import UsualCounts, count_by_zone
from firemap.sources.reading import Sources
from firemap.sources.weather import StudyWeather
from firemap.store.stages import Arrays, Stages, prefixed, section
from firemap.store.summaries import FittedCandidate, OperationalSummary, StoredVerdict
from firemap.store.tables import write_table
from firemap.weather.planning import lasting_rows

FOLDER = "refit"
STARTING_POINT = "land"
TEST_STARTS = "test_starts"
STATION_RECORD = "station_record"
# These start the names of the arrays that share a file with others.
CALIBRATION = "calibrated_"
MOISTURE = "moisture_"
USUAL = "usually_"

Candidates = dict[str, dict[str, Candidate]]  # by model, then by cause


@dataclass(frozen=True)
class StartingPoint:
    """The land, and what the study knows as the forecast period begins."""

    mask: np.ndarray  # rows x columns: which squares of the grid are cells
    corner: np.ndarray  # the grid's western and northern edges, in m
    static: np.ndarray  # static predictors x cells
    heights: np.ndarray | None  # m, if the weather is spread by them
    known_dates: np.ndarray  # the days of the forecast period for which the study has fire records
    known_zones: np.ndarray  # those days x zones: where it has them
    usual_fires: Arrays  # a `UsualCounts`
    moisture: Arrays  # the codes after the last fitted season

    def as_arrays(self) -> Arrays:
        arrays = {name: getattr(self, name) for name in ("mask", "corner", "static", "known_dates", "known_zones")}
        arrays |= prefixed(USUAL, self.usual_fires)
        arrays |= prefixed(MOISTURE, self.moisture)
        if self.heights is not None:
            arrays["heights"] = self.heights
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(
            mask=arrays["mask"],
            corner=arrays["corner"],
            static=arrays["static"],
            heights=arrays.get("heights"),
            known_dates=arrays["known_dates"],
            known_zones=arrays["known_zones"],
            usual_fires=section(USUAL, arrays),
            moisture=section(MOISTURE, arrays),
        )


def write_operational_models(
    sources: Sources,
    predictors: Predictors,
    ranked: Candidates,
    explained: str | None,
    contents: Path,
    stages: Stages,
    report: Callable[[str], None],
) -> OperationalSummary | None:
    """`ranked` has the best model first. Returns None if nothing can make forecasts."""
    calendar = sources.calendar
    plan = predictors.plan
    weather = sources.study_weather
    seasons = _complete_seasons(sources, plan.has_weather)
    issuing = _best_storable(ranked, sources.causes[0])
    if not issuing or set(seasons).isdisjoint(calendar.train):
        return None

    folder = contents / FOLDER
    folder.mkdir()
    chosen = _choose_models(ranked, sources, needed={issuing, explained})
    _write_fits(chosen, sources, predictors, seasons, folder, stages, report)

    last_fitted_day = calendar.days_of(seasons[-1])[-1]
    period_start = calendar.days_of(seasons[-1] + 1)[0]
    fires_through = calendar.dates[sources.known_days][-1]
    _save(_starting_point(sources, predictors, seasons[-1]).as_arrays(), folder, STARTING_POINT)
    _save(_block_climate(sources, predictors).as_arrays(), folder, block_climate.NAME)
    _save(_starts_of_test_seasons(predictors), folder, TEST_STARTS)
    write_table(_reports_between(period_start, fires_through, sources), folder, "fires")
    for table, places in sources.files.places.items():
        write_table(places, folder, f"places_of_{table}")
    verdicts = []
    if weather:
        _write_weather(weather, last_fitted_day, folder)
        verdicts = [StoredVerdict(**asdict(verdict)) for verdict in weather.verdicts]

    return OperationalSummary(
        seasons=(seasons[0], seasons[-1]),
        model=issuing,
        models={name: _described(by_cause) for name, by_cause in chosen.items()},
        static=[(predictor.name, predictor.layer) for predictor in plan.static],
        weather=plan.weather,
        fires_through=str(fires_through),
        weather_through=str(calendar.dates[plan.has_weather][-1]) if plan.weather else None,
        day_first=sources.files.day_first,
        degrees=sources.files.degrees,
        running_totals=sources.files.running_totals,
        places=list(sources.files.places),
        verdicts=verdicts,
    )


def _complete_seasons(sources: Sources, has_weather: np.ndarray) -> list[int]:
    """Those whose end both the fire records and the weather reach."""
    last_day = min(np.flatnonzero(sources.known_days)[-1], np.flatnonzero(has_weather)[-1])
    return [season for season in sources.calendar.used if sources.calendar.span(season).stop <= last_day + 1]


def _best_storable(ranked: Candidates, cause: str) -> str | None:
    return next((name for name, by_cause in ranked.items() if by_cause[cause].storable), None)


def _is_quick(candidate: Candidate) -> bool:
    return not candidate.model.is_costly


def _baseline() -> Candidate:
    return Candidate.default(BASELINE)


def _choose_models(ranked: Candidates, sources: Sources, needed: set[str | None]) -> Candidates:
    """A costly model is fitted again only if it is `needed`, to issue the forecasts or to give their reasons."""
    first_cause = sources.causes[0]
    chosen = {name: by_cause for name, by_cause in ranked.items() if name in needed or _is_quick(by_cause[first_cause])}
    chosen.setdefault(BASELINE, dict.fromkeys(sources.causes, _baseline()))
    if OTHER in sources.parts:
        chosen[OTHER] = {OTHER: _baseline()}
    return chosen


def _write_fits(
    chosen: Candidates,
    sources: Sources,
    predictors: Predictors,
    seasons: list[int],
    folder: Path,
    stages: Stages,
    report: Callable[[str], None],
) -> None:
    causes_and_candidates = [pair for by_cause in reversed(chosen.values()) for pair in by_cause.items()]
    fit_ahead(predictors, stages, causes_and_candidates, seasons)
    trainer = Trainer(predictors, stages, seasons)
    for name, by_cause in chosen.items():
        report(f"Fitting {name} again for forecasts, on {seasons[0]} to {seasons[-1]}")
        for cause, fitted in trainer.fit_each(by_cause).items():
            arrays = fitted.whole | prefixed(CALIBRATION, fitted.calibration)
            _save(arrays, folder, name_of_fit(name, cause, sources.parts))


def name_of_fit(model: str, cause: str, parts: list[str]) -> str:
    return f"{model}-{parts.index(cause)}"


def _described(by_cause: dict[str, Candidate]) -> dict[str, FittedCandidate]:
    return {
        cause: FittedCandidate(kind=candidate.kind, settings=candidate.settings)
        for cause, candidate in by_cause.items()
    }


def _save(arrays: Arrays, folder: Path, name: str) -> None:
    np.savez_compressed(folder / f"{name}.npz", allow_pickle=False, **arrays)


def _starting_point(sources: Sources, predictors: Predictors, last_season: int) -> StartingPoint:
    calendar = sources.calendar
    grid = sources.land.grid
    is_in_period = calendar.season > last_season
    is_known_in_period = sources.known_days & is_in_period
    return StartingPoint(
        mask=grid.mask,
        corner=np.array([grid.west, grid.north]),
        static=np.array([predictor.values for predictor in predictors.plan.static]),
        heights=sources.study_weather.terrain.heights if sources.study_weather else None,
        known_dates=calendar.dates[is_known_in_period],
        known_zones=sources.known[is_known_in_period],
        usual_fires=_fit_usual_fires(sources, learned_days=~is_in_period).as_arrays(),
        moisture=predictors.weather.carried.get(last_season, {}),
    )


def _block_climate(sources: Sources, predictors: Predictors) -> BlockClimate:
    """From the training seasons alone, so that it can serve a replay of a test season too."""
    calendar = sources.calendar
    readings = list(sources.weather.series) if sources.weather else []
    seasons = [season for season in calendar.train if predictors.plan.has_weather[calendar.span(season)].any()]
    fire_cells = sources.fires["cell"][calendar.is_train[sources.fires["day"]]].to_numpy()
    read = partial(predictors.weather.fields, names=readings)
    return BlockClimate.gather(sources.land, fire_cells, calendar, seasons, read)


def _starts_of_test_seasons(predictors: Predictors) -> Arrays:
    """The moisture codes before each one's first day, which a replay's first morning goes on from."""
    seasons = predictors.sources.calendar.test
    arrays = {"seasons": np.array(seasons)}
    for season in seasons:
        start = predictors.weather.starts.get(season, {})
        arrays |= prefixed(f"{season}_", {name: values.astype(np.float32) for name, values in start.items()})
    return arrays


def _fit_usual_fires(sources: Sources, learned_days: np.ndarray) -> UsualCounts:
    zone_of_fire = sources.land.zone[sources.fires["cell"]]
    counts = count_by_zone(sources.fires["day"].to_numpy(), zone_of_fire, *sources.known.shape)
    return UsualCounts.fit(counts, sources.known & learned_days[:, None], sources.conditions, sources.calendar)


def _reports_between(first: np.datetime64, last: np.datetime64, sources: Sources) -> pd.DataFrame:
    """The study's fires as reports, so that a morning's file can repeat or correct them."""
    if last < first:
        return no_reports()
    study = sources.study
    reports = read_reports(study.fires, study, sources.files, sources.land.in_grid, Audit(), is_update=False)
    return reports[reports["date"].between(first, last)]


def _write_weather(weather: StudyWeather, last_fitted_day: np.datetime64, folder: Path) -> None:
    rows = weather.unchecked  # forecasts check them again, with whatever has been accepted since
    write_table(lasting_rows(weather.stations, last_fitted_day + DAY), folder, "lasting_weather")
    write_table(rows[rows["date"] > last_fitted_day], folder, "weather")
    last_reports = rows.drop_duplicates(["lon", "lat"], keep="last")
    write_table(last_reports[["date", "lat", "lon", "station", "name", "modelled"]], folder, "stations")
    _save(weather.record.as_arrays(), folder, STATION_RECORD)


def write_strikes(
    sources: Sources, summary: OperationalSummary, strikes: Strikes, trees: Arrays, contents: Path
) -> None:
    """Store the correction for observed lightning and the forecast period's strikes, and list it in `summary`."""
    calendar = sources.calendar
    _, last_season = summary.seasons
    period_start = calendar.days_of(last_season + 1)[0]
    is_in_period = calendar.dates >= period_start
    learned = (strikes.known & ~is_in_period)[:, None]
    conditions_of_region = sources.conditions.mean(axis=1, keepdims=True)
    usual = UsualCounts.fit(strikes_by_day(strikes.table, calendar), learned, conditions_of_region, calendar)
    known_dates = calendar.dates[strikes.known & is_in_period]
    _save({"known_dates": known_dates} | trees | prefixed(USUAL, usual.as_arrays()), contents / FOLDER, STRIKES)
    write_table(strikes.table[strikes.table["date"] >= period_start], contents / FOLDER, "strikes")
    summary.models[STRIKES] = {}
