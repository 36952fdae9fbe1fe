"""From a study file to a results folder: plan each analysis, then build it."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import dask
from threadpoolctl import threadpool_limits

from firemap.analyses.contexts import BuildContext, PlanContext, Report, TableContext
from firemap.errors import InputError
from firemap.geography.builtin_layers import credit_line
from firemap.inputs.audit import Audit
from firemap.inputs.files import Files
from firemap.names import ALL, STATIONS
from firemap.operations.briefing.logo import read_logo, write_logo
from firemap.operations.forecast import survival
from firemap.pipeline import shared_tables
from firemap.pipeline.cluster import connected
from firemap.pipeline.planning import analyses_of, plan_build, plan_table_study
from firemap.sources.replaced import results_in
from firemap.sources.season_weather import SeasonWeather
from firemap.sources.stations import write_stations
from firemap.store.folder import STAGES, check_destination, drafting
from firemap.store.results import Results
from firemap.store.stages import Stages, library_versions
from firemap.store.summaries import ForecastSummary
from firemap.store.tables import write_table
from firemap.study import Study, TableStudy, load_study


def build(
    path: Path, out: Path, data_dir: Path, classifiers: Mapping[str, Any], report: Report, scheduler: str | None = None
) -> None:
    study = load_study(path)
    check_destination(out)
    report("Reading the inputs")
    if isinstance(study, TableStudy):
        _build_table_study(TableContext(study, Files(data_dir), Audit(), report), path, out)
        return
    plans = plan_build(study, path, data_dir, classifiers, report, survival.verdicts(out))
    sources = plans.sources
    logo = read_logo(study.briefing.logo, sources.files)

    # The fits run side by side on threads of their own, and one BLAS thread makes results repeatable.
    with (
        drafting(out) as draft,
        threadpool_limits(1),
        dask.config.set(scheduler="synchronous"),
        connected(scheduler, out.absolute() / STAGES, report) as cluster,
    ):
        stages = Stages(out / STAGES, cluster)
        manifest = _provenance(study, sources.files) | {
            "crs": sources.land.grid.crs.to_string(),
            "causes": sources.causes,
            "parts": sources.parts,
            "zones": sources.land.zone_names,
        }
        if sources.files.places:
            manifest["data_dir"] = _path_from(out, data_dir)
        cells = shared_tables.cell_table(sources, plans.planned.values())
        context = BuildContext(sources, SeasonWeather(sources, stages, report), cells, draft, manifest, stages, report)
        write_logo(logo, draft.contents)
        _build_analyses(plans, context, results_in(out))
        draft.publish(manifest | {"notes": sources.audit.notes, "cautions": sources.audit.cautions})
        stages.discard_unused()


def _build_analyses(plans: PlanContext, context: BuildContext, replaced: Results | None) -> None:
    """Fill in the context's draft and manifest."""
    sources = context.sources
    manifest = context.manifest
    if replaced:
        if not sources.study.has_daily_maps:
            _require_nothing_to_keep(replaced)
        for planned in plans.planned.values():
            planned.keep_from(replaced, context)
        if replaced.has_input_log:
            survival.check(replaced, sources, context.cells)

    shared_tables.write(sources, context.cells, context.contents)
    for analysis in sorted(analyses_of(sources.study), key=lambda analysis: not analysis.builds_first):
        if analysis.key in plans.planned:
            manifest[analysis.key] = plans.planned[analysis.key].build(context).as_json()

    context.report("Storing the results")
    write_table(sources.audit.table(), context.contents, "audit")
    if write_stations(context.weather, context.stages, context.contents):
        manifest[STATIONS] = True
    if replaced and replaced.has_input_log:
        context.report("Carrying the forecasts over")
        manifest[ForecastSummary.key] = survival.carry_over(replaced, context.draft, manifest)
    for planned in plans.planned.values():
        if summary := planned.finish(context):
            manifest[summary.key] = summary.as_json()


def _build_table_study(context: TableContext, path: Path, out: Path) -> None:
    planned = plan_table_study(context, path)
    with drafting(out) as draft, threadpool_limits(1):
        if replaced := results_in(out):
            _require_nothing_to_keep(replaced)
        summary = planned.build(draft.contents)
        write_table(context.audit.table(), draft.contents, "audit")
        manifest = _provenance(context.study, context.files) | {
            "causes": [ALL],
            "parts": [ALL],
            "zones": [],
            "notes": context.audit.notes,
            "cautions": context.audit.cautions,
            summary.key: summary.as_json(),
        }
        draft.publish(manifest)


def _require_nothing_to_keep(replaced: Results) -> None:
    """For a study with no daily maps, which can take over neither forecasts nor models."""
    if replaced.has_input_log or (replaced.has_daily_maps and replaced.occurrence.from_elsewhere):
        raise InputError(
            "its issued forecasts or added models would be lost, because the study has no [occurrence] table.",
            file=replaced.folder,
            remedy="Build into another folder.",
        )


def _path_from(folder: Path, target: Path) -> str | None:
    """Relative, so that the two can move together and the results say nothing of the computer that built them."""
    try:
        return Path(os.path.relpath(target.resolve(), folder.resolve())).as_posix()
    except ValueError:  # another drive
        return None


def _provenance(study: Study | TableStudy, files: Files) -> dict[str, Any]:
    tables = study.as_json()
    if isinstance(study, Study):
        tables["credit"] = credit_line(study)
    return {"study": tables, "seed": study.seed, "inputs": files.digests, "libraries": library_versions()}
