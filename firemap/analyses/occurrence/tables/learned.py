"""Tables of what the models were given, and what they learned."""

import pandas as pd

from firemap.analyses.occurrence.results import fits
from firemap.exports.choices import Cause, Model
from firemap.exports.tables import Tables
from firemap.names import ALL
from firemap.store.results import Results

TABLES = Tables()


@TABLES.add()
def effects(results: Results, cause: Cause = ALL, model: Model = None) -> pd.DataFrame:
    return fits.findings(results, "effects", cause, model)


@TABLES.add()
def coefficients(results: Results, cause: Cause = ALL, model: Model = None) -> pd.DataFrame:
    return fits.findings(results, "coefficients", cause, model)


@TABLES.add()
def term_tests(results: Results, cause: Cause = ALL, model: Model = None) -> pd.DataFrame:
    return fits.findings(results, "term_tests", cause, model)


@TABLES.add()
def importance(results: Results, cause: Cause = ALL, model: Model = None) -> pd.DataFrame:
    return fits.findings(results, "importance", cause, model)


@TABLES.add()
def candidates(results: Results) -> pd.DataFrame:
    return fits.candidates(results)


@TABLES.add()
def warnings(results: Results) -> pd.DataFrame:
    return fits.warnings(results)


@TABLES.add()
def interpolation(results: Results) -> pd.DataFrame:
    return fits.interpolation(results)


@TABLES.add()
def fires_by_day(results: Results, cause: Cause = ALL) -> pd.DataFrame:
    return fits.fires_by_day(results, cause)


@TABLES.add()
def fires_by_cell(results: Results, cause: Cause = ALL) -> pd.DataFrame:
    return fits.fires_by_cell(results, cause)
