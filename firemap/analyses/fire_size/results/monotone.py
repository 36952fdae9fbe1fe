"""Making an unconstrained fit give no smaller a fire in hotter, drier or windier weather."""

from dataclasses import replace

import numpy as np

from firemap.analyses.fire_size.distribution import Coefficients, Distribution, Term
from firemap.analyses.fire_size.variables import direction_of


def _is_unconstrained(term: Term) -> bool:
    """Whether it is a weather curve that the fit held to no direction, as all of format 1's are."""
    return bool(term.knots) and term.direction == 0 and direction_of(term.name) != 0


def is_monotone(model: Distribution) -> bool:
    return not any(map(_is_unconstrained, model.terms))


def made_monotone(model: Distribution) -> Distribution:
    """With each unconstrained weather curve replaced by the nearest monotone one.

    The trees could still go the wrong way, so they are shown a usual fire's weather whatever the weather is.
    """
    if is_monotone(model):
        return model
    from scipy.optimize import isotonic_regression  # slow to import, and seldom needed

    fitted = model.coefficients
    at_lowest = fitted.curves - fitted.tilts
    at_highest = fitted.curves + fitted.tilts
    usual_weather = {}
    for term, part in zip(model.terms, model.term_slices(), strict=True):
        if _is_unconstrained(term):
            knots = slice(part.start, part.start + len(term.knots))
            for curves in (at_lowest, at_highest):
                curves[knots] = isotonic_regression(curves[knots], increasing=direction_of(term.name) > 0).x
            usual_weather[term.name] = np.array([term.usual])
    levelled = Coefficients.from_ends(fitted.intercepts, fitted.gap_effects, at_lowest, at_highest)
    return replace(model, coefficients=levelled, fixed_for_trees=usual_weather)
