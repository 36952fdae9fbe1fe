"""From the sites that report on a day to every cell."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal, Self

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from scipy.special import xlogy

UNIT_M = 100_000  # of the distances in a kernel
FEWEST_SITES = 5  # on a day, for a kernel; with fewer, inverse distance serves
MOST_SITES_AT_ONCE = 60  # in a larger network, each place takes its nearest sites
NEAREST_SITES = 16
GRID_CORNERS = 4
DAYS_TO_COMPARE = 400
FOLDS = 10
TARGETS_AT_ONCE = 5000
# By reading: its usual change with each km of height, and the spread of the heights (km) that would show as much.
USUAL_LAPSE = {"temp": -6.5, "rh": 5.0}
LAPSE_PRIOR_KM = 0.15
DAILY_LAPSE_FREEDOM = 3
RIDGE = 1e-6  # keeps a spline's system solvable when the sites lie on one line

Kernel = Literal["inverse distance", "thin-plate spline", "kriging", "grid"]


@dataclass(frozen=True)
class Method:
    kernel: Kernel = "inverse distance"
    smoothing: float | None = None  # a spline's, or kriging's nugget
    lapse: float = 0  # the reading's change with each km of height
    lapse_freedom: float = 0  # the variance of a day's own departure from that, in the kernel's unit
    most_sites: int | None = MOST_SITES_AT_ONCE  # that all bear on every place

    def describe(self) -> str:
        words = {
            "inverse distance": "inverse distance",
            "thin-plate spline": f"thin-plate spline, smoothing {self.smoothing}".removesuffix(".0"),
            "kriging": f"kriging, nugget {self.smoothing}",
            "grid": "the grid's nearest points",
        }[self.kernel]
        if self.lapse:
            words += f", {self.lapse:+.1f} a km of height"
        if self.lapse_freedom:
            words += " and each day's own change with height"
        return words

    def is_local_among(self, sites: "Places") -> bool:
        """Whether there are so many that each place takes only its nearest."""
        return bool(self.most_sites and len(sites) > self.most_sites)


PLAIN_METHODS = (
    Method(most_sites=None),
    *(Method("thin-plate spline", smoothing, most_sites=None) for smoothing in (0.1, 1.0, 10.0)),
)
METHODS = (
    *(replace(method, most_sites=MOST_SITES_AT_ONCE) for method in PLAIN_METHODS),
    *(Method("kriging", nugget) for nugget in (0.05, 0.2, 0.6)),
)


@dataclass(frozen=True)
class Places:
    xy: np.ndarray  # places x 2, in metres
    height_km: np.ndarray

    @classmethod
    def at(cls, xy: np.ndarray, height_m: np.ndarray | None = None) -> Self:
        return cls(xy, np.zeros(len(xy)) if height_m is None else height_m / 1000)

    @classmethod
    def from_bytes(cls, packed: bytes) -> Self:
        columns = np.frombuffer(packed).reshape(-1, 3)
        return cls(columns[:, :2], columns[:, 2])

    def as_bytes(self) -> bytes:
        return np.column_stack([self.xy, self.height_km]).astype(float).tobytes()

    def __len__(self) -> int:
        return len(self.xy)

    def __getitem__(self, chosen: np.ndarray | slice) -> Self:
        return type(self)(self.xy[chosen], self.height_km[chosen])


def interpolate(table: np.ndarray, sites: Places, targets: Places, method: Method) -> np.ndarray:
    """Days x sites to days x targets. NaN if no site reports.

    But for the effect of height, a value stays within the range of its day's readings.
    """
    level = table - method.lapse * sites.height_km  # as at sea level
    if method.kernel == "grid":
        field = _from_nearest(level, sites, targets, GRID_CORNERS)
    elif method.is_local_among(sites):
        field = _from_local_sites(level, sites, targets, method)
    else:
        field = _from_all_sites(level, sites, targets, method)
    lowest = np.fmin.reduce(level, axis=1)
    highest = np.fmax.reduce(level, axis=1)
    return field.clip(lowest[:, None], highest[:, None]) + method.lapse * targets.height_km


def choose_method(table: np.ndarray, sites: Places, candidates: list[Method]) -> tuple[Method, float | None]:
    """The one with the least error at sites that are left out, and that root mean square error."""
    table = table[(~np.isnan(table)).sum(axis=1) > 1]
    if not len(table):
        return candidates[0], None
    table = table[:: math.ceil(len(table) / DAYS_TO_COMPARE)]
    errors = [_root_mean_square(left_out(table, sites, method) - table) for method in candidates]
    return candidates[int(np.argmin(errors))], min(errors)


def _root_mean_square(errors: np.ndarray) -> float:
    return float(np.sqrt(np.nanmean(errors**2)))


def with_heights(name: str, table: np.ndarray, sites: Places, methods: list[Method]) -> list[Method]:
    """The `methods`, for a reading that changes with height."""
    if name not in USUAL_LAPSE:
        return methods
    lapse = round(fit_lapse(name, table, sites), 2)
    steady = [replace(method, lapse=lapse) for method in methods]
    kriging = [method for method in steady if method.kernel == "kriging"]
    return steady + [replace(method, lapse_freedom=DAILY_LAPSE_FREEDOM) for method in kriging]


def with_coarse_heights(name: str, table: np.ndarray, sites: Places, methods: list[Method]) -> list[Method]:
    """The `methods` both without heights and with them, unless the reading changes with them in the unusual direction.

    A coarse map puts a valley's station up among the hills. What then looks like the effect of height is that of
    shelter or of distance from the sea, and must not be carried on to the summits.
    """
    lapsed = with_heights(name, table, sites, methods)
    return methods + [method for method in lapsed if method.lapse * USUAL_LAPSE.get(name, 0) > 0]


def fit_lapse(name: str, table: np.ndarray, sites: Places) -> float:
    """From how each site differs from its neighbours in height and in its readings, drawn towards the usual lapse."""
    table = table[:: len(table) // DAYS_TO_COMPARE + 1]
    heights = np.where(np.isnan(table), np.nan, sites.height_km)
    extra_height = heights - left_out(heights, sites, Method())
    extra_reading = table - left_out(table, sites, Method())
    days = max(int((~np.isnan(extra_height)).any(axis=1).sum()), 1)
    covariation = np.nansum(extra_height * extra_reading) / days
    variation = np.nansum(extra_height**2) / days
    prior = LAPSE_PRIOR_KM**2
    return float((covariation + prior * USUAL_LAPSE[name]) / (variation + prior))


def left_out(table: np.ndarray, sites: Places, method: Method) -> np.ndarray:
    """Each reading as estimated without its own site. In a large network a tenth of the sites is left out at once."""
    if method.kernel == "grid" or method.is_local_among(sites):
        return _left_out_in_folds(table, sites, method)
    level = table - method.lapse * sites.height_km
    weights = _inverse_squares(cdist(sites.xy, sites.xy))
    np.fill_diagonal(weights, 0)
    estimate = _weighted_mean(level, weights)
    if method.kernel != "inverse distance":
        for days, reporting in _networks(level):
            block = np.ix_(days, reporting)
            estimate[block] = _left_out_of_kernel(level[block], sites[reporting], sites.xy[0], method)
    return estimate + method.lapse * sites.height_km


def _left_out_in_folds(table: np.ndarray, sites: Places, method: Method) -> np.ndarray:
    always_local = replace(method, most_sites=1)
    estimate = np.empty(table.shape)
    for fold in range(min(FOLDS, len(sites))):
        is_out = np.arange(len(sites)) % FOLDS == fold
        estimate[:, is_out] = interpolate(table[:, ~is_out], sites[~is_out], sites[is_out], always_local)
    return estimate


def _left_out_of_kernel(values: np.ndarray, sites: Places, origin: np.ndarray, method: Method) -> np.ndarray:
    """`values` are days x sites, with none silent. Each estimate stays within the range of the other sites."""
    inverse = np.linalg.inv(_system(sites, origin, method))[: len(sites), : len(sites)]
    # The residual is the site's coefficient over the inverse's diagonal (Rippa 1999), so nothing is fitted again.
    estimate = values - values @ inverse / np.diag(inverse)
    ordered = np.sort(values, axis=1)
    lowest_other = np.where(values == ordered[:, :1], ordered[:, 1:2], ordered[:, :1])
    highest_other = np.where(values == ordered[:, -1:], ordered[:, -2:-1], ordered[:, -1:])
    return estimate.clip(lowest_other, highest_other)


def _inverse_squares(distance_m: np.ndarray) -> np.ndarray:
    return 1 / ((distance_m / UNIT_M) ** 2 + 1e-12)


def _weighted_mean(table: np.ndarray, weights: np.ndarray | csr_array) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return np.nan_to_num(table) @ weights / (~np.isnan(table) @ weights)


def _networks(table: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The days and the sites of each set of reporting sites that is large enough for a kernel."""
    patterns, pattern_of_day = np.unique(~np.isnan(table), axis=0, return_inverse=True)
    for number, pattern in enumerate(patterns):
        if pattern.sum() >= FEWEST_SITES:
            yield np.flatnonzero(pattern_of_day == number), np.flatnonzero(pattern)


def _kernel(one: Places, other: Places, method: Method) -> np.ndarray:
    """Between each of `one` and each of `other`. Any axes before the places' are kept."""
    east = one.xy[..., :, None, 0] - other.xy[..., None, :, 0]
    north = one.xy[..., :, None, 1] - other.xy[..., None, :, 1]
    distance = np.hypot(east, north) / UNIT_M
    if method.kernel == "thin-plate spline":
        return xlogy(distance**2, distance)  # r² ln r
    # Kriging with a linear variogram, in which height is a random slope.
    return method.lapse_freedom * one.height_km[..., :, None] * other.height_km[..., None, :] - distance


def _trend(places: Places, origin: np.ndarray, method: Method) -> np.ndarray:
    """The terms that are fitted freely: a spline's plane, or kriging's mean."""
    constant = np.ones((*places.height_km.shape, 1))
    if method.kernel == "kriging":
        return constant
    return np.concatenate([constant, (places.xy - origin) / UNIT_M], axis=-1)


def _system(sites: Places, origin: np.ndarray, method: Method) -> np.ndarray:
    """The matrix [[kernel + smoothing, trend], [trend', 0]], whose solution is the sites' and the trend's weights."""
    trend = _trend(sites, origin, method)
    *batch, count, terms = trend.shape
    kernel = _kernel(sites, sites, method) + (method.smoothing or 0) * np.eye(count)
    corner = np.broadcast_to(-np.diag([0, RIDGE, RIDGE][:terms]), (*batch, terms, terms))
    return np.block([[kernel, trend], [trend.swapaxes(-1, -2), corner]])


def _from_all_sites(table: np.ndarray, sites: Places, targets: Places, method: Method) -> np.ndarray:
    field = _weighted_mean(table, _inverse_squares(cdist(sites.xy, targets.xy)))
    if method.kernel == "inverse distance":
        return field
    origin = sites.xy[0]
    basis = np.vstack([_kernel(sites, targets, method), _trend(targets, origin, method).T])
    coefficients = np.zeros((len(table), len(basis)))
    fitted = np.zeros(len(table), bool)
    for days, reporting in _networks(table):
        inverse = np.linalg.inv(_system(sites[reporting], origin, method))
        solution = inverse[:, : len(reporting)] @ table[np.ix_(days, reporting)].T
        coefficients[np.ix_(days, np.r_[reporting, len(sites) : len(basis)])] = solution.T
        fitted[days] = True
    field[fitted] = coefficients[fitted] @ basis
    return field


def _nearest(sites: Places, targets: Places, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Targets x `count`: the distances to the nearest sites, and which they are."""
    return KDTree(sites.xy).query(targets.xy, list(range(1, min(count, len(sites)) + 1)))


def _as_matrix(weights: np.ndarray, site: np.ndarray, sites: int) -> csr_array:
    """Sites x targets."""
    starts = np.arange(len(site) + 1) * site.shape[1]
    return csr_array((weights.ravel(), site.ravel(), starts), (len(site), sites)).T


def _from_nearest(table: np.ndarray, sites: Places, targets: Places, count: int) -> np.ndarray:
    """By inverse distance from the nearest sites or, where all of those are silent, from the nearest that are not."""
    distance, site = _nearest(sites, targets, count)
    field = _weighted_mean(table, _as_matrix(_inverse_squares(distance), site, len(sites)))
    for day in np.flatnonzero(np.isnan(field).any(axis=1) & ~np.isnan(table).all(axis=1)):
        reporting = ~np.isnan(table[day])
        unreached = np.isnan(field[day])
        (values,) = _from_nearest(table[[day]][:, reporting], sites[reporting], targets[unreached], count)
        field[day, unreached] = values
    return field


def _from_local_sites(table: np.ndarray, sites: Places, targets: Places, method: Method) -> np.ndarray:
    """Each target has fixed weights on its nearest sites, so the work grows only as their number does.

    A silent site first gets the value of those around it.
    """
    if method.kernel == "inverse distance":
        return _from_nearest(table, sites, targets, NEAREST_SITES)
    whole = np.where(np.isnan(table), _from_nearest(table, sites, sites, NEAREST_SITES), table)
    return whole @ _local_weights(sites.as_bytes(), targets.as_bytes(), method)


@lru_cache(maxsize=8)
def _local_weights(packed_sites: bytes, packed_targets: bytes, method: Method) -> csr_array:
    """Sites x targets. They are kept, since every morning of a replay asks for the same."""
    sites = Places.from_bytes(packed_sites)
    targets = Places.from_bytes(packed_targets)
    _, site = _nearest(sites, targets, NEAREST_SITES)
    weights = np.empty(site.shape)
    for start in range(0, len(targets), TARGETS_AT_ONCE):
        batch = slice(start, start + TARGETS_AT_ONCE)
        around = sites[site[batch]]
        target = Places(targets.xy[batch, None], targets.height_km[batch, None])
        trend = _trend(target, target.xy, method).swapaxes(1, 2)
        wanted = np.concatenate([_kernel(around, target, method), trend], axis=1)
        solution = np.linalg.solve(_system(around, target.xy, method), wanted)
        weights[batch] = solution[:, : site.shape[1], 0]  # the rest is the trend's
    return _as_matrix(weights, site, len(sites))
