"""The chance that at least one large fire starts in an area on a day, and the reasons for it.

    logit P = area + season + a·ln(large fires expected) + b·ln(fires expected) + c·ln(1 + recent fires)
              + Σ d·ln(earlier large fires / those expected of them)

The zones share one such model. The whole region has its own, since its zones have their bad days together.
"""

from dataclasses import dataclass, replace
from typing import Annotated, NamedTuple, Self

import numpy as np
from scipy import special

from firemap.analyses.large_fires.models.baselines import Climatology, season_waves
from firemap.analyses.large_fires.models.growth import WEATHER_REASONS, Expected
from firemap.analyses.large_fires.models.logistic import FLAT, Term, fit_logistic
from firemap.analyses.large_fires.models.memory import Memory
from firemap.language import mark
from firemap.names import REASON_LABELS, Reason
from firemap.numerics.parameters import Parameters, StoredAs

FEWEST_EXPECTED = 1e-7  # keeps a logarithm finite
CHANCE_LIMITS = (1e-6, 0.995)

# The precisions of the priors
AREA_PRECISION = 100
SEASON_PRECISION = 50
SLOPE_PRECISION = 10
SURPRISE_PRECISION = 8
# The prior means. Until the data say otherwise, the odds are in proportion to the large fires expected, once those are
# corrected by the region's trend. The region's spell, the zone's spell and the zone's trend start with no weight.
LARGE_FIRES_PRIOR = 1.0
SURPRISE_PRIORS = np.array([0.0, 1.0, 0.0, 0.0])

REASONS = (
    mark("The number of new fires expected"),
    *((REASON_LABELS | {Reason.OTHER_WEATHER: "Other weather"})[reason] for reason in WEATHER_REASONS),
    mark("Where fires are expected, and their causes"),
    mark("The fires of the last few days"),
    mark("How large earlier fires have grown"),
)


class Evidence(NamedTuple):
    """Each as days x areas, after any axis of scenarios."""

    dates: np.ndarray
    log_fires: np.ndarray
    log_large_fires: np.ndarray
    log_recent_fires: np.ndarray
    weather_effects: np.ndarray  # the mean over the fires expected; with a first axis of WEATHER_REASONS
    surprises: np.ndarray  # the same in every scenario; with a last axis as SURPRISE_PRIORS has it

    @classmethod
    def of_zones_and_region(
        cls, dates: np.ndarray, expected: Expected, recent_fires: np.ndarray, memory: Memory
    ) -> tuple[Self, Self]:
        in_region, in_zones = memory.size_surprises(dates, zones=recent_fires.shape[-1])
        zone_surprises = np.concatenate([np.broadcast_to(in_region, in_zones.shape), in_zones], axis=-1)
        region_surprises = np.concatenate([in_region, np.zeros_like(in_region)], axis=-1)
        expected_in_region = Expected(*(values.sum(axis=-1, keepdims=True) for values in expected))
        return (
            cls._of(dates, expected, recent_fires, zone_surprises),
            cls._of(dates, expected_in_region, recent_fires.sum(axis=-1, keepdims=True), region_surprises),
        )

    @classmethod
    def _of(cls, dates: np.ndarray, expected: Expected, recent_fires: np.ndarray, surprises: np.ndarray) -> Self:
        fires = expected.fires + FEWEST_EXPECTED
        return cls(
            dates=dates,
            log_fires=np.log(fires),
            log_large_fires=np.log(expected.large_fires + FEWEST_EXPECTED),
            log_recent_fires=np.log1p(recent_fires),
            weather_effects=expected.weather_effects / fires,
            surprises=surprises,
        )


class Chances(NamedTuple):
    """Each as days x areas."""

    chance: np.ndarray
    usual: np.ndarray  # climatology's
    reasons: np.ndarray  # with a first axis of REASONS: what each adds to the logit, against an ordinary day


@dataclass(frozen=True)
class Potential(Parameters):
    climatology: Annotated[Climatology, StoredAs("usual_")]
    area_and_season: Annotated[Climatology, StoredAs("adjusted_")]
    large_fires_slope: np.ndarray
    fires_slope: np.ndarray
    recent_fires_slope: np.ndarray
    surprise_slopes: np.ndarray
    ordinary: np.ndarray  # areas x (1 and the season's waves) x `_changing_parts`: their usual values by time of year

    @classmethod
    def fit(cls, evidence: Evidence, outcome: np.ndarray) -> Self:
        """`outcome` is days x areas, and NaN where it may not be learned from."""
        is_learned = ~np.isnan(outcome)
        day, area = np.nonzero(is_learned)
        terms = {
            "intercept": Term(np.ones(len(day)), FLAT),
            "area": Term(np.eye(outcome.shape[1])[area], AREA_PRECISION),
            "season": Term(season_waves(evidence.dates)[day], SEASON_PRECISION),
            "large fires": Term(evidence.log_large_fires[is_learned], SLOPE_PRECISION, LARGE_FIRES_PRIOR),
            "fires": Term(evidence.log_fires[is_learned], SLOPE_PRECISION),
            "recent fires": Term(evidence.log_recent_fires[is_learned], SLOPE_PRECISION),
            "surprises": Term(evidence.surprises[is_learned], SURPRISE_PRECISION, SURPRISE_PRIORS),
        }
        fitted = fit_logistic(terms, outcome[is_learned])
        model = cls(
            climatology=Climatology.fit(evidence.dates, outcome),
            area_and_season=Climatology(fitted["intercept"] + fitted["area"], fitted["season"]),
            large_fires_slope=fitted["large fires"],
            fires_slope=fitted["fires"],
            recent_fires_slope=fitted["recent fires"],
            surprise_slopes=fitted["surprises"],
            ordinary=np.empty(0),
        )
        ordinary = _fit_ordinary(evidence.dates, model._changing_parts(evidence), is_learned)
        level_of_first_reason = ordinary[:, 0, 0]
        level_of_first_reason += model._number_slope * _log_mean_over_typical(evidence, is_learned)
        return replace(model, ordinary=ordinary)

    @property
    def _number_slope(self) -> np.ndarray:
        """More fires of the same kind are more large ones too."""
        return self.large_fires_slope + self.fires_slope

    def predict(self, evidence: Evidence) -> Chances:
        """The mean over any scenarios."""
        surprise_effect = evidence.surprises @ self.surprise_slopes
        logit = (
            self.area_and_season.logit(evidence.dates)
            + self.large_fires_slope * evidence.log_large_fires
            + self.fires_slope * evidence.log_fires
            + self.recent_fires_slope * evidence.log_recent_fires
            + surprise_effect
        )
        by_scenario = special.expit(logit).reshape(-1, *surprise_effect.shape)
        chance = by_scenario.mean(axis=0).clip(*CHANCE_LIMITS)
        usual = special.expit(self.climatology.logit(evidence.dates)).clip(*CHANCE_LIMITS)

        parts = self._changing_parts(evidence)
        mean_parts = parts.reshape(len(parts), *by_scenario.shape).mean(axis=1)
        ordinary_parts = np.einsum("dw,awp->pda", _one_and_waves(evidence.dates), self.ordinary)
        return Chances(chance, usual, np.concatenate([mean_parts - ordinary_parts, surprise_effect[None]]))

    def _changing_parts(self, evidence: Evidence) -> np.ndarray:
        """The parts of the logit behind all REASONS but the last."""
        log_share_large = evidence.log_large_fires - evidence.log_fires
        place_and_cause = log_share_large - evidence.weather_effects.sum(axis=0)
        return np.array(
            [
                self._number_slope * evidence.log_fires,
                *(self.large_fires_slope * evidence.weather_effects),
                self.large_fires_slope * place_and_cause,
                self.recent_fires_slope * evidence.log_recent_fires,
            ]
        )


def _one_and_waves(dates: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(dates)), season_waves(dates)])


def _fit_ordinary(dates: np.ndarray, parts: np.ndarray, is_learned: np.ndarray) -> np.ndarray:
    """By least squares, for each area."""
    waves = _one_and_waves(dates)
    by_area = [np.linalg.lstsq(waves[days], parts[:, days, area].T)[0] for area, days in enumerate(is_learned.T)]
    return np.array(by_area)


def _log_mean_over_typical(evidence: Evidence, is_learned: np.ndarray) -> np.ndarray:
    """By area: ln(the mean number of fires / their geometric mean by time of year).

    A briefing's normal number of fires is the mean, so the reason that speaks of that number is measured from it.
    """
    log_typical = (
        _one_and_waves(evidence.dates) @ _fit_ordinary(evidence.dates, evidence.log_fires[None], is_learned).T[0]
    )
    fires = np.exp(evidence.log_fires).sum(axis=0, where=is_learned)
    typical_fires = np.exp(log_typical).sum(axis=0, where=is_learned)
    return np.log((fires + FEWEST_EXPECTED) / (typical_fires + FEWEST_EXPECTED))


def with_region_first(of_zones: Chances, of_region: Chances, is_recorded: np.ndarray) -> Chances:
    """A zone that is not recorded has no chance. The region's lies between its zones' highest and their sum."""
    of_zones = Chances(*(np.where(is_recorded, values, np.nan) for values in of_zones))
    highest = np.nanmax(of_zones.chance, axis=1, keepdims=True)
    summed = np.nansum(of_zones.chance, axis=1, keepdims=True)
    of_region = of_region._replace(chance=of_region.chance.clip(highest, summed))
    return Chances(*(np.concatenate(pair, axis=-1) for pair in zip(of_region, of_zones, strict=True)))
