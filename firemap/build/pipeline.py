"""From a study file to a results folder."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import geopandas as gpd
import numpy as np
import shapely
from threadpoolctl import threadpool_limits

from firemap.build.drawing import grid_drawing, outline_drawing
from firemap.build.evidence import weigh_layers, write_evidence
from firemap.build.occurrence import build_occurrence, model_names
from firemap.build.predictors import Plan, plan_predictors
from firemap.build.sources import Sources, read_sources
from firemap.build.stages import Stages, library_versions
from firemap.errors import InputError
from firemap.store.folder import STAGES, check_destination, drafting
from firemap.store.tables import write_document, write_table
from firemap.study import load_study


def build(path: Path, out: Path, data_dir: Path, progress: Callable[[str], None]) -> None:
    spec = load_study(path)
    check_destination(out)
    progress("Reading the inputs")
    sources = read_sources(spec, path, data_dir)
    progress("Measuring the layers")
    try:
        if spec.occurrence:
            model_names(spec.occurrence)
        plan = plan_predictors(sources, spec.occurrence) if spec.occurrence else None
        evidence = weigh_layers(sources, spec.susceptibility) if spec.susceptibility else None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None

    # The fits run side by side on threads of their own, and one BLAS thread makes results repeatable.
    with drafting(out) as draft, threadpool_limits(1):
        stages = Stages(out / STAGES)
        manifest: dict[str, Any] = {
            "study": spec.model_dump(mode="json"),
            "seed": spec.seed,
            "inputs": sources.digests,
            "libraries": library_versions(),
            "crs": sources.land.grid.crs.to_string(),
            "causes": sources.causes,
            "parts": sources.parts,
            "zones": list(sources.land.zones["name"]),
        }
        if spec.occurrence and plan:
            manifest["occurrence"] = build_occurrence(sources, spec.occurrence, plan, draft.contents, stages, progress)
        if spec.susceptibility and evidence:
            manifest["susceptibility"] = write_evidence(evidence, spec.susceptibility, draft.contents)
        progress("Storing the results")
        _write_inputs(sources, plan, draft.contents)
        draft.publish(manifest | {"notes": sources.audit.notes})
        stages.discard_unused()


def _write_inputs(sources: Sources, plan: Plan | None, folder: Path) -> None:
    land, grid = sources.land, sources.land.grid
    zone = land.zones["name"].to_numpy()[land.zone]
    cells = {
        "cell": np.arange(len(grid)),
        "lat": grid.lon_lat[1].round(5),
        "lon": grid.lon_lat[0].round(5),
        "zone": zone,
        "inside": land.inside,
        "covered": land.covered,
    }
    if sources.weather:
        cells["station_km"] = sources.weather.sites.nearest_km(grid)
    for name, values in plan.static.items() if plan else ():
        cells[f"{name} (layer)" if name in (*cells, "geometry") else name] = values
    write_table(gpd.GeoDataFrame(cells, geometry=grid.squares, crs=grid.crs), folder, "cells")

    fires = sources.fires.assign(zone=zone[sources.fires["cell"]])
    points = shapely.points(fires["lon"], fires["lat"])
    write_table(gpd.GeoDataFrame(fires, geometry=points, crs=4326), folder, "fires")
    write_table(sources.audit.table(), folder, "audit")
    write_document(grid_drawing(grid), folder, "cell_grid")
    write_document(outline_drawing(sources), folder, "outlines")
