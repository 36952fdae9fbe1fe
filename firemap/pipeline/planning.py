"""All that is read and checked before a build writes anything."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from firemap.analyses.contexts import PlanContext, Report, TableContext
from firemap.analyses.protocol import Analysis, PlannedAlone
from firemap.analyses.registry import ANALYSES
from firemap.errors import InputError
from firemap.sources.reading import read_sources
from firemap.study import Study, TableStudy
from firemap.weather.checks.verdicts import Verdict


def analyses_of(study: Study | TableStudy) -> list[Analysis]:
    return [analysis for analysis in ANALYSES if analysis.key in study.analyses]


def plan_build(
    study: Study,
    path: Path,
    data_dir: Path,
    classifiers: Mapping[str, Any],
    report: Report,
    verdicts: Sequence[Verdict] = (),
) -> PlanContext:
    if classifiers and not study.has_daily_maps:
        raise InputError("classifiers are occurrence models, so the study needs an [occurrence] table.", file=path)
    context = PlanContext(read_sources(study, path, data_dir, verdicts), classifiers)
    report("Measuring the layers")
    try:
        for analysis in analyses_of(study):
            if planned := analysis.plan(context):
                context.planned[analysis.key] = planned
    except InputError as error:
        raise error.within(path) from None
    return context


def plan_table_study(context: TableContext, path: Path) -> PlannedAlone:
    (analysis,) = analyses_of(context.study)
    try:
        return analysis.plan_alone(context)
    except InputError as error:
        raise error.within(path) from None
