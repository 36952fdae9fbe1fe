"""Issued forecasts. Each is a file that is written once, and never altered."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from firemap.names import TOTALS
from firemap.operations.forecast.input_log import as_day
from firemap.seasons import DAY
from firemap.store.arrays import keep_bits
from firemap.store.results import Results
from firemap.store.stages import Arrays, load
from firemap.store.summaries import ForecastSummary

FOLDER = "issues"
PROBABILITY_BITS = 10  # binary places, which keep a probability to within 0.05%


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

    @classmethod
    def of(cls, current: Results, model: str, days: slice) -> Self:
        probability = np.array([current.probability(model, cause, days) for cause in current.causes])
        model_number = current.models.index(model)
        totals = {name: current.array(f"totals/{name}")[model_number, :, days] for name in TOTALS}
        return cls(
            model=model,
            date=current.dates[days],
            probability=keep_bits(probability, PROBABILITY_BITS),
            cause=np.array(current.array("totals/cause").tolist()),
            zone=np.array(current.array("totals/zone").tolist()),
            **totals,
        )

    @classmethod
    def read(cls, path: Path) -> Self:
        arrays = load(path)
        return cls(model=str(arrays.pop("model")), **arrays)

    def write(self, path: Path) -> None:
        np.savez_compressed(path, allow_pickle=False, **self._as_arrays())

    def says_the_same_as(self, other: Self) -> bool:
        other_arrays = other._as_arrays()
        return all(values.tobytes() == other_arrays[name].tobytes() for name, values in self._as_arrays().items())

    def _as_arrays(self) -> Arrays:
        return {field.name: np.asarray(getattr(self, field.name)) for field in fields(self)}


class IssuedFile(NamedTuple):
    morning: np.datetime64
    revision: int  # from 1
    path: Path


class Revision(NamedTuple):
    """Two forecasts of one morning."""

    before: IssuedForecast
    after: IssuedForecast


def files_in(folder: Path) -> list[IssuedFile]:
    """In order. Each is named MORNING-REVISION.npz."""
    files = []
    for path in (folder / FOLDER).glob("*.npz"):
        morning, _, revision = path.stem.rpartition("-")
        files.append(IssuedFile(as_day(morning), int(revision), path))
    return sorted(files)


def issue(current: Results, summary: ForecastSummary, folder: Path) -> Revision | None:
    """Keep the days from the morning of issue on, unless that morning's last forecast already says the same.

    Returns the revision, if it is one.
    """
    morning = as_day(summary.issued)
    if not summary.last or as_day(summary.last) < morning:
        return None
    start, stop = np.searchsorted(current.dates, [morning, as_day(summary.last) + DAY]).tolist()
    forecast = IssuedForecast.of(current, summary.model, slice(start, stop))
    earlier_files = [file for file in files_in(folder) if file.morning == morning]
    previous = IssuedForecast.read(earlier_files[-1].path) if earlier_files else None
    if previous and previous.says_the_same_as(forecast):
        return None
    (folder / FOLDER).mkdir(exist_ok=True)
    forecast.write(folder / FOLDER / f"{morning}-{len(earlier_files) + 1}.npz")
    return Revision(previous, forecast) if previous else None
