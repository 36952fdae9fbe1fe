"""Reading and checking all that a study names, before anything is written."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from firemap.errors import InputError, listing, suggest
from firemap.geography.cells import Cells
from firemap.geography.grid import assign_zones, cell_grid, choose_crs
from firemap.geography.layers import measure_cells
from firemap.inputs.audit import Audit
from firemap.inputs.files import Files
from firemap.inputs.fires import read_fires
from firemap.inputs.maps import MapLayer, project, read_layer, read_polygons
from firemap.names import ALL, OTHER, OUTLINE, REGION
from firemap.seasons import Calendar
from firemap.sources.conditions import zone_conditions
from firemap.sources.known.land import never_recorded
from firemap.sources.known.records import known_in_study
from firemap.sources.weather import StudyWeather, study_weather
from firemap.study import Study
from firemap.study.limits import require_few_cell_days
from firemap.weather.checks.verdicts import Verdict
from firemap.weather.fields import StationWeather

MOST_ZONES = 500
FARTHEST_LAYER_KM = 1000


@dataclass(frozen=True)
class Land(Cells):
    boundary: shapely.Geometry
    coverage: shapely.Geometry  # the part of the boundary that the fire records cover
    zones: gpd.GeoDataFrame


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
        """Days x cells."""
        return self.known[days][:, self.land.zone] & self.land.covered

    @property
    def known_fires(self) -> np.ndarray:
        """For each of `fires`: whether the records cover its day and place."""
        day, cell = self.fires["day"].to_numpy(), self.fires["cell"].to_numpy()
        return self.known[day, self.land.zone[cell]] & self.land.covered[cell]

    @property
    def causes(self) -> list[str]:
        return list(self.study.fires.causes) or [ALL]

    @property
    def parts(self) -> list[str]:
        """The causes that add up to all fires."""
        return [*self.causes, OTHER] if (self.fires["cause"] == OTHER).any() else self.causes


@dataclass(frozen=True)
class Sources(Record):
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
            if missing := int(np.isnan(next(iter(columns.values()))).sum()):
                self.audit.notes.append(f"Layer {layer!r} has no data in {missing:,} cells, which get its mean.")
            self._measured[layer] = {name: np.nan_to_num(own, nan=np.nanmean(own)) for name, own in columns.items()}
        return self._measured[layer]

    def measures(self, layers: list[str]) -> dict[str, np.ndarray]:
        return {name: values for layer in layers for name, values in self.measure(layer).items()}


def read_sources(study: Study, study_path: Path, data_dir: Path, verdicts: Sequence[Verdict] = ()) -> Sources:
    """`verdicts` are what users said of readings to the results being replaced."""
    files, audit, calendar = Files(data_dir), Audit(), Calendar(study.period)
    land = _read_land(study, study_path, files, audit)
    grid = land.grid
    for zone in study.briefing.zone_limits.keys() - {REGION, *land.zone_names}:
        raise InputError(
            f"there is no zone {zone!r}.",
            file=study_path,
            setting="briefing.zone_limits",
            wording=f"briefing.zone_limits names no zone {zone!r}. {suggest(zone, land.zone_names)}",
        )
    if study.has_daily_maps:
        try:
            require_few_cell_days(len(grid), len(calendar.dates))
        except InputError as error:
            raise error.within(study_path) from None

    records = read_fires(study, files, calendar, grid.locate, land.covered, audit)
    fires = records.fires
    outlines = fires.pop(OUTLINE) if OUTLINE in fires else ()
    burns = {fire: shapely.from_wkb(outline) for fire, outline in enumerate(outlines) if outline}
    if not study.region.coverage:
        training_cells = fires["cell"].to_numpy()[calendar.is_train[fires["day"]]]
        land = replace(land, covered=~never_recorded(training_cells, grid, audit))

    layers = {spec.name: read_layer(spec, files, grid.crs) for spec in study.layers}
    for layer in layers.values():
        _require_near(layer, land)
    weather = None
    if study.weather and any(settings.uses_weather for settings in study.analyses.values()):
        weather = study_weather(study, calendar, land, layers, files, audit, list(verdicts))
    stations = weather.stations if weather else None
    conditions = zone_conditions(stations, land, calendar.dates)
    known = known_in_study(records, land.zone, land.zone_names, conditions, study.fires, calendar, audit)
    return Sources(
        study, calendar, land, fires, known, stations, conditions, layers, audit, files, burns, records.details, weather
    )


def _require_near(layer: MapLayer, land: Land) -> None:
    """Distances to shapes on another continent would pass for a gentle trend across the region."""
    if layer.kind == "raster":
        return
    km = layer.features.envelope.distance(land.boundary.envelope).min() / 1000
    if not km <= FARTHEST_LAYER_KM:
        raise InputError(
            f"layer {layer.spec.name!r} has nothing within {FARTHEST_LAYER_KM:,} km of the region. "
            "Check its CRS and the order of its coordinates, or remove it.",
            file=layer.paths[0],
        )


def _read_land(study: Study, study_path: Path, files: Files, audit: Audit) -> Land:
    region = study.region
    outline = read_polygons(region.boundary, "region.boundary", files)
    try:
        crs = choose_crs(outline, region.crs)
        boundary = project(outline, crs).union_all()
        grid = cell_grid(boundary, crs, region.cell_km * 1000)
    except InputError as error:
        raise error.within(study_path) from None
    inside = grid.share(boundary)

    def require_overlap(areas: gpd.GeoDataFrame, path: str, setting: str) -> None:
        if not areas.intersects(boundary).any():
            raise InputError(
                "it lies outside the boundary.",
                file=files.folder / path,
                setting=setting,
                action="Check",
                remedy=f"Check its CRS, or correct {setting}.",
                file_remedy="Check its CRS.",
            )

    zones, zone = gpd.GeoDataFrame({"name": [REGION]}, geometry=[boundary], crs=crs), np.zeros(len(grid), int)
    if region.zones:
        zones = project(read_polygons(region.zones.path, "region.zones", files, region.zones.name), crs)
        zones = zones.replace({"name": {REGION: f"{REGION} (zone)"}}).dissolve("name", as_index=False)
        require_overlap(zones, region.zones.path, "region.zones")
        zones = zones[zones.intersects(shapely.box(*grid.bounds))]
        if len(zones) > MOST_ZONES:
            raise InputError(
                f"it has {len(zones):,} zones in the region; the limit is {MOST_ZONES}.",
                file=files.folder / region.zones.path,
                setting="region.zones.name",
                remedy="Set region.zones.name to a column that names larger areas.",
            )
        used, zone = np.unique(assign_zones(grid, zones), return_inverse=True)
        if len(
            empty := zones[zones.intersection(boundary).area > grid.size**2].drop(zones.index[used], errors="ignore")
        ):
            audit.notes.append(
                f"These zones get no cell, since others overlap every cell more: {listing(empty['name'])}."
            )
        zones = zones.iloc[used].reset_index(drop=True)

    coverage, covered = boundary, np.ones(len(grid), bool)
    if region.coverage:
        areas = project(read_polygons(region.coverage, "region.coverage", files), crs)
        require_overlap(areas, region.coverage, "region.coverage")
        coverage = areas.union_all().intersection(boundary)
        whole, inside = inside, grid.share(coverage)
        covered = inside >= whole / 2
    return Land(grid, inside, covered, zone, list(zones["name"]), boundary, coverage, zones)
