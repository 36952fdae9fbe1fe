"""What forecasts start from: the models fitted again on every complete season, and the land they were fitted on.

It lies in `refit/`, apart from the scored models, and nothing that is scored reads it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pyproj import CRS

from firemap.analyses.occurrence.fitting.candidates import Candidate
from firemap.analyses.occurrence.fitting.predictors import Predictors
from firemap.analyses.occurrence.fitting.strikes import Strikes, strikes_by_day
from firemap.analyses.occurrence.fitting.trainer import Trainer, fit_ahead
from firemap.analyses.occurrence.models import MODELS
from firemap.analyses.occurrence.models.dataset import Static
from firemap.analyses.occurrence.models.learner import Learner
from firemap.errors import InputError
from firemap.geography.cells import Cells
from firemap.geography.grid import Grid
from firemap.inputs.audit import Audit
from firemap.inputs.files import Files
from firemap.inputs.positions import plain_id
from firemap.inputs.reports import as_reports, no_reports, read_reports
from firemap.inputs.weather.rows import completed
from firemap.names import ADAPTIVE, BASELINE, OTHER, STRIKES
from firemap.seasons import DAY, Calendar
from firemap.sources.known.silence import Usual, count_by_zone
from firemap.sources.reading import Sources
from firemap.sources.weather import StudyWeather
from firemap.store.results import Results
from firemap.store.stages import Arrays, Stages, prefixed, section
from firemap.store.summaries import OperationalSummary
from firemap.store.tables import write_table
from firemap.study import Study
from firemap.weather.checks.record import Record
from firemap.weather.checks.verdicts import Verdict
from firemap.weather.planning import Terrain, lasting_rows

FOLDER = "refit"
RECORD = "station_record"
CALIBRATION, MOISTURE, USUAL = "calibrated_", "moisture_", "usually_"


def write_operational_models(
    sources: Sources,
    predictors: Predictors,
    ranked: dict[str, dict[str, Candidate]],
    explained: str | None,
    contents: Path,
    stages: Stages,
    report: Callable[[str], None],
) -> dict[str, Any] | None:
    """`ranked` has each model's candidate by cause, best first. Returns None if nothing can make forecasts."""
    calendar, plan, weather, land = sources.calendar, predictors.plan, sources.study_weather, sources.land
    reach = min(np.flatnonzero(days)[-1] for days in (sources.known_days, plan.has_weather))
    seasons = [season for season in calendar.used if calendar.span(season).stop <= reach + 1]
    first = {name: by_cause[sources.causes[0]] for name, by_cause in ranked.items()}
    lead = next((name for name, candidate in first.items() if candidate.storable), None)
    if not lead or not set(seasons) & set(calendar.train):
        return None
    # The costly models are fitted again only where they lead or explain.
    quick = [name for name, own in first.items() if not isinstance(own.model, Learner) and own.kind != ADAPTIVE]
    chosen = {name: ranked[name] for name in ranked if name in (lead, explained, *quick)}
    chosen.setdefault(BASELINE, dict.fromkeys(sources.causes, Candidate.default(BASELINE)))
    if OTHER in sources.parts:
        chosen[OTHER] = {OTHER: Candidate.default(BASELINE)}

    fit_ahead(predictors, stages, [pair for own in reversed(chosen.values()) for pair in own.items()], seasons)
    folder, trainer = contents / FOLDER, Trainer(predictors, stages, seasons)
    folder.mkdir()
    for name, by_cause in chosen.items():
        report(f"Fitting {name} again for forecasts, on {seasons[0]} to {seasons[-1]}")
        for cause, fitted in trainer.fit_each(by_cause).items():
            arrays = fitted.whole | prefixed(CALIBRATION, fitted.calibration)
            np.savez_compressed(folder / f"{name}-{sources.parts.index(cause)}.npz", allow_pickle=False, **arrays)

    start, last_known = calendar.days_of(seasons[-1] + 1)[0], calendar.dates[sources.known_days][-1]
    is_later = sources.known_days & (calendar.dates >= start)
    arrays = {
        "mask": land.grid.mask,
        "corner": np.array([land.grid.west, land.grid.north]),
        "static": np.array([entry.values for entry in plan.static]),
        "known_dates": calendar.dates[is_later],
        "known_zones": sources.known[is_later],
    }
    arrays |= prefixed(USUAL, _usual_fires(sources, calendar.dates < start).as_arrays())
    arrays |= prefixed(MOISTURE, predictors.weather.carried.get(seasons[-1], {}))
    if weather and weather.terrain.heights is not None:
        arrays["heights"] = weather.terrain.heights
    np.savez_compressed(folder / "land.npz", allow_pickle=False, **arrays)
    reports = no_reports()
    if last_known >= start:
        reports = read_reports(
            sources.study.fires, sources.study, sources.files, land.in_grid, Audit(), is_update=False
        )
    write_table(reports[reports["date"].between(start, last_known)], folder, "fires")
    for table, places in sources.files.places.items():
        write_table(places, folder, f"places_of_{table}")
    if weather:
        _write_weather(weather, calendar.days_of(seasons[-1])[-1], folder)
    return {
        "seasons": [seasons[0], seasons[-1]],
        "model": lead,
        "models": {
            name: {cause: {"kind": own.kind, "settings": own.settings} for cause, own in by_cause.items()}
            for name, by_cause in chosen.items()
        },
        "static": [[entry.name, entry.layer] for entry in plan.static],
        "weather": plan.weather,
        "fires_through": str(last_known),
        "weather_through": str(calendar.dates[plan.has_weather][-1]) if plan.weather else None,
        "day_first": sources.files.day_first,
        "running_totals": sources.files.running_totals,
        "places": list(sources.files.places),
        "verdicts": [vars(verdict) for verdict in weather.verdicts] if weather else [],
    }


def _usual_fires(sources: Sources, learned_days: np.ndarray) -> Usual:
    day, zone = sources.fires["day"].to_numpy(), sources.land.zone[sources.fires["cell"]]
    counts = count_by_zone(day, zone, *sources.known.shape)
    return Usual.fit(counts, sources.known & learned_days[:, None], sources.conditions, sources.calendar)


def _write_weather(weather: StudyWeather, last_fitted: np.datetime64, folder: Path) -> None:
    rows = weather.unchecked  # forecasts check them again, with whatever has been accepted since
    write_table(lasting_rows(weather.stations, last_fitted + DAY), folder, "lasting_weather")
    write_table(rows[rows["date"] > last_fitted], folder, "weather")
    stations = rows.drop_duplicates(["lon", "lat"], keep="last")
    write_table(stations[["date", "lat", "lon", "station", "name", "modelled"]], folder, "stations")
    np.savez_compressed(folder / f"{RECORD}.npz", allow_pickle=False, **weather.record.as_arrays())


def write_strikes(sources: Sources, summary: dict[str, Any], strikes: Strikes, trees: Arrays, contents: Path) -> None:
    """The correction for observed lightning, and the strikes that the study has for the later days."""
    start, dates = sources.calendar.days_of(summary["seasons"][1] + 1)[0], sources.calendar.dates
    known = dates[strikes.known & (dates >= start)]
    learned = (strikes.known & (dates < start))[:, None]
    conditions = sources.conditions.mean(axis=1, keepdims=True)
    usual = Usual.fit(strikes_by_day(strikes.table, sources.calendar), learned, conditions, sources.calendar)
    arrays = trees | prefixed(USUAL, usual.as_arrays())
    np.savez_compressed(contents / FOLDER / f"{STRIKES}.npz", allow_pickle=False, known_dates=known, **arrays)
    write_table(strikes.table[strikes.table["date"] >= start], contents / FOLDER, "strikes")
    summary["models"][STRIKES] = {}


@dataclass(frozen=True)
class OperationalModels:
    """What `write_refit` stored."""

    results: Results

    @cached_property
    def summary(self) -> OperationalSummary:
        if not (summary := self.results.occurrence.refit):
            raise InputError(
                f"{self.results.folder}: these results hold no models to forecast with. Build the study again, "
                "with at least one whole training season and one of firemap's own models."
            )
        return summary

    @cached_property
    def study(self) -> Study:
        return Study.model_validate(self.results.study)

    @cached_property
    def arrays(self) -> Arrays:
        return self.results.arrays(f"{FOLDER}/land")

    @cached_property
    def strike_arrays(self) -> Arrays:
        return self.results.arrays(f"{FOLDER}/{STRIKES}")

    @property
    def fire_reports(self) -> pd.DataFrame:
        """Those that the study's own file has for the later days."""
        return as_reports(self.table("fires"))

    def known_in(self, dates: np.ndarray) -> np.ndarray:
        """Later days x zones: where the study's own file covers them."""
        known = np.zeros((len(dates), len(self.results.zones)), bool)
        known[np.isin(dates, self.arrays["known_dates"])] = self.arrays.get("known_zones", True)
        return known

    @cached_property
    def usual_fires(self) -> Usual:
        """Results of format 1 have none stored, but do have the daily totals to learn it from, without weather."""
        if stored := section(USUAL, self.arrays):
            return Usual(**stored)
        counts = self.results.array("totals/observed")[0, :, -len(self.results.zones) :]
        no_weather = np.empty((*counts.shape, 0))
        return Usual.fit(counts, ~np.isnan(counts), no_weather, Calendar(self.study.period))

    @property
    def usual_strikes(self) -> Usual | None:
        stored = section(USUAL, self.strike_arrays)
        return Usual(**stored) if stored else None

    @property
    def first_season(self) -> int:
        """The first that no model has learned from."""
        return self.summary.seasons[1] + 1

    @cached_property
    def start(self) -> np.datetime64:
        return Calendar(self.study.period).days_of(self.first_season)[0]

    @property
    def end(self) -> np.datetime64:
        """The last day that they have learned from."""
        return Calendar(self.study.period).days_of(self.first_season - 1)[-1]

    @property
    def reach(self) -> np.datetime64:
        """The last day for which the study has both fires and weather."""
        return np.datetime64(min(filter(None, (self.summary.fires_through, self.summary.weather_through))))

    @cached_property
    def land(self) -> Cells:
        crs, cells = CRS(self.results.manifest["crs"]), self.results.table("cells")
        west, north = self.arrays["corner"].tolist()
        grid = Grid(crs, self.study.region.cell_km * 1000, west, north, self.arrays["mask"])
        zone = pd.Index(self.results.zones).get_indexer(cells["zone"])
        return Cells(grid, cells["inside"].to_numpy(), cells["covered"].to_numpy(), zone, self.results.zones)

    @property
    def static(self) -> list[Static]:
        entries = zip(self.summary.static, self.arrays["static"], strict=True)
        return [Static(name, layer, values) for (name, layer), values in entries]

    @property
    def moisture(self) -> Arrays:
        return section(MOISTURE, self.arrays)

    @property
    def terrain(self) -> Terrain:
        return Terrain(self.land.grid, self.arrays.get("heights"))

    @property
    def weather_readings(self) -> list[str]:
        """The kinds of reading that the study uses."""
        weather = self.results.occurrence.weather
        return list(weather.interpolation) if weather else []

    @cached_property
    def record(self) -> Record:
        """Results of format 1 have none stored, but do have about a season's readings to make one from."""
        if (self.results.contents / FOLDER / f"{RECORD}.npz").exists():
            return Record.from_arrays(self.results.arrays(f"{FOLDER}/{RECORD}"))
        return Record.fit(self.weather_rows("lasting_weather"))

    @property
    def verdicts(self) -> list[Verdict]:
        return [Verdict(**verdict) for verdict in self.summary.verdicts]

    def weather_rows(self, name: str) -> pd.DataFrame:
        return completed(self.table(name))

    def files(self) -> Files:
        """For reading a run's files as the study's were. A table of places that has gone is there as it was built."""
        data_dir = self.results.manifest.get("data_dir")
        places = {table: self.table(f"places_of_{table}") for table in self.summary.places or ()}
        if self.summary.places is None and self.study.weather and self.study.weather.places:  # format 1
            stations = self.weather_rows("stations")
            places["weather"] = stations.assign(place=plain_id(stations["station"]))[
                ["place", "lon", "lat", "elevation"]
            ]
        return Files(
            self.results.folder / data_dir if data_dir else Path.cwd(),
            day_first=dict(self.summary.day_first),
            running_totals=dict(self.summary.running_totals),
            places=places,
        )

    def table(self, name: str) -> pd.DataFrame:
        return self.results.table(f"{FOLDER}/{name}")

    def fit(self, name: str, cause: str) -> tuple[Candidate, Arrays, Arrays]:
        """A model's candidate, arrays and calibration."""
        entry = self.summary.models[name][cause]
        arrays = self.results.arrays(f"{FOLDER}/{name}-{self.results.parts.index(cause)}")
        return (
            Candidate(name, entry.kind, MODELS[entry.kind], entry.settings),
            arrays,
            section(CALIBRATION, arrays),
        )
