"""The occurrence model that also knows the observed lightning: the default model, corrected."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.fitting.fires import fire_counts
from firemap.analyses.occurrence.fitting.fitted import PROBABILITY_LIMITS, Fitted
from firemap.analyses.occurrence.models import strikes as correction
from firemap.analyses.occurrence.models.dataset import FOLDS, NO_FOLD
from firemap.errors import InputError
from firemap.inputs.strikes import read_strikes
from firemap.names import REGION, STRIKES
from firemap.numerics.boosting import BoostedTrees
from firemap.numerics.outcomes import UNKNOWN
from firemap.seasons import Calendar
from firemap.sources.known.records import blank_holes
from firemap.sources.reading import Sources
from firemap.store.stages import Arrays, Stages
from firemap.threads import in_parallel

FEWEST_FIRES = 50
SHARE_WITH_OLD_STRIKES = 0.5  # of the rows learned from; the rest see their own day's strikes
CELL_DAYS_AT_ONCE = 200_000
LAST_FIT = -1  # the trees that saw all training seasons


@dataclass(frozen=True)
class Strikes:
    table: pd.DataFrame
    known: np.ndarray  # for each day of the calendar: whether its strikes are all on record


def strikes_by_day(table: pd.DataFrame, calendar: Calendar) -> np.ndarray:
    """As days x 1: one network sees the whole region, so zones are not judged apart."""
    day = calendar.locate(table["date"].to_numpy())
    return np.bincount(day[day >= 0], minlength=len(calendar.dates))[:, None]


def study_strikes(sources: Sources) -> Strikes:
    """A season without any strike is unknown, as are long silences and the days beyond the first and the last."""
    study = sources.study
    calendar = sources.calendar
    assert study.lightning
    table = read_strikes(study.lightning, sources.files, sources.land.grid.locate, sources.audit, study.timezone)
    counts = strikes_by_day(table, calendar)
    known = np.isin(calendar.season, calendar.season[counts.any(axis=1)])
    known &= pd.Series(calendar.dates).between(table["date"].min(), table["date"].max()).to_numpy()
    conditions = sources.conditions.mean(axis=1, keepdims=True)
    for hole in blank_holes(known[:, None], counts, conditions, calendar):
        sources.audit.notes.append(f"{hole.describe('strike', calendar, [REGION])}, so those days are unknown.")

    _check_enough_fires(sources, known)
    unknown_seasons = sorted(set(calendar.used) - set(calendar.season[known].tolist()))
    if unknown_seasons:
        listed = ", ".join(map(str, unknown_seasons))
        sources.audit.notes.append(f"No strike is on record in {listed}, so those are unknown.")
    return Strikes(table, known)


def _check_enough_fires(sources: Sources, known: np.ndarray) -> None:
    cause = sources.study.lightning_cause
    fire_days = sources.fires["day"][sources.fires["cause"] == cause]
    fires = int((known & sources.calendar.is_train)[fire_days].sum())
    if fires < FEWEST_FIRES:
        found = f"{fires} {cause} fires lie in training seasons that have strikes on record"
        remedy = "Give strikes for the training seasons, or remove that table."
        raise InputError(
            f"{found}, and it takes {FEWEST_FIRES}.",
            setting="lightning.path",
            action="Check",
            remedy=remedy,
            wording=f"{found}, and [lightning] takes {FEWEST_FIRES}. {remedy}",
        )


def _ages(known: np.ndarray) -> np.ndarray:
    """For a season's days: the days since the last whose strikes are known."""
    day = np.arange(len(known))
    too_long_ago = -correction.OLDEST_AGE - 1
    return day - np.maximum.accumulate(np.where(known, day, too_long_ago))


class _Sample(NamedTuple):
    predictors: np.ndarray  # predictors x rows
    fire: np.ndarray
    sampling_chance: np.ndarray
    fold: np.ndarray


@dataclass(frozen=True)
class _Season:
    base: Fitted
    strikes: Strikes
    season: int

    @property
    def days(self) -> slice:
        return self.base.predictors.sources.calendar.span(self.season)

    @cached_property
    def inputs(self) -> correction.StrikeInputs:
        record = self.base.predictors.sources
        lowest_probability, _ = PROBABILITY_LIMITS
        probability = np.nan_to_num(self.base.maps(self.season), nan=lowest_probability)

        table = self.strikes.table
        day = record.calendar.locate(table["date"].to_numpy()) - self.days.start
        in_season = (day >= 0) & (day < len(probability))
        counts = np.zeros(probability.shape, np.float32)
        np.add.at(counts, (day[in_season], table["cell"][in_season]), 1)
        in_cell, around = correction.memories(counts, record.land.grid.mask)

        names = [name for name in correction.WEATHER if record.weather and name in record.weather.variables]
        weather = list(self.base.predictors.weather.fields(self.season, names).values())
        return correction.StrikeInputs(probability, in_cell, around, weather)

    def sample(self, cause: str, seed: int, most_rows: float) -> _Sample:
        plan = self.base.predictors.plan
        random = np.random.default_rng([seed, self.season])
        counts = fire_counts(self.base.predictors.sources, cause, self.days)
        is_usable = (counts != UNKNOWN) & (self.strikes.known & plan.has_weather)[self.days, None]
        weight = np.where(is_usable, self.inputs.sampling_weight(), 0)
        rows_wanted = min(correction.QUIET_ROWS_A_FIRE * self.inputs.base_probability[is_usable].sum(), most_rows)
        chance = (weight * rows_wanted / (weight.sum() or 1)).clip(max=1)
        is_drawn = random.random(chance.shape) < chance
        day, cell = np.nonzero(is_usable & ((counts > 0) | is_drawn))

        old_age = random.integers(1, correction.OLDEST_AGE + 1, len(day))
        age = np.where(random.random(len(day)) < SHARE_WITH_OLD_STRIKES, old_age, 0)
        fold = plan.blocks[self.days][day] % FOLDS
        return _Sample(self.inputs.predictors(day, cell, age), counts[day, cell] > 0, chance[day, cell], fold)

    def predict(self, fits: list[Arrays], fit_of_day: np.ndarray) -> Arrays:
        """A day whose last known strikes are too old keeps the base model's probabilities."""
        output = self.inputs.base_probability.copy()
        age = _ages(self.strikes.known[self.days])
        has_strikes = np.count_nonzero(self.inputs.in_cell.today, axis=1) > 0
        for number in np.unique(fit_of_day):
            trees = BoostedTrees.from_arrays(fits[number])
            corrected_days = np.flatnonzero((fit_of_day == number) & (age <= correction.OLDEST_AGE))
            batches = 1 + len(corrected_days) * output.shape[1] // CELL_DAYS_AT_ONCE
            for days in np.array_split(corrected_days, batches):
                output[days] = self._maps(trees, days, age[days])
                # The strikes so far on a day that is still going on can only add to its fires.
                begun = days[(age[days] > 0) & has_strikes[days]]
                output[begun] = np.maximum(output[begun], self._maps(trees, begun, np.zeros_like(begun)))
        return {"output": output}

    def _maps(self, trees: BoostedTrees, days: np.ndarray, ages: np.ndarray) -> np.ndarray:
        cells = self.inputs.base_probability.shape[1]
        predictors = self.inputs.predictors(
            days.repeat(cells), np.tile(np.arange(cells), len(days)), ages.repeat(cells)
        )
        return correction.predict(trees, predictors).reshape(-1, cells)


def fit(base: dict[str, Fitted], strikes: Strikes, sources: Sources, stages: Stages) -> dict[str, Fitted]:
    """By cause. The trees learn from the base model's out-of-fold probabilities."""
    cause = sources.study.lightning_cause
    seed = sources.study.seed % 2**31
    seasons = sources.calendar.train

    def sample_of(season: int) -> _Sample:
        return _Season(base[cause], strikes, season).sample(cause, seed, correction.MOST_ROWS / len(seasons))

    by_field = zip(*in_parallel(sample_of, seasons), strict=True)
    sample = _Sample(*(np.concatenate(by_season, axis=-1) for by_season in by_field))

    def fit_without(fold: int) -> Arrays:
        rows = sample.fold != fold
        if not rows.any():  # strikes are on record in this fold alone
            rows = ~rows
        trees = correction.fit(sample.predictors[:, rows], sample.fire[rows], sample.sampling_chance[rows], seed)
        return trees.as_arrays()

    return follow(base, strikes, in_parallel(fit_without, [*range(FOLDS), NO_FOLD]), stages)


def follow(base: dict[str, Fitted], strikes: Strikes, fits: list[Arrays], stages: Stages) -> dict[str, Fitted]:
    """By cause. Those that strikes do not explain keep the base model's probabilities.

    `fits` has each fold's trees if there are training seasons to predict, and last those that saw them all.
    """
    predictors = next(iter(base.values())).predictors
    calendar = predictors.sources.calendar
    cause = predictors.sources.study.lightning_cause
    fit_of_day = np.where(calendar.is_train, predictors.plan.blocks % FOLDS, LAST_FIT)

    def output_file(number: int) -> Path:
        season = _Season(base[cause], strikes, number)
        inputs: list[object] = [fits, fit_of_day[season.days], vars(season.inputs), strikes.known[season.days]]
        return stages.run("strikes", inputs, partial(season.predict, fits, fit_of_day[season.days]))

    # Every season's output is kept, so the base's model is never asked to read the trees.
    outputs = dict(zip(calendar.used, in_parallel(output_file, calendar.used), strict=True))
    candidate = replace(base[cause].candidate, name=STRIKES, kind=STRIKES, settings={})
    return base | {cause: Fitted(candidate, predictors, fits[LAST_FIT], outputs=outputs)}
