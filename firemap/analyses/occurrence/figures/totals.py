"""Observed and expected fires, day by day."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from firemap.analyses.occurrence.figures.lines import colour_of, dates_of, model_line
from firemap.analyses.occurrence.naming import model_name
from firemap.analyses.occurrence.results import series as stored_series
from firemap.analyses.occurrence.results.summaries import Selection
from firemap.names import ALL, BASELINE, REGION
from firemap.seasons import DAY
from firemap.store.results import Results
from firemap.ui import plots, text
from firemap.ui.charts import OBSERVED, figure, translucent


def observed_and_predicted(
    results: Results,
    season: int | None = None,
    zone: str = REGION,
    cause: str = ALL,
    models: Sequence[str] = (),
    cumulative: bool = False,
) -> go.Figure:
    """Each day's fires, and the number that each model expected.

    Args:
        results: A built study.
        season: By default, all test seasons.
        zone: By default, the whole region.
        cause: By default, all causes.
        models: By default, the study's default and climatology. The first is drawn with its 90% range.
        cumulative: Whether to draw running sums, which have no range.
    """
    usual_models = dict.fromkeys([results.occurrence.default_model, BASELINE])
    models = models or [model for model in usual_models if model in results.models]
    seasons = results.test_seasons if season is None else [season]
    series = stored_series.daily_totals(stored_series.source(results, season), seasons, zone, cause, models)
    if cumulative:
        series = stored_series.cumulative_totals(series, models)

    dates = dates_of(series)
    clickable: dict[str, Any] = {"mode": "lines+markers", "marker": {"size": 1, "opacity": 0}}  # a bare line is not
    if cumulative:
        thick = {"color": OBSERVED, "width": 4}
        traces = [go.Scatter(x=dates, y=series["observed"], name="Observed", line=thick, **clickable)]
    else:
        grey = {"color": OBSERVED, "line": {"width": 0}}
        observed = go.Bar(x=dates, y=series["observed"], name="Observed", marker=grey)
        traces = [_range_bars(results, series, models[0]), observed]
    hover = "%{y:,.0f}" if cumulative else "%{y:.1f}"
    traces += [model_line(results, model, dates, series[model], hovertemplate=hover, **clickable) for model in models]

    layout = {
        "barmode": "overlay",
        "bargap": 0,
        "xaxis": {"rangebreaks": _gaps_between_seasons(series), "hoverformat": "%a %e %b %Y"},
        "yaxis": {"title": "Fires so far" if cumulative else "Fires a day", "rangemode": "tozero"},
    }
    return figure(traces, 380, layout)


def observed_against_expected(selection: Selection, model: str) -> go.Figure:
    """A dot for each test day. Those above the line had more fires than the model expected."""
    series = stored_series.daily_totals(selection.results, selection.seasons, selection.zone, selection.cause, [model])
    days = stored_series.shared_days(series, [model])
    return plots.points(days[model], days["observed"], ("Expected fires in a day", "Observed"), line=(0, 1))


def _range_bars(results: Results, series: pd.DataFrame, model: str) -> go.Bar:
    low = series[f"{model}_low"]
    high = series[f"{model}_high"]
    return go.Bar(
        x=dates_of(series),
        base=low,
        y=high - low,
        customdata=np.column_stack([low, high]),
        name=text.escape(f"{model_name(model)}, 90% range"),
        marker={"color": translucent(colour_of(results, model)), "line": {"width": 0}},
        hovertemplate="%{customdata[0]} to %{customdata[1]}",
    )


def _gaps_between_seasons(series: pd.DataFrame) -> list[dict[str, list[str]]]:
    """As plotly's `rangebreaks`."""
    dates = series["date"].to_numpy("datetime64[D]")
    return [
        {"bounds": [str(date + DAY), str(following)]} for date, following in pairwise(dates) if following > date + DAY
    ]
