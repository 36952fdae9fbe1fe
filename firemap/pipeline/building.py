"""From a study file to a results folder."""

import glob
import os
import uuid
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import dask
import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from threadpoolctl import threadpool_limits

from firemap.analyses.aircraft.fitting.storing import build_aircraft
from firemap.analyses.count_and_size.fitting import so_far
from firemap.analyses.count_and_size.fitting.storing import build_count_and_size
from firemap.analyses.count_and_size.results.fits import SO_FAR
from firemap.analyses.fire_size.fitting import fires as sized
from firemap.analyses.fire_size.fitting.storing import build_fire_size
from firemap.analyses.occurrence.fitting.added import attach, carried_over, from_elsewhere
from firemap.analyses.occurrence.fitting.candidates import Candidate
from firemap.analyses.occurrence.fitting.predictors import Predictors
from firemap.analyses.occurrence.fitting.storing import build_occurrence
from firemap.analyses.occurrence.models.dataset import Plan
from firemap.analyses.susceptibility.fitting.storing import build_susceptibility
from firemap.errors import InputError
from firemap.inputs.audit import Audit
from firemap.inputs.files import Files
from firemap.names import ALL, STATIONS, STRIKES
from firemap.operations.forecast import survival
from firemap.pipeline.cluster import connected
from firemap.pipeline.planning import plan_build
from firemap.sources.drawing import grid_drawing, outline_drawing
from firemap.sources.reading import Sources
from firemap.sources.replaced import has_same_cells, results_in
from firemap.sources.season_weather import Fields
from firemap.sources.stations import write_stations
from firemap.store.folder import STAGES, check_destination, drafting, manifest_to_replace
from firemap.store.results import Results
from firemap.store.stages import Stages, library_versions
from firemap.store.tables import write_document, write_table
from firemap.study import Study, TableStudy, load_study


def build(
    path: Path,
    out: Path,
    data_dir: Path,
    classifiers: Mapping[str, Any],
    progress: Callable[[str], None],
    scheduler: str | None = None,
) -> None:
    spec = load_study(path)
    check_destination(out)
    progress("Reading the inputs")
    if isinstance(spec, TableStudy):
        return _build_table_study(spec, out, data_dir, progress)
    planned = plan_build(spec, path, data_dir, classifiers, progress, survival.verdicts(out))
    sources, candidates, plan = planned.sources, planned.candidates, planned.predictors

    # The fits run side by side on threads of their own, and one BLAS thread makes results repeatable.
    with (
        drafting(out) as draft,
        threadpool_limits(1),
        dask.config.set(scheduler="synchronous"),
        connected(scheduler, out.absolute() / STAGES, progress) as cluster,
    ):
        stages, cells = Stages(out / STAGES, cluster), _cell_table(sources, plan)
        old = results_in(out)
        added = _added_models(old, sources, plan, cells, candidates) if old else {}
        if old and "forecast" in old.manifest:
            survival.check(old, sources, cells)
        manifest = _provenance(spec, sources.files) | {
            "crs": sources.land.grid.crs.to_string(),
            "causes": sources.causes,
            "parts": sources.parts,
            "zones": sources.land.zone_names,
        }
        fields = Predictors(sources, plan, stages, progress) if plan else Fields(sources, stages, progress)
        # First, since these may still find fault with a column or a layer.
        if sizes := spec.burned_area:
            fires = (
                sized.of_table(sizes, sources.files, sources.audit, spec.seed)
                if sizes.path
                else sized.of_study(sources, sizes, fields)
            )
            compact = bool(spec.occurrence and spec.occurrence.compact)
            write = partial(build_fire_size, fires, sizes, spec.seed, compact, draft.contents, progress)
            inputs = [vars(fires), sizes.model_dump(), spec.seed, compact]
            manifest["burned_area"] = stages.write("burned_area", inputs, draft.contents, sources.audit.notes, write)
        if spec.susceptibility and planned.pixels:
            write = partial(
                build_susceptibility, sources, spec.susceptibility, planned.pixels, draft, manifest, progress
            )
            inputs = _land_and_fires(sources)
            manifest["susceptibility"] = stages.write(
                "susceptibility", inputs, draft.contents, sources.audit.notes, write
            )
        if spec.occurrence and isinstance(fields, Predictors):
            manifest["occurrence"] = build_occurrence(
                sources, fields, spec.occurrence, candidates, planned.strikes, draft.contents, stages, progress
            )
        if spec.count_and_size:
            manifest["count_and_size"] = build_count_and_size(
                sources, spec.count_and_size, fields, draft.contents, stages, progress
            )
        progress("Storing the results")
        _write_inputs(sources, cells, draft.contents)
        if write_stations(fields, stages, draft.contents):
            manifest[STATIONS] = True
        if sources.files.places:
            manifest["data_dir"] = _path_from(out, data_dir)
        if planned.flown and isinstance(fields, Predictors):
            manifest["aircraft"] = build_aircraft(sources, fields, planned.flown, draft, manifest, stages, progress)
        for name, (probability, origin) in added.items():
            manifest = attach(draft, manifest, name, probability, origin)
        if old and "forecast" in old.manifest:
            progress("Carrying the forecasts over")
            manifest["forecast"] = survival.carry_over(old, draft, manifest)
        if spec.count_and_size and so_far.is_going_on(built := draft.results(manifest)):
            manifest[SO_FAR] = so_far.write_so_far(so_far.fit_so_far(built, None, progress), draft.contents)
        draft.publish(manifest | {"notes": sources.audit.notes, "cautions": sources.audit.cautions})
        stages.discard_unused()


def _path_from(folder: Path, target: Path) -> str | None:
    """Relative, so that the two can move together and the results say nothing of the computer that built them."""
    try:
        return Path(os.path.relpath(target.resolve(), folder.resolve())).as_posix()
    except ValueError:  # another drive
        return None


def _land_and_fires(sources: Sources) -> list[Any]:
    """All that the susceptibility maps rest on. A raster that is not a plain GeoTIFF may stand for other files."""
    settings = sources.study.model_dump(include={"seed", "region", "period", "layers", "susceptibility"})
    found: list[Any] = [
        settings,
        sources.causes,
        sources.fires,
        sources.known,
        sources.land.covered,
        sources.land.zones.to_wkb(),
    ]
    found += [shapely.to_wkb([sources.land.boundary, sources.land.coverage, *sources.burns.values()]).tolist()]
    for layer in sources.layers.values():
        for path in layer.paths if layer.kind == "raster" else ():
            beside = sorted(own for own in path.parent.glob(f"{glob.escape(path.stem)}.*") if own.is_file())
            plain = path.suffix.lower() in (".tif", ".tiff")
            found += (
                [(str(own), own.stat().st_size, own.stat().st_ctime_ns) for own in beside] if plain else [uuid.uuid4()]
            )
        found += [layer.features.to_wkb()] if layer.kind != "raster" else []
    return found


def _provenance(spec: Study | TableStudy, files: Files) -> dict[str, Any]:
    study = spec.model_dump(mode="json")
    return {"study": study, "seed": spec.seed, "inputs": files.digests, "libraries": library_versions()}


def _build_table_study(spec: TableStudy, out: Path, data_dir: Path, progress: Callable[[str], None]) -> None:
    files, audit = Files(data_dir), Audit()
    fires = sized.of_table(spec.burned_area, files, audit, spec.seed)
    with drafting(out) as draft, threadpool_limits(1):
        old = manifest_to_replace(out) or {}
        if "forecast" in old or from_elsewhere(old):
            raise InputError(f"{out}: its issued forecasts or added models would be lost. Build into another folder.")
        analysis = build_fire_size(fires, spec.burned_area, spec.seed, False, draft.contents, progress)
        write_table(audit.table(), draft.contents, "audit")
        nowhere = {"causes": [ALL], "parts": [ALL], "zones": [], "notes": audit.notes, "cautions": audit.cautions}
        draft.publish(_provenance(spec, files) | nowhere | {"burned_area": analysis})


def _added_models(
    old: Results, sources: Sources, plan: Plan | None, cells: pd.DataFrame, candidates: list[Candidate]
) -> dict[str, tuple[np.ndarray, dict[str, Any]]]:
    """The models that were added to the results being replaced, which a rebuild must keep."""
    tested = ~sources.calendar.is_train
    needed = sources.known_cells(tested) & (plan.has_weather[tested, None] if plan else False)
    taken = [candidate.name for candidate in candidates] + [STRIKES] * bool(sources.study.lightning)
    same_cells = "occurrence" in old.manifest and has_same_cells(old, sources, cells, ["lat", "lon"])
    return carried_over(old, sources.calendar.dates[tested], needed, sources.study.fires.causes, same_cells, taken)


def _cell_table(sources: Sources, plan: Plan | None) -> pd.DataFrame:
    land, grid = sources.land, sources.land.grid
    cells = {
        "cell": np.arange(len(grid)),
        "lat": grid.lon_lat[1].round(5),
        "lon": grid.lon_lat[0].round(5),
        "zone": land.zones["name"].to_numpy()[land.zone],
        "inside": land.inside,
        "covered": land.covered,
    }
    if sources.weather:
        cells["station_km"] = sources.weather.sites.nearest_km(grid)
    for entry in plan.static[1:] if plan else ():
        cells[f"{entry.name} (layer)" if entry.name in (*cells, "geometry") else entry.name] = entry.values
    return pd.DataFrame(cells)


def _write_inputs(sources: Sources, cells: pd.DataFrame, folder: Path) -> None:
    grid = sources.land.grid
    write_table(gpd.GeoDataFrame(cells, geometry=grid.squares, crs=grid.crs), folder, "cells")

    fires = sources.fires.assign(zone=cells["zone"].to_numpy()[sources.fires["cell"]])
    points = shapely.points(fires["lon"], fires["lat"])
    write_table(gpd.GeoDataFrame(fires, geometry=points, crs=4326), folder, "fires")
    write_table(sources.audit.table(), folder, "audit")
    write_document(grid_drawing(grid), folder, "cell_grid")
    write_document(outline_drawing(sources), folder, "outlines")
