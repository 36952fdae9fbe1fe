"""Linear and logistic models, a tree and forests, each beside one with no skill.

They follow "Predicting the area burned by forest fires with weather data", an analysis in R of the Montesinho fires
of Cortez and Morais (2007).
"""

from itertools import product

import numpy as np
import pandas as pd

from firemap.analyses.fire_size.fitting.fires import CLASSIC, SizedFires
from firemap.analyses.fire_size.models import forest, regression, tree
from firemap.analyses.fire_size.results.distribution import INITIAL
from firemap.threads import in_parallel

PLACE_AND_TIME, CODES, READINGS = CLASSIC[:4], CLASSIC[4:8], CLASSIC[8:]
NESTED = [
    *product(["none"], ["temp", "m", "fwi", "stm", "stfwi", "complete"]),
    *(("fwi", "stfwi"), ("m", "stm")),
    *product(["temp", "stm", "stfwi", "no_weekend"], ["complete"]),
]


def complete_variables(fires: SizedFires) -> pd.DataFrame:
    """A missing number becomes the training fires' median."""
    names = [name for name in dict.fromkeys([*CLASSIC, *fires.own]) if name in fires.assessed]
    columns = {}
    for name, own in fires.assessed[names].items():
        if own.dtype == "category":
            seen = own[fires.train].cat.remove_unused_categories().cat.categories
            columns[name] = own.cat.reorder_categories([*seen, *own.cat.categories.difference(seen)])
        else:
            own = own.fillna(own[fires.train].median())
            columns[name] = np.log1p(own) if name == INITIAL else own
    return pd.DataFrame(columns)


def predictor_sets(variables: pd.DataFrame, rows: int) -> dict[str, pd.DataFrame]:
    """Those that the fires have the variables for, and enough rows to fit."""
    place, codes, readings = ([name for name in own if name in variables] for own in (PLACE_AND_TIME, CODES, READINGS))
    sets = {
        "complete": list(variables),
        "stfwi": place and codes and place + codes,
        "stm": place and readings and place + readings,
        "fwi": codes,
        "m": readings,
        "temp": ["temp"] * ("temp" in variables),
        "temp_weekend": ["temp", "weekend"] * ({"temp", "weekend"} <= set(variables)),
        "no_weekend": [name for name in variables if name != "weekend"] * ("weekend" in variables),
    }
    columns = {name: regression.dummies(variables[own]) for name, own in sets.items() if own}
    return {name: own for name, own in columns.items() if own.shape[1] < rows - 2} | {"none": variables[[]]}


def fit_all(fires: SizedFires, large: float, seed: int) -> dict[str, pd.DataFrame]:
    """The tables to store. `fitted` has every fire's ln(1 + ha), and `chances` its chance of being large."""
    variables, train = complete_variables(fires), fires.train
    response, is_large = np.log1p(fires.hectares), fires.hectares > large
    sets = predictor_sets(variables, int(train.sum()))
    linear = {name: regression.linear(own, response, train) for name, own in sets.items() if name != "temp_weekend"}
    tests = [
        (f"linear_{small}", f"linear_{big}", linear[small].deviance, linear[big].deviance, linear[big].freedom, *result)
        for small, big in NESTED
        if {small, big} <= linear.keys() and linear[small].freedom > linear[big].freedom
        for result in [regression.f_test(linear[small], linear[big])]
    ]
    variance = linear["none"].deviance / linear["none"].freedom
    fits = {f"linear_{name}": fit for name, fit in linear.items() if name != "no_weekend"}
    rows = {
        name: {"aic": fit.aic, "adjusted_r2": 1 - fit.deviance / fit.freedom / variance} for name, fit in fits.items()
    }
    nodes, by_tree = tree.grow(variables, response, train)
    tasks = {"area": response, "large": is_large}
    forests = {task: forest.tuned(variables, own, train, seed) for task, own in tasks.items()}
    fitted = {name: fit.predicted for name, fit in fits.items()} | {
        "tree": by_tree,
        "forest": forests["area"].predicted,
    }
    fitted["median"] = np.full(len(train), np.log1p(np.median(fires.hectares[train])))

    def classify(name: str) -> tuple[regression.Fit, float]:
        own, random = sets[name], np.random.default_rng(seed)
        accuracy = regression.cross_validated_accuracy(own[train], is_large[train], random)
        return regression.binary(own, is_large, train), accuracy

    names, chances = [name for name in sets if name not in ("temp", "no_weekend")], {}
    for name, (fit, accuracy) in zip(names, in_parallel(classify, names), strict=True):
        fits[f"logistic_{name}"], chances[f"logistic_{name}"] = fit, fit.predicted
        rows[f"logistic_{name}"] = {"aic": fit.aic, "held_out_accuracy": accuracy}
    chances["forest_classifier"] = forests["large"].predicted
    rows["forest_classifier"] = {"held_out_accuracy": 1 - forests["large"].growth[-1]}
    for name, fit in fits.items():
        rows[name]["parameters"] = len(fit.coefficients)
    growth = {task: own.growth for task, own in forests.items()}
    test_columns = ["smaller", "larger", "smaller_rss", "larger_rss", "residual_df", "df", "f", "p_value"]
    return {
        "fits": pd.DataFrame.from_dict(rows, "index").reset_index(names="model"),
        "coefficients": _stacked({name: fit.coefficients for name, fit in fits.items()}, "model"),
        "tests": pd.DataFrame(tests, columns=test_columns),
        "tree": nodes,
        "tuning": _stacked({task: own.tuning for task, own in forests.items()}, "task"),
        "growth": pd.DataFrame(
            {"trees": np.linspace(0, forest.TREES, len(growth["area"]) + 1, dtype=int)[1:], **growth}
        ),
        "fitted": pd.DataFrame(fitted),
        "chances": pd.DataFrame(chances)[~train],
    }


def _stacked(tables: dict[str, pd.DataFrame], key: str) -> pd.DataFrame:
    return pd.concat(tables, names=[key, None]).reset_index(key).reset_index(drop=True)
