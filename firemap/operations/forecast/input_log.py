"""The input log: all the weather, fire reports and strikes that forecasts have been fed, and the record of each run."""

import datetime as dt
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from firemap.errors import InputError
from firemap.inputs.reports import no_reports
from firemap.inputs.weather.rows import MEMBER, completed, values_among
from firemap.store.current import FORECAST
from firemap.store.results import Results
from firemap.store.runs import RUNS, DateRange, Run, read_runs
from firemap.store.summaries import ForecastSummary, StoredVerdict
from firemap.store.tables import write_document, write_table
from firemap.weather.checks.verdicts import Verdict
from firemap.weather.variables import READINGS

RUN_COLUMNS = {"issued": "datetime64[s]", "run": int, "replaced_in": int}
STRIKE_COLUMNS = {"date": "datetime64[s]", "cell": "int32", "key": "uint64"}
# A row's `replaced_in` is the number of the run that corrected it or took it out, counting from 1. Or else:
STANDING = 0
REBUILT = -1  # a rebuilt study's file has taken its date over


def as_day(date: str | dt.date) -> np.datetime64:
    return np.datetime64(date, "D")


def as_weather_log(rows: pd.DataFrame) -> pd.DataFrame:
    """With the columns of `InputLog.weather`, and any further readings."""
    columns = rows.columns.union(["date", "lat", "lon", *READINGS, *RUN_COLUMNS], sort=False)
    rows = rows.reindex(columns=columns)
    numbers = dict.fromkeys(["lat", "lon", *values_among(columns)], float)
    of_run = rows[list(RUN_COLUMNS)].astype(RUN_COLUMNS)
    return completed(rows).astype(numbers).assign(**of_run)


def no_members() -> pd.DataFrame:
    return as_weather_log(pd.DataFrame(columns=[MEMBER])).drop(columns=["run", "replaced_in"])


def no_strikes() -> pd.DataFrame:
    return pd.DataFrame(columns=list(STRIKE_COLUMNS)).astype(STRIKE_COLUMNS)


def as_verdicts(stored: Iterable[StoredVerdict]) -> list[Verdict]:
    return [Verdict(**verdict.model_dump()) for verdict in stored]


@dataclass(frozen=True)
class InputLog:
    """Rows are only ever added. Those of weather and fires name the `run` that brought them.

    Of an ensemble, `weather` has the mean. Only the latest one's `members` are kept, with the morning it was `issued`.
    """

    weather: pd.DataFrame
    fires: pd.DataFrame
    strikes: pd.DataFrame
    runs: list[Run] = field(default_factory=list)
    members: pd.DataFrame = field(default_factory=no_members)

    @classmethod
    def empty(cls) -> Self:
        no_fires = no_reports().assign(run=0, replaced_in=STANDING)
        return cls(as_weather_log(pd.DataFrame()), no_fires, no_strikes())

    @classmethod
    def of(cls, results: Results) -> Self:
        if not results.has(ForecastSummary):
            return cls.empty()
        if results.replay:
            raise InputError(
                "this is a replay, which takes no forecasts.",
                file=results.folder,
                remedy="Use the results that it was made from.",
            )
        members = f"{FORECAST}/fed_members"
        return cls(
            weather=as_weather_log(results.table(f"{FORECAST}/fed_weather")),
            fires=results.table(f"{FORECAST}/fed_fires"),
            strikes=results.table(f"{FORECAST}/fed_strikes").astype(STRIKE_COLUMNS),
            runs=read_runs(results),
            members=results.table(members) if results.has_table(members) else no_members(),
        )

    def write(self, folder: Path) -> None:
        write_table(self.weather, folder, "fed_weather")
        write_table(self.fires, folder, "fed_fires")
        write_table(self.strikes, folder, "fed_strikes")
        if len(self.members):
            write_table(self.members, folder, "fed_members")
        write_document([run.as_json() for run in self.runs], folder, RUNS)

    @property
    def last_run(self) -> Run:
        return self.runs[-1]

    @property
    def next_run_number(self) -> int:
        return len(self.runs) + 1

    @property
    def issued(self) -> np.datetime64:
        """The last run's morning. What was fed in for a later morning, by a slip or a replay, does not count yet."""
        return self.last_run.morning

    @property
    def weather_so_far(self) -> pd.DataFrame:
        """Without the rows of later mornings."""
        if not self.runs:
            return self.weather
        return self.weather[self.weather["issued"] <= self.issued]

    def ranges(self, of_run: Callable[[Run], list[DateRange]]) -> list[DateRange]:
        """One kind of range, from every run but those of later mornings."""
        return [span for run in self.runs if run.morning <= self.issued for span in of_run(run)]

    @property
    def verdicts(self) -> list[Verdict]:
        """On readings, in the order in which they were given."""
        return as_verdicts(verdict for run in self.runs for verdict in run.verdicts)
