"""The chance that one new fire grows large, and the large fires to expect of a zone's new fires.

logit P(large | fire) = cause + place + Σ weather
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from firemap.analyses.large_fires.models.logistic import FLAT, Term, fit_logistic
from firemap.names import Reason
from firemap.numerics.parameters import Parameters
from firemap.weather.variables import LOGGED, reason_of

WEATHER_REASONS = (Reason.HEAT, Reason.DRYNESS, Reason.WIND, Reason.OTHER_WEATHER)
SKEWED = (*LOGGED, "dmc", "dc", "isi", "bui", "fwi")
ABOVE_HIGHEST_FFMC = 102
MOST_DEVIATIONS = 4  # weather farther from that of the training fires counts as this far

# The precisions of the priors. Weather and layers are in standard deviations.
WEATHER_PRECISION = 30
LAYER_PRECISION = 30
SURROUNDINGS_PRECISION = 10
CAUSE_PRECISION = 1

Weather = Mapping[str, np.ndarray]  # by variable, in its own unit


class TrainingFires(NamedTuple):
    """Those with a size."""

    is_large: np.ndarray
    cause: np.ndarray  # its place among the modelled causes, or -1
    cell: np.ndarray
    weather: Weather
    surroundings: np.ndarray  # how often fires around it grew large in other seasons, as a log ratio


class Expected(NamedTuple):
    """Each as days x zones, after any axis of scenarios."""

    fires: np.ndarray  # cells with a new fire
    large_fires: np.ndarray
    weather_effects: np.ndarray  # on the logit, summed over those fires; with a first axis of WEATHER_REASONS


@dataclass(frozen=True)
class Growth(Parameters):
    cause_effect: np.ndarray  # with the intercept. The last is for all causes that have no model
    layer_effect: np.ndarray  # by cell
    surroundings_slope: np.ndarray
    # By weather variable:
    variable: np.ndarray  # its name
    mean: np.ndarray
    deviation: np.ndarray
    slope: np.ndarray

    def place_effect(self, surroundings: np.ndarray) -> np.ndarray:
        """By cell."""
        return self.layer_effect + self.surroundings_slope * surroundings

    def weather_effects(self, weather: Weather, shape: tuple[int, ...]) -> np.ndarray:
        """WEATHER_REASONS x `shape`, which is that of each variable."""
        effects = np.zeros((len(WEATHER_REASONS), *shape), np.float32)
        for number, name in enumerate(self.variable.tolist()):
            standardised = _standardised(name, weather[name], float(self.mean[number]), float(self.deviation[number]))
            effects[WEATHER_REASONS.index(reason_of(name))] += float(self.slope[number]) * standardised
        return effects

    def chance(self, cause: np.ndarray, place_effect: np.ndarray, weather: Weather) -> np.ndarray:
        """Of each of some fires."""
        weather_effect = self.weather_effects(weather, cause.shape).sum(axis=0)
        return special.expit(self.cause_effect[cause] + place_effect + weather_effect)

    def expected(
        self, burning: np.ndarray, weather: Weather, place_effect: np.ndarray, membership: sparse.csr_array
    ) -> Expected:
        """A place is a cell or a block of cells.

        `burning` has the expected cells with fire, as causes x any scenarios x days x places. `place_effect` is
        causes x places, and `membership` is zones x places.
        """
        weather_effects = self.weather_effects(weather, burning.shape[1:])
        weather_effect = weather_effects.sum(axis=0)
        large_fires = np.zeros_like(weather_effect)
        for cause, of_cause in enumerate(burning):
            unchanging = (self.cause_effect[cause] + place_effect[cause]).astype(np.float32)
            large_fires += of_cause * special.expit(unchanging + weather_effect)
        fires = burning.sum(axis=0)
        return Expected(
            fires=sum_by_zone(fires, membership),
            large_fires=sum_by_zone(large_fires, membership),
            weather_effects=sum_by_zone(weather_effects * fires, membership),
        )


def fit_growth(fires: TrainingFires, causes: int, layers: np.ndarray) -> Growth:
    """`layers` is cells x static predictors."""
    names = list(fires.weather)
    mean = np.zeros(len(names))
    deviation = np.ones(len(names))
    weather = np.zeros((len(fires.cell), len(names)))
    for number, name in enumerate(names):
        values = _straightened(name, fires.weather[name])
        values = values[~np.isnan(values)]
        if len(values) and np.ptp(values) > 0:
            mean[number] = values.mean()
            deviation[number] = values.std()
            weather[:, number] = _standardised(name, fires.weather[name], mean[number], deviation[number])

    spread = layers.std(axis=0)
    layers = (layers - layers.mean(axis=0)) / np.where(spread > 0, spread, 1)
    layers = layers.clip(-MOST_DEVIATIONS, MOST_DEVIATIONS)
    terms = {
        "intercept": Term(np.ones(len(fires.cell)), FLAT),
        "cause": Term(np.eye(causes + 1)[fires.cause], CAUSE_PRECISION),
        "layers": Term(layers[fires.cell], LAYER_PRECISION),
        "surroundings": Term(fires.surroundings, SURROUNDINGS_PRECISION),
        "weather": Term(weather, WEATHER_PRECISION),
    }
    fitted = fit_logistic(terms, fires.is_large)
    return Growth(
        cause_effect=fitted["intercept"] + fitted["cause"],
        layer_effect=(layers @ fitted["layers"]).astype(np.float32),
        surroundings_slope=fitted["surroundings"].astype(np.float32),
        variable=np.array(names, str),
        mean=mean,
        deviation=deviation,
        slope=fitted["weather"],
    )


def _straightened(name: str, values: np.ndarray) -> np.ndarray:
    """On a scale on which equal steps matter about equally."""
    if name in SKEWED:
        return np.log1p(np.maximum(values, 0))
    if name == "ffmc":  # its last few points matter most
        return -np.log(np.maximum(ABOVE_HIGHEST_FFMC - values, 1))
    return values


def _standardised(name: str, values: np.ndarray, mean: float, deviation: float) -> np.ndarray:
    """A missing value counts as the mean."""
    standardised = (_straightened(name, values) - mean) / deviation
    return np.where(np.isnan(standardised), 0, standardised.clip(-MOST_DEVIATIONS, MOST_DEVIATIONS))


def zone_membership(zone_of_place: np.ndarray, is_counted: np.ndarray, zones: int) -> sparse.csr_array:
    """Zones x places."""
    places = np.flatnonzero(is_counted)
    return sparse.csr_array((np.ones(len(places)), (zone_of_place[places], places)), shape=(zones, len(is_counted)))


def sum_by_zone(values: np.ndarray, membership: sparse.csr_array) -> np.ndarray:
    """Along the last axis."""
    *other_axes, places = values.shape
    sums = (membership @ values.reshape(-1, places).T).T
    return sums.reshape(*other_axes, membership.shape[0])
