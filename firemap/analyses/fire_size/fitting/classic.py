"""Linear and logistic models, a tree and forests, each beside one with no skill.

They follow the Montesinho analysis: "Predicting the area burned by forest fires with weather data", an analysis in R
of the fires of Cortez and Morais (2007). Its sets of predictors are named by their letters (section 3.4): S is place,
T month and weekend, FWI the four codes, and M temperature, humidity and wind.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from firemap.analyses.fire_size.fitting.fires import SizedFires
from firemap.analyses.fire_size.models import forest, regression, tree
from firemap.analyses.fire_size.models.regression import FTest, LinearRegression, Regression
from firemap.analyses.fire_size.variables import (
    FWI_CODES,
    INITIAL_SIZE,
    MONTESINHO_VARIABLES,
    PLACE_AND_TIME,
    WEATHER_READINGS,
    is_category,
)
from firemap.threads import in_parallel

# Sets of predictors
LINEAR_SETS = ("complete", "stfwi", "stm", "fwi", "m", "temp", "none")
LOGISTIC_SETS = ("complete", "stfwi", "stm", "fwi", "m", "temp_weekend", "none")
ONLY_FOR_F_TEST = "no_weekend"
NESTED_PAIRS = (
    *(("none", larger) for larger in ("temp", "m", "fwi", "stm", "stfwi", "complete")),
    ("fwi", "stfwi"),
    ("m", "stm"),
    *((smaller, "complete") for smaller in ("temp", "stm", "stfwi", "no_weekend")),
)
FEWEST_RESIDUAL_DF = 2


@dataclass(frozen=True)
class ClassicTables:
    """The fields' names are the stored ones."""

    fits: pd.DataFrame  # a row for each regression and classifier
    coefficients: pd.DataFrame
    tests: pd.DataFrame  # nested F-tests
    tree: pd.DataFrame
    tuning: pd.DataFrame  # of the forests
    growth: pd.DataFrame  # the forests' errors by their number of trees
    fitted: pd.DataFrame  # fires x models, in ln(1 + ha)
    chances: pd.DataFrame  # test fires x models: of being large


def fit_classic_models(fires: SizedFires, large_ha: float, seed: int) -> ClassicTables:
    is_training = fires.is_training
    variables = _completed_variables(fires)
    sets = _predictor_sets(variables, int(is_training.sum()))
    log_area = np.log1p(fires.hectares)
    is_large = fires.hectares > large_ha

    linear_names = [name for name in (*LINEAR_SETS, ONLY_FOR_F_TEST) if name in sets]
    linear = {f"linear_{name}": regression.linear(sets[name], log_area, is_training) for name in linear_names}
    f_tests = _f_tests(linear)
    linear.pop(f"linear_{ONLY_FOR_F_TEST}", None)
    logistic, accuracy = _logistic_regressions(sets, is_large, is_training, seed)
    regression_tree = tree.grow(variables, log_area, is_training)
    area_forest = forest.tuned_forest(variables, log_area, is_training, seed)
    large_forest = forest.tuned_forest(variables, is_large, is_training, seed)
    accuracy["forest_classifier"] = 1 - large_forest.errors[-1]

    fitted = pd.DataFrame({name: fit.predicted for name, fit in linear.items()})
    median_log_area = np.log1p(np.median(fires.hectares[is_training]))
    chances = pd.DataFrame({name: fit.predicted for name, fit in logistic.items()})
    return ClassicTables(
        fits=_fit_table(linear, logistic, accuracy),
        coefficients=_stacked({name: fit.coefficients for name, fit in {**linear, **logistic}.items()}, "model"),
        tests=f_tests,
        tree=regression_tree.nodes,
        tuning=_stacked({"area": area_forest.tuning, "large": large_forest.tuning}, "task"),
        growth=pd.DataFrame({"trees": forest.TREE_COUNTS, "area": area_forest.errors, "large": large_forest.errors}),
        fitted=fitted.assign(tree=regression_tree.predicted, forest=area_forest.predicted, median=median_log_area),
        chances=chances.assign(forest_classifier=large_forest.predicted)[~is_training],
    )


def variable_names(fires: SizedFires) -> list[str]:
    """Those that the classic models take."""
    wanted = dict.fromkeys([*MONTESINHO_VARIABLES, *fires.read_at_fire])
    return [name for name in wanted if name in fires.at_assessment]


def _completed_variables(fires: SizedFires) -> pd.DataFrame:
    """A missing number becomes the training fires' median, and the first category is one that they have."""
    columns = {}
    for name in variable_names(fires):
        column = fires.at_assessment[name]
        of_training = column[fires.is_training]
        if is_category(column):
            seen = of_training.cat.remove_unused_categories().cat.categories
            unseen = column.cat.categories.difference(seen)
            columns[name] = column.cat.reorder_categories([*seen, *unseen])
        else:
            filled = column.fillna(of_training.median())
            columns[name] = np.log1p(filled) if name == INITIAL_SIZE else filled
    return pd.DataFrame(columns)


def _predictor_sets(variables: pd.DataFrame, training_fires: int) -> dict[str, pd.DataFrame]:
    """The columns of each set that the fires have the variables for, and enough rows to fit."""
    place_and_time = [name for name in PLACE_AND_TIME if name in variables]
    codes = [name for name in FWI_CODES if name in variables]
    readings = [name for name in WEATHER_READINGS if name in variables]
    names_by_set = {"complete": list(variables.columns), "fwi": codes, "m": readings}
    if place_and_time and codes:
        names_by_set["stfwi"] = place_and_time + codes
    if place_and_time and readings:
        names_by_set["stm"] = place_and_time + readings
    if "temp" in variables:
        names_by_set["temp"] = ["temp"]
    if "temp" in variables and "weekend" in variables:
        names_by_set["temp_weekend"] = ["temp", "weekend"]
    if "weekend" in variables:
        names_by_set["no_weekend"] = list(variables.columns.drop("weekend"))

    sets = {"none": variables[[]]}
    for set_name, names in names_by_set.items():
        columns = regression.dummies(variables[names])
        residual_df = training_fires - columns.shape[1] - 1
        if names and residual_df >= FEWEST_RESIDUAL_DF:
            sets[set_name] = columns
    return sets


def _f_tests(linear: dict[str, LinearRegression]) -> pd.DataFrame:
    rows = []
    for pair in NESTED_PAIRS:
        smaller, larger = (f"linear_{name}" for name in pair)
        if smaller not in linear or larger not in linear:
            continue
        if len(linear[larger].coefficients) > len(linear[smaller].coefficients):
            rows.append((smaller, larger, *regression.f_test(linear[smaller], linear[larger])))
    return pd.DataFrame(rows, columns=["smaller", "larger", *FTest._fields])


def _logistic_regressions(
    sets: dict[str, pd.DataFrame], is_large: np.ndarray, is_training: np.ndarray, seed: int
) -> tuple[dict[str, Regression], dict[str, float]]:
    """By model: its fit, and its cross-validated accuracy."""
    columns_by_model = {f"logistic_{name}": sets[name] for name in LOGISTIC_SETS if name in sets}

    def fit(columns: pd.DataFrame) -> Regression:
        return regression.logistic(columns, is_large, is_training)

    def accuracy(columns: pd.DataFrame) -> float:
        same_folds = np.random.default_rng(seed)
        return regression.cross_validated_accuracy(columns[is_training], is_large[is_training], same_folds)

    fits = in_parallel(fit, columns_by_model.values())
    accuracies = in_parallel(accuracy, columns_by_model.values())
    return dict(zip(columns_by_model, fits, strict=True)), dict(zip(columns_by_model, accuracies, strict=True))


def _fit_table(
    linear: dict[str, LinearRegression], logistic: dict[str, Regression], accuracy: dict[str, float]
) -> pd.DataFrame:
    regressions = {**linear, **logistic}
    columns = {
        "aic": {name: fit.aic for name, fit in regressions.items()},
        "adjusted_r2": {name: fit.adjusted_r2 for name, fit in linear.items()},
        "parameters": {name: len(fit.coefficients) for name, fit in regressions.items()},
        "held_out_accuracy": accuracy,
    }
    return pd.DataFrame(columns, index=[*linear, *accuracy]).reset_index(names="model")


def _stacked(tables: dict[str, pd.DataFrame], key_column: str) -> pd.DataFrame:
    return pd.concat(tables, names=[key_column, None]).reset_index(key_column).reset_index(drop=True)
