"""Issued forecasts. Each of the model's is a file that is written once. A forecaster's revisions are in the log."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from firemap.store.change_log import PART, read_change_log
from firemap.store.current import FORECAST
from firemap.store.results import Results

FOLDER = "issues"
PROBABILITY_BITS = 10  # binary places, which keep a probability to within 0.05%
PART_SEPARATOR = "."  # between the name of a part and the names of its arrays

Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class IssuedForecast:
    """The days from a morning of issue on. The totals are in fires, as `cause` x `date` x `zone`."""

    model: str
    date: np.ndarray
    probability: np.ndarray  # the causes that have models x days x cells
    cause: np.ndarray  # all causes together come first
    zone: np.ndarray  # the whole region comes first
    expected: np.ndarray
    low: np.ndarray
    high: np.ndarray
    dispersion: np.ndarray
    parts: dict[str, Arrays] = field(default_factory=dict)  # what else was issued, such as each analysis's, by its key

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        main: Arrays = {}
        parts: dict[str, Arrays] = {}
        for name, values in arrays.items():
            part, separator, name_in_part = name.partition(PART_SEPARATOR)
            if separator:
                parts.setdefault(part, {})[name_in_part] = values
            else:
                main[name] = values
        return cls(model=str(main.pop("model")), parts=parts, **main)

    def as_arrays(self) -> Arrays:
        arrays = {entry.name: np.asarray(getattr(self, entry.name)) for entry in fields(self) if entry.name != "parts"}
        for part, of_part in self.parts.items():
            arrays |= {f"{part}{PART_SEPARATOR}{name}": values for name, values in of_part.items()}
        return arrays

    def write(self, path: Path) -> None:
        np.savez_compressed(path, allow_pickle=False, **self.as_arrays())

    def says_the_same_as(self, other: Self) -> bool:
        ours = {name: values.tobytes() for name, values in self.as_arrays().items()}
        theirs = {name: values.tobytes() for name, values in other.as_arrays().items()}
        return ours == theirs


class Issue(NamedTuple):
    """One revision of a morning's forecast."""

    morning: np.datetime64
    revision: int  # from 1

    @property
    def stem(self) -> str:
        return f"{self.morning}-{self.revision}"

    @classmethod
    def named(cls, stem: str) -> Self:
        morning, _, revision = stem.rpartition("-")
        return cls(np.datetime64(morning, "D"), int(revision))


def model_issues_of(results: Results) -> list[Issue]:
    """The revisions that the model made, in order. These are the ones to score it by."""
    return sorted(Issue.named(Path(name).stem) for name in results.built.files_in(f"{FORECAST}/{FOLDER}"))


def issues_of(results: Results) -> list[Issue]:
    """Every revision, whether the model or a forecaster made it, in order."""
    entries = read_change_log(results.built).entries
    by_forecasters = [Issue(np.datetime64(entry.issued, "D"), entry.revision) for entry in entries]
    return sorted(model_issues_of(results) + by_forecasters)


def model_issue_of(results: Results, issue: Issue) -> Issue:
    """The revision that holds this one's figures: itself, unless a forecaster made it."""
    by_forecasters = read_change_log(results.built).revisions_of(issue.morning)
    revision = issue.revision
    while revision in by_forecasters:
        revision -= 1
    return Issue(issue.morning, revision)


def read_issue(results: Results, issue: Issue) -> IssuedForecast:
    """The model's figures. What forecasters had written by then is one of its parts."""
    arrays = results.built.arrays(f"{FORECAST}/{FOLDER}/{model_issue_of(results, issue).stem}")
    forecast = IssuedForecast.from_arrays(arrays)
    log = read_change_log(results.built).bearing_on(issue.morning, issue.revision)
    if not log.entries:
        return forecast
    return replace(forecast, parts=forecast.parts | {PART: log.as_part()})
