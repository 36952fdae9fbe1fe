"""What is kept of a season's fit, in place of its draws. Nothing here needs JAX."""

from dataclasses import dataclass

import numpy as np

RANGE_90 = (0.05, 0.95)
RANGE_90_AND_MEDIAN = (0.05, 0.5, 0.95)


@dataclass(frozen=True)
class Estimate:
    """The mean and the 90% interval, of one value or of several."""

    mean: np.ndarray
    lower: np.ndarray
    upper: np.ndarray

    @classmethod
    def of(cls, draws: np.ndarray) -> "Estimate":
        lower, upper = np.quantile(draws, RANGE_90, axis=0).astype(float)
        return cls(draws.mean(axis=0).astype(float), lower, upper)


@dataclass(frozen=True)
class Convergence:
    passed: bool
    r_hat: float  # the worst of the monitored values'
    effective_draws: float  # the fewest
    divergent: float  # a share of the transitions
    attempts: int

    def worse_with(self, other: "Convergence") -> "Convergence":
        return Convergence(
            passed=self.passed and other.passed,
            r_hat=float(np.maximum(self.r_hat, other.r_hat)),
            effective_draws=float(np.minimum(self.effective_draws, other.effective_draws)),
            divergent=max(self.divergent, other.divergent),
            attempts=max(self.attempts, other.attempts),
        )


@dataclass(frozen=True)
class Links:
    """γ, and whether it can be believed."""

    convergence: Convergence  # of the hurdle too
    of_region: Estimate  # the zones' γ, weighed by their fires
    by_zone: Estimate
    r_hat_by_zone: np.ndarray


@dataclass(frozen=True)
class ParameterEstimates:
    """The fields are those of `Parameters`."""

    effect_spread: Estimate
    persistence: Estimate
    size_spread: Estimate
    heaping: Estimate
    count_level: Estimate
    size_level: Estimate
    count_effect: Estimate
    size_effect: Estimate
    daily_effect: Estimate


@dataclass(frozen=True)
class ZoneTests:
    """Of γ = 0, by zone. A Bayes factor is a logarithm, and favours a link when above 0."""

    lower_95: np.ndarray
    upper_95: np.ndarray
    direction: np.ndarray  # the probability of direction: the share of the draws on their commoner side of 0
    rope: np.ndarray  # the share of the densest 95% that lies in the region of practical equivalence to 0
    log_bf_savage_dickey: np.ndarray
    inclusion: np.ndarray


@dataclass(frozen=True)
class RegionTests:
    """Against a fit with no link in any zone. Each favours a link when above 0, and is NaN if that fit failed."""

    log_bf_harmonic: float = np.nan
    log_bf_posterior: float = np.nan
    log_bf_prior: float = np.nan
    waic_gain: float = np.nan


@dataclass(frozen=True)
class StatisticChecks:
    """By statistic: the season's value, and the median and 90% range of its replicates'."""

    statistic: np.ndarray  # its name
    observed: np.ndarray
    low: np.ndarray
    median: np.ndarray
    high: np.ndarray


@dataclass(frozen=True)
class RecordCounts:
    """The number of fires with each of the smallest records."""

    observed: np.ndarray
    expected: np.ndarray
    without_heaping: np.ndarray


@dataclass(frozen=True)
class PredictiveChecks:
    statistics: StatisticChecks
    records: RecordCounts
    daily_fires: Estimate


@dataclass(frozen=True)
class Details:
    """What is worked out only for a fit that converged."""

    parameters: ParameterEstimates
    count_inclusion: np.ndarray  # by covariate: the chance that it is in the model of the counts
    size_inclusion: np.ndarray
    checks: PredictiveChecks
    zone_tests: ZoneTests
    region_tests: RegionTests


@dataclass(frozen=True)
class SeasonFindings:
    links: Links
    waic: float
    details: Details | None


@dataclass(frozen=True)
class Outlook:
    """New fires, as draws x days."""

    fires: np.ndarray
    hectares: np.ndarray  # that they burn in the end
    largest_ha: np.ndarray  # 0 without a fire
