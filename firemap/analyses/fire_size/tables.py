"""The tables of the analysis of fire size."""

import pandas as pd

from firemap.analyses.fire_size.results import exploration, scores, stored, what_if
from firemap.analyses.fire_size.results.large_fires import day_table
from firemap.analyses.occurrence.results.scores import ALPHA, BETA
from firemap.exports.choices import Alpha, Beta, Cause, Cell, Date, Given, Model
from firemap.exports.tables import Tables
from firemap.names import ALL
from firemap.store.mapped_days import find_day
from firemap.store.results import Results

TABLES = Tables()


@TABLES.add()
def burned_area_scores(results: Results) -> pd.DataFrame:
    return scores.of_area(results)


@TABLES.add()
def burned_area_classes(results: Results) -> pd.DataFrame:
    return scores.of_classes(results)


@TABLES.add()
def burned_area_groups(results: Results) -> pd.DataFrame:
    return exploration.by_group(results)


@TABLES.add()
def burned_area_places(results: Results) -> pd.DataFrame:
    return exploration.by_place(results)


@TABLES.add()
def burned_area_correlations(results: Results) -> pd.DataFrame:
    return exploration.correlations(results)


@TABLES.add()
def burned_area_histograms(results: Results) -> pd.DataFrame:
    return exploration.histograms(results)


@TABLES.add()
def burned_area_residuals(results: Results, model: Model = None) -> pd.DataFrame:
    return exploration.residuals(results, model)


@TABLES.add()
def burned_area_coefficients(results: Results) -> pd.DataFrame:
    return stored.table(results, "coefficients")


@TABLES.add()
def burned_area_tests(results: Results) -> pd.DataFrame:
    return stored.table(results, "tests")


@TABLES.add()
def burned_area_tree(results: Results) -> pd.DataFrame:
    return stored.table(results, "tree")


@TABLES.add()
def burned_area_tuning(results: Results) -> pd.DataFrame:
    return stored.table(results, "tuning")


@TABLES.add()
def burned_area_growth(results: Results) -> pd.DataFrame:
    return stored.table(results, "growth")


@TABLES.add()
def size_chances(results: Results, alpha: Alpha = ALPHA, beta: Beta = BETA) -> pd.DataFrame:
    return scores.of_chances(results, alpha, beta)


@TABLES.add()
def size_quantiles(results: Results) -> pd.DataFrame:
    return scores.of_quantiles(results)


@TABLES.add(with_forecasts=True)
def size_what_if(
    results: Results, model: Model = None, cell: Cell = None, date: Date = None, given: Given = None
) -> pd.DataFrame:
    return what_if.one_fire(results, model, cell, date, given).chances()


@TABLES.add(with_forecasts=True)
def size_conditions(
    results: Results, model: Model = None, cell: Cell = None, date: Date = None, given: Given = None
) -> pd.DataFrame:
    return what_if.one_fire(results, model, cell, date, given).conditions()


@TABLES.add(with_forecasts=True)
def large_fires(results: Results, date: Date = None, model: Model = None, cause: Cause = ALL) -> pd.DataFrame:
    return day_table(results, find_day(results, date), model or results.occurrence.default_model, cause)
