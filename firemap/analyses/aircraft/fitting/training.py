"""Fitting one type of aircraft's models to the training fires."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from firemap.analyses.aircraft.fitting.predictors import Predictor
from firemap.analyses.aircraft.models import conditional
from firemap.analyses.aircraft.models.base_rate import Rows, base_rates
from firemap.analyses.aircraft.models.conditional import ConditionalModels
from firemap.analyses.aircraft.results.stored import CONDITIONAL
from firemap.analyses.aircraft.settings import Aircraft
from firemap.analyses.occurrence.models.dataset import FOLDS
from firemap.sources.reading import Sources
from firemap.store.stages import Arrays

ROW_KEYS = ["day", "cell", "part"]  # the models have one row for all the fires of a cell-day and cause
NO_BLOCK = -1  # picks the base rates that leave no block out


@dataclass(frozen=True)
class TypeFit:
    """All that it takes to map P(aircraft | fire) from a season's weather."""

    models: ConditionalModels
    fixed_values: np.ndarray  # predictors x causes x cells, of the models' first predictors, which never change
    changing_numbers: np.ndarray  # the places of the other predictors among those of `predictors.of_season`

    def as_arrays(self) -> Arrays:
        return self.models.as_arrays() | {"fixed": self.fixed_values, "changing": self.changing_numbers}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(ConditionalModels.from_arrays(arrays), arrays["fixed"], arrays["changing"])


@dataclass(frozen=True)
class Trained:
    """A fit, and what is reported of it."""

    fit: TypeFit
    log_scores: dict[str, float]  # by model, on held-out training rows
    per_fire: float  # one fire's chance of being a target, as a share of its row's
    at_test_fires: Arrays  # each model's chances
    term_names: np.ndarray  # the lasso's. The fields that follow are by term too
    mean_rank: np.ndarray
    drop_rate: np.ndarray
    standardised: np.ndarray  # the mean standardised coefficient

    def as_arrays(self) -> Arrays:
        return self.fit.as_arrays() | {
            "log_scores": np.array([self.log_scores[model] for model in CONDITIONAL]),
            "per_fire": np.array(self.per_fire),
            "at_test_fires": np.array([self.at_test_fires[model] for model in CONDITIONAL]),
            "term_names": self.term_names,
            "mean_rank": self.mean_rank,
            "drop_rate": self.drop_rate,
            "standardised": self.standardised,
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(
            fit=TypeFit.from_arrays(arrays),
            log_scores=dict(zip(CONDITIONAL, arrays["log_scores"].tolist(), strict=True)),
            per_fire=float(arrays["per_fire"]),
            at_test_fires=dict(zip(CONDITIONAL, arrays["at_test_fires"], strict=True)),
            term_names=arrays["term_names"],
            mean_rank=arrays["mean_rank"],
            drop_rate=arrays["drop_rate"],
            standardised=arrays["standardised"],
        )


@dataclass(frozen=True)
class _Design:
    """The predictors that the models get."""

    at_fires: list[Predictor]
    fixed_values: np.ndarray
    changing_numbers: np.ndarray


def train(
    sources: Sources, fires: pd.DataFrame, fixed: list[Predictor], changing: list[Predictor], seed: list[int]
) -> Trained:
    """`fires` has `ROW_KEYS`, `block`, `is_training` and `is_target`, and `changing` has a value for each fire."""
    is_training = fires["is_training"].to_numpy()
    stands_for_row = is_training & ~fires.duplicated(ROW_KEYS).to_numpy()
    training_blocks = np.unique(fires["block"][is_training])
    block = np.where(is_training, np.searchsorted(training_blocks, fires["block"]), NO_BLOCK)
    rows = Rows(
        block=block[stands_for_row],
        cause=fires["part"].to_numpy()[stands_for_row],
        cell=fires["cell"].to_numpy()[stands_for_row],
        is_target=fires.groupby(ROW_KEYS)["is_target"].transform("any").to_numpy()[stands_for_row],
    )
    rates = base_rates(rows, sources.land.grid, len(sources.parts))
    design = _design(fires.assign(block=block), stands_for_row, rates, fixed, changing)

    table = np.array([predictor.values for predictor in design.at_fires], np.float32)
    is_curved = np.array([predictor.is_curved for predictor in design.at_fires])
    fits = sources.study.settings(Aircraft).fits
    fitted = conditional.fit(table[:, stands_for_row], is_curved, rows.is_target, rows.block % FOLDS, fits, seed)

    chances = fitted.models.predict(table)
    # A row is a target if any of its fires is, so a single fire's chance is a little lower.
    per_fire = fires["is_target"][is_training].sum() / chances["boosted"][is_training].sum(dtype=float)
    predictor_names = [predictor.name for predictor in design.at_fires]
    return Trained(
        fit=TypeFit(fitted.models, design.fixed_values, design.changing_numbers),
        log_scores=fitted.log_scores,
        per_fire=min(float(per_fire), 1.0),
        at_test_fires={model: chance[~is_training] for model, chance in chances.items()},
        term_names=np.array(fitted.models.expansion.term_names(predictor_names)),
        mean_rank=fitted.ensemble.mean_rank,
        drop_rate=fitted.ensemble.drop_rate,
        standardised=fitted.ensemble.standardised.mean(axis=0),
    )


def _design(
    fires: pd.DataFrame, stands_for_row: np.ndarray, rates: Arrays, fixed: list[Predictor], changing: list[Predictor]
) -> _Design:
    """The base rates, and then those of the other predictors that vary among the training rows."""
    block = fires["block"].to_numpy()
    cause = fires["part"].to_numpy()
    cell = fires["cell"].to_numpy()

    def varies(values: np.ndarray) -> bool:
        return pd.Series(values[stands_for_row]).nunique() > 1

    at_fires = [Predictor(name, rate[block, cause, cell]) for name, rate in rates.items()]
    fixed_values = [rate[NO_BLOCK] for rate in rates.values()]
    causes_by_cells = fixed_values[0].shape
    for predictor in fixed:
        everywhere = np.broadcast_to(predictor.values, causes_by_cells)
        values = everywhere[cause, cell]
        if varies(values):
            at_fires.append(predictor._replace(values=values))
            fixed_values.append(everywhere)

    changing_numbers = [number for number, predictor in enumerate(changing) if varies(predictor.values)]
    at_fires += [changing[number] for number in changing_numbers]
    return _Design(at_fires, np.array(fixed_values, np.float32), np.array(changing_numbers))
