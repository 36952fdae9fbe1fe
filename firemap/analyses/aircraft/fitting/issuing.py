"""The targets of a morning's issued forecast: a mean over its weather scenarios, with ranges."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from firemap.analyses.aircraft.fitting.scenarios import ScenarioModel, block_sums, scenario_predictors
from firemap.analyses.aircraft.fitting.training import TypeFit
from firemap.analyses.aircraft.results import stored
from firemap.analyses.aircraft.results.outlook import TargetOutlook
from firemap.analyses.aircraft.summary import AircraftSummary
from firemap.analyses.occurrence.results.days import region_and_zones
from firemap.analyses.outlook import Outlook
from firemap.names import ALL, OTHER, REGION
from firemap.scoring.ranges import count_range, stepped
from firemap.seasons import Calendar
from firemap.store.results import Results
from firemap.store.stages import Arrays
from firemap.study import Study

LEAST_CHANCE = 1e-12  # of fire, so that every block's cells have some weight


@dataclass(frozen=True)
class FiresAhead:
    """What every type of aircraft takes from an outlook. The causes are all the study's, with any unlisted ones."""

    outlook: Outlook
    probability: np.ndarray  # causes x days x cells
    burning: np.ndarray  # scenarios x causes x days x blocks
    predictors: list[np.ndarray]  # of aircraft use

    def chances(self, of_type: ScenarioModel, conditional: str) -> np.ndarray:
        """P(aircraft | fire), laid out as `burning` is."""
        return of_type.chances(conditional, self.outlook, self.predictors, self.probability)


class TargetIssuer:
    def __init__(self, results: Results, held_out: bool) -> None:
        self._results = results
        self._summary = results.summary(AircraftSummary)
        self._calendar = Calendar(Study.model_validate(results.study).period)
        is_operational = self._summary.is_refitted and not held_out
        names = [stored.fit_name(number, is_operational) for number in range(len(self._summary.types))]
        self.models = [ScenarioModel(TypeFit.from_arrays(results.arrays(f"{stored.FOLDER}/{name}"))) for name in names]
        self._of_unlisted = _map_of_unlisted(results) if OTHER in results.parts else None

    def __call__(self, outlook: Outlook) -> Arrays:
        results = self._results
        ahead = self.fires_ahead(outlook)
        by_zone = partial(outlook.blocks.by_zone, zones=len(results.zones))
        burning = by_zone(ahead.burning).astype(float)
        expected_fires = outlook.totals["expected"][-len(results.parts) :, :, -len(results.zones) :]
        mean_burning = burning.mean(axis=0)
        fires_per_cell = expected_fires / np.where(mean_burning > 0, mean_burning, np.nan)
        fires = self._with_sums(burning * fires_per_cell)

        expected = []
        dispersion = []
        for of_type, summary in zip(self.models, self._summary.types.values(), strict=True):
            burning_targets = by_zone(ahead.burning * ahead.chances(of_type, summary.default))
            targets = self._with_sums(burning_targets * fires_per_cell * summary.per_fire)
            expected.append(targets.mean(axis=0))
            dispersion.append(_dispersion(targets, fires, outlook.totals["dispersion"]))
        low, high = count_range(np.array(expected), np.array(dispersion))
        return TargetOutlook(
            aircraft=np.array(list(self._summary.types)),
            cause=np.array(list(dict.fromkeys([ALL, *results.parts]))),
            date=outlook.dates,
            zone=np.array(region_and_zones(results)),
            expected=np.array(expected, np.float32),
            low=low.astype(np.float32),
            high=high.astype(np.float32),
            dispersion=np.array(dispersion, np.float32),
        ).as_arrays()

    def fires_ahead(self, outlook: Outlook) -> FiresAhead:
        results = self._results
        probability = outlook.probability
        burning = outlook.burning
        if self._of_unlisted is not None:  # the weather does not move these
            of_unlisted = np.broadcast_to(self._of_unlisted, probability[:1].shape)
            probability = np.concatenate([probability, of_unlisted])
            burning_unlisted = np.broadcast_to(block_sums(of_unlisted, outlook), burning[:, :1].shape)
            burning = np.concatenate([burning, burning_unlisted], axis=1)
        variables = results.occurrence.weather.variables if results.occurrence.weather else []
        lat = results.table("cells")["lat"].to_numpy()
        predictors = scenario_predictors(outlook, self._calendar, variables, lat, stored.settings(results).leads)
        return FiresAhead(outlook, np.fmax(probability, LEAST_CHANCE), burning, predictors)

    def _with_sums(self, table: np.ndarray) -> np.ndarray:
        """Scenarios x causes x days x zones, with all causes and the whole region put first."""
        if self._results.parts != [ALL]:
            table = np.concatenate([table.sum(axis=1, keepdims=True), table], axis=1)
        if self._results.zones != [REGION]:
            table = np.concatenate([np.nansum(table, axis=-1, keepdims=True), table], axis=-1)
        return table


def _map_of_unlisted(results: Results) -> np.ndarray:
    """By cell: where in a zone the fires of unlisted causes fall. How many there are comes with each outlook."""
    last_day = slice(results.occurrence.days - 1, results.occurrence.days)
    (chance,) = results.probability(results.occurrence.default_model, OTHER, last_day)
    return np.fmax(chance, LEAST_CHANCE)


def _dispersion(targets: np.ndarray, fires: np.ndarray, of_fires: np.ndarray) -> np.ndarray:
    """The dispersion φ of the targets, from the expected targets and fires μₛ in each scenario.

    A mixture of negative binomials has 1 + φ = (1 + φ within a scenario) · mean(μₛ²) / mean(μₛ)². Thinning keeps the φ
    within a scenario, so the targets' 1 + φ differs from the fires' by the last factor alone.
    """

    def between_scenarios(expected: np.ndarray) -> np.ndarray:
        return (expected**2).mean(axis=0) / expected.mean(axis=0) ** 2

    return stepped((1 + of_fires) * between_scenarios(targets) / between_scenarios(fires) - 1)
