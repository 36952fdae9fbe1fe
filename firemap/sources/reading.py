"""Reading and checking all that a study names, before anything is written."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd
import shapely

from firemap.errors import InputError, suggest
from firemap.geography.builtin_layers import builtin_layer
from firemap.geography.cells import Cells
from firemap.geography.layers import measure_cells
from firemap.inputs.audit import Audit
from firemap.inputs.files import Files
from firemap.inputs.fires import read_fires
from firemap.inputs.layer_checks import require_near
from firemap.inputs.maps import MapLayer, read_layer
from firemap.names import ALL, OTHER, OUTLINE, REGION
from firemap.seasons import Calendar
from firemap.sources.conditions import zone_conditions
from firemap.sources.fire_zones import with_zones_of_fires
from firemap.sources.known.land import never_recorded
from firemap.sources.known.records import known_in_study
from firemap.sources.region import Land, read_land
from firemap.sources.weather import StudyWeather, study_weather
from firemap.study import Layer, Study
from firemap.study.limits import require_few_cell_days
from firemap.weather.checks.verdicts import Verdict
from firemap.weather.fields import StationWeather


@dataclass(frozen=True)
class Record:
    """What happened on the days of a calendar: a study's, or that of the forecasts which follow it."""

    study: Study
    calendar: Calendar
    land: Cells
    fires: pd.DataFrame
    known: np.ndarray  # days x zones: where the fire records can be believed
    weather: StationWeather | None

    @property
    def known_days(self) -> np.ndarray:
        """Those on which the records cover any of the land."""
        return np.any(self.known[:, self._recorded_zones], axis=1)

    @property
    def whole_days(self) -> np.ndarray:
        """Those on which they cover all of it, so that the region's total is known."""
        return np.all(self.known[:, self._recorded_zones], axis=1)

    @property
    def _recorded_zones(self) -> np.ndarray:
        return np.unique(self.land.zone[self.land.covered])

    def known_cells(self, days: slice | np.ndarray) -> np.ndarray:
        """Days x cells: where the fire records can be believed."""
        known_zones = self.known[days]
        return known_zones[:, self.land.zone] & self.land.covered

    @property
    def known_fires(self) -> np.ndarray:
        """For each of `fires`: whether the records cover its day and place."""
        day = self.fires["day"].to_numpy()
        cell = self.fires["cell"].to_numpy()
        return self.known[day, self.land.zone[cell]] & self.land.covered[cell]

    @property
    def causes(self) -> list[str]:
        return list(self.study.fires.causes) or [ALL]

    @property
    def parts(self) -> list[str]:
        """The causes that add up to all fires."""
        if (self.fires["cause"] == OTHER).any():
            return [*self.causes, OTHER]
        return self.causes


@dataclass(frozen=True)
class Sources(Record):
    """All that a build reads."""

    land: Land
    conditions: np.ndarray  # as `zone_conditions` gives them
    layers: dict[str, MapLayer]
    audit: Audit
    files: Files
    burns: dict[int, shapely.Geometry]  # by position in `fires`, in WGS84
    details: pd.DataFrame  # further columns of `fires`, as text
    study_weather: StudyWeather | None
    _measured: dict[str, dict[str, np.ndarray]] = field(default_factory=dict)

    def measure(self, layer: str) -> dict[str, np.ndarray]:
        """A layer's values by cell. A cell with no data gets the mean."""
        if layer not in self._measured:
            columns = measure_cells(self.layers[layer], self.land.grid)
            first_column = next(iter(columns.values()))
            missing = int(np.isnan(first_column).sum())
            if missing:
                self.audit.notes.append(f"Layer {layer!r} has no data in {missing:,} cells, which get its mean.")
            self._measured[layer] = {
                name: np.nan_to_num(values, nan=np.nanmean(values)) for name, values in columns.items()
            }
        return self._measured[layer]

    def measures(self, layers: list[str]) -> dict[str, np.ndarray]:
        columns: dict[str, np.ndarray] = {}
        for layer in layers:
            columns |= self.measure(layer)
        return columns


def read_sources(study: Study, study_path: Path, data_dir: Path, verdicts: Sequence[Verdict] = ()) -> Sources:
    """`verdicts` are what users said of readings to the results being replaced."""
    files = Files(data_dir)
    audit = Audit()
    calendar = Calendar(study.period)
    land = read_land(study, study_path, files, audit)
    try:
        if study.has_daily_maps:
            require_few_cell_days(len(land.grid), len(calendar.dates))
    except InputError as error:
        raise error.within(study_path) from None

    records = read_fires(study, files, calendar, land.grid.locate, land.covered, audit)
    fires = records.fires
    burns = _pop_burns(fires)
    is_training = calendar.is_train[fires["day"]]
    training_cells = fires["cell"].to_numpy()[is_training]
    try:
        if study.region.zones and (column := study.region.zones.column):
            land = with_zones_of_fires(land, training_cells, records.details[column][is_training], audit)
        _require_briefing_zones(study, land)
    except InputError as error:
        raise error.within(study_path) from None
    if not study.region.coverage:
        land = replace(land, covered=~never_recorded(training_cells, land.grid, audit))

    layers = {settings.name: _layer(settings, files, land) for settings in study.layers}
    audit.notes += [note for layer in layers.values() for note in layer.notes]

    weather = None
    if study.weather and any(settings.uses_weather for settings in study.analyses.values()):
        weather = study_weather(study, calendar, land, layers, files, audit, list(verdicts))
    stations = weather.stations if weather else None
    conditions = zone_conditions(stations, land, calendar.dates)
    known = known_in_study(records, land.zone, land.zone_names, conditions, study.fires, calendar, audit)
    return Sources(
        study=study,
        calendar=calendar,
        land=land,
        fires=fires,
        known=known,
        weather=stations,
        conditions=conditions,
        layers=layers,
        audit=audit,
        files=files,
        burns=burns,
        details=records.details,
        study_weather=weather,
    )


def _require_briefing_zones(study: Study, land: Land) -> None:
    for zone in study.briefing.zone_limits:
        if zone != REGION and zone not in land.zone_names:
            raise InputError(
                f"there is no zone {zone!r}.",
                setting="briefing.zone_limits",
                wording=f"briefing.zone_limits names no zone {zone!r}. {suggest(zone, land.zone_names)}",
            )


def _pop_burns(fires: pd.DataFrame) -> dict[int, shapely.Geometry]:
    """Take the column of outlines out of the table. Returns those that there are, by position."""
    if OUTLINE not in fires:
        return {}
    return {fire: shapely.from_wkb(outline) for fire, outline in enumerate(fires.pop(OUTLINE)) if outline}


def _layer(settings: Layer, files: Files, land: Land) -> MapLayer:
    if settings.builtin:
        return builtin_layer(settings, land.grid)
    layer = read_layer(settings, files, land.grid.crs)
    require_near(layer, land.boundary)
    return layer
