"""One season of one cause, and the arrays that the model's density takes from it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.interpolate import BSpline

from firemap.analyses.count_and_size.models.rounding import Rounding
from firemap.analyses.count_and_size.models.tail import SizeTail
from firemap.analyses.count_and_size.settings import Variant

# M2 leaves a little chance for the records that no heap can explain. M3 estimates the chance by zone.
FIXED_HEAPING = {"M1": 0.0, "M2": 0.95, "M3": np.nan}
NARROWEST_INTERVAL = 0.05  # in ln(ha)
SMALLEST_HECTARES = 1e-12  # stands for 0, which has no logarithm
SPLINE_DEGREE = 3
SPLINE_PIECES = 10  # the knots are the season's deciles


@dataclass(frozen=True)
class Season:
    is_known: np.ndarray  # by day: whether it has fire records
    day: np.ndarray  # by fire, from the season's start
    zone: np.ndarray  # by fire
    hectares: np.ndarray  # by fire, NaN where unknown
    weather_at_fires: np.ndarray  # fires x covariates, standardised
    weather_in_zones: np.ndarray  # days x zones x covariates, standardised
    rounding: Rounding
    tail: SizeTail | None = None  # of the earlier seasons. It shapes the fires that are drawn, and not the fit

    @property
    def days(self) -> int:
        return len(self.is_known)

    @property
    def zones(self) -> int:
        return self.weather_in_zones.shape[1]

    @property
    def fires(self) -> int:
        return len(self.day)

    @property
    def has_size(self) -> np.ndarray:
        return ~np.isnan(self.hectares)

    @property
    def zone_day(self) -> np.ndarray:
        """By fire: its place in the flattened `counts`."""
        return self.day * self.zones + self.zone

    @property
    def counts(self) -> np.ndarray:
        """Days x zones."""
        return np.bincount(self.zone_day, minlength=self.days * self.zones).reshape(self.days, self.zones)


class JointData(NamedTuple):
    """All that differs between fits is an array of fixed shape, so that one compiled sampler serves them all.

    A yes or no is 1 or 0, and the density multiplies by it: compiled code cannot branch on its data. The arrays by
    fire are padded with zeros to a number of slots.
    """

    spline_basis: np.ndarray  # days x steps
    counts: np.ndarray  # days x zones
    is_counted: np.ndarray  # days x zones: whether the count enters the likelihood
    is_truncated: np.ndarray  # whether counts of 0 are left to a hurdle
    weather_in_zones: np.ndarray  # days x zones x covariates
    share_of_fires: np.ndarray  # by day
    day: np.ndarray  # by slot
    rank: np.ndarray  # by slot: how many of its zone's fires of that day come before it
    is_fire: np.ndarray  # by slot: 0 for the padding
    has_size: np.ndarray  # by slot
    is_in_zone: np.ndarray  # zones x slots
    weather_at_fires: np.ndarray  # covariates x slots
    log_bounds: np.ndarray  # regimes (rounded, heaped) x (lower, upper) x slots, in ln(ha)
    share_of_bounds: np.ndarray  # regimes x slots: how much of the span of `log_bounds` is the record's
    fixed_heaping: np.ndarray  # the chance of heaping, or NaN to estimate it
    is_persistent: np.ndarray  # whether the daily effect is AR(1)
    is_linked: np.ndarray  # if not, every γ is 0
    is_selecting: np.ndarray  # whether the covariates have spike-and-slab priors

    @property
    def covariates(self) -> int:
        return len(self.weather_at_fires)

    def without_link(self) -> "JointData":
        return self._replace(is_linked=np.zeros_like(self.is_linked))


def spline_basis(days: int) -> np.ndarray:
    """Days x steps: a centred P-spline over the season, as a function of the steps between its coefficients."""
    knots = np.arange(-SPLINE_DEGREE, SPLINE_PIECES + SPLINE_DEGREE + 1) / SPLINE_PIECES
    middays = (np.arange(days) + 0.5) / days
    b_splines = BSpline.design_matrix(middays, knots, SPLINE_DEGREE).toarray()
    # A step raises every coefficient after it.
    by_step = np.cumsum(b_splines[:, :0:-1], axis=1)[:, ::-1]
    # A rotation leaves the prior as it is, and parts the directions that the data know well from the others.
    directions, lengths, _ = np.linalg.svd(by_step - by_step.mean(axis=0), full_matrices=False)
    return directions * lengths


def joint_data(season: Season, variant: Variant, slots: int, is_selecting: bool = False) -> JointData:
    """`slots` is the number of fires to pad to."""

    def padded(by_fire: np.ndarray) -> np.ndarray:
        by_slot = np.zeros((*by_fire.shape[:-1], slots), np.float32)
        by_slot[..., : season.fires] = by_fire
        return by_slot

    counts = season.counts
    log_bounds, share_of_bounds = _log_bounds(season)
    return JointData(
        spline_basis=single_precision(spline_basis(season.days)),
        counts=single_precision(counts),
        is_counted=single_precision((counts > 0) & season.is_known[:, None]),
        is_truncated=single_precision(True),
        weather_in_zones=single_precision(season.weather_in_zones),
        share_of_fires=single_precision(counts.sum(axis=1) / max(season.fires, 1)),
        day=padded(season.day).astype(np.int32),
        rank=padded(_rank_in_group(season.zone_day)),
        is_fire=padded(np.ones(season.fires)),
        has_size=padded(season.has_size),
        is_in_zone=padded(np.eye(season.zones)[:, season.zone]),
        weather_at_fires=padded(season.weather_at_fires.T),
        log_bounds=padded(log_bounds),
        share_of_bounds=padded(share_of_bounds),
        fixed_heaping=single_precision(FIXED_HEAPING[variant.rounding]),
        is_persistent=single_precision(variant.effect == "ar1"),
        is_linked=single_precision(True),
        is_selecting=single_precision(is_selecting),
    )


def single_precision(values: np.ndarray | float) -> np.ndarray:
    return np.asarray(values, np.float32)


def _rank_in_group(group: np.ndarray) -> np.ndarray:
    order = np.argsort(group, kind="stable")
    first_of_group = np.searchsorted(group[order], group[order])
    rank = np.empty(len(group))
    rank[order] = np.arange(len(group)) - first_of_group
    return rank


def _log_bounds(season: Season) -> tuple[np.ndarray, np.ndarray]:
    """A large fire's interval would be lost in single precision, so it takes its share of a wider one."""
    records = season.rounding.record(np.nan_to_num(season.hectares))
    log_bounds = np.log(np.maximum(season.rounding.intervals(records), SMALLEST_HECTARES))
    lower, upper = log_bounds.swapaxes(0, 1)
    width = upper - lower
    widening = np.maximum(NARROWEST_INTERVAL - width, 0) / 2
    widened = np.stack([lower - widening, upper + widening], axis=1)
    return widened, (width / NARROWEST_INTERVAL).clip(max=1)
