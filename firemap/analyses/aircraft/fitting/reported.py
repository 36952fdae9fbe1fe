"""The targets among the fires that came with forecasts."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from firemap.analyses.aircraft.fitting.reading import match_rule
from firemap.analyses.aircraft.results.stored import TARGET_COLUMNS
from firemap.analyses.aircraft.settings import Aircraft
from firemap.errors import InputError
from firemap.inputs.reports import TARGET
from firemap.sources.reading import Record
from firemap.store.tables import write_table


def mark_targets(settings: Aircraft, detail: Callable[[str, str], pd.Series]) -> dict[str, np.ndarray]:
    """1 or 0 for each fire, for each type of aircraft whose rule names only columns that the file has."""
    marks = {}
    for name, aircraft in settings.types.items():
        if not aircraft.any:
            continue
        setting = f"aircraft.types.{name}.any"
        try:
            columns = {column: detail(column, setting) for column in aircraft.any}
        except InputError:
            continue
        marks[TARGET + name] = match_rule(aircraft.any, columns, setting).is_match.astype(float)
    return marks


def write_reported_targets(record: Record, folder: Path) -> None:
    """A day's targets are known if its fires are, and each of them came in a file that says which aircraft it had."""
    fires = record.fires
    targets = []
    known_days = []
    for name in record.study.settings(Aircraft).types:
        marks = fires.get(TARGET + name, pd.Series(np.nan, fires.index))
        is_known = record.whole_days & marks.notna().any()
        is_known[fires["day"][marks.isna()]] = False
        targets.append(fires[(marks == 1) & is_known[fires["day"]]].assign(aircraft=name))
        known_days.append(pd.DataFrame({"aircraft": name, "date": record.calendar.dates[is_known]}))
    write_table(pd.concat(targets)[TARGET_COLUMNS], folder, "targets")
    write_table(pd.concat(known_days), folder, "target_days")
