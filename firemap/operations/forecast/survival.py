"""A rebuild keeps what forecasts were fed and what they issued, or it stops."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.fitting.operational import OperationalModels
from firemap.errors import InputError
from firemap.operations.forecast.input_log import REBUILD, InputLog
from firemap.operations.forecast.period import assemble
from firemap.operations.forecast.storing import store
from firemap.sources.reading import Sources
from firemap.sources.replaced import has_same_cells, results_in
from firemap.store.folder import Draft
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


def _rewritten(old: Results, refit: OperationalModels, name: str) -> pd.Series:
    """The dates for which the study's own file has new or changed rows. There it outranks what was fed in."""
    after = refit.table(name)
    try:
        before = OperationalModels(old).table(name)
    except InputError:
        before = after if old.manifest["inputs"] == refit.results.manifest["inputs"] else after[:0]
    compared = [name for name in after.columns if name in before.columns and name != "row"]
    hashes = (pd.util.hash_pandas_object(rows[compared], index=False) for rows in (after, before))
    return after["date"][~np.isin(*hashes)]


def carry_over(old: Results, draft: Draft, manifest: dict[str, Any]) -> dict[str, Any]:
    """The later days are worked out again with the new models. Nothing is issued."""
    refit, fed = OperationalModels(draft.results(manifest)), InputLog.of(old)
    for name, log in (("fires", fed.fires), ("weather", fed.weather)):
        if len(log) and all(own.occurrence.weather or name == "fires" for own in (old, refit.results)):
            log.loc[log["date"].isin(_rewritten(old, refit, name)), "replaced_in"] = REBUILD
    return store(old, draft, refit, fed, assemble(refit, fed), False, lambda step: None)
