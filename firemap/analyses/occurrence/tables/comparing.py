"""Tables that compare the models on the test seasons, for the chosen cause or for each."""

import pandas as pd

from firemap.analyses.occurrence.results import comparison, curves, extremes, misses
from firemap.analyses.occurrence.results import decisions as at_threshold
from firemap.analyses.occurrence.results import scores as beta_scores
from firemap.analyses.occurrence.results.paired_test import paired_tests
from firemap.analyses.occurrence.results.scores import ALPHA, BETA
from firemap.analyses.occurrence.results.summaries import selections
from firemap.exports.choices import Alpha, Beta, Cause, Model, Season, Zone
from firemap.exports.tables import Tables
from firemap.names import ALL, REGION
from firemap.store.results import Results

TABLES = Tables()


@TABLES.add()
def scores(
    results: Results,
    cause: Cause = ALL,
    season: Season = None,
    zone: Zone = REGION,
    alpha: Alpha = ALPHA,
    beta: Beta = BETA,
) -> pd.DataFrame:
    return pd.concat(beta_scores.score_table(rows, alpha, beta) for rows in selections(results, cause, season, zone))


@TABLES.add()
def leaderboard(
    results: Results,
    cause: Cause = ALL,
    season: Season = None,
    zone: Zone = REGION,
    alpha: Alpha = ALPHA,
    beta: Beta = BETA,
) -> pd.DataFrame:
    return pd.concat(comparison.leaderboard(rows, alpha, beta) for rows in selections(results, cause, season, zone))


@TABLES.add()
def verdict(
    results: Results,
    cause: Cause = ALL,
    season: Season = None,
    zone: Zone = REGION,
    alpha: Alpha = ALPHA,
    beta: Beta = BETA,
) -> pd.DataFrame:
    chosen = selections(results, cause, season, zone)
    return pd.DataFrame({"cause": rows.cause, "verdict": comparison.verdict(rows, alpha, beta)} for rows in chosen)


@TABLES.add()
def pairs(
    results: Results,
    cause: Cause = ALL,
    season: Season = None,
    zone: Zone = REGION,
    alpha: Alpha = ALPHA,
    beta: Beta = BETA,
) -> pd.DataFrame:
    chosen = selections(results, cause, season, zone)
    return pd.concat(comparison.pairs(rows, alpha, beta).merge(paired_tests(rows, alpha, beta)) for rows in chosen)


@TABLES.add()
def decisions(
    results: Results,
    cause: Cause = ALL,
    season: Season = None,
    zone: Zone = REGION,
    alpha: Alpha = ALPHA,
    beta: Beta = BETA,
) -> pd.DataFrame:
    return pd.concat(at_threshold.decisions(rows, alpha, beta) for rows in selections(results, cause, season, zone))


@TABLES.add()
def skill_by_cost(
    results: Results, cause: Cause = ALL, season: Season = None, zone: Zone = REGION, alpha: Alpha = ALPHA
) -> pd.DataFrame:
    return pd.concat(beta_scores.skill_by_cost(rows, alpha) for rows in selections(results, cause, season, zone))


@TABLES.add()
def ranking(results: Results, cause: Cause = ALL, season: Season = None, zone: Zone = REGION) -> pd.DataFrame:
    return pd.concat(curves.ranking(rows) for rows in selections(results, cause, season, zone))


@TABLES.add()
def reliability(results: Results, cause: Cause = ALL, season: Season = None, zone: Zone = REGION) -> pd.DataFrame:
    return pd.concat(curves.reliability(rows) for rows in selections(results, cause, season, zone))


@TABLES.add()
def extreme_days(results: Results, cause: Cause = ALL, season: Season = None, zone: Zone = REGION) -> pd.DataFrame:
    """Predicted against observed fires on the days with the worst weather, or the most fires predicted."""
    return pd.concat(extremes.extreme_days(rows) for rows in selections(results, cause, season, zone))


@TABLES.add()
def murphy(results: Results, cause: Cause = ALL, season: Season = None, zone: Zone = REGION) -> pd.DataFrame:
    return pd.concat(curves.murphy(rows) for rows in selections(results, cause, season, zone))


@TABLES.add()
def by_season(results: Results, cause: Cause = ALL, zone: Zone = REGION) -> pd.DataFrame:
    return pd.concat(curves.by_season(rows) for rows in selections(results, cause, None, zone))


@TABLES.add()
def calibration(
    results: Results,
    cause: Cause = ALL,
    season: Season = None,
    zone: Zone = REGION,
    alpha: Alpha = ALPHA,
    beta: Beta = BETA,
) -> pd.DataFrame:
    return pd.concat(curves.lesson(rows, alpha, beta) for rows in selections(results, cause, season, zone))


@TABLES.add()
def calibration_curves(
    results: Results, cause: Cause = ALL, season: Season = None, zone: Zone = REGION
) -> pd.DataFrame:
    chosen = selections(results, cause, season, zone)
    return pd.concat(curves.reliability(rows, curves.lesson_models(rows)) for rows in chosen)


@TABLES.add()
def cell_sums(results: Results, cause: Cause = ALL, season: Season = None, zone: Zone = REGION) -> pd.DataFrame:
    return pd.concat(misses.cell_sums(rows) for rows in selections(results, cause, season, zone))


@TABLES.add()
def worst_days(
    results: Results, cause: Cause = ALL, season: Season = None, zone: Zone = REGION, model: Model = None
) -> pd.DataFrame:
    model = model or results.occurrence.default_model
    return pd.concat(misses.worst_days(rows, model) for rows in selections(results, cause, season, zone))
