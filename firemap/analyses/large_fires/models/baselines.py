"""What the model is scored against: zone and season, and those with a fire danger index.

An area is a zone, or the whole region.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special

from firemap.analyses.large_fires.models.logistic import FLAT, Term, fit_logistic
from firemap.numerics.parameters import Parameters

DAYS_A_YEAR = 365.25
WEAK_PRECISION = 0.3  # it keeps the chance above 0 in a zone or month that has had no large fire
AREA_SLOPE_PRECISION = 3  # of how far the slope of the index in one area differs from the rest


def season_waves(dates: np.ndarray) -> np.ndarray:
    """Dates x 4: a yearly and a half-yearly wave."""
    angle = 2 * np.pi * dates.astype("datetime64[D]").astype(int) / DAYS_A_YEAR
    return np.column_stack([np.sin(angle), np.cos(angle), np.sin(2 * angle), np.cos(2 * angle)])


def _area_and_season(dates: np.ndarray, outcome: np.ndarray) -> dict[str, Term]:
    """With a row for each known outcome."""
    day, area = np.nonzero(~np.isnan(outcome))
    return {
        "intercept": Term(np.ones(len(day)), FLAT),
        "area": Term(np.eye(outcome.shape[1])[area], WEAK_PRECISION),
        "season": Term(season_waves(dates)[day], WEAK_PRECISION),
    }


@dataclass(frozen=True)
class Climatology(Parameters):
    area_effect: np.ndarray  # with the intercept
    season_slopes: np.ndarray

    @classmethod
    def fit(cls, dates: np.ndarray, outcome: np.ndarray) -> Self:
        """`outcome` is dates x areas, and NaN where it may not be learned from."""
        fitted = fit_logistic(_area_and_season(dates, outcome), outcome[~np.isnan(outcome)])
        return cls(fitted["intercept"] + fitted["area"], fitted["season"])

    def logit(self, dates: np.ndarray) -> np.ndarray:
        """Dates x areas."""
        return self.area_effect + (season_waves(dates) @ self.season_slopes)[:, None]


def chance_by_index(dates: np.ndarray, outcome: np.ndarray, index: np.ndarray) -> np.ndarray:
    """Dates x areas: climatology fitted together with a parabola in `index`, whose slope may differ by area.

    Without a value of the index, it is climatology.
    """
    climatology = special.expit(Climatology.fit(dates, outcome).logit(dates))
    outcome = np.where(np.isnan(index), np.nan, outcome)
    is_learned = ~np.isnan(outcome)
    learned = index[is_learned]
    if not len(learned) or np.ptp(learned) == 0:
        return climatology

    standardised = (index.clip(learned.min(), learned.max()) - learned.mean()) / learned.std()
    powers = np.stack([standardised, standardised**2], axis=-1)
    terms = _area_and_season(dates, outcome)
    terms["index"] = Term(powers[is_learned], WEAK_PRECISION)
    terms["index by area"] = Term(terms["area"].columns * standardised[is_learned][:, None], AREA_SLOPE_PRECISION)
    fitted = fit_logistic(terms, outcome[is_learned])
    without_index = Climatology(fitted["intercept"] + fitted["area"], fitted["season"])
    index_effect = powers @ fitted["index"] + standardised * fitted["index by area"]
    chance = special.expit(without_index.logit(dates) + index_effect)
    return np.where(np.isnan(index), climatology, chance)
