"""The occurrence model that also knows the observed lightning: the default model, corrected."""

from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.fitting.candidates import Candidate
from firemap.analyses.occurrence.fitting.fitted import Fitted, fire_counts
from firemap.analyses.occurrence.models import strikes as model
from firemap.analyses.occurrence.models.dataset import FOLDS
from firemap.errors import InputError
from firemap.inputs.strikes import read_strikes
from firemap.names import REGION, STRIKES
from firemap.seasons import Calendar
from firemap.sources.known.records import blank_holes
from firemap.sources.reading import Sources
from firemap.store.stages import Arrays, Stages
from firemap.threads import in_parallel

FEWEST_FIRES = 50
CELL_DAYS_AT_ONCE = 200_000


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
    study, calendar = sources.study, sources.calendar
    assert study.lightning
    table = read_strikes(study.lightning, sources.files, sources.land.grid.locate, sources.audit, study.timezone)
    day = calendar.locate(table["date"].to_numpy())
    known = np.isin(calendar.season, calendar.season[day[day >= 0]])
    known &= pd.Series(calendar.dates).between(table["date"].min(), table["date"].max()).to_numpy()
    conditions = sources.conditions.mean(axis=1, keepdims=True)
    for hole in blank_holes(known[:, None], strikes_by_day(table, calendar), conditions, calendar):
        sources.audit.notes.append(f"{hole.describe('strike', calendar, [REGION])}, so those days are unknown.")
    fires = sources.fires["day"][sources.fires["cause"] == study.lightning_cause]
    if (count := int((known & calendar.is_train)[fires].sum())) < FEWEST_FIRES:
        raise InputError(
            f"{count} {study.lightning_cause} fires lie in training seasons that have strikes on record, and "
            f"[lightning] takes {FEWEST_FIRES}. Give strikes for the training seasons, or remove that table."
        )
    if lacking := sorted(set(calendar.used) - set(calendar.season[known].tolist())):
        sources.audit.notes.append(f"No strike is on record in {', '.join(map(str, lacking))}, so those are unknown.")
    return Strikes(table, known)


def ages(known: np.ndarray) -> np.ndarray:
    """For a season's days: the days since the last whose strikes are known."""
    day = np.arange(len(known))
    return day - np.maximum.accumulate(np.where(known, day, -model.OLDEST - 1))


@dataclass(frozen=True)
class _Season:
    base: Fitted
    strikes: Strikes
    year: int

    @property
    def span(self) -> slice:
        return self.base.predictors.sources.calendar.span(self.year)

    @cached_property
    def parts(self) -> tuple[np.ndarray, np.ndarray, list[np.ndarray]]:
        """The base model's chances, the memory of strikes, and the weather."""
        record, table = self.base.predictors.sources, self.strikes.table
        chance = np.nan_to_num(self.base.probability(self.base.output(self.year)), nan=1e-9)
        day = record.calendar.locate(table["date"].to_numpy()) - self.span.start
        here, counts = (day >= 0) & (day < len(chance)), np.zeros(chance.shape, np.float32)
        np.add.at(counts, (day[here], table["cell"][here]), 1)
        names = [name for name in model.WEATHER if record.weather and name in record.weather.variables]
        weather = list(self.base.predictors.weather.fields(self.year, names).values())
        return chance, model.memories(counts, record.land.grid.mask), weather

    def sample(self, cause: str, seed: int, most: float) -> tuple[np.ndarray, ...]:
        """Predictors, outcomes, the chances of being kept, and folds. Half the rows see their own day's strikes."""
        plan, random = self.base.predictors.plan, np.random.default_rng([seed, self.year])
        counts = fire_counts(self.base.predictors.sources, cause, self.span)
        usable = (counts >= 0) & (self.strikes.known & plan.has_weather)[self.span, None]
        worth = model.sampling(*self.parts[:2]) * usable
        kept = (worth * min(model.ROWS_PER_FIRE * self.parts[0][usable].sum(), most) / (worth.sum() or 1)).clip(max=1)
        day, cell = np.nonzero(usable & ((counts > 0) | (random.random(kept.shape) < kept)))
        age = random.integers(1, model.OLDEST + 1, len(day)) * (random.random(len(day)) < 0.5)
        fold = plan.blocks[self.span][day] % FOLDS
        return model.inputs(*self.parts, day, cell, age), counts[day, cell] > 0, kept[day, cell], fold

    def predict(self, fits: list[Arrays], fit_of_day: np.ndarray) -> Arrays:
        chance, memory, _ = self.parts
        output, age, cells = chance.copy(), ages(self.strikes.known[self.span]), chance.shape[1]

        def of_days(fit: Arrays, days: np.ndarray, age: np.ndarray) -> np.ndarray:
            rows = days.repeat(cells), np.tile(np.arange(cells), len(days)), age.repeat(cells)
            return model.predict(fit, model.inputs(*self.parts, *rows)).reshape(-1, cells)

        for number in np.unique(fit_of_day):
            every = np.flatnonzero((fit_of_day == number) & (age <= model.OLDEST))
            for days in np.array_split(every, 1 + len(every) * cells // CELL_DAYS_AT_ONCE):
                output[days] = of_days(fits[number], days, age[days])
                # The strikes so far on a day that is still going on can only add to its fires.
                begun = days[(age[days] > 0) & memory[0, days].any(axis=1)]
                output[begun] = np.maximum(output[begun], of_days(fits[number], begun, 0 * begun))
        return {"output": output}


def _corrected(base: Fitted, strikes: Strikes, fits: list[Arrays], stages: Stages) -> Fitted:
    """`fits` has each fold's trees, and last those that saw all training seasons."""
    calendar, plan = base.predictors.sources.calendar, base.predictors.plan

    def output(year: int) -> Path:
        own = _Season(base, strikes, year)
        fit_of_day = np.where(calendar.is_train, plan.blocks % FOLDS, -1)[own.span]
        inputs: list[object] = [fits, fit_of_day, own.parts, strikes.known[own.span]]
        return stages.run("strikes", inputs, partial(own.predict, fits, fit_of_day))

    outputs: dict[int, Path | np.ndarray] = dict(zip(calendar.used, in_parallel(output, calendar.used), strict=True))
    return Fitted(Candidate(STRIKES, STRIKES, model, {}), base.predictors, fits[-1], outputs=outputs)


def follow(base: dict[str, Fitted], strikes: Strikes, fits: list[Arrays], stages: Stages) -> dict[str, Fitted]:
    """By cause. Those that strikes do not explain keep the base model's chances."""
    cause = next(iter(base.values())).predictors.sources.study.lightning_cause
    return base | {cause: _corrected(base[cause], strikes, fits, stages)}


def fit(base: dict[str, Fitted], strikes: Strikes, sources: Sources, stages: Stages) -> dict[str, Fitted]:
    """The trees learn from the base model's out-of-fold chances."""
    cause, seed, years = sources.study.lightning_cause, sources.study.seed % 2**31, sources.calendar.train
    samples = in_parallel(
        lambda year: _Season(base[cause], strikes, year).sample(cause, seed, model.MOST_ROWS / len(years)), years
    )
    predictors, fire, kept, fold = (np.concatenate(parts, axis=-1) for parts in zip(*samples, strict=True))

    def without(number: int) -> Arrays:
        rows = (fold != number) | (fold == number).all()
        return model.fit(predictors[:, rows], fire[rows], kept[rows], seed)

    return follow(base, strikes, in_parallel(without, range(FOLDS + 1)), stages)
