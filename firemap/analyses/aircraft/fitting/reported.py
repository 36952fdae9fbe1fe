"""The targets among the fires that came with forecasts."""

from pathlib import Path

import numpy as np
import pandas as pd

from firemap.inputs.reports import TARGET
from firemap.sources.reading import Record
from firemap.store.tables import write_table

COLUMNS = ["aircraft", "date", "cell", "lat", "lon", "cause", "size_ha"]


def write_reported_targets(record: Record, folder: Path) -> None:
    """A day's targets are known if its fires are, and each of them came in a file that says which aircraft it had."""
    assert record.study.aircraft
    fires = record.fires
    dates = record.calendar.dates
    targets = []
    known_days = []
    for name in record.study.aircraft.types:
        is_target = fires.get(TARGET + name, pd.Series(np.nan, fires.index))
        is_known = record.whole_days & is_target.notna().any()
        is_known[fires["day"][is_target.isna()]] = False
        targets.append(fires[(is_target == 1) & is_known[fires["day"]]].assign(aircraft=name))
        known_days.append(pd.DataFrame({"aircraft": name, "date": dates[is_known]}))
    write_table(pd.concat(targets)[COLUMNS], folder, "targets")
    write_table(pd.concat(known_days), folder, "target_days")
