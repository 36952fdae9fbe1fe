"""What a study's files hold, and about what its build will take."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from firemap.analyses.contexts import TableContext
from firemap.inputs.audit import Audit
from firemap.inputs.files import Files
from firemap.operations.briefing.logo import read_logo
from firemap.pipeline.planning import plan_build, plan_table_study
from firemap.study import Study, TableStudy, load_study
from firemap.threads import CORES

# From builds of the examples on two cores
READING_SECONDS = 8
WEATHER_SECONDS = 0.03  # for a variable on a million cell-days
LIBRARIES_GIGABYTES = 0.9
TABLE_STUDY_GIGABYTES = 0.5
SERIAL_SHARE = 0.4  # of the work, which more cores do not speed up


@dataclass(frozen=True)
class Check:
    audit: pd.DataFrame
    notes: list[str]
    summary: str
    seconds: float
    gigabytes: float


def check(path: Path, data_dir: Path) -> Check:
    study = load_study(path)
    if isinstance(study, TableStudy):
        return _check_table_study(study, path, data_dir)
    return _check_region(study, path, data_dir)


def _check_table_study(study: TableStudy, path: Path, data_dir: Path) -> Check:
    audit = Audit()
    planned = plan_table_study(TableContext(study, Files(data_dir), audit, lambda step: None), path)
    return Check(audit.table(), audit.notes, planned.description, planned.cost().seconds, TABLE_STUDY_GIGABYTES)


def _check_region(study: Study, path: Path, data_dir: Path) -> Check:
    context = plan_build(study, path, data_dir, {}, lambda step: None)
    sources = context.sources
    read_logo(study.briefing.logo, sources.files)
    variables = sources.weather.variables if sources.weather else []
    summary = (
        f"{len(sources.land.grid):,} cells and {len(sources.calendar.dates):,} days, with {context.training_fires:,} "
        f"fires to train on and {len(sources.fires) - context.training_fires:,} to test on. "
        f"Weather: {', '.join(variables) or 'none'}."
    )
    costs = [planned.cost() for planned in context.planned.values()]
    on_two_cores = WEATHER_SECONDS * len(variables) * context.million_cell_days + sum(cost.seconds for cost in costs)
    seconds = READING_SECONDS + on_two_cores * (SERIAL_SHARE + (1 - SERIAL_SHARE) * 2 / CORES)
    gigabytes = LIBRARIES_GIGABYTES + sum(cost.gigabytes for cost in costs)
    return Check(sources.audit.table(), sources.audit.notes, summary, seconds, gigabytes)
