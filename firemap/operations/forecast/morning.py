"""One morning's days ahead, averaged over weather scenarios. Forecasts and replays both go through this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import xarray as xr
from scipy import sparse

from firemap.analyses.occurrence.fitting.averaging import Averaged, average
from firemap.analyses.occurrence.fitting.block_climate import BlockClimate
from firemap.analyses.occurrence.fitting.fitted import Fitted
from firemap.analyses.occurrence.fitting.predictors import Predictors
from firemap.analyses.occurrence.fitting.totals import FireTotals
from firemap.analyses.occurrence.models.base import Lookahead
from firemap.analyses.occurrence.models.dataset import join_seasons, with_scenarios
from firemap.analyses.outlook import Outlook
from firemap.analyses.registry import ANALYSES
from firemap.geography.blocks import smoothing_weights
from firemap.names import FORECAST_DAYS
from firemap.seasons import DAY
from firemap.store.results import Results
from firemap.store.stages import Arrays
from firemap.weather.scenarios import track_record
from firemap.weather.scenarios.carrying_on import carried_on, state_before
from firemap.weather.scenarios.climate import within_limits
from firemap.weather.scenarios.drawing import MorningWeather, WeatherDays, draw_scenarios
from firemap.weather.scenarios.track_record import IssuedWeather

if TYPE_CHECKING:
    from firemap.analyses.protocol import Issuer


def issuers(results: Results, held_out: bool) -> dict[str, "Issuer"]:
    """By the key of each analysis that has a part in issued forecasts."""
    offered = {
        analysis.key: analysis.issuer(results, held_out) for analysis in ANALYSES if analysis.key in results.manifest
    }
    return {key: issuer for key, issuer in offered.items() if issuer}


class Forecaster:
    """What stays the same from one morning to the next."""

    def __init__(self, predictors: Predictors, climate: BlockClimate, variables: list[str]) -> None:
        """`variables` are all of the study's weather."""
        self.predictors = predictors
        self.record = predictors.sources
        self.calendar = self.record.calendar
        self.blocks = climate.blocks
        self.climates = climate.climates(predictors.plan.weather, self.calendar.year_round)
        self.variables = variables
        self.every_cell = np.arange(len(self.record.land.grid))
        self._fields: dict[int, Arrays] = {}

    @cached_property
    def weights(self) -> sparse.csr_array:
        return smoothing_weights(self.blocks, self.record.land)

    @cached_property
    def cube_without_weather(self) -> xr.Dataset:
        return join_seasons([self.predictors.cube(season, []) for season in self.calendar.used])

    def fields(self, season: int) -> Arrays:
        if season not in self._fields:
            self._fields[season] = self.predictors.weather.fields(season, self.variables)
        return self._fields[season]

    def weather_on(self, days: np.ndarray, names: Sequence[str], cells: np.ndarray | slice = slice(None)) -> Arrays:
        """As it is best known, as days x cells. `days` are places in the calendar, in order."""
        seasons = self.calendar.season[days]
        by_season = []
        for season in np.unique(seasons).tolist() or self.calendar.used[-1:]:
            days_of_season = self.calendar.day_of_season[days[seasons == season]]
            by_season.append({name: self.fields(season)[name][days_of_season][:, cells] for name in names})
        return {name: np.concatenate([part[name] for part in by_season], dtype=np.float32) for name in names}

    @cached_property
    def block_weather(self) -> Arrays:
        """The blocks' means on every day of the calendar."""
        by_season = [self.predictors.weather.fields(season, self.variables) for season in self.calendar.used]
        return {
            name: np.concatenate([self.blocks.means(fields[name]) for fields in by_season]) for name in self.variables
        }

    def days_ahead(self, morning: np.datetime64) -> np.ndarray:
        """Their places in the calendar."""
        dates = self.calendar.dates
        is_ahead = (dates >= morning) & (dates < morning + FORECAST_DAYS * DAY)
        return np.flatnonzero(is_ahead & self.predictors.plan.has_weather)

    def weather_days(self, days: np.ndarray, readings: Arrays) -> WeatherDays:
        return WeatherDays(self.calendar.dates[days], self.calendar.day_of_season[days], readings)

    def observed_before(self, morning: np.datetime64, has_readings: np.ndarray) -> WeatherDays:
        """The last days whose weather was read. `has_readings` is by day of the calendar."""
        dates = self.calendar.dates
        days = np.flatnonzero(has_readings & (dates < morning) & (dates >= morning - FORECAST_DAYS * DAY))
        return self.weather_days(days, self.weather_on(days, list(self.climates), self.blocks.cell))

    def carried_on(self, days: np.ndarray, readings: Arrays, cells: np.ndarray) -> Arrays:
        """Every variable, from the readings' scenarios x days x cells and the codes of the day before."""
        season = int(self.calendar.season[days[0]])
        start = self.predictors.weather.starts[season]
        state = state_before(self.calendar.day_of_season[days[0]], self.fields(season), start, cells)
        _, lat = self.record.land.grid.lon_lat
        return carried_on(readings, self.calendar.dates[days], lat[cells], state)

    def outputs(
        self, fitted: Fitted, lookahead: Lookahead, days: np.ndarray, cells: np.ndarray, weather: Arrays
    ) -> np.ndarray:
        """A model's probabilities, as the scenarios x days x cells of `weather`."""
        taken = {name: weather[name] for name in fitted.weather_taken}
        cube = with_scenarios(self.cube_without_weather, days, cells, taken)
        return fitted.probability(lookahead(fitted.narrowed(cube)))


@dataclass(frozen=True)
class Morning:
    forecaster: Forecaster
    date: np.datetime64
    days: np.ndarray  # those ahead, as places in the calendar
    forecast: Arrays  # every variable as it is forecast, as days x cells
    at_blocks: Arrays  # the same at the blocks' cells, and then each scenario's: (1 + scenarios) x days x blocks
    issued_weather: IssuedWeather | None  # None in a study whose models take no weather

    @classmethod
    def drawn(
        cls,
        forecaster: Forecaster,
        days: np.ndarray,
        weather: MorningWeather,
        forecast: Arrays,
        earlier: Sequence[IssuedWeather],
    ) -> "Morning":
        cells = forecaster.blocks.cell
        if not forecaster.climates:
            return cls(forecaster, weather.morning, days, forecast, {}, None)
        drawn = draw_scenarios(forecaster.climates, weather, earlier)
        readings = {name: np.r_[forecast[name][None, :, cells], values] for name, values in drawn.readings.items()}
        at_blocks = forecaster.carried_on(days, readings, cells)
        return cls(forecaster, weather.morning, days, forecast, at_blocks, drawn.issued)

    @property
    def scenarios(self) -> int:
        return max((len(values) - 1 for values in self.at_blocks.values()), default=1)

    def averaged(self, fitted: Fitted, lookahead: Lookahead, maps: np.ndarray) -> Averaged:
        """`maps` are the model's with the weather as it is forecast."""
        forecaster = self.forecaster
        if not fitted.weather_taken:
            return Averaged.certain(maps, forecaster.blocks, self.scenarios)
        at_blocks = forecaster.outputs(fitted, lookahead, self.days, forecaster.blocks.cell, self.at_blocks)
        return average(maps, at_blocks, forecaster.blocks, forecaster.weights)

    def outlook(self, by_cause: Mapping[str, Averaged], burning_by_zone: np.ndarray, totals: FireTotals) -> Outlook:
        """All three are the issuing model's. `burning_by_zone` is causes x the calendar's days x zones."""
        forecaster = self.forecaster
        record = forecaster.record
        is_past = forecaster.calendar.dates < self.date
        fires = record.fires
        reported = fires["reported"].fillna(fires["date"]) if "reported" in fires else fires["date"]
        return Outlook(
            morning=self.date,
            dates=forecaster.calendar.dates[self.days],
            causes=list(by_cause),
            probability=np.array([averaged.probability for averaged in by_cause.values()]),
            blocks=forecaster.blocks,
            burning=np.stack([averaged.burning for averaged in by_cause.values()], axis=1),
            weather={name: self._block_means(name) for name in self.forecast},
            fires=fires.assign(reported=reported)[reported < self.date],
            past_dates=forecaster.calendar.dates[is_past],
            past_known=record.known[is_past],
            past_burning=burning_by_zone[:, is_past],
            past_weather={name: means[is_past] for name, means in forecaster.block_weather.items()},
            totals=totals._asdict(),
        )

    def issued_parts(self, outlook: Outlook, by_analysis: Mapping[str, "Issuer"]) -> dict[str, Arrays]:
        """What an issued forecast holds besides its maps and totals."""
        parts = {key: issuer(outlook) for key, issuer in by_analysis.items()}
        if self.issued_weather:
            parts[track_record.PART] = self.issued_weather.as_arrays()
        return parts

    def _block_means(self, name: str) -> np.ndarray:
        """The forecast's mean over each block, moved by as much as each scenario differs at the block's cell."""
        as_forecast = self.forecaster.blocks.means(self.forecast[name])[None]
        if name not in self.at_blocks:
            return np.repeat(as_forecast, self.scenarios, axis=0)
        at_cell = self.at_blocks[name]
        return within_limits(name, as_forecast + at_cell[1:] - at_cell[0])
