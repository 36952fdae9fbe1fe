"""One season of one cause, as the model takes it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.interpolate import BSpline

from firemap.analyses.count_and_size.models.rounding import Rounding

# The chance of heaping. M2 leaves a little for the records that no heap can explain; M3 estimates it by zone.
HEAPING = {"M1": 0.0, "M2": 0.95, "M3": np.nan}
# A spline's coefficients take a random walk, with steps of this spread.
STEP_HURDLE, STEP_MEAN, STEP_DISPERSION = 1.5, 0.5, 0.3
NARROW = 0.05  # in ln(ha). A narrower interval would be lost in rounding, and takes its share of one this wide


class Variant(NamedTuple):
    rounding: str = "M3"
    effect: str = "ar1"
    hurdle: str = "zone"

    @property
    def name(self) -> str:
        return ", ".join(self)


@dataclass(frozen=True)
class Season:
    known: np.ndarray  # by day
    day: np.ndarray  # these four by fire
    zone: np.ndarray
    hectares: np.ndarray  # NaN where unknown
    at_fires: np.ndarray  # fires x covariates, standardised
    in_zones: np.ndarray  # days x zones x covariates, standardised
    rounding: Rounding

    @property
    def counts(self) -> np.ndarray:
        days, zones = self.in_zones.shape[:2]
        return np.bincount(self.day * zones + self.zone, minlength=days * zones).reshape(days, zones)


class Data(NamedTuple):
    """Everything that differs between fits is an array of fixed shape, so that one compiled sampler serves all."""

    walk: np.ndarray  # days x steps: a spline, given the standardised steps of its coefficients
    counts: np.ndarray  # days x zones
    counted: np.ndarray  # 1 where a count enters the likelihood
    truncated: np.ndarray
    in_zones: np.ndarray
    busy: np.ndarray  # each day's share of the fires
    day: np.ndarray  # from here by fire, padded
    rank: np.ndarray  # among its zone's fires of that day
    real: np.ndarray
    sized: np.ndarray
    in_zone: np.ndarray  # zones x fires, 0 or 1
    at_fires: np.ndarray  # covariates x fires
    bounds: np.ndarray  # regimes x (lower, upper) x fires, in ln(ha)
    share: np.ndarray  # regimes x fires
    heaping: np.ndarray
    persistent: np.ndarray
    linked: np.ndarray
    selecting: np.ndarray


def spline_walk(days: int) -> np.ndarray:
    """Cubic B-splines with knots at the season's deciles, as a function of their coefficients' steps, centred."""
    basis = BSpline.design_matrix((np.arange(days) + 0.5) / days, np.arange(-3, 14) / 10, 3).toarray()
    walk = np.cumsum(basis[:, :0:-1], axis=1)[:, ::-1]
    # A rotation leaves the prior as it is, and parts the directions that the data know well from the others.
    left, lengths, _ = np.linalg.svd(walk - walk.mean(axis=0), full_matrices=False)
    return left * lengths


def as_data(season: Season, variant: Variant, room: int, selecting: bool = False, linked: bool = True) -> Data:
    """`room` is the number of fires to pad to."""
    counts, fires = season.counts, len(season.day)
    cell = season.day * counts.shape[1] + season.zone
    order, rank = np.argsort(cell, kind="stable"), np.empty(fires)
    rank[order] = np.arange(fires) - np.searchsorted(cell[order], cell[order])
    intervals = season.rounding.intervals(season.rounding.record(np.nan_to_num(season.hectares)))
    bounds = np.log(np.maximum(intervals, 1e-12))
    width = np.diff(bounds, axis=1)
    bounds += np.array([[-0.5], [0.5]]) * np.maximum(NARROW - width, 0)

    def padded(values: np.ndarray) -> np.ndarray:
        return np.pad(values, [*[(0, 0)] * (values.ndim - 1), (0, room - fires)])

    data = Data(
        spline_walk(len(counts)),
        counts,
        (counts > 0) & season.known[:, None],
        np.array(True),
        season.in_zones,
        counts.sum(axis=1) / max(fires, 1),
        *map(padded, (season.day, rank, np.ones(fires), ~np.isnan(season.hectares))),
        *map(
            padded,
            (np.eye(counts.shape[1])[:, season.zone], season.at_fires.T, bounds, (width[:, 0] / NARROW).clip(max=1)),
        ),
        *map(np.array, (HEAPING[variant.rounding], variant.effect == "ar1", linked, selecting)),
    )
    return Data(*(values.astype(np.float32) for values in data))._replace(day=data.day.astype(np.int32))
