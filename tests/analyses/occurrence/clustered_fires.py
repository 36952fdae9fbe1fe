"""Small studies with known effects, whose fires may cluster, and what a model's tests and bands make of them."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import xarray as xr
from scipy import ndimage, signal, special, stats

from firemap.analyses.occurrence.models import MODELS
from firemap.analyses.occurrence.models.additive import AdditiveSettings
from firemap.analyses.occurrence.models.base import Job
from firemap.analyses.occurrence.models.effects import Z_95
from firemap.analyses.occurrence.models.history import HISTORICAL_RATE

USUAL_LOGIT = -4.5
WEATHER = ["ffmc", "temp", "wind"]
LAYERS = ["roads", "towns", "lakes"]
# By kind of predictor: one with a strong effect, one with a weak effect, and one with none.
ROLES = dict(zip([*WEATHER, *LAYERS], ["strong", "weak", "none"] * 2, strict=True))


class Regime(NamedTuple):
    """The standard deviations, on the logit, of what no predictor explains."""

    spells: float = 0  # shared by all cells on a day, and lasting about five days
    places: float = 0  # lasting for ever: half of its variance is a cell's alone, and half is shared with neighbours
    weak_slope: float = 0.08  # of the weak effects, per standard deviation
    seasons: int = 8
    days: int = 90
    side: int = 12


def true_effect(model, regime, term, value):
    if ROLES[term] == "strong":
        return 0.4 * value if model == "logistic" else 0.6 * np.tanh(value)
    return regime.weak_slope * value * (ROLES[term] == "weak")


def _spells(random, dates):
    return signal.lfilter([0.6], [1, -0.8], random.normal(size=dates))[:, None]


def _patches(random, side, *leading):
    field = ndimage.gaussian_filter(random.normal(size=(*leading, side, side)), 1, mode="wrap", axes=(-2, -1))
    return (field / field.std()).reshape(*leading, -1)


def _land(random, side):
    return (_patches(random, side) + random.normal(size=side**2)) / np.sqrt(2)


def draw(model, regime, random):
    """A cube and its fires. As real ones do, the weather comes in spells and the layers in patches."""
    dates = regime.seasons * regime.days
    season, day = np.divmod(np.arange(dates), regime.days)
    row, column = np.divmod(np.arange(regime.side**2), regime.side)
    weather = [0.9 * _spells(random, dates) + 0.44 * _patches(random, regime.side, dates) for _ in WEATHER]
    layers = [_land(random, regime.side) for _ in LAYERS]
    cube = xr.Dataset(
        {"weather": (("variable", "date", "cell"), np.float32(weather)), "static": (("feature", "cell"), layers)},
        {
            "variable": WEATHER,
            "feature": LAYERS,
            "layer": ("feature", LAYERS),
            "season": ("date", season),
            "block": ("date", season),
            "day_of_season": ("date", day),
            "row": ("cell", row),
            "column": ("cell", column),
        },
        {"year_round": False, "season_days": regime.days},
    )
    logit = USUAL_LOGIT + regime.spells * _spells(random, dates) + regime.places * _land(random, regime.side)
    for term, values in zip(ROLES, [*weather, *layers], strict=True):
        logit = logit + true_effect(model, regime, term, values)
    return cube, (random.random(logit.shape) < special.expit(logit)).astype(np.int8)


def trial(model, regime, seed):
    """A row for each term: its p and its band's coverage, and both if cell-days are taken as independent."""
    cube, fire = draw(model, regime, np.random.default_rng(seed))
    fits = [MODELS[model].fit(cube, fire, Job(AdditiveSettings(), explain=explain)) for explain in (True, False)]
    robust, plain = (getattr(fit.parameters, "effects", fit.parameters) for fit in fits)
    table = robust.term_tests().set_index("term")
    # Each pair of a cell's fires enters its historical rate twice.
    plain_chi_squared = table["chi_squared"] / np.where(table.index == HISTORICAL_RATE, 2, 1)
    table["plain_p_value"] = stats.chi2.sf(plain_chi_squared, table["df"])
    for prefix, parameters in (("", robust), ("plain_", plain)):
        for term, (value, effect, error) in zip(parameters.terms, parameters.curves, strict=False):
            # The logistic model's historical rate takes up some of a layer's effect, so what is left is not known.
            if term in ROLES and (model == "gam" or term in WEATHER or ROLES[term] == "none"):
                seen = cube["weather"].sel(variable=term) if term in WEATHER else cube["static"].sel(feature=term)
                seen = seen.values.ravel()[:: max(1, seen.size // 1000)]
                miss = np.interp(seen, value, effect) - true_effect(model, regime, term, seen)
                margin = Z_95 * np.interp(seen, value, error)
                table.loc[term, f"{prefix}coverage"] = np.mean(np.abs(miss - miss.mean()) <= margin)
                table.loc[term, f"{prefix}margin"] = margin.mean()
    return table.reset_index()


def trials(model, regime, count, first_seed=0):
    return pd.concat(trial(model, regime, first_seed + number) for number in range(count))
