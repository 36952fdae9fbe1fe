"""The targets among the fires that came with forecasts."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from firemap.analyses.aircraft.fitting.reading import by_rule
from firemap.analyses.aircraft.settings import Aircraft
from firemap.errors import InputError
from firemap.inputs.audit import Audit
from firemap.inputs.reports import TARGET
from firemap.sources.reading import Record
from firemap.store.tables import write_table

COLUMNS = ["aircraft", "date", "cell", "lat", "lon", "cause", "size_ha"]


def mark_targets(settings: Aircraft, detail: Callable[[str, str], pd.Series]) -> dict[str, np.ndarray]:
    """For each type of aircraft whose rule names only columns that the file has."""
    marks = {}
    for name, aircraft in settings.types.items():
        if not aircraft.any:
            continue
        setting = f"aircraft.types.{name}.any"
        try:
            columns = {column: detail(column, setting) for column in aircraft.any}
        except InputError:
            continue
        marks[TARGET + name] = by_rule(aircraft.any, columns.__getitem__, setting, Audit()).astype(float)
    return marks


def write_reported_targets(record: Record, folder: Path) -> None:
    """A day's targets are known if its fires are, and each of them came in a file that says which aircraft it had."""
    fires = record.fires
    dates = record.calendar.dates
    targets = []
    known_days = []
    for name in record.study.settings(Aircraft).types:
        is_target = fires.get(TARGET + name, pd.Series(np.nan, fires.index))
        is_known = record.whole_days & is_target.notna().any()
        is_known[fires["day"][is_target.isna()]] = False
        targets.append(fires[(is_target == 1) & is_known[fires["day"]]].assign(aircraft=name))
        known_days.append(pd.DataFrame({"aircraft": name, "date": dates[is_known]}))
    write_table(pd.concat(targets)[COLUMNS], folder, "targets")
    write_table(pd.concat(known_days), folder, "target_days")
