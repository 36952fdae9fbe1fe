"""The pages' charts, as functions that return plotly figures.

Each takes opened results or their folder, and the choices of its page. Those that compare models are of one `cause`
at a time, by default the study's first, on all test seasons and the whole region.

`figures.fire_size`, `figures.count_and_size` and `figures.aircraft` have the charts of those analyses.
They take opened results.
"""

from collections.abc import Callable, Sequence

import pandas as pd
import plotly.graph_objects as go

from firemap.analyses.aircraft import figures as aircraft
from firemap.analyses.count_and_size import figures as count_and_size
from firemap.analyses.fire_size import figures as fire_size
from firemap.analyses.occurrence.figures import ahead, data, learned, lines, scores, totals
from firemap.analyses.occurrence.figures import curves as curve_charts
from firemap.analyses.occurrence.figures import extreme_days as extreme_charts
from firemap.analyses.occurrence.results import curves, extremes, fits
from firemap.analyses.occurrence.results.scores import ALPHA, BETA
from firemap.analyses.occurrence.results.summaries import Selection
from firemap.api.arguments import AnyPath, Date
from firemap.api.reading import open_results
from firemap.errors import choose
from firemap.names import ALL, REGION
from firemap.store.results import Results

__all__ = [
    "aircraft",
    "by_season",
    "capture",
    "count_and_size",
    "effects",
    "extreme_days",
    "fire_size",
    "fires_by_day",
    "importance",
    "issued",
    "murphy",
    "observed_and_predicted",
    "precision_recall",
    "reliability",
    "roc",
    "skill",
    "skill_by_cost",
    "skill_by_lead",
    "weights",
]

Models = Sequence[str] | None


def _rows(results: AnyPath, cause: str | None, season: int | None, zone: str) -> Selection:
    opened = open_results(results).built
    return Selection(opened, cause or opened.causes[0], season, zone)


def _known(results: Results, models: Models) -> list[str]:
    """One name may stand for a list of it."""
    names = [models] if isinstance(models, str) else models or []
    return [choose("model", name, results.models) for name in names]


def _compared(
    rows: Selection,
    models: Models,
    table_of: Callable[[Selection, Sequence[str]], pd.DataFrame],
    chart_of: Callable[[Results, pd.DataFrame], go.Figure],
) -> go.Figure:
    chosen = _known(rows.results, models) or lines.usual_lines(rows.results)
    return chart_of(rows.results, table_of(rows, chosen))


# Numbers of fires


def observed_and_predicted(
    results: AnyPath,
    *,
    season: int | None = None,
    zone: str = REGION,
    cause: str = ALL,
    models: Models = None,
    cumulative: bool = False,
) -> go.Figure:
    """Each day's fires, and the number that each model expected. The first model is drawn with its 90% range."""
    opened = open_results(results).built
    return totals.observed_and_predicted(opened, season, zone, cause, _known(opened, models), cumulative)


def fires_by_day(results: AnyPath, *, cause: str = ALL) -> go.Figure:
    """The mean number of fires on each day of the year, in the training and in the test seasons."""
    return data.fires_by_day(open_results(results).built, cause)


def skill_by_lead(results: AnyPath, *, cause: str = ALL) -> go.Figure:
    """Log skill against days ahead: on the test seasons, and dotted as the forecasts were issued."""
    return ahead.skill_by_lead(open_results(results).built, cause)


def issued(results: AnyPath, *, cause: str = ALL, zone: str = REGION, morning: Date | None = None) -> go.Figure:
    """The issued forecasts as lines, over the fires reported. One morning's stands out: by default, the latest."""
    return ahead.issued(open_results(results).built, cause, zone, None if morning is None else str(morning))


# Scores for a cost


def skill(
    results: AnyPath,
    *,
    alpha: float = ALPHA,
    beta: float = BETA,
    cause: str | None = None,
    season: int | None = None,
    zone: str = REGION,
) -> go.Figure:
    """Each model's Beta skill against climatology, with its 95% interval."""
    return scores.skill(_rows(results, cause, season, zone), alpha, beta)


def weights(
    results: AnyPath,
    *,
    alpha: float = ALPHA,
    beta: float = BETA,
    cause: str | None = None,
    season: int | None = None,
    zone: str = REGION,
) -> go.Figure:
    """The weight that α and β put on each threshold, over the chances that the models gave."""
    return scores.weights(_rows(results, cause, season, zone), alpha, beta)


def skill_by_cost(
    results: AnyPath,
    *,
    alpha: float = ALPHA,
    beta: float = BETA,
    cause: str | None = None,
    season: int | None = None,
    zone: str = REGION,
) -> go.Figure:
    """How each model's skill moves as a missed fire grows dearer."""
    return scores.skill_by_cost(_rows(results, cause, season, zone), alpha, beta)


# Calibration and ranking


def reliability(
    results: AnyPath, *, models: Models = None, cause: str | None = None, season: int | None = None, zone: str = REGION
) -> go.Figure:
    """The share of cell-days that had fire, against the chance that they were given."""
    return _compared(_rows(results, cause, season, zone), models, curves.reliability, curve_charts.reliability)


def extreme_days(
    results: AnyPath, *, models: Models = None, cause: str | None = None, season: int | None = None, zone: str = REGION
) -> go.Figure:
    """Predicted over observed fires on all days, and on those with the highest predictions or the worst weather."""
    return _compared(_rows(results, cause, season, zone), models, extremes.extreme_days, extreme_charts.chart)


def capture(
    results: AnyPath, *, models: Models = None, cause: str | None = None, season: int | None = None, zone: str = REGION
) -> go.Figure:
    """The share of fires that fell in the top share of cell-days."""
    return _compared(_rows(results, cause, season, zone), models, curves.ranking, curve_charts.capture)


def murphy(
    results: AnyPath, *, models: Models = None, cause: str | None = None, season: int | None = None, zone: str = REGION
) -> go.Figure:
    """The mean cost of acting above each chance."""
    return _compared(_rows(results, cause, season, zone), models, curves.murphy, curve_charts.murphy)


def precision_recall(
    results: AnyPath, *, models: Models = None, cause: str | None = None, season: int | None = None, zone: str = REGION
) -> go.Figure:
    """The share of flagged cell-days with fire, against the share of fires caught."""
    return _compared(_rows(results, cause, season, zone), models, curves.ranking, curve_charts.precision_recall)


def roc(
    results: AnyPath, *, models: Models = None, cause: str | None = None, season: int | None = None, zone: str = REGION
) -> go.Figure:
    """The share of fires caught, against the share of fire-free cell-days flagged."""
    return _compared(_rows(results, cause, season, zone), models, curves.ranking, curve_charts.roc)


def by_season(results: AnyPath, *, models: Models = None, cause: str | None = None, zone: str = REGION) -> go.Figure:
    """Predicted over observed cell-days with fire, in each test season."""
    return _compared(_rows(results, cause, None, zone), models, curves.by_season, curve_charts.by_season)


# What a model learned


def effects(results: AnyPath, *, model: str | None = None, cause: str | None = None) -> dict[str, go.Figure]:
    """Each predictor's effect on the odds of fire, by its name, strongest first. By default, the default model's."""
    opened = open_results(results).built
    model = model or opened.occurrence.default_model
    return learned.effects(opened, model, _findings(opened, "effects", model, cause))


def importance(results: AnyPath, *, model: str | None = None, cause: str | None = None) -> go.Figure:
    """How much a model loses when each predictor is shuffled. By default, the default model."""
    opened = open_results(results).built
    model = model or opened.occurrence.default_model
    return learned.importance(opened, model, _findings(opened, "importance", model, cause))


def _findings(results: Results, name: str, model: str, cause: str | None) -> pd.DataFrame:
    return fits.findings(results, name, choose("cause", cause or results.causes[0], results.causes), model)
