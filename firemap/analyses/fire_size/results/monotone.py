"""Which way the weather may move a fire's size: hotter, drier or windier never gives less."""

from dataclasses import replace

import numpy as np

from firemap.analyses.fire_size.results.distribution import Distribution
from firemap.weather.variables import FIRE_WEATHER, RAIN_MEMORIES

DIRECTIONS = {
    **dict.fromkeys(("temp", "wind", "c_haines", *FIRE_WEATHER), 1),
    **dict.fromkeys(("rh", "rain", *RAIN_MEMORIES), -1),
}
COLUMN = " (column)"  # ends the name of a predictor that is called like a built-in variable


def direction_of(name: str) -> int:
    """1 if a higher value may only raise the chance of a large fire, -1 if it may only lower it, and else 0."""
    return DIRECTIONS.get(name.removesuffix(COLUMN), 0)


def is_monotone(model: Distribution) -> bool:
    """Whether it was fitted so. The fits of results in format 1 were not."""
    return all(term.direction == direction_of(term.name) for term in model.terms if term.knots)


def made_monotone(model: Distribution) -> Distribution:
    """An unconstrained fit, with each weather curve replaced by the nearest monotone one.

    Its trees could still go the wrong way, so they are shown a usual fire's weather whatever the weather is.
    """
    if is_monotone(model):
        return model
    from scipy.optimize import isotonic_regression  # slow to import, and seldom needed

    lowest = model.arrays["levels"] - model.arrays["slopes"]
    highest = model.arrays["levels"] + model.arrays["slopes"]
    usual_weather = {}
    start = 0
    for term in model.terms:
        if term.knots and (direction := direction_of(term.name)):
            knots = slice(start, start + len(term.knots))
            for curve in (lowest, highest):
                curve[knots] = isotonic_regression(curve[knots], increasing=direction > 0).x
            usual_weather[term.name] = np.array([term.usual])
        start += term.size
    curves = {"levels": (highest + lowest) / 2, "slopes": (highest - lowest) / 2}
    return replace(model, arrays=model.arrays | curves, fixed_for_trees=usual_weather)
