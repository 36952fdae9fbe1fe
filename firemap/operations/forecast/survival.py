"""A rebuild keeps the input log and the issued forecasts, or it stops."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.fitting.operational_models import OperationalModels
from firemap.errors import InputError
from firemap.operations.forecast.input_log import REBUILT, InputLog
from firemap.operations.forecast.period import assemble
from firemap.operations.forecast.storing import store
from firemap.sources.reading import Sources
from firemap.sources.replaced import has_same_cells, results_in
from firemap.store.folder import Draft
from firemap.store.migrations import Manifest
from firemap.store.results import Results
from firemap.weather.checks.verdicts import Verdict


def verdicts(folder: Path) -> list[Verdict]:
    """What users have said of readings to the forecasts in a folder, which holds when those join the study's files."""
    old = results_in(folder)
    return InputLog.of(old).verdicts if old else []


def check(old: Results, sources: Sources, cells: pd.DataFrame) -> None:
    if not sources.study.has_daily_maps:
        problem = "the study has no [occurrence] table"
    elif not has_same_cells(old, sources, cells, ["lat", "lon"]):
        problem = "the cells have changed"
    elif not has_same_cells(old, sources, cells, ["zone"]):
        problem = "the zones have changed"
    elif old.causes != sources.causes:
        problem = "the causes have changed"
    else:
        return
    raise InputError(
        f"its issued forecasts would be lost, because {problem}.",
        file=old.folder,
        setting="--out",
        remedy="Build into another folder.",
    )


def carry_over(old: Results, draft: Draft, manifest: Manifest) -> dict[str, Any]:
    """Work the forecast period out again with the new models, and return its part of the manifest."""
    models = OperationalModels(draft.results(manifest))
    log = InputLog.of(old)
    _give_way_to_study(log.fires, "fires", old, models)
    if old.occurrence.weather and models.results.occurrence.weather:
        _give_way_to_study(log.weather, "weather", old, models)
    period = assemble(models, log)
    return store(old, draft, models, log, period, report=lambda step: None, issuing=False).as_json()


def _give_way_to_study(logged: pd.DataFrame, table: str, old: Results, models: OperationalModels) -> None:
    """On dates for which the study's file has new or changed rows, it outranks what was fed in."""
    if len(logged):
        is_rewritten = logged["date"].isin(_rewritten_dates(table, old, models))
        logged.loc[is_rewritten, "replaced_in"] = REBUILT


def _rewritten_dates(table: str, old: Results, models: OperationalModels) -> pd.Series:
    after = models.table(table)
    try:
        before = OperationalModels(old).table(table)
    except InputError:  # it is damaged, so only the files' digests tell whether anything has changed
        has_same_files = old.manifest["inputs"] == models.results.manifest["inputs"]
        before = after if has_same_files else after.head(0)
    compared = [column for column in after.columns if column in before.columns and column != "row"]
    hashes_after = pd.util.hash_pandas_object(after[compared], index=False)
    hashes_before = pd.util.hash_pandas_object(before[compared], index=False)
    return after["date"][~np.isin(hashes_after, hashes_before)]
