"""The tables of the joint analysis of count and size."""

import pandas as pd

from firemap.analyses.count_and_size.results import fits
from firemap.exports.choices import Cause, Season
from firemap.exports.tables import Tables
from firemap.names import ALL
from firemap.store.results import Results

TABLES = Tables()


@TABLES.add()
def linking(results: Results, cause: Cause = ALL, season: Season = None) -> pd.DataFrame:
    return fits.table(results, "linking", cause, season)


@TABLES.add()
def joint_fits(results: Results, cause: Cause = ALL, season: Season = None) -> pd.DataFrame:
    return fits.table(results, "fits", cause, season)


@TABLES.add()
def joint_candidates(results: Results, cause: Cause = ALL, season: Season = None) -> pd.DataFrame:
    return fits.table(results, "candidates", cause, season)


@TABLES.add()
def joint_tests(results: Results, cause: Cause = ALL, season: Season = None) -> pd.DataFrame:
    return fits.table(results, "tests", cause, season)


@TABLES.add()
def joint_parameters(results: Results, cause: Cause = ALL, season: Season = None) -> pd.DataFrame:
    return fits.table(results, "parameters", cause, season)


@TABLES.add()
def joint_daily(results: Results, cause: Cause = ALL, season: Season = None) -> pd.DataFrame:
    return fits.table(results, "daily", cause, season)


@TABLES.add()
def joint_heaping(results: Results, cause: Cause = ALL, season: Season = None) -> pd.DataFrame:
    return fits.table(results, "heaping", cause, season)


@TABLES.add()
def joint_checks(results: Results, cause: Cause = ALL, season: Season = None) -> pd.DataFrame:
    return fits.table(results, "checks", cause, season)


@TABLES.add()
def joint_correlations(results: Results, cause: Cause = ALL) -> pd.DataFrame:
    return fits.zone_correlations(results, cause)


@TABLES.add()
def season_kind(results: Results, cause: Cause = ALL) -> pd.DataFrame:
    return fits.season_kind(results, cause)


@TABLES.add()
def season_linking(results: Results, cause: Cause = ALL) -> pd.DataFrame:
    return fits.so_far_table(results, "linking", cause)


@TABLES.add()
def season_ahead(results: Results, cause: Cause = ALL) -> pd.DataFrame:
    return fits.so_far_table(results, "ahead", cause)
