"""The aircraft analysis's part of a forecast."""

import numpy as np
from scipy import special

from firemap.analyses.aircraft.fitting.issuing import TargetIssuer
from firemap.analyses.aircraft.fitting.maps import write_conditional
from firemap.analyses.aircraft.fitting.reported import write_reported_targets
from firemap.analyses.aircraft.fitting.scenarios import block_sums
from firemap.analyses.aircraft.results.outlook import LATEST
from firemap.analyses.aircraft.results.stored import FOLLOW_WEATHER
from firemap.analyses.contexts import ForecastContext
from firemap.analyses.outlook import Outlook

ROUNDS = 3  # of scaling the odds; each leaves a small part of the gap


def write_forecast(context: ForecastContext) -> None:
    period = context.predictors.sources
    write_reported_targets(period, context.folder)
    issuer = TargetIssuer(context.results, held_out=False)
    fits = [of_type.fit for of_type in issuer.models]
    scaling = _ScenarioScaling(issuer, context.outlook) if context.outlook else None
    write_conditional(context.predictors, fits, period.calendar.used, context.daily, context.first_day, scaling)
    if context.issued:
        np.savez_compressed(context.folder / f"{LATEST}.npz", allow_pickle=False, **context.issued)


class _ScenarioScaling:
    """Scales the odds in each block of the days ahead, so that its fires need aircraft as often as in the scenarios."""

    def __init__(self, issuer: TargetIssuer, outlook: Outlook) -> None:
        ahead = issuer.fires_ahead(outlook)
        self._outlook = outlook
        self._of_fire = ahead.probability
        self._shares = {  # by type and model, as causes x days x blocks
            (number, model): (ahead.burning * ahead.chances(of_type, model)).sum(axis=0) / ahead.burning.sum(axis=0)
            for number, of_type in enumerate(issuer.models)
            for model in FOLLOW_WEATHER
        }

    def __call__(self, number: int, model: str, cause: int, dates: np.ndarray, chance: np.ndarray) -> np.ndarray:
        outlook = self._outlook
        _, days, days_ahead = np.intersect1d(dates, outlook.dates, return_indices=True)
        if model not in FOLLOW_WEATHER or not len(days):
            return chance
        of_fire = self._of_fire[cause, days_ahead]
        wanted = special.logit(self._shares[number, model][cause, days_ahead])
        block = outlook.blocks.of_cell
        ahead = chance[days]
        for _ in range(ROUNDS):
            share = block_sums(of_fire * ahead, outlook) / block_sums(of_fire, outlook)
            shift = np.nan_to_num(wanted - special.logit(share), nan=0, posinf=0, neginf=0)
            ahead = special.expit(special.logit(ahead) + np.where(block >= 0, shift[:, block], 0))
        scaled = chance.copy()
        scaled[days] = ahead
        return scaled
