"""All that forecasts have been fed, as it is stored."""

import datetime as dt
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from firemap.inputs.reports import as_reports, no_reports
from firemap.inputs.weather.rows import completed, values_among
from firemap.store.current import FORECAST
from firemap.store.results import Results
from firemap.store.tables import write_document, write_table
from firemap.weather.checks.verdicts import Verdict
from firemap.weather.variables import READINGS

RUN_COLUMNS = {"issued": "datetime64[s]", "run": int, "replaced_in": int}
STRIKE_COLUMNS = {"date": "datetime64[s]", "cell": "int32", "key": "uint64"}
REBUILD = -1  # in `replaced_in`: a rebuilt study's own file now has that date


def day(date: str | dt.date) -> np.datetime64:
    return np.datetime64(date, "D")


def as_log(rows: pd.DataFrame) -> pd.DataFrame:
    """With the columns of `Fed.weather`, and any further readings."""
    rows = rows.reindex(columns=rows.columns.union(["date", "lat", "lon", *READINGS, *RUN_COLUMNS], sort=False))
    kinds = dict.fromkeys(["lat", "lon", *values_among(rows.columns)], float)
    return completed(rows).astype(kinds).assign(**rows[list(RUN_COLUMNS)].astype(RUN_COLUMNS))


@dataclass(frozen=True)
class InputLog:
    """Rows are only ever added. A fire that a later run corrected or took out has that run in `replaced_in`."""

    weather: pd.DataFrame
    fires: pd.DataFrame
    strikes: pd.DataFrame
    runs: list[dict[str, Any]] = field(default_factory=list)

    @classmethod
    def of(cls, results: Results) -> Self:
        strikes = pd.DataFrame(columns=list(STRIKE_COLUMNS)).astype(STRIKE_COLUMNS)
        if FORECAST not in results.manifest:
            return cls(as_log(pd.DataFrame()), no_reports().assign(run=0, replaced_in=0), strikes)
        weather, fires = (results.table(f"{FORECAST}/fed_{name}") for name in ("weather", "fires"))
        runs = results.document(f"{FORECAST}/runs")
        if any(run.get("strikes") for run in runs):
            strikes = results.table(f"{FORECAST}/fed_strikes").astype(STRIKE_COLUMNS)
        return cls(as_log(weather), as_reports(fires), strikes, runs)

    def write(self, folder: Path) -> None:
        write_table(self.weather, folder, "fed_weather")
        write_table(self.fires, folder, "fed_fires")
        write_table(self.strikes, folder, "fed_strikes")
        write_document(self.runs, folder, "runs")

    @property
    def issued(self) -> np.datetime64:
        return day(self.runs[-1]["issued"])

    @property
    def verdicts(self) -> list[Verdict]:
        """On readings, in the order in which they were given."""
        return [Verdict(**verdict) for run in self.runs for verdict in run.get("verdicts", ())]

    def ranges(self, name: str) -> list[list[str]]:
        """The dates of every run's `covered`, `vouched` or `replaced` fires, `strikes`, or `allowed_gaps`."""
        return [dates for run in self.runs if day(run["issued"]) <= self.issued for dates in run.get(name, ())]

    def within(self, name: str, dates: np.ndarray) -> np.ndarray:
        inside = [(dates >= day(first)) & (dates <= day(last)) for first, last in self.ranges(name)]
        return np.any([np.zeros(len(dates), bool), *inside], axis=0)
