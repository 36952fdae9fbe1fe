"""All that forecasts have been fed, as it is stored."""

import datetime as dt
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from firemap.inputs.reports import no_reports
from firemap.names import READINGS
from firemap.store.current import FORECAST
from firemap.store.results import Results
from firemap.store.tables import write_document, write_table

WEATHER_COLUMNS = {
    "date": "datetime64[s]",
    **dict.fromkeys(("lat", "lon", *READINGS), float),
    "station": str,
    "issued": "datetime64[s]",
    "run": int,
    "replaced_in": int,
}
REBUILD = -1  # in `replaced_in`: a rebuilt study's own file now has that date


def day(date: str | dt.date) -> np.datetime64:
    return np.datetime64(date, "D")


@dataclass(frozen=True)
class Fed:
    """Rows are only ever added. A fire that a later run corrected or took out has that run in `replaced_in`."""

    weather: pd.DataFrame
    fires: pd.DataFrame
    runs: list[dict[str, Any]] = field(default_factory=list)

    @classmethod
    def of(cls, results: Results) -> Self:
        if FORECAST not in results.manifest:
            weather = pd.DataFrame({name: pd.Series(dtype=kind) for name, kind in WEATHER_COLUMNS.items()})
            return cls(weather, no_reports().assign(run=0, replaced_in=0))
        weather, fires = (results.table(f"{FORECAST}/fed_{name}") for name in ("weather", "fires"))
        return cls(weather, fires, results.document(f"{FORECAST}/runs"))

    def write(self, folder: Path) -> None:
        write_table(self.weather, folder, "fed_weather")
        write_table(self.fires, folder, "fed_fires")
        write_document(self.runs, folder, "runs")

    @property
    def issued(self) -> np.datetime64:
        return day(self.runs[-1]["issued"])

    def ranges(self, name: str) -> list[list[str]]:
        """The first and last dates of every run's `covered`, `vouched` or `replaced` fires, or `allowed_gaps`."""
        return [dates for run in self.runs if day(run["issued"]) <= self.issued for dates in run[name]]

    def within(self, name: str, dates: np.ndarray) -> np.ndarray:
        inside = [(dates >= day(first)) & (dates <= day(last)) for first, last in self.ranges(name)]
        return np.any([np.zeros(len(dates), bool), *inside], axis=0)
