"""A fitted model, and the fires that models learn from."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import xarray as xr

from firemap.analyses.occurrence.fitting.candidates import Candidate
from firemap.analyses.occurrence.fitting.predictors import Predictors
from firemap.analyses.occurrence.models.calibration import calibrate
from firemap.analyses.occurrence.models.dataset import FOLDS, narrowed
from firemap.numerics.outcomes import UNKNOWN
from firemap.sources.reading import Record
from firemap.store.stages import Arrays, digest, load

PROBABILITY_LIMITS = (1e-9, 0.999)
NO_WEATHER = ("constant", "climatology")


def fire_counts(record: Record, cause: str, days: slice, when_reported: bool = False) -> np.ndarray:
    """Fires as days x cells, UNKNOWN where the records do not reach."""
    fires, calendar = record.fires[record.fires["cause"] == cause], record.calendar
    day = started = fires["day"].to_numpy()
    if when_reported and "reported" in fires:
        reported = fires["reported"].fillna(fires["date"]).to_numpy("datetime64[D]")
        day = np.searchsorted(calendar.dates, reported, side="right") - 1
        day[calendar.is_train[day] & ~calendar.is_train[started]] = -1  # no test fire may enter training
    chosen = (day >= days.start) & (day < days.stop)
    counts = np.zeros((days.stop - days.start, len(record.land.grid)), np.int16)
    np.add.at(counts, (day[chosen] - days.start, fires["cell"].to_numpy()[chosen]), 1)
    counts[~record.known_cells(days)] = UNKNOWN
    return counts


@dataclass(frozen=True)
class Fitted:
    candidate: Candidate
    predictors: Predictors
    whole: Arrays
    folds: list[Arrays] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    seasons: list[int] = field(default_factory=list)  # that it learned from
    # Outputs that are costly are made once for each season: in a stage file, or else in memory.
    outputs: dict[int, Path | np.ndarray] = field(default_factory=dict)
    calibration: Arrays = field(default_factory=dict)
    findings: Arrays = field(default_factory=dict)
    training_loss: float = np.nan  # the log score, out of fold

    def output(self, season: int) -> np.ndarray:
        """Before calibration. A training day is predicted by the fit that did not see it."""
        if (kept := self.outputs.get(season)) is not None:
            return self.staged(season, "output") if isinstance(kept, Path) else kept
        cube, predict = self.cube(season), self.candidate.model.predict
        if season not in self.seasons:
            return predict(self.whole, cube).astype(np.float32)
        fold = cube["block"].values % FOLDS
        output = np.empty((cube.sizes["date"], cube.sizes["cell"]), np.float32)
        for number in np.unique(fold):
            held_out = cube if (fold == number).all() else cube.isel(date=fold == number)
            output[fold == number] = predict(self.folds[number], held_out)
        return output

    def cube(self, season: int, lazy: bool = False) -> xr.Dataset:
        plan, takes_all = self.predictors.plan, self.candidate.settings.get("predictors") == "all"
        names = plan.weather if takes_all else plan.weather[: plan.gam_weather]
        return view(
            self.predictors.cube(season, [] if self.candidate.kind in NO_WEATHER else names, lazy), self.candidate
        )

    def staged(self, season: int, name: str) -> np.ndarray:
        path = self.outputs[season]
        assert isinstance(path, Path)
        return load(path, [name])[name]

    def probability(self, output: np.ndarray) -> np.ndarray:
        return calibrate(self.calibration, output).clip(*PROBABILITY_LIMITS)


def view(cube: xr.Dataset, candidate: Candidate) -> xr.Dataset:
    return cube if candidate.settings.get("predictors") == "all" else narrowed(cube)


def cube_digest(cube: xr.Dataset) -> str:
    """The weather is known by the name of its stage, and need not be read."""
    return digest({name: values.values for name, values in cube.variables.items() if name != "weather"}, cube.attrs)
