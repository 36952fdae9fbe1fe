"""Reading the operational models, as `operational.write_operational_models` stored them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from pyproj import CRS

from firemap.analyses.occurrence.fitting import block_climate
from firemap.analyses.occurrence.fitting.block_climate import BlockClimate
from firemap.analyses.occurrence.fitting.candidates import Candidate
from firemap.analyses.occurrence.fitting.fitted import Fitted
from firemap.analyses.occurrence.fitting.operational import (
    CALIBRATION,
    FOLDER,
    STARTING_POINT,
    STATION_RECORD,
    TEST_STARTS,
    USUAL,
    StartingPoint,
    name_of_fit,
)
from firemap.analyses.occurrence.fitting.predictors import Predictors
from firemap.analyses.occurrence.models import MODELS
from firemap.analyses.occurrence.models.dataset import Plan, Static, public_holidays
from firemap.errors import InputError
from firemap.geography.cells import Cells
from firemap.geography.grid import Grid
from firemap.inputs.files import Files
from firemap.inputs.weather.rows import completed
from firemap.names import STRIKES
from firemap.seasons import Calendar
from firemap.sources.known.silence import UsualCounts
from firemap.store.results import Results
from firemap.store.stages import Arrays, Stages, section
from firemap.store.summaries import OperationalSummary
from firemap.study import Study
from firemap.weather.checks.record import StationRecord
from firemap.weather.planning import Terrain

METRES_A_KM = 1000


class StoredFit(NamedTuple):
    candidate: Candidate
    arrays: Arrays
    calibration: Arrays

    def resumed(self, predictors: Predictors, cause: str, stages: Stages) -> Fitted:
        """Ready to give its maps of the predictors' days."""
        fitted = Fitted(self.candidate, predictors, self.arrays, calibration=self.calibration)
        return self.candidate.model.resume(fitted, cause, stages)


@dataclass(frozen=True)
class OperationalModels:
    results: Results

    @cached_property
    def summary(self) -> OperationalSummary:
        summary = self.results.occurrence.refit
        if not summary:
            raise InputError(
                "these results hold no models to forecast with.",
                file=self.results.folder,
                remedy="Build the study again, with at least one whole training season and one of firemap's own "
                "models.",
            )
        return summary

    @cached_property
    def study(self) -> Study:
        return Study.model_validate(self.results.study)

    def fit(self, model: str, cause: str) -> StoredFit:
        described = self.summary.models[model][cause]
        candidate = Candidate(model, described.kind, MODELS[described.kind], described.settings)
        arrays = self._arrays(name_of_fit(model, cause, self.results.parts))
        return StoredFit(candidate, arrays, section(CALIBRATION, arrays))

    def scored_fit(self, model: str, cause: str) -> StoredFit:
        """The same candidate as it was fitted on the training seasons alone."""
        arrays = self.results.arrays(f"models/{model}/fit-{self.results.parts.index(cause)}")
        return StoredFit(self.fit(model, cause).candidate, arrays, calibration=arrays)

    def table(self, name: str) -> pd.DataFrame:
        return self.results.table(f"{FOLDER}/{name}")

    def _arrays(self, name: str) -> Arrays:
        return self.results.arrays(f"{FOLDER}/{name}")

    @cached_property
    def _starting_point(self) -> StartingPoint:
        return StartingPoint.from_arrays(self._arrays(STARTING_POINT))

    def new_files(self) -> Files:
        """For reading a run's files as the study's were. A table of places that has gone is there as it was built."""
        data_dir = self.results.manifest.get("data_dir")
        return Files(
            self.results.folder / data_dir if data_dir else Path.cwd(),
            day_first=dict(self.summary.day_first),
            degrees=dict(self.summary.degrees),
            running_totals=dict(self.summary.running_totals),
            places={table: self.table(f"places_of_{table}") for table in self.summary.places},
        )

    # Dates

    @cached_property
    def calendar(self) -> Calendar:
        """The study's."""
        return Calendar(self.study.period)

    @property
    def first_season(self) -> int:
        """The forecast period's: the first that no model has learned from."""
        _, last_fitted = self.summary.seasons
        return last_fitted + 1

    @cached_property
    def period_start(self) -> np.datetime64:
        return self.calendar.days_of(self.first_season)[0]

    @property
    def last_fitted_day(self) -> np.datetime64:
        return self.calendar.days_of(self.first_season - 1)[-1]

    @property
    def study_reach(self) -> np.datetime64:
        """The last day for which the study has both fires and weather."""
        fires_through = self.summary.fires_through
        return np.datetime64(min(fires_through, self.summary.weather_through or fires_through))

    # Land

    @cached_property
    def land(self) -> Cells:
        cells = self.results.table("cells")
        west, north = self._starting_point.corner.tolist()
        cell_m = self.study.region.cell_km * METRES_A_KM
        grid = Grid(CRS(self.results.manifest["crs"]), cell_m, west, north, self._starting_point.mask)
        zone = pd.Index(self.results.zones).get_indexer(cells["zone"])
        return Cells(grid, cells["inside"].to_numpy(), cells["covered"].to_numpy(), zone, self.results.zones)

    @property
    def static(self) -> list[Static]:
        named_values = zip(self.summary.static, self._starting_point.static, strict=True)
        return [Static(name, layer, values) for (name, layer), values in named_values]

    def plan(self, dates: np.ndarray, has_weather: np.ndarray) -> Plan:
        """The study's predictors, for days that no model is trained on."""
        of_gam = self.results.occurrence.predictors
        blocks = np.zeros(len(dates), int)  # they part the training days into folds, and here there are none
        holidays = public_holidays(self.study.holidays, dates)
        weather = self.summary.weather
        return Plan(self.static, weather, len(of_gam.static), len(of_gam.weather), has_weather, blocks, holidays)

    @property
    def terrain(self) -> Terrain:
        return Terrain(self.land.grid, self._starting_point.heights)

    # Fires and strikes

    @property
    def fire_reports(self) -> pd.DataFrame:
        """Those that the study's file has for the forecast period."""
        return self.table("fires")

    def fires_known_on(self, dates: np.ndarray) -> np.ndarray:
        """Dates of the forecast period x zones: where the study's file covers them."""
        known = np.zeros((len(dates), len(self.results.zones)), bool)
        known[np.isin(dates, self._starting_point.known_dates)] = self._starting_point.known_zones
        return known

    @cached_property
    def usual_fires(self) -> UsualCounts:
        """Where that was not stored, it is learned from the daily totals, without weather."""
        if self.summary.has_usual_counts:
            return UsualCounts(**self._starting_point.usual_fires)
        of_all_causes = self.results.array("totals/observed")[0]
        counts = of_all_causes[:, -len(self.results.zones) :]  # without the region's, which comes before the zones'
        no_weather = np.empty((*counts.shape, 0))
        return UsualCounts.fit(counts, ~np.isnan(counts), no_weather, self.calendar)

    @cached_property
    def strike_arrays(self) -> Arrays:
        return self._arrays(STRIKES)

    def strikes_known_on(self, dates: np.ndarray) -> np.ndarray:
        """For dates of the forecast period: whether the study's file covers them."""
        return np.isin(dates, self.strike_arrays["known_dates"])

    @property
    def usual_strikes(self) -> UsualCounts | None:
        return UsualCounts(**section(USUAL, self.strike_arrays)) if self.summary.has_usual_counts else None

    # Weather

    @property
    def moisture(self) -> Arrays:
        """The codes after the last fitted season."""
        return self._starting_point.moisture

    @cached_property
    def block_climate(self) -> BlockClimate:
        """Where that was not stored, it is gathered from the study's maps of the weather."""
        if self.summary.has_climate:
            return BlockClimate.from_arrays(self._arrays(block_climate.NAME))
        results = self.results

        def read(season: int) -> Arrays:
            return {name: results.part(f"daily/{name}", results.whole_span(season)) for name in self.weather_readings}

        has_weather = results.array("daily/has_weather")
        seasons = [season for season in results.occurrence.mapped_seasons if has_weather[results.span(season)].any()]
        return BlockClimate.gather(self.land, results.table("fires")["cell"].to_numpy(), self.calendar, seasons, read)

    def start_of_test_season(self, season: int) -> Arrays:
        return section(f"{season}_", self._arrays(TEST_STARTS))

    @property
    def weather_readings(self) -> list[str]:
        """The kinds of reading that the study uses. There are none if it was built without weather."""
        weather = self.results.occurrence.weather
        return list(weather.interpolation) if weather else []

    @property
    def study_weather(self) -> pd.DataFrame:
        """The study's rows after the last fitted day, unchecked."""
        return completed(self.table("weather"))

    @property
    def lasting_weather(self) -> pd.DataFrame:
        """The training rows that fix the sites, and those that stand in during a long gap."""
        return completed(self.table("lasting_weather"))

    @property
    def stations(self) -> pd.DataFrame:
        """Each of the study's, with the date of its last report."""
        return completed(self.table("stations"))

    @cached_property
    def station_record(self) -> StationRecord:
        """Where that was not stored, it is made from the lasting rows, which are about a season's."""
        if self.summary.has_station_record:
            return StationRecord.from_arrays(self._arrays(STATION_RECORD))
        return StationRecord.fit(self.lasting_weather)
