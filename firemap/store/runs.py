"""The record of each run of `firemap forecast`, as `forecast/runs.json` holds it. Dates are written as YYYY-MM-DD."""

from typing import NamedTuple, Self

import numpy as np

from firemap.store.current import FORECAST
from firemap.store.issues import Issue, model_issue_of, model_issues_of
from firemap.store.results import Results
from firemap.store.summaries import Stored, StoredVerdict

RUNS = "runs"


class DateRange(NamedTuple):
    """Both ends are included."""

    first: str
    last: str

    @classmethod
    def of(cls, first: np.datetime64, last: np.datetime64) -> Self:
        return cls(str(first), str(last))

    @property
    def first_day(self) -> np.datetime64:
        return np.datetime64(self.first, "D")

    @property
    def last_day(self) -> np.datetime64:
        return np.datetime64(self.last, "D")

    @property
    def days(self) -> np.ndarray:
        return np.arange(self.first_day, self.last_day + 1)


def in_ranges(dates: np.ndarray, ranges: list[DateRange]) -> np.ndarray:
    """
    >>> in_ranges(DateRange("2021-05-01", "2021-05-03").days, [DateRange("2021-05-02", "2021-05-09")]).tolist()
    [False, True, True]
    """
    inside = np.zeros(len(dates), bool)
    for span in ranges:
        inside |= (dates >= span.first_day) & (dates <= span.last_day)
    return inside


class RowsLeftOut(NamedTuple):
    """A line of a run's audit."""

    source: str
    outcome: str
    reason: str
    rows: int
    examples: str


class Run(Stored):
    issued: str  # its morning
    fires_through: str  # the last day through which it takes the fire reports to be complete
    covered: list[DateRange]  # from its file's first fire to its last
    vouched: list[DateRange]  # the past days among `replaced`, on which no fire means none
    replaced: list[DateRange]  # as --replace gave them
    strikes: list[DateRange]  # the days whose strikes its file is taken to tell
    strikes_covered: list[DateRange]  # from that file's first strike to its last
    in_real_time: bool  # whether it ran within a day of its morning, and so was no replay
    allowed_gaps: list[DateRange]  # in the weather, by --allow-gaps
    inputs: dict[str, str]  # each file's SHA-256
    weather_files: list[str]  # the SHA-256 of each, in the order given
    weather_notes: list[str]  # on files that were in another unit than the study's
    verdicts: list[StoredVerdict]
    signature: str  # a digest of its morning, files and options, by which a repeat is known
    audit: list[RowsLeftOut]
    notes: list[str]  # on the fires that it added or changed

    @property
    def morning(self) -> np.datetime64:
        return np.datetime64(self.issued, "D")


def read_runs(results: Results) -> list[Run]:
    """In the order in which they were made."""
    return [Run.model_validate(run) for run in results.document(f"{FORECAST}/{RUNS}")]


def run_that_issued(results: Results, runs: list[Run], issue: Issue) -> int:
    """Its number, from 1. A forecaster's revision has the run of the model's revision that it was made on.

    A run that changes nothing issues no revision. So a morning's nth run is the one that issued the model's nth
    revision or an earlier one, and its last run says the same as the model's last revision.
    """
    numbers = [number for number, run in enumerate(runs, start=1) if run.morning == issue.morning]
    by_model = [other for other in model_issues_of(results) if other.morning == issue.morning]
    position = by_model.index(model_issue_of(results, issue))
    return numbers[-1] if position == len(by_model) - 1 else numbers[position]
